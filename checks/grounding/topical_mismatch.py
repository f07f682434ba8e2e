from delvegraph.state import Problem

from ..relevance import elsewhere
from ..view import RunView, check


@check("grounding", "repair", "mend", unmet="Their sources were about another subject, place or period.")
def topical_mismatch(run: RunView) -> list[Problem]:
    """An answer's evidence is about another subject, place or period than the one asked about."""
    answers = {(finding.id, finding.support) for finding in run.state.findings if finding.answer}
    return [
        Problem(target=claim.id, detail=f"the evidence is not about {', '.join(absent)}")
        for claim in run.claims
        if claim.support != "derived"
        and (claim.id, claim.support) in answers
        and (absent := elsewhere(run.state.entry(claim.task).asked, claim.evidence, run.documents))
    ]
