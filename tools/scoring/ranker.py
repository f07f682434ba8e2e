"""How well passages answer a query."""

from collections.abc import Sequence
from typing import Protocol

from .encoder import encoder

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

    def score(self, query: str, passages: Sequence[str], *, multilingual: bool = False) -> list[float]:
        if not passages:
            return []
        model = (
            encoder(self._model) if self._model else encoder(MULTILINGUAL if multilingual else ENGLISH, multilingual)
        )
        return [row[-1] for row in model.logits([(query, passage) for passage in passages])]
