"""The findings writer: merges, orders and chooses findings, by id. It writes no sentence."""

import math
from collections.abc import Sequence

from delvegraph.checks import RunView
from delvegraph.research.roles import Read
from delvegraph.settings import Settings
from delvegraph.state import Finding, Outline, State, Task, Update
from delvegraph.text import overlap, word_count

SHRINK = 0.8
"""About how long a written sentence is beside its quote."""
WORDS = 28
"""Words of the limit for each sentence. Filling the limit with more, shorter sentences only pads the report."""


def findings_writer(state: State, *, settings: Settings, read: Read, has_model: bool) -> Update:
    documents = read(span.source for finding in state.findings for span in finding.spans)
    stored = RunView(state, settings, documents).stored
    backed = [finding for finding in state.findings if finding.spans and all(map(stored, finding.spans))]
    state = state.model_copy(update={"findings": backed})
    chosen = [*state.findings_of("conclusion")]
    for task in (task for task in state.tasks if task.kind == "fact"):
        chosen += _for_fact(task, state, settings, chosen)
    room = settings.word_limit() - sum(word_count(finding.text) for finding in chosen)
    facets = [task for task in state.tasks if task.kind == "facet"]
    picked = _for_facets(facets, state, room / (SHRINK if has_model else 1), room / WORDS)
    for task in facets:
        chosen += _reading_order([finding for finding in picked if finding.task == task.id])
    outline = Outline(chosen=[finding.id for finding in chosen], weighed=[finding.id for finding in backed])
    return {"findings": backed, "outline": outline, "draft": None, "verdict": None}


def _for_fact(task: Task, state: State, settings: Settings, chosen: Sequence[Finding]) -> list[Finding]:
    """The answer, or failing that the closest passages. A full report shows both."""
    own = state.findings_of(task.id)
    answers = [finding for finding in own if finding.answer]
    if state.settled(task.part) and (settings.style == "answer" or not answers):
        return answers
    cited = {span.quote for finding in [*chosen, *answers] for span in finding.spans}
    quotes = [finding for finding in own if not finding.answer and finding.text not in cited]
    if answers:
        return answers + [quote for quote in quotes if overlap(state.entry(task.id).asked, quote.text) > 0.6][:1]
    return quotes


def _for_facets(facets: Sequence[Task], state: State, room: float, sentences: float) -> list[Finding]:
    """The facets take turns, best finding first, until the report is full. What one has said, another does not."""
    queues = [sorted(state.findings_of(task.id), key=lambda finding: -finding.rank) for task in facets]
    picked: list[Finding] = []
    for turn in range(max(6, math.ceil(sentences / max(1, len(facets))))):
        for queue in queues:
            fresh = [each for each in queue if all(overlap(each.text, other.text) < 0.8 for other in picked)]
            queue[:] = fresh[1:]
            if fresh and (turn == 0 or word_count(fresh[0].text) <= room):
                picked.append(fresh[0])
                room -= word_count(fresh[0].text)
    return picked


def _reading_order(findings: Sequence[Finding]) -> list[Finding]:
    """Source by source, the best source first, each in its own order: its author has already made it flow."""
    sources = list(dict.fromkeys(finding.spans[0].source for finding in findings))
    return sorted(findings, key=lambda each: (sources.index(each.spans[0].source), each.spans[0].start))
