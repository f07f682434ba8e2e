"""The user's own files, indexed and searched."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document

from ..documents import read_file
from ..documents.heartbeat import LISTENER
from ..documents.pdf.ocr import INSTALL, has_ocr
from ..scoring.embedder import ENGLISH, MULTILINGUAL
from .attachments import library_files
from .index import Entry, Index, Known, Match, entry_for, ids_by_url, matches, newest_id
from .meaning import Embedder, Meanings
from .searching import fused, spread
from .tables import FILE_SHIFT
from .walking import File, path_of
from .words import Passages

Progress = Callable[[int, int], None]

_BATCH_FILES = 100
_BATCH_BYTES = 2_000_000
_RETRY_SECONDS = 24 * 3600
"""A skipped file is tried again after a day: it may only have met a busy machine."""
_FOREIGN_SHARE = 0.1
_QUIET_SECONDS = 5
_DEPTH = 200
"""How far down the ranking by words and that by meaning are fused."""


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


@dataclass
class _Scope:
    """The files that the last refresh found. The index also holds other libraries' files."""

    names: dict[str, str]
    """By address, in the order of the names."""
    known: list[Known]
    """In the same order."""
    newest: int
    """The index's newest id, from before `known` was read."""
    passages: tuple[int, Passages] | None = None
    meanings: Meanings | None = None
    unembedded: int = 0

    def passages_in(self, database: sqlite3.Connection) -> Passages:
        """Ids change when another process reads a file again."""
        newest, held = newest_id(database), self.passages
        if held is None or held[0] != newest:
            ids, names = [each.id for each in self.known], list(self.names.values())
            if newest != self.newest:
                now = ids_by_url(database, list(self.names))
                ids, names = (
                    [now[url] for url in self.names if url in now],
                    [self.names[url] for url in self.names if url in now],
                )
            held = self.passages = newest, Passages(database, ids, [name.count(os.sep) for name in names])
        return held[1]


class _Paths:
    """The library's readable files, for a reader that looks beside its own."""

    def __init__(self, files: list[File]) -> None:
        self._locations = {file.location for file in files}

    def __contains__(self, path: object) -> bool:
        return str(path) in self._locations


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
            files = library_files(self._paths, self._home, self._index)
            readable = {file.url: file for file in files if not file.problem}
            newest, known, reread = self._newest(), self._known(readable), 0
            self._forget_deleted(known.keys() - readable.keys())
            if stale := [file for url, file in readable.items() if _is_stale(file, known.get(url))]:
                paths = _Paths(list(readable.values()))
                reread = self._read(stale, paths, progress or (lambda done, total: None), doing or (lambda _: None))
                newest, known = self._newest(), self._known(readable)
            loaded, skipped, partly = [], [], []
            for file in files:
                if (state := None if file.problem else known.get(file.url)) and not state.problem:
                    loaded.append(file)
                    if state.unread:
                        partly.append((file.name, state.unread))
                elif cause := state.problem if state else file.problem:
                    skipped.append((file.name, cause))
            names = {file.url: file.name for file in sorted(loaded, key=attrgetter("name"))}
            self._scope = _Scope(names, [known[url] for url in names], newest)
            return Indexed(len(loaded), reread, skipped, partly)

    def embed(self, progress: Progress | None = None, *, everything: bool = False) -> int:
        """From now until the next refresh, search by meaning too. `progress` is told how many passages are embedded.

        Returns how many are not: of a very large library only a part is, unless `everything` is asked for.
        """
        with self._lock:
            scope = self._current()
            if scope.meanings is None or (everything and scope.unembedded):
                meanings = Meanings(self._index, self._model_for(scope.known), self._embedder)
                scope.unembedded = meanings.hold(scope.passages_in, progress or (lambda done, total: None), everything)
                scope.meanings = meanings
            return scope.unembedded

    def search(self, query: str, limit: int = 8) -> list[Match]:
        """The best passages, best first."""
        scope = self._current()
        if limit < 1 or not query.strip():
            return []
        near = scope.meanings.nearest(query, _DEPTH) if scope.meanings else []
        with self._index.open() as database:
            scores = fused([scope.passages_in(database).matching(database, query, _DEPTH), near])
            return matches(database, list(spread(scores, lambda id_: id_ >> FILE_SHIFT))[:limit])

    def titles(self) -> dict[str, str]:
        """Every file's title, by its address."""
        return {each.url: each.title or "" for each in sorted(self._current().known, key=attrgetter("url"))}

    def names(self) -> dict[str, str]:
        """Every file's name within the library, by its address."""
        return dict(self._current().names)

    def characters(self) -> int:
        """How much text the library holds."""
        return sum(state.characters for state in self._current().known)

    def document(self, url: str) -> Document:
        """A file of this library, as it was indexed. No other address is ever opened."""
        names = self._current().names
        if url not in names or (found := self._index.document(url)) is None:
            raise SourceSkipped("not a readable file of this library")
        return found.model_copy(update={"source": found.source.model_copy(update={"name": names[url]})})

    def _current(self) -> _Scope:
        with self._lock:
            if self._scope is None:
                self.refresh()
            assert self._scope
            return self._scope

    def _model_for(self, loaded: list[Known]) -> str:
        """The English model has a fifth of the weights and half the layers, so the other is used only where needed."""
        foreign = sum(state.language != "en" for state in loaded) > _FOREIGN_SHARE * len(loaded)
        return "given" if self._embedder else MULTILINGUAL if foreign else ENGLISH

    def _folders(self) -> list[str]:
        return [path.resolve().as_uri() for path in self._paths]

    def _forget_deleted(self, unseen: set[str]) -> None:
        """A file that we passed over but that still exists may be another library's."""
        doubtful = [*unseen, *self._index.exports_under(self._folders())]
        if gone := [url for url in doubtful if not os.path.isfile(path_of(url))]:  # noqa: PTH113
            self._index.forget(gone)

    def _newest(self) -> int:
        with self._index.open() as database:
            return newest_id(database)

    def _known(self, files: dict[str, File]) -> dict[str, Known]:
        """What the index holds on these files, and on any other below the library's folders."""
        known = self._index.known(under=self._folders())
        known |= self._index.known([url for url in files if url not in known])
        return known

    def _read(self, stale: list[File], paths: _Paths, progress: Progress, doing: Callable[[str], None]) -> int:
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
                    for file, future in [(file, threads.submit(_entry, file, paths, status)) for file in wanted]:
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


def _entry(file: File, paths: _Paths, status: _Status) -> Entry:
    LISTENER.set(lambda doing: status.note(file, doing))
    try:
        if file.entry and "#" in file.url:
            document = file.entry.as_document(file.url)
        else:
            document = file.entry.describing(read_file(file.path)) if file.entry else read_file(file.path, paths)
    except SourceSkipped as error:
        return Entry(file.url, file.stamp, str(error))
    if document.source.stub:
        return Entry(file.url, file.stamp, document.source.stub)
    return entry_for(document, file.stamp)
