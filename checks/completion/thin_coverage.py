from delvegraph.state import Problem

from ..guards import struck_out
from ..view import RunView, check


@check("completion", "planner", unmet=None)
def thin_coverage(run: RunView) -> list[Problem]:
    """Under half of the tasks found a source, or a part of the question has no task."""
    state = run.state
    planned = {task.part for task in state.tasks}
    problems = [Problem(target=part, detail="no task") for n, part in enumerate(state.parts) if n not in planned]
    empty = [task for task in state.tasks if state.entry(task.id).status == "empty"]
    if 2 * len(empty) > len(state.tasks):
        untried = [task for task in empty if not struck_out(state.entry(task.id).strikes, run.settings)]
        problems += [Problem(target=task.id, detail="no source found") for task in untried]
    return problems
