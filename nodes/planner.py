"""The planner: turns the question into tasks, and on a replan fills the gap that a check has named."""

from contextlib import suppress

from pydantic import BaseModel, Field

from delvegraph.checks import ruled_out
from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.research.planning.cues import asks_for_fact, is_nested, is_open, may_compare, wants_papers
from delvegraph.research.planning.plan_rules import (
    MAX_FACETS,
    Chain,
    Comparison,
    Facets,
    Kind,
    chain_tasks,
    comparison_tasks,
    facet_tasks,
)
from delvegraph.research.planning.question import clauses_of, invents, keywords, parts_of, printable, split_exclusions
from delvegraph.research.roles import Emit, Read
from delvegraph.settings import Settings
from delvegraph.state import BRIDGE, Entry, Event, State, Task, Update
from delvegraph.text import language_name, overlap
from delvegraph.tools import Model

MAX_PARTS = 8


class Rewritten(BaseModel):
    question: str


class Translation(BaseModel):
    lines: list[str] = Field(max_length=24)


class Queries(BaseModel):
    queries: list[str] = Field(max_length=2)


class Perspective(BaseModel):
    reader: str
    question: str
    heading: str


class Perspectives(BaseModel):
    perspectives: list[Perspective] = Field(max_length=3)


def planner(state: State, *, settings: Settings, model: Model, read: Read, emit: Emit) -> Update:
    if not state.parts:
        update = _first_plan(state, settings, model)
    elif state.verdict:
        update = _replan(state, model)
    else:
        update = {"tasks": [*state.tasks, *_perspectives(state, model, read)]}
    emit(Event(kind="plan", data={"tasks": [task.model_dump() for task in update["tasks"]]}))
    return {**update, "rounds": state.rounds + 1, "verdict": None}


def _first_plan(state: State, settings: Settings, model: Model) -> Update:
    question = _standing_alone(split_exclusions(state.asked)[0], state.earlier, model)
    parts = parts_of(question)
    parts[MAX_PARTS - 1 :] = [" ".join(parts[MAX_PARTS - 1 :])] if parts[MAX_PARTS:] else parts[MAX_PARTS - 1 :]
    english = parts if state.language == "en" else _translate(parts, "en", model)
    whole = " ".join(english)
    if is_open(whole) or any(_is_survey(part, model) for part in english):
        parts, english = [question], [whole]
        tasks = facet_tasks(_facets(whole, model), whole, state.excluded, MAX_FACETS[settings.depth])
    else:
        tasks = [task for number, part in enumerate(english) for task in _fact_tasks(part, number, model)]
    if state.language != "en":
        tasks = _in_own_language(tasks, dict(zip(english, parts, strict=True)), state.language, model)
    only_papers = not (settings.backends() or settings.docs) or settings.style == "academic" or settings.scholar
    papers = {task.id: bool(only_papers) or wants_papers(f"{whole} {task.question}") for task in tasks}
    tasks = [task.model_copy(update={"papers": papers[task.id] and bool(settings.scholars())}) for task in tasks]
    return {"parts": parts, "tasks": tasks}


def _standing_alone(question: str, earlier: str, model: Model) -> str:
    if earlier:
        with suppress(BadReply):
            prompt = render("follow_up", earlier=earlier, question=question)
            rewritten = model.fill("planner", Rewritten, prompt, 120).question
            if overlap(question, rewritten) > 0.6 and printable(rewritten, f"{earlier} {question}"):
                return rewritten
    return question


def _is_survey(part: str, model: Model) -> bool:
    if asks_for_fact(part) and len(clauses_of(part)) <= 3:
        return False
    try:
        return model.fill("planner", Kind, render("planner", question=part), 20).kind == "survey"
    except BadReply:
        return len(clauses_of(part)) > 3 or part.lower().startswith("how")


def _fact_tasks(part: str, number: int, model: Model) -> list[Task]:
    """A small model cannot choose among plans, so the wording chooses, and the model fills one in."""
    with suppress(BadReply):
        if may_compare(part):
            reply = model.fill("planner", Comparison, render("comparison", question=part), 120)
            if tasks := comparison_tasks(reply, part, number):
                return tasks
    return [Task(id=f"t{number + 1}", question=part, part=number, nested=is_nested(part))]


def _chain(part: str, number: int, model: Model) -> list[Task]:
    try:
        return chain_tasks(model.fill("planner", Chain, render("chain", question=part), 120), part, number)
    except BadReply:
        return []


def _facets(question: str, model: Model) -> Facets:
    try:
        return model.fill("planner", Facets, render("facets", question=question), 450)
    except BadReply:
        return Facets(subjects=[], facets=[])


def _translate(lines: list[str], language: str, model: Model) -> list[str]:
    """The lines in another language, or as they are when the model loses one."""
    with suppress(BadReply):
        prompt = render("translate", lines, language=language_name(language))
        translated = model.fill("planner", Translation, prompt, 60 + sum(map(len, lines))).lines
        if len(translated) == len(lines):
            return [
                new if new.count(BRIDGE) == old.count(BRIDGE) else old
                for old, new in zip(lines, translated, strict=True)
            ]
    return lines


def _in_own_language(tasks: list[Task], known: dict[str, str], language: str, model: Model) -> list[Task]:
    """Small models plan best in English. The tasks keep that wording too, to search in both."""
    for texts in ([task.question for task in tasks], [task.heading for task in tasks]):
        if lines := [text for text in dict.fromkeys(texts) if text and text not in known]:
            known |= dict(zip(lines, _translate(lines, language, model), strict=True))
    return [
        task.model_copy(
            update={"english": task.question, "question": known[task.question], "heading": known.get(task.heading, "")}
        )
        for task in tasks
    ]


def _replan(state: State, model: Model) -> Update:
    """Only what the verdict names may change."""
    targets = {problem.target for problem in state.verdict.problems} if state.verdict else set()
    if state.verdict and state.verdict.check == "untracked_delegation":
        return {
            "tasks": [task for task in state.tasks if task.id not in targets],
            "ledger": {task: entry for task, entry in state.ledger.items() if task not in targets},
            "findings": [finding for finding in state.findings if finding.task not in targets],
        }
    tasks, ledger = [], dict(state.ledger)
    for task in state.tasks:
        if task.id in targets:
            entry = state.entry(task.id)
            task = task.model_copy(update={"other_words": _other_words(entry, model)})
            ledger[task.id] = entry.model_copy(update={"status": "pending"})
        tasks.append(task)
    for number, part in enumerate(state.parts):
        if f"part {number}" in targets:
            tasks += _for_part(part, number, state, model)
    return {"tasks": tasks, "ledger": ledger}


def _for_part(part: str, number: int, state: State, model: Model) -> list[Task]:
    """A part that was looked up whole in vain is split into a chain. One with no task at all is looked up whole."""
    if not any(task.part == number for task in state.tasks):
        return [Task(id=f"t{number + 1}.all", question=part, part=number, nested=is_nested(part))]
    return _chain(part, number, model)


def _other_words(entry: Entry, model: Model) -> list[str]:
    queries = []
    with suppress(BadReply):
        queries = model.fill("planner", Queries, render("replan", entry.queries, question=entry.asked), 80).queries
    return [query for query in queries if query.strip() and not invents(query, entry.asked)] or [keywords(entry.asked)]


def _perspectives(state: State, model: Model, read: Read) -> list[Task]:
    """Further facets for a deep run, seeded by the headings of the web pages read so far, never of the user's files."""
    documents = read(id_ for entry in state.ledger.values() for id_ in entry.sources[:2]).values()
    public = [document for document in documents if document.source.kind in ("web", "academic")]
    headings = list(dict.fromkeys(part.heading for document in public for part in document.parts if part.heading))[:40]
    planned = " ".join(task.question for task in state.tasks)
    try:
        prompt = render("perspectives", headings, question=state.parts[0], planned=planned)
        views = model.fill("planner", Perspectives, prompt, 300).perspectives
    except BadReply:
        return []
    return [
        Task(id=f"p{n}", kind="facet", question=view.question, heading=view.heading, papers=state.tasks[0].papers)
        for n, view in enumerate(views, start=1)
        if not invents(view.question, " ".join([state.asked, planned, *headings]))
        and not ruled_out(view.question, state.excluded)
        and all(overlap(view.question, task.question) < 0.9 for task in state.tasks)
    ]
