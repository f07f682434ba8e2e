"""The passages of one round, with the means to hold a model's sentences against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from delvegraph.checks import elsewhere
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Document, Finding, Passage, Rejection, Span, Support, digest
from delvegraph.text import overlap, terms
from delvegraph.tools import Ranks, Reads
from delvegraph.verify.attribution import covering, in_order, with_antecedent
from delvegraph.verify.judging import Judge
from delvegraph.verify.verifier import Verifier

from .passages import sentences_of
from .ranking import reranked


@dataclass
class Evidence:
    state: Assignment
    documents: Mapping[str, Document]
    settings: Settings
    verifier: Verifier
    ranker: Ranks
    reader: Reads
    rejected: list[Rejection] = field(default_factory=list)

    def sentences(self, passages: Sequence[Passage]) -> list[Passage]:
        return [each for passage in passages for each in sentences_of(passage, self.documents[passage.source])]

    @cached_property
    def shown(self) -> list[Passage]:
        return self.sentences(self.state.shown)

    @cached_property
    def links(self) -> list[Span]:
        """The words that tie a phrase's passage to a question which does not name its subject."""
        return [span for link in self.state.via for span in link.spans] if self.state.wants_phrase else []

    def best_sentences(self, passages: Sequence[Passage]) -> list[Passage]:
        whole = [each for each in self.sentences(passages) if len(terms(each.quote)) >= 3 or each.kind != "prose"]
        return reranked(whole, [self.state.asking], self.documents, self.ranker, weight=0.35)

    def nearest(self, text: str, among: Sequence[Passage]) -> list[Passage]:
        """The sentences that share most with a text, first."""
        return sorted(among, key=lambda each: -2 * overlap(text, each.quote) - overlap(text, each.title))

    def backing(self, text: str, anchor: Passage) -> tuple[list[Span], float, str]:
        """The narrowest spans around an anchor that support a sentence, with its score; or the reason why none do."""
        document = self.documents[anchor.source]
        own = [each for each in self.shown if each.source == anchor.source]
        choices = [in_order([anchor]), covering(text, anchor, own, self.documents), with_antecedent([anchor], document)]
        if not self.state.wants_phrase:
            choices.append(covering(text, anchor, self.shown, self.documents))
        if self.links:
            choices.append(in_order([*self.links, *choices[1]]))
        reason = ""
        for spans in (each for n, each in enumerate(choices) if each not in choices[:n]):
            score, reason = self._judge.sentence(text, spans)
            if not reason:
                return spans, score, ""
        return [], 0, reason

    def supports(self, text: str, spans: Sequence[Span]) -> bool:
        return not self._judge.sentence(text, spans)[1]

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.settings, self.documents, self.verifier, self.state.own_words)

    def beside_the_point(self, spans: Sequence[Span]) -> str:
        absent = [] if self.state.task.only else elsewhere(self.state.asking, [*self.links, *spans], self.documents)
        return f"the evidence is not about {', '.join(absent)}" if absent else ""

    def refuse(self, text: str, reason: str) -> None:
        if len(terms(text)) > 1:
            self.rejected.append(Rejection(text=text, check="verify_findings", reason=reason, task=self.state.task.id))

    def finding(self, text: str, spans: Sequence[Span], support: Support, **more: Any) -> Finding:
        state = self.state
        role = "note" if state.task.kind == "facet" else "link" if state.step else "answer"
        return Finding.model_validate(
            {
                **{"id": digest(state.task.id, text), "task": state.task.id, "text": text, "support": support},
                **{
                    "spans": in_order(spans),
                    "role": role,
                    "asked": "" if state.task.only or self.links or role == "note" else state.asking,
                },
                "private": any(self.documents[span.source].source.private for span in spans),
                **more,
            }
        )

    def quoted(self, sentence: Passage, **more: Any) -> Finding:
        """The source's own words. A lead-in comes with what it announces."""
        spans: list[Span] = [sentence]
        if sentence.quote.endswith((":", "：")):
            rest = sentence.model_copy(update={"start": sentence.end, "end": sentence.end + 1200})
            for each in sentences_of(rest, self.documents[sentence.source]):
                if each.end - sentence.end < 450 and spans[-1].end + 2 >= each.start:
                    spans.append(each)
                    if each.kind == "code":
                        break
        return self.finding(" ".join(span.quote for span in spans), spans, "quoted", **more)
