"""Cutting a stored document into passages that keep together what belongs together, and those into sentences."""

import re
from collections.abc import Iterator, Sequence

from delvegraph.checks import gives_orders
from delvegraph.state import Document, Part, Passage
from delvegraph.text import sentence_spans, word_count

SIZE = 520
"""Characters. A list, a block of code or a table row may take its passage to twice that."""
LONGEST = 700
"""A longer sentence or block of code is cut into pieces."""


def passages_of(document: Document) -> list[Passage]:
    """Runs of whole sentences under one heading. A lead-in stays with the list or the code that it announces."""
    groups: list[list[tuple[Part, int, int]]] = []
    for unit in _units(document, 0, len(document.text)):
        if groups and _belongs(document.text, groups[-1], unit):
            groups[-1].append(unit)
        else:
            groups.append([unit])
    return [_passage(document, group[0][0], group[0][1], group[-1][2]) for group in groups]


def sentences_of(passage: Passage, document: Document) -> list[Passage]:
    """What may be cited from a passage: its sentences, table rows and blocks of code. They keep its rank."""
    units = _units(document, passage.start, passage.end)
    return [_passage(document, *unit).model_copy(update={"rank": passage.rank}) for unit in units]


def openings(passages: Sequence[Passage]) -> list[Passage]:
    """A long document's first paragraphs of running prose, where its author sums it up."""
    running = (each for each in passages[:12] if len(each.quote) > 160 * (each.quote.count("\n") + 1))
    return [each for each in running if "@" not in each.quote][:3] if len(passages) > 12 else []


def _belongs(text: str, group: list[tuple[Part, int, int]], unit: tuple[Part, int, int]) -> bool:
    (first, opening, _), (last, _, ended), (part, start, end) = group[0], group[-1], unit
    if part.heading != last.heading or text[ended:start].strip() or (part.kind == "table") != (first.kind == "table"):
        return False
    if re.search("[:：]$", text[opening:ended], re.MULTILINE) or part.kind == "code":
        return end - opening <= 2 * SIZE
    line_end = text.find("\n", start, start + SIZE) % (len(text) + 1)
    if "\n" in text[ended:start]:  # a paragraph begins here only if it fits whole, or if little stands before it
        return line_end - opening <= SIZE or ended - opening < SIZE // 4
    return end - opening <= (SIZE * 1.3 if line_end - opening <= SIZE * 1.3 else SIZE)


def _passage(document: Document, part: Part, start: int, end: int) -> Passage:
    source = document.source
    return Passage.model_validate(
        {
            **{"source": source.id, "quote": document.text[start:end], "start": start, "end": end},
            **{"locator": part.locator, "title": source.title, "kind": part.kind},
            "heading": " > ".join(name for name in [*part.above, part.heading][-3:] if name not in source.title),
        }
    )


def _units(document: Document, first: int, last: int) -> Iterator[tuple[Part, int, int]]:
    """Headings, reference lists and orders to a model are no evidence."""
    for part in document.parts:
        if part.kind not in ("heading", "references") and part.end > first and part.start < last:
            offset = max(first, part.start)
            text = document.text[offset : min(last, part.end)]
            for start, end in _pieces(text, part.kind):
                if word_count(text[start:end]) and not gives_orders(text[start:end]):
                    yield part, offset + start, offset + end


def _pieces(text: str, kind: str) -> Iterator[tuple[int, int]]:
    rows = [line.span() for line in re.finditer(r"[^\n]+", text)] if kind == "table" else [(0, len(text))]
    for start, end in sentence_spans(text) if kind == "prose" else rows:
        while end - start > LONGEST:
            cut = max(text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in "\n ")
            yield start, cut if cut > 0 else start + LONGEST
            start = cut + 1 if cut > 0 else start + LONGEST
        yield start, end
