"""One request in flight: run on a thread of its own, so that its caller can give up at any moment."""

import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from threading import Lock, Semaphore
from typing import Any, TypeVar

from ..threads import begin
from .address import OPENAI, Endpoint

T = TypeVar("T")
Tick = Callable[[float], None]

BEAT = 0.5
_LONGEST_BODY = 1_000_000
_MOST_BYTES = 20_000_000
"""Of one response. A stream wraps each token in some 250 bytes."""


class Flooded(Exception):
    """A response was too large to go on reading."""


class Line:
    """What the HTTP client saw of one request. The libraries above it drop headers and offer no way to hang up."""

    def __init__(self) -> None:
        self.status: int | None = None
        self.retry_after: str | None = None
        self.body = ""
        """An error, or a reply that was not streamed."""
        self.closed = False
        self.flooded = False
        self.connection: socket.socket | None = None

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self.connection = details["return_value"].get_extra_info("socket")
            if self.closed:
                self.close()

    def metered(self, read: Callable[..., Iterator[bytes]]) -> Callable[..., Iterator[bytes]]:
        """The libraries gather a line or a body of any length before we see it."""

        def pieces(*given: Any, **named: Any) -> Iterator[bytes]:
            size = 0
            for piece in read(*given, **named):
                if (size := size + len(piece)) > _MOST_BYTES:
                    self.flooded = True
                    raise Flooded
                yield piece

        return pieces

    def close(self) -> None:
        """Wakes the thread that reads, and tells the server to stop generating."""
        self.closed = True
        if self.connection is not None:
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)


_line: ContextVar[Line] = ContextVar("line")


def client_options(server: Endpoint) -> dict[str, Any]:
    """Arguments for an httpx client that reports to the current line and sends only this server's key."""

    def sending(request: Any) -> None:
        request.extensions["trace"] = _line.get().trace
        request.headers["connection"] = "close"  # a line can close only a connection that it saw being opened
        for name in ["authorization"] + ["openai-organization", "openai-project"] * (server.origin != OPENAI):
            request.headers.pop(name, None)  # the libraries fill these from the environment, for any address
        if server.authorization:
            request.headers["authorization"] = server.authorization

    def answered(response: Any) -> None:
        line = _line.get()
        line.status, line.retry_after = response.status_code, response.headers.get("retry-after")
        response.iter_bytes = line.metered(response.iter_bytes)  # every way of reading goes through it
        unstreamed = "content-length" in response.headers and "json" in response.headers.get("content-type", "")
        if response.status_code >= 300 or unstreamed:
            body = response.read()
            line.body, line.flooded = body[:_LONGEST_BODY].decode(errors="replace"), len(body) > _LONGEST_BODY

    hooks = {"request": [sending], "response": [answered]}
    return {"event_hooks": hooks, "trust_env": not server.local, "follow_redirects": False}


class Stopwatch:
    """It runs while anyone is inside it, so that waits which overlap count once."""

    def __init__(self) -> None:
        self._inside, self._since, self._total, self._lock = 0, 0.0, 0.0, Lock()

    def __enter__(self) -> None:
        self._add(1)

    def __exit__(self, *_: object) -> None:
        self._add(-1)

    def seconds(self) -> float:
        return self._add(0)

    def _add(self, inside: int) -> float:
        with self._lock:
            now = time.monotonic()
            self._total += (now - self._since) * bool(self._inside)
            self._inside, self._since = self._inside + inside, now
            return self._total


class Clock:
    """The waiting of one call. Every wait goes through here, so `tick` hears of it and can end it by raising."""

    def __init__(self, tick: Tick | None = None) -> None:
        self._tick = tick
        self._started = self._ticked = time.monotonic()

    def beat(self) -> None:
        now = time.monotonic()
        if self._tick and now - self._ticked >= BEAT * 0.9:
            self._ticked = now
            self._tick(now - self._started)

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, BEAT))
            self.beat()

    @contextmanager
    def holding(self, slots: Semaphore) -> Iterator[None]:
        while not slots.acquire(timeout=BEAT):
            self.beat()
        try:
            yield
        finally:
            slots.release()

    def run(self, work: Callable[[], T], line: Line, deadline: float) -> "Future[T] | None":
        """The finished work, or None at the deadline. However this ends, the connection is closed."""

        def on_line() -> T:
            _line.set(line)
            return work()

        outcome = begin(on_line, "delvegraph-model")
        try:
            while not wait([outcome], max(0, min(BEAT, deadline - time.monotonic()))).done:
                self.beat()
                if time.monotonic() >= deadline:
                    return None
            return outcome
        finally:
            line.close()
