"""Research as one function call."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from delvegraph.settings import Settings, load_settings
from delvegraph.state import Result
from delvegraph.tools import Brake

from .deriving import queue_deeper, queue_follow_up, queue_refresh, queue_without
from .execution import Chooser, Listener, carry_out, resume, settings_of, start
from .memory import Remembered, search_runs
from .storage import Storage, open_storage

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.retrievers import BaseRetriever


def research(
    question: str,
    *,
    model: "BaseChatModel | str | None" = None,
    retrievers: Sequence["BaseRetriever"] = (),
    out: Path | str | None = None,
    on_event: Listener | None = None,
    on_choice: Chooser | None = None,
    **settings: Any,
) -> Result:
    """Research a question and return the result. The run is stored, so `delvegraph resume` can finish it.

    `model` is any LangChain chat model, the name of a served one, or "none". Files are written only if `out` names a
    folder. `on_choice` is given the readings of an ambiguous question, and returns the one that is meant. Other
    keywords are settings, such as `docs=["papers/"]` or `depth="deep"`.
    """
    with _interruptible() as brake:
        return _research(question, model, retrievers, out, on_event, settings, brake, on_choice)


def resume_research(
    run_id: str,
    *,
    model: "BaseChatModel | str | None" = None,
    retrievers: Sequence["BaseRetriever"] = (),
    out: Path | str | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Result:
    """Finish a stopped or killed run. Pass the app's own model and retrievers again; other settings are stored."""
    from delvegraph.graph import toolbox_for

    box = toolbox_for(model, retrievers, settings)
    named = {**settings, "model": model if isinstance(model, str) else None}
    changes = {name: getattr(box.settings, name) for name, value in named.items() if value is not None}
    with _interruptible() as box.brake, open_storage(box.settings) as storage:
        return resume(run_id, box, storage, changes=changes, out=Path(out) if out else None, listen=on_event)


def follow_up(run_id: str, question: str, **options: Any) -> Result:
    """Ask more, from a run's evidence first. This and the next three make a new run, with the old one's settings.

    They take the keywords of `resume_research`.
    """
    return _derived(run_id, lambda storage, settings: queue_follow_up(storage, run_id, question, settings), **options)


def go_deeper(run_id: str, part: str, **options: Any) -> Result:
    """Research one section or gap of a report, named by its words, in depth."""
    return _derived(run_id, lambda storage, settings: queue_deeper(storage, run_id, part, settings), **options)


def reject_source(run_id: str, source: str | int, **options: Any) -> Result:
    """Build a report again without one source: its number in the report, its address, or words of its title."""
    return _derived(run_id, lambda storage, settings: queue_without(storage, run_id, str(source), settings), **options)


def refresh(run_id: str, **options: Any) -> Result:
    """Read a report's sources again and look for new ones. The result's `changes` say what no longer holds."""
    return _derived(run_id, lambda storage, settings: queue_refresh(storage, run_id, settings), **options)


def search_memory(words: str, *, limit: int = 10, **settings: Any) -> list[Remembered]:
    """The earlier reports that hold these words, with their verified findings."""
    loaded = load_settings(**settings)
    with open_storage(loaded) as storage:
        return search_runs(storage, loaded.home, words, limit)


def _derived(
    run_id: str,
    queued: Callable[[Storage, Settings], str],
    *,
    model: "BaseChatModel | str | None" = None,
    retrievers: Sequence["BaseRetriever"] = (),
    out: Path | str | None = None,
    on_event: Listener | None = None,
    **flags: Any,
) -> Result:
    from delvegraph.graph import toolbox_for

    box = toolbox_for(model, retrievers, flags)
    with _interruptible() as box.brake, open_storage(box.settings) as storage:
        box.settings = settings_of(storage, run_id, **flags, model=model if isinstance(model, str) else None)
        return carry_out(queued(storage, box.settings), box, storage, out=Path(out) if out else None, listen=on_event)


async def aresearch(
    question: str,
    *,
    model: "BaseChatModel | str | None" = None,
    retrievers: Sequence["BaseRetriever"] = (),
    out: Path | str | None = None,
    on_event: Listener | None = None,
    **settings: Any,
) -> Result:
    """`research`, off the event loop. Cancelling it stops the run, which can then be resumed."""
    brake = Brake()
    try:
        return await asyncio.to_thread(_research, question, model, retrievers, out, on_event, settings, brake)
    except asyncio.CancelledError:
        brake.reason = "The caller cancelled the run."
        raise


def _research(
    question: str,
    model: "BaseChatModel | str | None",
    retrievers: Sequence["BaseRetriever"],
    out: Path | str | None,
    listen: Listener | None,
    settings: dict[str, Any],
    brake: Brake,
    choose: Chooser | None = None,
) -> Result:
    from delvegraph.graph import toolbox_for

    box = toolbox_for(model, retrievers, settings)
    box.brake = brake
    with open_storage(box.settings) as storage:
        return start(question, box, storage, out=Path(out) if out else None, listen=listen, choose=choose)


@contextmanager
def _interruptible() -> Iterator[Brake]:
    """Ctrl-C still raises, but brakes first: the graph waits for its threads, and they for the model."""
    brake = Brake()

    def interrupt(*_: object) -> None:
        brake.reason = "Interrupted by Ctrl-C."
        raise KeyboardInterrupt

    main = threading.current_thread() is threading.main_thread()
    ours = main and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if ours:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield brake
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)
