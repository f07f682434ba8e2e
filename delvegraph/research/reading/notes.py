"""Evidence that is quoted rather than answered from: a facet's notes, and the sentences closest to a missing answer."""

from collections import Counter

from delvegraph.checks import why_no_statement
from delvegraph.errors import ScorerUnavailable
from delvegraph.state import Finding, Passage
from delvegraph.text import overlap, word_count

from .analysis import to_show
from .evidence import Evidence

MOST_NOTES = 14
FROM_ONE_PASSAGE = 3
CLOSEST = 3


def notes_of(evidence: Evidence) -> list[Finding]:
    """The best sentences of the passages that the model chose. With no model, those with the facet's words count."""
    state = evidence.state
    chosen = state.proposal.chosen if state.proposal else _on_topic(to_show(state, evidence.documents), evidence)
    taken: Counter[int] = Counter()
    notes = []
    for sentence in _ranked(chosen, evidence):
        home = next(
            n
            for n, each in enumerate(chosen)
            if each.source == sentence.source and each.start <= sentence.start < each.end
        )
        if taken[home] < FROM_ONE_PASSAGE and _says_something(sentence):
            notes.append(evidence.quoted(sentence, rank=round(sentence.rank - 0.2 * taken[home], 3)))
            taken[home] += 1
    return sorted(notes, key=lambda note: -note.rank)[: max(MOST_NOTES, 2 * len(chosen))]


def closest(evidence: Evidence) -> list[Finding]:
    """The model's "nothing here" never discards the best evidence."""
    best = [] if evidence.state.task.column else _ranked(_on_topic(evidence.state.passages[:3], evidence), evidence)
    return [evidence.quoted(each, role="note", rank=each.rank) for each in best[:CLOSEST]]


def _ranked(passages: list[Passage], evidence: Evidence) -> list[Passage]:
    try:
        return evidence.best_sentences(passages)
    except ScorerUnavailable:  # the run has stopped for it already
        return evidence.sentences(passages)


def _on_topic(passages: list[Passage], evidence: Evidence) -> list[Passage]:
    wordings = [evidence.state.asking, *evidence.state.queries]
    least = 0.2 if evidence.state.task.kind == "facet" else 0.4
    return [each for each in passages if any(overlap(one, f"{each.title} {each.quote}") >= least for one in wordings)]


def _says_something(sentence: Passage) -> bool:
    whole = word_count(sentence.quote) >= 5 and not sentence.quote[0].islower()
    return sentence.kind == "table" or (sentence.kind == "prose" and whole and not why_no_statement(sentence.quote))
