"""Starting and resuming a run, as its one owner."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from delvegraph.errors import AwaitingReview, DelvegraphError, StoreError, UsageError
from delvegraph.render import check_replaceable, write_outputs
from delvegraph.settings import Settings, load_settings
from delvegraph.state import PIPELINE, Event, Result, RunRecord
from delvegraph.tools import Archive, without_keys

from .runs import find_run, record_of
from .storage import Storage

if TYPE_CHECKING:
    from delvegraph.graph import Graph, Toolbox

Listener = Callable[[Event], None]
Reviewer = Callable[[list[str]], list[str] | None]
"""Given the plan's tasks, returns them as they should be, or None to leave the run paused."""

FINISHED = ("complete", "partial", "no_evidence")
_COUNTED = ("calls", "tokens", "searches", "fetches")


def start(
    question: str,
    box: "Toolbox",
    storage: Storage,
    *,
    out: Path | None = None,
    follows: str = "",
    listen: Listener | None = None,
    review: Reviewer | None = None,
) -> Result:
    """Research a question. `box.run_id`, if set, is the new run's id. `out` receives the report's files."""
    from delvegraph.graph import check_settings, checked_question, new_run_id

    question = checked_question(question)
    check_settings(box.settings)
    box = replace(box, run_id=box.run_id or new_run_id())
    archive = Archive(storage.evidence, box.run_id)
    _check_writable(out)
    with storage.lock(box.run_id):
        archive.note(
            question=question, settings=box.settings.stored(), follows=follows, out=str(out.absolute()) if out else ""
        )
        try:
            return _drive(box, storage, archive, True, listen, review)
        except DelvegraphError:
            with suppress(StoreError):
                if (record := archive.record()) and not record.started:  # the set-up failed, and nothing was begun
                    storage.delete(box.run_id)
            raise


def resume(
    run_id: str,
    box: "Toolbox",
    storage: Storage,
    *,
    changes: dict[str, Any] | None = None,
    out: Path | None = None,
    listen: Listener | None = None,
    review: Reviewer | None = None,
) -> Result:
    """Finish a run with its stored settings, `changes` to them, and the keys and locations of `box.settings`."""
    run_id = find_run(storage, run_id)
    archive = Archive(storage.evidence, run_id)
    _check_writable(out)
    with storage.lock(run_id):
        record = archive.note(**({"out": str(out.absolute())} if out else {}))
        if record.status in FINISHED and (result := archive.result()):
            return _deliver(result, record)
        if storage.evidence.get(run_id, "host", "retrievers") and not box.retrievers:
            raise UsageError(f"Run {run_id} reads an app's retrievers. Resume it there, with `resume_research`.")
        before = _restored(record, box.settings)
        settings = before.changed(**{**_renewed_budgets(record, archive), **(changes or {})})
        afresh = record.status == "stopped" or without_keys(settings.stored()) != without_keys(before.stored())
        return _drive(replace(box, settings=settings, run_id=run_id), storage, archive, afresh, listen, review)


def settings_of(storage: Storage, run_id: str, **flags: Any) -> Settings:
    """A stored run's settings with this machine's keys, and any flags on top: what a follow-up starts from."""
    record = record_of(storage, run_id)
    given = load_settings(**flags)
    changed = {name: getattr(given, name) for name, value in flags.items() if value is not None}
    return _restored(record, given).changed(**{"review": False, **changed})


def _restored(record: RunRecord, here: Settings) -> Settings:
    """An address was stored without its login, which this machine's settings supply if they name the same address."""
    bare = without_keys(here.stored())
    stored = {name: value for name, value in record.settings.items() if name in bare}  # a setting may since have gone
    return here.changed(**{name: value for name, value in stored.items() if value != bare[name]})


def _renewed_budgets(record: RunRecord, archive: Archive) -> dict[str, Any]:
    """Resuming a run that a budget stopped grants that budget once more, unless the caller names another."""
    result = archive.result()
    spent = [name for name in _COUNTED if result and result.stopped_by == name]
    limits = {f"max_{name}": record.settings.get(f"max_{name}") or 0 for name in spent if record.status == "stopped"}
    return {name: 2 * limit or None for name, limit in limits.items()}


def _drive(
    box: "Toolbox", storage: Storage, archive: Archive, afresh: bool, listen: Listener | None, review: Reviewer | None
) -> Result:
    """Run to the end. Begun afresh, a run replays its stored calls, searches and pages at no cost."""
    from langgraph.types import Command

    from delvegraph.graph import assemble

    run_id = box.run_id
    box = replace(box, evidence=storage.evidence, limiter=storage.limiter, listened_to=bool(listen))
    config: Any = {"configurable": {"thread_id": run_id}}
    with storage.checkpointer(run_id) as saver:
        graph = assemble(box, saver)
        given: Any = None
        if afresh or not _can_go_on(graph, config):
            saver.delete_thread(run_id)
            given = {"question": archive.note().question}
        else:
            record = archive.note(status="running")
            if listen:
                listen(Event(kind="started", text=record.question, data={"run_id": run_id}))
        while (plan := _stream(graph, given, config, listen)) is not None:
            given = Command(resume={"tasks": _reviewed(plan, archive, review)})
    if (result := archive.result()) is None:
        raise StoreError(f"Run {run_id} ended without a stored result. Try `delvegraph resume {run_id}`.")
    return _deliver(result, archive.note())


def _can_go_on(graph: "Graph", config: Any) -> bool:
    """Whether the checkpoints can be read, come from this release's graph, and were not already winding down."""
    try:
        snapshot = graph.get_state(config, subgraphs=True)
    except ValueError:
        return False
    return bool(snapshot.next) and snapshot.values.get("pipeline") == PIPELINE and not _winding_down(snapshot)


def _winding_down(snapshot: Any) -> bool:
    stops = [each.get("stopped") for each in [snapshot.values, *snapshot.values.get("outcomes", [])]]
    return any(stops) or any(_winding_down(task.state) for task in snapshot.tasks if hasattr(task.state, "tasks"))


def _stream(graph: "Graph", given: Any, config: Any, listen: Listener | None) -> list[str] | None:
    """Run until the end, or until the plan is up for review. Returns that plan."""
    for _, chunk in graph.stream(given, config, stream_mode="custom", subgraphs=True, durability="sync"):
        if listen and isinstance(chunk, dict) and "delvegraph" in chunk:
            listen(Event.model_validate(chunk["delvegraph"]))
    pauses = graph.get_state(config).interrupts
    return list(pauses[0].value["tasks"]) if pauses else None


def _reviewed(plan: list[str], archive: Archive, review: Reviewer | None) -> list[str]:
    run_id = archive.run_id
    if stored := archive.store.get(run_id, "review", "review"):
        return list(stored["tasks"])
    archive.note(status="review")
    if review is None or (tasks := review(plan)) is None:
        raise AwaitingReview(
            f"Run {run_id} waits for its plan to be approved. Go on with `delvegraph resume {run_id}`."
        )
    archive.store.put(run_id, "review", "review", {"tasks": tasks})
    archive.note(status="running")
    return tasks


def _deliver(result: Result, record: RunRecord) -> Result:
    if record.out:
        write_outputs(result, Path(record.out))
    return result


def _check_writable(out: Path | None) -> None:
    """Before the work, rather than after it."""
    if out is None:
        return
    try:
        nearest = next(path for path in [out.absolute(), *out.absolute().parents] if path.exists())
    except OSError as error:
        raise UsageError(f"Cannot write to {out}: {error.strerror}. Choose another folder with --out.") from None
    if not nearest.is_dir():
        raise UsageError(f"--out must name a folder, and {nearest} is a file.")
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"There is no permission to write in {nearest}. Choose another folder with --out.")
    check_replaceable(out)
