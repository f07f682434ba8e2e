"""The plan for a report: its facets, its table, and what the user asked of its form."""

from contextlib import suppress
from dataclasses import dataclass

from delvegraph.checks import ruled_out
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.settings import Settings
from delvegraph.state import Brief, State, Task
from delvegraph.text import fold, overlap, sentences, terms
from delvegraph.tools import Model

from .message import is_question
from .questions import about, subjects_in

FACETS = {"quick": 3, "standard": 6, "deep": 12}
_DEEP = "\nGive ten searches."


@dataclass(frozen=True)
class ReportPlan:
    tasks: list[Task]
    excluded: list[str]
    brief: Brief


def report_plan(request: str, state: State, settings: Settings, model: Model) -> ReportPlan:
    """The request itself is always a facet. Exclusions, length and reader count only in the user's own words."""
    survey = replies.Survey(searches=[], leave_out=[], length="", reader="", table="none")
    with suppress(BadReply):
        prompt = render("survey", question=request + _DEEP * (settings.depth == "deep"))
        survey = model.fill("planner", replies.Survey, prompt, 350)
    excluded = [each for each in subjects_in(survey.leave_out, request) if _is_ruled_out(each, request)]
    searches = {fold(each): each for each in survey.searches if terms(each) and not ruled_out(each, excluded)}
    questions = dict.fromkeys([request, *list(searches.values())[: FACETS[settings.depth]]])
    facets = [
        Task(id=f"f{n}", kind="facet", wants="report", question=each, broad=not n) for n, each in enumerate(questions)
    ]
    cells = _cells(request, survey.table, state, model) if survey.table in ("subjects", "documents") else []
    brief = Brief(
        words=_words(survey.length, model) if subjects_in([survey.length], request) else 0,
        reader="".join(subjects_in([survey.reader], request)),
        timeline=survey.table == "timeline",
    )
    return ReportPlan([*facets, *cells], excluded, brief)


def _is_ruled_out(topic: str, request: str) -> bool:
    """A small model also names a question's premise, or its very subject. Those stand early in a sentence that asks."""
    home = max(reversed(sentences(request)), key=lambda sentence: overlap(topic, sentence))
    early = overlap(topic, request[: len(request) // 2]) > 0.5
    return overlap(request, topic) < 0.5 and not (early and (is_question(home) or request.startswith(home)))


def _words(length: str, model: Model) -> int:
    try:
        return min(10_000, max(40, model.fill("planner", replies.Length, render("length", length=length), 16).words))
    except BadReply:
        return 0


def _cells(request: str, rows: str, state: State, model: Model) -> list[Task]:
    """A task for each cell: subjects by aspects, or every document in turn."""
    try:
        plan = model.fill("planner", replies.TablePlan, render("table", question=request), 250)
    except BadReply:
        return []
    subjects = [(subject, "") for subject in subjects_in(plan.subjects, request)]
    if rows == "documents" and state.collection:
        subjects = [(title, url) for url, title in state.collection.items() if url in state.named or not state.named]
    return [
        Task(
            id=f"c{row}.{number}",
            question=about("it" if url else subject, column.ask),
            wants="explanation",
            subject=subject,
            column=column.heading.strip() or column.ask,
            only=[url] if url else [],
        )
        for row, (subject, url) in enumerate(subjects if len(subjects) > 1 else [], start=1)
        for number, column in enumerate(plan.columns, start=1)
        if terms(column.ask)
    ]
