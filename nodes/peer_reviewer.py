"""The peer reviewer: a fresh context that flags sentences by number. It reads each artifact once."""

from collections.abc import Sequence

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.writing.drafting import arranged, as_claim
from delvegraph.state import LEAD, Claim, Finding, Rejection, State, Task, Update
from delvegraph.tools import Model


def peer_reviewer(state: State, *, model: Model) -> Update:
    if state.draft is None:
        return {**_review_findings(state, model), "reviewed": [*state.reviewed, "findings"]}
    return {**_review_report(state.draft, state, model), "reviewed": [*state.reviewed, "report"]}


def _review_findings(state: State, model: Model) -> Update:
    """What is off the question leaves the outline, and stays in findings.md."""
    if state.outline is None:
        return {}
    flagged = _flags(state.outlined(), state, model)
    chosen = [id_ for id_ in state.outline.chosen if flagged.get(id_) != "off_question"]
    return {"outline": state.outline.keeping(chosen)}


def _review_report(draft: Sequence[Claim], state: State, model: Model) -> Update:
    """The one correction of a report: a flagged sentence gives way to its source's own words."""
    quotes = {finding.id: as_claim(finding, state) for finding in state.outlined()}
    flagged = _flags([claim for claim in draft if claim.basis in quotes and claim.section != LEAD], state, model)
    rejected = [
        Rejection(text=claim.text, check="peer_reviewer", reason=flagged[claim.id], task=claim.task)
        for claim in draft
        if claim.id in flagged
    ]
    corrected = [quotes[claim.basis] if claim.id in flagged else claim for claim in draft]
    return {"draft": arranged(corrected, state), "rejected": [*state.rejected, *rejected]}


def _flags(items: Sequence[Claim | Finding], state: State, model: Model) -> dict[str, str]:
    """By id, what is wrong. Answers to fact tasks are not reviewed: they are short, and code has checked them."""
    flagged: dict[str, str] = {}
    for task in state.tasks:
        if task.kind == "facet":
            flagged |= _review(task, [item for item in items if item.task == task.id], model)
    return flagged


def _review(task: Task, items: Sequence[Claim | Finding], model: Model) -> dict[str, str]:
    """A reviewer may flag a third of a section at most, so it cannot empty one."""
    most = len(items) // 3
    if not most:
        return {}
    prompt = render("peer_reviewer", [f"{n}. {item.text}" for n, item in enumerate(items, 1)], question=task.question)
    try:
        flags = model.fill("peer_reviewer", replies.Review, prompt, 100, task=task.id).flags
    except BadReply:
        return {}
    return {items[flag.number - 1].id: flag.problem for flag in [f for f in flags if 0 < f.number <= len(items)][:most]}
