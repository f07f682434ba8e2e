"""The graph itself."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypedDict, get_args, get_type_hints

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from delvegraph import nodes
from delvegraph.state import Assignment, State

from . import routers
from .binding import bind
from .io import Answer, Channels, Question, entrance, exit_, options_schema
from .toolbox import Toolbox

Graph = CompiledStateGraph[Any, Any, Any, Any]


class _Unlimited(Graph):
    """The guards end a run. The recursion limit that a host hands down was chosen for its own few steps."""

    def stream(self, input: Any, config: Any = None, **options: Any) -> Any:
        return super().stream(input, _unlimited(config), **options)

    def astream(self, input: Any, config: Any = None, **options: Any) -> Any:
        return super().astream(input, _unlimited(config), **options)


def _unlimited(config: Any) -> Any:
    return {**(config or {}), "recursion_limit": 10_000}


class Outcomes(TypedDict):
    outcomes: list[Any]


def assemble(box: Toolbox, checkpointer: Checkpointer = None) -> Graph:
    """The compiled graph, on these tools."""
    graph: Any = StateGraph(Channels, options_schema(box.settings), input_schema=Question, output_schema=Answer)

    def route(node: str, router: Callable[..., Any], *targets: str) -> None:
        def choose(state: State) -> Any:
            return router(state, box.settings_for(state.options))

        graph.add_conditional_edges(node, choose, list(targets or get_args(get_type_hints(router)["return"])))

    graph.add_node("intake", entrance(box))
    graph.add_node("researcher", _researcher(box))
    graph.add_node("publish", exit_(box))
    for role in (
        *(nodes.planner, nodes.approve, nodes.ledger, nodes.redo, nodes.completion_checks, nodes.findings_writer),
        *(nodes.builder, nodes.peer_reviewer, nodes.grounding_checks, nodes.repair, nodes.rebuild, nodes.salvage),
    ):
        graph.add_node(role.__name__, bind(role, box))

    graph.add_edge(START, "intake")
    route("intake", routers.after_intake)
    route("planner", routers.after_planner)
    for node in ("approve", "researcher", "redo"):
        graph.add_edge(node, "ledger")
    route("ledger", routers.after_ledger, "researcher", "planner", "completion_checks", "salvage")
    route("completion_checks", routers.after_completion)
    route("findings_writer", routers.after_writing)
    route("builder", routers.after_writing)
    route("peer_reviewer", routers.after_fix)
    route("grounding_checks", routers.after_grounding)
    route("repair", routers.after_fix)
    graph.add_edge("rebuild", "builder")
    graph.add_edge("salvage", "publish")
    graph.add_edge("publish", END)
    compiled: Graph = graph.compile(checkpointer=checkpointer, name="delvegraph")
    return _Unlimited(**{name: value for name, value in vars(compiled).items() if not name.startswith("__")})


def _researcher(box: Toolbox) -> Graph:
    """One task: search, rank, analyze, verify."""
    graph: Any = StateGraph(Assignment, output_schema=Outcomes)
    searchers = (nodes.library_searcher, nodes.academic_searcher, nodes.web_searcher)
    for role in (*searchers, nodes.rank_passages, nodes.data_analyzer, nodes.document_analyzer, nodes.verify_findings):
        graph.add_node(role.__name__, bind(role, box))

    def next_searcher(done: str, state: Assignment) -> Hashable:
        return routers.next_searcher(done, state, box.settings_for(state.options), box.kit(state).has_own_sources)

    order = list(get_args(routers.Searcher))
    for place, node in enumerate([START, *order[:-1]]):
        graph.add_conditional_edges(node, partial(next_searcher, node), order[place:])
    graph.add_node("follow_names", bind(nodes.follow_names, box))
    graph.add_conditional_edges("follow_names", partial(next_searcher, START), order)
    graph.add_conditional_edges("rank_passages", routers.after_ranking)
    graph.add_edge("data_analyzer", "verify_findings")
    graph.add_edge("document_analyzer", "verify_findings")
    graph.add_edge("verify_findings", END)
    compiled: Graph = graph.compile(name="researcher")
    return compiled
