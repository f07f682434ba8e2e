"""Repair: changes only the flagged sentences. Re-attribute, cut, rewrite once, quote, or drop."""

from collections.abc import Sequence

from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing.drafting import arranged
from delvegraph.research.writing.mending import Mender, bases_of
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Claim, Event, Rejection, State, Update
from delvegraph.tools import Model
from delvegraph.verify.judging import distinct
from delvegraph.verify.verifier import Verifier


def repair(state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier, emit: Emit) -> Update:
    verdict = state.verdict
    if verdict is None or state.outline is None:
        return {"verdict": None}
    mender = Mender(state, settings, model, read, verifier)
    flagged = {problem.target: problem.detail for problem in verdict.problems}
    draft = distinct(state.draft or [])
    faulty = [] if verdict.directive == "add" else [claim for claim in draft if claim.id in flagged]
    untouched = [claim for claim in draft if claim not in faulty]
    claims: list[Claim] = []
    removed = ""
    for claim in draft:
        if claim in untouched:
            claims += mender.unstranded(claim, removed)
        elif verdict.directive == "mend":
            claims += mender.mended(claim, untouched + claims)
        written = claims and claims[-1].support != "quoted" and claims[-1].basis == claim.basis
        removed = claim.section if claim not in untouched and not written else ""
    if verdict.directive == "add":
        claims += [claim for finding in state.findings if finding.id in flagged for claim in mender.added(finding)]

    rejected = [
        Rejection(text=claim.text, check=verdict.check, reason=flagged[claim.id], task=claim.task)
        for claim in faulty
        if claim.support == "verified" and claim.text not in {each.text for each in claims}
    ]
    for rejection in rejected:
        emit(Event(kind="rejected", text=rejection.text, task=rejection.task, data={"reason": rejection.reason}))
    # A finding that lost its last sentence leaves the outline, so that no check asks for it back.
    given_up = (_bases(faulty) - _bases(claims)) | mender.unusable
    chosen = [id_ for id_ in state.outline.chosen if id_ not in given_up]
    return {
        "draft": arranged(claims, state),
        "outline": state.outline.keeping(chosen),
        "rejected": [*state.rejected, *rejected],
        "rewritten": mender.rewritten,
        "verdict": None,
    }


def _bases(claims: Sequence[Claim]) -> set[str]:
    return {id_ for claim in claims if claim.section != LEAD or not claim.bases for id_ in bases_of(claim)}
