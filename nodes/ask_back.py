"""Settling what an ambiguous question means: by asking, once, or by taking one reading and saying so."""

from langgraph.types import interrupt

from delvegraph.research.roles import Emit
from delvegraph.state import Event, State, Update
from delvegraph.tools import Archive


def ask_back(state: State, *, archive: Archive, interactive: bool, emit: Emit) -> Update:
    readings = state.readings or []
    labels = [each.label for each in readings]
    answering = [span.source for each in state.findings if each.role == "answer" for span in each.spans]
    label = next((each.label for id_ in answering for each in readings if id_ in each.sources), labels[0])
    told = (archive.kept("reading", "reading") or {}).get("label")
    if told not in labels and interactive:
        told = interrupt({"run_id": state.run_id, "question": state.asked, "choices": labels})["choice"]
    chosen = readings[labels.index(told if told in labels else label)]
    unwanted = [id_ for each in readings if each is not chosen for id_ in each.sources]
    others = "; ".join(f"“{each}”" for each in labels if each != chosen.label)
    note = (
        f"The question has several readings. {'You chose' if told in labels else 'This report takes'}: “{chosen.label}”"
    )
    note += f" Left out: {others}"
    emit(Event(kind="note", text=note))
    astray = {each.task for each in state.findings if any(span.source in unwanted for span in each.spans)}
    again = astray | {task.id for task in state.tasks if state.entry(task.id).status in ("gap", "flagged")}
    return {
        "readings": [],
        "unwanted": unwanted,
        "known": list(dict.fromkeys([*state.known, *chosen.sources])),
        "notes": [*state.notes, note],
        "ledger": {task: entry for task, entry in state.ledger.items() if task not in again},
        "findings": [each for each in state.findings if each.task not in again],
    }
