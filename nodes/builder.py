"""The builder: one call for each facet, from that facet's findings alone, then the lead."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.research.roles import Emit, Judged, Read
from delvegraph.research.writing.drafting import arranged, as_claim, attributed, note_for
from delvegraph.settings import Settings
from delvegraph.state import LEAD, Claim, Document, Event, Finding, State, Task, Update
from delvegraph.text import language_name, overlap, sentences, word_count
from delvegraph.tools import Model

CLOSER = " Stay close to each note's own words."
"""What makes a rebuild another try, rather than the same call again."""


class Section(BaseModel):
    sentences: list[str] = Field(max_length=24)


def builder(state: State, *, settings: Settings, model: Model, read: Read, judged: Judged, emit: Emit) -> Update:
    outlined = state.outlined()
    documents = read(span.source for finding in outlined for span in finding.spans)
    neglected = {problem.target for problem in state.verdict.problems} if state.verdict and state.draft else None
    claims = list(state.draft or [])
    wanted = [finding for finding in outlined if neglected is None or finding.task in neglected]
    facets = [task for task in state.tasks if task.kind == "facet" and model and judged(state.language)]
    claims += [as_claim(finding, state) for finding in wanted if finding.task not in {task.id for task in facets}]
    groups = [[task] for task in facets] if settings.on("per_facet") else [facets]
    for group in groups:
        if notes := [finding for finding in wanted if finding.task in {task.id for task in group}]:
            emit(Event(kind="stage", text="writing", task=group[0].id))
            closer = bool(state.rebuilds) or neglected is not None
            claims += _section(group, notes, state, model, documents, closer)
    if len({finding.task for finding in outlined}) > 1 and facets and neglected is None and settings.style != "answer":
        claims = _opened_by(_lead(state, model, documents), claims)
    return {"draft": arranged(claims, state), "verdict": None}


def rebuild(state: State) -> Update:
    """Throw the report away, for the builder to write again from the findings."""
    return {"draft": None, "verdict": None, "rebuilds": state.rebuilds + 1}


def _section(
    tasks: Sequence[Task],
    notes: list[Finding],
    state: State,
    model: Model,
    documents: Mapping[str, Document],
    closer: bool,
) -> list[Claim]:
    prompt = render(
        "builder",
        [f"{n}. {note_for(note, documents)}" for n, note in enumerate(notes, start=1)],
        question=tasks[0].question if len(tasks) == 1 else state.parts[0],
        count=len(notes),
        language=language_name(state.language),
        advice=CLOSER if closer else "",
    )
    room = min(1800, 60 + 2 * sum(word_count(note.text) for note in notes))
    try:
        written = model.fill("builder", Section, prompt, room, task=tasks[0].id).sentences
    except BadReply as bad:  # prose where a schema was asked for is checked like any draft
        written = [] if bad.text.lstrip().startswith(("{", "[")) else sentences(bad.text)[: len(notes)]
    homes = {note.id: as_claim(note, state) for note in notes}
    claims = [
        attributed(sentence, notes, _number(text, place), homes[notes[0].id], documents)
        for place, text in enumerate(written)
        for sentence in statements_of(text)
    ]
    return [claim.model_copy(update={"section": homes[claim.basis].section}) for claim in claims] or list(
        homes.values()
    )


def _lead(state: State, model: Model, documents: Mapping[str, Document]) -> list[Claim]:
    ranked = sorted(state.outlined(), key=lambda finding: -finding.rank)
    notes = list({finding.task: finding for finding in reversed(ranked)}.values())[:6]
    prompt = render(
        "lead", [note.text for note in notes], question=state.parts[0], language=language_name(state.language)
    )
    try:
        written = model.fill("builder", Section, prompt, 160).sentences[:2]
    except BadReply:
        return []
    like = as_claim(notes[0], state).model_copy(update={"section": LEAD})
    claims = [attributed(sentence, notes, -1, like, documents) for text in written for sentence in statements_of(text)]
    return [claim.model_copy(update={"basis": ""}) for claim in claims[:2]]


def _opened_by(lead: list[Claim], body: list[Claim]) -> list[Claim]:
    """A sentence of the body that the lead only repeats gives way to it, unless its facet has little else."""
    for opening in lead:
        twins = [each for each in body if each.section != LEAD and overlap(each.text, opening.text) > 0.7]
        if twins and sum(each.task == twins[0].task for each in body) > 2:
            body = [each for each in body if each is not twins[0]]
            opening = opening.model_copy(update={"basis": twins[0].basis})
        body = [*body, opening]
    return body


def _number(text: str, place: int) -> int:
    """The note that a sentence says it restates, counted from 0."""
    return int(said[1]) - 1 if (said := re.match(r"\s*(\d{1,2})[.)]\s", text)) else place


def statements_of(text: str) -> list[str]:
    """Sentences without the numbers and tags that a model copies from its notes."""
    bare = (
        re.sub(r"^\W*(?:\d{1,2}[.)]\s+)?(?:\[[^\]]*\]\s*)?(?=[\"“(]?\w)", "", text.strip())
        if re.match(r"[-*\d\[]", text)
        else text
    )
    return [sentence for sentence in sentences(" ".join(bare.split())) if word_count(sentence) >= 3]
