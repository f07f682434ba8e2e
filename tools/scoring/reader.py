"""A second opinion on what a passage answers: a small extractive model that points at words, or at none."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from delvegraph.errors import ScorerUnavailable

from .loading import TURN, ready, resident

ENGLISH = "deepset/roberta-base-squad2"
_LONGEST_ANSWER = 24  # tokens


@dataclass(frozen=True)
class Reading:
    answer: str
    margin: float
    """By how much, in logits, this beats "no answer here". Below zero, the model would rather say none."""


class Reads(Protocol):
    def read(self, question: str, text: str) -> Reading: ...


class Reader:
    def __init__(self, model: str | None = None) -> None:
        self._model = model or ENGLISH

    def read(self, question: str, text: str) -> Reading:
        try:
            with TURN:
                return _read(self._model, question[:400], text[:3000])
        except Exception as error:  # the hub, torch and the tokenizers have no common error type
            raise ScorerUnavailable(f"The model {self._model} failed: {str(error)[:200]}") from error


@lru_cache(maxsize=1024)
def _read(name: str, question: str, text: str) -> Reading:
    import torch

    tokenizer, network = resident("reader", name, False, _load)
    tokens = tokenizer(
        question, text, truncation="only_second", max_length=512, return_offsets_mapping=True, return_tensors="pt"
    )
    offsets = tokens.pop("offset_mapping")[0].tolist()
    with torch.inference_mode():
        output = network(**tokens.to(network.device))
    starts, ends = output.start_logits[0].float().tolist(), output.end_logits[0].float().tolist()
    inside = [n for n, side in enumerate(tokens.sequence_ids()) if side == 1]
    spans = ((starts[a] + ends[b], a, b) for n, a in enumerate(inside) for b in inside[n : n + _LONGEST_ANSWER])
    score, first, last = max(spans, default=(-99.0, 0, 0))
    return Reading(text[offsets[first][0] : offsets[last][1]].strip(), round(score - starts[0] - ends[0], 2))


def _load(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    def load(place: str, device: str, **options: Any) -> tuple[Any, Any]:
        network = AutoModelForQuestionAnswering.from_pretrained(place, **options)
        return AutoTokenizer.from_pretrained(place, **options), network.to(device)

    return ready(name, load, lambda loaded: loaded[1])
