"""From findings to an outline: which to report, and under which headings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import combinations
from statistics import fmean, pstdev

from delvegraph.checks import SAME, RunView, figures
from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.render import labels_for
from delvegraph.state import LEAD, Document, Finding, Outline, Section, State
from delvegraph.text import language_name, overlap, word_count
from delvegraph.tools import Model, Ranks
from delvegraph.verify.verifier import Verifier

from .drafting import may_print, year_in

SHRINK = 0.85
"""About how long a written sentence is beside its quote."""
OPENING = 0.1
"""The share of the length that is left for the lead."""
FEW = 4
"""Notes that need no headings."""
DATES = 10
SHARE = 0.9
"""Of the budgets. Headings must not take the last call from the builder."""


def plain_outline(run: RunView) -> Outline:
    """What code can settle alone: the answers, and the best notes that fit, in one section."""
    state = run.state
    backed = [each for each in state.findings if each.spans and all(map(run.stored, each.spans))]
    state = state.model_copy(update={"findings": backed})
    answers = sorted(_answers(state), key=lambda each: not each.concludes)
    room = run.word_limit * (1 - OPENING) - sum(word_count(each.text) for each in answers if not _is_cell(each, state))
    notes = _notes(state, answers, room / SHRINK)
    dated = {year_in(each.text): each for each in reversed(_notes(state, [*answers, *notes], 10**4))}
    years = sorted(filter(None, dated)) if state.brief.timeline else []
    timeline = [dated[year].id for year in years[:: -(-len(years) // DATES)]] if len(years) > 2 else []
    heading = labels_for(state.language)["findings"]
    return Outline(
        chosen=[*(each.id for each in [*answers, *notes]), *timeline],
        weighed=[each.id for each in backed],
        sections=[Section(heading=heading, findings=[each.id for each in _in_reading_order(notes)])] * bool(notes),
        timeline=timeline,
    )


def _is_cell(finding: Finding, state: State) -> bool:
    return bool((task := state.task(finding.task)) and task.column)


def _answers(state: State) -> list[Finding]:
    """Each task's answer and then its links, or failing an answer the closest passages."""
    chosen = []
    for task in (task for task in state.tasks if task.kind == "fact"):
        own = state.findings_of(task.id)
        roles = ("answer", "link") if state.answer_of(task.id) else ("link", "note")
        chosen += [each for role in roles for each in own if each.role == role]
    return chosen


def _notes(state: State, said: Sequence[Finding], room: float) -> list[Finding]:
    """The facets take turns, best note first, until the report is full. A source that is cited often must wait."""
    queues = [state.findings_of(task.id) for task in state.tasks if task.kind == "facet"]
    picked: list[Finding] = []
    cited: Counter[str] = Counter()
    texts = [each.text for each in said]
    while any(queues):
        for queue in queues:
            queue[:] = [each for each in queue if all(overlap(each.text, text) < SAME for text in texts)]
            if queue:
                queue.remove(best := max(queue, key=lambda each: each.rank - 0.05 * cited[each.spans[0].source]))
                if word_count(best.text) <= room or not picked:
                    picked.append(best)
                    texts.append(best.text)
                    cited[best.spans[0].source] += 1
                    room -= word_count(best.text)
    return picked


def _in_reading_order(notes: Sequence[Finding]) -> list[Finding]:
    """Source by source, the best source first, each in its own order: its author has already made it flow."""
    sources = list(dict.fromkeys(each.spans[0].source for each in notes))
    return sorted(notes, key=lambda each: (sources.index(each.spans[0].source), each.spans[0].start))


def with_headings(
    outline: Outline, state: State, documents: Mapping[str, Document], model: Model, ranker: Ranks
) -> Outline:
    """The model names and orders the topics that it sees in the notes. The ranker puts each note under one."""
    ids = outline.sections[0].findings if outline.sections else []
    notes = [each for id_ in outline.chosen if id_ in ids for each in state.findings if each.id == id_]
    if len(notes) <= FEW:
        return outline
    plan = replies.Headings(title="", headings=[task.question for task in state.tasks if task.kind == "facet"][1:])
    count = min(12, max(2, round(len(notes) / 6.5)))
    with suppress(BadReply):
        lines = [f"- {each.text[: int(130 * model.scale('findings_writer'))]}" for each in notes]
        asked = {"question": state.parts[0], "count": count, "language": language_name(state.language)}
        plan = model.fill("findings_writer", replies.Headings, render("outline", lines, **asked), 200, share=SHARE)
    bare = (each.strip(" .:#?") for each in plan.headings)
    headings = [each[:1].upper() + each[1:] for each in dict.fromkeys(bare) if each != LEAD and may_print(each, state)]
    title = plan.title.strip(" .#") if may_print(plan.title, state) else ""
    if len(headings) < 2:
        return outline.model_copy(update={"title": title})
    fits = {heading: _fits(heading, notes, state, documents, ranker) for heading in headings[: count + 1]}
    while min(map(len, (groups := _grouped(notes, fits)).values())) < 2 and len(fits) > 1:
        del fits[min(groups, key=lambda heading: len(groups[heading]))]
    sections = [
        Section(heading=name, findings=[each.id for each in _in_reading_order(own)]) for name, own in groups.items()
    ]
    return outline.model_copy(update={"title": title, "sections": sections})


def _fits(
    heading: str, notes: Sequence[Finding], state: State, documents: Mapping[str, Document], ranker: Ranks
) -> list[float]:
    """How well each note suits a heading, beside the other notes. Raw scores for two headings cannot be compared."""
    parts = [documents[each.spans[0].source].part_at(each.spans[0].start) for each in notes]
    texts = [f"{part.heading if part else ''}. {each.text}" for part, each in zip(parts, notes, strict=True)]
    scores = ranker.score(heading, texts, multilingual=state.language != "en")
    mean, spread = fmean(scores), pstdev(scores) or 1
    return [(score - mean) / spread for score in scores]


def _grouped(notes: Sequence[Finding], fits: Mapping[str, list[float]]) -> dict[str, list[Finding]]:
    """Neighbours in one source pull each other along, so that a passage is not torn apart."""
    groups: dict[str, list[Finding]] = {heading: [] for heading in fits}
    for n, note in enumerate(notes):
        own = note.spans[0]
        near = [
            m
            for m, each in enumerate(notes)
            if each.spans[0].source == own.source and abs(each.spans[0].start - own.start) < 500
        ]
        groups[max(fits, key=lambda name: fits[name][n] + fmean(fits[name][m] for m in near))].append(note)
    return groups


def with_conflicts(findings: Sequence[Finding], outline: Outline, verifier: Verifier) -> list[Finding]:
    """Notes of two sources that say nearly the same, with other figures, and each deny the other."""
    notes = [each for each in findings if each.role == "note" and each.support == "quoted" and figures(each.text)]
    rivals: dict[str, str] = {}
    for one, other in combinations(notes, 2):
        alike = min(overlap(one.text, other.text), overlap(other.text, one.text)) >= 0.5
        values = [{figure.value for figure in figures(each.text)} for each in (one, other)]
        apart = one.spans[0].source != other.spans[0].source and values[0] - values[1] and values[1] - values[0]
        if alike and apart and {one.id, other.id} & set(outline.chosen) and not {one.id, other.id} & set(rivals):
            pairs = ((one.text, other.text), (other.text, one.text))
            if all(verifier.stance(*pair).contradicted > 0.9 for pair in pairs):
                rivals |= {one.id: one.id, other.id: one.id}
    return [each.model_copy(update={"conflict": rivals.get(each.id, each.conflict)}) for each in findings]
