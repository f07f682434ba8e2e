"""The planner: turns the message into tasks, widens an answer into a report, and mends what a check has named."""

from delvegraph.research.planning.message import is_list, statements_in, without_addresses
from delvegraph.research.planning.questions import also_in_english, compared, decided, questions_of, standing_alone
from delvegraph.research.planning.reports import report_plan
from delvegraph.research.roles import Emit
from delvegraph.settings import Settings
from delvegraph.state import Event, State, Task, Update
from delvegraph.tools import Model

_PASTED = "Does the message include a pasted text, such as a letter or an excerpt, that its question is about?"
_PAPERS = "Would scientific papers answer it better than ordinary web pages?"


def planner(state: State, *, settings: Settings, model: Model, emit: Emit) -> Update:
    if state.verdict:
        update = _mended(state)
    else:
        update = _widened(state, settings, model) if state.parts else _first(state, settings, model)
        new = also_in_english(update["tasks"], model) if state.language != "en" else update["tasks"]
        papers = _needs_papers(state, settings, model)
        new = [task.model_copy(update={"papers": papers, "only": task.only or state.named}) for task in new]
        update["tasks"] = new
    emit(Event(kind="plan", data={"tasks": [task.model_dump() for task in update["tasks"]]}))
    return {**update, "rounds": state.rounds + 1, "verdict": None}


def _first(state: State, settings: Settings, model: Model) -> Update:
    if state.deeper == "section":
        return {**_report(state.asked, state, settings, model), "parts": [state.asked]}
    message = standing_alone(without_addresses(state.asked), state.earlier, model)
    tasks = questions_of(message, model)
    pasted = state.pasted and statements_in(message) and decided(_PASTED, message, model)
    known = {"known": [*state.known, state.pasted]} if pasted else {}
    wanted = [task.wants for task in tasks]
    if "report" in wanted or (wanted.count("explanation") == len(wanted) > 2 and not is_list(message)):
        return {**known, **_report(message, state, settings, model), "parts": [message]}
    parts = [task.question for task in tasks]
    tasks = [each for task in tasks for each in (compared(task, model) if task.wants == "winner" else [task])]
    return {**known, "tasks": tasks, "parts": parts}


def _widened(state: State, settings: Settings, model: Model) -> Update:
    """A report takes the answer's place. An explanation stays to open it; a list from a few passages is too short."""
    request = " ".join(state.parts)
    plan = _report(request, state, settings, model)
    first = state.findings_of(state.tasks[0].id) if state.tasks[0].wants == "explanation" else []
    opening = [each for each in first if each.role == "answer" and each.support != "quoted"][:2]
    return {
        **plan,
        "parts": [request],
        "ledger": {},
        "known": list(dict.fromkeys([*state.known, *(id_ for each in state.ledger.values() for id_ in each.sources)])),
        "findings": [each.model_copy(update={"task": plan["tasks"][0].id}) for each in opening],
    }


def _report(request: str, state: State, settings: Settings, model: Model) -> Update:
    plan = report_plan(request, state, settings, model)
    return {"tasks": plan.tasks, "excluded": plan.excluded, "brief": plan.brief}


def _needs_papers(state: State, settings: Settings, model: Model) -> bool:
    only_papers = not (settings.backends() or settings.docs) or settings.style == "academic" or settings.scholar
    return bool(settings.scholars()) and (bool(only_papers) or decided(_PAPERS, state.asked, model))


def _mended(state: State) -> Update:
    """Only what the verdict names may change."""
    targets = {problem.target for problem in state.verdict.problems} if state.verdict else set()
    if state.verdict and state.verdict.check == "untracked_delegation":
        return {
            "tasks": [task for task in state.tasks if task.id not in targets],
            "ledger": {task: entry for task, entry in state.ledger.items() if task not in targets},
            "findings": [finding for finding in state.findings if finding.task not in targets],
        }
    planned = {task.part for task in state.tasks}
    missing = [
        Task(id=f"t{number + 1}.all", question=part, wants="explanation", part=number)
        for number, part in enumerate(state.parts)
        if number not in planned
    ]
    again = {
        id_: entry.model_copy(update={"status": "pending"}) for id_, entry in state.ledger.items() if id_ in targets
    }
    return {"tasks": [*state.tasks, *missing], "ledger": state.ledger | again}
