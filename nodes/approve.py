"""The pause at which a person approves or edits the plan."""

from langgraph.types import interrupt

from delvegraph.research.roles import Emit
from delvegraph.state import BRIDGE, Event, State, Task, Update
from delvegraph.text import clean, terms

MAX_TASKS = 24
LONGEST_TASK = 500
_HOW = 'Resume with "ok" to approve, "no" to stop, or the list of tasks as you want it.'
_YES = ("", "ok", "okay", "y", "yes", "true", "approve", "approved", "accept", "go")
_NO = ("n", "no", "false", "reject", "cancel", "stop")


def approve(state: State, *, emit: Emit) -> Update:
    plan = [task.question for task in state.tasks]
    reply = interrupt({"run_id": state.run_id, "question": state.asked, "tasks": plan, "how": _HOW})
    reply = reply.get("tasks", "") if isinstance(reply, dict) else reply
    if not isinstance(reply, list):
        word = str(reply).strip().strip("\"'.!").lower()
        if word in _NO:
            return {"stopped": "The plan was not approved."}
        reply = plan if word in _YES else str(reply).splitlines()
    lines = [line for each in reply if terms(line := clean(str(each)).strip())]
    if not lines or lines == plan:
        return {}
    update = _edited(state, [line if line in plan else line[:LONGEST_TASK] for line in lines[:MAX_TASKS]])
    if lines[MAX_TASKS:]:
        update["notes"] = [*state.notes, f"The edited plan had {len(lines)} tasks. The first {MAX_TASKS} were kept."]
    emit(Event(kind="plan", data={"tasks": [task.model_dump() for task in update["tasks"]]}))
    return update


def _edited(state: State, lines: list[str]) -> Update:
    """A line left as it was keeps its task. A new line is the user's own words, and a part of the question."""
    unused, parts = list(state.tasks), list(state.parts)
    tasks: list[Task] = []
    for place, line in enumerate(lines):
        if kept := next((task for task in unused if task.question == line), None):
            unused.remove(kept)
        elif not (kept := _reworded_link(state, lines, place)):
            like = state.tasks[0]
            heading, number = line if like.kind == "facet" else "", len(parts)
            kept = Task(
                id=f"u{number}", question=line, kind=like.kind, heading=heading, papers=like.papers, part=number
            )
            parts.append(line)
        tasks.append(kept)
    while orphans := [task for task in tasks if task.after and task.after not in {each.id for each in tasks}]:
        tasks = [task for task in tasks if task not in orphans]
    tasks = tasks or state.tasks
    used = sorted({task.part for task in tasks})
    tasks = [task.model_copy(update={"part": used.index(task.part)}) for task in tasks]
    return {"tasks": tasks, "parts": [parts[number] for number in used]}


def _reworded_link(state: State, lines: list[str], place: int) -> Task | None:
    """A new line in the place of a chain's link takes over its links."""
    if place >= len(state.tasks) or (task := state.tasks[place]).question in lines:
        return None
    after = task.after if BRIDGE in lines[place] else ""
    awaited = any(other.after == task.id for other in state.tasks)
    return (
        task.model_copy(update={"question": lines[place], "english": "", "after": after}) if after or awaited else None
    )
