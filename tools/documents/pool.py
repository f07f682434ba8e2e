"""Parsers run in worker processes, so that one that hangs, crashes or eats memory costs one file."""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from delvegraph.errors import SourceSkipped

from . import worker
from .draft import tidy
from .heartbeat import beat
from .limits import MAX_MEMORY_BYTES, MAX_SECONDS, MB

_RETIRE_AFTER = 10 * MB
"""A worker that handled this much at once is ended, which gives its memory back."""


class _Worker:
    def __init__(self, target: str, memory: int) -> None:
        theirs, ours = os.pipe()
        self._lifeline = os.fdopen(ours, "wb")
        paths = os.pathsep.join(path for path in sys.path if path)
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", worker.__file__, target, str(theirs), str(memory)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs] if sys.platform == "linux" else [],
                env={**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is the parent's to handle
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same, on Windows
            )
        finally:
            os.close(theirs)
        self.timed_out = False

    def ask(self, data: bytes, arguments: tuple[str | int, ...], seconds: float) -> tuple[bytes, bytes]:
        answer = self._exchange((json.dumps(arguments).encode(), data), seconds)
        while answer[0] == b"working":
            beat(answer[1].decode())
            answer = self._exchange((), seconds)
        return answer

    def _exchange(self, messages: tuple[bytes, ...], seconds: float) -> tuple[bytes, bytes]:
        assert self.process.stdin and self.process.stdout
        timer = threading.Timer(seconds, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            worker.send(self.process.stdin, *messages)
            return worker.receive(self.process.stdout), worker.receive(self.process.stdout)
        except (EOFError, OSError):
            return b"time" if self.timed_out else b"crash", b""
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self.timed_out = True
        self.process.kill()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self._lifeline):
            with suppress(OSError):
                if stream:
                    stream.close()


class ParserPool:
    """Runs `target`, named as "module:function", on bytes. Workers start on demand and are used again."""

    def __init__(self, target: str, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY_BYTES) -> None:
        self._target, self._seconds, self._memory = target, seconds, memory
        self._reset()
        atexit.register(self.close)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(max(2, min(4, os.cpu_count() or 2)))

    def run(self, data: bytes, *arguments: str | int) -> bytes:
        """The function's result, as JSON."""
        with self._slots:
            hand, outcome, reply = self._take(), b"crash", b""
            try:
                outcome, reply = hand.ask(data, arguments, self._seconds)
            finally:
                if outcome in (b"ok", b"skipped") and len(data) + len(reply) < _RETIRE_AFTER and not hand.timed_out:
                    with self._lock:
                        self._idle.append(hand)
                else:
                    hand.end()
        if outcome == b"ok":
            return reply
        reasons = {
            b"time": f"too slow: reading it took over the limit of {self._seconds:g} seconds",
            b"memory": f"too large: reading it needs over the limit of {self._memory // MB:,} MB of memory",
            b"crash": "damaged: its parser crashed",
        }
        raise SourceSkipped(reasons.get(outcome) or tidy(reply.decode())[:200])

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().end()

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                if (hand := self._idle.pop()).process.poll() is None:
                    return hand
                hand.end()
        return _Worker(self._target, self._memory)
