"""The ladder's first step: send the tasks that a verdict names out again."""

from delvegraph.state import State, Update


def redo(state: State) -> Update:
    targets = {problem.target for problem in state.verdict.problems} if state.verdict else set()
    again = {task: state.entry(task).model_copy(update={"status": "pending"}) for task in targets}
    return {"ledger": state.ledger | again, "verdict": None}
