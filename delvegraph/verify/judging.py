"""The two check tiers. Scores are computed here, so that the checks themselves stay pure."""

from collections.abc import Sequence

from delvegraph.checks import GATE, RunView, drifts, firing, pick
from delvegraph.errors import ScorerUnavailable
from delvegraph.research.roles import Emit, Read
from delvegraph.settings import Settings
from delvegraph.state import Claim, Event, State, Tier, Update
from delvegraph.verify.attribution import judge
from delvegraph.verify.verifier import Verifier

RECAST = 0.9


def completion_checks(state: State, *, settings: Settings, read: Read, verifier: Verifier, emit: Emit) -> Update:
    return _turn("completion", state, settings, read, verifier, emit)


def grounding_checks(state: State, *, settings: Settings, read: Read, verifier: Verifier, emit: Emit) -> Update:
    return _turn("grounding", state, settings, read, verifier, emit)


def _turn(tier: Tier, state: State, settings: Settings, read: Read, verifier: Verifier, emit: Emit) -> Update:
    """The guards choose among both tiers at once. A node adopts the verdict only if it is its own tier's."""
    run, stopped = view(state, settings, read, verifier)
    if stopped:
        return {"stopped": stopped, "verdict": None}
    verdict = pick(firing(run), state.verdicts, settings, state.rounds)
    if verdict is None or verdict.tier != tier:
        return {"verdict": None}
    emit(Event(kind="stage", text=verdict.check, data={"fix": verdict.fix, "problems": len(verdict.problems)}))
    return {"verdict": verdict, "verdicts": [*state.verdicts, verdict]}


def view(state: State, settings: Settings, read: Read, verifier: Verifier) -> tuple[RunView, str]:
    """What the checks look at, with each written sentence scored; and why, if the verifier failed."""
    cited = [span for claim in state.draft or [] for span in claim.evidence]
    documents = read(span.source for span in [*cited, *(span for finding in state.findings for span in finding.spans)])
    entailed, stopped = {}, ""
    claims: list[Claim] = []
    for claim in distinct(state.draft or []):
        if claim.support == "verified" and claim.evidence and not stopped:
            try:
                score, reason = judge(claim.text, claim.evidence, documents, verifier, settings)
                entailed[claim.id] = not reason and not _loosely_recast(claim, score, state, settings)
                claim = claim.model_copy(update={"score": score})
            except ScorerUnavailable as error:
                stopped = str(error)
        claims.append(claim)
    scored = state if state.draft is None else state.model_copy(update={"draft": claims})
    return RunView(scored, settings, documents, entailed), stopped


def _loosely_recast(claim: Claim, score: float, state: State, settings: Settings) -> bool:
    """A recast sentence adds nothing to its quote but style, so it is held to more than an answer is, and must end."""
    if not any(task.id == claim.task and task.kind == "facet" for task in state.tasks) or not settings.on("verifier"):
        return False
    held = settings.strictness != "lenient" and state.language == "en"  # the bar was set on the English model's scores
    loose = held and (score < RECAST or drifts(claim.text, [span.quote for span in claim.evidence]))
    return loose or (claim.text[-1:].isalnum() and state.language != "th")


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


def sound(claim: Claim, state: State, settings: Settings, read: Read, verifier: Verifier) -> bool:
    """Whether one sentence, alone, passes the gate."""
    run, _ = view(state.model_copy(update={"draft": [claim]}), settings, read, verifier)
    return not firing(run, GATE)
