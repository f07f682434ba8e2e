"""What a run hands back: `result.json`, and all that a report is rendered from."""

import re
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import model_validator

from delvegraph.errors import BudgetName, StopKind

from .base import FORMAT_VERSION, Record, digest
from .sources import Source, Span, Step
from .stops import kind_told_in

Status = Literal["complete", "partial", "no_evidence", "stopped"]
Support = Literal["verified", "quoted", "derived", "framing"]
"""`derived` is a conclusion. `framing` states no fact, has no evidence, and is never among a result's `claims`."""
Shape = Literal["prose", "step", "item", "cell", "code", "heading"]

LEAD = "Answer"
"""The section of the claims that open a report."""
EVIDENCE = "Evidence"
"""The section of the passages that are quoted where nothing could be written."""


class Evidence(Span):
    """A span, with the source's text on either side of it."""

    before: str = ""
    after: str = ""
    heading: str = ""
    """The source's heading over it."""


class Claim(Record):
    """One sentence, table cell or block of code of the report. Its only markup is `inline code` in backticks."""

    text: str
    section: str
    support: Support
    score: float
    evidence: list[Evidence]
    id: str = ""
    task: str = ""
    basis: str = ""
    """The id of the best finding that it rests on."""
    bases: list[str] = []
    """The ids of all the findings that it rests on."""
    paragraph: int | None = None
    """Its paragraph, list item, table row or block of code within its section, counted from 0."""
    shape: Shape = "prose"
    """What that is. A step is a numbered item, and a heading stands below the section's own."""
    depth: int = 0
    """How many list items it stands inside, not counting its own."""
    syntax: str = ""
    """The language of a block of code."""
    place: int = 0
    """Its order among the report's claims and framing."""
    independent_sources: int = 1
    conflict: str | None = None
    """Claims with the same value here disagree, and are shown side by side."""
    row: str | None = None
    column: str | None = None
    """With `row`: the claim is this cell of a table."""
    columns: list[str] = []
    """The whole header of that table, beginning with the one over the rows' names."""

    @property
    def seal(self) -> str:
        """Changes with anything that the gate ruled on."""
        places = (f"{span.source} {span.start} {len(span.quote)}" for span in self.evidence)
        return digest(self.text, self.support, self.block, self.row or "", *self.columns, *places)

    @property
    def label(self) -> str:
        """The few words before a colon that open a list item, which are set in bold."""
        found = re.match(r"[^\W_][^:`*.!?\[]{1,48}:(?= \S)", self.text) if self.shape in ("item", "step") else None
        return found[0] if found and len(found[0].split()) <= 6 and self.support != "quoted" else ""

    @property
    def block(self) -> str:
        """The paragraph, item, cell or block of code that it stands in."""
        return digest(self.section, str(self.paragraph), self.column or "")


class Point(Record):
    label: str
    value: float
    figure: str
    """The value as its sentence gives it."""
    claim: str
    """That sentence's id."""


class Chart(Record):
    """Figures of the report's own sentences that form a series."""

    caption: str
    section: str
    points: list[Point]


class Gap(Record):
    task: str
    reason: str
    tried: list[str] = []


class Coverage(Record):
    """How far one task got."""

    task: str
    section: str
    answered: bool
    sources: int
    kept: int
    rejected: int


class Rejection(Record):
    """Something that a model wrote and a check refused. Never a fact."""

    text: str
    check: str
    reason: str
    task: str = ""


class Problem(Record):
    """One place where a check fired: the id of a task, finding or claim, and what is wrong there."""

    target: str
    detail: str


Tier = Literal["completion", "grounding"]
Fix = Literal["planner", "researcher", "findings_writer", "builder", "repair", "rebuild", "salvage"]
Directive = Literal["redo", "mend", "drop", "add"]
"""What to do about each target: do its work again, mend or drop a sentence, add a finding to the report."""


class Verdict(Record):
    """The one check that an attempt acts on, and the role that can mend it."""

    check: str
    tier: Tier
    fix: Fix
    directive: Directive = "redo"
    problems: list[Problem] = []
    seen: str = ""
    """A digest of the ledger and the artifacts at the time, to tell whether a fix changed anything."""


class Cost(Record):
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    max_prompt_tokens: int = 0
    model_seconds: float = 0


class Usage(Cost):
    searches: int = 0
    fetches: int = 0
    roles: dict[str, Cost] = {}
    seconds_in_model: float = 0
    """While any call was under way. Unlike in `model_seconds`, calls that overlap count once."""
    seconds_outside_model: float = 0


class Change(Record):
    """How a refreshed report differs from the one before."""

    kind: Literal["changed", "gone", "retracted", "filled", "new", "unreachable"]
    text: str
    """The sentence, gap or source that it is about."""
    old: str = ""
    """The source's words then."""
    new: str = ""
    """Its words now; or for an unreachable source, the reason."""
    url: str = ""
    section: str = ""


class Reference(Record):
    """A source as a journal's style prints it."""

    source: str
    text: str
    mark: str
    """How the text cites it, without brackets. Empty in a numbered style."""


class Result(Record):
    format_version: int = FORMAT_VERSION
    run_id: str
    question: str
    title: str | None = None
    """A report's own title. A short answer has none."""
    status: Status
    answer: str | None = None
    claims: list[Claim] = []
    framing: list[Claim] = []
    """Lead-ins, subheadings and words on what the sources lack."""
    sources: list[Source] = []
    """The sources that are cited, in the order of their first citation."""
    gaps: list[Gap] = []
    trail: list[Step] = []
    usage: Usage = Usage()
    style: Literal["answer", "report", "academic"] = "report"
    language: str = "en"
    model: str | None = None
    """None for an evidence brief, which no language model wrote."""
    scorers: list[str] = []
    """The entailment models that judged its sentences, each with the precision that it ran in."""
    judge: str | None = None
    """The language model that judged its sentences, if one did."""
    stopped: str | None = None
    """Why the run stopped early."""
    stopped_by: StopKind | None = None
    notes: list[str] = []
    """What the reader should know about the run: a throttled search, skipped files."""
    routine: list[str] = []
    """Those of the notes that concern only the person who ran it. A document to hand on leaves them out."""
    findings: list[Claim] = []
    """Every kept finding, under its task, whether or not the report uses it."""
    other_sources: list[Source] = []
    """Cited by findings alone."""
    charts: list[Chart] = []
    coverage: list[Coverage] = []
    rejected: list[Rejection] = []
    verdicts: list[Verdict] = []
    changes: list[Change] | None = None
    """None unless this is a refresh."""
    references: list[Reference] = []
    revision: bool = False
    """Whether it is a new version of the report that it follows up."""

    @model_validator(mode="before")
    @classmethod
    def _with_kind_of_stop(cls, given: Any) -> Any:
        untyped = isinstance(given, dict) and isinstance(given.get("stopped"), str) and "stopped_by" not in given
        return {**given, "stopped_by": kind_told_in(given["stopped"])} if untyped else given

    @property
    def body(self) -> list[Claim]:
        """The report's text, in order."""
        return sorted([*self.claims, *self.framing], key=lambda claim: claim.place)

    @property
    def over_budget(self) -> bool:
        return self.stopped_by in get_args(BudgetName)


def is_result_file(path: Path) -> bool:
    """Whether a file is a `result.json` of any release, by how it begins."""
    try:
        with path.open("rb") as file:
            return bool(re.match(rb'\{\s*"format_version": ?\d+,\s*"run_id"', file.read(80)))
    except OSError:
        return False


class AuditedSentence(Record):
    """One sentence of someone else's report, as `verify` judged it."""

    text: str
    line: int
    verdict: Literal["supported", "contradicted", "not_found", "unreachable", "uncited"]
    section: str = ""
    score: float = 0
    reason: str = ""
    citations: list[str] = []
    evidence: list[Evidence] = []


class Audit(Record):
    format_version: int = FORMAT_VERSION
    report: str
    sentences: list[AuditedSentence]
    sources: list[Source] = []
    scorers: list[str] = []
    judge: str | None = None
    """The language model that judged, if one was named and passed its exam."""


class Call(Record):
    """One request to a model and its reply, retries included."""

    role: str
    model: str
    system: str
    prompt: str
    reply: str
    """The last reply's text, without reasoning."""
    value: dict[str, Any] | None = None
    """The filled schema, or None with `error`."""
    error: str | None = None
    server_failed: bool = False
    """The error is the server's, and no fault of a reply."""
    cost: Cost = Cost()
    task: str = ""
    started: float = 0
