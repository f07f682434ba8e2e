"""The user's own files, indexed and searched."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document

from ..documents import read_file
from ..documents.heartbeat import LISTENER
from ..documents.pdf.ocr import INSTALL, has_ocr
from ..scoring.embedder import ENGLISH, MULTILINGUAL
from .attachments import library_files, may_be_export
from .holdings import RETRY_SECONDS, Holdings, Indexed
from .index import Entry, Index, Known, Match, entry_for, matches
from .meaning import Embedder, Meanings
from .searching import fused, spread
from .tables import FILE_SHIFT
from .walking import File, Walk, files_in, path_of, walk

Progress = Callable[[int, int], None]

_BATCH_FILES = 100
_BATCH_BYTES = 2_000_000
_FOREIGN_SHARE = 0.1
_QUIET_SECONDS = 5
_DEPTH = 200
"""How far down the ranking by words and that by meaning are fused."""
_REMEMBERED = 4
_last_seen: dict[tuple[Path, ...], tuple[Walk, bool, Holdings]] = {}
"""By home and paths, for this process's next question. With a walk that is the same, the rest need not be done."""
_remembering = threading.Lock()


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
        self._holdings: Holdings | None = None
        self._meanings: Meanings | None = None
        self._unembedded = 0

    def refresh(self, progress: Progress | None = None, doing: Callable[[str], None] | None = None) -> Indexed:
        """Bring the index up to date.

        `progress` is told how many files are read, of how many that need it. `doing` hears of a file that takes long.
        """
        with self._lock:
            key = tuple(path.resolve() for path in (self._home, *self._paths))
            walked, last, self._meanings = walk(self._paths, self._home), _last_seen.get(key), None
            if (
                last
                and last[:2] == (walked, has_ocr())
                and last[2].revision == self._index.revision()
                and time.time() < last[2].retry_at
            ):
                self._holdings = last[2]
                return self._holdings.indexed(0)
            files = library_files(files_in(walked), self._paths, self._home, self._index)
            self._holdings, reread = self._take_in(
                files, progress or (lambda done, total: None), doing or (lambda _: None)
            )
            # An export that the user named leads beyond the walk, and one that failed may only have been in mid-write.
            if not any(map(may_be_export, [*map(str, key[1:]), *(file.url for file in files if file.problem)])):
                _remember(key, (walked, has_ocr(), self._holdings))
            return self._holdings.indexed(reread)

    def embed(self, progress: Progress | None = None, *, everything: bool = False) -> int:
        """From now until the next refresh, search by meaning too. `progress` is told how many passages are embedded.

        Returns how many are not: of a very large library only a part is, unless `everything` is asked for.
        """
        with self._lock:
            holdings = self._current()
            if self._meanings is None or (everything and self._unembedded):
                meanings = Meanings(self._index, self._model_for(holdings), self._embedder)
                self._unembedded = meanings.hold(holdings.passages, progress or (lambda done, total: None), everything)
                self._meanings = meanings
            return self._unembedded

    def search(self, query: str, limit: int = 8) -> list[Match]:
        """The best passages, best first."""
        holdings, meanings = self._current(), self._meanings
        if limit < 1 or not query.strip():
            return []
        near = meanings.nearest(query, _DEPTH) if meanings else []
        with self._index.open() as database:
            scores = fused([holdings.passages(database).matching(database, query, _DEPTH), near])
            return matches(database, list(spread(scores, lambda id_: id_ >> FILE_SHIFT))[:limit])

    def titles(self) -> dict[str, str]:
        """Every file's title, by its address."""
        return dict(self._current().titles)

    def names(self) -> dict[str, str]:
        """Every file's name within the library, by its address."""
        return dict(self._current().names)

    def characters(self) -> int:
        """How much text the library holds."""
        return self._current().characters

    def document(self, url: str) -> Document:
        """A file of this library, as it was indexed. No other address is ever opened."""
        names = self._current().names
        if url not in names or (found := self._index.document(url)) is None:
            raise SourceSkipped("not a readable file of this library")
        return found.model_copy(update={"source": found.source.model_copy(update={"name": names[url]})})

    def _current(self) -> Holdings:
        with self._lock:
            if self._holdings is None:
                self.refresh()
            assert self._holdings
            return self._holdings

    def _model_for(self, holdings: Holdings) -> str:
        """The English model has a fifth of the weights and half the layers, so the other is used only where needed."""
        foreign = holdings.foreign > _FOREIGN_SHARE * len(holdings.names)
        return "given" if self._embedder else MULTILINGUAL if foreign else ENGLISH

    def _take_in(self, files: list[File], progress: Progress, doing: Callable[[str], None]) -> tuple[Holdings, int]:
        """Also returns how many files were read."""
        readable = {file.url: file for file in files if not file.problem}
        revision, known, reread = self._index.revision(), self._known(readable), 0
        self._forget_deleted(known.keys() - readable.keys())
        if stale := [file for url, file in readable.items() if _is_stale(file, known.get(url))]:
            reread = self._read(stale, _Paths(list(readable.values())), progress, doing)
        if (now := self._index.revision()) != revision:
            revision, known = now, self._known(readable)
        return Holdings(files, known, revision), reread

    def _folders(self) -> list[str]:
        return [path.resolve().as_uri() for path in self._paths]

    def _forget_deleted(self, unseen: set[str]) -> None:
        """A file that we passed over but that still exists may be another library's."""
        doubtful = [*unseen, *self._index.exports_under(self._folders())]
        if gone := [url for url in doubtful if not os.path.isfile(path_of(url))]:  # noqa: PTH113
            self._index.forget(gone)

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


def _remember(key: tuple[Path, ...], seen: tuple[Walk, bool, Holdings]) -> None:
    with _remembering:
        _last_seen.pop(key, None)
        _last_seen[key] = seen
        if len(_last_seen) > _REMEMBERED:
            del _last_seen[next(iter(_last_seen))]


def _is_stale(file: File, known: Known | None) -> bool:
    if known is None or known.stamp != file.stamp or (INSTALL in known.problem + known.unread and has_ocr()):
        return True
    return bool(known.problem) and time.time() - known.read_at > RETRY_SECONDS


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
