"""The user's own files, indexed and searched."""

import json
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document, Hit

from ..documents import read_file
from ..documents.heartbeat import LISTENER
from ..documents.ocr import INSTALL, has_ocr
from ..scoring.embedder import ENGLISH, MULTILINGUAL
from .attachments import library_files
from .index import FILE_SHIFT, Entry, Index, Known, entry_for, titles_by_url, urls_by_id
from .meaning import Embedder, Meanings
from .searching import best_of_each, fused, matching
from .walking import File, names_of

Progress = Callable[[int, int], None]

_BATCH_FILES = 100
_BATCH_BYTES = 2_000_000
_RETRY_SECONDS = 24 * 3600
"""A skipped file is tried again after a day: it may only have met a busy machine."""
_FOREIGN_SHARE = 0.1
_QUIET_SECONDS = 5


@dataclass(frozen=True)
class Indexed:
    loaded: int
    """Files that can be searched."""
    reread: int
    """Those of them that were new or had changed, and were read now."""
    skipped: list[tuple[str, str]]
    """The name of each file that cannot be read, and the cause."""
    partly_read: list[tuple[str, str]] = field(default_factory=list)
    """The name of each file of which something was left out, and what."""


@dataclass(frozen=True)
class _Scope:
    """The files that the last refresh found. The index also holds other libraries' files."""

    names: dict[str, list[str]]
    """By address."""
    listed: str
    meanings: Meanings


class Library:
    """Files and folders, searched through an index in `home`. Constructing one touches nothing."""

    def __init__(self, paths: Sequence[Path], home: Path, embedder: Embedder | None = None) -> None:
        self._paths, self._home, self._embedder = [path.expanduser() for path in paths], home, embedder
        self._index = Index(home)
        self._lock = threading.RLock()
        self._scope: _Scope | None = None

    def refresh(self, progress: Progress | None = None, doing: Callable[[str], None] | None = None) -> Indexed:
        """Bring the index up to date.

        `progress` is told how many files are read, of how many that need it. `doing` hears of a file that takes long.
        """
        with self._lock:
            files = library_files(self._paths, self._home)
            self._forget_deleted({file.url for file in files})
            urls = [file.url for file in files if not file.problem]
            known, reread = self._index.known(urls), 0
            if stale := [file for file in files if not file.problem and _is_stale(file, known.get(file.url))]:
                reread = self._read(stale, progress or (lambda done, total: None), doing or (lambda _: None))
                known = self._index.known(urls)
            loaded = {url: state for url, state in known.items() if not state.problem}
            names = {file.url: names_of(file.name) for file in files if file.url in loaded}
            self._scope = _Scope(names, json.dumps(list(loaded)), self._meanings(list(loaded.values())))
            causes = [(file, known[file.url].problem if file.url in known else file.problem) for file in files]
            partly = [(file.name, loaded[file.url].unread) for file in files if file.url in loaded]
            skipped = [(file.name, cause) for file, cause in causes if cause]
            return Indexed(len(loaded), reread, skipped, [(name, what) for name, what in partly if what])

    def search(self, query: str, limit: int = 8) -> list[Hit]:
        """The best documents, each with the exact text of its best passage."""
        scope = self._current()
        if limit < 1 or not query.strip():
            return []
        details = f"SELECT url, title, text FROM passages JOIN files ON files.id = passages.id >> {FILE_SHIFT}"
        with self._index.open() as database:
            files = urls_by_id(database, scope.listed)
            rankings = (matching(database, query), scope.meanings.nearest(database, query, files))
            best = fused(*(best_of_each(ranked, files, max(limit, 30)) for ranked in rankings))[:limit]
            rows = [database.execute(f"{details} WHERE passages.id = ?", (passage,)).fetchone() for passage in best]
        return [Hit(url=url, title=title, snippet=text) for url, title, text in rows]

    def titles(self) -> dict[str, str]:
        """Every file's title, by its address."""
        scope = self._current()
        with self._index.open() as database:
            return titles_by_url(database, scope.listed)

    def names(self, url: str) -> list[str]:
        """What a file's place says of it: its folders within the library, and its name."""
        return self._current().names.get(url, [])

    def document(self, url: str) -> Document:
        """A file of this library, as it was indexed. No other address is ever opened."""
        if url not in self._current().names or (found := self._index.document(url)) is None:
            raise SourceSkipped("not a readable file of this library")
        return found

    def embed(self, seconds: float) -> bool:
        """Add embeddings for about that long, and say whether every passage now has one."""
        scope = self._current()
        deadline, pace = time.monotonic() + seconds, 0.0
        with self._index.open() as database:
            files = list(urls_by_id(database, scope.listed))
        for number, batch in enumerate(scope.meanings.missing(files)):
            if (started := time.monotonic()) + pace >= deadline:
                return False
            scope.meanings.add(batch)
            pace = time.monotonic() - started if number else 0  # the first batch also loads the weights
        return True

    def _current(self) -> _Scope:
        with self._lock:
            if self._scope is None:
                self.refresh()
            assert self._scope
            return self._scope

    def _meanings(self, loaded: list[Known]) -> Meanings:
        """The English model has a fifth of the weights and half the layers, so the other is used only where needed."""
        foreign = sum(state.language != "en" for state in loaded) > _FOREIGN_SHARE * len(loaded)
        model = "given" if self._embedder else MULTILINGUAL if foreign else ENGLISH
        if self._scope and self._scope.meanings.model == model:
            return self._scope.meanings
        return Meanings(self._index, model, self._embedder)

    def _forget_deleted(self, found: set[str]) -> None:
        """A file that we passed over but that still exists may be another library's."""
        unseen = {url for path in self._paths for url in self._index.urls_under(path.resolve().as_uri())} - found
        if gone := [url for url in unseen if not os.path.isfile(url2pathname(urlsplit(url).path))]:  # noqa: PTH113
            self._index.forget(gone)

    def _read(self, stale: list[File], progress: Progress, doing: Callable[[str], None]) -> int:
        done = reread = 0
        progress(0, len(stale))
        threads, status = ThreadPoolExecutor(2), _Status()
        try:
            for batch in _batches(stale):
                known = self._index.known([file.url for file in batch])  # another process may have read them by now
                wanted = [file for file in batch if _is_stale(file, known.get(file.url))]
                done += len(batch) - len(wanted)
                entries: list[Entry] = []
                try:
                    for file, future in [(file, threads.submit(_entry, file, status)) for file in wanted]:
                        entries.append(status.wait_for(file, future, doing))
                        progress(done := done + 1, len(stale))
                finally:
                    self._index.write(entries)  # also on Ctrl-C
                reread += sum(not entry.problem for entry in entries)
                if not wanted:
                    progress(done, len(stale))
        finally:
            status.abandoned = True
            threads.shutdown(wait=False, cancel_futures=True)
        return reread


class _Status:
    """What the reading threads are at, for the thread that waits for them."""

    def __init__(self) -> None:
        self.abandoned = False
        self._latest: dict[str, str] = {}

    def note(self, file: File, doing: str) -> None:
        if self.abandoned:
            raise SourceSkipped("the run has ended")
        self._latest[file.url] = doing

    def wait_for(self, file: File, future: Future[Entry], doing: Callable[[str], None]) -> Entry:
        while not wait([future], _QUIET_SECONDS).done:
            doing(f"{file.name}: {self._latest.get(file.url, 'reading')}")
        return future.result()


def _is_stale(file: File, known: Known | None) -> bool:
    if known is None or known.stamp != file.stamp or (INSTALL in known.problem + known.unread and has_ocr()):
        return True
    return bool(known.problem) and time.time() - known.read_at > _RETRY_SECONDS


def _batches(files: list[File]) -> Iterator[list[File]]:
    """As many files as are quickly read again, should the process be killed before they are written."""
    batch: list[File] = []
    size = 0
    for file in files:
        batch.append(file)
        size += file.size
        if len(batch) >= _BATCH_FILES or (size >= _BATCH_BYTES and len(batch) > 1):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _entry(file: File, status: _Status) -> Entry:
    LISTENER.set(lambda doing: status.note(file, doing))
    try:
        if file.entry and "#" in file.url:
            document = file.entry.as_document(file.url)
        else:
            document = file.entry.describing(read_file(file.path)) if file.entry else read_file(file.path)
    except SourceSkipped as error:
        return Entry(file.url, file.stamp, str(error))
    if document.source.stub:
        return Entry(file.url, file.stamp, document.source.stub)
    return entry_for(document, file.stamp, " ".join(names_of(file.name)))
