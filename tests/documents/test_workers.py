import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from delvegraph.errors import SourceSkipped
from delvegraph.tools import ParserPool
from tests.support.files import make_pdf

from .reading import lines

TARGET = "tests.documents.misbehaving:parse"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.mark.parametrize(
    ("data", "seconds", "cause"),
    [(b"hang", 4, "too slow"), (b"crash", 60, "crashed"), pytest.param(b"grow", 60, "300 MB of memory", marks=linux)],
)
def test_a_parser_that_misbehaves_costs_one_file(data, seconds, cause):
    pool = ParserPool(TARGET, seconds, memory=300_000_000)

    with pytest.raises(SourceSkipped, match=cause):
        pool.run(data)
    assert json.loads(pool.run(b"fine"))["pid"]
    pool.close()


def test_a_worker_is_light_and_outlives_the_thread_that_started_it():
    pool = ParserPool(TARGET)
    with ThreadPoolExecutor(1) as thread:
        first = json.loads(thread.submit(pool.run, b"fine").result())

    assert json.loads(pool.run(b"fine"))["pid"] == first["pid"]
    assert not {"torch", "pytest", "langchain_core", "delvegraph.tools.model"} & set(first["modules"])
    pool.close()


def test_many_threads_each_get_their_own_document():
    with ThreadPoolExecutor(8) as threads:
        found = list(threads.map(lambda n: lines(make_pdf([f"The lamp {n} burns."]), "a.pdf"), range(40)))

    assert found == [[f"The lamp {n} burns."] for n in range(40)]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


@linux
def test_a_stuck_worker_dies_with_its_killed_parent_and_never_reruns_its_script(tmp_path):
    note, script = tmp_path / "pid", tmp_path / "host.py"
    script.write_text(
        f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); print('started', flush=True)\n"
        f"from delvegraph.tools import ParserPool; ParserPool({TARGET!r}).run(b'hang', {str(note)!r})"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as host:
        try:
            assert eventually(lambda: note.exists() and note.read_text())
        finally:
            host.kill()
        assert host.stdout.read() == b"started\n"

    assert eventually(lambda: has_ended(note.read_text()))


def test_nothing_waits_on_a_workers_standard_input():
    """On Windows, a pending read of it would hang the import of numpy."""
    pool = ParserPool("tests.documents.misbehaving:standard_input")

    assert pool.run(b"") == b'"nothing"'
    pool.close()
