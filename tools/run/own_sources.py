"""The user's own sources, for one run: files, a host app's retrievers and MCP servers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from delvegraph.errors import BudgetSpent, ScorerUnavailable, SourceSkipped
from delvegraph.settings import Settings
from delvegraph.state import Document, Event, Span, Step, digest

from ..documents import read_file
from ..library import Library, Pace, passages_of, path_of
from ..model import count_tokens
from ..store import Archive
from ..web import OtherSources
from .budget import RESEARCH_SHARE, Budget
from .gathering import contained

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

PASSAGES = 48
"""What one search of the library gives."""
_LOGGED_SKIPS = 100
"""So many skipped files are steps of a run. A large folder may hold thousands of pictures."""
_LONGEST_TOKEN = 8
"""Characters. A library with more than so many for each token is not even opened to see if it fits."""
_LABEL_TOKENS = 12
_EMBEDDING_SHARE = 0.4
"""Of a time limit that the user has set. Embedding a large library must not leave the run without an answer."""

_Haul = tuple[list[Document], list[Span], list[Step]]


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
        self._opened: dict[str, Document] = {}
        self._others = OtherSources(settings, retrievers)
        self._unembedded = ""
        self._titles: dict[str, str] | None = None

    @cached_property
    def _library(self) -> Library:
        return Library(self._settings.docs, self._settings.home)

    def check(self) -> None:
        self._others.check()

    def open(self) -> list[str]:
        """Bring the index up to date. Returns notes for the reader: what was loaded, and what was skipped and why."""
        if not self._settings.docs:
            return []

        def emit(event: Event) -> None:
            self._budget.check()
            self._emit(event)

        pace = Pace(emit, "file")
        indexed, self._titles = self._library.refresh(pace.progress, pace.doing), None
        left = self._embed()
        notes = [f"Library: {indexed.loaded} file{'s' * (indexed.loaded != 1)} loaded, {len(indexed.skipped)} skipped."]
        notes += [f"The library was searched by words alone. {self._unembedded}"] * bool(self._unembedded)
        if left:
            notes.append(f"{left:,} passages were searched by words alone. `delvegraph index PATH` embeds them too.")
        notes += [f"Skipped {name}: {cause}" for name, cause in indexed.skipped[:20]]
        notes += [f"Not read in {name}: {what}." for name, what in indexed.partly_read[:20]]
        if more := indexed.partly_read[20:]:
            notes.append(f"Parts of these were not read either: {', '.join(name for name, _ in more)[:1000]}.")
        if indexed.skipped[_LOGGED_SKIPS:]:
            notes.append("`delvegraph index PATH` names every file that is skipped.")
            names = [name for name, _ in indexed.skipped]
            self._archive.store.put(self._archive.run_id, "shelf", "skipped", {"names": names})
        for name, cause in indexed.skipped[:_LOGGED_SKIPS]:
            self._archive.log(Step(kind="fetch", target=name, outcome="skipped", service="library", detail=cause))
        return notes

    def titles(self) -> dict[str, str]:
        if self._titles is None:
            self._titles = self._without_rejected(self._library.titles() if self._settings.docs else {})
        return self._titles

    def names(self) -> dict[str, str]:
        """Each file's name within the library, by its address."""
        return self._without_rejected(self._library.names() if self._settings.docs else {})

    def _without_rejected(self, files: dict[str, str]) -> dict[str, str]:
        for url in self._archive.rejected:
            files.pop(url, None)
        return files

    def skipped(self) -> list[str]:
        """The names of the files that could not be read."""
        if stored := self._archive.store.get(self._archive.run_id, "shelf", "skipped"):
            return list(stored["names"])
        return [
            step.target for step in self._archive.trail() if step.service == "library" and step.outcome == "skipped"
        ]

    def listing(self, most: int | None = None) -> list[str]:
        """A line for each file: its name within the library, and its title if it has one of its own."""
        named = [(name, self.titles()[url]) for url, name in islice(self.names().items(), most)]
        return [name if name.endswith(title) else f"{name}: {title}" for name, title in named]

    def whole(self, tokens: int) -> list[str]:
        """The ids of all the library's documents, stored with the run, if with their labels they fit. Else none."""
        key = digest("whole", str(tokens))
        if stored := self._archive.kept("shelf", key):
            return [id_ for id_ in stored["ids"] if self._archive.document(id_)]
        documents = []
        if self._settings.docs and self._library.characters() <= _LONGEST_TOKEN * tokens:
            documents = self._documents(list(self.titles()))
        documents = documents if sum(map(_tokens_of, documents)) <= tokens else []
        ids = [self._archive.keep(document) for document in documents]
        for document in documents:
            self._archive.log(Step(kind="fetch", target=document.source.url, outcome="ok", service="library"))
        self._archive.store.put(self._archive.run_id, "shelf", key, {"ids": ids})
        return ids

    def read(self, url: str, task: str) -> str | None:
        """The id of one of the user's files, once it is stored with the run."""
        try:
            id_ = self._archive.keep(self._library.document(url))
        except SourceSkipped:
            return None
        self._archive.log(Step(kind="fetch", target=url, outcome="ok", service="library", task=task))
        return id_

    def search(self, query: str, task: str) -> list[Span]:
        """The library's best passages, best first, and then those of the others. Their documents are stored."""
        key = digest("passages", query)
        if stored := self._archive.kept("shelf", key):
            return self._spans(stored["places"])
        self._budget.check(RESEARCH_SHARE)
        self._embed()  # a resumed run has not opened the library
        places: list[list[Any]] = []
        steps: list[Step] = []
        for ask in [self._ask_library] * bool(self._settings.docs) + [self._ask_others] * bool(self._others):
            try:
                documents, spans, taken = contained(partial(ask, query), self._budget)
            except SourceSkipped as why:
                steps.append(Step(kind="search", target=query, outcome="failed", service="library", detail=str(why)))
                continue
            for document in documents:
                self._archive.keep(document)
            places += [[span.source, span.start, span.end, span.locator] for span in spans]
            steps += taken
        for step in steps:
            self._archive.log(step.model_copy(update={"task": task}))
            self._emit(Event(kind="step", text=step.target, task=task, data=step.model_dump()))
        if all(step.outcome != "failed" for step in steps):  # otherwise a resumed run tries again
            self._archive.store.put(self._archive.run_id, "shelf", key, {"places": places})
        return self._spans(places)

    def _spans(self, places: list[list[Any]]) -> list[Span]:
        return [
            Span(source=id_, quote=document.text[start:end], start=start, end=end, locator=locator)
            for id_, start, end, locator in places
            if (document := self._archive.document(id_))
        ]

    def _embed(self) -> int:
        """Returns how many passages of a very large library are left out."""
        pace = Pace(self._emit, "passage")

        def progress(done: int, total: int) -> None:
            self._budget.check(_EMBEDDING_SHARE if done < total else 1)
            pace.progress(done, total)

        if self._settings.docs and self._settings.on("embeddings") and not self._unembedded:
            try:
                return self._library.embed(progress)
            except ScorerUnavailable as why:
                self._unembedded = str(why)
            except BudgetSpent:
                self._budget.check()
                self._unembedded = "There was no time to finish its index (--max-minutes). The next run goes on."
        return 0

    def _ask_others(self, query: str) -> _Haul:
        documents, steps = self._others.search(query)
        return documents, [passage for document in documents for passage in passages_of(document)[:1]], steps

    def _ask_library(self, query: str) -> _Haul:
        found = [each for each in self._library.search(query, PASSAGES) if each.url not in self._archive.rejected]
        documents = self._documents(list(dict.fromkeys(each.url for each in found)))
        steps = [Step(kind="search", target=query, outcome="ok" if found else "empty", service="library")]
        steps += [Step(kind="fetch", target=each.source.url, outcome="ok", service="library") for each in documents]
        return documents, [each.span for each in found], steps

    def _documents(self, urls: list[str]) -> list[Document]:
        documents = []
        for url in urls:
            with suppress(SourceSkipped):  # another run has found it deleted
                self._opened[url] = self._opened.get(url) or self._library.document(url)
                documents.append(self._opened[url])
        return documents


def _tokens_of(document: Document) -> int:
    source = document.source
    label = " ".join([source.title, source.name, *document.aliases, source.published or "", source.status or ""])
    passages = (f"{each.heading} {each.locator} {each.quote}" for each in passages_of(document))
    return count_tokens(label) + sum(_LABEL_TOKENS + count_tokens(each) for each in passages)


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
