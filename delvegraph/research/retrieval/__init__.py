"""Choosing the passages that a model is shown: ranking them, fitting them to its window, and labelling them."""

from .fitting import fitted
from .labels import shown, shown_all
from .ranking import by_words, ranked
from .standing import successor_of

__all__ = ["by_words", "fitted", "ranked", "shown", "shown_all", "successor_of"]
