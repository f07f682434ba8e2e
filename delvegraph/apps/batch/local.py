"""Running a batch in this process, a few questions at a time."""

import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed

from delvegraph import runner
from delvegraph.errors import DelvegraphError, RunBusy, StoreError
from delvegraph.tools import Archive, Brake

from .identity import Batch
from .summary import Collector, Line

logger = logging.getLogger("delvegraph.batch")


def run_here(
    batch: Batch,
    storage: runner.Storage,
    collector: Collector,
    brake: Brake,
    concurrency: int,
    listen: runner.Listener | None = None,
) -> Iterator[Line]:
    """Yields each run as it ends. Once `brake` is on, runs stop and no more begin.

    What would fail every question, such as a dead model server, ends the batch: it is raised last.
    """
    errors: list[DelvegraphError] = []

    def step(run_id: str) -> Line | None:
        try:
            if not (brake.reason or errors):
                _research(batch, run_id, storage, brake, listen)
            return collector.collect(run_id)
        except (StoreError, RunBusy) as error:
            return collector.failed(run_id, str(error))
        except DelvegraphError as error:
            errors.append(error)
            return None
        except Exception as error:  # a bug that one question meets must not cost the others
            logger.exception("Run %s met a bug.", run_id)
            return collector.failed(run_id, f"It met a bug: {error!r}")

    pool = ThreadPoolExecutor(concurrency)
    try:
        for future in as_completed([pool.submit(step, run_id) for run_id in batch.runs]):
            if (line := future.result()) and line.status != "pending":
                yield line
    finally:
        pool.shutdown(cancel_futures=True)
    if errors:
        raise errors[0]


def _research(batch: Batch, run_id: str, storage: runner.Storage, brake: Brake, listen: runner.Listener | None) -> None:
    from delvegraph.graph import Toolbox

    box = Toolbox(batch.settings, run_id=run_id, brake=brake)
    if (record := Archive(storage.evidence, run_id).record()) is None:
        runner.start(batch.runs[run_id], box, storage, listen=listen)
    elif record.status not in runner.FINISHED:
        runner.resume(run_id, box, storage, changes=batch.settings.stored(), listen=listen)
