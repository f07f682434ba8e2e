"""Whether evidence bears on what was asked, and whether it strays into what the question ruled out."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

from delvegraph.state import Document, Span
from delvegraph.text import language_of, terms

from .matching import figures, names

_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_NEARBY = 600
"""Characters before a span in which its period may be named."""


def subjects(asked: str) -> list[str]:
    """A question's names, without an opening call such as "Hi!" or "Oops,"."""
    return names(re.sub(r"^\w+[,!] ", "", asked))


def mentions(text: str, name: str) -> bool:
    """Whether a text names something, allowing for a dropped middle name, an acronym or a slip in spelling."""
    initials = "".join(word[0] for word in name.split() if word[0].isupper())
    if len(initials) > 1 and re.search(rf"\b{initials}\b", text.replace(".", "")):
        return True
    letters = name.replace(".", "")
    if letters.isupper() and re.search(r"\w+ (?:of |and |the |for )*".join(map(re.escape, letters)), text):
        return True
    wanted, held = set(terms(name)), _terms(text)
    found = [term for term in wanted if term in held or (len(term) > 3 and term.isalpha() and _nearly(term, held))]
    return len(found) > 0.6 * len(wanted) or not wanted


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _nearly(term: str, held: Collection[str]) -> bool:
    return bool(get_close_matches(term, [each for each in held if each[0] == term[0]], 1, 0.8))


def on_subject(asked: str, documents: Mapping[str, Document]) -> dict[str, Document]:
    """The sources that hold a question's names: those with most, or the rarest; none if one is nowhere."""
    holders = {name: {id_ for id_, each in documents.items() if _names(each, name, asked)} for name in subjects(asked)}
    if any(terms(name)[1:] and not ids for name, ids in holders.items()):
        return {}
    if not (held := [ids for ids in holders.values() if ids]):
        return dict(documents)
    counts = Counter(id_ for ids in held for id_ in ids)
    chosen = min(held, key=len) | {id_ for id_, count in counts.items() if count == max(counts.values())}
    return {id_: each for id_, each in documents.items() if id_ in chosen}


def _names(document: Document, name: str, asked: str) -> bool:
    """Within one paragraph, so that a long page does not name a thing by holding each word of it somewhere."""
    if document.source.language != language_of(asked):
        return True  # names are spelled differently across languages
    text = f"{document.source.title}\n{document.text}"
    return mentions(text, name) and any(mentions(line, name) for line in text.split("\n"))


def elsewhere(asked: str, spans: Sequence[Span], documents: Mapping[str, Document]) -> list[str]:
    """The subjects, places and periods of a question that the evidence is not about."""
    cited = [(span, documents[span.source]) for span in spans if span.source in documents]
    near = " ".join(f"{doc.source.title} {doc.text[max(0, span.start - _NEARBY) : span.end]}" for span, doc in cited)
    years = {value for figure in figures(near) for value in (figure.value, *figure.readings)}
    absent = [year for year in _YEAR.findall(asked) if year not in near and int(year) not in years]
    wanted = subjects(asked)
    missing = [name for name in wanted if not any(_names(doc, name, asked) for _, doc in cited)]
    # One unknown word among known names may be shorthand, or a noun in a language that capitalises them all,
    # unless the question hangs on it as a possessive.
    forgiven = len(missing) == 1 < len(wanted) and len(terms(missing[0])) == 1
    forgiven = forgiven and not re.search(rf"{re.escape(missing[0])}['’]s\b", asked)
    return absent + ([] if forgiven else missing)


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
