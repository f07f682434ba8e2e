"""The scorers' speed and memory: python -m delvegraph.eval.benchmarks.scorers CLAIMS.jsonl [COUNT]"""

import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from delvegraph import research
from delvegraph.nodes import Verifier
from delvegraph.settings import EXAMPLE_LIBRARY, Settings
from delvegraph.tools import Entailer, Entailment, Ranker

from ..claims import read_claims

_SPANISH = ("La fábrica abrió en 1871 y cerró en 1967, tras una inundación.", "La fábrica cerró en 1967.")


class _Alone:
    """The small scorer, with no second judge."""

    def knows(self, language: str) -> bool:
        return Entailer().knows(language)

    def score(self, pairs: Sequence[tuple[str, str]], *, multilingual: bool = False) -> list[Entailment]:
        return Entailer().score(pairs, multilingual=multilingual)


def _rate(verifier: Verifier, items: list[tuple[str, str, str]]) -> float:
    verifier.check("Gulls nest on the old dam.", "The old dam is high. Gulls nest on it.")  # loads the weights
    started = time.perf_counter()
    verifier.check_many(items)
    return len(items) / (time.perf_counter() - started)


def main(path: str, count: str = "48") -> None:
    """Scores are remembered, so each verifier gets claims of its own."""
    items = [(row.claim, row.source_text, row.title) for row in read_claims(Path(path))]
    size, settings = int(count), Settings.model_validate({})
    print(f"small scorer: {_rate(Verifier(settings, _Alone()), items[:size]):.2f} claims/s")
    print(f"as a run uses it: {_rate(Verifier(settings), items[size : 2 * size]):.2f} claims/s")
    with TemporaryDirectory() as home:
        for question in ("Why did Harlow Mill close?", "¿Por qué cerró la fábrica de Harlow Mill?"):
            research(question, docs=[EXAMPLE_LIBRARY], model="none", home=home)
    Ranker().score(_SPANISH[1], _SPANISH[:1], multilingual=True)
    Verifier(settings).check(_SPANISH[1], _SPANISH[0])
    print(f"peak, after English and then Spanish: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
