"""Choosing the few sentences of a source that a claim is judged against."""

import math
import re
from collections import Counter
from functools import lru_cache

from delvegraph.text import fold, sentence_spans, terms

from .context import Headings, heading_at, rows_in

Range = tuple[int, int]

_WIDTH = 900  # characters
_LONGEST = 600
_COVERING = 6
_REFERS_BACK = re.compile(r"\W*(?:\w+\W+){0,5}?(?:he|she|it|they|his|her|its|their|this|these)\b", re.IGNORECASE)
_WRAPPED = re.compile(
    r"(?<=[^\n]{30}[^\s.!?:])\n(?= {0,4}[a-z`(<])|(?<=,)\n(?=\w)|(?:(?<= the)|(?<= of)|(?<= and))\n(?=.)"
)
"""A line break inside a sentence, in text that was wrapped at a fixed width."""


@lru_cache(maxsize=256)
def _units(source: str) -> list[tuple[Range, frozenset[str]]]:
    """Sentences with their terms. One that runs on without punctuation is cut at spaces."""
    piece = re.compile(rf"\S.{{0,{_LONGEST}}}$|\S.{{0,{_LONGEST // 2}}}(?=\s)|\S{{1,{_LONGEST // 2}}}")
    source = _WRAPPED.sub(" ", source) if not rows_in(source) else source
    spans = [part.span() for start, end in sentence_spans(source) for part in piece.finditer(source, start, end)]
    return [(span, frozenset(terms(source[span[0] : span[1]]))) for span in spans]


def sentence_ranges(source: str) -> list[Range]:
    return [span for span, _ in _units(source)]


def _plain(text: str) -> str:
    return fold(text).rstrip(".。! ")


def verbatim(claim: str, source: str) -> list[Range]:
    """The whole sentences of the source that the claim repeats, if that is all it does."""
    wanted = _plain(re.sub(r"^[“«„「](.*)[”»“」]$", r"\1", claim))
    if not wanted or wanted not in fold(source):
        return []
    spans = sentence_spans(source)
    for first, (start, end) in enumerate(spans):
        wrapped = source[start].islower() and first > 0 and source[spans[first - 1][1] - 1].isalnum()
        if wrapped or not wanted.startswith(_plain(source[start:end])):
            continue
        for last in range(first, min(first + 8, len(spans))):
            if _plain(source[start : spans[last][1]]) == wanted:
                return spans[first : last + 1]
    return []


def choose_window(claim: str, source: str, title: str = "") -> tuple[list[Range], list[Range]]:
    """The sentences that cover the claim's terms, rare ones first; and those with neighbours and the next best."""
    units = _units(source)
    wanted = set(terms(claim))
    if len(source) > 4 * _WIDTH:  # the title says its terms for every sentence, unless they are part of a dotted name
        dotted = set(terms(" ".join(re.findall(r"\w+\.[a-z]\S+", claim))))
        wanted = wanted - (set(terms(title)) - dotted) or wanted
    shared = [held & wanted for _, held in units]
    counts = Counter(term for held in shared for term in held)
    weight = {term: math.log(1 + len(units) / count) for term, count in counts.items()}
    worth = [math.fsum(weight[term] for term in held) for held in shared]
    covering: list[int] = []
    left = set(weight)
    marked = set(terms(" ".join(word for word in claim.split() if not word.islower())))

    def size(chosen: list[int]) -> int:
        return sum(units[at][0][1] - units[at][0][0] for at in chosen)

    def gain(at: int) -> float:
        near = any(abs(at - other) <= 2 for other in covering)
        return (math.fsum(weight[term] for term in shared[at] & left) + 0.2 * worth[at]) * (1.3 if near else 1)

    def adds(at: int) -> bool:
        """One plain word of a paraphrase is always found somewhere, in a sentence that backs nothing."""
        new = shared[at] & left
        return len(new) > 1 or bool(new & marked) or len(shared[at]) > 2 or any(abs(at - o) == 1 for o in covering)

    while len(covering) < _COVERING:
        useful = [at for at, held in enumerate(shared) if held & left and (not covering or adds(at))]
        if not useful or (covering and size([*covering, max(useful, key=gain)]) > _WIDTH + 400):
            break
        covering.append(max(useful, key=gain))
        left -= shared[covering[-1]]
    antecedents = [at - 1 for at in covering if at and _REFERS_BACK.match(source[slice(*units[at][0])])]
    best = sorted(range(len(units)), key=lambda at: -worth[at])[:12]
    neighbours = [at + step for at in covering for step in (-1, 1) if 0 <= at + step < len(units)]
    wide = list(covering)
    for at in (*antecedents, *best[:2], *neighbours, *best):
        if at not in wide and size([*wide, at]) <= _WIDTH:
            wide.append(at)
    return [units[at][0] for at in sorted(covering or wide)], [units[at][0] for at in sorted(wide)]


def passage(source: str, span: Range) -> str:
    """A sentence on one line. A table's row comes with the names of its columns."""
    row = next((row for (start, end), row in rows_in(source).items() if start <= span[0] < end), "")
    return row[:_LONGEST] or " ".join(source[slice(*span)].split())


def premise(source: str, spans: list[Range], title: str, headings: Headings = ()) -> str:
    """What the model reads: the title, which may be all that names the subject, then sentences under their headings."""
    parts, last = [title.strip()[:300]] * bool(title.strip()), ""
    for span in spans:
        heading = heading_at(headings, span[0])
        short = heading if len(heading) <= 160 else f"{heading[:80]} … {heading[-80:]}"  # a title opens it
        parts += [short] * (heading not in (last, "") and heading not in title)
        parts += [text] if (text := passage(source, span)) not in parts[-1:] else []
        last = heading
    return " ".join(part + "." * part[-1].isalnum() for part in parts)
