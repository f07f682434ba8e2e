"""What has become of the words under a sentence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from delvegraph.research.reading.passages import sentences_of
from delvegraph.state import Change, Claim, Document, Passage, Span, digest
from delvegraph.text import fold, overlap, terms
from delvegraph.verify.attribution import evidence_of, in_order, leans, with_antecedent
from delvegraph.verify.judging import Judge

ALIKE = 0.5
"""The share of a quote's terms that a new sentence needs to count as its successor."""
_OPENS = re.compile(r"(?:^|\n|[.!?:。\"”)\]]\s*)$")
_STOP = tuple('.!?。"”)]')


def units_of(document: Document) -> list[Passage]:
    """Its sentences, table rows and blocks of code."""
    return sentences_of(Passage(source=document.source.id, quote="", end=len(document.text)), document)


def wording(text: str) -> str:
    """What stays the same when only the typography changes."""
    return " ".join(re.findall(r"-?\d+(?:[.,]\d+)*|\w+|[%$€£<>]", fold(text)))


@dataclass
class Revision:
    """An earlier run's sources, and the same now. Both are keyed by the earlier ids."""

    then: Mapping[str, Document]
    now: Mapping[str, Document]
    judge: Judge
    _fresh: dict[str, list[Passage]] = field(default_factory=dict)

    def fresh(self, id_: str) -> list[Passage]:
        """The sentences that a source has gained."""
        if id_ not in self._fresh:
            old, new = self.then[id_], self.now.get(id_)
            changed = new is not None and new.text != old.text
            known = {wording(each.quote) for each in units_of(old)} if changed else set()
            self._fresh[id_] = [
                each for each in (units_of(new) if new and changed else []) if wording(each.quote) not in known
            ]
        return self._fresh[id_]

    def revised(self, claim: Claim) -> tuple[Claim | None, Change | None]:
        """The sentence as it can stand now, if at all, and what the reader must be told."""
        found = [(span, self._same(span)) for span in claim.evidence]
        kept = [now for _, now in found if now]
        lost = [span for span, now in found if not now]
        if not lost:
            grown = claim.support == "derived" and self._table_has_changed(claim)
            return (
                (None, self._change("changed", claim, claim.evidence[0], grown.quote))
                if grown
                else (_on(claim, kept), None)
            )
        heirs = [heir for span in lost if (heir := self._successor(span))]
        if heirs and (reworded := self._still_said(claim, kept, heirs)):
            return reworded, None
        change = self._change("changed" if heirs else "gone", claim, lost[0], " ".join(each.quote for each in heirs))
        if claim.support == "verified" and kept and not self.judge.sentence(claim.text, kept)[1]:
            same_source = {each.source for each in kept} >= {
                self.now[s.source].source.id for s in lost if s.source in self.now
            }
            gone = any(span.source not in self.now for span in lost)
            return _on(claim, kept), None if same_source and not gone else change  # another source still says it
        return (quoted(heirs[0], claim) if heirs and claim.support != "derived" else None), change

    def _change(self, kind: str, claim: Claim, span: Span, new: str) -> Change:
        url = self.then[span.source].source.url
        about = {"text": claim.text, "section": claim.section, "old": span.quote, "new": new, "url": url}
        return Change.model_validate({"kind": kind, **about})

    def _same(self, span: Span) -> Span | None:
        """The same words, wherever they stand now, unless they have become part of a longer statement."""
        old, new = self.then[span.source], self.now.get(span.source)
        if new is None or new.text == old.text:
            return span.model_copy(update={"source": new.source.id}) if new else None
        whole_line = old.text[span.end : span.end + 1] in ("", "\n") and not span.quote.endswith(_STOP)
        pattern = r"\s+".join(map(re.escape, span.quote.split())) + ("$" if whole_line else r"(?!\w)")
        opened = _OPENS.search(old.text[max(0, span.start - 8) : span.start])
        for match in re.finditer(pattern, new.text, re.MULTILINE):
            if not opened or _OPENS.search(new.text[max(0, match.start() - 8) : match.start()]):
                part = new.part_at(match.start())
                locator = part.locator if part else ""
                return Span(source=new.source.id, quote=match[0], start=match.start(), end=match.end(), locator=locator)
        return next((each for each in units_of(new) if wording(each.quote) == wording(span.quote)), None)

    def _successor(self, span: Span) -> Passage | None:
        def likeness(each: Passage) -> float:
            return max(overlap(span.quote, each.quote), overlap(each.quote, span.quote) * (len(terms(each.quote)) > 3))

        best = max(self.fresh(span.source), key=likeness, default=None)
        return best if best and likeness(best) >= ALIKE else None

    def _still_said(self, claim: Claim, kept: list[Span], heirs: list[Passage]) -> Claim | None:
        spans = in_order([*kept, *heirs])
        if leans(heirs[0].quote):
            spans = with_antecedent(spans, self.judge.documents[spans[0].source])
        if claim.support == "derived" or self.judge.sentence(claim.text, spans)[1]:
            return None
        return _on(claim, spans) if claim.support == "verified" else quoted(heirs[0], claim)

    def _table_has_changed(self, claim: Claim) -> Passage | None:
        """A total also changes with a row that it never quoted."""
        for span in claim.evidence:
            tables = (
                table for table in self.then[span.source].tables if any(row.start == span.start for row in table.rows)
            )
            for table, new in ((table, self.now[span.source]) for table in tables):
                own = {row.start for each in new.tables if each.header == table.header for row in each.rows}
                if row := next((each for each in self.fresh(span.source) if each.start in own), None):
                    return row
        return None


def _on(claim: Claim, spans: list[Span]) -> Claim:
    text = " ".join(each.quote for each in spans) if claim.support == "quoted" else claim.text
    same = wording(text) == wording(claim.text) and all(each.quote in claim.text for each in spans)
    count = min(claim.independent_sources, len({each.source for each in spans}))
    changes = {"text": claim.text if same else text, "evidence": evidence_of(spans), "independent_sources": count}
    return claim.model_copy(update=changes)


def quoted(span: Span, like: Claim) -> Claim:
    """The source's own words, in the place of another sentence."""
    changes = {"id": digest(like.section, span.quote), "text": span.quote, "support": "quoted", "score": 1.0}
    return like.model_copy(update={**changes, "evidence": evidence_of([span]), "independent_sources": 1})
