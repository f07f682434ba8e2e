"""The time outside the model: stored runs on folders are made again, with their replies at no delay.

python -m delvegraph.eval.benchmarks.speed RECORDED [RUN ...] [--home HOME]

RECORDED is a home with finished runs, which is only read. Each question is timed beside the plain way's search.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from delvegraph import research
from delvegraph.runner import open_storage
from delvegraph.settings import load_settings
from delvegraph.state import Call, digest
from delvegraph.tools import Archive, Entailer, Library, SqliteStore, downloaded_bytes

from . import stock_search
from .replay import CAPABLE, SMALL, Replay

COLD_ROUNDS = 2
_WARMING = "What is this about?"


class Recording(NamedTuple):
    question: str
    docs: list[Path]
    calls: list[Call]
    model: str
    sentences: int

    @property
    def is_report(self) -> bool:
        return any(call.role == "analyzer" for call in self.calls)


class Spent(NamedTuple):
    wall: float
    cpu: float
    gave: Any


def recordings(home: Path, ids: Sequence[str]) -> list[Recording]:
    """A model counts as capable if it judged in any of them."""
    found = []
    for id_ in ids or sorted(path.name for path in home.glob("runs/*")):
        archive = Archive(SqliteStore(home), id_)
        record, result = archive.record(), archive.result()
        if record and result and record.settings.get("docs") and not record.follows and (calls := archive.calls()):
            docs, calls = list(map(Path, record.settings["docs"])), sorted(calls, key=lambda call: call.started)
            found.append(Recording(record.question, docs, calls, calls[0].model, len(result.claims)))
    judges = {call.model for each in found for call in each.calls if call.role == "judge"}
    return [each._replace(model=CAPABLE if each.model in judges else SMALL) for each in found]


def _timed(work: Callable[[], Any]) -> Spent:
    wall, cpu = time.perf_counter(), time.process_time()
    gave = work()
    return Spent(time.perf_counter() - wall, time.process_time() - cpu, gave)


def _started(*arguments: object, home: Path) -> Spent:
    before, wall = os.times(), time.perf_counter()
    command = [sys.executable, "-P", *map(str, arguments)]
    subprocess.run(command, env=os.environ | {"DELVEGRAPH_HOME": str(home)}, check=True, capture_output=True)
    return Spent(time.perf_counter() - wall, sum(os.times()[2:4]) - sum(before[2:4]), None)


def _index_of(docs: Sequence[Path], home: Path) -> Path:
    return home / f"stock-{digest(*map(str, docs))}.pickle"


def _index(docs: list[Path], home: Path, *, stock: bool) -> None:
    library = Library(docs, home)
    library.refresh()
    library.embed()
    if stock and not _index_of(docs, home).exists():
        documents = [(title, library.document(url).text) for url, title in library.titles().items()]
        stock_search.build(_index_of(docs, home), documents)


def _sentences(run: Recording, url: str, home: Path, question: str = "") -> int:
    flags = {"provider": "openai", "base_url": url, "docs": run.docs, "home": home}
    result = research(question or run.question, model=run.model, **flags)  # type: ignore[arg-type]
    if result.stopped:
        raise RuntimeError(f"The replay of {run.question!r} stopped: {result.stopped}")
    return len(result.claims)


def _load_judges() -> None:
    for entailer in filter(None, [Entailer(), Entailer().stronger()]):
        entailer.score([(_WARMING, _WARMING)])


def _footprint() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"peak memory {peak / 1e9:.2f} GB, first download {downloaded_bytes() / 1e6:,.0f} MB"


def _process() -> ProcessPoolExecutor:
    """Each way has a warm one of its own, so that its memory is its own."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _beside(name: str, pairs: Sequence[tuple[Spent, Spent]], middle: Callable[[list[float]], float]) -> None:
    wall, cpu, plain_wall, plain_cpu = (middle([pair[way][at] for pair in pairs]) for way in (0, 1) for at in (0, 1))
    print(
        f"  {name}: {wall:.2f} s, plain way {plain_wall:.2f} s, ratio {wall / plain_wall:.2f}"
        f" (CPU {cpu:.2f} s, {plain_cpu:.2f} s, ratio {cpu / plain_cpu:.2f}); slowest {max(pairs)[0].wall:.2f} s",
        flush=True,
    )


def _measure(runs: Sequence[Recording], server: Replay, plain: ProcessPoolExecutor, home: Path, rounds: int) -> None:
    """The runs of one model. The two ways take turns, so that both meet the same load."""
    everyday, sentences = [each for each in runs if not each.is_report], 0
    with _process() as ours:

        def replayed(run: Recording, question: str = "") -> Spent:
            server.play(run.calls)
            return ours.submit(_timed, partial(_sentences, run, server.url, home, question)).result()

        def searched(run: Recording, question: str) -> Spent:
            return plain.submit(_timed, partial(stock_search.search, _index_of(run.docs, home), question)).result()

        for run in {str(each.docs): each for each in everyday}.values():
            searched(run, _WARMING)
        # Scores are remembered, so the run that loads the scorers gets no reply that a timed one will.
        replayed(runs[0]._replace(calls=[runs[0].calls[0].model_copy(update={"reply": "NOT FOUND"})]), _WARMING)
        if runs[0].model == SMALL:
            ours.submit(_load_judges).result()
        if warm := [(replayed(run), searched(run, run.question)) for run in everyday]:
            _beside(f"warm, mean of {len(warm)}", warm, mean)
            sentences += sum(spent.gave for spent, _ in warm)
        for run in (each for each in runs if each.is_report):
            spent = replayed(run)
            sentences += spent.gave
            print(f"  a report of {len(run.calls)} calls: {spent.wall:.2f} s (CPU {spent.cpu:.2f} s)")
        print(f"  {ours.submit(_footprint).result()}")
    print(f"  {sentences} sentences were printed, and {sum(each.sentences for each in runs)} in the stored runs")
    if cold := [_cold(run, server, home) for run in everyday[:rounds]]:
        _beside(f"cold start, median of {len(cold)}", cold, median)


def _cold(run: Recording, server: Replay, home: Path) -> tuple[Spent, Spent]:
    server.play(run.calls)
    flags = [f"--docs={each}" for each in run.docs] + ["--provider=openai", f"--base-url={server.url}"]
    with TemporaryDirectory() as out:
        command = ["-m", "delvegraph", "run", *flags, f"--model={run.model}", f"--out={out}", "--", run.question]
        ours = _started(*command, home=home)
    return ours, _started(stock_search.__file__, _index_of(run.docs, home), run.question, home=home)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("recorded", type=Path)
    parser.add_argument("runs", nargs="*", help="their ids; without any, all that are on folders and follow no other")
    parser.add_argument("--home", type=Path, help="where the indexes are kept; without it, they are made and deleted")
    parser.add_argument("--cold", type=int, default=COLD_ROUNDS, metavar="N", help="cold starts for each kind of model")
    given = parser.parse_args(arguments)
    if not (runs := recordings(given.recorded, given.runs)):
        parser.error(f"{given.recorded} has no finished run in which a model answered from a folder")
    if missing := [path for run in runs for path in run.docs if not path.exists()]:
        parser.error(f"{missing[0]}, which a run read, is gone")
    with TemporaryDirectory() as scratch, Replay() as server, _process() as plain:
        home = (given.home or Path(scratch)).absolute()
        kept = set(home.glob("runs/*"))
        for docs, stock in dict.fromkeys((tuple(run.docs), not run.is_report) for run in runs):
            plain.submit(_index, list(docs), home, stock=stock).result()
        for model, name in {CAPABLE: "With a model that can judge", SMALL: "With the local judges"}.items():
            if own := [run for run in runs if run.model == model]:
                print(name, flush=True)
                _measure(own, server, plain, home, given.cold)
        print(f"{server.unheard} sentences had no recorded verdict")
        with open_storage(load_settings(home=home)) as storage:
            for path in set(home.glob("runs/*")) - kept:
                storage.delete(path.name)


if __name__ == "__main__":
    main()
