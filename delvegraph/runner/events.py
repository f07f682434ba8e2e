"""A run's events, stored, so that anyone can watch it from any process and at any later time."""

import threading
import time
from contextlib import suppress
from typing import Self

from delvegraph.errors import StoreError
from delvegraph.state import Event
from delvegraph.tools import Archive

_SECONDS = 0.3
"""Events are written in batches, since a report sends hundreds at once."""


class EventLog:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._number = len(archive.store.values(archive.run_id, "events"))
        self._waiting: list[Event] = []
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._last_sign = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._write()

    def add(self, event: Event) -> None:
        if event.kind == "waiting" or "done" in event.data or "doing" in event.data:  # it only says that work goes on
            if time.monotonic() - self._last_sign < 2:
                return
            self._last_sign = time.monotonic()
        with self._lock:
            self._waiting.append(event)
            if self._timer is None:
                self._timer = threading.Timer(_SECONDS, self._write)
                self._timer.daemon = True
                self._timer.start()

    def _write(self) -> None:
        with self._lock, suppress(StoreError):  # the run meets the same fault, and says what to do
            if self._timer:
                self._timer.cancel()
            self._timer = None
            if self._waiting:
                batch = {"events": [event.model_dump(mode="json") for event in self._waiting]}
                self._archive.store.put(self._archive.run_id, "events", str(self._number), batch)
                self._number, self._waiting = self._number + 1, []


def batch_of(archive: Archive, number: int) -> list[Event] | None:
    stored = archive.store.get(archive.run_id, "events", str(number))
    return None if stored is None else [Event.model_validate(each) for each in stored["events"]]


def events_of(archive: Archive) -> list[list[Event]]:
    batches = archive.store.values(archive.run_id, "events")
    return [[Event.model_validate(each) for each in batch["events"]] for batch in batches]
