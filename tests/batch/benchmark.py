"""Workers as real processes on a real PostgreSQL, with a model that only sleeps and scorers without weights.

python -m tests.batch.benchmark [speed] [backlog] [takeover]     (Linux; about five minutes for all)
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from delvegraph import runner
from delvegraph.apps.batch import Batch, Row, submit
from delvegraph.settings import load_settings
from tests.support.light_cli import COMMAND
from tests.support.model_server import Fault
from tests.support.postgres import Postgres, query
from tests.support.world import COMPARISON, honest, world_of

LATENCY = 1.5
QUESTIONS = 12
BACKLOG = 10_000
_STORED = "select sum(pg_total_relation_size(relid)) from pg_stat_user_tables where relname like %s"


def cpu_seconds(pid):
    """Of a process and its children, living or ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = [each for path in Path(f"/proc/{pid}/task").glob("*/children") for each in path.read_text().split()]
    except OSError:
        return 0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_seconds, children))


@contextmanager
def worker(url):
    """Yields the process once it is waiting for questions."""
    with subprocess.Popen([*COMMAND, "worker", "--database", url], stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any("Waiting for questions" in line for line in process.stderr):
                raise SystemExit("The worker did not start.")
            yield process
        finally:
            process.kill()


def queue(world, url, count, label):
    """The same comparison, `count` times over, with no cache."""
    settings = load_settings(**world.settings(database=url, cache_hours=0))
    with runner.open_storage(settings) as storage:
        for number in range(count):
            submit(Batch([Row(1, COMPARISON)], settings, f"{label} {number}"), storage)


def wait_for_all(url):
    import psycopg

    with psycopg.connect(url, autocommit=True) as connection:
        while connection.execute("select count(*) from delvegraph.procrastinate_jobs").fetchone() != (0,):
            time.sleep(0.1)
    found = query(url, "select distinct value::json->>'status' from item where kind = 'run'")
    if not {status for (status,) in found} <= {"complete", "partial"}:
        raise SystemExit(f"Not every run has a report: {found}")


def meters(server, url, processes, world):
    return {
        "model calls": len(world.model.requests),
        "searches": len(world.web.queries),
        "worker CPU s": sum(cpu_seconds(process.pid) for process in processes),
        "database CPU s": cpu_seconds(server.pid()),
        "write transactions": int(query(url, "select pg_current_xact_id()::text")[0][0]),
        "log kB": float(query(url, "select pg_current_wal_lsn() - '0/0'")[0][0]) / 1000,
        "checkpoints kB": float(query(url, _STORED, "checkpoint%")[0][0]) / 1000,
        "evidence kB": float(query(url, _STORED, "item")[0][0]) / 1000,
    }


def speed(server, world):
    seconds = {}
    for count in (1, 4):
        url = server.new_database()
        with ExitStack() as stack:
            processes = [stack.enter_context(worker(url)) for _ in range(count)]
            queue(world, url, count, "each worker's first question loads its libraries")
            wait_for_all(url)
            before, began = meters(server, url, processes, world), time.monotonic()
            queue(world, url, QUESTIONS, "timed")
            wait_for_all(url)
            seconds[count] = time.monotonic() - began
            after = meters(server, url, processes, world)
            [(connections,)] = query(url, "select count(*) from pg_stat_activity where application_name = 'delvegraph'")
        print(f"{count} worker(s): {QUESTIONS} questions in {seconds[count]:.1f} s, on {connections} connections")
        print("  a run:", ", ".join(f"{(after[name] - before[name]) / QUESTIONS:.2f} {name}" for name in after))
    print(f"4 workers are {seconds[1] / seconds[4]:.2f} times as fast as one, at {LATENCY:g} s a model call")


def backlog(server, world):
    for count in (1, BACKLOG):
        url = server.new_database()
        Path("list.txt").write_text("\n".join(f"Who founded Harlow Mill {number}?" for number in range(count)))
        print(f"{count:,} queued; wall s (CPU s):")
        print("  batch", _timed("batch", "list.txt", *world.flags(), "--database", url, times=1))
        print("  runs", _timed("runs", "--database", url), "and --json", _timed("runs", "--json", "--database", url))
        starts = []
        for _ in range(3):
            query(url, "update procrastinate_jobs set status = 'todo' where status = 'doing'")
            query(url, "delete from item where kind = 'attempt'")
            began = time.monotonic()
            with worker(url) as process:
                next(line for line in process.stderr if "begun" in line)
                starts.append((time.monotonic() - began, cpu_seconds(process.pid)))
        print("  a worker's start, to its first question", _medians(starts))


def takeover(server, world):
    url = server.new_database()
    queue(world, url, 1, "takeover")
    calls = len(world.model.requests)
    with worker(url) as doomed:
        while len(world.model.requests) == calls:
            time.sleep(0.01)
    killed, calls = time.monotonic(), len(world.model.requests)
    with worker(url):
        while len(world.model.requests) == calls:
            time.sleep(0.01)
        print(f"After kill -{-doomed.wait()}, another worker's first call came in {time.monotonic() - killed:.0f} s")
        wait_for_all(url)


def _timed(*arguments, times=3):
    taken = []
    for _ in range(times):
        began, cpu = time.monotonic(), sum(os.times()[2:4])
        subprocess.run([*COMMAND, *arguments], check=True, stdout=subprocess.DEVNULL)
        taken.append((time.monotonic() - began, sum(os.times()[2:4]) - cpu))
    return _medians(taken)


def _medians(pairs):
    return "{:.2f} ({:.2f})".format(*map(median, zip(*pairs, strict=True)))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped then too
    parts = {part.__name__: part for part in (speed, backlog, takeover)}
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(durable=True) as postgres,
        world_of(lambda request: Fault(honest(request), delay=LATENCY)) as made,
    ):
        os.chdir(folder)
        os.environ["DELVEGRAPH_HOME"] = folder
        for name in sys.argv[1:] or parts:
            parts[name](postgres, made)
