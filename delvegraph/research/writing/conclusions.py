"""Conclusions that code draws from several findings: which came first, which is larger, sums and differences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from delvegraph.checks import figures
from delvegraph.state import Finding, State, Task, digest
from delvegraph.verify.attribution import in_order

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# The question's word, the word for the verdict, and whether the larger value wins. The first match counts.
_FOR_DATES = (
    (r"young(?:er|est)", "younger", True),
    (r"(?:old|eld)(?:er|est)", "older", False),
    (r"later|latest|last|new(?:er|est)|recent\w*|second", "later", True),
    (r"first|earl(?:ier|iest)|sooner|before|longer|longest", "earlier", False),
    (r"after", "later", True),
)
_FOR_AMOUNTS = (
    (r"fewer|fewest|less|least|(?:small|low|short|light|young|cheap|slow|shallow|narrow)(?:er|est)", "less", False),
    (r"more|most|(?:larg|bigg|high|tall|long|heavi|great|old|fast|deep|wid)(?:er|est)", "more", True),
)
_SUM = re.compile(r"\b(?:combined|together|in total|in all|sum of|total of)\b", re.IGNORECASE)
_DIFFERENCE = re.compile(
    r"\b(?:difference|how (?:many|much) (?:\w+ )?(?:more|fewer|less|\w+er|apart|after|before))\b", re.I
)


@dataclass(frozen=True)
class _Side:
    subject: str
    through: str
    """Who or what the figure belongs to, where that is not the subject itself."""
    value: tuple[float, ...]
    unit: str
    shown: str
    chain: list[Finding]


def conclusions(state: State) -> list[Finding]:
    found = []
    for part, question in enumerate(state.parts):
        ends = [task for task in state.last_links(part) if task.subject and task.kind == "fact"]
        sides = [side for task in ends if (side := _side(task, state))]
        if len(sides) < max(2, len(ends)) or len({side.unit for side in sides}) > 1:
            continue
        wording = ends[0].compares or question
        for side in sides:  # a subject's own name, such as "The Last Ferry", gives no direction
            wording = wording.replace(side.subject, " ")
        if text := _arithmetic(wording, sides) or _verdict(wording, sides, state.language):
            spans = in_order([span for side in sides for finding in side.chain for span in finding.spans])
            score = min(finding.score for side in sides for finding in side.chain)
            id_ = f"part{part}-{digest(text)}"
            found.append(Finding(id=id_, task="conclusion", text=text, support="derived", spans=spans, score=score))
    return found


def asks_for_order(question: str) -> bool:
    """Whether only a verdict answers a comparison. Its two sides, without one, do not."""
    return any(re.search(rf"\b(?:{pattern})\b", question, re.I) for pattern, _, _ in (*_FOR_DATES, *_FOR_AMOUNTS))


def conclusion_of(state: State, part: int) -> Finding | None:
    return next((each for each in state.findings_of("conclusion") if each.id.startswith(f"part{part}-")), None)


def _side(task: Task, state: State) -> _Side | None:
    finding, bridge = state.answer_of(task.id), state.answer_of(task.after)
    if finding is None or finding.conflict or not (given := figures(finding.answer)):
        return None
    chain, through = ([bridge, finding], bridge.answer) if bridge else ([finding], "")
    if years := [figure for figure in given if figure.is_year]:
        month = [n for n, name in enumerate(_MONTHS, start=1) if re.search(rf"\b{name}", finding.answer.lower())][:1]
        day = [int(each) for each in re.findall(r"\b(\d{1,2})(?:st|nd|rd|th)?\b", finding.answer)][:1] if month else []
        shown = finding.answer if len(finding.answer) < 25 else years[0].text
        return _Side(task.subject, through, (years[0].value, *month, *day), "date", shown, chain)
    return _Side(task.subject, through, (given[0].value,), given[0].unit, finding.answer, chain)


def _verdict(question: str, sides: Sequence[_Side], language: str) -> str:
    asked = re.split(r"(?<=[a-z]{3})\. ", question)[-1]
    words = _FOR_DATES if sides[0].unit == "date" else _FOR_AMOUNTS
    direction = next(((word, up) for pattern, word, up in words if re.search(rf"\b(?:{pattern})\b", asked, re.I)), None)
    if direction is None:
        return ""
    word, larger_wins = direction
    precision = min(len(side.value) for side in sides)
    winner, *others = sorted(sides, key=lambda side: side.value[:precision], reverse=larger_wins)
    if winner.value[:precision] == others[0].value[:precision]:
        return ""
    if language != "en" or word in ("more", "less"):
        return (
            f" {'>' if larger_wins else '<'} ".join(f"{side.subject} ({side.shown})" for side in [winner, *others])
            + "."
        )
    word = f"{_event(sides[0].chain[-1].text)} {word}" if word in ("earlier", "later") else f"is {word}"
    if winner.through:
        rest = " and ".join(f"{side.through} ({side.shown}), for {side.subject}" for side in others)
        return f"{winner.subject}: {winner.through} ({winner.shown}) {word} than {rest}."
    return f"{winner.subject} ({winner.shown}) {word} than {' and '.join(f'{s.subject} ({s.shown})' for s in others)}."


def _event(statement: str) -> str:
    """The verb of a finding, such as "was born", for a verdict that reads as a sentence."""
    found = re.search(
        r"\b(?:was|were) (?:born|built|made|written|[a-z]+ed)\b|\b(?:died|opened|began|ended)\b", statement
    )
    return found[0] if found else "is"


def _arithmetic(question: str, sides: Sequence[_Side]) -> str:
    values = [side.value[0] for side in sides]
    listed = " and ".join(f"{side.subject} ({side.shown})" for side in sides)
    unit = "years" if sides[0].unit == "date" else sides[0].unit
    if _DIFFERENCE.search(question) and len(sides) == 2:
        by_year = ", counting calendar years" if sides[0].unit == "date" else ""
        return f"The difference is {abs(values[0] - values[1]):,.12g} {unit}".strip() + f" between {listed}{by_year}."
    if _SUM.search(question) and sides[0].unit != "date":
        return f"The total is {sum(values):,.12g} {unit}".strip() + f" for {listed}."
    return ""
