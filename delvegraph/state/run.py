"""The graph's state. Checkpoints hold it as plain JSON, and it is validated again each time a node reads it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel

from .base import FORMAT_VERSION, Record
from .research import Brief, Entry, Finding, Outcome, Outline, Place, Task
from .result import Claim, Rejection, Status, Verdict
from .stops import MaybeStopped

Update = dict[str, Any]

PIPELINE = 3
"""Raise it when checkpoints no longer fit the graph. An older run then begins again, with the sources that it has."""


def _gather(held: list[Any], new: list[Any] | None) -> list[Any]:
    """Parallel researchers append; None empties the list."""
    return [] if new is None else [*held, *new]


class Scope(BaseModel):
    """Which run a node works for."""

    run_id: str = ""
    options: dict[str, Any] = {}
    """Where this run's settings differ from those that the graph was built with."""
    language: str = "en"
    brief: Brief = Brief()
    capable: bool = False
    """The model passed the judge's exam, so it is also asked to choose among passages and to review."""
    unwanted: list[str] = []
    """Sources on another thing of the same name."""
    stopped: MaybeStopped = None


class Reading(Record):
    """One of several things that a name in the question may mean."""

    label: str
    sources: list[str]


class State(Scope):
    format_version: int = FORMAT_VERSION
    pipeline: int = 1
    steps_left: int = 10_000
    """Under the caller's recursion limit. LangGraph keeps it up to date."""
    asked: str = ""
    thread: list[tuple[str, str]] = []
    """For a follow-up: the questions and answers that came before, oldest first."""
    earlier: list[Claim] = []
    """The text of the last of those answers, until the plan shows that it is not to be revised."""
    today: str = ""
    """The day on which the run began, so that a resumed run asks what it asked then."""
    known: list[str] = []
    """Sources in hand before any search: given pages and files, and the earlier run's."""
    remembered: bool = False
    """Some of those come from memory."""
    deeper: str = ""
    named: list[str] = []
    """The addresses of the user's files that the question names."""
    catalogue: list[str] = []
    """What the planner is told of the user's files."""
    sheets: list[str] = []
    """The sources that are files of tables."""
    pasted: str = ""
    """The source that holds a text pasted into the question."""
    notes: list[str] = []
    routine: list[str] = []
    """Those of the notes that concern only the person who runs it."""

    tasks: list[Task] = []
    readings: list[Reading] | None = None
    """None until a writer has met a name with several meanings. Empty once one is chosen."""
    rounds: int = 0
    ledger: dict[str, Entry] = {}
    outcomes: Annotated[list[Outcome], _gather] = []
    findings: list[Finding] = []
    learned: list[str] = []
    """The builder's notes to itself, from rounds that did not reach the answer. Unchecked, and never printed."""
    pinned: list[Place] = []
    """The passages that it cited then."""
    rejected: list[Rejection] = []

    writing: bool = False
    """Research has handed over to the writers."""
    outline: Outline | None = None
    draft: list[Claim] | None = None
    """A claim's `section` is here the outline's section that it was written for."""
    shown: dict[str, list[Place]] = {}
    """By section, the passages that its writer saw."""
    unwritten: dict[str, str] = {}
    """The sections for which the builder got no Markdown, each with what it got instead."""
    lacking: str = ""
    """What stayed unwritten, in words for the reader."""
    feedback: dict[str, str] = {}
    """The sections to write again, each with what is wrong."""
    reviewed: bool | list[str] = False
    judged: dict[str, tuple[str, str]] = {}
    """By a claim's `seal`: the check that it failed and why, or two empty strings."""
    judge: str | None = None
    rewritten: list[str] = []
    """The blocks that have had their one repair."""
    dropped: int = 0
    rebuilds: int = 0
    verdict: Verdict | None = None
    verdicts: list[Verdict] = []

    def entry(self, task: str) -> Entry:
        return self.ledger.get(task, Entry())

    def findings_of(self, task: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.task == task]

    @property
    def only_revises(self) -> bool:
        """The earlier report is to be changed, with nothing to find out."""
        return self.brief.revises and len(self.tasks) == 1

    def outlined(self) -> list[Finding]:
        by_id = {finding.id: finding for finding in self.findings}
        return [by_id[id_] for id_ in self.outline.chosen if id_ in by_id] if self.outline else []


class Assignment(Scope):
    """One researcher's private state."""

    task: Task
    entry: Entry
    in_hand: list[str] = []
    """Sources that the run had before this task."""
    named: list[str] = []
    sheets: list[str] = []
    offline: bool = False
    """Try what is in hand, and the user's own sources, before any search of the web."""
    peers: int = 1
    """How many tasks share the budgets."""
    queries: list[str] = []
    hits: list[list[Place]] = []
    """For each query, the passages that the library's index found."""
    passages: list[Finding] = []
    """This round's best, not yet read."""
    rounds: int = 0
    as_asked: str = ""
    """The task in the user's own words, where they can be told."""
    tabular: bool = False
    """They are a few rows of a long table."""
    read: list[Place] = []
    note: str = ""
    """What the analyzer has found so far, in its own words."""
    found: list[Finding] = []
    outcomes: list[Outcome] = []


class Refresh(Scope):
    """The state of a run that brings an earlier one up to date."""

    now: dict[str, str] = {}
    """For each earlier source, its id now. One that is gone is missing."""
    unreachable: dict[str, str] = {}
    """The earlier sources that could not be read, each with the reason."""
    added: list[str] = []
    notes: list[str] = []
    routine: list[str] = []
    result: dict[str, Any] = {}


class RunRecord(Record):
    """What `runs` lists and `resume` starts from."""

    format_version: int = FORMAT_VERSION
    run_id: str
    question: str = ""
    status: Literal["queued", "running", "interrupted", "review", "failed", "damaged"] | Status = "running"
    started: str = ""
    settings: dict[str, Any] = {}
    follows: str = ""
    """The run that this one follows up."""
    out: str = ""
    error: str = ""
    title: str = ""
    """The user's own name for it."""
    asked_at: str = ""
    """When it was queued. It has `started` only once its set-up has been checked."""
    deeper: Literal["", "section", "gap"] = ""
    """What it goes deeper on, of the run that it follows."""
    replays: str = ""
    """The run whose searches, pages and model replies it uses again."""
    refreshes: str = ""
    rejected: list[str] = []
    """The addresses of sources that the user has ruled out."""

    @property
    def parent(self) -> str:
        return self.refreshes or self.replays or self.follows

    @property
    def made(self) -> str:
        """How it was made from its parent, if it has one."""
        ways = {"refresh": self.refreshes, "reject": self.replays, "deeper": self.deeper, "follow-up": self.follows}
        return next((way for way, so in ways.items() if so), "")


class Event(Record):
    """Progress, as streamed to the terminal and to host apps."""

    kind: Literal["started", "note", "plan", "task", "step", "kept", "rejected", "draft", "waiting", "usage", "stage"]
    text: str = ""
    task: str = ""
    data: dict[str, Any] = {}
