"""What a run's events add up to, and each of them in words."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from delvegraph.state import Event
from delvegraph.text import headline
from delvegraph.tools import FREE, RATIONED

from .screen import counted, place, short

SLOW = 10
"""Seconds after which a model call is worth a line."""
CALM = 30
"""Seconds between two lines that only say that work goes on."""
_LONGEST = 200

ENDINGS = {
    "answered": "has passages",
    "quoted": "has passages",
    "flagged": "nothing yet",
    "empty": "nothing found",
    "gap": "nothing found",
}
"""How a task's research ended. Whether its passages answer it shows only in the report."""
_STAGES = {
    "planner": "Planning",
    "findings_writer": "Outlining the report",
    "builder": "Writing",
    "peer_reviewer": "Reviewing the report",
    "judge": "Checking sentences",
    "repair": "Repairing sentences",
    "rebuild": "Rewriting the report",
    "researcher": "Researching",
    "salvage": "Assembling the report",
}


@dataclass
class Row:
    """One task."""

    question: str
    state: str = "searching"
    """What it is doing, "waiting" for another task, or one of the ENDINGS' values."""
    sources: set[str] = field(default_factory=set)


class Progress:
    def __init__(self) -> None:
        self.stage = "Starting"
        self.rows: dict[str, Row] = {}
        self.sources: set[str] = set()
        self.kept: set[str] = set()
        """The sentences that have passed the gate."""
        self.rejected: set[str] = set()
        self.draft: Event | None = None
        """The latest, if it has any text."""
        self.doing = ""
        self.count: tuple[int, int, str] | None = None
        """While indexing or reading every document: how many are done, of how many, and of what."""
        self.waits: dict[str, float] = {}
        """Seconds that the model has spent so far, by task."""
        self.spent: dict[str, int] = {}
        self.limits: dict[str, Any] = {}
        self.seconds_in_model = 0.0
        self._taken: dict[str, set[str]] = {"searches": set(), "fetches": set()}
        self._next_reminder = 0.0
        self._last_line = time.monotonic()
        self._told = ""
        self._writing = False

    def take(self, event: Event) -> list[str]:
        """Account for an event. Returns the lines that it is worth: seldom more than one."""
        handler = getattr(self, f"_{event.kind}", None)
        number = f"[{list(self.rows).index(event.task) + 1}] " if event.task in self.rows else ""
        lines = [number + line for line in (handler(event) if handler else None) or ()]
        self._last_line = time.monotonic() if lines else self._last_line
        return lines

    def _started(self, event: Event) -> list[str]:
        self.stage = "Planning"
        return [f"Run {event.data.get('run_id', '')}: {short(headline(event.text), _LONGEST)}"]

    def _note(self, event: Event) -> list[str]:
        if self.stage == "Indexing":
            self.stage, self.count = "Planning", None
        return [short(event.text, 1000)]

    def _plan(self, event: Event) -> list[str]:
        self.stage, self.count, before, self.rows = "Researching", None, self.rows, {}
        for task in event.data["tasks"]:
            id_, fresh = task["id"], Row(task["question"])
            known = before.get(id_, fresh)
            self.rows[id_] = known if known.state in ENDINGS.values() else fresh
        tasks = (f"  {number}. {short(row.question, _LONGEST)}" for number, row in enumerate(self.rows.values(), 1))
        return ["New plan:" if before else "Plan:", *tasks]

    def _task(self, event: Event) -> list[str]:
        row = self._row(event.task, next(iter(event.data.get("queries", ())), event.task))
        row.state = ENDINGS.get(event.text, "waiting")
        row.sources = set(event.data.get("sources", ())) or row.sources  # with pages that another task fetched
        self.waits.pop(event.task, None)
        self.doing, self.count = "", None
        if all(each.state in (*ENDINGS.values(), "waiting") for each in self.rows.values()):
            self.stage = "Checking the findings"
        read = f" ({counted(len(row.sources), 'source')})" * bool(row.sources)
        return [f"{row.state.capitalize()}: {short(row.question, _LONGEST)}{read}"]

    def _step(self, event: Event) -> list[str]:
        step, target = event.data, short(place(event.text), _LONGEST)
        searched, service, ok = step["kind"] == "search", step["service"], step["outcome"] == "ok"
        row = self._row(event.task, target)
        row.sources = set() if row.state in ENDINGS.values() else row.sources  # a further try counts afresh
        row.state = "reading"
        if event.task:
            self.stage, self.count = "Researching", None
        if service.partition(":")[0] not in (*FREE, RATIONED):
            resource = "searches" if searched else "fetches"
            self._taken[resource].add(event.text)
            self.spent[resource] = max(self.spent.get(resource, 0), len(self._taken[resource]))
        why = "" if ok else f" ({short(step['detail'] or step['outcome'], 100)})"
        if searched:
            self.doing = f"Searched {service}: {target}{why}"
        elif ok:
            row.sources.add(event.text)
            if event.text in self.sources:
                return []
            self.sources.add(event.text)
            self.doing = f"Read {target}"
        else:
            self.doing = f"Skipped {target}{why}"
        return [self.doing] * (time.monotonic() - self._last_line > CALM)

    def _kept(self, event: Event) -> None:
        self.kept.add(event.text)

    def _draft(self, event: Event) -> None:
        self.draft = event if event.text else None

    def _rejected(self, event: Event) -> None:
        self.rejected.add(event.text)

    def _waiting(self, event: Event) -> list[str]:
        if event.text == "judge" and self._writing:  # a section is checked while the next is written
            return []
        seconds = self.waits[event.task] = event.data["seconds"]
        if event.text == "judge" and self.stage in ("Starting", "Planning"):
            self.stage = "Planning"  # the model sits its exam
        elif self.stage != "Reading":
            self.stage, self.count = _STAGES.get(event.text, "Researching"), None
        if event.text.endswith("analyzer"):
            self._row(event.task).state = "analyzing"
        if seconds < SLOW or not self._due():
            return []
        return [f"The model is still working ({event.text.replace('_', ' ')}, {seconds:.0f} s)."]

    def _usage(self, event: Event) -> None:
        self.waits.pop(event.task, None)
        self._writing &= event.text != "builder"
        self.spent |= event.data["spent"]
        self.limits |= event.data["limits"]
        self.seconds_in_model = event.data.get("seconds_in_model", 0)

    def _stage(self, event: Event) -> Iterator[str]:
        before, self.doing, self.count = self.stage, "", None
        if "total" in event.data:
            done, total = event.data["done"], event.data["total"]
            unit = event.data.get("unit", "file" if event.text == "indexing" else "document")
            self.stage, self.doing, self.count = (
                event.text.capitalize(),
                event.data.get("doing", ""),
                (done, total, unit),
            )
            if done < total and self._due():
                yield f"{self.stage}: {done:,} of {counted(total, unit)}. {self.doing}".strip()
        elif "doing" in event.data:
            self.stage, self.doing = event.text.capitalize(), event.data["doing"]
        elif "fix" in event.data:
            self.stage = _STAGES.get(event.data["fix"], before)
            self.doing = f"Check {event.text}: {counted(event.data['problems'], 'problem')}."
            yield f"{self.doing} {self.stage}."
        else:
            self.stage = event.text.capitalize()
            self._writing = self.stage == "Writing"
            if self._writing:  # the report that is revised is a task that nobody researches
                self.rows = {id_: row for id_, row in self.rows.items() if row.state != "searching"}
            if self._told != self.stage:  # the writer says so for each section
                yield f"{self.stage}."
            self._told = self.stage

    def _row(self, task: str, name: str = "") -> Row:
        """A resumed run sends no plan, so a task is named after the first thing that it does."""
        if task and name and task not in self.rows:
            self.rows[task] = Row(name)
        return self.rows.get(task) or Row(name)

    def _due(self) -> bool:
        if due := time.monotonic() >= self._next_reminder:
            self._next_reminder = time.monotonic() + CALM
        return due
