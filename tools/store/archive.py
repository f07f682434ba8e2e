"""One run's part of the store, typed."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from pydantic import ValidationError

from delvegraph.errors import StoreError
from delvegraph.state import FORMAT_VERSION, Call, Cost, Document, Record, Result, RunRecord, Step, Usage, digest

from .keys import without_keys, without_login
from .protocol import CACHE, EvidenceStore, Json

RATIONED = "budget"
"""The service of a step that was not taken, because its task had had its share."""

FREE = ("library", "retriever", "mcp", "memory")
"""The services whose steps spend no budget."""
_GENERATIONS = 20

R = TypeVar("R", bound=Record)


class Archive:
    def __init__(self, store: EvidenceStore, run_id: str) -> None:
        self.store = store
        self.run_id = run_id
        self._documents: dict[str, Document] = {}
        self.originals: dict[str, bytes] = {}
        """The PDFs that were fetched, by the digest of their text. Only the pages that come to be cited are stored."""

    def record(self) -> RunRecord | None:
        return self.load(RunRecord, "run", "run")

    def note(self, **changes: Any) -> RunRecord:
        """Change the run's record, creating it if there is none."""
        if "settings" in changes:
            changes["settings"] = without_keys(changes["settings"])
        record = RunRecord.model_validate({**dict(self.record() or {}), "run_id": self.run_id, **changes})
        self.store.put(self.run_id, "run", "run", record.model_dump(mode="json"))
        return record

    def result(self) -> Result | None:
        return self.load(Result, "result", "result")

    def finish(self, result: Result) -> None:
        self.store.put(self.run_id, "result", "result", result.model_dump(mode="json"))
        self.note(status=result.status, error="")

    def document(self, id_: str) -> Document | None:
        if id_ not in self._documents and (stored := self.load(Document, "document", id_)):
            self._documents[id_] = stored
        found = self._documents.get(id_)
        return None if found and found.source.url in self.rejected else found

    def documents(self) -> list[Document]:
        return [each for each in self._all(Document, "document") if each.source.url not in self.rejected]

    @cached_property
    def _origin(self) -> RunRecord:
        return self.record() or RunRecord(run_id=self.run_id)

    @property
    def rejected(self) -> list[str]:
        """The addresses that this run must not use."""
        return self._origin.rejected

    def kept(self, kind: str, key: str) -> Json | None:
        """A stored value: this run's own, or else a copy from the run that it replays."""
        stored = self.store.get(self.run_id, kind, key)
        if stored is None and self._origin.replays and (stored := self.store.get(self._origin.replays, kind, key)):
            self.store.put(self.run_id, kind, key, stored)
        return stored

    def replayed_call(self, key: str) -> Call | None:
        """A reply that a run which this one was made from has already paid for."""
        earlier = self
        for _ in range(_GENERATIONS):
            if not (run_id := earlier._origin.replays or earlier._origin.refreshes):
                break
            earlier = Archive(self.store, run_id)
            if (call := earlier.load(Call, "call", key)) and call.value is not None:
                return call
        return None

    def ancestors(self) -> list[RunRecord]:
        """The runs that this one was made from, nearest first, as far as they are still stored."""
        found, record = list[RunRecord](), self.record()
        while record and record.parent and len(found) < 5 * _GENERATIONS:
            record = Archive(self.store, record.parent).record()
            found += [record] if record else []
        return found

    def keep(self, document: Document) -> str:
        if document.source.id not in self._documents:
            self.store.put(self.run_id, "document", document.source.id, document.model_dump(mode="json"))
            self._documents[document.source.id] = document
        return document.source.id

    def log(self, step: Step) -> Step:
        """Put a step on the trail, in place of an earlier try at the same. Returns it as stored."""
        if step.kind == "fetch":
            step = step.model_copy(update={"target": without_login(step.target)})
        self.store.put(self.run_id, "step", digest(step.kind, step.target, step.service), step.model_dump(mode="json"))
        return step

    def trail(self) -> list[Step]:
        steps = self._all(Step, "step")
        tries = Counter((step.kind, step.target) for step in steps if step.service != "library")
        return [step for step in steps if step.service != RATIONED or tries[step.kind, step.target] == 1]

    def calls(self) -> list[Call]:
        return self._all(Call, "call")

    def seconds(self) -> Json:
        """Inside and outside the model, as last stored. Nothing for a run of an earlier release."""
        return self.store.get(self.run_id, "seconds", "seconds") or {}

    def usage(self, *, library: bool = True) -> Usage:
        """Without `library`, only what budgets count: searches of the user's own sources are free."""
        calls = self.calls()
        taken = [step for step in self.trail() if step.service != RATIONED]
        web = [step for step in taken if step.service.partition(":")[0] not in FREE]
        return Usage(
            **dict(_total([call.cost for call in calls])),
            **self.seconds(),
            searches=len({step.target for step in (taken if library else web) if step.kind == "search"}),
            fetches=len({step.target for step in web if step.kind == "fetch"}),
            roles={call.role: _total([other.cost for other in calls if other.role == call.role]) for call in calls},
        )

    def cached(self, shape: type[R], kind: str, key: str, hours: float) -> R | None:
        """From the cache that runs share. A cache that cannot be read is only a miss."""
        with suppress(StoreError, ValidationError):
            if hours and (stored := self.store.get(CACHE, kind, key, max_age=hours * 3600)):
                return shape.model_validate(stored)
        return None

    def cache(self, kind: str, key: str, value: Record, hours: float) -> None:
        with suppress(StoreError):
            if hours:
                self.store.put(CACHE, kind, key, value.model_dump(mode="json"))

    def tidy_cache(self, hours: float) -> bool:
        """Drop what has expired. False if the cache could not be used and was emptied instead."""
        try:
            self.store.delete(CACHE, older_than=max(hours, 24) * 3600)
        except StoreError:
            self.store.delete(CACHE)
            return False
        return True

    def load(self, shape: type[R], kind: str, key: str) -> R | None:
        stored = self.store.get(self.run_id, kind, key)
        return self._checked(shape, stored) if stored else None

    def _all(self, shape: type[R], kind: str) -> list[R]:
        return [self._checked(shape, stored) for stored in self.store.values(self.run_id, kind)]

    def _checked(self, shape: type[R], stored: Json) -> R:
        if (version := stored.get("format_version", 0)) > FORMAT_VERSION:
            raise StoreError(
                f"Run {self.run_id} has format version {version}, and this release reads up to"
                f" {FORMAT_VERSION}. Upgrade delvegraph."
            )
        try:
            return shape.model_validate(stored)
        except ValidationError:
            raise StoreError(
                f"Run {self.run_id} is damaged: a stored {shape.__name__} cannot be read."
                f" Other runs are unharmed; remove this one with `delvegraph delete {self.run_id}`."
            ) from None


def _total(costs: list[Cost]) -> Cost:
    return Cost(
        calls=sum(cost.calls for cost in costs),
        prompt_tokens=sum(cost.prompt_tokens for cost in costs),
        completion_tokens=sum(cost.completion_tokens for cost in costs),
        max_prompt_tokens=max((cost.max_prompt_tokens for cost in costs), default=0),
        model_seconds=round(sum(cost.model_seconds for cost in costs), 3),
    )
