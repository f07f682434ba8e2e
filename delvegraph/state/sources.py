"""Sources: what search finds, what is read from it, and the spans that sentences rest on."""

from typing import Literal

from .base import Record

QUERY_MARK = "#query-"


class Source(Record):
    """Where a text came from. Every detail is from the source's own metadata, never from a model."""

    id: str
    """`digest(url, text)`."""
    url: str
    """An http(s) or file URL, or `retriever:` or `mcp:` and a name."""
    title: str
    name: str = ""
    """A library file's path from the folder that the user named. Never an absolute path."""
    kind: Literal["web", "library", "academic", "retriever"] = "web"
    language: str = "en"
    authors: list[str] = []
    published: str | None = None
    """ISO 8601, as exact as the source gives it: a year, a month or a day."""
    fetched: str | None = None
    venue: str | None = None
    doi: str | None = None
    preprint: bool = False
    retracted: bool = False
    status: str | None = None
    """The line in which the document says that it is not in force, such as "Status: Withdrawn"."""
    stub: str | None = None
    """Why this is no real content: a paywall, a bot check, a soft 404, a page that needs JavaScript."""
    copy_of: str | None = None
    """The id of another source of this run with nearly the same text. Copies count once."""
    remembered: bool = False
    """An earlier run read it, on the day of `fetched`."""
    key: str | None = None
    """Its key in the user's reference manager."""
    details: tuple[tuple[str, str], ...] = ()
    """More of that record, by CSL's names: type, volume, issue, page, publisher, URL."""

    @property
    def outdated(self) -> bool:
        return self.retracted or bool(self.status)

    @property
    def is_query(self) -> bool:
        """It is the result of a query. Its address is that of a table's document, with a mark after it."""
        return QUERY_MARK in self.url

    @property
    def private(self) -> bool:
        return self.kind in ("library", "retriever")


class Part(Record):
    """A stretch of a document's text, of one kind, on one page and under one heading."""

    start: int
    end: int
    kind: Literal["prose", "heading", "table", "code", "references"] = "prose"
    heading: str = ""
    locator: str = ""
    """Such as "page 3", "slide 2", "sheet Sales" or "lines 1-40"."""
    above: list[str] = []
    """The headings that `heading` stands under, outermost first."""


class Row(Record):
    """A table's row. Its line in the text stands alone: `Caption. Column: cell; Column: cell`."""

    start: int
    end: int
    cells: list[str]


class Table(Record):
    caption: str = ""
    header: list[str]
    rows: list[Row]
    partial: bool = False
    """Rows are hidden or cut off."""
    rows_in_file: int = 0
    """Of a long local file, of which `rows` is only the head. A query reads the file itself."""
    file_digest: str = ""


class Document(Record):
    """A source with its text. Lives in the evidence store, never in a checkpoint."""

    source: Source
    text: str
    """Plain text without markup. A line is a paragraph, heading, list item, table row or line of code."""
    parts: list[Part]
    tables: list[Table] = []
    aliases: list[str] = []
    """Other names that a note gives itself."""
    unread: list[str] = []
    """What the reader left out, such as "the hidden sheet Rates"."""

    def part_at(self, offset: int) -> Part | None:
        return next((part for part in self.parts if part.start <= offset < part.end), None)

    def headings_at(self, offset: int) -> list[str]:
        """Outermost first, without those that only repeat the title."""
        part = self.part_at(offset)
        return [name for name in [*part.above, part.heading] if name not in self.source.title] if part else []


class Hit(Record):
    """One search result."""

    url: str
    title: str = ""
    snippet: str = ""
    record: Source | None = None
    """A scholarly service's record of the work. `snippet` is then its abstract."""
    full_text_url: str | None = None
    via: str = ""
    """How it was reached, if not by a search."""


class Step(Record):
    """One query or fetch, with its outcome."""

    kind: Literal["search", "fetch"]
    target: str
    outcome: Literal["ok", "empty", "blocked", "failed", "skipped"]
    service: str = ""
    detail: str = ""
    task: str = ""


class Found(Record):
    """What one query gave, and a step for each service that was asked."""

    hits: list[Hit] = []
    steps: list[Step] = []


class Span(Record):
    """An exact stretch of a stored source: `text[start:end] == quote`."""

    source: str
    quote: str
    start: int = 0
    end: int = 0
    locator: str = ""
