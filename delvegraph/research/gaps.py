"""Naming what a run did not find."""

from collections.abc import Iterator, Sequence

from delvegraph.checks import BANK, RunView, met, owed, printable
from delvegraph.state import Gap, State, Step, Task, Verdict

from .gating import may_show, premises

UNVERIFIED = "Some sentences did not pass their checks"
INCOMPLETE = "This report may be incomplete"


def known_to(run: RunView) -> str:
    """What a task or a gap may be worded from."""
    state = run.state
    places = [*state.pinned, *(each for task in state.tasks for each in state.findings_of(task.id)[:5])]
    read = (run.documents[each.source].text[each.start : each.end] for each in places if each.source in run.documents)
    return "\n".join([premises(state), *(reply for _, reply in state.thread), *read, *(c.text for c in run.claims)])


def label(task: Task, state: State, known: str) -> str:
    """A task as the reader sees it: as planned, unless that would print a model's invention."""
    return task.question if task.typed or may_show(task.question, known, state) else state.brief.message


def gaps_of(run: RunView, trail: Sequence[Step], unmet: Sequence[Verdict], dropped: int) -> list[Gap]:
    """`run` holds only what is published."""
    state, known = run.state, known_to(run)
    if not state.tasks:
        return [Gap(task=state.asked[:600], reason="The run stopped before it was planned.")]
    gaps: dict[str, Gap] = {}
    for task in state.tasks:
        entry = state.entry(task.id)
        if entry.unread:
            more = f" and {len(entry.unread) - 20} more" if entry.unread[20:] else ""
            reason = f"Not read: {', '.join(entry.unread[:20])}{more}."
            gaps[INCOMPLETE] = Gap(task=INCOMPLETE, reason=reason)
        if not met(task, run) and (entry.missing or owed(task, state) or state.stopped or not run.written):
            names = [each for each in entry.missing if run.written and may_show(each, known, state)]
            tried = [query for query in entry.queries if printable(query, known, state.language)]
            for name in names or [label(task, state, known)]:
                gaps.setdefault(name, Gap(task=name, reason=_reason(task, state, trail), tried=tried))
    if dropped:
        count = "One was" if dropped == 1 else f"{dropped} were"
        gaps[UNVERIFIED] = Gap(task=UNVERIFIED, reason=f"{count} left out.")
    unwritten = [Gap(task=INCOMPLETE, reason=state.lacking)] * bool(state.lacking)
    return [*gaps.values(), *unwritten, *_check_gaps(unmet)]


def _check_gaps(unmet: Sequence[Verdict]) -> Iterator[Gap]:
    """A check that yielded has not passed."""
    fired = {verdict.check for verdict in unmet}
    yield from (Gap(task=INCOMPLETE, reason=check.unmet) for check in BANK if check.name in fired and check.unmet)


def _reason(task: Task, state: State, trail: Sequence[Step]) -> str:
    entry = state.entry(task.id)
    if state.stopped and entry.status != "gap":
        return f"The run stopped before this was {'settled' if entry.tries else 'researched'}."
    if not entry.tries:
        return "It was not researched."
    if entry.unqueried:
        return "The model wrote no query that could be used."
    if count := len({*entry.sources, *state.known}):
        refused = not entry.missing and bool(state.rejected)
        searched = "1 source was" if count == 1 else f"{count} sources were"
        return f"{searched} searched, and no answer was {'verified' if refused else 'found'}."
    troubles = [step for step in trail if step.task == task.id and step.outcome in ("blocked", "failed", "skipped")]
    if troubles:
        return f"No source could be read: {troubles[-1].detail or troubles[-1].outcome}"
    return "The searches found nothing."
