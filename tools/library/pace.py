"""Telling how far indexing has come, and how long the rest will take."""

import time
from collections.abc import Callable

from delvegraph.state import Event

_EVERY_SECONDS = 0.2
_SETTLED_SECONDS = 5
"""A rate is not trusted sooner."""


class Pace:
    """Turns the counts of one stage into a few events a second."""

    def __init__(self, emit: Callable[[Event], None], unit: str) -> None:
        self._emit, self._unit = emit, unit
        self._count = (0, 0)
        self._told: float | None = None
        self._since: tuple[float, int] | None = None

    def progress(self, done: int, total: int) -> None:
        now, self._count = time.monotonic(), (done, total)
        if self._told is not None:  # the first step also loads a model or starts a parser
            self._since = self._since or (now, done)
            if done < total and now - self._told < _EVERY_SECONDS:
                return
        self._told = now
        began, before = self._since or (now, done)
        known = now - began >= _SETTLED_SECONDS and before < done < total
        self.doing(_in_words((total - done) * (now - began) / (done - before)) if known else "")

    def doing(self, what: str) -> None:
        data = {"done": self._count[0], "total": self._count[1], "unit": self._unit}
        self._emit(Event(kind="stage", text="indexing", data=data | ({"doing": what} if what else {})))


def _in_words(seconds: float) -> str:
    minutes = round(seconds / 60)
    left = "a minute" if minutes < 2 else f"{minutes} minutes" if minutes < 100 else f"{round(minutes / 60)} hours"
    return f"About {left} left. If you stop, it goes on from here next time."
