"""From findings to an outline: which to report, and under which headings."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import fmean, median

from delvegraph.checks import RunView
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.render import labels_for
from delvegraph.state import LEAD, Document, Finding, Outline, Section, State
from delvegraph.text import language_name, word_count
from delvegraph.tools import Model

from .drafting import WIDE, may_print, note_for, year_in
from .grouping import FEWEST, grouped, in_reading_order
from .weighing import Note, chosen

SHRINK = 0.74
"""About how long a written sentence is beside its quote."""
OPENING = 0.12
"""The share of the length that is left for the lead."""
IN_A_SECTION = 7
DATES = 10
SHARE = 0.9
"""Of the budgets. Headings must not take the last call from the builder."""

_Plan = tuple[str, list[tuple[str, list[Note]]]]
"""A title, and headings with their notes."""


def outline_of(run: RunView, notes: Sequence[Note], model: Model | None) -> Outline:
    """The answers, and the best notes that fit. With no model, those stand in one section. Raises Stop."""
    state, answers = (
        run.state,
        sorted(_answers(run.state, run.settings.model == "none"), key=lambda each: not each.concludes),
    )
    room = run.word_limit * (1 - OPENING) / SHRINK
    best = chosen(notes, answers, room)
    plan: _Plan = "", [("", in_reading_order(best))]
    if model and len(best) >= 2 * FEWEST - 1:
        scale = model.scale("findings_writer")
        with suppress(BadReply):
            own = scale >= WIDE and _arranged(chosen(notes, [], room * scale), len(best), run, model)
            plan = own or _named(grouped(best, min(12, max(2, round(len(best) / IN_A_SECTION)))), state, model)
    sections: dict[str, list[str]] = {}
    for heading, group in (each for each in plan[1] if each[1]):
        name = _printable(heading, state)
        weak = len(plan[1]) > 4 and group[0].finding.rank < median(note.finding.rank for note in best)
        if name or not weak:  # what is both weak and hard to name is seldom on the subject
            sections.setdefault(name or labels_for(state.language)["findings"], []).extend(n.finding.id for n in group)
    told = [id_ for ids in sections.values() for id_ in ids]
    timeline = _timeline([note for note in notes if note.finding.id not in told], run) if state.brief.timeline else []
    return Outline(
        chosen=[*(each.id for each in answers), *told, *timeline],
        weighed=[each.id for each in state.findings],
        title=_printable(plan[0], state, 24),
        sections=[Section(heading=name, findings=ids) for name, ids in sections.items()],
        timeline=timeline,
    )


def _answers(state: State, brief: bool) -> list[Finding]:
    """Each task's answer and then its links, or failing an answer the closest passages. A brief has both."""
    found = []
    for task in state.tasks:
        roles: tuple[str, ...]
        roles = ("answer", "link") if state.answer_of(task.id) or task.kind == "facet" else ("link", "note")
        roles = ("answer", "link", "note") if brief and task.kind == "fact" else roles
        found += [each for role in roles for each in state.findings_of(task.id) if each.role == role]
    return found


def _timeline(notes: Sequence[Note], run: RunView) -> list[str]:
    """The best note of each of the best years."""
    dated: dict[str, str] = {}
    for note in notes[: len(notes) * 2 // 3 + FEWEST]:
        if (year := year_in(note.finding.text)) and len(dated) < DATES and word_count(note.finding.text) <= 45:
            dated.setdefault(year, note.finding.id)
    return [dated[year] for year in sorted(dated)] if len(dated) > 2 else []


def _printable(name: str, state: State, words: int = 12) -> str:
    bare = (name if word_count(name) <= words else name.partition(":")[0]).strip(" .:#?")
    bare = bare if word_count(bare) <= words else ""  # a note, copied
    return bare[:1].upper() + bare[1:] if bare != LEAD and may_print(bare, state) else ""


def _named(groups: Sequence[list[Note]], state: State, model: Model) -> _Plan:
    """Code has grouped the notes. The model names and orders the groups, and can lose none."""
    place = {task.id: n for n, task in enumerate(state.tasks) if state.asks_for(task)}
    groups = sorted(groups, key=lambda group: -fmean(note.finding.rank for note in group))
    if len(place) > 2:  # the request names its parts, and so their order
        groups.sort(key=lambda group: median([place[n.finding.task] for n in group if n.finding.task in place] or [99]))
    lines = []
    for number, group in enumerate(groups, start=1):
        lines += [f"Group {number}:", *(f"- {note.finding.text[:150]}" for note in group[:6])]
    prompt = render("headings", lines, question=state.parts[0], language=language_name(state.language))
    reply = model.fill("findings_writer", replies.Headings, prompt, 60 + 30 * len(groups), share=SHARE)
    names = {each.group: each.heading for each in reversed(reply.sections) if 0 < each.group <= len(groups)}
    order = dict.fromkeys([*reversed(names), *range(1, len(groups) + 1)])
    return reply.title, [(names.get(number, ""), in_reading_order(groups[number - 1])) for number in order]


def _arranged(notes: Sequence[Note], count: int, run: RunView, model: Model) -> _Plan | None:
    """The model's own choice, grouping and order; or None if it is no outline."""
    documents: Mapping[str, Document] = run.documents
    lines = [f"{n}. {note_for(note.finding, documents, whole=True)}" for n, note in enumerate(notes, start=1)]
    asked = {"question": run.state.parts[0], "count": count, "language": language_name(run.state.language)}
    reply = model.fill("findings_writer", replies.Outline, render("outline", lines, **asked), 900, share=SHARE)
    unused = dict(enumerate(notes, start=1))
    groups = [(each.heading, [unused.pop(n) for n in each.notes if n in unused]) for each in reply.sections]
    sound = sum(len(group) > 1 for _, group in groups) > 1 and len(notes) - len(unused) <= 1.6 * count
    return (reply.title, groups) if sound else None
