"""How a question enters the graph and how its result leaves, for a host app, Studio and the runner alike."""

import re
import secrets
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.graph import add_messages
from langgraph.managed import RemainingSteps
from langgraph.runtime import Runtime
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from delvegraph import nodes
from delvegraph.checks import BANK, GUARDS
from delvegraph.errors import UsageError
from delvegraph.render import check_style, draft_event, report_markdown
from delvegraph.settings import DEFAULT_MODEL, LOCAL, MECHANISMS, RETIRED, Settings
from delvegraph.state import PIPELINE, Result, State, Stopped, Update
from delvegraph.text import clean
from delvegraph.tools import RATIONED, Archive, ModelClient, ModelMissing, ServerDown, models_at_hand

from .binding import bind, plain
from .toolbox import Kit, Toolbox

LONGEST_QUESTION = 100_000
_NOT_PER_RUN = (*LOCAL, "mcp_servers", "csl", "fake_ips", "base_url", "searxng_url", "service_urls")
"""A caller of a served graph may not start programs, or send the server's keys to another address."""


class Question(BaseModel):
    question: str = Field("", description="What to research. Or send it as the last of `messages`.")
    messages: Annotated[list[AnyMessage], add_messages] = []


class Answer(TypedDict, total=False):
    run_id: str
    status: str
    answer: str | None
    report: str
    result: dict[str, Any]
    messages: Annotated[list[AnyMessage], add_messages]


class Channels(State, Question):
    """Everything that a checkpoint holds."""

    steps_left: RemainingSteps = 10_000
    status: str = ""
    answer: str | None = None
    report: str = ""
    result: dict[str, Any] = {}

    @model_validator(mode="before")
    @classmethod
    def _of_an_older_graph(cls, held: Any) -> Any:
        """In a host's thread of an earlier release, `earlier` is a text, and the brief lacks the message."""
        if not isinstance(held, dict) or held.get("pipeline", 1) >= PIPELINE:
            return held
        asked = held.get("asked", "")
        return {**held, "earlier": [], "brief": {**dict(held.get("brief", {})), "message": asked, "request": asked}}


class Options(BaseModel):
    """Marks a context as ours, since a host graph hands its own down."""

    model_config = ConfigDict(extra="ignore")


def options_schema(settings: Settings) -> type[BaseModel]:
    """The settings that Studio shows and a caller may pass as `context`, with this graph's values as defaults."""
    fields: dict[str, Any] = {
        name: (declared.rebuild_annotation(), Field(getattr(settings, name), description=declared.description))
        for name, declared in Settings.model_fields.items()
        if name not in _NOT_PER_RUN
    }
    return create_model("Options", __base__=Options, **fields)


def new_run_id() -> str:
    return secrets.token_hex(6)


def checked_question(question: str) -> str:
    """Its line breaks stay: they show where a pasted text begins."""
    if len(question) > LONGEST_QUESTION:
        raise UsageError(
            f"The question has {len(question):,} characters; the limit is {LONGEST_QUESTION:,}. Save it for --docs."
        )
    if not any(map(str.isalnum, question)):
        raise UsageError('The question is empty. Ask one, such as "Who built the first lighthouse?"')
    return _tidied(question)


def _tidied(question: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in clean(question).split("\n"))).strip()


def check_settings(settings: Settings) -> None:
    known = {*MECHANISMS, *RETIRED, *GUARDS, *(check.name for check in BANK)}
    if unknown := [name for name in [*settings.disable, *settings.enable] if name not in known]:
        raise UsageError(f"There is no check, guard or mechanism '{unknown[0]}'. docs/checks.md lists them.")
    if missing := [path for path in settings.docs if not path.exists()]:
        raise UsageError(f"There is no file or folder {missing[0]}. Check the path given to --docs.")
    if settings.csl:
        check_style(settings.csl)


def entrance(box: Toolbox) -> Callable[..., Update]:
    begin = bind(nodes.intake, box)

    def intake(state: Channels, runtime: Runtime[Any]) -> Update:
        """Check the question and the set-up, give the run its id, and forget the thread's earlier run."""
        earlier = list(filter(None, map(_run_of, state.messages)))
        asked = checked_question(_question(state, map(box.archive, earlier)))
        options = _options(runtime.context, box)
        check_settings(box.settings_for(options))
        fresh = State(run_id=box.run_id or new_run_id(), asked=asked, options=options)
        box.close(fresh.run_id)
        box.kit(fresh).web.check()
        box.kit(fresh).own_sources.check()
        fresh = _with_model(fresh, box)
        archive = box.archive(fresh.run_id)
        if earlier and not box.run_id:
            archive.note(follows=earlier[-1])
        if box.retrievers:
            archive.store.put(fresh.run_id, "host", "retrievers", {"names": [r.get_name() for r in box.retrievers]})
        return {**begin(fresh), "question": "", "status": "running", "answer": None, "report": "", "result": {}}

    return intake


def _question(state: Channels, earlier: Iterable[Archive]) -> str:
    """`question` outranks the last message, unless it is only what a host's state still holds from an earlier turn."""
    last = state.messages[-1] if state.messages else None
    said = str(last.text) if isinstance(last, HumanMessage) else ""
    if not (said and state.question):
        return state.question or said
    answered = {record.question for archive in earlier if (record := archive.record())}
    return said if _tidied(state.question) in answered else state.question


def _run_of(message: AnyMessage) -> str:
    return str(message.response_metadata.get("delvegraph_run_id", ""))


def _options(context: object, box: Toolbox) -> dict[str, Any]:
    """What the caller's context changes. A host app's own kind of context changes nothing."""
    options = {}
    if isinstance(context, Options):
        options = {name: value for name, value in context if value != getattr(box.settings, name)}
    if box.retrievers and box.settings_for(options).search is None:
        options["search"] = []  # like --docs, retrievers given alone mean no web
    return plain(options)


def _with_model(state: State, box: Toolbox) -> State:
    """A model that was chosen must answer. With none chosen and the default missing, the run goes on without one."""
    kit = box.kit(state)
    client: ModelClient | None = kit.client
    try:
        with kit.heeding_waits():
            return state.model_copy(update={"notes": list(client.probe().warnings) if client else []})
    except (ServerDown, ModelMissing) as error:
        box.close(state.run_id)
        settings = kit.settings
        chosen = settings.model or settings.role_models or settings.base_url or settings.provider != "ollama"
        if chosen or box.model or ((record := kit.archive.record()) and record.started):  # begun with a model
            raise
        cause = "no Ollama answers" if isinstance(error, ServerDown) else f"Ollama has no {DEFAULT_MODEL}"
        notes = [f"No model was chosen and {cause}, so this is an evidence brief of quotes.", models_at_hand(settings)]
        return state.model_copy(update={"options": {**state.options, "model": "none"}, "notes": notes})


def exit_(box: Toolbox) -> Callable[[Any], Update]:
    finish = bind(nodes.publish, box)

    def publish(state: Any) -> Update:
        """The last gate, then the result in each form that a caller may want."""
        kit = box.kit(state)
        notes = list(dict.fromkeys([*state.notes, *(kit.client.warnings() if kit.client else [])]))
        stopped = state.stopped or _unserved(state, kit) or _starved(state, kit)
        state = state.model_copy(update={"stopped": stopped, "notes": notes})
        stored = finish(state)["result"]
        box.close(state.run_id)
        report = report_markdown(result := Result.model_validate(stored))
        kit.emit(draft_event(result))
        reply = AIMessage(report, id=state.run_id, response_metadata={"delvegraph_run_id": state.run_id})
        return {
            "result": stored,
            "status": stored["status"],
            "answer": stored["answer"],
            "report": report,
            "messages": [reply],
        }

    return publish


def _unserved(state: State, kit: Kit) -> Stopped | None:
    """Text that is lacking because the server failed makes the run a stopped one, once the rest has been written."""
    outage = kit.model.outage_of("builder") if state.lacking else None
    return Stopped.by(outage) if outage else None


def _starved(state: State, kit: Kit) -> Stopped | None:
    """A task that its share of a budget left unanswered makes the run a stopped one, which a resume can finish."""
    for step in kit.archive.trail():
        if step.service == RATIONED and (state.entry(step.task).missing or not state.findings_of(step.task)):
            stopped = Stopped(kind="searches" if step.kind == "search" else "fetches", message=step.detail)
            if step.detail in (kit.budget.rationed("searches"), kit.budget.rationed("fetches")):
                return stopped
    return None
