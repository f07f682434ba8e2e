"""Naming what a run did not find, in words that no model made up."""

from collections.abc import Iterator, Sequence

from delvegraph.checks import BANK, SAME
from delvegraph.state import Claim, Gap, State, Step, Task, Verdict
from delvegraph.text import overlap

from .conclusions import compared_in, conclusion_of
from .drafting import EVIDENCE, may_print

UNVERIFIED = "Some sentences did not pass their checks"
INCOMPLETE = "This report may be incomplete"


def label(task: Task, state: State) -> str:
    """A task as the reader sees it: as planned, if that adds no word of the model's own."""
    own = task.column if task.column else task.question
    words = own if may_print(own, state) else _part(task.part, state)
    return f"{task.subject}: {words}" if task.subject and (task.column or words != own) else words


def _part(number: int, state: State) -> str:
    return state.parts[number] if number < len(state.parts) and may_print(state.parts[number], state) else state.asked


def gaps_of(state: State, claims: Sequence[Claim], trail: Sequence[Step], unmet: Sequence[Verdict]) -> list[Gap]:
    if not state.tasks:
        return [Gap(task=state.asked, reason="The run stopped before it was planned.")]
    gaps: dict[str, Gap] = {}
    for task in state.tasks:
        if not met(task, state, claims) and (state.asks_for(task) or state.stopped or not claims):
            name = _empty_cells(task, state, claims) if task.column else label(task, state)
            earlier = gaps.get(name) or Gap(task=name, reason=_reason(task, state, trail))
            queries = [query for query in state.entry(task.id).queries if may_print(query, state) and not task.only]
            gaps[name] = earlier.model_copy(update={"tried": list(dict.fromkeys([*earlier.tried, *queries]))})
    gaps |= {gap.task: gap for gap in _part_gaps(state, claims)}
    return [*gaps.values(), *_check_gaps(unmet)]


def _empty_cells(task: Task, state: State, claims: Sequence[Claim]) -> str:
    """One gap for a row, however many of its cells are empty."""
    row = [
        each for each in state.tasks if each.column and each.subject == task.subject and not met(each, state, claims)
    ]
    columns = dict.fromkeys(label(each, state).removeprefix(f"{task.subject}: ") for each in row)
    return f"{task.subject}: {', '.join(columns)}"


def _part_gaps(state: State, claims: Sequence[Claim]) -> Iterator[Gap]:
    for number in range(len(state.parts)):
        sides, conclusion = compared_in(state, number), conclusion_of(state, number)
        decided = conclusion is not None and any(claim.id == conclusion.id for claim in claims)
        if all(task.part != number for task in state.tasks):
            yield Gap(task=_part(number, state), reason="No task was planned for this.")
        elif sides and all(state.answer_of(task.id) for task in sides) and not decided:
            reason = "Each subject was looked up, but the findings do not decide between them."
            yield Gap(task=_part(number, state), reason=reason)


def _check_gaps(unmet: Sequence[Verdict]) -> Iterator[Gap]:
    """A check that yielded has not passed."""
    fired = {verdict.check for verdict in unmet}
    told = [(check.directive == "mend", check.unmet) for check in BANK if check.name in fired and check.unmet]
    if faults := [words for on_sentences, words in told if on_sentences]:
        yield Gap(task=UNVERIFIED, reason=" ".join([*faults, "Each was replaced by a quote or left out."]))
    yield from (Gap(task=INCOMPLETE, reason=words) for on_sentences, words in told if not on_sentences)


def met(task: Task, state: State, claims: Sequence[Claim]) -> bool:
    """A task counts as answered only if its answer is printed. A quote in a failed answer's place is none."""
    own = state.findings_of(task.id)
    if task.kind == "facet" or state.entry(task.id).status == "quoted":
        told = any(claim.task == task.id or overlap(each.text, claim.text) >= SAME for claim in claims for each in own)
        return told or bool(own and state.brief.words)
    printed = {claim.text for claim in claims if claim.section != EVIDENCE or task.subject}
    return any(each.role == "answer" and each.text in printed for each in own)


def _reason(task: Task, state: State, trail: Sequence[Step]) -> str:
    entry = state.entry(task.id)
    if state.stopped and (entry.status != "gap" or state.stopped.kind == "model"):
        return f"The run stopped before this was {'settled' if entry.tries else 'researched'}."
    if not entry.tries:
        return "It was not researched."
    if entry.status == "answered":
        return "What was found did not pass the checks, or only repeats other sections."
    if count := len({*entry.sources, *state.known}):
        read = "1 source was read" if count == 1 else f"{count} sources were read"
        refused = f"{entry.rejected} proposed {'answer was' if entry.rejected == 1 else 'answers were'} refused"
        if task.kind == "facet":
            return f"{read}, and nothing in {'it' if count == 1 else 'them'} bears on this."
        return f"{read}, and no answer was {f'verified: {refused}' if entry.rejected else 'found'}."
    troubles = [step for step in trail if step.task == task.id and step.outcome in ("blocked", "failed", "skipped")]
    if troubles:
        return f"No source could be read: {troubles[-1].detail or troubles[-1].outcome}"
    return "The searches found nothing."
