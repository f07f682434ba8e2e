from delvegraph.state import Problem
from delvegraph.text import fold, overlap, terms

from ..view import RunView, check

_UNGROUNDED = ("verify_findings", "nli_unsupported", "claim_unsupported", "specific_figure_unsupported")


@check("grounding", "repair", "mend", unmet="They repeated a statement that had been refused.")
def propagated_ungrounded(run: RunView) -> list[Problem]:
    """A rejected finding or sentence comes back in the report."""
    kept = {fold(finding.text) for finding in run.state.findings}
    refused = [each.text for each in run.state.rejected if each.check in _UNGROUNDED]
    return [
        Problem(target=claim.id, detail="it repeats a rejected finding")
        for claim in run.written
        if fold(claim.text) not in kept and any(_repeats(claim.text, each, run.backing(claim)) for each in refused)
    ]


def _repeats(sentence: str, refused: str, source: str) -> bool:
    """Word for word, or in other words that keep something which the source lacks."""
    added = set(terms(refused)) - set(terms(source))
    return fold(sentence) == fold(refused) or (overlap(refused, sentence) > 0.85 and bool(added & set(terms(sentence))))
