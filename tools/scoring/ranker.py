"""How well passages answer a query."""

from collections.abc import Sequence
from typing import Protocol

from .encoder import Encoder, encoder
from .loading import load_ahead

ENGLISH = "cross-encoder/ms-marco-MiniLM-L6-v2"
MULTILINGUAL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"


class Ranks(Protocol):
    def score(self, query: str, passages: Sequence[str], *, multilingual: bool = False) -> list[float]:
        """One logit for each passage, from about -10 (unrelated) to 10 (answers the query)."""
        ...


class Ranker:
    """A ranking cross-encoder. A named model serves every language."""

    def __init__(self, model: str | None = None) -> None:
        self._model = model

    def load_ahead(self, *, multilingual: bool) -> None:
        if not self._model:
            load_ahead("ranker", MULTILINGUAL if multilingual else ENGLISH, multilingual, Encoder)

    def score(self, query: str, passages: Sequence[str], *, multilingual: bool = False) -> list[float]:
        if not passages:
            return []
        default = MULTILINGUAL if multilingual else ENGLISH
        model = encoder(self._model or default, None if self._model else multilingual, "ranker")
        return [row[-1] for row in model.logits([(query, passage) for passage in passages])]
