"""Salvage for a stop: what was written stays, and the rest of the evidence is quoted."""

from delvegraph.research.roles import Emit
from delvegraph.research.writing.drafting import with_quotes
from delvegraph.state import Event, State, Update


def salvage_stop(state: State, *, emit: Emit) -> Update:
    emit(Event(kind="stage", text="assembling the report"))
    return {"draft": with_quotes(state), "unwritten": {}, "verdict": None}
