"""Holding a model's proposed answer against the passages that it was shown."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from delvegraph.checks import elsewhere, figures, names
from delvegraph.errors import ScorerUnavailable
from delvegraph.research.planning.cues import asking_word
from delvegraph.research.reading.answer_form import holds, restates, unanswered, wrong_kind
from delvegraph.research.reading.links import beyond, link_to, with_name
from delvegraph.research.reading.ranking import passages_of
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Document, Finding, Passage, Proposal, Span, digest
from delvegraph.text import overlap
from delvegraph.tools import Reading, Reads
from delvegraph.verify.attribution import covering, in_order, judge, plain, with_antecedent
from delvegraph.verify.verifier import Verifier

AGREES = 1
"""The second reader's margin from which it counts as having an opinion."""
CONFIRMS = 4
"""The margin from which its agreement makes up for a statement that failed."""
SURE = 8
"""The margin from which it may answer alone, with the source's own sentence."""


class Examination:
    """An answer is kept when its statement is entailed and restates the question, or when a second reader, a small
    extractive model, points at the same words. Where only the wording fails, the source's sentence stands in."""

    def __init__(
        self,
        state: Assignment,
        documents: Mapping[str, Document],
        verifier: Verifier,
        reader: Reads,
        settings: Settings,
    ) -> None:
        self.state, self.documents, self.verifier, self.reader, self.settings = (
            state,
            documents,
            verifier,
            reader,
            settings,
        )
        self.question = state.task.question

    def verdict(self, proposal: Proposal) -> tuple[list[Finding], str]:
        """The finding and any rival from another source, or the reason why there is none."""
        statement, answer = proposal.statement.strip(), proposal.answer.strip().rstrip(".")
        reason = unanswered(self.question, statement, answer)
        shown = self.state.shown
        anchors = [each for each in shown if holds(each.quote, answer)]
        anchors = anchors or [each for each in shown if holds(f"{each.title} {each.quote}", answer)]
        anchors.sort(key=lambda each: -overlap(f"{self.question} {statement}", f"{each.title} {each.quote}"))
        reasons = [reason] if reason else []
        for anchor in [] if reason else anchors[:2]:
            finding, reason = self._at(anchor, statement, answer)
            if finding:
                return self._with_other_sources(finding), ""
            reasons.append(reason)
        return self._by_reader(answer), [*reasons, "the answer is in no passage"][0]

    def _at(self, anchor: Passage, statement: str, answer: str) -> tuple[Finding | None, str]:
        if "respectively" in anchor.quote:  # models of every size pair such lists wrongly
            return self._quoted(anchor, answer), "its source is a list that only the reader can pair up"
        second = self._second_opinion(anchor)
        agreed = second.margin > AGREES and _same(second.answer, answer)
        if not agreed and second.margin > SURE and not self.state.hops and not wrong_kind(self.question, second.answer):
            return None, "a second reader finds another answer there"
        if not agreed and not restates(self.question, statement):
            return None, "it answers another question"
        reason = ""
        if answer.lower() not in (
            "yes",
            "no",
        ):  # it may become a query or part of a conclusion: only the source's words
            answer = " ".join(word for word in answer.split() if overlap(word, f"{anchor.title} {anchor.quote}") == 1)
        for spans in self._span_choices(anchor, statement if agreed else " ".join(names(statement))):
            score, reason = self._judge(statement, spans)
            if not reason:
                return self._in_full(self._finding(statement, answer, spans, score), anchor), ""
        return self._last_link(anchor, statement, answer), reason

    def _last_link(self, anchor: Passage, statement: str, answer: str) -> Finding | None:
        """A statement that spans two sources is often judged false whole, and true once its bridge is named."""
        if self._needs_link(anchor) and (linked := link_to(anchor, self.state.shown, self.question)):
            named, spans = with_name(statement, self.question, linked[1]), in_order([linked[0], anchor])
            score, reason = self._judge(named, spans)
            if not reason and not _same(answer, linked[1]):
                return self._finding(named, answer, spans, score)
        return None

    def _in_full(self, finding: Finding, anchor: Passage) -> Finding:
        """A bare surname, or a day without its year, made whole from the source."""
        answer, spans = finding.answer, finding.spans
        whole = re.search(rf"{re.escape(answer)},? +[12]\d{{3}}\b", anchor.quote) if re.search(r"\d", answer) else None
        full = whole[0] if whole and re.search(r"[A-Z]", answer) else answer
        if asking_word(self.question) == "who" and answer.isalpha():
            earlier = [each for each in passages_of(self.documents[anchor.source]) if each.start <= anchor.start][-40:]
            for passage in earlier:
                for name in names(passage.quote):
                    if (
                        name.endswith(f" {answer}")
                        and len(name.split()) <= 3
                        and not name.startswith(("Mount ", "The "))
                    ):
                        full, spans = name, in_order([passage, *finding.spans])
        if full in finding.text:
            return finding.model_copy(update={"answer": full})
        text = finding.text.replace(answer, full, 1)
        score, reason = self._judge(text, spans)
        return finding if reason else self._finding(text, full, spans, score)

    def _span_choices(self, anchor: Passage, to_cover: str) -> list[list[Span]]:
        """Narrowest first. Another source joins only through a name that it shares with the anchor.

        Sentences stitched from across a page entail almost anything, so without a second opinion they add only names.
        """
        nearby = [each for each in self.state.passages if each.source == anchor.source]
        nearby += passages_of(self.documents[anchor.source])[:1]
        choices = [
            [plain(anchor)],
            with_antecedent([anchor], anchor, self.documents),
            covering(to_cover, anchor, nearby, self.documents),
        ]
        if linked := link_to(anchor, self.state.shown, self.question):
            choices += [in_order([linked[0], *spans]) for spans in (choices[0], choices[2])]
        return [each for n, each in enumerate(choices) if each not in choices[:n]]

    def _judge(self, statement: str, spans: Sequence[Span]) -> tuple[float, str]:
        if absent := elsewhere(self.question, spans, self.documents):
            return 0, f"the evidence is not about {', '.join(absent)}"
        return judge(statement, spans, self.documents, self.verifier, self.settings)

    def _second_opinion(self, anchor: Passage) -> Reading:
        """On all that was shown of the anchor's source, so that the reader too has to choose."""
        own = sorted((each for each in self.state.shown if each.source == anchor.source), key=lambda each: each.start)
        text = f"{anchor.title}: {' '.join(each.quote for each in own)}"
        question = self.state.task.english or self.question
        if self._needs_link(anchor) and (linked := link_to(anchor, self.state.shown, self.question)):
            question = beyond(question, *linked)
        with suppress(ScorerUnavailable):  # without it the stricter rule applies, and the run goes on
            if self.settings.on("second_reader") and self.documents[anchor.source].source.language == "en":
                return self.reader.read(question, text)
        return Reading("", 0)

    def _needs_link(self, anchor: Passage) -> bool:
        return bool(elsewhere(self.question, [anchor], self.documents))

    def _by_reader(self, proposed: str) -> list[Finding]:
        """The source's own sentence, where the second reader is sure, or agrees with a model whose wording failed."""
        firsts = {each.source: each for each in reversed(self.state.shown)}.values()
        readings = sorted(((self._second_opinion(each), each) for each in firsts), key=lambda pair: -pair[0].margin)
        for reading, first in readings:
            agreed = _same(reading.answer, proposed)
            bridge = any(_same(reading.answer, hop.name) for hop in self.state.hops or [])  # half-way is no answer
            if reading.margin > (CONFIRMS if agreed else SURE) and not (
                bridge or wrong_kind(self.question, reading.answer)
            ):
                held = [
                    each for each in self.state.shown if each.source == first.source and reading.answer in each.quote
                ]
                if held and (finding := self._quoted(held[0], reading.answer)):
                    return [finding]
        return []

    def _quoted(self, anchor: Passage, answer: str) -> Finding | None:
        linked = link_to(anchor, self.state.shown, self.question) if self._needs_link(anchor) else None
        spans = in_order([linked[0], anchor] if linked else [anchor])
        if elsewhere(self.question, spans, self.documents):
            return None
        quoted = self._finding(" ".join(span.quote for span in spans), answer, spans, 1)
        return quoted.model_copy(update={"support": "quoted"})

    def _finding(self, text: str, answer: str, spans: list[Span], score: float) -> Finding:
        task = self.state.task.id
        private = any(self.documents[span.source].source.kind in ("library", "retriever") for span in spans)
        return Finding(
            id=digest(task, text),
            task=task,
            text=text,
            support="verified",
            spans=spans,
            score=score,
            rank=100,
            answer=answer,
            private=private,
        )

    def _with_other_sources(self, finding: Finding) -> list[Finding]:
        """Another source may say the same, or give another figure or name in the same words."""
        cited = {span.source for span in finding.spans}
        others = [each for each in self.state.shown if each.source not in cited and finding.support == "verified"]
        for passage in [each for each in others if overlap(finding.text, f"{each.title} {each.quote}") > 0.6][:2]:
            if holds(passage.quote, finding.answer):
                spans = in_order([*finding.spans, passage])
                if not self._judge(finding.text, [passage])[1] and not self._judge(finding.text, spans)[1]:
                    finding = finding.model_copy(update={"spans": spans})
                continue
            for other in _alternatives(finding.answer, passage.quote, self.question):
                text = finding.text.replace(finding.answer, other)
                score, reason = self._judge(text, [passage])
                if text != finding.text and not reason:
                    rival = self._finding(text, other, [plain(passage)], score)
                    return [each.model_copy(update={"conflict": finding.id}) for each in (finding, rival)]
        return [finding]


def _same(one: str, other: str) -> bool:
    return bool(one and other) and (holds(one, other) or holds(other, one)) and other.lower() not in ("yes", "no")


def _alternatives(answer: str, quote: str, question: str) -> list[str]:
    """What a passage offers in the answer's place: figures of the same kind, or names."""
    if given := figures(answer):
        kind = (given[-1].is_year, given[-1].unit)
        found = [
            answer.replace(given[-1].text, each.text) for each in figures(quote) if (each.is_year, each.unit) == kind
        ]
    else:
        found = [name for name in names(quote) if not overlap(name, answer)] if names(answer) else []
    return [each for each in found if overlap(each, question) < 1][:2]
