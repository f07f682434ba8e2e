"""The graph inside other people's apps."""

import asyncio
import runpy
import signal
import threading
from pathlib import Path
from typing import TypedDict

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.retrievers import BaseRetriever
from langchain_ollama import ChatOllama
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
from pydantic import BaseModel

from delvegraph import aresearch, build_graph, nodes, research
from delvegraph.errors import AwaitingReview, UsageError
from delvegraph.graph import tools_of
from delvegraph.runner import resume_research
from delvegraph.state import Event
from tests.durability.forks import archives, until
from tests.support.model_server import Fault
from tests.support.talk import BECAUSE, SHORTER, WHY, talking
from tests.support.world import CHAIN, COMPARISON, DOUBLE, LOOKUP, PAGES, SURVEY, UNANSWERABLE, honest
from tests.trust.kit import model

pytestmark = pytest.mark.usefixtures("light")

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
THREAD = {"configurable": {"thread_id": "one"}}
WHEN = "When was Harlow Mill founded?"


class Pages(BaseRetriever):
    fails_on: str = "nothing"

    def _get_relevant_documents(self, query, **_):
        if self.fails_on in query:
            raise RuntimeError("postgres://app:hunter2@db is down")
        return [Document(text, metadata={"title": title}) for title, text in PAGES.items() if "Mill" in title]


def example_of(name):
    """By a string: while a module's `__file__` is a Path, torch cannot be imported, on any thread or ever after."""
    return runpy.run_path(str(EXAMPLES / name))


def host(state, graph, checkpointer=None, context=None):
    return StateGraph(state, context).add_node("research", graph).add_edge(START, "research").compile(checkpointer)


def test_the_subgraph_example_runs_sync_and_async(world):
    example = example_of("subgraph.py")
    app, context = example["help_desk"](**world.settings()), example["Customer"]("Ann")

    for ticket in (
        app.invoke({"question": LOOKUP}, {"recursion_limit": 20}, context=context),
        asyncio.run(app.ainvoke({"question": LOOKUP}, context=context)),
    ):
        assert ticket["reply"].startswith("Dear Ann:") and "Ines Marlow" in ticket["reply"]
        assert set(ticket) == {"question", "answer", "reply"} and ticket["question"] == LOOKUP


def test_the_agent_example_hands_the_agent_a_report(world, monkeypatch):
    pytest.importorskip("langchain")

    class Agent(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    calls = [{"name": "deep_research", "args": {"question": each}, "id": each} for each in (LOOKUP, COMPARISON)]
    model = Agent(messages=iter([AIMessage("", tool_calls=calls), AIMessage("Done.")]))
    settings = world.settings()
    monkeypatch.setenv("DELVEGRAPH_MODEL", settings.pop("model"))
    agent = example_of("agent_tool.py")["research_agent"](model, **settings)

    *_, first, second, _ = agent.invoke({"messages": "Tell me."})["messages"]

    assert "Ines Marlow" in first.text and "1858" in second.text


def test_the_example_with_the_apps_own_parts_holds_a_conversation(world, capsys):
    converse = example_of("own_parts.py")["converse"]

    first, second = converse(ChatOllama(model="mock", base_url=world.model.url), [LOOKUP, WHEN])

    assert "Ines Marlow" in first and "1871" in second
    assert {line.split()[0] for line in capsys.readouterr().err.splitlines()} >= {"started", "plan", "step", "kept"}
    assert {step.service for archive in archives() for step in archive.trail()} == {"retriever:Notes"}


def test_a_hosts_own_context_changes_no_setting(world):
    class Options(BaseModel):
        model: str = "the host's"
        depth: int = 3

    class Job(TypedDict, total=False):
        question: str
        status: str

    app = host(Job, build_graph(**world.settings()), context=Options)

    assert app.invoke({"question": LOOKUP}, context=Options())["status"] == "complete"


def test_settings_can_be_changed_for_one_call(world):
    graph = build_graph(**world.settings())
    elsewhere = {"base_url": world.web.url, "home": "elsewhere"}

    changed = graph.invoke({"question": LOOKUP}, context={"style": "answer", **elsewhere})

    assert (changed["status"], changed["result"]["style"]) == ("complete", "answer")
    assert graph.invoke({"question": LOOKUP})["result"]["style"] == "report" and len(archives()) == 2


@pytest.mark.parametrize("embedded", [False, True])
def test_a_second_message_is_a_follow_up_that_needs_no_search(world, embedded):
    class Chat(MessagesState):
        question: str
        result: dict

    settings = world.settings(cache_hours=0)
    saver = InMemorySaver()
    graph = host(Chat, build_graph(**settings), saver) if embedded else build_graph(checkpointer=saver, **settings)
    first = graph.invoke({"question": LOOKUP}, THREAD)["result"]
    world.web.seen.clear()

    second = graph.invoke({"messages": [("user", WHEN)]}, THREAD)

    assert "1871" in second["result"]["answer"] and not world.web.seen
    assert second["result"]["run_id"] != first["run_id"] and "Ines Marlow founded" not in second["result"]["answer"]
    assert [message.type for message in second["messages"]] == ["ai", "human", "ai"]

    third = graph.invoke({"messages": "Who built the Selden Head lighthouse?"}, THREAD)
    assert "Ada Quist" in third["result"]["answer"]


def test_why_is_a_question_and_a_revision_keeps_the_earlier_version_within_twenty_steps(world):
    world.model.reply = talking
    graph = host(MessagesState, build_graph(**world.settings()), InMemorySaver())

    for message in (LOOKUP, WHY, SHORTER):
        reports = graph.invoke({"messages": message}, {**THREAD, "recursion_limit": 20})["messages"][1::2]

    assert [BECAUSE in each.text for each in reports] == [False, True, True] and len(world.web.queries) == 1


@pytest.mark.parametrize("question", [CHAIN, UNANSWERABLE, SURVEY])
@pytest.mark.parametrize("writer", [honest, "MISSING: more\nSEARCH: Eskby", "Zed Quux founded it in 1999 [1].", "{}"])
def test_twenty_steps_end_a_deep_run_whatever_the_writer_does(world, question, writer):
    world.model.reply = model(Writer=writer)

    reply = build_graph(**world.settings(depth="deep")).invoke({"question": question}, {"recursion_limit": 20})

    assert reply["status"] != "stopped" and "Zed" not in reply["report"]
    assert "14,300" in reply["report"] or (question, writer) != (CHAIN, honest)


def test_hosts_get_events_and_no_unchecked_token(world):
    app = host(MessagesState, build_graph(ChatOllama(model="mock", base_url=world.model.url), **world.web.settings))

    async def collect():
        async with AsyncSqliteSaver.from_conn_string("host.db") as app.checkpointer:
            stream = app.astream({"messages": COMPARISON}, THREAD, stream_mode=["custom", "messages"], subgraphs=True)
            return [(mode, chunk) async for _, mode, chunk in stream]

    chunks = asyncio.run(collect())

    events = [Event(**chunk["delvegraph"]) for mode, chunk in chunks if mode == "custom"]
    assert events[0].kind == "started" and {"plan", "step", "kept", "task", "usage"} <= {each.kind for each in events}
    (report,) = [chunk[0].text for mode, chunk in chunks if mode == "messages"]
    assert "1858" in report and "1858" in next(each.text for each in events if each.kind == "draft")


def reviewed(world, question, reply):
    """Pause for review in one graph, and go on in another that shares only the database with it."""

    def invoke(given):
        with SqliteSaver.from_conn_string("host.db") as saver:
            return build_graph(checkpointer=saver, review=True, **world.settings()).invoke(given, THREAD)

    plan = invoke({"question": question})["__interrupt__"][0].value["tasks"]
    assert plan and not world.web.seen
    return invoke(Command(resume=reply(plan) if callable(reply) else reply))


@pytest.mark.parametrize("reply", ["ok", "Yes.", True])
def test_the_review_survives_a_restart(world, reply):
    assert "1858" in reviewed(world, COMPARISON, reply)["answer"]


def test_an_edited_plan_is_what_gets_researched(world):
    answer = reviewed(world, DOUBLE, [LOOKUP, "Who founded Dale Mill?"])["answer"]

    assert "Ines Marlow" in answer and "Tomas Reyl" in answer
    assert not any("lighthouse" in query for query in world.web.queries)


def test_a_refused_plan_is_not_researched(world):
    assert reviewed(world, COMPARISON, "no")["status"] == "stopped" and not world.web.seen


def test_a_failing_retriever_costs_its_task_only(world):
    result = research(DOUBLE, retrievers=[Pages(fails_on="elden")], **world.model.settings())

    assert result.status == "partial" and "Ines Marlow" in result.answer
    assert "RuntimeError" in " ".join(result.notes) and "hunter2" not in result.model_dump_json()


def test_a_run_on_an_apps_own_parts_is_resumed_with_them(world):
    parts = {"model": ChatOllama(model="mock", base_url=world.model.url), "retrievers": [Pages()]}
    stopped = research(COMPARISON, max_calls=1, **parts)

    with pytest.raises(UsageError, match="retrievers"):
        resume_research(stopped.run_id)
    assert "1858" in resume_research(stopped.run_id, max_calls=9, **parts).answer


def test_a_run_paused_for_review_can_be_finished_from_python(world):
    with pytest.raises(AwaitingReview):
        research(COMPARISON, review=True, **world.settings())

    assert resume_research(archives()[0].run_id, review=False).status == "complete"


def test_cancelling_aresearch_stops_the_run_and_hangs_up(world):
    world.model.reply = [Fault(delay=600)]

    async def cancelled():
        task = asyncio.create_task(aresearch(COMPARISON, **world.settings()))
        await asyncio.to_thread(until, lambda: world.model.requests)
        task.cancel()

    asyncio.run(cancelled())

    assert world.model.requests[0].hung_up.wait(60) and archives()[0].record().status == "stopped"


def test_ctrl_c_in_a_script_does_not_wait_for_the_model(world):
    def interrupt(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return Fault(delay=600)

    world.model.reply = interrupt
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            research(LOOKUP, **world.settings())
    finally:
        signal.signal(signal.SIGINT, before)
    world.model.reply = honest

    assert world.model.requests[0].hung_up.wait(60)
    assert resume_research(archives()[0].run_id).status == "complete"


def test_each_node_is_handed_only_the_tools_of_its_role():
    roles = build_graph().get_graph(xray=True).nodes
    tools = {name: set(tools_of(getattr(nodes, name))) for each in roles if (name := each.split(":")[-1])[0] != "_"}

    def holders(tool):
        return {name for name in tools if tool in tools[name]}

    assert holders("web") == {"intake", "web_searcher", "academic_searcher"}
    assert holders("own_sources") == {"intake", "library_searcher"}
    assert holders("archive") == {"intake", "ask_back", "publish"}
    assert not holders("model") & (holders("web") | holders("own_sources") | holders("archive"))
    assert {"planner", "document_analyzer", "builder"} <= holders("model")
