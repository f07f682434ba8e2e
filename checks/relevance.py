"""Whether evidence bears on what was asked, and whether it strays into what the question ruled out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

from delvegraph.state import Document, Span
from delvegraph.text import language_of, terms

from .matching import names

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_NEARBY = 600
"""Characters before a span in which its period may be named."""


def mentions(text: str, name: str) -> bool:
    """Whether a text names something, allowing for a dropped middle name or an acronym."""
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    if len(initials) > 1 and initials in text.replace(".", ""):
        return True
    letters = name.replace(".", "")
    if letters.isupper() and re.search(r"\w+ (?:of |and |the |for )*".join(map(re.escape, letters)), text):
        return True
    wanted, held = {term[:5] for term in terms(name)}, _stems(text)  # five letters forgive "Crises" for "Crisis"
    return sum(bool({stem, stem[:4] + "_"} & held) for stem in wanted) > 0.6 * len(wanted) or not wanted


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    held = set(terms(text))
    return frozenset({term[:5] for term in held} | {term[:4] + "_" for term in held if len(term) == 5})


def elsewhere(asked: str, spans: Sequence[Span], documents: Mapping[str, Document]) -> list[str]:
    """The subjects, places and periods of a question that the evidence is not about."""
    cited = [(span, documents[span.source]) for span in spans if span.source in documents]
    near = " ".join(f"{doc.source.title} {doc.text[max(0, span.start - _NEARBY) : span.end]}" for span, doc in cited)
    absent = [
        year for year in _YEAR.findall(asked) if year not in near and not re.search(rf"\d\d[-–/]{year[2:]}\b", near)
    ]
    if any(doc.source.language != language_of(asked) for _, doc in cited):
        return absent  # names are spelled differently across languages
    around = " ".join(
        f"{doc.text[:_NEARBY]} {doc.text[max(0, span.start - 5000) : span.end + 2000]}" for span, doc in cited
    )
    return absent + [name for name in names(asked) if not mentions(f"{near} {around}", name)]


def ruled_out(text: str, topics: Sequence[str]) -> bool:
    """Whether a text names an excluded topic: its one term, or two of several."""
    held = set(terms(text))
    return any(len(held & wanted) >= min(2, len(wanted)) for topic in topics if (wanted := set(terms(topic))))


def strays(span: Span, document: Document, topics: Sequence[str]) -> bool:
    """Whether a span sits in a paragraph on an excluded topic, or uses a name that belongs to such paragraphs."""
    if not topics:
        return False
    stretches, marks = _excluded_stretches(document.text, tuple(topics))
    part = document.part_at(span.start)
    return (
        any(start <= span.start < end for start, end in stretches)
        or bool(part and ruled_out(part.heading, topics))
        or any(mark in span.quote for mark in marks)
    )


@lru_cache(maxsize=32)
def _excluded_stretches(text: str, topics: tuple[str, ...]) -> tuple[list[tuple[int, int]], list[str]]:
    lines = [line for line in re.finditer(r"[^\n]+", text) if ruled_out(line[0], topics)]
    inside = Counter(name for line in lines for name in names(line[0]))
    marks = [name for name, count in inside.items() if 2 * count >= text.count(name)]
    return [line.span() for line in lines], marks
