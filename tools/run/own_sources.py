"""The user's own sources, for one run: files, a host app's retrievers and MCP servers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from delvegraph.errors import ScorerUnavailable, SourceSkipped
from delvegraph.settings import Settings
from delvegraph.state import Document, Event, Step, digest
from delvegraph.text import terms

from ..documents import read_file
from ..library import Library, path_of
from ..store import Archive
from ..web import OtherSources
from .budget import RESEARCH_SHARE, Budget
from .gathering import contained

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

EMBEDDING_SECONDS = 20
"""How long a run spends on embeddings that the index still lacks. Later runs carry on."""

_Haul = tuple[list[tuple[Document, str]], list[Step]]
"""Documents, each with the passage that made it a hit, and the steps taken."""


class OwnSources:
    def __init__(
        self,
        settings: Settings,
        archive: Archive,
        budget: Budget,
        emit: Callable[[Event], None],
        retrievers: Sequence["BaseRetriever"],
    ) -> None:
        self._settings = settings
        self._archive = archive
        self._budget = budget
        self._emit = emit
        self._others = OtherSources(settings, retrievers)

    @cached_property
    def _library(self) -> Library:
        return Library(self._settings.docs, self._settings.home)

    def check(self) -> None:
        self._others.check()

    def open(self) -> list[str]:
        """Bring the index up to date. Returns notes for the reader: what was loaded, and what was skipped and why."""
        if not self._settings.docs:
            return []

        count = {"done": 0, "total": 0}

        def doing(what: str) -> None:
            self._budget.check()
            self._emit(Event(kind="stage", text="indexing", data=count | ({"doing": what} if what else {})))

        def progress(done: int, total: int) -> None:
            count.update(done=done, total=total)
            doing("")

        indexed = self._library.refresh(progress, doing)
        if indexed.loaded and self._settings.on("embeddings"):
            with suppress(ScorerUnavailable):  # keywords work without them
                self._library.embed(EMBEDDING_SECONDS)
        notes = [f"Library: {indexed.loaded} file{'s' * (indexed.loaded != 1)} loaded, {len(indexed.skipped)} skipped."]
        notes += [f"Skipped {name}: {cause}" for name, cause in indexed.skipped[:20]]
        notes += [f"Not read in {name}: {what}." for name, what in indexed.partly_read[:20]]
        if more := indexed.partly_read[20:]:
            notes.append(f"Parts of these were not read either: {', '.join(name for name, _ in more)[:1000]}.")
        for name, cause in indexed.skipped:
            self._archive.log(Step(kind="fetch", target=name, outcome="skipped", service="library", detail=cause))
        return notes

    def titles(self) -> dict[str, str]:
        titles = self._library.titles() if self._settings.docs else {}
        return {url: title for url, title in titles.items() if url not in self._archive.rejected}

    def read(self, url: str, task: str) -> str | None:
        """The id of one of the user's files, once it is stored with the run."""
        try:
            id_ = self._archive.keep(self._library.document(url))
        except SourceSkipped:
            return None
        self._archive.log(Step(kind="fetch", target=url, outcome="ok", service="library", task=task))
        return id_

    def search(self, query: str, task: str, limit: int) -> tuple[list[str], list[str]]:
        """The ids of the stored documents that bear on a query, and the passages that made them hits."""
        key, store = digest(query, str(limit)), self._archive.store
        if stored := self._archive.kept("shelf", key):
            return stored["ids"], stored["hints"]
        self._budget.check(RESEARCH_SHARE)
        documents: list[Document] = []
        hints: list[str] = []
        steps: list[Step] = []
        for ask in [self._ask_others] * bool(self._others) + [self._ask_library] * bool(self._settings.docs):
            try:
                found, taken = contained(partial(ask, query, limit), self._budget)
            except SourceSkipped as why:
                found, taken = (
                    [],
                    [Step(kind="search", target=query, outcome="failed", service="library", detail=str(why))],
                )
            documents += [document for document, _ in found]
            hints += [hint for _, hint in found]
            steps += taken
        ids = [self._archive.keep(document) for document in documents]
        for step in steps:
            self._archive.log(step.model_copy(update={"task": task}))
            self._emit(Event(kind="step", text=step.target, task=task, data=step.model_dump()))
        if all(step.outcome != "failed" for step in steps):  # otherwise a resumed run tries again
            store.put(self._archive.run_id, "shelf", key, {"ids": ids, "hints": hints})
        return ids, hints

    def _ask_others(self, query: str, _: int) -> _Haul:
        documents, steps = self._others.search(query)
        return [(document, document.text[:1000]) for document in documents], steps

    def _ask_library(self, query: str, limit: int) -> _Haul:
        hits, found = self._library.search(query, limit), []
        steps = [Step(kind="search", target=query, outcome="ok" if hits else "empty", service="library")]
        for hit in hits:
            with suppress(SourceSkipped):
                found.append((self._named(hit.url, query), hit.snippet))
                steps.append(Step(kind="fetch", target=hit.url, outcome="ok", service="library"))
        return found, steps

    def _named(self, url: str, query: str) -> Document:
        """A file whose title also gives the folder, file name or alias by which the question knows it."""
        document = self._library.document(url)
        asked = set(terms(query)) - set(terms(document.source.title))
        if names := [name for name in [*self._library.names(url), *document.aliases] if asked & set(terms(name))]:
            source = document.source.model_copy(update={"title": f"{document.source.title} ({', '.join(names)})"})
            return document.model_copy(update={"source": source})
        return document


def outdated_copy(document: Document) -> str:
    """How a local file differs from its stored copy: "has changed", "is gone", or "" if it does not."""
    source = document.source
    if not source.url.startswith("file:") or "#" in source.url:  # or one record of a reference manager's file
        return ""
    path = path_of(source.url)
    try:
        status = path.stat()
        touched = (
            max(status.st_mtime, status.st_ctime) >= datetime.fromisoformat(source.fetched or "1970-01-02").timestamp()
        )
        return "has changed" if touched and read_file(path).text != document.text else ""
    except OSError:
        return "is gone"
    except SourceSkipped:
        return "has changed"
