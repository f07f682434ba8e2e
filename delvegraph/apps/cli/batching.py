"""The commands for many questions: batch and worker."""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from delvegraph.errors import UsageError

from .options import MODEL, STORAGE, UNATTENDED, Example, Json, Quiet, with_example, with_flags

if TYPE_CHECKING:
    from delvegraph.apps.batch import Batch, Line
    from delvegraph.runner import Listener, PostgresStorage
    from delvegraph.state import Event
    from delvegraph.tools import Brake

File = Annotated[Path, Argument(help="Questions: one a line, JSON Lines, or CSV.", show_default=False)]
Template = Annotated[str | None, Option(help='Makes a question of a row\'s columns: "Who owns {company}?".')]
Folder = Annotated[Path | None, Option(help="The folder for the reports and the table. Default: ./reports/FILE.")]
Concurrency = Annotated[int, Option(min=1, max=64, help="Questions that this process researches at once.")]
Label = Annotated[str, Option(help="A new label researches finished questions afresh.", show_default=False)]
Wait = Annotated[bool, Option("--wait", help="With --database: follow the workers, and collect the reports.")]


@with_flags(**UNATTENDED)
def batch(
    file: File,
    flags: dict[str, Any],
    template: Template = None,
    example: Example = False,
    out: Folder = None,
    concurrency: Concurrency = 2,
    label: Label = "",
    wait: Wait = False,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Research a list of questions, or with --database queue them for workers. Run again, it skips the finished."""
    from delvegraph import runner
    from delvegraph.apps.batch import Collector, follow, run_here

    folder = out or Path("reports") / file.stem
    asked = _batch_of(file, template, with_example(flags, example), label, folder)
    with runner.open_storage(asked.settings) as storage, _brake_on_signals() as brake:
        collector = Collector(asked, storage, folder)
        if isinstance(storage, runner.PostgresStorage):
            _submit(asked, storage, wait, json)
            ending = follow(asked, storage, collector, brake)
        else:
            ending = run_here(asked, storage, collector, brake, concurrency, _noting_once())
        collector.summarize()  # a folder that cannot be written is found out before the work
        try:
            _show_progress(ending, len(asked.runs), quiet)
        finally:
            lines = collector.summarize()
    _finish(lines, folder, json)


@with_flags(Model=MODEL, Storage=STORAGE)
def worker(
    flags: dict[str, Any],
    concurrency: Concurrency = 1,
    heartbeat: Annotated[float, Option(min=0.1, help="Seconds between signs of life. Three missed mean death.")] = 10,
    quiet: Quiet = False,
) -> None:
    """Research queued questions. On SIGTERM or Ctrl-C it finishes those in hand, and ends."""
    import logging

    from delvegraph.apps.batch import work

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    log = logging.getLogger("delvegraph.worker")
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    with _brake_on_signals() as draining:
        work(flags, draining, concurrency=concurrency, heartbeat=heartbeat)


def _batch_of(file: Path, template: str | None, flags: dict[str, Any], label: str, folder: Path) -> "Batch":
    from delvegraph.apps.batch import SUMMARY, Batch, read_questions
    from delvegraph.graph import check_settings
    from delvegraph.settings import load_settings
    from delvegraph.text import clean

    settings = load_settings(**flags).changed(review=False)
    check_settings(settings)
    if file.resolve() == (folder / SUMMARY).resolve():
        raise UsageError(f"The summary would replace {file}. Give another --out.")
    rows = read_questions(file, template)
    for row in rows:
        if row.problem:
            print(clean(f"{file}, line {row.line} is skipped. {row.problem}"), file=sys.stderr)
    return Batch(rows, settings, label, own=[file, folder / SUMMARY])


def _submit(asked: "Batch", storage: "PostgresStorage", wait: bool, as_json: bool) -> None:
    """Ends the command, unless it is to wait."""
    from json import dumps

    from delvegraph.apps.batch import submit, unfinished

    new, held = submit(asked, storage), unfinished(asked, storage)
    earlier = len(held - set(new))
    counts = f"Queued {len(new)}; {earlier} queued earlier; {len(asked.runs) - len(new) - earlier} finished."
    if wait:
        print(counts, "Waiting for `delvegraph worker` to research them." * bool(held), file=sys.stderr)
        return
    if as_json:
        print(dumps([{"run_id": id_, "question": question} for id_, question in asked.runs.items()], indent=2))
    else:
        print(counts, "`delvegraph worker` researches them; this command with --wait collects the reports.")
    raise Exit(any(row.problem for row in asked.rows))


@contextmanager
def _brake_on_signals() -> Iterator["Brake"]:
    """The first signal puts the brake on. A second kills the process, which loses nothing."""
    from delvegraph.tools import Brake

    brake, signals = Brake(), (signal.SIGINT, signal.SIGTERM)

    def stop(number: int, _: object) -> None:
        brake.reason = f"The batch was stopped by {signal.Signals(number).name}."
        for each in signals:
            signal.signal(each, signal.SIG_DFL)

    before = [signal.signal(each, stop) for each in signals]
    try:
        yield brake
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)


def _noting_once() -> "Listener":
    """The runs of a batch have the same things to say: skipped files, a model that is missing."""
    from delvegraph.text import clean

    said: set[str] = set()

    def note(event: "Event") -> None:
        if event.kind == "note" and event.text not in said:
            said.add(event.text)
            sys.stderr.write(f"{clean(event.text)}\n")

    return note


def _show_progress(ending: Iterator["Line"], total: int, quiet: bool) -> None:
    """A line for each question, and on a terminal a bar below them."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    from delvegraph.text import clean, headline

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    hidden = quiet or not console.is_terminal
    with Progress(*columns, console=console, disable=hidden, transient=True, speed_estimate_period=3600) as bar:
        task = bar.add_task("", total=total)
        for done, line in enumerate(ending, start=1):
            bar.advance(task)
            if line.status == "failed" or not quiet:
                why = line.note if line.status in ("failed", "stopped") else ""
                console.print(clean(f"[{done}/{total}] {line.status}: {headline(line.question, 100)} {why}".strip()))


def _finish(lines: list["Line"], folder: Path, as_json: bool) -> None:
    """Exit status: 0 all finished, 1 a row is bad or a question failed, 4 some are left for another go."""
    from json import dumps

    from delvegraph.apps.batch import SUMMARY
    from delvegraph.runner import FINISHED

    counts = Counter(line.status for line in lines)
    if as_json:
        print(dumps([line.model_dump() for line in lines], indent=2))
    else:
        print(", ".join(f"{count} {status.replace('_', ' ')}" for status, count in counts.most_common()) + ".")
        print(f"Summary: {folder / SUMMARY}")
    if left := set(counts) - {*FINISHED, "bad_row", "failed"}:
        print("Run the same command again to go on.", file=sys.stderr)
    raise Exit(4 if left else 1 if counts["bad_row"] or counts["failed"] else 0)
