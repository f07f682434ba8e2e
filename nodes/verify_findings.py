"""The end of a researcher's work: keep a proposal only if its spans support it and it answers the task."""

from collections.abc import Sequence

from delvegraph.errors import Stop
from delvegraph.research.reading.answer_check import Examination
from delvegraph.research.roles import Emit, Read
from delvegraph.settings import Settings
from delvegraph.state import (
    Assignment,
    Event,
    Finding,
    Outcome,
    Rejection,
    Update,
    digest,
)
from delvegraph.text import fold, overlap
from delvegraph.tools import Reads
from delvegraph.verify.attribution import plain
from delvegraph.verify.verifier import Verifier

QUOTABLE = -3
"""The rank above which a passage is quoted even though the model found nothing in it."""
QUOTES = 3


def verify_findings(
    state: Assignment, *, settings: Settings, read: Read, verifier: Verifier, reader: Reads, has_model: bool, emit: Emit
) -> Update:
    documents = read(passage.source for passage in state.passages)
    task, entry, stopped = state.task, state.entry, state.stopped
    found, rejected = list(state.found), []
    if state.proposal and not found:
        try:
            found, reason = Examination(state, documents, verifier, reader, settings).verdict(state.proposal)
        except Stop as stop:
            stopped, reason = str(stop), ""
        if reason and state.proposal.statement.strip():
            rejected = [Rejection(text=state.proposal.statement, check="verify_findings", reason=reason, task=task.id)]
    quotes = _quotes(state, found)
    # A few stray sentences from pages on other subjects are reason to look again, once.
    thin = state.offline or not (entry.tries or any(overlap(each.title, entry.asked) > 0.3 for each in state.passages))
    if found or (quotes and task.kind == "facet" and not thin) or len(quotes) > QUOTES:
        status = "answered"
    elif quotes and not (has_model and verifier.can_judge(state.language)) and not state.offline:
        status = "quoted"
    else:
        status = "flagged" if state.offline or entry.sources else "empty"
    changes = {
        "status": status,
        "tries": entry.tries + 1,
        "strikes": entry.strikes + (status == "flagged" and not state.offline),
        "rejected": entry.rejected + len(rejected),
    }
    for finding in found or quotes:
        emit(Event(kind="kept", text=finding.text, task=task.id))
    for rejection in rejected:
        emit(Event(kind="rejected", text=rejection.text, task=task.id, data={"reason": rejection.reason}))
    entry = entry.model_copy(update=changes)
    return {
        "outcomes": [Outcome(task=task.id, entry=entry, findings=found + quotes, rejected=rejected, stopped=stopped)]
    }


def _quotes(state: Assignment, found: Sequence[Finding]) -> list[Finding]:
    """The best passages as they are: the model's "nothing here" never discards one."""
    cited = {span.quote for finding in found for span in finding.spans}
    best = [each for each in state.passages if each.rank > QUOTABLE and each.quote not in cited]
    unique = list({fold(each.quote): each for each in reversed(best)}.values())[::-1]
    unique.sort(key=lambda each: -each.rank)
    return [
        Finding(
            id=digest(state.task.id, each.source, str(each.start)),
            task=state.task.id,
            text=each.quote,
            support="quoted",
            spans=[plain(each)],
            rank=each.rank,
        )
        for each in unique[: 16 if state.task.kind == "facet" else QUOTES]
    ]
