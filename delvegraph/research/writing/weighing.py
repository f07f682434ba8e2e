"""Weighing all facets' notes against the whole question, and choosing those that a report has room for."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from delvegraph.checks import SAME, RunView, figures, mentions, names, subjects
from delvegraph.research.reading.passages import openings, passages_of
from delvegraph.research.reading.ranking import relative
from delvegraph.state import Document, Finding, Passage
from delvegraph.text import language_of, overlap, terms, word_count
from delvegraph.tools import Embeds, Ranks, Vectors, unit
from delvegraph.verify.attribution import leans

CORE = 8
"""The best passages. What they have in common says better than the question does what the subject is."""
SURELY, BARELY = 0.75, 0.4
"""How near the subject a source comes, where the nearest comes to 1. Between the two, it is used if notes are few."""
SERVES = 0.36
"""A note that serves no facet so well would only pad the report, unless it is among the few best."""
FEW = 14
_ASIDE = re.compile(
    r"^[\d. ]*(?:appendix|acknowledg|rejected|deferred|prior art|related work|alternatives)", re.I | re.M
)
"""The headings under which a proposal or a paper speaks of other things than its own."""


@dataclass(frozen=True, eq=False)
class Note:
    finding: Finding
    """Under the facet that it serves best."""
    worth: float
    """To the report as a whole."""
    service: Vectors
    """To each facet, from 0 to 1."""
    said: Vectors
    topic: Vectors
    """What it is about: itself, its passage and its facet together."""

    @property
    def source(self) -> str:
        return self.finding.spans[0].source


def weighed(run: RunView, ranker: Ranks | None, embedder: Embeds) -> list[Note]:
    """Each note once, best first, without those whose source is on another subject."""
    facets = {task.id: (task.other_words or [task.question])[0] for task in run.state.tasks if task.kind == "facet"}
    found = [each for each in run.state.findings if each.task in facets and each.role == "note"]
    if not (notes := list({each.text: each for each in found}.values())):
        return []
    cut, request = cache(lambda id_: passages_of(run.documents[id_])), next(iter(facets.values()))
    homes = [_described(note, cut(note.spans[0].source)) for note in notes]
    passages = list(dict.fromkeys(homes))
    foreign = language_of(request) != "en" or language_of(" ".join(passages[:CORE])) != "en"
    asked, around = (embedder.vectors(texts, multilingual=foreign) for texts in ([*facets.values()], passages))
    answering = direct = _scaled(around @ asked[0])
    if ranker:
        answering = np.array(relative(ranker.score(request, passages, multilingual=foreign)))
    subject = unit(around[np.argsort(-answering - direct)[:CORE]].mean(axis=0) + asked[0] / 2)
    bearing = dict(
        zip(passages, _scaled(0.25 * answering + 0.1 * direct + 0.65 * _scaled(around @ subject)), strict=True)
    )
    sources = _on_subject(notes, [bearing[home] for home in homes], run)
    homes, notes = map(
        list, zip(*(each for each in zip(homes, notes, strict=True) if each[1].spans[0].source in sources), strict=True)
    )
    said = embedder.vectors([note.text for note in notes], multilingual=foreign)
    around = around[[passages.index(home) for home in homes]]
    aspects = _aspects([*facets.values()], [run.documents[id_].source.title for id_ in sources][:2])
    service = _service(
        notes, found, facets, unit(said + around / 2) @ embedder.vectors(aspects, multilingual=foreign).T
    )
    # Among a few long sources, every passage is on the subject: only the narrow facets tell them apart.
    service[:, 0] = [
        (0.7 if len(facets) == 1 else min(0.7, 0.25 + 0.06 * len(sources))) * bearing[home] for home in homes
    ]
    long = sum(bool(openings(cut(id_))) for id_ in sources)
    weighed_notes = []
    for note, home, own, passage, serves in zip(notes, homes, said, around, service, strict=True):
        source, facet = run.documents[note.spans[0].source].source, int(serves.argmax())
        gist = 0.3 * own @ passage + 0.15 * overlap(source.title, note.text) + 0.1 * own @ subject
        worth = 0.3 * bearing[home] + 0.5 * sources[source.id] + gist - 0.15 * leans(note.text, within=2)
        worth += _standing(note, run.documents[source.id], cut(source.id), many=long > 3)
        placed = note.model_copy(
            update={"task": list(facets)[facet], "rank": round(float(worth + serves.max() / 2), 3)}
        )
        weighed_notes.append(Note(placed, float(worth), serves, own, unit(own + passage + asked[facet] * bool(facet))))
    return sorted(weighed_notes, key=lambda note: -note.finding.rank)


def _standing(note: Finding, document: Document, passages: Sequence[Passage], *, many: bool) -> float:
    """A source that is not in force counts for less, as do its asides. Of many long ones, the summaries count most."""
    start, part = note.spans[0].start, document.part_at(note.spans[0].start)
    aside = bool(part and _ASIDE.search("\n".join([*part.above, part.heading])))
    summary = many and any(each.start <= start < each.end for each in openings(passages)[:2])
    return 0.3 * summary - 0.15 * document.source.outdated - 0.35 * aside


def _on_subject(notes: Sequence[Finding], bearing: Sequence[float], run: RunView) -> dict[str, float]:
    """Sources, with how near the subject each comes. A doubtful one must at least hold one of the question's names."""
    best: dict[str, float] = {}
    words, named = 2 * run.word_limit, subjects(run.state.asked)
    for share, id_ in sorted(zip(bearing, (note.spans[0].source for note in notes), strict=True), reverse=True):
        document = run.documents[id_]
        wanted = id_ not in best and share >= (BARELY if words > 0 else SURELY)
        if wanted and (share >= SURELY or not named or any(mentions(document.text, name) for name in named)):
            best[id_] = share
            words -= sum(word_count(note.text) for note in notes if note.spans[0].source == id_)
    return best or {notes[0].spans[0].source: 1}


def _aspects(facets: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Every facet names the subject, and so does every note. What counts is what a facet adds to it."""
    counts = Counter(term for each in facets[1:] for term in set(terms(each)))
    common = {term for term, count in counts.items() if count > max(2, len(facets) / 2)} | set(terms(" ".join(titles)))
    return [" ".join(word for word in each.split() if set(terms(word)) - common) or each for each in facets]


def _service(notes: Sequence[Finding], found: Sequence[Finding], facets: Mapping[str, str], near: Vectors) -> Vectors:
    """By a facet's rarer words, by its meaning, and by the rank that its researcher gave the note."""
    ranks = {(each.text, each.task): each.rank for each in found}
    held = [set(terms(note.text)) for note in notes]
    counts = Counter(term for own in held for term in own)
    columns = []
    for (id_, words), nearness in zip(facets.items(), near.T, strict=True):
        rarity = {term: math.log((len(notes) + 1) / counts[term]) ** 2 for term in terms(words) if counts[term]}
        worded = np.array([sum(rarity.get(term, 0) for term in own) for own in held]) / (sum(rarity.values()) or 1)
        nearer = _scaled(np.maximum(nearness - np.median(nearness), 0))
        columns.append(0.15 * worded + 0.5 * nearer + 0.35 * np.array([ranks.get((n.text, id_), 0) for n in notes]))
    return np.array(columns).T


def _described(note: Finding, passages: Sequence[Passage]) -> str:
    home = next((each for each in passages if each.start <= note.spans[0].start < each.end), None)
    return f"{home.title[:120]}. {home.heading}. {home.quote}" if home else note.text


def _scaled(scores: Vectors) -> Vectors:
    return scores / max(float(scores.max()), 1e-9)


def chosen(notes: Sequence[Note], said: Sequence[Finding], words: float) -> list[Note]:
    """The worthiest first. A note gains by new terms and names, and loses as its facet and its source are heard."""
    held = {note: set(terms(note.finding.text)) for note in notes}
    specific = {note: _specifics(note.finding.text) for note in notes}
    told = [set(terms(each.text)) for each in said]
    known: set[str] = set().union(*told)
    left, picked = [note for n, note in enumerate(notes) if note.service.max() >= SERVES or n < FEW], list[Note]()
    nearest = dict.fromkeys(notes, 0.0)
    heard: Counter[str] = Counter()
    sources = len({note.source for note in notes})
    need = np.ones(len(notes[0].service) if notes else 0)

    def gain(note: Note) -> float:
        news = 0.3 * len(held[note] - known) / max(1, len(held[note])) + 0.07 * min(2, len(specific[note] - known))
        waits = 0.004 * min(sources - 1, 15) * heard[note.source] + 0.3 * nearest[note]
        return note.worth + float((need * note.service).max()) + news - waits

    while left and words > 0:
        left.remove(best := max(left, key=gain))
        fresh = all(len(held[best] & other) < SAME * len(held[best]) for other in told)
        if fresh and (word_count(best.finding.text) <= words + 10 or not picked):
            picked.append(best)
            told.append(held[best])
            known |= held[best] | specific[best]
            heard[best.source] += 1
            need[(need * best.service).argmax()] *= 0.93
            nearest = {note: max(nearest[note], float(note.said @ best.said)) for note in left}
            words -= word_count(best.finding.text)
    return picked


def _specifics(text: str) -> set[str]:
    cited = [figure for figure in figures(text) if text[figure.end : figure.end + 1] in ("]", ")")]
    return {*terms(" ".join(names(text))), *(figure.text for figure in figures(text) if figure not in cited)}
