"""Between waves: take in what the researchers found, and work out who goes next."""

from delvegraph.checks import struck_out
from delvegraph.research.roles import Emit
from delvegraph.research.writing.conclusions import conclusions
from delvegraph.settings import Settings
from delvegraph.state import BRIDGE, Assignment, Entry, Event, State, Task, Update
from delvegraph.text import terms


def ledger(state: State, *, settings: Settings, emit: Emit) -> Update:
    entries = {task.id: state.entry(task.id) for task in state.tasks} | state.ledger
    findings = {finding.id: finding for finding in state.findings if finding.task != "conclusion"}
    for outcome in state.outcomes:
        given_up = outcome.entry.status == "flagged" and struck_out(outcome.entry.strikes, settings)
        entries[outcome.task] = outcome.entry.model_copy(update={"status": "gap"}) if given_up else outcome.entry
        if outcome.findings:  # a further try ranked everything again, so its findings replace the earlier ones
            findings = {id_: finding for id_, finding in findings.items() if finding.task != outcome.task}
            findings |= {finding.id: finding for finding in outcome.findings}
        emit(Event(kind="task", task=outcome.task, text=entries[outcome.task].status, data=outcome.entry.model_dump()))
    for task in state.tasks:
        if task.after and not entries[task.id].tries:  # a level on which the branch failed is not deepened
            failed = entries.get(task.after, Entry(status="gap")).status in ("gap", "empty", "quoted")
            entries[task.id] = Entry(status="gap" if failed else "pending")
    merged = state.model_copy(update={"ledger": entries, "findings": list(findings.values())})
    return {
        "ledger": entries,
        "findings": [*merged.findings, *conclusions(merged)],
        "rejected": [*state.rejected, *(rejection for outcome in state.outcomes for rejection in outcome.rejected)],
        "stopped": state.stopped or next((outcome.stopped for outcome in state.outcomes if outcome.stopped), ""),
        "outcomes": None,
    }


def redo(state: State) -> Update:
    """The ladder's first step: send the tasks that a verdict names out again."""
    targets = {problem.target for problem in state.verdict.problems} if state.verdict else set()
    again = {task: state.entry(task).model_copy(update={"status": "pending"}) for task in targets}
    return {"ledger": state.ledger | again, "verdict": None}


def next_wave(state: State) -> list[Assignment]:
    """One assignment for each task that is pending and waits on nothing."""
    return [
        _assign(task, state)
        for task in state.tasks
        if state.entry(task.id).status == "pending" and (not task.after or state.answer_of(task.after))
    ]


def _assign(task: Task, state: State) -> Assignment:
    entry, bridge = state.entry(task.id), state.answer_of(task.after)
    if bridge:
        filled = {name: getattr(task, name).replace(BRIDGE, bridge.answer) for name in ("question", "english")}
        task = task.model_copy(update=filled)
    learned = set(state.private_terms) - set(terms(state.asked))
    earlier_waves = (id_ for each in state.tasks if each.part == task.part for id_ in state.entry(each.id).sources)
    return Assignment(
        **state.model_dump(include={"run_id", "options", "language", "excluded"}),
        task=task,
        entry=entry.model_copy(update={"asked": task.question}),
        own_words=state.parts[task.part] if task.part < len(state.parts) else "",
        in_hand=list(dict.fromkeys([*state.known, *earlier_waves])),
        searched=entry.queries,
        offline=bool(state.earlier) and not entry.tries,
        private=bool(bridge and bridge.private) or bool(learned & set(terms(f"{task.question} {task.english}"))),
        peers=len(state.tasks),
    )
