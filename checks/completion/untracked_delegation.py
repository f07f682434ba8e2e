from delvegraph.state import Problem
from delvegraph.text import fold

from ..view import RunView, check


@check("completion", "planner", unmet="Some research was done outside the plan.")
def untracked_delegation(run: RunView) -> list[Problem]:
    """Work belongs to no planned task, or a failed task came back under a new name."""
    state = run.state
    planned = {task.id for task in state.tasks}
    strays = sorted({*state.ledger, *(finding.task for finding in state.findings)} - planned)
    failed = {fold(task.question) for task in state.tasks if state.entry(task.id).status == "gap"}
    renamed = [
        task.id for task in state.tasks if state.entry(task.id).status == "pending" and fold(task.question) in failed
    ]
    return [Problem(target=task, detail="not in the plan") for task in [*strays, *renamed]]
