"""A report as plain blocks of text. Markdown, HTML, PDF and Word are each written from these, so they cannot differ."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from delvegraph.state import AuditedSentence, Claim
from delvegraph.text import clean

_NO_BREAK = "\u00a0"
_UNBROKEN_CHARACTERS = 24
_LINKABLE = re.compile(r"https?://[^/\\\s]|file:///(?![/\\])", re.IGNORECASE)


def one_line(text: str) -> str:
    """Text without line breaks, control characters or the two non-characters that XML cannot hold."""
    return " ".join(re.sub("[\ufffe\uffff]", "", clean(text)).split())


def starts_right_to_left(text: str) -> bool:
    return next((kind != "L" for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL")), False)


def link_to(url: str) -> str | None:
    """The address as a link's target, if it is a web page or a local file. Nothing else may be clickable."""
    url = one_line(url)
    if not _LINKABLE.match(url):
        return None
    return re.sub(r'[\s<>"\\`|^{}]', lambda match: quote(match[0]), url)


@dataclass(frozen=True)
class Text:
    """Words, never markup."""

    text: str
    style: Literal["plain", "strong", "aside", "code", "cite", "address"] = "plain"
    """An `address` spells out a link, for paper."""
    link: str | None = None


@dataclass(frozen=True)
class Sentence:
    """A claim as it is printed, with its citation."""

    claim: Claim | AuditedSentence
    parts: list[Text]


Line = list[Text | Sentence]


def flatten(line: Line) -> list[Text]:
    return [part for item in line for part in (item.parts if isinstance(item, Sentence) else [item])]


def typeset(line: Line) -> list[Text]:
    """The line for a page, where a citation stays beside its sentence and a short one is not split."""
    parts = flatten(line)
    for at, part in enumerate(parts):
        if part.style == "cite":
            parts[at - 1] = Text(_NO_BREAK)
            if len(part.text) <= _UNBROKEN_CHARACTERS:
                parts[at] = Text(part.text.replace(" ", _NO_BREAK), "cite")
    return parts


def spaced(items: Line) -> Line:
    """The items, with a space between each two."""
    return [part for item in items for part in (Text(" "), item)][1:]


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 2
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    line: Line
    role: Literal["body", "lead", "notice"] = "body"
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Items:
    lines: list[Line]
    role: Literal["quotes", "gaps", "notes", "sources", "changes"]
    numbered: bool = False
    kind: Literal["items"] = "items"


@dataclass(frozen=True)
class Grid:
    """A table. A comparison's rows start with their name; a conflict's columns are its sides."""

    header: list[str]
    rows: list[list[Line]]
    role: Literal["comparison", "conflict"]
    caption: str = ""
    bars: list[float] = field(default_factory=list)
    """For a chart: each row's figure, as a share of the largest."""
    kind: Literal["grid"] = "grid"


Block = Heading | Paragraph | Items | Grid
