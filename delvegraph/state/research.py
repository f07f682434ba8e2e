"""The plan, the ledger and the findings: what researchers are given and what they bring back.

A host app's checkpoints may hold these as an earlier release wrote them, so every field added since has a default.
"""

from typing import Literal

from .base import Record
from .sources import Span
from .stops import MaybeStopped


class Brief(Record):
    """What the user wants, as the planner understood it."""

    message: str = ""
    """Their own words, without a long pasted text."""
    request: str = ""
    """The same, readable without the thread."""
    form: str = ""
    words: int = 0
    """The length that they asked for, if any."""
    broad: bool = False
    """It calls for a report, and not for an answer of a paragraph or two."""
    leave_out: list[str] = []
    revises: bool = False
    """It asks for the earlier report again, changed."""
    edited: bool = False
    """The user changed the plan."""


class Task(Record):
    """One thing to find out."""

    id: str
    question: str
    other_words: list[str] = []
    """Further queries."""
    papers: bool = False
    computed: bool = False
    """It is to be worked out over the rows of a table."""
    columns: list[str] = []
    """What is asked of every document, if the task is about all of them."""
    typed: bool = False
    """The user wrote it."""


class Entry(Record):
    """A task's line in the ledger."""

    status: Literal["pending", "answered", "quoted", "flagged", "empty", "gap"] = "pending"
    """Answered: there are passages to write from. Flagged: the writer wants more. Empty: nothing to read."""
    queries: list[str] = []
    wanted: list[str] = []
    """What to search for in the next round."""
    missing: list[str] = []
    """What its last reader could not find, in that model's words."""
    sources: list[str] = []
    visited: list[str] = []
    """The addresses tried, whether or not they gave a source."""
    tries: int = 0
    strikes: int = 0
    """Tries in a row that found nothing."""
    documents: int = 0
    """For a task on every document: how many there are."""
    unread: list[str] = []
    """The names of those that were not read."""
    unqueried: bool = False
    """It asks about a table, and no usable query was written."""


class Place(Record):
    """A stretch of a stored source, without its text, which would fill every checkpoint."""

    source: str = ""
    start: int = 0
    end: int = 0

    @classmethod
    def of(cls, span: "Span | Place") -> "Place":
        return Place(source=span.source, start=span.start, end=span.end)

    def meets(self, other: "Span | Place") -> bool:
        return self.source == other.source and self.start < other.end and other.start < self.end


class Passage(Span):
    """A stretch of a source, ranked for one task."""

    title: str = ""
    kind: Literal["prose", "table", "code"] = "prose"
    heading: str = ""
    rank: float = 0
    """From 0 to 1, against the other passages of the same ranking."""


class Finding(Place):
    """A passage that bears on a task. A task's findings stand best first."""

    id: str
    task: str
    round: int = 0
    conflict: str | None = None
    """Findings with the same value here disagree."""
    cells: list[str] = []
    """For a task on every document: what this one says for each column, citing `shown`. Not yet checked."""
    shown: list[Place] = []


class Outcome(Record):
    """What one researcher brings back."""

    task: str
    entry: Entry
    findings: list[Finding] = []
    stopped: MaybeStopped = None


class Section(Record):
    heading: str
    findings: list[str]
    point: str = ""
    """What it is to establish."""


class Outline(Record):
    """The findings artifact: the ids to write from, best first, and every id that was weighed."""

    chosen: list[str]
    weighed: list[str]
    title: str = ""
    sections: list[Section] = []
    """None for a text that is written in one piece."""
