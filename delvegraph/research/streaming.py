"""The answer as it is written: what has passed the gate is told at once, and each section is judged when it stands."""

from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import groupby
from threading import Lock

from delvegraph.checks import TRIMS, RunView, firing
from delvegraph.errors import Stop
from delvegraph.prompts import Verdicts
from delvegraph.render import draft_event, with_query
from delvegraph.state import Claim, Event, Place, Result, Update
from delvegraph.tools import RESEARCH_SHARE, Model
from delvegraph.verify.judge import Judge
from delvegraph.verify.verifier import Verifier

from .gating import failures, ruled, unit_of, without
from .markdown import numbered
from .report import laid_out
from .roles import Emit


def tell(run: RunView, told: Collection[str], emit: Emit) -> None:
    """Each sentence that has newly passed, and then all the text that may be shown. `told` holds earlier seals."""
    state, failed = run.state, failures(run)
    if failed:  # some checks read what was refused, and would take back next time what is shown now
        refusing = state.model_copy(update={"rejected": [*state.rejected, *failed.values()]})
        failed |= failures(replace(run, state=refusing).with_draft(without(run.claims, failed)))
    held = {*failed, *(each.id for each in run.claims if each.support == "quoted" or each.seal not in state.judged)}
    for claim in run.written:
        if claim.seal not in told and claim.id not in held:
            emit(Event(kind="kept", text=claim.text, task=claim.task))
    title, body = laid_out(_whole_paragraphs(run, held), broad=state.brief.broad or state.brief.revises)
    cited = dict.fromkeys(span.source for claim in body for span in claim.evidence if span.source in run.documents)
    so_far = Result(
        run_id=state.run_id,
        question="",
        title=title,
        status="partial",
        claims=[each for each in body if each.support != "framing"],
        framing=[each for each in body if each.support == "framing"],
        sources=[with_query(run.documents[id_]) for id_ in cited],
        style=run.settings.style,
        language=state.language,
    )
    emit(draft_event(so_far))


def _whole_paragraphs(run: RunView, held: Collection[str]) -> list[Claim]:
    """The rest of a paragraph or row may mislead without its failed sentence. A step leaves its number behind."""
    gone, claims = {each.target for verdict in firing(run, TRIMS) for each in verdict.problems}, list[Claim]()
    for _, group in groupby(run.claims, key=lambda claim: (claim.section, claim.paragraph)):
        own = list(group)
        if any(each.id in held for each in own):
            gone |= {each.id for each in own}
            blank = own[0].model_copy(update={"id": "", "text": "…", "support": "framing", "evidence": []})
            own = [blank] if blank.shape == "step" else own
        claims += own
    return without(claims, gone)


class SectionGate:
    """Rules on a report's sections while the next are written. What a stop leaves open, the grounding tier takes up."""

    def __init__(self, run: RunView, model: Model, verifier: Verifier, judge: Judge | None, emit: Emit) -> None:
        self._run, self._model, self._verifier, self._emit = run, model, verifier, emit
        # The last of a budget is for writing: a section that is not judged now can still be judged without the model.
        self._judge = judge and replace(judge, fill=partial(model.fill, "judge", Verdicts, share=RESEARCH_SHARE))
        self._parts = {key: list(own) for key, own in groupby(run.claims, key=lambda claim: claim.section)}
        self._judged = dict(run.state.judged)
        self._jobs: dict[str, Future[list[Claim]]] = {}
        self._pool, self._lock = ThreadPoolExecutor(8 if judge else 1), Lock()

    def take(self, key: str, claims: list[Claim], shown: list[Place]) -> None:
        state, client = self._run.state, self._model.client
        if claims and state.outline and state.outline.sections and not state.stopped:
            order = ["", *(each.heading for each in state.outline.sections)]
            self._jobs[key] = self._pool.submit(copy_context().run, self._rule, key, claims, shown, order)
            if self._judge and client and client.probe().slots == 1:  # or the judge would queue behind the writer
                self._jobs[key].result()

    def finish(self, parts: Mapping[str, list[Claim]]) -> Update:
        """The draft, with the rulings that were made."""
        self._pool.shutdown()
        draft = [
            each for key, own in parts.items() for each in (self._jobs[key].result() if key in self._jobs else own)
        ]
        heard = self._judge and self._judged != self._run.state.judged
        judge = self._judge.name if self._judge and heard else self._run.state.judge
        return {"draft": numbered(draft), "judged": self._judged, "judge": judge}

    def _rule(self, key: str, claims: list[Claim], shown: list[Place], order: Sequence[str]) -> list[Claim]:
        claims, known = self._as_ruled_before(key, claims)
        state = self._run.state.model_copy(update={"draft": claims, "shown": {key: shown}, "judged": known})
        with suppress(Stop):
            state = ruled(replace(self._run, state=state), self._verifier, self._judge)
        with self._lock:
            told, self._judged = {*self._judged, *known}, self._judged | state.judged
            self._parts[key] = state.draft or []
            draft = numbered([each for name in order for each in self._parts.get(name, [])])
            whole = self._run.state.model_copy(update={"draft": draft, "judged": self._judged})
            tell(replace(self._run, state=whole), told, self._emit)
        return state.draft or []

    def _as_ruled_before(self, key: str, claims: list[Claim]) -> tuple[list[Claim], dict[str, tuple[str, str]]]:
        """In a section that is written again, a sentence keeps its ruling while its context is the same too."""

        def asked(own: Sequence[Claim], at: int) -> str:
            bare = own[at].shape == "prose" and " " not in own[at].text  # a mere "No." rests on what follows
            after = [each.text for each in own[at + 1 : at + 1 + bare]]
            return repr((unit_of(own, at, {}), own[at].shape, own[at].depth, own[at].columns, after))

        judged, old = self._run.state.judged, [each for each in self._run.claims if each.section == key]
        earlier = {asked(old, at): each for at, each in enumerate(old) if each.seal in judged}
        claims, known = list(claims), {}
        for at, claim in enumerate(claims):
            if same := earlier.get(asked(claims, at)):
                claims[at] = same.model_copy(update={"paragraph": claim.paragraph})
                known[claims[at].seal] = judged[same.seal]
        return claims, known
