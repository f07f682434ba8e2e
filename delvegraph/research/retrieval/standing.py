"""What holds now comes before what was replaced."""

import re
from collections.abc import Mapping

from delvegraph.state import Document
from delvegraph.text import overlap
from delvegraph.tools import days_in

from .candidates import Place

OUTDATED = 0.8
"""What each further passage that is not in force keeps of its score, where one that is has nearly as much to say."""
_CLOSE = 0.75
_SUCCESSOR = re.compile(r"(?:superseded|obsoleted|replaced)[ -]by\W*(.{0,30}\d)", re.IGNORECASE)


def current_first(scores: dict[Place, float], documents: Mapping[str, Document]) -> dict[Place, float]:
    """A lapsed source keeps one passage near the top, so that the change can be told. `scores` are best first."""
    scores = _with_successor(scores, documents)
    lapsed = [place for place in scores if documents[place[0]].source.outdated]
    current = max((score for place, score in scores.items() if not documents[place[0]].source.outdated), default=0)
    if not lapsed or current < _CLOSE * scores[lapsed[0]]:
        return scores
    lowered = {place: scores[place] * OUTDATED ** min(at, 3) for at, place in enumerate(lapsed)}
    return scores | lowered | {lapsed[0]: min(scores[lapsed[0]], 0.95 * current)}


def newest_alike(places: list[Place], documents: Mapping[str, Document]) -> Place | None:
    """Where the best passage is of a dated series, such as minutes, the best passage of the newest."""
    best = documents[places[0][0]]
    series = [each for each in places if _series(documents[each[0]]) == _series(best)]
    return max(series, key=lambda each: _date(documents[each[0]])) if _date(best) else None


def _date(document: Document) -> str:
    source = document.source
    return source.published or next(iter(days_in(f"{source.title} | {source.name}")), "")


def _series(document: Document) -> str:
    """A title up to its date or number."""
    return re.split(r"(?:[^\W\d]+ )?\d", document.source.title, maxsplit=1)[0]


def successor_of(document: Document) -> str:
    named = document.source.outdated and _SUCCESSOR.search(document.text[:2000])
    return named[1] if named else ""


def _with_successor(scores: dict[Place, float], documents: Mapping[str, Document]) -> dict[Place, float]:
    """If the best source names what replaced it, that takes its place, whatever words it uses."""
    best = next(iter(scores))
    named = successor_of(documents[best[0]])
    heir = next((each for each in scores if named and overlap(named, documents[each[0]].source.title) == 1), None)
    return scores | {heir: scores[best]} if heir else scores
