"""The small models that score text: they rank passages, judge entailment and compare meanings."""

from .embedder import Embeds, SentenceEmbedder, Vectors, unit
from .entailer import Entailer, Entailment, Entails
from .loading import downloaded_bytes, use_device
from .ranker import Ranker, Ranks

__all__ = [
    "Embeds",
    "Entailer",
    "Entailment",
    "Entails",
    "Ranker",
    "Ranks",
    "SentenceEmbedder",
    "Vectors",
    "downloaded_bytes",
    "unit",
    "use_device",
]
