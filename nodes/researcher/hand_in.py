"""The end of a researcher's work: its findings, and how far the task got."""

from delvegraph.checks import struck_out
from delvegraph.research.roles import Emit, Judged
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Event, Outcome, Update


def hand_in(state: Assignment, *, settings: Settings, has_model: bool, judged: Judged, emit: Emit) -> Update:
    astray = [] if state.done and state.wants_phrase else [link for link in state.via if not link.asked]
    entry, found = state.entry, [each for each in state.found if each not in astray]
    told = {finding.id for finding in found}
    quotes = [] if state.done and has_model else [one for one in state.closest if one.id not in told]
    if state.done:
        status = "answered"
    elif quotes and not state.stopped and not (has_model and judged(state.language)):
        status = "quoted"
    elif not (entry.sources or state.in_hand):
        status = "empty"
    else:
        worth_more = state.stopped or (entry.rejected and not struck_out(entry.strikes, settings))
        status = "flagged" if worth_more else "gap"
    for finding in quotes:
        emit(Event(kind="kept", text=finding.text, task=state.task.id))
    outcome = Outcome(
        task=state.task.id,
        entry=entry.model_copy(update={"status": status}),
        findings=[*found, *quotes],
        rejected=state.rejected,
        stopped=state.stopped,
    )
    return {"outcomes": [outcome], "found": [], "passages": [], "hints": []}  # or its checkpoint holds them twice
