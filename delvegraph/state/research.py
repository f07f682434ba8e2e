"""The plan, the ledger and the findings: what researchers are given and what they bring back."""

from typing import Literal

from .base import Record
from .result import Rejection, Support
from .sources import Span
from .stops import MaybeStopped

Wants = Literal["name", "date", "number", "yes_no", "winner", "list", "explanation", "report"]
"""The form of a good answer, as the planner's model sees it."""
PHRASES = ("name", "date", "number", "winner")
"""The forms that a few words can fill."""
Pick = Literal["earliest", "latest", "smallest", "largest", "sum", "difference", "none"]
"""What code is to do with the figures of compared subjects."""


class Task(Record):
    """One thing to find out."""

    id: str
    question: str
    kind: Literal["fact", "facet"] = "fact"
    """A fact is answered. For a facet, one side of an open question, evidence is collected."""
    wants: Wants = "name"
    broad: bool = False
    """The planner expects more than a few sentences."""
    part: int = 0
    """Which part of the user's question it serves."""
    mended: str = ""
    """The question as the planner would put it: spelt rightly, and without what only leads up to it."""
    other_words: list[str] = []
    """Further queries."""
    first: str = ""
    """A link to find before the question is tried."""
    subject: str = ""
    """The compared subject, or the document, that it is about."""
    pick: Pick = "none"
    column: str = ""
    """With a subject: it fills this cell of the report's table."""
    only: list[str] = []
    """The addresses of the documents to which it is confined."""
    papers: bool = False

    @property
    def is_request(self) -> bool:
        """It is the facet that holds the whole request, and is searched more widely than the others."""
        return self.kind == "facet" and self.broad


class Entry(Record):
    """A task's line in the ledger."""

    status: Literal["pending", "answered", "quoted", "flagged", "empty", "gap"] = "pending"
    """Flagged: answers were proposed, and none passed. Empty: nothing to read. Gap: given up."""
    asked: str = ""
    """The question, with the names of the links found so far in place of their descriptions."""
    settled: int = 0
    """How many links `asked` has taken in."""
    queries: list[str] = []
    sources: list[str] = []
    visited: list[str] = []
    """The addresses tried, whether or not they gave a source."""
    read: list[str] = []
    """A digest of each passage already shown to the model, with the question that it was shown for."""
    tries: int = 0
    strikes: int = 0
    """Tries in a row that found nothing."""
    rejected: int = 0
    spread: int = 0
    """How many sources hold its best passages."""


class Passage(Span):
    """A stretch of a source, ranked for one task."""

    title: str = ""
    kind: Literal["prose", "table", "code"] = "prose"
    heading: str = ""
    rank: float = 0
    """From 0 to 1, against the other passages of the same ranking."""


class Proposal(Record):
    """What an analyzer's model says the passages show. Nothing in it is trusted yet."""

    statement: str = ""
    answer: str = ""
    """The few words that answer, where few can."""
    verdict: str = ""


class Finding(Record):
    """A statement that its spans support, or a span quoted as it is."""

    id: str
    task: str
    text: str
    support: Support
    spans: list[Span]
    role: Literal["answer", "link", "note"] = "note"
    """Part of a task's answer; a step on the way to it; or evidence that only bears on the task."""
    asked: str = ""
    """The question that it answers."""
    score: float = 1
    rank: float = 0
    """How much it bears on its task. Comparable only within the task, until the findings writer has weighed it."""
    answer: str = ""
    """The few words in it that answer."""
    concludes: bool = False
    """Code drew it from the answers of all the tasks of its part."""
    conflict: str | None = None
    private: bool = False
    """It rests on the user's own files."""


class Outcome(Record):
    """What one researcher brings back."""

    task: str
    entry: Entry
    findings: list[Finding] = []
    rejected: list[Rejection] = []
    stopped: MaybeStopped = None


class Brief(Record):
    """What the user asked of the report's form."""

    words: int = 0
    reader: str = ""
    timeline: bool = False


class Section(Record):
    heading: str
    findings: list[str]


class Outline(Record):
    """The findings artifact: the ids to report, in order, and every id that was weighed."""

    chosen: list[str]
    weighed: list[str]
    title: str = ""
    sections: list[Section] = []
    """The chosen findings that are to be written up. The others are printed as they stand."""
    timeline: list[str] = []

    def keeping(self, ids: list[str]) -> "Outline":
        kept = [
            Section(heading=each.heading, findings=[id_ for id_ in each.findings if id_ in ids])
            for each in self.sections
        ]
        return self.model_copy(update={"chosen": ids, "sections": [each for each in kept if each.findings]})
