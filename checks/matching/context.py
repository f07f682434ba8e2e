"""What a sentence stands under: its headings, and for a table's row, the header."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

Headings = Sequence[tuple[int, str]]
"""In order: an offset in a text, and the headings that hold from there on, joined by " > "."""

_HEADING = re.compile(r"^(?:(#{1,6}) +(.+)|(\w.{0,120})\n([=~^'\"*-])\4{2,}[ \t]*)$", re.MULTILINE)
_TABLE = re.compile(r"^(.*\|.*)\n(?:[ \t|:-]*-[ \t|:-]*\n)?(?:.*\|.*(?:\n|$))+", re.MULTILINE)
_SET_ASIDE = re.compile(
    r" > [\d. ]*((?:rejected|deferred|abandoned|withdrawn|discarded|dropped|postponed)"
    r"(?: (?:\w+ )?(?:idea|alternative|proposal|option|approache|suggestion|feature|design)s?)"
    r"|rejected|alternatives considered|common myths)(?= > |$)",
    re.IGNORECASE,
)


@lru_cache(maxsize=32)
def headings_in(source: str) -> Headings:
    """Of a text that still has its Markdown or reStructuredText marks."""
    found: list[tuple[int, str]] = []
    path: list[tuple[int, str]] = []
    underlines: list[str] = []
    for match in _HEADING.finditer(source):
        underlines += [match[4]] if match[4] and match[4] not in underlines else []
        level = len(match[1]) if match[1] else underlines.index(match[4]) + 1
        path = [*(each for each in path if each[0] < level), (level, (match[2] or match[3]).strip())]
        found.append((match.start(), " > ".join(name for _, name in path)))
    return found


def heading_at(headings: Headings, offset: int) -> str:
    at = bisect_right(headings, offset, key=lambda each: each[0])
    return headings[at - 1][1] if at else ""


def set_aside(place: str) -> str:
    """In "title > heading > heading", the heading under which a document lists what it does not hold. English only."""
    return found[1] if (found := _SET_ASIDE.search(place)) else ""


@lru_cache(maxsize=32)
def rows_in(source: str) -> dict[tuple[int, int], str]:
    """By its place, each row of a table drawn with bars, as "Column: cell; Column: cell"."""
    rows = {}
    for table in _TABLE.finditer(source) if "|" in source else []:
        header = _cells(table[1])
        for line in re.compile(r".*\w.*").finditer(source, table.end(1), table.end()):
            if len(cells := _cells(line[0])) == len(header) > 1 and all(len(each) < 60 for each in header):
                rows[line.span()] = "; ".join(f"{name}: {cell}" for name, cell in zip(header, cells, strict=True))
    return rows


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def lead_in(source: str, start: int) -> str:
    """The sentence that ends in a colon just before a place, if there is one."""
    before = source[max(0, start - 300) : start].rstrip()
    return re.split(r"[.!?] |[。\n]", before)[-1] if before.endswith((":", "：")) else ""
