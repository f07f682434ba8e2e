"""Work that its caller may give up on."""

from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


def begin(work: Callable[[], T], name: str | None = None) -> Future[T]:
    """Start `work` on a daemon thread. Unlike an executor's, it cannot keep the process alive."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.set_exception(error)

    Thread(target=copy_context().run, args=(run,), name=name, daemon=True).start()
    return outcome


def within(seconds: float, work: Callable[[], T]) -> T:
    """`work()`, or TimeoutError. It is a total deadline for blocking calls, whose own timeouts count only silence."""
    if seconds <= 0:
        raise TimeoutError
    return begin(work).result(seconds)
