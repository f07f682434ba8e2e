"""Keeping requests to one host or service apart."""

import threading
import time
from typing import Protocol


class Limiter(Protocol):
    """Holds rate limits. One that keeps its state in a database holds them across workers."""

    def wait(self, key: str, interval: float) -> None:
        """Return once `interval` seconds have passed since the last turn that was given for `key`."""


class LocalLimiter:
    """Holds rate limits across the threads of one process."""

    def __init__(self) -> None:
        self._turns: dict[str, float] = {}
        self._lock = threading.Lock()

    def wait(self, key: str, interval: float) -> None:
        with self._lock:
            now = time.monotonic()
            turn = self._turns[key] = max(now, self._turns[key] + interval) if key in self._turns else now
        if turn > now:
            time.sleep(turn - now)


PROCESS_LIMITER = LocalLimiter()
