from delvegraph.state import Problem

from ..relevance import elsewhere, mentions, subjects
from ..view import RunView, check


@check("grounding", "repair", "mend", unmet="Their sources were about another subject, place or period.")
def topical_mismatch(run: RunView) -> list[Problem]:
    """A sentence's evidence is about another subject, place or period than the one that it answers or names."""
    asked = {(finding.id, finding.support): finding.asked for finding in run.state.findings if finding.role != "note"}
    rows = {task.id: task.subject for task in run.state.tasks if task.column and not task.only}
    return _strangers(run) + [
        Problem(target=claim.id, detail=f"the evidence is not about {', '.join(absent)}")
        for claim in run.claims
        if claim.support != "derived"
        and (about := asked.get((claim.id, claim.support)) or rows.get(claim.task))
        and (absent := elsewhere(about, claim.evidence, run.documents))
    ]


def _strangers(run: RunView) -> list[Problem]:
    """In a report: sentences from the odd source that never names what nearly all the others are about."""
    if not (run.state.outline and run.state.outline.sections and (named := subjects(run.state.asked))):
        return []
    used = {span.source for each in run.state.outlined() for span in each.spans} & set(run.documents)
    texts = {id_: f"{run.documents[id_].source.title}\n{run.documents[id_].text}" for id_ in used}
    odd = {id_ for id_, text in texts.items() if not any(mentions(text, name) for name in named)}
    return [
        Problem(target=claim.id, detail=f"the evidence is not about {', '.join(named)}")
        for claim in run.claims
        if 5 * len(odd) <= len(used) and claim.evidence and not claim.row
        if all(span.source in odd for span in claim.evidence)
    ]
