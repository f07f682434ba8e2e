"""How well files are read, and how the library's index grows.

python -m delvegraph.eval.benchmarks.library pages FOLDER     (a folder with an expected.jsonl)
python -m delvegraph.eval.benchmarks.library scale 10000
python -m delvegraph.eval.benchmarks.library index PATH       (a file or folder of your own)
"""

import argparse
import json
import random
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from delvegraph.errors import SourceSkipped
from delvegraph.tools import Library, read_file

T = TypeVar("T")

_STUB_TAGS = ("paywall_teaser", "script_only")
_COMMON = ["the", "of", "and", "in", "to", "a", "was", "that", "with", "from", "it", "for"]
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def _timed(action: Callable[[], T]) -> tuple[T, float, float]:
    """The result, the wall time and this process's CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = action()
    return result, time.perf_counter() - wall, time.process_time() - cpu


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _check_file(folder: Path, row: dict[str, Any], library: Library) -> dict[str, Any]:
    path = (folder / row["file"]).resolve()
    try:
        document, seconds, _ = _timed(partial(read_file, path))
        text, stub = _squeezed(document.text), document.source.stub
    except SourceSkipped as error:
        print(f"{path.name}: {error}", file=sys.stderr)
        text, stub, seconds = "", None, 0.0
    asked = [] if row["tag"] in _STUB_TAGS else row["must_contain"]
    return {
        "file": path.name,
        "seconds": seconds,
        "missing": [passage for passage in row["must_contain"] if _squeezed(passage) not in text],
        "boilerplate": [passage for passage in row["must_not_contain"] if _squeezed(passage) in text],
        "unfound": [passage for passage in asked if path.as_uri() not in {hit.url for hit in library.search(passage)}],
        "asked": len(asked),
        "wrong_stub": bool(stub) != (row["tag"] in _STUB_TAGS),
    }


def pages(folder: Path) -> dict[str, Any]:
    """Each row names a file, its tag, and passages that its text must and must not contain."""
    rows = [json.loads(line) for line in (folder / "expected.jsonl").read_bytes().splitlines() if line.strip()]
    with TemporaryDirectory() as home:
        library = Library([folder / row["file"] for row in rows], Path(home))
        library.refresh()
        results = [_check_file(folder, row, library) for row in rows]
    failures = ("missing", "boilerplate", "unfound", "wrong_stub")
    return {
        "files": len(rows),
        "passages": sum(len(row["must_contain"]) for row in rows),
        "boilerplate_passages": sum(len(row["must_not_contain"]) for row in rows),
        "searches": sum(result["asked"] for result in results),
        "median_wall_ms": round(1000 * statistics.median(result["seconds"] for result in results)),
        **{kind: {result["file"]: result[kind] for result in results if result[kind]} for kind in failures},
    }


def _write_documents(folder: Path, count: int) -> list[str]:
    """Documents of about 600 made-up words with Zipf's frequencies, and queries of 8 words taken from them."""
    chance = random.Random(0)
    words = _COMMON + ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(100_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    queries = []
    for number in range(count):
        lines = [" ".join(chance.choices(words, cum_weights=weights, k=20)).capitalize() + "." for _ in range(30)]
        path = folder / str(number // 500) / f"note-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(" ".join(lines[at : at + 5]) for at in range(0, 30, 5)))
        queries.append(" ".join(lines[7].split()[:8]))
    return chance.sample(queries, min(count, 40))


def scale(count: int) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        docs, home = Path(scratch, "docs"), Path(scratch, "home")
        queries = _write_documents(docs, count)
        indexed, *indexing = _timed(Library([docs], home).refresh)
        library = Library([docs], home)
        again, *reopening = _timed(library.refresh)
        hits, *searching = zip(*(_timed(partial(library.search, query)) for query in queries), strict=True)
        text, index = (sum(path.stat().st_size for path in top.rglob("*.*")) for top in (docs, home))
    return {
        "documents": indexed.loaded,
        "read_again": again.reread,
        "queries_with_hits": f"{sum(map(bool, hits))} of {len(queries)}",
        "megabytes": {"text": text // 10**6, "index": index // 10**6, "peak_memory": _peak_megabytes()},
        **{
            clock: {
                "index_s": round(indexing[at], 1),
                "reopen_s": round(reopening[at], 2),
                "query_median_ms": round(1000 * statistics.median(searching[at])),
                "query_worst_ms": round(1000 * max(searching[at])),
            }
            for at, clock in enumerate(("wall", "cpu"))
        },
    }


def _peak_megabytes(who: int = resource.RUSAGE_SELF) -> int:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) // 10**6


def index(path: Path) -> dict[str, Any]:
    """A worker's memory is known only once it has ended, as it does after a large file."""
    with TemporaryDirectory() as home:
        indexed, seconds, _ = _timed(Library([path], Path(home)).refresh)
    peaks = {"peak_mb": _peak_megabytes(), "worker_peak_mb": _peak_megabytes(resource.RUSAGE_CHILDREN)}
    return {"documents": indexed.loaded, "index_s": round(seconds, 1), **peaks}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    for command, kind in ((pages, Path), (scale, int), (index, Path)):
        commands.add_parser(command.__name__).add_argument("given", type=kind)
    arguments = parser.parse_args()
    measures: dict[str, Callable[[Any], dict[str, Any]]] = {"pages": pages, "scale": scale, "index": index}
    result = measures[arguments.command](arguments.given)
    print(json.dumps(result, indent=1, ensure_ascii=False))
    return int(bool(result.get("missing") or result.get("wrong_stub")))


if __name__ == "__main__":
    sys.exit(main())
