"""Telling of a long wait, from code that knows nothing of the run that it works for."""

import sys
from collections.abc import Callable
from contextvars import ContextVar

from delvegraph.state import Event


def _to_stderr(event: Event) -> None:
    if event.kind == "note" and sys.stderr:
        print(event.text, file=sys.stderr, flush=True)


WAITS: ContextVar[Callable[[Event], None]] = ContextVar("waits", default=_to_stderr)
"""Hears of waits. Whatever it raises ends the wait."""


def announce(text: str) -> None:
    WAITS.get()(Event(kind="note", text=text))


def still_waiting(stage: str, doing: str) -> None:
    WAITS.get()(Event(kind="stage", text=stage, data={"doing": doing}))
