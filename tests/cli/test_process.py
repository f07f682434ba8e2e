"""What only a real process shows: imports, signals, a terminal, and pipes."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.light_cli import COMMAND
from tests.support.model_server import Fault
from tests.support.world import LOOKUP, honest, world_of

PATIENCE = 180


def test_help_loads_no_heavy_library():
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from delvegraph.apps.cli import main; main()"
    )

    ended = subprocess.run([sys.executable, "-c", script, "--help"], capture_output=True, text=True, check=True)

    loaded = {name.partition(".")[0] for name in ended.stderr.split()}
    heavy = {"langgraph", "langchain_core", "pydantic", "torch", "numpy", "httpx", "mcp", "psycopg", "jinja2"}
    assert "typer" in loaded and not loaded & heavy


def read_until(descriptor, wanted):
    seen = b""
    while wanted not in seen:
        more = select.select([descriptor], [], [], PATIENCE)[0] and os.read(descriptor, 65536)
        assert more, seen
        seen += more
    return seen


@pytest.mark.parametrize(
    ("channel", "waiting"), [(os.openpty, b"still working"), (os.pipe, b"Writing.")], ids=["terminal", "pipe"]
)
def test_ctrl_c_is_acknowledged_and_leaves_a_report_and_the_way_to_go_on(channel, waiting, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = channel()
    with world_of(lambda request: honest(request) if request.schema else Fault(delay=PATIENCE)) as world:
        command = [*COMMAND, "run", LOOKUP, *world.flags(), "--out", "here"]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
        os.close(theirs)
        try:
            read_until(ours, waiting)
            process.send_signal(signal.SIGINT)
            seen = read_until(ours, b"delvegraph resume")
            assert process.wait(PATIENCE) == 4
        finally:
            process.kill()
            os.close(ours)

    assert b"Stopping" in seen and b"Traceback" not in seen
    assert (b"\x1b[?25h" in seen) == (channel is os.openpty)
    assert Path("here/report.md").exists()


def test_a_run_whose_reader_has_left_still_writes_its_report_and_ends_well(world):
    ours, theirs = os.pipe()
    os.close(ours)

    ended = subprocess.run([*COMMAND, "run", LOOKUP, *world.flags(), "--out", "here"], stdout=theirs, stderr=theirs)

    os.close(theirs)
    assert ended.returncode == 0
    assert "Ines Marlow" in Path("here/report.md").read_text("utf-8")


@pytest.mark.parametrize("argument", ["config", "--version"])
def test_a_closed_pipe_gives_no_traceback(argument):
    ours, theirs = os.pipe()
    os.close(ours)

    ended = subprocess.run([sys.executable, "-m", "delvegraph", argument], stdout=theirs, stderr=subprocess.PIPE)

    os.close(theirs)
    assert ended.stderr == b""
