"""Between waves: take in what the researchers found, and notice a name that belongs to several things."""

from contextlib import suppress

from delvegraph.errors import Stop
from delvegraph.research.planning.readings import readings_of
from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing.conclusions import conclusions
from delvegraph.settings import Settings
from delvegraph.state import Event, State, Update
from delvegraph.tools import Ranks
from delvegraph.verify.verifier import Verifier


def ledger(
    state: State,
    *,
    emit: Emit,
    settings: Settings | None = None,
    read: Read | None = None,
    ranker: Ranks | None = None,
    verifier: Verifier | None = None,
) -> Update:
    entries = {task.id: state.entry(task.id) for task in state.tasks} | state.ledger
    findings = {finding.id: finding for finding in state.findings if not finding.concludes}
    for outcome in state.outcomes:
        entries[outcome.task] = outcome.entry
        findings |= {finding.id: finding for finding in outcome.findings}
        emit(Event(kind="task", task=outcome.task, text=outcome.entry.status, data=outcome.entry.model_dump()))
    merged = state.model_copy(update={"findings": list(findings.values())})
    readings = state.readings
    if readings is None and state.outcomes and settings and settings.on("readings") and read and ranker and verifier:
        with suppress(Stop):  # what the researchers found must not be lost over this
            held = read([*(id_ for entry in entries.values() for id_ in entry.sources), *state.known])
            readings = readings_of(" ".join(state.parts), held, ranker, verifier)
    return {
        "readings": readings,
        "ledger": entries,
        "findings": [*merged.findings, *conclusions(merged)],
        "rejected": [*state.rejected, *(rejection for outcome in state.outcomes for rejection in outcome.rejected)],
        "stopped": state.stopped or next((outcome.stopped for outcome in state.outcomes if outcome.stopped), None),
        "outcomes": None,
    }
