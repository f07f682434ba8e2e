from delvegraph.state import Problem
from delvegraph.text import overlap

from ..view import SAME, RunView, check


@check(
    "completion", "findings_writer", unmet="The evidence for a part of the question was not used. It is in findings.md."
)
def findings_underuses_evidence(run: RunView) -> list[Problem]:
    """A task with verified evidence is absent from the findings."""
    state = run.state
    if state.outline is None:
        return []
    outlined = state.outlined()
    present = {finding.task for finding in outlined}
    return [
        Problem(target=task.id, detail="absent from the findings")
        for task in state.tasks
        if task.kind == "fact" or (state.asks_for(task) and not state.brief.words)
        if state.entry(task.id).status == "answered" and task.id not in present
        if not all(  # what another task has said already need not be said again
            run.reports(own) or any(overlap(own.text, other.text) >= SAME for other in outlined)
            for own in state.findings_of(task.id)
        )
    ]
