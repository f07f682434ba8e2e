"""Judging sentences by the gate's checks. Scores are computed here, so that the checks themselves stay pure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, takewhile

from delvegraph.checks import GATE, RunView, drifts, firing, links_apart, premise
from delvegraph.errors import ScorerUnavailable
from delvegraph.settings import Settings
from delvegraph.state import Claim, Document, Span, State, Stopped
from delvegraph.text import overlap

from .attribution import evidence_of, in_order, judge, orders_in
from .clauses import clauses_of, items_of
from .verifier import Verifier

RECAST = 0.8
"""The bar of `strict`, where about one in twenty labelled false claims passes."""

_Read = Callable[[Iterable[str]], dict[str, Document]]


@dataclass(frozen=True)
class Judge:
    """Judges one sentence outside any report, as the gate would inside one."""

    settings: Settings
    documents: Mapping[str, Document]
    verifier: Verifier
    asked: str = ""

    def sentence(self, text: str, spans: Sequence[Span]) -> tuple[float, str]:
        """Its score, and the reason if it fails. The verifier is asked last, since it costs most."""
        claim = Claim(text=text, section="", support="verified", score=0, evidence=evidence_of(spans))
        run = RunView(State(asked=self.asked, draft=[claim]), self.settings, self.documents, {claim.id: True})
        if verdicts := firing(run, GATE):
            return 0, verdicts[0].problems[0].detail
        return judge(text, spans, self.documents, self.verifier, self.settings)


def unscored(state: State, settings: Settings, read: _Read) -> RunView:
    """What the checks look at. No written sentence has passed yet."""
    spans = [span for claim in state.draft or [] for span in claim.evidence]
    spans_found = [span for finding in state.findings for span in finding.spans]
    return RunView(state, settings, read(span.source for span in [*spans, *spans_found]))


def view(
    state: State, settings: Settings, read: _Read, verifier: Verifier, *, quotes: bool = True
) -> tuple[RunView, Stopped | None]:
    """The same, with each written sentence scored and `quotes` searched for orders; and why, if the verifier failed."""
    documents = unscored(state, settings, read).documents
    reasons: dict[str, str] = {}
    stopped = None
    claims: list[Claim] = []
    for claim in distinct(state.draft or []):
        if claim.support == "verified" and claim.evidence and not stopped:
            try:
                score, reason = judge(claim.text, claim.evidence, documents, verifier, settings)
                if len(claim.bases) > 1 and settings.on("verifier"):
                    score, reason = _by_parts(claim, score, reason, partial(_own, claim, documents, verifier, settings))
                reasons[claim.id] = reason or _loosely_recast(claim, score, state, settings)
                claim = claim.model_copy(update={"score": score})
            except ScorerUnavailable as error:
                stopped = Stopped.by(error)
        claims.append(claim)
    scored = state if state.draft is None else state.model_copy(update={"draft": claims})
    orders: set[str] = set()
    try:
        quoted = [span for claim in claims if claim.support == "quoted" for span in claim.evidence]
        if quotes and settings.on("verifier") and not stopped:
            orders = orders_in(quoted, documents, verifier)
    except ScorerUnavailable as error:
        stopped = Stopped.by(error)
    entailed = {id_: not reason for id_, reason in reasons.items()}
    return RunView(scored, settings, documents, entailed, reasons, orders), stopped


def _by_parts(claim: Claim, score: float, reason: str, own: Callable[[str], tuple[float, str]]) -> tuple[float, str]:
    """A sentence on several notes falls with any clause. A list that fails as a whole stands if each item does."""
    if not reason and len(clauses := clauses_of(claim.text)) > 1:
        verdicts = list(map(own, clauses))
        failed = (f"in “{clause}”, {why}" for clause, (_, why) in zip(clauses, verdicts, strict=True) if why)
        return max(score, min(verdicts)[0]), next(failed, "")
    items = items_of(claim.text) if score < RECAST and (score or not reason) else []
    verdicts = list(takewhile(lambda verdict: verdict[0] >= RECAST and not verdict[1], map(own, items)))
    return min(verdicts) if items and len(verdicts) == len(items) else (score, reason)


def _own(
    claim: Claim, documents: Mapping[str, Document], verifier: Verifier, settings: Settings, part: str
) -> tuple[float, str]:
    """A part of a sentence, against the one source that holds most of it."""
    sources = [list(own) for _, own in groupby(in_order(claim.evidence), lambda span: span.source)]
    spans = max(sources, key=lambda own: overlap(part, " ".join(premise(own, documents))))
    return judge(part, spans, documents, verifier, settings)


def _loosely_recast(claim: Claim, score: float, state: State, settings: Settings) -> str:
    """A writer adds nothing to its notes but style, so its sentence is held to more than an answer is, and must end."""
    if not claim.bases or not settings.on("verifier"):
        return ""
    if claim.text[-1:].isalnum() and state.language != "th":
        return "it breaks off"
    if settings.strictness == "lenient" or state.language != "en":  # the bar was set on the English models' scores
        return ""
    sources = [" ".join(span.quote for span in own) for _, own in groupby(claim.evidence, lambda span: span.source)]
    if links_apart(claim.text, sources):
        return "no one source ties these things together"
    drifted = drifts(claim.text, [span.quote for span in claim.evidence])
    return "it strays too far from the source's words" if score < RECAST or drifted else ""


def distinct(claims: Sequence[Claim]) -> list[Claim]:
    """Ids come from content, so a repeated sentence needs one of its own before a check can point at it."""
    taken: set[str] = set()
    found = []
    for claim in claims:
        while claim.id in taken:
            claim = claim.model_copy(update={"id": f"{claim.id}+", "basis": claim.basis or claim.id})
        taken.add(claim.id)
        found.append(claim)
    return found


def sound(claim: Claim, state: State, settings: Settings, read: _Read, verifier: Verifier) -> bool:
    """Whether one sentence of a report, alone, passes the gate."""
    run, _ = view(state.model_copy(update={"draft": [claim]}), settings, read, verifier)
    return not firing(run, GATE)
