"""What the index and the ranking share: the words that are searched, BM25, and fusing two rankings."""

import math
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache
from typing import Any, TypeVar

from delvegraph.text import fold, terms

Key = TypeVar("Key", bound=Hashable)

LABEL_WEIGHT = 2
"""How many words of the text one word of the title, name or heading is worth."""
_FUSION = 10
"""Reciprocal rank fusion's constant. It is small, so that one list's best is not buried by what both rank low."""
_FADING = 0.93
_FADED = 0.5
_HAN = re.compile("[\u3400-\u9fff]")
_DIGIT = re.compile(r"\d")
_IDENTIFIER = re.compile(r"(?<![a-z])([a-z]{1,12})[-_]?0*(\d+(?:\.\d+)*)|(?<![\d.,])0*(\d+(?:\.\d+)+|[1-9]\d{2,})")
_YEAR_FIRST = re.compile(r"(?<!\d)([12]\d{3})[-/._年]?(\d\d|(?<=\D)\d)[-/._月]?(\d\d|(?<=\D)\d)(?!\d)")
_DAY, _MONTH = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|er|\.)?", r"(?P<month>[^\W\d_]{3,12})\.?"
_WRITTEN = [
    re.compile(rf"\b{order},? (?:de )?(?P<year>[12]\d{{3}})\b")
    for order in (f"{_DAY} (?:of |de )?{_MONTH}", f"{_MONTH} {_DAY}")
]
_CALENDARS = ("ru", "pl", "nl", "pt", "it", "es", "fr", "de", "en")


def search_terms(text: str) -> list[str]:
    """A text's terms, with its identifiers and dates. Traditional and simplified Chinese give the same."""
    return terms(_simplifier().convert(fold(text)) if _HAN.search(text) else text) + identifiers(text)


def identifiers(text: str) -> list[str]:
    """What must match exactly, as one term each: A-17, v2, 3.1, 404 or a day. To a model, near misses look the same."""
    if not _DIGIT.search(text):
        return []
    named = [f"x{letters}{number}{alone}" for letters, number, alone in _IDENTIFIER.findall(fold(text))]
    return named + [f"x{day.replace('-', '.')}" for day in days_in(text)]


def days_in(text: str) -> list[str]:
    """In ISO 8601, the days that are written year first or with their month's name. Other orders are ambiguous."""
    if not re.search(r"[12]\d{3}", text):
        return []
    text = fold(text)
    days = [(year, int(month), int(day)) for year, month, day in _YEAR_FIRST.findall(text)]
    written = (found for order in _WRITTEN for found in order.finditer(text))
    days += [(found["year"], _months().get(found["month"], 0), int(found["day"])) for found in written]
    return [f"{year}-{month:02}-{day:02}" for year, month, day in days if 0 < month <= 12 and 0 < day <= 31]


def bm25(counts: Any, lengths: Any, among: tuple[int, float] | None = None) -> Any:
    """What one term adds to each passage's score, from arrays of how often each holds it and of how long each is.

    Where the arrays leave out passages without the term, `among` is the number of all and their mean length.
    """
    holding, (total, mean) = int((counts > 0).sum()), among or (len(counts), lengths.mean())
    rarity = math.log(1 + (total - holding + 0.5) / (holding + 0.5))
    relative = (lengths / max(1, mean)).clip(min=0.5)  # or a scrap would win by its title alone
    return rarity * counts / (counts + 1.2 * (0.4 + 0.6 * relative))


def best_first(scores: Any, count: int, least: float = 1e-9) -> list[int]:
    """The places of an array's highest scores. Of equal ones, the earlier comes first."""
    places = (scores >= least).nonzero()[0]
    if len(places) > count:
        (highest := -scores[places]).partition(count)
        places = places[scores[places] >= -highest[count]]
    return list(places[(-scores[places]).argsort(kind="stable")[:count]].tolist())


def fused(rankings: Iterable[Iterable[Key]]) -> dict[Key, float]:
    """Best first. The best of one ranking scores 1."""
    votes: dict[Key, float] = {}
    for ranking in rankings:
        for place, key in enumerate(ranking):
            votes[key] = votes.get(key, 0) + _FUSION / (_FUSION + place)
    return dict(sorted(votes.items(), key=lambda vote: -vote[1]))


def spread(scores: Mapping[Key, float], source_of: Callable[[Key], Hashable]) -> dict[Key, float]:
    """Best first, as given, with each further passage of a source worth a little less: none takes every place."""
    before, faded = Counter[Hashable](), {}
    for key, score in scores.items():
        faded[key] = score * max(_FADED, _FADING ** before[source_of(key)])
        before[source_of(key)] += 1
    return dict(sorted(faded.items(), key=lambda pair: -pair[1]))


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = [get_month_names("wide", locale=each) for each in _CALENDARS] + [
        get_month_names("abbreviated", locale="en")
    ]
    return {fold(name): number for months in names for number, name in months.items()}
