"""The grounding tier: does each sentence of the draft hold?"""

from delvegraph.research.roles import Emit, Read
from delvegraph.research.turns import turn
from delvegraph.settings import Settings
from delvegraph.state import State, Update
from delvegraph.verify.judging import view
from delvegraph.verify.verifier import Verifier


def grounding_checks(state: State, *, settings: Settings, read: Read, verifier: Verifier, emit: Emit) -> Update:
    run, stopped = view(state, settings, read, verifier)
    return {"stopped": stopped, "verdict": None} if stopped else turn("grounding", run, emit)
