"""Whether one text follows from another."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from delvegraph.errors import ScorerUnavailable

from .encoder import Encoder, encoder
from .loading import load_ahead

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
STRONG = "MoritzLaurer/deberta-v3-large-zeroshot-v2.0"

_XNLI = ("ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi", "zh")
_BY_TRANSFER = ("it", "ja", "nl", "pl", "pt")
_MULTILINGUAL_VOCABULARY = 200_000  # XLM-R and mDeBERTa have 250,000 tokens; English models 130,000 at most


class Entailment(NamedTuple):
    """Two probabilities. What is left of 1 is "neutral"."""

    entailed: float
    contradicted: float


class Entails(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]], *, multilingual: bool = False) -> list[Entailment]:
        """For each (evidence, claim), how likely the claim is to follow from the evidence, and to contradict it."""
        ...

    def knows(self, language: str) -> bool:
        """Whether its scores mean anything in this language (an ISO 639-1 code)."""
        ...


class Entailer:
    """An entailment cross-encoder. A named model serves every language that it knows."""

    def __init__(self, model: str | None = None) -> None:
        self._model = model
        self.used: set[str] = set()
        """The models that have scored for it and for its second judge."""

    def stronger(self) -> "Entailer | None":
        """The second judge, for what this one leaves in doubt. A model that the user names judges alone."""
        if self._model:
            return None
        second = Entailer(STRONG)
        second.used = self.used
        return second

    def load_ahead(self, *, multilingual: bool) -> None:
        default = MULTILINGUAL if multilingual else ENGLISH
        load_ahead("entailer", self._model or default, None if self._model else multilingual, Encoder)

    def knows(self, language: str) -> bool:
        if language not in _XNLI + _BY_TRANSFER:
            return False
        return language == "en" or not self._model or encoder(self._model).vocabulary >= _MULTILINGUAL_VOCABULARY

    def score(self, pairs: Sequence[tuple[str, str]], *, multilingual: bool = False) -> list[Entailment]:
        if not pairs:
            return []
        default = MULTILINGUAL if multilingual else ENGLISH
        model = encoder(self._model or default, None if self._model else multilingual)
        if not any(label.startswith("entail") for label in model.labels) or len(model.labels) < 2:
            raise ScorerUnavailable(
                f"The model {model.name} does not judge entailment: its labels are {', '.join(model.labels)}."
                " Set verifier_model to an NLI cross-encoder."
            )
        self.used.add(f"{model.name} ({model.precision})")
        return [_probabilities(model.labels, row) for row in model.logits(pairs)]


def _probabilities(labels: list[str], logits: list[float]) -> Entailment:
    odds = [math.exp(logit - max(logits)) for logit in logits]

    def share(prefix: str) -> float:
        return sum(odd for label, odd in zip(labels, odds, strict=True) if label.startswith(prefix)) / sum(odds)

    return Entailment(share("entail"), share("contradict"))
