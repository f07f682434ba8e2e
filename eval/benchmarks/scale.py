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
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch
from zlib import crc32

import numpy as np
from spellchecker import SpellChecker

from delvegraph.runner import research
from delvegraph.tools import PASSAGES, Library, SentenceEmbedder, closest, shortlist, signs_of, unit

QUESTIONS = 8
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


def _question(number: int) -> str:
    """Every other one has a number, which sends the planner's look at the files' names the long way."""
    return f"What was said{' in 2019' * (number % 2)} on {' '.join(_sentences(number)[7].split()[1:13])}?"


def _seconds(action: Callable[[], object]) -> Any:
    """CPU time, with that of the processes that it waited for, and wall time."""

    def clocks() -> Any:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.process_time() + children.ru_utime + children.ru_stime, time.perf_counter()])

    before = clocks()
    action()
    return clocks() - before


def _build(folder: Path, size: int) -> dict[str, Any]:
    if not (built := folder / "built.json").exists():
        for number in range(size):
            _write(folder / "docs", number)
        library = Library([folder / "docs"], folder / "home")
        with patch("delvegraph.tools.library.meaning.SentenceEmbedder", StandIn):
            seconds = _seconds(lambda: library.embed(everything=True))
        megabytes = (folder / "home" / "library.sqlite").stat().st_size / 10**6
        built.write_text(json.dumps({"indexing_cpu_s": round(seconds[0], 1), "index_mb": round(megabytes)}))
    return dict(json.loads(built.read_text()))


def _ask(folder: Path, number: int) -> None:
    result = research(_question(number), model="none", docs=[folder / "docs"], home=folder / "home")
    if not result.sources or result.stopped:
        raise SystemExit(f"Question {number} on {folder} found nothing: {result.stopped or result.notes}")


def _ask_cold(folder: Path, number: int) -> None:
    command = [sys.executable, "-m", "delvegraph", "run", _question(number), "--model", "none"]
    command += ["--docs", str(folder / "docs"), "--out", str(folder / "out")]
    subprocess.run(command, env=os.environ | {"DELVEGRAPH_HOME": str(folder / "home")}, check=True, capture_output=True)


def _after_changes(folder: Path, number: int) -> Any:
    """One file is edited and another deleted."""
    _write(folder / "docs", number, f" It was edited at {time.time()}.")
    _write(folder / "docs", 500 + number).unlink()
    seconds = _seconds(partial(_ask, folder, number))
    _write(folder / "docs", 500 + number)
    return seconds


def _search(folder: Path) -> Any:
    (library := Library([folder / "docs"], folder / "home")).embed()
    return np.median(
        [_seconds(partial(library.search, _question(each), PASSAGES)) for each in range(QUESTIONS)], axis=0
    )


def timed(top: Path, sizes: Sequence[int]) -> dict[int, dict[str, Any]]:
    """Medians. The libraries take turns, so that all meet the same load."""
    folders = {size: top.resolve() / str(size) for size in sizes}
    figures = {size: _build(folder, size) for size, folder in folders.items()}
    for folder in folders.values():
        _ask(folder, 99)  # loads the scorers, and takes in what an earlier measurement changed
    measures: dict[str, tuple[int, Callable[[Path, int], Any]]] = {
        "warm_question_s": (QUESTIONS, lambda folder, number: _seconds(partial(_ask, folder, number))),
        "cold_question_s": (COLD_STARTS, lambda folder, number: _seconds(partial(_ask_cold, folder, number))),
        "one_search_s": (1, lambda folder, _: _search(folder)),
        "after_changes_s": (3, lambda folder, number: _after_changes(folder, QUESTIONS + number)),
    }
    for name, (times, measure) in measures.items():
        rounds = [[measure(folder, number) for folder in folders.values()] for number in range(times)]
        for size, (cpu, wall) in zip(sizes, np.median(rounds, axis=0).round(2).tolist(), strict=True):
            figures[size][name] = {"cpu": cpu, "wall": wall}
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
