"""The versions of a failed sentence, tried in turn until one passes the gate."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.roles import Read
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Claim, Finding, State
from delvegraph.text import language_name, word_count
from delvegraph.tools import Model
from delvegraph.verify.attribution import evidence_of, leans, with_antecedent
from delvegraph.verify.clauses import clauses_of
from delvegraph.verify.judging import sound
from delvegraph.verify.verifier import Verifier

from .drafting import as_claim, attributed, note_for, quote_of, widened
from .sections import drafted, stranded, unlinked

MANY = 20
"""Findings in a long report, which reads better without its weakest notes than with quotes in their place."""


def bases_of(claim: Claim) -> list[str]:
    return claim.bases or [claim.basis or claim.id]


class Mender:
    def __init__(self, state: State, settings: Settings, model: Model, read: Read, verifier: Verifier) -> None:
        self.state, self.settings, self.model, self.read, self.verifier = state, settings, model, read, verifier
        self.documents = read(span.source for finding in state.findings for span in finding.spans)
        self.rewritten = list(state.rewritten)
        self.unusable: set[str] = set()
        """Findings that fail even as a quote, or are not worth one."""

    def mended(self, claim: Claim, others: Sequence[Claim]) -> list[Claim]:
        """The sentence on other spans or without its last clause; or else each of its findings that no other tells."""
        findings = [each for id_ in bases_of(claim) for each in self.state.findings if each.id == id_]
        if findings and claim.support == "verified" and (again := self._first_sound(self._adjusted(claim, findings))):
            return again
        told = {id_ for other in others if other.section != LEAD or not other.bases for id_ in bases_of(other)}
        parts = self._sound_clauses(claim, findings)
        told |= {id_ for part in parts for id_ in part.bases}
        return [*parts, *(version for each in findings if each.id not in told for version in self.added(each))]

    def _sound_clauses(self, claim: Claim, findings: Sequence[Finding]) -> list[Claim]:
        clauses = clauses_of(claim.text) if len(findings) > 1 and all(map(self._stored, findings)) else []
        whole = [each for each in clauses if len(clauses) > 1 and not leans(each, within=2)]
        parts = (attributed(each, findings, 0, claim, self.documents) for each in whole)
        return [part for each in parts for part in self._first_sound(iter([each]))]

    def unstranded(self, claim: Claim, removed: str) -> list[Claim]:
        """A sentence that points back at one that was just removed from its section is written anew."""
        if not (claim.section == removed and claim.bases):
            return [claim]
        if not leans(claim.text, within=2):
            return [unlinked(claim)]
        own = [each for each in self.state.findings if each.id == claim.basis and claim.section != LEAD]
        return [version for finding in own for version in self.added(finding)]

    def added(self, finding: Finding) -> list[Claim]:
        claims = self._first_sound(self._versions(finding))
        if not claims:
            self.unusable.add(finding.id)
        return claims

    def _stored(self, finding: Finding) -> bool:
        return bool(finding.spans) and all(span.source in self.documents for span in finding.spans)

    def _adjusted(self, claim: Claim, findings: Sequence[Finding]) -> Iterator[Claim]:
        if not all(map(self._stored, findings)):
            return
        own = [span for finding in findings for span in finding.spans]
        for spans in (own, with_antecedent(own, self.documents[own[0].source])):
            if evidence_of(spans) != claim.evidence:
                yield claim.model_copy(update={"evidence": evidence_of(spans)})
        if claim.bases and (wider := widened(claim, self.state.findings, self.documents)) != claim:
            yield wider
        head = re.split(r";|, (?=and|but|which|while|thus|\w+ing\b)", claim.text)[0]
        if claim.bases and head != claim.text and word_count(head) > max(7, word_count(claim.text) / 2):
            yield attributed(f"{head}.", findings, 0, claim, self.documents)

    def _versions(self, finding: Finding) -> Iterator[Claim]:
        if not self._stored(finding):
            return
        as_found = as_claim(finding, self.state)
        ranks = sorted(each.rank for each in self.state.outlined())
        spare = len(ranks) >= MANY // 2 and finding.role == "note" and not (as_found.row or finding.conflict)
        long = spare and len(ranks) >= MANY
        if long and finding.rank < ranks[len(ranks) // 3]:
            return  # it stays in findings.md
        if not (as_found.row or finding.conflict) and (text := self._rewrite(finding)):
            rewritten = drafted([text], [finding], self.state, self.documents)
            yield from (unlinked(each) for each in rewritten[:1] if not stranded(each, None))
        scrap = word_count(finding.text) > 40 or finding.text.startswith(("-", "–", "—", "|"))
        if (long and leans(finding.text, within=2)) or (scrap and spare):
            return
        yield as_found
        if finding.support != "derived":  # no single span says that
            yield quote_of(finding, self.state)

    def _rewrite(self, finding: Finding) -> str:
        """A facet's finding gets one more try by the model. An answer was worded once already, and stays so."""
        facet = (task := self.state.task(finding.task)) and task.kind == "facet"
        if facet and finding.id not in self.rewritten and self.verifier.can_judge(self.state.language):
            self.rewritten.append(finding.id)
            note = note_for(finding, self.documents) if leans(finding.text) else finding.text
            prompt = render("repair", [note], language=language_name(self.state.language))
            with suppress(BadReply):
                return self.model.fill("repair", replies.Sentence, prompt, 140, task=finding.task).sentence.strip()
        return ""

    def _first_sound(self, versions: Iterator[Claim]) -> list[Claim]:
        passing = (each for each in versions if sound(each, self.state, self.settings, self.read, self.verifier))
        return [claim] if (claim := next(passing, None)) else []
