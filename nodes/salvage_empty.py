"""Salvage for empty or unusable replies: the findings that were not written up are quoted."""

from delvegraph.research.writing.drafting import with_quotes
from delvegraph.state import State, Update


def salvage_empty(state: State) -> Update:
    return {"draft": with_quotes(state), "unwritten": {}}
