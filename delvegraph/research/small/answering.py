"""One question a call, checked at once: an answer that fails or misses the point sends its task round again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from delvegraph.checks import RunView, may_go_on, owed, set_aside
from delvegraph.errors import BadReply, Stop
from delvegraph.state import Claim, Passage, Place, Stopped, Task, Update
from delvegraph.tools import Embeds, Model, Ranks, passages_of, sentences_of
from delvegraph.verify.verifier import Verifier

from ..evidence import budget, passages_at
from ..markdown import numbered
from ..plan import wordings
from ..retrieval import fitted, successor_of
from ..roles import Emit
from ..streaming import tell
from ..writing import reply_tokens
from .attempts import Attempt, attempt
from .joining import joined, not_yet_said
from .point import Point, leads_from, wants_one_fact
from .remarks import asks_order, lapse_of, order_of
from .results import result_in
from .survey import Surveyor, unmet_form

_ANSWER = (
    "Answer in {length} that keep to the passages' own words. The first sentence gives the answer itself, and the"
    " others its exact names, figures and reasons. If the message assumes something false, say what is true instead."
)
_ONE_FACT = "Answer in one whole sentence."
_CLOSER = "Answer in one or two short sentences. Use only words that stand in the passages."
_GROUNDS = "Give the two most exact details that bear on this, with their names and figures, each as a whole sentence."
SENTENCES = 2
"""A second try is shown so many sentences that suit the question, and as many that suit the refused answer."""


@dataclass(frozen=True)
class Answerer:
    run: RunView
    model: Model
    verifier: Verifier
    ranker: Ranks
    embedder: Embeds | None
    emit: Emit

    def answer(self) -> Update:
        """Raises BadReply. A stop keeps the parts that were answered before it."""
        state, settings = self.run.state, self.run.settings
        apart = not state.brief.broad and (asks_order(state) or all(owed(task, state) for task in state.tasks))
        groups = [[task] for task in state.tasks] if apart else [state.tasks]
        tries, stopped = [], state.stopped
        try:
            for own in groups:
                tries.append(self._part(own, len(groups)))
            for longer in self._grown(tries[0]) if state.brief.broad else []:
                tries[0] = longer
        except Stop as stop:
            stopped = stopped or Stopped.by(stop)
        ledger, pinned = dict(state.ledger), list(state.pinned)
        for own, each in zip(groups, tries, strict=False):
            ledger |= {task.id: state.entry(task.id).model_copy(update={"missing": []}) for task in own}
            if not each.kept:
                task, entry = own[0], state.entry(own[0].id)
                asked = task.question if groups[1:] else state.brief.request
                link, leads = leads_from(asked, each.shown)
                changes = {"missing": [asked], "strikes": entry.strikes + 1, "wanted": wordings([*leads, asked])}
                entry = entry.model_copy(update=changes)
                goes_on = entry.strikes < 2 and may_go_on(entry, settings)  # or it will find something to say
                ledger[task.id] = entry.model_copy(update={"status": "flagged" if goes_on else "gap"})
                pinned += link
        answers = [each.kept for each in tries]
        kept = joined([order_of(state, answers), *answers])
        said = {claim.text for claim in kept}
        refused = {one.text: one for one in [*state.rejected, *(one for each in tries for one in each.refused)]}
        return {
            "draft": numbered(kept),
            "judged": state.judged | _passed(kept),
            "shown": {"": [Place.of(one) for each in tries for one in each.shown]},
            "rejected": [one for text, one in refused.items() if text not in said],
            "dropped": sum(one.text not in said for each in tries if each.kept for one in each.refused),
            "ledger": ledger,
            "pinned": list(dict.fromkeys(pinned)),
            "unwritten": {},
            "lacking": " ".join(filter(None, [*(each.lacking for each in tries), unmet_form(state.brief)]))
            * bool(kept),
            "stopped": stopped,
        }

    def _part(self, tasks: Sequence[Task], parts: int) -> Attempt:
        state, documents = self.run.state, self.run.documents
        if computed := self._computed(tasks):
            return computed
        question = tasks[0].question if parts > 1 else ""
        words = state.brief.words * (not state.brief.broad)
        length = f"about {words} words" if words else "two to four short, whole sentences"
        job = _ONE_FACT if asks_order(state) else _ANSWER.format(length=length)
        ask = partial(attempt, self.run, self.model, self.verifier)
        first = ask(self._passages(tasks, parts), question, job)
        asked = question or state.brief.request
        point = Point(
            [asked, *(each.question for each in tasks[: len(tasks) == 1])], first.shown, documents, self.ranker
        )

        def meant(claims: list[Claim], *, doubted: bool) -> list[Claim]:
            claims = joined([[] if first.declined else lapse_of(claims, first.shown, documents), claims])
            return claims * point.met_by(claims, doubted=doubted)

        kept = [] if first.lost_opening else meant(first.kept, doubted=first.declined or bool(first.refused))
        enough = wants_one_fact(asked) or state.brief.broad or self.run.settings.style == "answer"
        bare = len(kept) == 1 and not enough
        if first.declined or (kept and not bare):
            return replace(first, kept=kept)
        cited = {span.source for claim in kept for span in claim.evidence}
        among = [each for each in first.shown if each.source in cited or not kept]
        closest = self._sentences(among, asked, kept[0].text if kept else first.lost_opening)
        try:
            second = ask(closest, question, _GROUNDS if kept else _CLOSER)
        except (BadReply, Stop) as error:
            if isinstance(error, Stop) and not kept:
                raise
            second = Attempt(closest)
        more = second.kept[:SENTENCES]  # it may go on to copy them all
        if kept:
            return replace(first, kept=joined([kept, not_yet_said(more, kept)[:1]]))
        kept = meant(joined([more, not_yet_said(first.kept, more) * bool(first.lost_opening)]), doubted=True)
        return replace(first, kept=kept, refused=[*first.refused, *second.refused])

    def _computed(self, tasks: Sequence[Task]) -> Attempt | None:
        state, documents = self.run.state, self.run.documents
        for each in (one for task in tasks for one in state.findings_of(task.id) if one.source in documents):
            if (result := documents[each.source]).source.is_query:  # these tasks all ran the same question
                return Attempt(passages_of(result), result_in(result, each.task))
        return None

    def _grown(self, opening: Attempt) -> Iterator[Attempt]:
        """On a CPU each point takes a while, so each is shown as it comes."""
        run, told = self.run, set[str]()
        surveyor = Surveyor(run, self.model, self.verifier, self.ranker, self.embedder)
        for text in surveyor.grow(opening, self._current(run.state.tasks, 1)):
            yield text
            so_far = {"draft": numbered(text.kept), "judged": _passed(text.kept)}
            seals = [claim.seal for claim in text.kept if claim.text in told]
            tell(replace(run, state=run.state.model_copy(update=so_far)), seals, self.emit)
            told |= {claim.text for claim in text.kept}

    def _passages(self, tasks: Sequence[Task], parts: int) -> list[Passage]:
        state = self.run.state
        tokens = budget(self.model, reply_tokens(state.brief.words), broad=False, beside=500 * bool(state.thread))
        share = max(min(tokens, 800), tokens // (parts + state.brief.broad))
        return fitted(self._current(tasks, parts), self.run.documents, share)

    def _current(self, tasks: Sequence[Task], parts: int) -> list[Passage]:
        """It takes all that it is shown for current, so what has lapsed is left out, unless it is what is asked for."""
        state, documents, ids = self.run.state, self.run.documents, {task.id for task in tasks}
        own = [each for each in state.outlined() if each.task in ids]
        pinned = [each for each in state.pinned if parts == 1 or any(map(each.meets, own))]
        passages = passages_at([*pinned, *own], documents)
        best = {each.source for each in passages[:1] if not successor_of(documents[each.source])}
        lapsed = {id_ for id_, each in documents.items() if each.source.outdated and each.source.url not in state.named}
        aside = [each for each in passages if _given_up(each) and not _given_up(passages[0])]
        return [each for each in passages if each.source not in lapsed - best and each not in aside] or passages

    def _sentences(self, shown: Sequence[Passage], *queries: str) -> list[Passage]:
        own = [each for one in shown for each in sentences_of(one, self.run.documents[one.source])]
        texts, best = [f"{each.title}. {each.quote}" for each in own], set[int]()
        for query in filter(None, queries):
            scores = self.ranker.score(query, texts, multilingual=self.run.state.language != "en")
            best |= set(sorted(range(len(own)), key=lambda at: -scores[at])[:SENTENCES])
        return [own[at] for at in sorted(best)]


def _given_up(passage: Passage) -> bool:
    return bool(set_aside(f" > {passage.heading}"))


def _passed(claims: Sequence[Claim]) -> dict[str, tuple[str, str]]:
    return {claim.seal: ("", "") for claim in claims}
