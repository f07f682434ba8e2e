"""The last gate. Whatever caps were hit, no sentence that fails a check comes out of it.

It makes a fixed number of passes and scores nothing, so it ends, and needs neither the model nor the verifier.
"""

from collections import Counter
from collections.abc import Sequence

from delvegraph.checks import GATE, TRIMS, Check, RunView, firing
from delvegraph.research.writing.drafting import arranged, quote_of
from delvegraph.state import LEAD, Claim, Rejection, State, Verdict
from delvegraph.text import overlap
from delvegraph.verify.attribution import leans
from delvegraph.verify.judging import distinct


def gated(run: RunView) -> RunView:
    """Each sentence judged by itself: one that fails gives way to its quote, and a quote that fails is dropped."""
    failed = _targets(firing(run, GATE))
    findings = {finding.id: finding for finding in run.state.findings if finding.spans and finding.support != "derived"}
    told = {claim.basis or claim.id for claim in run.claims if claim.id not in failed}
    claims: list[Claim] = []
    for claim in run.claims:
        basis = claim.basis or claim.id
        if claim.id not in failed:
            claims.append(claim)
        elif basis in findings and basis not in told:
            told.add(basis)
            claims.append(quote_of(findings[basis], run.state))
    run = _without(run.with_draft(distinct(claims)), GATE)
    answering = {claim.task for claim in run.claims if claim.support != "derived" and claim.section == LEAD}
    remarks = {each.id for each in run.state.findings if each.support == "derived" and not each.answer}
    # A bare "Yes." is nothing without the sentence that it opens.
    return run.with_draft([claim for claim in run.claims if claim.id not in remarks or claim.task in answering])


def through_gate(run: RunView) -> RunView:
    """The report as it may be printed: gated, in order, without repeats, and then within its length."""
    run = gated(run)
    run = run.with_draft(arranged(run.claims, run.state))
    for check in TRIMS:
        run = _without(run, [check])
    return run.with_draft(_with_lead(run.claims, run.state))


def _with_lead(claims: list[Claim], state: State) -> list[Claim]:
    """Where the lead failed its checks, a section that can spare a sentence lends the one nearest the question."""
    sizes = Counter(claim.section for claim in claims)
    written = [claim for claim in claims if claim.bases and claim.support == "verified"]
    spare = [claim for claim in written if sizes[claim.section] >= 3 and _stands_alone(claim, state)]
    if LEAD in sizes or not spare:
        return claims
    lent = max(spare, key=lambda claim: overlap(state.asked, claim.text))
    return [lent.model_copy(update={"section": LEAD, "paragraph": 0}), *(each for each in claims if each is not lent)]


def _stands_alone(claim: Claim, state: State) -> bool:
    """Pronouns are known only in English, so a sentence in another language is judged by its source's wording."""
    wordings = [claim.text] if state.language == "en" else [span.quote for span in claim.evidence]
    return not any(map(leans, wordings))


def refusals(run: RunView) -> list[Rejection]:
    """The written sentences that the gate stops, each with the first check that it fails."""
    first = {
        problem.target: (verdict.check, problem.detail)
        for verdict in reversed(firing(run, GATE))
        for problem in verdict.problems
    }
    return [
        Rejection(text=claim.text, check=first[claim.id][0], reason=first[claim.id][1], task=claim.task)
        for claim in run.claims
        if claim.id in first and claim.support != "quoted"
    ]


def _without(run: RunView, checks: Sequence[Check]) -> RunView:
    failed = _targets(firing(run, checks))
    return run.with_draft([claim for claim in run.claims if claim.id not in failed])


def _targets(verdicts: Sequence[Verdict]) -> set[str]:
    return {problem.target for verdict in verdicts for problem in verdict.problems}
