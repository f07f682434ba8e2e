"""How a whole question's time grows with the library, and what the shortlist of a large one misses.

python -m delvegraph.eval.benchmarks.scale time FOLDER [SIZE ...]     (it keeps its libraries in FOLDER)
python -m delvegraph.eval.benchmarks.scale recall HOME QUESTIONS.txt  (on the real vectors of that home's index)
"""

import argparse
import json
import os
import resource
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch
from zlib import crc32

import numpy as np
from spellchecker import SpellChecker

from delvegraph.runner import research
from delvegraph.settings import EXAMPLE_LIBRARY
from delvegraph.state import Event
from delvegraph.tools import PASSAGES, Library, SentenceEmbedder, closest, shortlist, signs_of, unit

QUESTIONS = (
    "Who founded Harlow Mill?",
    "How many people lived in the town where Ines Marlow was born?",
    "Do you know which mill was founded in 1871?",
    "I want to know who founded Dale Mill. Can you tell me the name?",
    "How many looms did Harlow Mill have at the time?",
)
"""The example library answers them, and is searched together with the generated files."""
COLD_STARTS = 2
_DIMENSIONS = 384


class StandIn:
    """Random vectors of the real size, for passages only. A question is embedded by the real model."""

    def vectors(self, texts: Sequence[str], *, multilingual: bool = False) -> Any:
        chance = np.random.default_rng(crc32(texts[0].encode()))
        return unit(chance.standard_normal((len(texts), _DIMENSIONS), dtype=np.float32))


@cache
def _vocabulary() -> tuple[Any, Any]:
    counts = dict(sorted(SpellChecker().word_frequency.items()))
    return np.array(list(counts), dtype=object), np.cumsum(list(counts.values())) / sum(counts.values())


def _sentences(number: int) -> list[str]:
    """600 English words, drawn as often as they are used."""
    words, shares = _vocabulary()
    drawn = words[shares.searchsorted(np.random.default_rng(number).random((30, 20)))]
    return [" ".join(line).capitalize() + "." for line in drawn]


def _write(docs: Path, number: int, more: str = "") -> Path:
    path, lines = docs / f"box-{number // 100}" / f"note-{number}.txt", _sentences(number)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(" ".join(lines[at : at + 5]) for at in range(0, 30, 5)) + more)
    return path


def _clocks() -> Any:
    """CPU time, with that of the processes that it waited for, and wall time."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter()])


def _build(folder: Path, size: int) -> dict[str, Any]:
    if not (built := folder / "built.json").exists():
        for number in range(size):
            _write(folder / "docs", number)
        library = Library([folder / "docs"], folder / "home")
        began = _clocks()
        with patch("delvegraph.tools.library.meaning.SentenceEmbedder", StandIn):
            library.embed(everything=True)
        megabytes = (folder / "home" / "library.sqlite").stat().st_size / 10**6
        built.write_text(json.dumps({"indexing_cpu_s": round((_clocks() - began)[0], 1), "index_mb": round(megabytes)}))
    return dict(json.loads(built.read_text()))


def _warm(folder: Path, question: str) -> dict[str, Any]:
    began, ranked, read = _clocks(), [], []

    def listen(event: Event) -> None:
        ranked.extend([_clocks()] * (event.kind == "task"))
        read.extend([event.text] * (event.kind == "step" and event.data["kind"] == "fetch"))

    docs = [folder / "docs", EXAMPLE_LIBRARY]
    result = research(question, model="none", docs=docs, home=folder / "home", on_event=listen)
    if result.stopped or not read[0].startswith(EXAMPLE_LIBRARY.as_uri()):
        raise SystemExit(f"The search for {question} in {folder} put {read[0]} first: {result.notes}")
    return {"warm": _clocks() - began, "warm_until_ranked": ranked[0] - began}


def _cold(folder: Path, question: str) -> dict[str, Any]:
    began, command = _clocks(), [sys.executable, "-m", "delvegraph", "run", question, "--model", "none", "--example"]
    command += ["--docs", str(folder / "docs"), "--out", str(folder / "out")]
    subprocess.run(command, env=os.environ | {"DELVEGRAPH_HOME": str(folder / "home")}, check=True, capture_output=True)
    return {"cold": _clocks() - began}


def _one_search(folder: Path, question: str) -> dict[str, Any]:
    """What each further wording of a planner costs, here with a sentence of the files' own common words."""
    (library := Library([folder / "docs", EXAMPLE_LIBRARY], folder / "home")).embed()
    query, began = _sentences(len(question))[0], _clocks()
    library.search(query, PASSAGES)
    return {"one_search": _clocks() - began}


def _after_changes(folder: Path, question: str) -> dict[str, Any]:
    """One file is edited and another deleted."""
    _write(folder / "docs", 0, f" It was edited at {time.time()}.")
    _write(folder / "docs", 1 + len(question)).unlink()
    seconds = _warm(folder, f"And {question}")["warm"]  # in new words, as the scorers remember
    _write(folder / "docs", 1 + len(question))
    return {"after_changes": seconds}


def timed(top: Path, sizes: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Medians of seconds. The libraries take turns, so that all meet the same load."""
    folders = {size: top.resolve() / str(size) for size in sizes}
    figures = {size: _build(folder, size) for size, folder in folders.items()}
    for folder in folders.values():
        _warm(folder, "Where is Port Selden?")  # loads the scorers, and takes in what an earlier measurement changed
    taken: dict[tuple[int, str], list[Any]] = defaultdict(list)
    for measure, most in ((_warm, None), (_one_search, None), (_cold, COLD_STARTS), (_after_changes, 2)):
        for question, (size, folder) in product(QUESTIONS[:most], folders.items()):
            for name, seconds in measure(folder, question).items():
                taken[size, name].append(seconds)
    for (size, name), times in taken.items():
        figures[size][name] = dict(zip(("cpu", "wall"), np.median(times, axis=0).round(2).tolist(), strict=True))
    return figures


def recall(home: Path, questions: Sequence[str]) -> dict[str, float]:
    """The share of the nearest passages that a shortlist made for so many holds. The index is only read."""
    with closing(sqlite3.connect(f"{(home.resolve() / 'library.sqlite').as_uri()}?mode=ro", uri=True)) as database:
        stored = [row[0] for row in database.execute("SELECT vector FROM vectors WHERE model LIKE '%/all-MiniLM%'")]
    vectors = np.frombuffer(b"".join(stored), "<f2").astype(np.float32).reshape(-1, _DIMENSIONS)
    signs, queries = signs_of(vectors), SentenceEmbedder().vectors(questions)

    def share(query: Any, count: int) -> float:
        return len({row for row, _ in closest(vectors, query, count)} & {*shortlist(signs, query, count)}) / count

    shares = {f"nearest_{count}": round(mean(share(each, count) for each in queries), 3) for count in (3, 10, 50)}
    return {"vectors": len(vectors), "questions": len(questions), **shares}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    timing, recalling = commands.add_parser("time"), commands.add_parser("recall")
    timing.add_argument("folder", type=Path)
    timing.add_argument("sizes", type=int, nargs="*", default=[1000, 100_000])
    recalling.add_argument("home", type=Path)
    recalling.add_argument("questions", type=Path, help="One on each line.")
    given = parser.parse_args()
    if given.command == "time":
        print(json.dumps(timed(given.folder, given.sizes), indent=1))
    else:
        print(json.dumps(recall(given.home, given.questions.read_text().splitlines()), indent=1))


if __name__ == "__main__":
    main()
