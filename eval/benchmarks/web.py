"""How fast the web app answers, by the number of stored runs and while a run works.

python -m delvegraph.eval.benchmarks.web [RUNS]
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from delvegraph.tools import Archive, SqliteStore

FEW, ROUNDS = 100, 60
QUESTION = "Give an overview of Harlow Mill"
ROUTES = ("/history", "/history?q=mill", "/history?q=topic7", "/history?q=absent", "/api/runs", "/api/runs?q=mill")


@contextmanager
def _served(home: Path) -> Iterator[httpx.Client]:
    """With no language model, a run keeps the server's own process busy, which is the hardest case for a page."""
    command = [sys.executable, "-m", "delvegraph", "serve", "--port=0", "--example", "--model=none"]
    environment = {**os.environ, "DELVEGRAPH_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            address = server.stdout.readline().decode().split()[-1]
            with httpx.Client(base_url=address, trust_env=False, timeout=900) as client:
                yield client
        finally:
            server.terminate()


def _milliseconds(client: httpx.Client, route: str) -> float:
    began = time.perf_counter()
    client.get(route).raise_for_status()
    return (time.perf_counter() - began) * 1000


def _while_working(client: httpx.Client) -> tuple[str, list[float]]:
    run_id, times = client.post("/api/runs", json={"question": QUESTION}).json()["run_id"], []
    while client.get(f"/api/runs/{run_id}").json()["status"] in ("queued", "running"):
        times += [_milliseconds(client, route) for route in ("/", "/history", f"/runs/{run_id}")]
        time.sleep(0.05)
    return run_id, times


def _fill(home: Path, model: Archive, count: int) -> None:
    """Copies of one real run, an hour apart, each with one of 50 topics in its question."""
    store, record, result, chance = SqliteStore(home), model.record(), model.result(), random.Random(0)
    assert record and result
    for number in range(count):
        run_id, when = f"{number:012x}", (datetime.now(UTC) - timedelta(hours=count - number)).isoformat()
        own = {"run_id": run_id, "question": f"{QUESTION} and topic{chance.randrange(50)}"}
        store.put(run_id, "result", "result", result.model_dump(mode="json") | own)
        store.put(run_id, "run", "run", record.model_dump(mode="json") | own | {"started": when, "asked_at": when})


def main(many: int = 10_000) -> None:
    with TemporaryDirectory() as folder:
        first, small, large = (Path(folder, name) for name in ("first", "small", "large"))
        with _served(first) as client:
            client.get("/")
            for name in ("first run, which loads the scorers", "later run"):
                run_id, times = _while_working(client)
                slow, worst = sum(each > 200 for each in times), max(times)
                print(f"{name}: median {median(times):.0f} ms, worst {worst:.0f}, {slow} of {len(times)} over 200")
        for home, count in ((small, FEW), (large, many)):
            _fill(home, Archive(SqliteStore(first), run_id), count)
        with _served(small) as one, _served(large) as other:
            print(f"Indexing {many} runs, once: {_milliseconds(other, '/history') / 1000:.0f} s")
            for route in ROUTES:  # the two servers take turns, so that both meet the same load
                rounds = [(_milliseconds(one, route), _milliseconds(other, route)) for _ in range(ROUNDS)]
                few, lots = (median(each) for each in zip(*rounds, strict=True))
                print(f"{route:<20}{few:5.1f} ms with {FEW}, {lots:5.1f} with {many}: {lots / few:.2f} times")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
