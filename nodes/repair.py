"""Repair: changes only the flagged sentences. Re-attribute, rewrite once, replace by the quote, or drop."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import BaseModel

from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.research.roles import Emit, Read
from delvegraph.research.writing.drafting import arranged, as_claim, attributed, evidence_of, note_for, quote_of
from delvegraph.settings import Settings
from delvegraph.state import Claim, Event, Finding, Rejection, State, Update
from delvegraph.text import language_name
from delvegraph.tools import Model
from delvegraph.verify.attribution import with_antecedent
from delvegraph.verify.judging import distinct, sound
from delvegraph.verify.verifier import Verifier


class Sentence(BaseModel):
    sentence: str


def repair(state: State, *, settings: Settings, model: Model, read: Read, verifier: Verifier, emit: Emit) -> Update:
    verdict = state.verdict
    if verdict is None or state.outline is None:
        return {"verdict": None}
    mender = _Mender(state, settings, model, read, verifier)
    flagged = {problem.target: problem.detail for problem in verdict.problems}
    draft = distinct(state.draft or [])
    faulty = [] if verdict.directive == "add" else [claim for claim in draft if claim.id in flagged]
    untouched = [claim for claim in draft if claim not in faulty]
    claims: list[Claim] = []
    for claim in draft:
        if claim in untouched:
            claims.append(claim)
        elif verdict.directive == "mend":
            claims += mender.mended(claim, untouched + claims)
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
        "findings": [finding for finding in state.findings if finding.id not in mender.unusable],
        "outline": state.outline.model_copy(update={"chosen": chosen}),
        "rejected": [*state.rejected, *rejected],
        "rewritten": mender.rewritten,
        "verdict": None,
    }


def _bases(claims: Sequence[Claim]) -> set[str]:
    return {claim.basis or claim.id for claim in claims}


class _Mender:
    """Tries the versions of a sentence in turn, and takes the first that passes the gate."""

    def __init__(self, state: State, settings: Settings, model: Model, read: Read, verifier: Verifier) -> None:
        self.state, self.settings, self.model, self.read, self.verifier = state, settings, model, read, verifier
        self.documents = read(span.source for finding in state.findings for span in finding.spans)
        self.rewritten = list(state.rewritten)
        self.unusable: set[str] = set()
        """Findings that fail even as a quote."""

    def mended(self, claim: Claim, others: list[Claim]) -> list[Claim]:
        finding = next((each for each in self.state.findings if each.id in (claim.basis, claim.id)), None)
        if finding is None:
            return []
        if claim.support == "verified" and (again := self._first_sound(self._reattributed(claim, finding))):
            return again
        return [] if finding.id in _bases(others) else self.added(finding)

    def added(self, finding: Finding) -> list[Claim]:
        claims = self._first_sound(self._versions(finding))
        if not claims:
            self.unusable.add(finding.id)
        return claims

    def _stored(self, finding: Finding) -> bool:
        return bool(finding.spans) and all(span.source in self.documents for span in finding.spans)

    def _reattributed(self, claim: Claim, finding: Finding) -> Iterator[Claim]:
        if self._stored(finding):
            for spans in (finding.spans, with_antecedent(finding.spans, finding.spans[0], self.documents)):
                if evidence_of(spans) != claim.evidence:
                    yield claim.model_copy(update={"evidence": evidence_of(spans)})

    def _versions(self, finding: Finding) -> Iterator[Claim]:
        if not self._stored(finding):
            return
        as_found = as_claim(finding, self.state)
        if text := self._rewrite(finding):
            yield attributed(text, [finding], 0, as_found, self.documents)
        yield as_found
        if finding.task != "conclusion":  # no single span says it
            yield quote_of(finding, self.state)

    def _rewrite(self, finding: Finding) -> str:
        """A facet's finding gets one more try by the model. An answer was worded once already, and stays so."""
        facet = any(task.id == finding.task and task.kind == "facet" for task in self.state.tasks)
        if facet and finding.id not in self.rewritten and self.verifier.can_judge(self.state.language):
            self.rewritten.append(finding.id)
            prompt = render("repair", [note_for(finding, self.documents)], language=language_name(self.state.language))
            with suppress(BadReply):
                return self.model.fill("repair", Sentence, prompt, 140, task=finding.task).sentence.strip()
        return ""

    def _first_sound(self, versions: Iterator[Claim]) -> list[Claim]:
        passing = (each for each in versions if sound(each, self.state, self.settings, self.read, self.verifier))
        return [claim] if (claim := next(passing, None)) else []
