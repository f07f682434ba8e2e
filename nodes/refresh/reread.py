"""Reading an earlier run's sources again."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import UTC, datetime

from delvegraph.errors import SourceSkipped
from delvegraph.research.refreshing.earlier import earlier_of
from delvegraph.research.roles import Emit
from delvegraph.settings import Settings
from delvegraph.state import Document, Event, Hit, Refresh, Update
from delvegraph.tools import Archive, OwnSources, Web, path_of

_GONE = re.compile(r"HTTP (?:404|410)|\b404\b|not found", re.IGNORECASE)


def reread(
    state: Refresh, *, settings: Settings, archive: Archive, web: Web, own_sources: OwnSources, emit: Emit
) -> Update:
    earlier, result = earlier_of(archive)
    started = archive.note().started or datetime.now(UTC).isoformat(timespec="seconds")
    archive.note(status="running", started=started)
    emit(Event(kind="started", text=result.question, data={"run_id": state.run_id}))
    emit(Event(kind="stage", text="reading the sources again"))
    notes, cited = own_sources.open(), {source.id for source in result.sources}

    def again(old: Document) -> str | None:
        source = old.source
        if source.doi and source.id in cited and settings.scholars() and not source.retracted:
            try:
                if web.is_retracted(source):
                    return archive.keep(
                        old.model_copy(update={"source": source.model_copy(update={"retracted": True})})
                    )
            except SourceSkipped as why:
                notes.append(f"Whether “{source.title}” has been retracted could not be looked up: {why}.")
        if source.kind == "library":
            return own_sources.read(source.url, "")
        if source.kind == "retriever" and source.id in cited:
            notes.append(f"“{source.title}” has no address at which to read it again.")
        return web.read(Hit(url=source.url), "", 1) if source.kind == "web" else archive.keep(old)

    documents = earlier.documents()
    with ThreadPoolExecutor(5) as pool:
        ids = [each.result() for each in [pool.submit(copy_context().run, again, old) for old in documents]]
    reasons = {step.target: step.detail for step in archive.trail() if step.outcome == "skipped"}
    now, unreachable = dict[str, str](), dict[str, str]()
    for old, id_ in zip(documents, ids, strict=True):
        if id_ or (reason := _why_unreachable(old.source.url, reasons)):
            now[old.source.id] = id_ or archive.keep(old)
            unreachable |= {} if id_ else {old.source.id: reason}
    return {"now": now, "unreachable": unreachable, "notes": notes, "language": result.language}


def _why_unreachable(url: str, reasons: dict[str, str]) -> str:
    """Nothing for a source that is known to be gone."""
    if not url.startswith("file:"):
        reason = reasons.get(url) or "it could not be read"
        return "" if _GONE.search(reason) and "robots.txt" not in reason else reason
    path = path_of(url)
    if path.exists():
        return "" if "#" in url else "the file can no longer be read"
    return "" if path.parent.exists() else "its folder is missing"
