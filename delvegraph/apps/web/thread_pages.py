"""The page of a thread: every question, answer and version, newest last."""

from contextlib import suppress
from typing import Any

from fastapi import APIRouter, HTTPException
from markupsafe import Markup
from starlette.responses import Response

from delvegraph import render, runner
from delvegraph.apps.connecting import privacy_of
from delvegraph.errors import StoreError, UsageError
from delvegraph.research.gaps import INCOMPLETE, UNVERIFIED
from delvegraph.state import EVIDENCE, LEAD, Event, Result
from delvegraph.text import headline
from delvegraph.tools import Listed

from ..cli.closing import cost_of
from ..cli.progress import Progress
from ..cli.screen import counted, duration
from . import runs_api
from .desk import ACTIVE, Desk, TheDesk
from .offers import name_of
from .pages import page, templates
from .shapes import Run
from .versions import differences, versions_in

router = APIRouter()
MOST_TURNS = 20
"""Shown whole, around the one that is asked for. The others are links."""


def _report_of(run: Run) -> Result | None:
    return None if run.status in (*ACTIVE, "review") else run.result


@router.get("/runs/{run_id}")
def thread(run_id: str, desk: TheDesk) -> Response:
    asked = runs_api.run(run_id, desk)
    members = desk.catalog.thread(run_id) or [Listed(run_id=run_id, status=asked.status)]
    members = [each.model_copy(update={"status": desk.status(each.run_id, each.status)}) for each in members]
    ids, runs = [each.run_id for each in members], {run_id: asked}
    for each in ids[max(0, min(ids.index(run_id), len(ids) - MOST_TURNS)) :][:MOST_TURNS]:
        with suppress(StoreError, HTTPException):  # a damaged run costs its own turn
            runs[each] = runs.get(each) or runs_api.run(each, desk)
    unfinished = [id_ for id_, each in runs.items() if not _report_of(each)]
    watched = run_id if run_id in unfinished else "".join(unfinished[-1:])
    versions, parents = versions_in(members), {each.parent for each in members}
    names = {each.run_id: each.title or headline(each.question) for each in members}
    turns = {
        id_: _turn(each, _headed(each, result, names), ids, later=id_ in parents)
        for id_, each in runs.items()
        if (result := _report_of(each))
    }
    values: dict[str, Any] = {"members": members, "turns": turns, "versions": versions, "here_id": run_id}
    values["watched"] = _watched(desk, runs[watched]) if watched else None
    values["legend"] = Markup(render.legend_html(list(turns.values()))) if turns else ""
    values["follows"] = None
    if turns and not (watched and runs[watched].status in (*ACTIVE, "review")):
        with suppress(UsageError):  # its stored settings name no server
            own = desk.settings_of(last := max(turns, key=ids.index))
            values["follows"] = {"id": last, "own": (name_of(own), privacy_of(own)), "offered": desk.offers.privacy()}
    return page("thread", **values)


def _headed(run: Run, result: Result, names: dict[str, str]) -> Result:
    """A revision that keeps its report's title is headed by what was asked of it."""
    repeats = result.revision and result.title == names.get(run.parent)
    return result.model_copy(update={"title": run.title or (None if repeats else result.title)})


def _turn(run: Run, result: Result, ids: list[str], *, later: bool) -> render.Turn:
    number = ids.index(run.run_id) + 1
    sections = {" ".join(claim.section.split()): claim.section for claim in result.body}
    values = {
        "run": run,
        "number": number,
        "kept": ids,
        "later": later,
        "sections": {name: own for name, own in sections.items() if own not in (LEAD, EVIDENCE)},
        "general": (UNVERIFIED, INCOMPLETE),
        "cost": cost_of(result.usage),
        "has_table": bool(render.table_csv(result)),
    }
    surround: Any = templates().get_template("surround.html").make_module(values)
    return render.turn_html(result, surround, f"{number}-")


@router.get("/runs/{run_id}/live")
def live(run_id: str, desk: TheDesk) -> Response:
    """Only the part that changes, so that a long thread is not set again each second."""
    return page("watch", **_watched(desk, runs_api.run(run_id, desk)))


def _watched(desk: Desk, run: Run) -> dict[str, Any]:
    archive, progress = desk.archive(run.run_id), Progress()
    events = [event for batch in runner.events_of(archive) for event in batch]
    for event in events:
        progress.take(event)
    return {
        "run": run,
        "record": archive.record(),
        "approved": runs_api.approved_plan(archive),
        "stopping": desk.is_stopping(run.run_id),
        "progress": progress,
        "seen": _by_kind(events),
        "draft": Markup(render.draft_html(progress.draft)) if progress.draft else "",
        "spent": _spent(progress),
        "active": run.status in ACTIVE,
    }


def _spent(progress: Progress) -> str:
    if not (calls := progress.spent.get("calls")):
        return ""
    counts = f"{counted(calls, 'model call')}, {counted(progress.spent.get('tokens', 0), 'token')}"
    return f"{counts}; {duration(progress.seconds_in_model)} in the model" if progress.seconds_in_model else counts


def _by_kind(events: list[Event]) -> dict[str, list[Event]]:
    """Without repeats: a resumed run tells again of what it replays."""
    kinds: dict[str, dict[str, Event]] = {name: {} for name in ("note", "search", "fetch")}
    for event in events:
        kind = event.data.get("kind", "") if event.kind == "step" else event.kind
        key = event.text.partition(": ")[0] if event.text.startswith("Downloading") else event.text
        kinds.get(kind, {})[key] = event
    return {name: list(own.values()) for name, own in kinds.items()}


@router.get("/runs/{run_id}/compare/{earlier}")
def compare(run_id: str, earlier: str, desk: TheDesk) -> Response:
    old, new = (runner.as_named(desk.storage, desk.archive(each).run_id) for each in (earlier, run_id))
    versions = versions_in(desk.catalog.thread(run_id)).get(run_id, [])
    if earlier not in versions:
        raise HTTPException(404, "These are not versions of one report.")
    return page("compare", old=old, new=new, versions=versions, lines=differences(old, new))
