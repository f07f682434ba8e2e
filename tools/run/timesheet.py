"""How a run's time divides between the model and all else. The time between a stop and its resume is neither."""

import time
from threading import Lock

from ..model import ModelClient
from ..store import Archive


class Timesheet:
    def __init__(self, archive: Archive, client: ModelClient | None) -> None:
        self._archive, self._client = archive, client
        self._before, self._began, self._lock = archive.seconds(), time.monotonic(), Lock()

    def save(self) -> dict[str, float]:
        """Store and return the totals so far, earlier sittings included."""
        with self._lock:
            inside = self._client.busy.seconds() if self._client else 0
            own = {"seconds_in_model": inside, "seconds_outside_model": time.monotonic() - self._began - inside}
            totals = {name: round(self._before.get(name, 0) + seconds, 3) for name, seconds in own.items()}
            self._archive.store.put(self._archive.run_id, "seconds", "seconds", totals)
        return totals
