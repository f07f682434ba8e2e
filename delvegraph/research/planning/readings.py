"""Noticing that a name in the question belongs to several things."""

import re
from collections.abc import Mapping

from delvegraph.checks import names
from delvegraph.research.reading.passages import passages_of
from delvegraph.research.reading.ranking import by_keywords
from delvegraph.state import Document, Reading
from delvegraph.text import fold, overlap, sentences, terms
from delvegraph.tools import Ranks
from delvegraph.verify.verifier import Verifier

MOST = 5
ALSO_ANSWERS = 4
"""In the ranker's logits: how far a reading's best passage may lie below the best of all."""
_QUALIFIED = re.compile(r"(.+?)(?: \((.+)\))?(?: [-–—|] .*)?")
_LIFE = re.compile(r"\([^()]*?\b(1\d{3}|20\d\d)\b")
_DEFINES = r"(?:The )?{}(?: \([^)]*\))?,? (?:is|was) (?:an?|the) "


def readings_of(question: str, documents: Mapping[str, Document], ranker: Ranks, verifier: Verifier) -> list[Reading]:
    """The things of one name that have a source each and could each be meant, best first; or nothing."""
    for name in names(question):
        groups: list[list[Document]] = []
        for document in [each for each in documents.values() if _is_about(each, name)][: 2 * MOST]:
            same = next((group for group in groups if not _differ(document, group[0], name, verifier)), None)
            groups.append([document]) if same is None else same.append(document)
        if len(groups) > 1 and len(open_ := _undecided(question, name, groups, ranker)) > 1:
            return [Reading(label=_label(group[0]), sources=[each.source.id for each in group]) for group in open_]
    return []


def _title(document: Document) -> tuple[str, str]:
    """A title's name, and what tells it from others in brackets. A file's folder or version is no such thing."""
    found = _QUALIFIED.fullmatch(document.source.title)
    return (found[1], "" if document.source.private else found[2] or "") if found else ("", "")


def _opening(document: Document) -> str:
    prose = next((part for part in document.parts if part.kind == "prose"), None)
    return "".join(sentences(document.text[prose.start : prose.end][:600])[:1]) if prose else ""


def _defines(document: Document, name: str) -> bool:
    return bool(re.match(_DEFINES.format(re.escape(name)), _opening(document)))


def _is_about(document: Document, name: str) -> bool:
    return fold(_title(document)[0]) == fold(name) or _defines(document, name)


def _differ(one: Document, other: Document, name: str, verifier: Verifier) -> bool:
    """By their titles, their years of birth, or openings that define the name in ways that exclude each other."""
    if all(kinds := [_title(each)[1] for each in (one, other)]):
        return fold(kinds[0]) != fold(kinds[1])
    first, second = _opening(one), _opening(other)
    own = [set(terms(text)) - set(terms(name)) for text in (first, second)]
    if 2 * len(own[0] & own[1]) >= min(map(len, own)):  # sources that only disagree on a detail
        return False
    if all(years := [_LIFE.search(text) for text in (first, second)]):
        return len({year[1] for year in years if year}) > 1
    if not all(_defines(each, name) for each in (one, other)):
        return False
    return (
        any(kinds) or min(verifier.stance(a, b[:-1]).contradicted for a, b in ((first, second), (second, first))) > 0.9
    )


def _undecided(question: str, name: str, groups: list[list[Document]], ranker: Ranks) -> list[list[Document]]:
    """Those that the question's other words do not tell apart."""
    rest = set(terms(question)) - set(terms(name))
    named = [group for group in groups if rest & set(terms(_title(group[0])[1]))] or groups
    scores = []
    for group in named:
        best = by_keywords([passage for each in group for passage in passages_of(each)], [question])[:4]
        scores.append(max(ranker.score(question, [f"{name}. {each.quote}" for each in best]), default=-99))
    ranked = sorted(zip(scores, named, strict=True), key=lambda pair: -pair[0])
    return [group for score, group in ranked if score >= ranked[0][0] - ALSO_ANSWERS][:MOST]


def _label(document: Document) -> str:
    opening, title = _opening(document), document.source.title
    opening = opening if len(opening) <= 160 else f"{opening[:160].rpartition(' ')[0]} …"
    return opening if overlap(title, opening) == 1 else f"{title}: {opening}"
