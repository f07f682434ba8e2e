"""The command line in a real process that can be killed, forked from a warm one so that it starts at once."""

import json
import multiprocessing.forkserver
import os
import resource
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from delvegraph import runner
from delvegraph.settings import Settings
from delvegraph.tools import Archive

ROOT = Path(__file__).parents[2]
PATIENCE = 300
_CONTEXT = multiprocessing.get_context("forkserver")
_STARTING = threading.Lock()


@dataclass
class Ended:
    status: int
    out: str
    err: str
    cpu_seconds: float = 0
    peak_megabytes: float = 0

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def line(self):
        """The message of a command that failed: one line, and no traceback."""
        assert "Traceback" not in self.err, self.err
        (line,) = [line for line in self.err.splitlines() if line.startswith("delvegraph: ")]
        assert self.err.strip().endswith(line), self.err
        return line


class Command:
    """`limits` are resource limits. `killed_at` sends SIGKILL after that many seconds of CPU, whatever the load."""

    def __init__(self, *arguments, env=None, limits=None, killed_at=None):
        self._scratch = TemporaryDirectory()
        job = (list(map(str, arguments)), {**os.environ, **(env or {})}, limits or {}, killed_at, self._scratch.name)
        self._process = _CONTEXT.Process(target=_main, args=job, daemon=True)
        with _STARTING, patch.dict(os.environ, PYTHONPATH=str(ROOT)):
            _CONTEXT.set_forkserver_preload(["tests.durability.warm", "pytest", __name__])
            self._process.start()

    def signal(self, number=signal.SIGKILL):
        os.kill(self._process.pid, number)

    def wait(self):
        self._process.join(PATIENCE)
        if hung := self._process.exitcode is None:
            self._process.kill()
        with self._scratch as folder:
            out, err, cost = (path.read_text() if (path := Path(folder, name)).exists() else "" for name in "123")
        assert not hung, f"The command did not end.\n{err}"
        return Ended(self._process.exitcode, out, err, *map(float, cost.split()))


def command(*arguments, **options):
    return Command(*arguments, **options).wait()


def cpu_seconds():
    """Of this process and all its commands. It ends the fork server, whose children are counted only then."""
    multiprocessing.forkserver._forkserver._stop()
    return sum(os.times()[:4])


def archives(home=None):
    """The stored runs, newest first."""
    with runner.open_storage(Settings(home=home or os.environ["DELVEGRAPH_HOME"])) as storage:
        return [Archive(storage.evidence, record.run_id) for record in runner.list_runs(storage)]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def _main(arguments, env, limits, killed_at, folder):
    import_module("tests.durability.warm")
    os.environ.clear()
    os.environ.update(env)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for stream in (1, 2):
        os.dup2(os.open(Path(folder, str(stream)), os.O_WRONLY | os.O_CREAT), stream)
    for name, value in limits.items():
        resource.setrlimit(name, (value, value))
    if killed_at is not None:
        threading.Thread(target=_die, args=(killed_at,), daemon=True).start()
    sys.argv = ["delvegraph", *arguments]
    try:
        import_module("delvegraph.apps.cli").main()
    finally:
        with suppress(OSError):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            Path(folder, "3").write_text(f"{time.process_time()} {peak}")


def _die(seconds):
    while time.process_time() < seconds:
        time.sleep(0.002)
    os.kill(os.getpid(), signal.SIGKILL)
