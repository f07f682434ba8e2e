"""The small models that score text: they rank passages, judge entailment, point at answers and compare meanings."""

from .embedder import Embeds, SentenceEmbedder, TermEmbedder, Vectors, unit
from .entailer import Entailer, Entailment, Entails
from .loading import use_device
from .ranker import Ranker, Ranks
from .reader import Reader, Reading, Reads

__all__ = [
    "Embeds",
    "Entailer",
    "Entailment",
    "Entails",
    "Ranker",
    "Ranks",
    "Reader",
    "Reading",
    "Reads",
    "SentenceEmbedder",
    "TermEmbedder",
    "Vectors",
    "unit",
    "use_device",
]
