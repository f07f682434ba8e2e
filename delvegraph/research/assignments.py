"""Who researches next, with what in hand."""

from delvegraph.settings import Settings
from delvegraph.state import Assignment, Scope, State, Task
from delvegraph.text import overlap
from delvegraph.text.message import items_of

from .plan import wordings


def assignments(state: State, settings: Settings) -> list[Assignment]:
    return [_assign(task, state, settings) for task in state.tasks if state.entry(task.id).status == "pending"]


def _assign(task: Task, state: State, settings: Settings) -> Assignment:
    entry, brief = state.entry(task.id), state.brief
    queries = entry.wanted or [task.question, *task.other_words]
    if entry.tries and not entry.wanted:  # one rare word finds what common ones drown
        queries = [*queries, max(task.question.strip("?").split(), key=len, default="")]
    in_hand_first = bool(state.known and (state.thread or state.remembered or state.pasted in state.known))
    writer_can_ask = settings.model != "none" and settings.on("reflection") and settings.depth != "quick"
    return Assignment(
        **state.model_dump(include={*Scope.model_fields, "named", "sheets"}),
        task=task,
        entry=entry.model_copy(update={"wanted": []}),
        in_hand=state.known,
        offline=in_hand_first and writer_can_ask and not (entry.tries or state.deeper or brief.broad or brief.revises),
        peers=len(state.tasks),
        as_asked=_as_asked(task, state),
        queries=wordings(queries),
        read=[place for places in state.shown.values() for place in places],
    )


def _as_asked(task: Task, state: State) -> str:
    """A small model's plan may turn a total into an average."""
    if task.typed or state.brief.broad:
        return task.question
    whole = state.brief.request if state.thread else state.brief.message
    parts = items_of(whole)
    return max(parts, key=lambda each: overlap(task.question, each)) if parts[1:] and state.tasks[1:] else whole
