"""The graph's state. Checkpoints hold it as plain JSON, and it is validated again each time a node reads it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel

from delvegraph.text import overlap

from .base import FORMAT_VERSION, Record
from .research import PHRASES, Brief, Entry, Finding, Outcome, Outline, Passage, Proposal, Task, Wants
from .result import Claim, Rejection, Status, Verdict
from .stops import MaybeStopped

Update = dict[str, Any]

PIPELINE = 2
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
    excluded: list[str] = []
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
    parts: list[str] = []
    typed: list[str] = []
    """The tasks that the user wrote while reviewing the plan."""
    earlier: str = ""
    """For a follow-up: the question and answer that came before."""
    known: list[str] = []
    """Sources in hand before any search: given pages, and the earlier run's."""
    remembered: bool = False
    """Some of those come from memory."""
    deeper: str = ""
    named: list[str] = []
    """The addresses of the user's files that the question names."""
    collection: dict[str, str] = {}
    """The titles of the user's files, by address, where they are few enough to be read in turn."""
    pasted: str = ""
    """The id of the source that holds a text pasted into the question."""
    private_terms: list[str] = []
    """What the earlier answer took from the user's files. A task that holds one stays off the web."""
    notes: list[str] = []

    tasks: list[Task] = []
    readings: list[Reading] | None = None
    """None until the first sources have been looked at. Empty once the question has one meaning."""
    brief: Brief = Brief()
    rounds: int = 0
    ledger: dict[str, Entry] = {}
    outcomes: Annotated[list[Outcome], _gather] = []
    findings: list[Finding] = []
    rejected: list[Rejection] = []

    writing: bool = False
    """Research has handed over to the writers."""
    outline: Outline | None = None
    draft: list[Claim] | None = None
    unwritten: dict[str, str] = {}
    """By id, the findings for which the builder got no usable reply, with any prose that it got instead."""
    reviewed: list[str] = []
    rewritten: list[str] = []
    """Findings whose sentence has had its one rewrite."""
    rebuilds: int = 0
    verdict: Verdict | None = None
    verdicts: list[Verdict] = []

    def entry(self, task: str) -> Entry:
        return self.ledger.get(task, Entry())

    def findings_of(self, task: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.task == task]

    def answer_of(self, task: str) -> Finding | None:
        return next((finding for finding in self.findings_of(task) if finding.role == "answer"), None)

    def task(self, id_: str) -> Task | None:
        return next((task for task in self.tasks if task.id == id_), None)

    def asks_for(self, task: Task) -> bool:
        """Whether a task is a part of the question, rather than the whole of a request or an idea of the planner's."""
        return task.kind == "fact" or (not task.is_request and overlap(task.question, self.asked) >= 0.6)

    def outlined(self) -> list[Finding]:
        by_id = {finding.id: finding for finding in self.findings}
        return [by_id[id_] for id_ in self.outline.chosen if id_ in by_id] if self.outline else []


class Assignment(Scope):
    """One researcher's private state."""

    task: Task
    entry: Entry
    own_words: str = ""
    """The user's whole question."""
    in_hand: list[str] = []
    """Sources that the run had before this task."""
    offline: bool = False
    """Try what is in hand before any search."""
    private: bool = False
    """What is asked now holds words read in the user's files, so it must not reach the web."""
    peers: int = 1
    """How many tasks share the budgets."""
    step: str = ""
    """The link that is being looked for, if not the question itself."""
    queries: list[str] = []
    hints: list[str] = []
    """Library passages that the index found, perhaps by meaning alone."""
    passages: list[Passage] = []
    shown: list[Passage] = []
    proposal: Proposal | None = None
    computed: Finding | None = None
    found: list[Finding] = []
    rejected: list[Rejection] = []
    closest: list[Finding] = []
    """The best sentences, to be quoted if no answer is found."""
    outcomes: list[Outcome] = []

    @property
    def asking(self) -> str:
        return self.step or self.entry.asked

    @property
    def wants(self) -> Wants:
        """A phrase that was not found is sought again in whole sentences, since the question may be mistaken."""
        if self.step:
            return "name"
        sought = (
            self.task.wants in PHRASES
            and self.entry.strikes > bool(self.via)
            and not (self.task.subject or self.entry.settled)
        )
        return "explanation" if sought else self.task.wants

    @property
    def wants_phrase(self) -> bool:
        return self.wants in PHRASES

    @property
    def done(self) -> bool:
        return any(finding.role != "link" for finding in self.found)

    @property
    def links(self) -> list[Finding]:
        return [finding for finding in self.found if finding.role == "link"]

    @property
    def in_view(self) -> list[str]:
        """The sources of this round's passages and of the links."""
        return [each.source for each in [*self.passages, *(span for link in self.links for span in link.spans)]]

    @property
    def via(self) -> list[Finding]:
        """The links that the question still only describes. They are read along with it."""
        return [] if self.step else self.links[self.entry.settled :]


class Refresh(Scope):
    """The state of a run that brings an earlier one up to date."""

    now: dict[str, str] = {}
    """For each earlier source, its id now. One that is gone is missing."""
    unreachable: dict[str, str] = {}
    """The earlier sources that could not be read, each with the reason."""
    added: list[str] = []
    notes: list[str] = []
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


class Event(Record):
    """Progress, as streamed to the terminal and to host apps."""

    kind: Literal["started", "note", "plan", "task", "step", "kept", "rejected", "waiting", "usage", "stage"]
    text: str = ""
    task: str = ""
    data: dict[str, Any] = {}
