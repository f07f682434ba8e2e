"""Where the run goes next. Every router is a pure function of the state and the settings."""

from typing import Literal

from langgraph.types import Send

from delvegraph.research.assignments import assignments
from delvegraph.settings import Settings
from delvegraph.state import Assignment, State

from .binding import plain

Searcher = Literal["library_searcher", "academic_searcher", "web_searcher", "rank_passages"]


def after_intake(state: State, settings: Settings) -> Literal["planner", "salvage_stop"]:
    return "salvage_stop" if state.stopped else "planner"


def after_planner(state: State, settings: Settings) -> Literal["approve", "ledger"]:
    pauses = settings.review and state.rounds == 1 and not state.only_revises
    return "approve" if pauses and not state.stopped else "ledger"


def after_ledger(state: State, settings: Settings) -> list[Send] | Literal["completion_checks", "findings_writer"]:
    """A stop ends research, and the writers get the share of the budgets that was held back for them."""
    if state.stopped:
        return "findings_writer"
    return [Send("researcher", plain(each)) for each in assignments(state, settings)] or "completion_checks"


def after_completion(
    state: State, settings: Settings
) -> Literal["planner", "redo", "findings_writer", "builder", "peer_reviewer", "grounding_checks"]:
    match state.verdict.fix if state.verdict else None:
        case "planner" | "findings_writer" | "builder" as role:
            return role
        case "researcher":
            return "redo"
        case _ if state.draft is None:
            return "findings_writer"
        case _:
            return "peer_reviewer" if _to_review(state, settings) else "grounding_checks"


def _to_review(state: State, settings: Settings) -> bool:
    is_report = state.brief.broad and not state.only_revises and not any(task.columns for task in state.tasks)
    reviewer = settings.on("peer_review") and (state.capable or "peer_review" in settings.enable)
    return bool(is_report and reviewer and state.shown and not state.reviewed and state.steps_left > 7)


def after_builder(
    state: State, settings: Settings
) -> Literal["salvage_prose", "salvage_empty", "salvage_stop", "ask_back", "completion_checks"]:
    if any(state.unwritten.values()):
        return "salvage_prose"
    if state.stopped:
        return "salvage_stop"
    return "salvage_empty" if state.unwritten else "ask_back" if state.readings else "completion_checks"


def after_review(state: State, settings: Settings) -> Literal["builder", "grounding_checks", "salvage_stop"]:
    return "salvage_stop" if state.stopped else "builder" if state.feedback else "grounding_checks"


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
    """The searchers that a task needs, in turn."""
    public = not (state.offline or state.task.columns)
    needed: dict[Searcher, bool] = {
        "library_searcher": has_own_sources,
        "academic_searcher": public and state.task.papers,
        "web_searcher": public and bool(settings.backends()),
    }
    order = list(needed)
    later = order[order.index(done) + 1 :] if done in needed else order
    return next((name for name in later if needed[name] and not state.stopped), "rank_passages")


def after_ranking(state: Assignment) -> Literal["data_analyzer", "document_analyzer", "hand_in"]:
    return "data_analyzer" if (state.tabular or state.task.computed) and not state.stopped else after_querying(state)


def after_querying(state: Assignment) -> Literal["document_analyzer", "hand_in"]:
    """The writer of a short answer reads the passages itself. So does one that could not be trusted to choose."""
    reads = state.task.columns or (state.brief.broad and state.capable and state.passages)
    return "document_analyzer" if reads and not state.stopped else "hand_in"
