from collections import Counter

from delvegraph.state import LEAD, Claim, Problem
from delvegraph.text import word_count

from ..view import RunView, check


@check(
    "grounding",
    "repair",
    "drop",
    unmet="Some sentences were cut to keep to the length limit. Their evidence is in findings.md.",
)
def report_style_violation(run: RunView) -> list[Problem]:
    """The report is longer than its style, or the user, allows."""
    over = sum(word_count(claim.text) for claim in run.claims if not claim.row) - run.word_limit
    spare = [claim for claim in run.claims if claim.bases or claim.section != LEAD]
    spare = [claim for claim in spare if not claim.conflict and not claim.row]
    problems = []
    while over > 0:
        sizes = Counter(claim.section for claim in spare)
        if max(sizes.values(), default=0) <= 1:
            break  # every section keeps a sentence
        weakest = min((claim for claim in spare if sizes[claim.section] > 1), key=lambda claim: _worth(run, claim))
        spare.remove(weakest)
        over -= word_count(weakest.text)
        problems.append(Problem(target=weakest.id, detail="over the length limit"))
    return problems


def _worth(run: RunView, claim: Claim) -> float:
    """From 1, for a sentence on its facet's best finding, down towards 0. The lead's go last."""
    ranked = sorted(run.state.findings_of(claim.task), key=lambda finding: -finding.rank)
    places = [n for n, each in enumerate(ranked) if each.id in (claim.id, claim.basis)]
    return (claim.section == LEAD) + (1 / (1 + places[0]) if places else 0)
