"""How well files are read, and how long indexing them takes.

python -m delvegraph.eval.benchmarks.library pages FOLDER     (a folder with an expected.jsonl)
python -m delvegraph.eval.benchmarks.library index PATH       (a file or folder of your own)
"""

import argparse
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from delvegraph.errors import SourceSkipped
from delvegraph.tools import Library, read_file

T = TypeVar("T")

_STUB_TAGS = ("paywall_teaser", "script_only")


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
    for command, kind in ((pages, Path), (index, Path)):
        commands.add_parser(command.__name__).add_argument("given", type=kind)
    arguments = parser.parse_args()
    measures: dict[str, Callable[[Any], dict[str, Any]]] = {"pages": pages, "index": index}
    result = measures[arguments.command](arguments.given)
    print(json.dumps(result, indent=1, ensure_ascii=False))
    return int(bool(result.get("missing") or result.get("wrong_stub")))


if __name__ == "__main__":
    sys.exit(main())
