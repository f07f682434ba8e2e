from delvegraph.state import Problem

from ..view import RunView, check
from ..wording import AN_ORDER, gives_orders


@check("grounding", "repair", "mend", unmet="They said more than their sources do.")
def nli_unsupported(run: RunView) -> list[Problem]:
    """The spans do not entail the sentence, or code did not derive it. Neutral is not a pass."""
    computed = {finding.text for finding in run.state.findings if finding.support == "derived"}
    underived = [claim for claim in run.claims if claim.support == "derived" and claim.text not in computed]
    unentailed = [claim for claim in run.written if not run.entailed.get(claim.id)]
    orders = {span.quote for claim in run.claims for span in claim.evidence if gives_orders(span.quote)} | {*run.orders}
    ordered = [claim for claim in run.claims if any(span.quote in orders for span in claim.evidence)]
    details = {
        each.id: run.reasons.get(each.id) or "the source does not say this" for each in [*unentailed, *underived]
    }
    details |= {claim.id: AN_ORDER for claim in ordered}
    return [Problem(target=id_, detail=detail) for id_, detail in details.items()]
