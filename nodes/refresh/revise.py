"""Revising a report. A sentence whose words still stand is not touched. Only an open question costs a model call."""

from collections.abc import Callable, Iterator, Mapping

from delvegraph.research.planning.questions import questions_of
from delvegraph.research.refreshing.comparing import Revision, quoted, units_of
from delvegraph.research.refreshing.earlier import earlier_of
from delvegraph.research.refreshing.news import News
from delvegraph.research.roles import Emit, Judged, Read
from delvegraph.research.writing.drafting import EVIDENCE
from delvegraph.research.writing.gaps import INCOMPLETE, UNVERIFIED
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Assignment, Change, Claim, Document, Entry, Event, Gap, Refresh, Result, Update
from delvegraph.text import overlap
from delvegraph.tools import Archive, Model, Ranks, Reads
from delvegraph.verify.attribution import evidence_of, orders_in
from delvegraph.verify.judging import Judge, distinct
from delvegraph.verify.verifier import Verifier

from ..researcher.document_analyzer import document_analyzer
from ..researcher.rank_passages import rank_passages
from ..researcher.verify_findings import verify_findings

_Ask = Callable[[str, list[str]], list[Claim]]
"""The verified answer to a question, from these sources alone."""
_BLANK = Claim(text="", section=EVIDENCE, support="quoted", score=1, evidence=[], paragraph=0)


def revise(
    state: Refresh,
    *,
    settings: Settings,
    archive: Archive,
    model: Model,
    read: Read,
    ranker: Ranks,
    reader: Reads,
    verifier: Verifier,
    judged: Judged,
    emit: Emit,
) -> Update:
    emit(Event(kind="stage", text="comparing"))
    earlier, old = earlier_of(archive)
    documents, then = read([*state.now.values(), *state.added]), {each.source.id: each for each in earlier.documents()}
    now = {id_: documents[new] for id_, new in state.now.items() if new in documents}
    revision = Revision(then, now, Judge(settings, documents, verifier, old.question))
    fresh = [each for id_ in now for each in revision.fresh(id_)]
    news = News(
        [*fresh, *(each for id_ in state.added for each in units_of(documents[id_]))], documents, ranker, verifier
    )

    def ask(question: str, sources: list[str]) -> list[Claim]:
        task = questions_of(question, model)[0]
        job = Assignment(
            language=old.language, task=task, entry=Entry(asked=question, sources=sources), own_words=question
        )
        job = job.model_copy(update=rank_passages(job, read=read, ranker=ranker))
        job = job.model_copy(update=document_analyzer(job, model=model, read=read, judged=judged))
        tools = {"settings": settings, "read": read, "verifier": verifier, "ranker": ranker, "reader": reader}
        job = job.model_copy(update=verify_findings(job, emit=emit, **tools))  # type: ignore[arg-type]
        shared = {"id", "text", "support", "score", "conflict"}
        return [
            Claim(**each.model_dump(include=shared), section=LEAD, paragraph=0, evidence=evidence_of(each.spans))
            for each in job.found
        ]

    report = _Report(old, news, ask)
    report.revise(revision)
    report.fill_gaps()
    report.add_news()
    changes = [*report.changes, *_source_changes(old, now, state.unreachable)]
    findings = [
        each for finding in old.findings if (each := revision.revised(finding)[0]) and each.text == finding.text
    ]
    update = {"claims": distinct(report.claims), "gaps": report.gaps, "findings": findings, "changes": changes}
    return {"result": old.model_copy(update=update)}


class _Report:
    def __init__(self, old: Result, news: News, ask: _Ask) -> None:
        self._old, self._news, self._ask = old, news, ask
        self._is_answer = all(claim.section in (LEAD, EVIDENCE) and not claim.bases for claim in old.claims)
        self.claims: list[Claim] = []
        self.gaps = list(old.gaps)
        self.changes: list[Change] = []

    def revise(self, revision: Revision) -> None:
        lost: dict[str, None] = {}
        for claim in self._old.claims:
            now, change = revision.revised(claim)
            if change and not any((change.text, change.kind) == (each.text, each.kind) for each in self.changes):
                self.changes.append(change)
            if now and now.text != claim.text and orders_in(now.evidence, self._news.documents, self._news.verifier):
                now = None
            if change and claim.section == LEAD and self._is_answer and not (now and now.text == claim.text):
                lost[self._question_of(claim)] = None
                now = now and now.model_copy(update={"section": EVIDENCE})
            if now and not change and claim.support != "derived" and (rival := self._news.denying(now)):
                told = {"old": now.evidence[0].quote, "new": rival.quote, "url": self._url(rival.source)}
                self.changes.append(Change(kind="changed", text=claim.text, section=claim.section, **told))
                now = now.model_copy(update={"conflict": now.conflict or now.id})
                self.claims.append(quoted(rival, now))
            self.claims += [now] if now and not any(now.text == each.text != claim.text for each in self.claims) else []
        for question in lost:
            if not self._answered(question, list(self._news.documents)):
                self.gaps.append(
                    Gap(task=question, reason="Its earlier answer has lost its support, and none was found.")
                )
        if all(claim.support == "derived" and not claim.row for claim in self.claims if claim.section == LEAD) and lost:
            self.claims = [claim for claim in self.claims if claim.section != LEAD]  # a bare "Yes."

    def fill_gaps(self) -> None:
        for gap in [each for each in self._old.gaps if each.task not in (UNVERIFIED, INCOMPLETE)]:
            bearing = self._news.bearing_on(gap.task)
            if bearing and (added := self._answered(gap.task, [each.source for each in bearing], only_new=True)):
                words, url = " ".join(each.text for each in added), self._url(added[0].evidence[0].source)
                self.changes.append(Change(kind="filled", text=gap.task, new=words, url=url))
                self.gaps.remove(gap)

    def add_news(self) -> None:
        quotes = (span.quote for claim in self.claims for span in claim.evidence)
        told = " ".join([*(each.new for each in self.changes), *quotes])
        for sentence in self._news.worth_adding(self._old.question, self.claims):
            if sentence.quote not in told:
                body = [each for each in self.claims if each.section != LEAD and not (each.row or each.conflict)]
                like = max(body, key=lambda each: overlap(sentence.quote, each.text), default=_BLANK)
                last = max((at for at, each in enumerate(self.claims) if each.section == like.section), default=None)
                after = self.claims[last] if last is not None else like
                place: Update = {"paragraph": after.paragraph, "bases": [], "basis": ""}
                claim = quoted(sentence, like.model_copy(update=place))
                self.claims.insert(len(self.claims) if last is None else last + 1, claim)
                url = self._url(sentence.source)
                self.changes.append(Change(kind="new", text=claim.text, new=claim.text, url=url, section=claim.section))

    def _answered(self, question: str, sources: list[str], *, only_new: bool = False) -> list[Claim]:
        found = self._ask(question, list(dict.fromkeys(sources)))
        new = {(each.source, each.start) for each in self._news.sentences}
        if only_new and not any((span.source, span.start) in new for each in found for span in each.evidence):
            return []
        texts = {each.text for each in found}
        lead = [each for each in self.claims if each.section == LEAD and each.text not in texts]
        self.claims = [
            *lead,
            *found,
            *(each for each in self.claims if each.section != LEAD and each.text not in texts),
        ]
        return found

    def _question_of(self, claim: Claim) -> str:
        labels = (each.section for each in self._old.findings if each.task == claim.task and each.section != LEAD)
        return self._old.question if claim.support == "derived" else next(labels, self._old.question)

    def _url(self, id_: str) -> str:
        return self._news.documents[id_].source.url


def _source_changes(old: Result, now: Mapping[str, Document], unreachable: Mapping[str, str]) -> Iterator[Change]:
    for source in old.sources:
        if source.id in unreachable:
            yield Change(kind="unreachable", text=source.title, new=unreachable[source.id], url=source.url)
        elif source.id in now and now[source.id].source.outdated and not source.outdated:
            yield Change(kind="retracted", text=source.title, new=now[source.id].source.status or "", url=source.url)
