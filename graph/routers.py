"""Where the run goes next. Every router is a pure function of the state and the settings."""

from typing import Literal

from langgraph.types import Send

from delvegraph.checks import may_go_on
from delvegraph.research.planning.assignments import assignments, deserves_report
from delvegraph.settings import Settings
from delvegraph.state import Assignment, State

from .binding import plain

Searcher = Literal["library_searcher", "academic_searcher", "web_searcher", "rank_passages"]


def after_intake(state: State, settings: Settings) -> Literal["planner", "salvage_stop"]:
    return "salvage_stop" if state.stopped else "planner"


def after_planner(state: State, settings: Settings) -> Literal["approve", "ledger"]:
    return "approve" if settings.review and state.rounds == 1 and not state.stopped else "ledger"


def after_ledger(
    state: State, settings: Settings
) -> list[Send] | Literal["ask_back", "planner", "completion_checks", "findings_writer"]:
    """A stop ends research, and the writers get the share of the budgets that was held back for them."""
    if state.stopped:
        return "findings_writer"
    if state.readings:
        return "ask_back"
    if wave := assignments(state):
        return [Send("researcher", plain(assignment)) for assignment in wave]
    return "planner" if deserves_report(state, settings) else "completion_checks"


def after_completion(
    state: State, settings: Settings
) -> Literal["planner", "redo", "findings_writer", "builder", "grounding_checks"]:
    match state.verdict.fix if state.verdict else None:
        case "planner" | "findings_writer" | "builder" as role:
            return role
        case "researcher":
            return "redo"
        case _:
            return "grounding_checks" if state.draft is not None else "findings_writer"


def after_outline(state: State, settings: Settings) -> Literal["peer_reviewer", "builder"]:
    return "peer_reviewer" if _to_review("findings", state, settings) else "builder"


def after_builder(
    state: State, settings: Settings
) -> Literal["salvage_prose", "salvage_empty", "salvage_stop", "lead"]:
    if any(state.unwritten.values()):
        return "salvage_prose"
    return "salvage_stop" if state.stopped else "salvage_empty" if state.unwritten else "lead"


def after_lead(state: State, settings: Settings) -> Literal["peer_reviewer", "completion_checks", "salvage_stop"]:
    if state.stopped:
        return "salvage_stop"
    return "peer_reviewer" if _to_review("report", state, settings) else "completion_checks"


def after_review(state: State, settings: Settings) -> Literal["builder", "completion_checks", "salvage_stop"]:
    return "builder" if state.draft is None else "salvage_stop" if state.stopped else "completion_checks"


def _to_review(artifact: str, state: State, settings: Settings) -> bool:
    written = bool(state.outline and state.outline.sections)
    return written and settings.on("peer_review") and artifact not in state.reviewed and not state.stopped


def after_grounding(
    state: State, settings: Settings
) -> Literal["repair", "rebuild", "builder", "publish", "salvage_stop"]:
    match state.verdict.fix if state.verdict and not state.stopped else None:
        case "repair" | "rebuild" | "builder" as role:
            return role
        case _:
            return "salvage_stop" if state.stopped else "publish"


def after_repair(state: State, settings: Settings) -> Literal["grounding_checks", "salvage_stop"]:
    return "salvage_stop" if state.stopped else "grounding_checks"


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


def after_ranking(state: Assignment) -> Literal["data_analyzer", "document_analyzer", "verify_findings"]:
    if not state.passages or state.stopped or state.task.kind == "facet":
        return "verify_findings"
    data = any(passage.kind != "prose" for passage in state.passages[:3])
    return "data_analyzer" if data else "document_analyzer"


def after_verifying(state: Assignment, settings: Settings) -> Literal["reflect", "hand_in"]:
    """A cell is tried once: a table has many, and an empty one is named as a gap."""
    if state.done or state.stopped or state.task.column:
        return "hand_in"
    needed = state.offline or (state.step and not state.entry.strikes)
    willing = settings.on("reflection") and not (state.closest and state.entry.read == [])
    return "reflect" if needed or (willing and may_go_on(state, settings)) else "hand_in"
