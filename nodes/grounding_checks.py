"""The grounding tier: the gate rules on each new sentence of the draft, and the checks read its rulings."""

from dataclasses import replace

from delvegraph.research.gating import ruled, view_of
from delvegraph.research.roles import Emit, Read
from delvegraph.research.streaming import tell
from delvegraph.research.turns import turn
from delvegraph.settings import Settings
from delvegraph.state import State, Update
from delvegraph.verify.judge import Judge
from delvegraph.verify.verifier import Verifier


def grounding_checks(
    state: State, *, settings: Settings, read: Read, verifier: Verifier, judge: Judge | None, emit: Emit
) -> Update:
    run = view_of(state, settings, read)
    run = replace(run, state=ruled(run, verifier, judge))
    tell(run, state.judged, emit)
    return {**run.state.model_dump(include={"draft", "judged", "judge"}), **turn("grounding", run, emit)}
