"""Naming what a run did not find, in words that no model made up."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from delvegraph.checks import BANK
from delvegraph.research.planning.question import own_words, printable
from delvegraph.research.writing.conclusions import conclusion_of
from delvegraph.state import BRIDGE, Claim, Gap, State, Step, Task, Verdict
from delvegraph.text import terms

UNVERIFIED = "Some sentences did not pass their checks"
INCOMPLETE = "This report may be incomplete"


def label(task: Task, state: State) -> str:
    """A task as the reader sees it: as planned, if that adds no word of the model's own."""
    asked = state.entry(task.id).asked
    if (asked or BRIDGE not in task.question) and _safe(asked or task.question, state):
        return asked or task.question
    part = _part(task.part, state)
    if task.kind == "facet":
        return own_words(task.question, part)
    return f"{task.subject}: {part}" if _safe(task.subject, state) else part


def _part(number: int, state: State) -> str:
    """A follow-up's parts are worded by the model."""
    safe = number < len(state.parts) and (state.parts[number] in state.asked or _safe(state.parts[number], state))
    return state.parts[number] if safe else state.asked


def _safe(text: str, state: State) -> bool:
    vocabulary = {term for finding in state.findings for span in finding.spans for term in _terms(span.quote)}
    answers = [finding.answer for finding in state.findings if _terms(finding.answer) <= vocabulary]
    reviewed = [task.question for task in state.tasks if task.id.startswith("u")]  # typed by the user
    return printable(text, " ".join([state.asked, state.earlier, *reviewed, *answers]), vocabulary)


@lru_cache(maxsize=2048)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def gaps_of(state: State, claims: Sequence[Claim], trail: Sequence[Step], unmet: Sequence[Verdict]) -> list[Gap]:
    if not state.tasks:
        return [Gap(task=state.asked, reason="The run stopped before it was planned.")]
    gaps: dict[str, Gap] = {}
    for task in state.tasks:
        if not met(task, state, claims) and not _waits_in_vain(task, state):
            name = label(task, state)
            earlier = gaps.get(name) or Gap(task=name, reason=_reason(task, state, trail))
            queries = [query for query in state.entry(task.id).queries if _safe(query, state)]
            gaps[name] = earlier.model_copy(update={"tried": list(dict.fromkeys([*earlier.tried, *queries]))})
    gaps |= {gap.task: gap for gap in _part_gaps(state, claims)}
    return [*gaps.values(), *_check_gaps(unmet)]


def _part_gaps(state: State, claims: Sequence[Claim]) -> Iterator[Gap]:
    for number in range(len(state.parts)):
        ends, conclusion = state.last_links(number), conclusion_of(state, number)
        decided = conclusion is not None and any(claim.id == conclusion.id for claim in claims)
        if not ends:
            yield Gap(task=_part(number, state), reason="No task was planned for this.")
        elif any(task.compares for task in ends) and state.settled(number) and not decided:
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
    own = [claim for claim in claims if claim.task == task.id]
    if task.kind == "facet" or state.entry(task.id).status == "quoted":
        return bool(own)
    if (answer := state.answer_of(task.id)) is None:
        return state.settled(task.part)
    alike = [claim for claim in claims if claim.text == answer.text]  # one sentence may answer two tasks
    return any(claim.support != "quoted" for claim in own + alike) or (answer.support == "quoted" and bool(alike))


def _waits_in_vain(task: Task, state: State) -> bool:
    """A link behind a broken one is no gap of its own, unless it is the last of its part."""
    return (
        bool(task.after)
        and not state.answer_of(task.after)
        and (bool(task.subject) or task not in state.last_links(task.part))
    )


def _reason(task: Task, state: State, trail: Sequence[Step]) -> str:
    entry = state.entry(task.id)
    if state.stopped and entry.status != "gap":
        return f"The run stopped before this was {'settled' if entry.tries else 'researched'}."
    if not entry.tries:
        return "It depends on a fact that was not found." if task.after else "It was not researched."
    if entry.status == "answered":
        return "What was found did not pass the checks, or only repeats other sections."
    if count := len({*entry.sources, *state.known}):
        read = "1 source was read" if count == 1 else f"{count} sources were read"
        refused = f"{entry.rejected} proposed {'answer was' if entry.rejected == 1 else 'answers were'} refused"
        return f"{read}, and no answer was {f'verified: {refused}' if entry.rejected else 'found'}."
    troubles = [step for step in trail if step.task == task.id and step.outcome in ("blocked", "failed", "skipped")]
    if troubles:
        return f"No source could be read: {troubles[-1].detail or troubles[-1].outcome}"
    return "The searches found nothing."
