from delvegraph.state import Problem

from ..relevance import elsewhere
from ..view import RunView, check


@check("grounding", "repair", "mend", unmet="Their sources were about another subject, place or period.")
def topical_mismatch(run: RunView) -> list[Problem]:
    """A sentence's evidence is about another subject, place or period than the one that it answers or names."""
    asked = {(finding.id, finding.support): finding.asked for finding in run.state.findings if finding.role != "note"}
    rows = {task.id: task.subject for task in run.state.tasks if task.column and not task.only}
    return [
        Problem(target=claim.id, detail=f"the evidence is not about {', '.join(absent)}")
        for claim in run.claims
        if claim.support != "derived"
        and (about := asked.get((claim.id, claim.support)) or rows.get(claim.task))
        and (absent := elsewhere(about, claim.evidence, run.documents))
    ]
