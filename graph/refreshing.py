"""The graph of a refresh. It needs no checkpoints: begun again, it replays its stored pages, searches and calls."""

from functools import partial
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph

from delvegraph import nodes
from delvegraph.state import Refresh

from .binding import bind
from .toolbox import Toolbox
from .wiring import Graph


def assemble_refresh(box: Toolbox) -> Graph:
    graph: Any = StateGraph(Refresh)
    roles: list[Any] = [nodes.reread, nodes.look_for_news, nodes.revise, nodes.publish_refresh]
    for role in roles:
        graph.add_node(role.__name__, bind(role, box))
    names = [role.__name__ for role in roles]
    graph.add_edge(START, names[0])
    for name, following in pairwise(names):
        graph.add_conditional_edges(name, partial(_unless_stopped, following), list({following, names[-1]}))
    graph.add_edge(names[-1], END)
    compiled: Graph = graph.compile(name="refresh")
    return compiled


def _unless_stopped(following: str, state: Refresh) -> str:
    return "publish_refresh" if state.stopped else following
