"""Between waves: take in what the researchers found."""

from delvegraph.research.roles import Emit
from delvegraph.research.writing.conclusions import conclusions
from delvegraph.state import Event, State, Update


def ledger(state: State, *, emit: Emit) -> Update:
    entries = {task.id: state.entry(task.id) for task in state.tasks} | state.ledger
    findings = {finding.id: finding for finding in state.findings if not finding.concludes}
    for outcome in state.outcomes:
        entries[outcome.task] = outcome.entry
        findings |= {finding.id: finding for finding in outcome.findings}
        emit(Event(kind="task", task=outcome.task, text=outcome.entry.status, data=outcome.entry.model_dump()))
    merged = state.model_copy(update={"findings": list(findings.values())})
    return {
        "ledger": entries,
        "findings": [*merged.findings, *conclusions(merged)],
        "rejected": [*state.rejected, *(rejection for outcome in state.outcomes for rejection in outcome.rejected)],
        "stopped": state.stopped or next((outcome.stopped for outcome in state.outcomes if outcome.stopped), None),
        "outcomes": None,
    }
