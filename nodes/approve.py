"""The pause at which a person approves or edits the plan."""

from langgraph.types import interrupt

from delvegraph.research.roles import Emit
from delvegraph.state import Event, State, Stopped, Task, Update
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
            return {"stopped": Stopped(kind="not_approved", message="The plan was not approved.")}
        reply = plan if word in _YES else str(reply).splitlines()
    lines = [line for each in reply if terms(line := clean(str(each)).strip())]
    if not lines or lines == plan:
        return {}
    most = max(MAX_TASKS, len(plan))
    update = _edited(state, [line if line in plan else line[:LONGEST_TASK] for line in lines[:most]])
    if lines[most:]:
        update["notes"] = [*state.notes, f"The edited plan had {len(lines)} tasks. The first {most} were kept."]
    emit(Event(kind="plan", data={"tasks": [task.model_dump() for task in update["tasks"]]}))
    return update


def _edited(state: State, lines: list[str]) -> Update:
    """A line left as it was keeps its task. A new line is the user's own words, and a part of the question."""
    unused, parts, like = list(state.tasks), list(state.parts), state.tasks[0]
    tasks: list[Task] = []
    for line in lines:
        if kept := next((task for task in unused if task.question == line), None):
            unused.remove(kept)
        else:
            own = like.model_dump(include={"kind", "papers"})
            kept = Task(id=f"u{len(parts)}", question=line, wants="explanation", part=len(parts), **own)
            parts.append(line)
        tasks.append(kept)
    used = sorted({task.part for task in tasks})
    tasks = [task.model_copy(update={"part": used.index(task.part)}) for task in tasks]
    return {"tasks": tasks, "parts": [parts[number] for number in used], "typed": parts[len(state.parts) :]}
