"""The end of a round: keep what the analyzer proposed only if its spans support it and it answers what was asked."""

from delvegraph.checks import AN_ORDER
from delvegraph.errors import Stop
from delvegraph.research.reading.accounts import account_of
from delvegraph.research.reading.evidence import Evidence
from delvegraph.research.reading.facts import fact_of, fact_unaided
from delvegraph.research.reading.notes import closest, notes_of
from delvegraph.research.roles import Emit, Read
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Event, Finding, Stopped, Update
from delvegraph.tools import Ranks, Reads
from delvegraph.verify.attribution import orders_in
from delvegraph.verify.verifier import Verifier


def verify_findings(
    state: Assignment, *, settings: Settings, read: Read, verifier: Verifier, ranker: Ranks, reader: Reads, emit: Emit
) -> Update:
    evidence = Evidence(state, read(state.in_view), settings, verifier, ranker, reader)
    new: list[Finding] = []
    stopped = state.stopped
    try:
        new = _found(evidence)
    except Stop as stop:
        stopped = Stopped.by(stop)
    for finding in new:
        emit(Event(kind="kept", text=finding.text, task=state.task.id))
    for rejection in evidence.rejected:
        emit(Event(kind="rejected", text=rejection.text, task=state.task.id, data={"reason": rejection.reason}))
    unaided = settings.model == "none" and state.task.kind == "fact"  # its one sentence may answer only a part
    counts = {
        "tries": state.entry.tries + 1,
        "strikes": 0 if new else state.entry.strikes + (not state.offline),
        "rejected": state.entry.rejected + len(evidence.rejected),
    }
    return {
        "entry": state.entry.model_copy(update=counts),
        "found": [*state.found, *new],
        "rejected": [*state.rejected, *evidence.rejected],
        "closest": state.closest or ([] if (new and not unaided) or state.step else closest(evidence)),
        "passages": [] if new and state.task.kind == "facet" else state.passages,
        "proposal": None,
        "computed": None,
        "stopped": stopped,
    }


def _found(evidence: Evidence) -> list[Finding]:
    state = evidence.state
    if state.computed:
        return [state.computed]
    if state.task.kind == "facet":
        return notes_of(evidence)
    if proposal := state.proposal:
        found = fact_of(proposal, evidence) if state.wants_phrase else account_of(proposal, evidence)
    else:
        found = fact_unaided(evidence) if evidence.settings.model == "none" and not state.stopped else []
    quoted = [span for each in found if each.support == "quoted" for span in each.spans]
    if evidence.settings.on("verifier") and orders_in(quoted, evidence.documents, evidence.verifier):
        evidence.refuse(proposal.statement if proposal else "", AN_ORDER)
        return []
    return found
