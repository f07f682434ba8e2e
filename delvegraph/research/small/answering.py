"""One question a call, checked at once: an answer that fails or misses the point sends its task round again."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from delvegraph.checks import RunView, may_go_on, owed, set_aside
from delvegraph.state import Claim, Passage, Place, Rejection, Task, Update
from delvegraph.text import overlap
from delvegraph.tools import Model, Ranks, sentences_of
from delvegraph.verify.verifier import Verifier

from ..evidence import budget, passages_at
from ..gating import failures, ruled, without
from ..markdown import numbered
from ..plan import conversation, wordings
from ..retrieval import fitted, successor_of
from ..writing import brief_of, reply_tokens, write
from .point import Point, leads_from, wants_one_fact
from .remarks import asks_order, lapse_of, order_of

_ANSWER = (
    "Answer in {length} that keep to the passages' own words. The first sentence gives the answer itself, and the"
    " others its exact names, figures and reasons. If the message assumes something false, say what is true instead."
)
_ONE_FACT = "Answer in one whole sentence."
_CLOSER = "Answer in one or two short sentences. Use only words that stand in the passages."
_GROUNDS = "Give the two most exact details that bear on this, with their names and figures, each as a whole sentence."
_OF_THE_PROMPT = re.compile(r"\bthe (?:passages?|message)\b|^Message:", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|no|none)\b|n't\b", re.IGNORECASE)
_TAIL = re.compile(r"(?<=.{40}), (?:which|who|as shown|as it|[a-z]{3,}ing (?:that|the|it|a|an|for|to)) .*\.$")
"""It ends a true sentence with a flourish of its own. The sentence is then judged without it."""
SENTENCES = 2
"""A second try is shown so many sentences that suit the question, and as many that suit the refused answer."""


@dataclass
class _Try:
    shown: list[Passage]
    kept: list[Claim] = field(default_factory=list)
    refused: list[Rejection] = field(default_factory=list)
    lost_opening: str = ""
    declined: bool = False


@dataclass(frozen=True)
class Answerer:
    run: RunView
    model: Model
    verifier: Verifier
    ranker: Ranks

    def answer(self) -> Update:
        """Raises Stop or BadReply."""
        state, settings = self.run.state, self.run.settings
        apart = asks_order(state) or all(owed(task, state) for task in state.tasks)
        groups = [[task] for task in state.tasks] if apart else [state.tasks]
        tries = [self._part(own, len(groups)) for own in groups]
        ledger, pinned = dict(state.ledger), list(state.pinned)
        for own, each in zip(groups, tries, strict=True):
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
        kept = _joined([order_of(state, answers), *answers])
        said = {claim.text for claim in kept}
        refused = {one.text: one for one in [*state.rejected, *(one for each in tries for one in each.refused)]}
        return {
            "draft": numbered(kept),
            "judged": state.judged | {claim.seal: ("", "") for claim in kept},
            "shown": {"": [Place.of(one) for each in tries for one in each.shown]},
            "rejected": [one for text, one in refused.items() if text not in said],
            "dropped": sum(one.text not in said for each in tries if each.kept for one in each.refused),
            "ledger": ledger,
            "pinned": list(dict.fromkeys(pinned)),
            "unwritten": {},
        }

    def _part(self, tasks: Sequence[Task], parts: int) -> _Try:
        state, documents = self.run.state, self.run.documents
        question = tasks[0].question if parts > 1 else ""
        length = f"about {state.brief.words} words" if state.brief.words else "two to four short, whole sentences"
        job = _ONE_FACT if asks_order(state) else _ANSWER.format(length=length)
        first = self._asked(self._passages(tasks, parts), question, job)
        asked = question or state.brief.request
        point = Point(
            [asked, *(each.question for each in tasks[: len(tasks) == 1])], first.shown, documents, self.ranker
        )

        def meant(claims: list[Claim], *, doubted: bool) -> list[Claim]:
            claims = _joined([[] if first.declined else lapse_of(claims, first.shown, documents), claims])
            return claims * point.met_by(claims, doubted=doubted)

        kept = [] if first.lost_opening else meant(first.kept, doubted=first.declined or bool(first.refused))
        bare = len(kept) == 1 and not wants_one_fact(asked) and self.run.settings.style != "answer"
        if first.declined or (kept and not bare):
            return replace(first, kept=kept)
        closest = self._sentences(first.shown, asked, kept[0].text if kept else first.lost_opening)
        second = self._asked(closest, question, _GROUNDS if kept else _CLOSER)
        more = second.kept[:SENTENCES]  # it may go on to copy them all
        if kept:
            return replace(first, kept=_joined([kept, _new(more, kept)]))
        kept = meant(_joined([more, _new(first.kept, more) * bool(first.lost_opening)]), doubted=True)
        return replace(first, kept=kept, refused=[*first.refused, *second.refused])

    def _passages(self, tasks: Sequence[Task], parts: int) -> list[Passage]:
        """It takes all that it is shown for current, so what has lapsed is left out, unless it is best and has no heir."""
        state, documents, ids = self.run.state, self.run.documents, {task.id for task in tasks}
        own = [each for each in state.outlined() if each.task in ids]
        pinned = [each for each in state.pinned if parts == 1 or any(map(each.meets, own))]
        passages = passages_at([*pinned, *own], documents)
        best = {each.source for each in passages[:1] if not successor_of(documents[each.source])}
        lapsed = {id_ for id_, each in documents.items() if each.source.outdated} - best
        current = [each for each in passages if each.source not in lapsed and not set_aside(f" > {each.heading}")]
        tokens = budget(self.model, reply_tokens(state.brief.words), broad=False, beside=500 * bool(state.thread))
        return fitted(current or passages, documents, max(min(tokens, 800), tokens // parts))

    def _sentences(self, shown: Sequence[Passage], *queries: str) -> list[Passage]:
        own = [each for one in shown for each in sentences_of(one, self.run.documents[one.source])]
        texts, best = [f"{each.title}. {each.quote}" for each in own], set[int]()
        for query in filter(None, queries):
            scores = self.ranker.score(query, texts, multilingual=self.run.state.language != "en")
            best |= set(sorted(range(len(own)), key=lambda at: -scores[at])[:SENTENCES])
        return [own[at] for at in sorted(best)]

    def _asked(self, shown: list[Passage], question: str, job: str) -> _Try:
        run, state = self.run, self.run.state
        if not shown:
            return _Try([], declined=True)
        brief = brief_of(state, run.settings, question)
        told = {"brief": brief, "job": job, "context": conversation(state, 1000)}
        claims = write(self.model, shown, run.documents, "", state.brief.words, small=True, **told).claims
        aside = [each for each in claims if _OF_THE_PROMPT.search(each.text)]
        aside = [each for each in aside if not any(_OF_THE_PROMPT.search(one.quote) for one in shown)]
        lacks = [each for each in aside if _DENIAL.search(each.text) and "passage" in each.text]
        declined = not claims or any(overlap(question or state.brief.request, each.text) > 0.6 for each in lacks)
        declined = declined or claims[0] in lacks
        # Having declined, it goes on to guess. Only a denial is heard then, since the question may be mistaken.
        draft = [each for each in claims if each not in aside and (not declined or _DENIAL.search(each.text))]
        judged, failed = self._gated(draft, shown, question)
        if heads := {id_: head for id_, each in failed.items() if (head := _TAIL.sub(".", each.text)) != each.text}:
            draft = [c.model_copy(update={"text": heads[c.id]}) if c.id in heads else c for c in draft]
            judged, failed = self._gated(draft, shown, question)
        kept = without(judged, failed)
        opening = next((each for each in judged if each.support != "framing"), None)
        lost = opening.text if opening and opening not in kept else ""
        return _Try(shown, kept * any(each.support != "framing" for each in kept), [*failed.values()], lost, declined)

    def _gated(
        self, draft: list[Claim], shown: Sequence[Passage], question: str
    ) -> tuple[list[Claim], dict[str, Rejection]]:
        brief = self.run.state.brief.model_copy(update={"request": question} if question else {})
        alone = {"brief": brief, "draft": draft, "shown": {"": [*map(Place.of, shown)]}, "rejected": [], "judged": {}}
        run = replace(self.run, state=self.run.state.model_copy(update=alone))
        run = replace(run, state=ruled(run, self.verifier, None))
        return run.claims, failures(run)


def _new(claims: Sequence[Claim], said: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if overlap(claim.text, " ".join(each.text for each in said)) < 0.75]


def _joined(texts: Sequence[Sequence[Claim]]) -> list[Claim]:
    """Prose runs on in one paragraph."""
    joined: list[Claim] = []
    for own in filter(None, texts):
        runs_on = bool(joined) and joined[-1].shape == own[0].shape == "prose" and not joined[-1].depth
        shift = (joined[-1].paragraph or 0) - (own[0].paragraph or 0) + (not runs_on) if joined else 0
        joined += [each.model_copy(update={"paragraph": (each.paragraph or 0) + shift}) for each in own]
    return joined
