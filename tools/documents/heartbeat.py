"""Word from a reader that is still at work. It restarts the time limit, and reaches whoever shows progress."""

from collections.abc import Callable
from contextvars import ContextVar

LISTENER: ContextVar[Callable[[str], None]] = ContextVar("listener", default=lambda doing: None)


def beat(doing: str) -> None:
    LISTENER.get()(doing)
