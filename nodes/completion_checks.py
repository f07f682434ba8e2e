"""The completion tier: is the work whole? It runs before the writers, and again on what they hand in."""

from delvegraph.research.roles import Emit, Read
from delvegraph.research.turns import turn
from delvegraph.settings import Settings
from delvegraph.state import State, Update
from delvegraph.verify.judging import unscored


def completion_checks(state: State, *, settings: Settings, read: Read, emit: Emit) -> Update:
    return turn("completion", unscored(state, settings, read), emit)
