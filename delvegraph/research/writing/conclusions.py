"""Conclusions that code draws from several findings: which came first, which is larger, sums and differences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from delvegraph.checks import figures, months
from delvegraph.render import labels_for
from delvegraph.state import Finding, Pick, State, Task, digest
from delvegraph.text import fold
from delvegraph.verify.attribution import in_order

_DATE = "date"


@dataclass(frozen=True)
class _Side:
    shown: str
    """The subject, with its figure and whoever that belongs to."""
    value: tuple[float, ...]
    unit: str
    findings: list[Finding]


def compared_in(state: State, part: int) -> list[Task]:
    return [task for task in state.tasks if task.part == part and task.pick != "none"]


def conclusion_of(state: State, part: int) -> Finding | None:
    tasks = {task.id for task in compared_in(state, part)}
    return next((each for each in state.findings if each.concludes and each.task in tasks), None)


def conclusions(state: State) -> list[Finding]:
    """The model chooses which end is asked for. Whichever it chooses, the sentence is true of the figures."""
    found = []
    for tasks in (compared_in(state, part) for part in range(len(state.parts))):
        sides = [side for task in tasks if (side := _side(task, state))]
        if len(sides) < max(2, len(tasks)) or len({side.unit for side in sides}) > 1:
            continue
        if text := _worded(tasks[0].pick, sides, state.language):
            basis = [finding for side in sides for finding in side.findings]
            spans = in_order([span for finding in basis for span in finding.spans])
            about = {"task": tasks[0].id, "role": "answer", "support": "derived", "answer": text, "spans": spans}
            found.append(Finding.model_validate({**about, "id": digest(text), "text": text, "concludes": True}))
    return found


def _side(task: Task, state: State) -> _Side | None:
    own = [each for each in state.findings_of(task.id) if each.role != "note"]
    answer = next((each for each in own if each.role == "answer" and each.answer), None)
    if answer is None or answer.conflict or not (given := figures(answer.answer)):
        return None
    named = [each.answer for each in own if each.role == "link" and each.answer]
    through = "".join(
        f"{name}, " for name in named if any(name in span.quote for span in answer.spans) or name in answer.text
    )
    if not (years := [figure for figure in given if figure.is_year]):
        return _Side(f"{task.subject} ({through}{answer.answer})", (given[0].value,), given[0].unit, own)
    words = re.findall(r"\w+", fold(answer.answer))
    month = [months(state.language)[word] for word in words if word in months(state.language)][:1]
    day = [int(each) for each in re.findall(r"(?<!\d)\d\d?(?!\d)", answer.answer)][:1] if month else []
    shown = answer.answer if len(answer.answer) < 25 else years[0].text
    return _Side(f"{task.subject} ({through}{shown})", (years[0].value, *month, *day), _DATE, own)


def _worded(pick: Pick, sides: Sequence[_Side], language: str) -> str:
    labels, dated = labels_for(language), sides[0].unit == _DATE
    values, listed = [side.value[0] for side in sides], ", ".join(side.shown for side in sides)
    if pick in ("sum", "difference"):
        amount = sum(values) if pick == "sum" else max(values) - min(values)
        figure = f"{amount:,.12g} {'' if dated else sides[0].unit}".strip()
        return "" if dated and pick == "sum" else labels[pick].format(figure, listed)
    precision, upward = min(len(side.value) for side in sides), pick in ("latest", "largest")
    winner, *others = sorted(sides, key=lambda side: side.value[:precision], reverse=upward)
    if winner.value[:precision] == others[0].value[:precision] or dated != (pick in ("earliest", "latest")):
        return ""
    return labels[pick].format(winner.shown, ", ".join(side.shown for side in others))
