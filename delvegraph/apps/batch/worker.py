"""A worker: it runs queued questions until it is told to drain."""

from typing import Any

from delvegraph.errors import UsageError
from delvegraph.runner import PostgresStorage
from delvegraph.settings import load_settings, setting_layers
from delvegraph.tools import Brake

from .attempts import Researcher
from .identity import SERVER


def work(flags: dict[str, Any], draining: Brake, *, concurrency: int = 1, heartbeat: float = 10) -> None:
    """Returns once `draining` is on and the questions in hand are done.

    A question runs with the settings it was queued with, but for `flags` and this machine's own model server.
    """
    settings = load_settings(**flags)
    if settings.database is None:
        raise UsageError("A worker needs the queue's database. Give --database URL, or set DELVEGRAPH_DATABASE.")
    given = {*flags, *(name for name in SERVER if name in setting_layers())}
    own = {name: value for name, value in settings.stored().items() if name in given}
    with PostgresStorage(settings.database.get_secret_value()) as storage:
        from .consuming import MISSED_BEATS, Consumer

        researcher = Researcher(settings, storage, own, draining, rest=MISSED_BEATS * heartbeat)
        with storage.link.errors():
            Consumer(storage.link.conninfo, researcher, concurrency, heartbeat).run()
