"""Procrastinate's worker, kept going through restarts of the database, and set to recover dead workers' jobs."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, LiteralString

import psycopg
from procrastinate import App, BaseRetryStrategy, JobContext, PsycopgConnector, RetryDecision
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job

from delvegraph.tools import Brake

from .attempts import HandBack, Researcher, log
from .queue import TASK

MISSED_BEATS = 3
"""A worker that has missed this many heartbeats is taken for dead."""

logging.getLogger("procrastinate").addHandler(logging.NullHandler())  # it logs each job with all its settings


class _Connector(PsycopgConnector):
    """Repeats a job's acknowledgement until it arrives. Lost, it would leave the job with a live worker for good."""

    def __init__(self, conninfo: str, draining: Brake) -> None:
        super().__init__(conninfo=conninfo, min_size=1, max_size=1, timeout=5, reconnect_timeout=5, num_workers=1)
        self._draining = draining

    async def execute_query_async(self, query: LiteralString, **arguments: Any) -> None:
        while True:
            try:
                await super().execute_query_async(query, **arguments)
                return
            except ConnectorException as error:
                if isinstance(error.__cause__, psycopg.errors.RaiseException) or self._draining.reason:
                    return  # another worker has already seen to this job, or will
                if not isinstance(error.__cause__, psycopg.OperationalError):
                    raise
                await asyncio.sleep(0.5)


class _Retry(BaseRetryStrategy):
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds

    def get_retry_decision(self, *, exception: BaseException, job: Job) -> RetryDecision | None:
        if not isinstance(exception, HandBack):
            log.error("A job met a bug.", exc_info=exception)
            return None
        delay: Any = {"seconds": self._seconds}
        return RetryDecision(retry_in=delay, priority=job.priority - exception.to_the_end)


class Consumer:
    def __init__(self, conninfo: str, researcher: Researcher, concurrency: int, heartbeat: float) -> None:
        self._researcher, self._concurrency, self._heartbeat = researcher, concurrency, heartbeat
        self._draining = researcher.draining
        self._worker_id: int | None = None
        self._app = App(connector=_Connector(conninfo, self._draining))
        self._app.task(name=TASK, pass_context=True, retry=_Retry(heartbeat))(self._take)

    def run(self) -> None:
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # psycopg cannot use Windows' default
            runner.get_loop().set_default_executor(ThreadPoolExecutor(self._concurrency + 2))
            runner.run(self._run())

    def _take(self, context: JobContext, run_id: str, settings: dict[str, Any]) -> None:
        self._worker_id = context.job.worker_id
        self._researcher.take(context.job.id or 0, run_id, settings)

    async def _run(self) -> None:
        async with self._app.open_async():
            watching = asyncio.create_task(self._watch())
            log.info("Waiting for questions.")
            while not self._draining.reason:
                await self._consume_until_draining()
            watching.cancel()

    async def _consume(self) -> None:
        try:
            await self._app.run_worker_async(
                concurrency=self._concurrency,
                install_signal_handlers=False,
                listen_notify=False,  # it would cost each worker one more connection
                fetch_job_polling_interval=self._heartbeat / 10,
                abort_job_polling_interval=3600,
                delete_jobs="always",
                update_heartbeat_interval=self._heartbeat,
                stalled_worker_timeout=MISSED_BEATS * self._heartbeat,
            )
        except ConnectorException as error:
            cause = str(error.__cause__).partition("\n")[0]
            log.warning("The queue cannot be read (%s). Trying again.", cause)
            await asyncio.sleep(self._heartbeat / 5)

    async def _consume_until_draining(self) -> None:
        """Cancelled, Procrastinate's worker takes no more jobs, and returns when those in hand are done."""
        task = asyncio.create_task(self._consume())
        while not task.done() and not self._draining.reason:
            await asyncio.wait([task], timeout=0.1)
        if task.cancel():
            log.info("Finishing the questions in hand. A second signal ends the worker at once.")
        with suppress(asyncio.CancelledError):
            await task

    async def _watch(self) -> None:
        jobs = self._app.job_manager
        while True:
            with suppress(ConnectorException):
                if self._draining.reason and self._worker_id:  # Procrastinate stops beating when it drains
                    await jobs.update_heartbeat(self._worker_id)
                for job in await jobs.get_stalled_jobs(seconds_since_heartbeat=MISSED_BEATS * self._heartbeat):
                    log.info("Run %s has lost its worker, and goes back on the queue.", job.queueing_lock)
                    await jobs.retry_job(job)
            await asyncio.sleep(self._heartbeat)
