from delvegraph.state import Problem

from ..relevance import ruled_out, strays
from ..view import RunView, check


@check("grounding", "repair", "mend", unmet="They covered what the question rules out.")
def excluded_topic_present(run: RunView) -> list[Problem]:
    """The report covers what the question ruled out."""
    topics = run.state.excluded
    return [
        Problem(target=claim.id, detail="the question rules this out")
        for claim in run.claims
        if ruled_out(claim.text, topics)
        or any(strays(span, run.documents[span.source], topics) for span in claim.evidence if run.stored(span))
    ]
