"""The plan for a report: its facets, its table, and what the user asked of its form."""

from contextlib import suppress
from dataclasses import dataclass

from delvegraph.checks import ruled_out
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.settings import Settings
from delvegraph.state import Brief, State, Task
from delvegraph.text import fold, overlap, terms
from delvegraph.tools import Model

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
    planned = " ".join(survey.searches)
    excluded = [each for each in subjects_in(survey.leave_out, request) if overlap(request, each) < 0.5]
    excluded = [each for each in excluded if not ruled_out(planned, [each]) or request.rfind(each) > len(request) / 2]
    searches = {fold(each): each for each in survey.searches if terms(each) and not ruled_out(each, excluded)}
    questions = dict.fromkeys([request, *list(searches.values())[: FACETS[settings.depth]]])
    facets = [Task(id=f"f{n}", kind="facet", wants="report", question=each) for n, each in enumerate(questions)]
    cells = _cells(request, survey.table, state, model) if survey.table in ("subjects", "documents") else []
    brief = Brief(
        words=_words(survey.length, model) if subjects_in([survey.length], request) else 0,
        reader="".join(subjects_in([survey.reader], request)),
        timeline=survey.table == "timeline",
    )
    return ReportPlan([*facets, *cells], excluded, brief)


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
            question=about("this document" if url else subject, column.ask),
            wants="explanation",
            subject=subject,
            column=column.heading.strip() or column.ask,
            only=[url] if url else [],
        )
        for row, (subject, url) in enumerate(subjects if len(subjects) > 1 else [], start=1)
        for number, column in enumerate(plan.columns, start=1)
        if terms(column.ask)
    ]
