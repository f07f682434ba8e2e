from delvegraph.state import Problem

from ..guards import struck_out
from ..view import RunView, check


@check("completion", "researcher", unmet=None)
def uneven_task_investment(run: RunView) -> list[Problem]:
    """One task has under 30% of the richest one's sources, and its need is not met."""
    entries = {task.id: run.state.entry(task.id) for task in run.state.tasks}
    richest = max((len(entry.sources) for entry in entries.values()), default=0)
    return [
        Problem(target=task, detail=f"{len(entry.sources)} sources beside {richest}")
        for task, entry in entries.items()
        if entry.status == "empty"
        and len(entry.sources) < 0.3 * richest
        and not struck_out(entry.strikes, run.settings)
    ]
