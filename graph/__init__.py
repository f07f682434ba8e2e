"""The research graph: wiring, routers, and the binding of tools to nodes."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langgraph.types import Checkpointer

from delvegraph.tools import EvidenceStore

from .binding import tools_of
from .io import check_settings, checked_question, new_run_id
from .refreshing import assemble_refresh
from .toolbox import Toolbox, toolbox_for
from .wiring import Graph, assemble

__all__ = [
    "Graph",
    "Toolbox",
    "assemble",
    "assemble_refresh",
    "build_graph",
    "check_settings",
    "checked_question",
    "new_run_id",
    "studio_graph",
    "toolbox_for",
    "tools_of",
]


def build_graph(
    model: BaseChatModel | str | None = None,
    *,
    retrievers: Sequence[BaseRetriever] = (),
    checkpointer: Checkpointer = None,
    evidence: EvidenceStore | None = None,
    **settings: Any,
) -> Graph:
    """The compiled graph. Its input is `{"question": ...}` or `{"messages": ...}`; building it contacts nothing.

    `model` is any LangChain chat model, the name of a served one, or "none". Other keywords are settings.
    """
    box = toolbox_for(model, retrievers, settings)
    box.evidence = evidence
    return assemble(box, checkpointer)


def studio_graph() -> Graph:
    """For `langgraph.json`. The server brings its own checkpointer."""
    return build_graph()
