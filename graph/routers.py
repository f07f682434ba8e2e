"""Where the run goes next. Every router is a pure function of the state and the settings."""

from typing import Literal

from langgraph.types import Send

from delvegraph.nodes import next_wave
from delvegraph.settings import Settings
from delvegraph.state import Assignment, State

from .binding import plain

Searcher = Literal["library_searcher", "academic_searcher", "web_searcher", "rank_passages"]


def after_intake(state: State, settings: Settings) -> Literal["planner", "salvage"]:
    return "salvage" if state.stopped else "planner"


def after_planner(state: State, settings: Settings) -> Literal["approve", "ledger", "salvage"]:
    if state.stopped:
        return "salvage"
    return "approve" if settings.review and state.rounds == 1 else "ledger"


def after_ledger(state: State, settings: Settings) -> list[Send] | Literal["planner", "completion_checks", "salvage"]:
    if state.stopped:
        return "salvage"
    if wave := next_wave(state):
        return [Send("researcher", plain(assignment)) for assignment in wave]
    widen = settings.depth == "deep" and state.rounds == 1 and any(task.kind == "facet" for task in state.tasks)
    return "planner" if widen else "completion_checks"


def after_completion(
    state: State, settings: Settings
) -> Literal["planner", "redo", "findings_writer", "builder", "grounding_checks", "salvage"]:
    if state.stopped:
        return "salvage"
    match state.verdict.fix if state.verdict else None:
        case "planner" | "findings_writer" | "builder" as role:
            return role
        case "researcher":
            return "redo"
        case _:
            return "grounding_checks"


def after_grounding(state: State, settings: Settings) -> Literal["repair", "rebuild", "builder", "publish", "salvage"]:
    match state.verdict.fix if state.verdict and not state.stopped else None:
        case "repair" | "rebuild" | "builder" as role:
            return role
        case _:
            return "salvage" if state.stopped or (state.findings and state.draft is None) else "publish"


def after_writing(state: State, settings: Settings) -> Literal["peer_reviewer", "completion_checks", "salvage"]:
    if state.stopped:
        return "salvage"
    artifact = "findings" if state.draft is None else "report"
    return "peer_reviewer" if settings.on("peer_review") and artifact not in state.reviewed else "completion_checks"


def after_fix(state: State, settings: Settings) -> Literal["completion_checks", "salvage"]:
    return "salvage" if state.stopped else "completion_checks"


def next_searcher(done: str, state: Assignment, settings: Settings, has_own_sources: bool) -> Searcher:
    """The searchers that a task needs, in turn. A name read in the user's files never goes to the web."""
    public = not state.private
    needed: dict[Searcher, bool] = {
        "library_searcher": has_own_sources,
        "academic_searcher": public and state.task.papers,
        "web_searcher": public and bool(settings.backends()),
    }
    order = list(needed)
    later = order[order.index(done) + 1 :] if done in needed else order
    return next((name for name in later if needed[name] and not (state.offline or state.stopped)), "rank_passages")


def after_ranking(
    state: Assignment,
) -> Literal["follow_names", "data_analyzer", "document_analyzer", "verify_findings"]:
    if state.passages and state.hops is None and state.task.nested and not state.stopped:
        return "follow_names"
    if not state.passages:
        return "verify_findings"
    data = state.task.kind == "fact" and any(passage.kind != "prose" for passage in state.passages[:3])
    return "data_analyzer" if data else "document_analyzer"
