"""The document analyzer: reads a few ranked passages, never a whole page."""

from delvegraph.research.reading.analysis import analysed
from delvegraph.research.roles import Judged, Read
from delvegraph.state import Assignment, Update
from delvegraph.tools import Model


def document_analyzer(state: Assignment, *, model: Model, read: Read, judged: Judged) -> Update:
    if not model or not judged(state.language):
        return {}
    return analysed(state, read(state.in_view), model, "analyzer")
