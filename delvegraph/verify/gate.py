"""The gate: code refuses what it is sure of, then the judge decides, or without one the local models."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from delvegraph import checks
from delvegraph.state import Document, Span
from delvegraph.text import overlap, sentences, terms, word_count

from .judge import Judge, Opinion, Question
from .passages import Passage, copied, likeliest, nearest, passages_of
from .verifier import Verifier

_YES_NO = re.compile(r"(?i:(yes|s[ií]|sim|ja|oui)|no|não|nein|non)(?:[,.!:;]| [—–-]|$)(?: +|$)")
_LACK = re.compile(
    r"(?:However, |But )?(?:(?:The|These) (?:\w+ )?(?:sources?|passages?|documents?) (?:do not|does not|don't|doesn't)"
    r" (?:say|state|mention|give|specify|cover|explain|show|list|name)|(?:No source|None of the \w+) (?:says|gives))"
    r"(?:(?! that | but | because | although | which | and )[^,;:(—])*"
)


@dataclass(frozen=True)
class Unit:
    """A sentence, list item, table cell, heading or block of code."""

    text: str
    """Without citation marks. Inline code is in backticks, and a block of code is its raw text."""
    cited: Sequence[Span] = ()
    """The whole passages that the writer cited. They may be wrong."""
    lead_in: str = ""
    """A list's lead-in, or a cell's "row — column header"."""
    before: str = ""
    """The sentence before it, which tells what "it" means and is never evidence."""
    kind: Literal["sentence", "cell", "code", "heading"] = "sentence"


@dataclass(frozen=True)
class Ruling:
    verdict: Literal["supported", "conclusion", "framing", "refused"]
    spans: list[Span]
    """The sentences that back it; for a refusal, the nearest."""
    score: float
    reason: str = ""
    check: str = ""
    """The grounding check that a refusal falls under."""
    contradicted: bool = False
    """It is refused because a source says otherwise."""


def rule(
    units: Sequence[Unit],
    shown: Sequence[Span],
    documents: Mapping[str, Document],
    asked: str,
    verifier: Verifier,
    judge: Judge | None,
) -> list[Ruling]:
    """A ruling on each unit of one section, from the passages that its writer was `shown`. Raises Stop."""
    pool, matters = passages_of(shown, documents), []
    for unit, after in zip_longest(units, units[1:]):
        if after and unit.kind == after.kind == "sentence" and _YES_NO.fullmatch(unit.text):
            unit = replace(after, text=f"{unit.text} {after.text}", before=unit.before)  # it rests on its reason
        passages = likeliest(unit.text, f"{unit.lead_in} {unit.before}", passages_of(unit.cited, documents), pool)
        matters.append(_Matter(unit, passages, pool, asked))
    rulings = [each.by_code() for each in matters]
    if not verifier.settings.on("verifier"):
        return [
            ruling or each.passed(nearest(each.unit.text, each.passages), 0)
            for each, ruling in zip(matters, rulings, strict=True)
        ]
    verifier = verifier.alone() if judge else verifier
    left = [at for at, ruling in enumerate(rulings) if not ruling]
    opinions = judge.hear([matters[at].question() for at in left], asked) if judge else [None] * len(left)
    for at, opinion in zip(left, opinions, strict=True):
        rulings[at] = matters[at].by_judge(opinion, verifier) if opinion else None
    return [ruling or each.by_models(verifier) for each, ruling in zip(matters, rulings, strict=True)]


def _text_of(passages: Sequence[Passage]) -> str:
    return "\n".join(f"{each.text}\n{each.place}" for each in passages)


class _Matter:
    """A unit, with the passages that it is held against and the `pool` that they were taken from."""

    def __init__(self, unit: Unit, passages: list[Passage], pool: list[Passage], asked: str) -> None:
        self.unit, self.passages, self.pool, self.asked = unit, passages, pool, asked
        self.given = f"{_text_of(passages)}\n{asked}"
        self.near = overlap(unit.text, _text_of(passages)) >= 0.5

    def refused(self, check: str, reason: str, spans: Sequence[Span] = (), *, contradicted: bool = False) -> Ruling:
        far = "claim_unsupported" if self.unit.cited else "uncited_claims"
        check = check or ("nli_unsupported" if contradicted or self.near else far)
        return Ruling("refused", list(spans) or nearest(self.unit.text, self.passages), 0, reason, check, contradicted)

    def passed(self, spans: list[Span], score: float = 1, *, derived: bool = False) -> Ruling:
        if self.unit.kind == "heading" or not spans:
            return Ruling("framing", [], score)
        return Ruling("conclusion" if derived else "supported", spans, score)

    def by_code(self) -> Ruling | None:
        text, kind, known = self.unit.text, self.unit.kind, _text_of(self.pool)
        if kind == "code":
            spans = copied(text, [*self.passages, *self.pool])
            if spans and not self._ordered(spans):
                return self.passed(spans)
            links = [each for each in checks.missing_identifiers(text, f"{self.given}\n{known}") if "://" in each]
            return self.refused("regulation_unsupported", f"no source has '{links[0]}'") if links else None
        if kind == "cell" and not text.strip("—–-? "):
            return self.passed([])
        said = f"{self.unit.lead_in}: {text}" if kind == "cell" else text  # its row and column are printed too
        objection = checks.objection_to(said, self.given, judged=True, known=known)
        return self.refused(*objection) if objection else None

    def question(self) -> Question:
        unit = self.unit
        about = {"kind": unit.kind * (unit.kind != "sentence"), "under": unit.lead_in, "after": unit.before[:300]}
        # Words find little across languages, or for a remark on a lack: the judge then sees what the writer saw.
        lost = not (unit.cited or self.near or unit.kind == "heading")
        passages = list(dict.fromkeys([*self.passages, *self.pool[: 12 * lost]]))
        return Question({"text": unit.text} | {name: value for name, value in about.items() if value}, passages)

    def by_judge(self, opinion: Opinion, verifier: Verifier) -> Ruling:
        text, (verdict, spans, reason) = self.unit.text, opinion
        if verdict in ("unsupported", "contradicted"):
            reason = reason or "the source does not say this"
            return self.refused("", reason, spans, contradicted=verdict == "contradicted")
        if self.unit.kind == "heading" or (verdict == "framing" and self.unit.kind != "code"):
            return self.passed([])
        if not spans:  # a yes counts only with words that code has found, or with the small model's yes
            return self.by_models(verifier)
        if self._ordered(spans):
            return self.refused("nli_unsupported", checks.AN_ORDER, spans)
        others = (span for each in self.passages for span in each.sentences())
        for span in sorted(others, key=lambda each: -overlap(text, each.quote))[:8]:  # a reader must find all of it
            held = "\n".join(each.quote for each in spans)
            adds = set(checks.missing_figures(text, held)) - set(checks.missing_figures(text, span.quote))
            words = set(terms(text)) & set(terms(span.quote)) - set(terms(held))
            spans = [*spans, span] if (adds or len(words) > 1) and not self._ordered([span]) else spans
        return self.passed(spans, derived=verdict != "supported" or bool(checks.sums_in(text, self.given)))

    def _ordered(self, spans: Sequence[Span]) -> bool:
        """Whether one is a plain order, or what such an order dictates."""
        texts = [each.text for each in [*self.passages, *self.pool]]
        leads = [checks.lead_in(text, text.index(each.quote)) for each in spans for text in texts if each.quote in text]
        return any(map(checks.gives_orders, [*leads, *(each.quote for each in spans)]))

    def by_models(self, verifier: Verifier) -> Ruling:
        unit, opening = self.unit, _YES_NO.match(self.unit.text)
        if unit.kind == "code":
            lines = [copied(line, [*self.passages, *self.pool]) for line in unit.text.splitlines() if line.strip()]
            if lines and all(lines) and not self._ordered(spans := list(dict.fromkeys(each for (each,) in lines))):
                return self.passed(spans)
            return self.refused("regulation_unsupported", "no source has these lines: copy code as it stands")
        if unit.kind == "sentence" and _LACK.fullmatch(unit.text) and not unit.lead_in:
            return self.passed([])
        claim = unit.text[opening.end() :] if opening and unit.kind == "sentence" else unit.text
        if (
            opening
            and claim not in ("", unit.text)
            and (questions := [each for each in sentences(self.asked) if "?" in each])
        ):
            yes, no = verifier.stance(claim, questions[-1])
            if (no if opening[1] else yes) > 0.9:
                return self.refused("nli_unsupported", f"its own reason speaks against '{opening[0].strip(' ,.')}'")
        if unit.lead_in and (unit.kind == "cell" or word_count(claim) < 6 or not claim.endswith(".")):
            claim = f"{unit.lead_in.rstrip(': ')}: {unit.text}"
        text, places = "", {}
        for passage in self.passages:
            places[len(text)], text = passage, f"{text}{passage.text}\n\n"
        check = verifier.check(
            claim, text, headings=[(at, each.place) for at, each in places.items()], asked=self.asked
        )
        spans = [
            each.stretch(start - at, min(end - at, len(each.text)))
            for start, end in check.spans
            for at, each in places.items()
            if at <= start < at + len(each.text)
        ]
        if check.supported and spans:
            return self.passed(spans, check.score, derived=check.derived)
        return self.refused(check.check, check.reason, spans, contradicted=check.contradicted)
