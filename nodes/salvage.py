"""Salvage: where every stop arrives. Whatever is missing is assembled from the findings in hand."""

from typing import Any, cast

from delvegraph.errors import BadReply, Stop
from delvegraph.research.roles import Emit, Judged, Read
from delvegraph.settings import Settings
from delvegraph.state import State, Update
from delvegraph.tools import Model

from .builder import builder
from .findings_writer import findings_writer


def salvage(state: State, *, settings: Settings, model: Model, read: Read, judged: Judged, emit: Emit) -> Update:
    weighed = state.outline.weighed if state.outline else []
    if state.outline is None or any(finding.id not in weighed for finding in state.findings):
        state = state.model_copy(update=findings_writer(state, settings=settings, read=read, has_model=bool(model)))
    draft, writer = state.draft, _LastWriter(model, judged)
    if draft is None:
        tools: dict[str, Any] = {"model": cast(Model, writer), "judged": writer.judged, "read": read, "emit": emit}
        draft = builder(state, settings=settings, **tools)["draft"]
    update = {"findings": state.findings, "outline": state.outline, "draft": draft}
    return {**update, "stopped": state.stopped or writer.stopped, "verdict": None}


class _LastWriter:
    """The model, for a builder that must finish. A stop costs one section its prose, and the others keep theirs.

    Sections written before the stop come from the journal, and the budgets hold a reserve for the rest.
    """

    def __init__(self, model: Model, judged: Judged) -> None:
        self._model, self._judged = model, judged
        self.stopped = ""

    def __bool__(self) -> bool:
        return bool(self._model)

    def fill(self, *arguments: Any, **options: Any) -> Any:
        try:
            return self._model.fill(*arguments, **options)
        except Stop as stop:
            self.stopped = str(stop)
            raise BadReply(self.stopped) from None

    def judged(self, language: str) -> bool:
        try:
            return self._judged(language)
        except Stop as stop:
            self.stopped = str(stop)
            return False
