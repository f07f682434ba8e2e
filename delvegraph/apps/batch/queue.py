"""Putting a batch on the queue, which is Procrastinate's, and following it."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from delvegraph.errors import StoreError
from delvegraph.runner import FINISHED, PostgresStorage
from delvegraph.state import RunRecord
from delvegraph.tools import Brake, without_keys

from .identity import Batch
from .summary import Collector, Line

if TYPE_CHECKING:
    from psycopg import Connection

TASK = "delvegraph.research"
OUTAGE_SECONDS = 600
"""How long `follow` bears with a database that does not answer."""


def submit(batch: Batch, storage: PostgresStorage) -> list[str]:
    """Queue each question that is neither finished nor queued already. Returns their runs' ids."""
    from procrastinate import App, SyncPsycopgConnector
    from procrastinate.exceptions import ConnectorException

    settings = without_keys(batch.settings.stored())
    queue = App(connector=SyncPsycopgConnector())
    with storage.link.session() as session, (connection := session.connection).transaction():
        connection.execute("select pg_advisory_xact_lock(hashtext('delvegraph'), 1)")  # two may submit the same file
        held = _held(connection)
        known = {record["run_id"]: record for record in storage.evidence.runs(list(batch.runs))}
        new = [id_ for id_ in batch.runs if id_ not in held and known.get(id_, {}).get("status") not in FINISHED]
        deleted = [id_ for id_ in batch.runs if id_ in held and id_ not in known]  # their jobs still stand
        fresh = RunRecord(run_id="", status="queued", settings=settings).model_dump(mode="json")
        storage.evidence.put_runs(
            [
                {**known.get(id_, fresh), "run_id": id_, "question": batch.runs[id_], "status": "queued", "error": ""}
                for id_ in [*new, *deleted]
            ]
        )
        job = queue.configure_task(TASK).job
        jobs = [job.evolve(queueing_lock=id_, task_kwargs={"run_id": id_, "settings": settings}) for id_ in new]
        try:
            queue.job_manager.batch_defer_jobs(jobs, connection=connection)
        except ConnectorException as error:
            raise error.__cause__ or error from None
    return new


def unfinished(batch: Batch, storage: PostgresStorage) -> set[str]:
    """The batch's runs that wait for a worker or are in the hands of one."""
    with storage.link.connection() as connection:
        return _held(connection) & set(batch.runs)


def follow(batch: Batch, storage: PostgresStorage, collector: Collector, brake: Brake) -> Iterator[Line]:
    """Yields each run as the workers are done with it, until all are or `brake` is on."""
    left, answered = dict.fromkeys(batch.runs), time.monotonic()
    collector.queued(left)
    while left and not brake.reason:
        try:
            held = unfinished(batch, storage)
            for run_id in [run_id for run_id in left if run_id not in held]:
                yield collector.collect(run_id)
                del left[run_id]
            answered = time.monotonic()
        except StoreError:
            if time.monotonic() - answered > OUTAGE_SECONDS:
                raise
        time.sleep(min(2, 0.2 + len(left) / 1000) if left else 0)


def _held(connection: "Connection[Any]") -> set[str]:
    rows = connection.execute("select queueing_lock from procrastinate_jobs where status in ('todo', 'doing')")
    return {run_id for (run_id,) in rows}
