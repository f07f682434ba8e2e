"""The index on disk: one SQLite file that every library of a home shares."""

import json
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from delvegraph.errors import StoreError
from delvegraph.state import Document, Span, digest

from ..store.erasing import compact, empty_log
from . import segments
from .passages import passages_of
from .searching import search_terms
from .tables import AMONG, FILE_SHIFT, INDEX_VERSION, id_range
from .upgrading import upgrade

_EMBEDDED_TABLES = 50
"""So many passages of a file's table rows are embedded. The rest of a long table means much the same."""
QUICK_BYTES = 100_000_000
"""An index up to this size is written anew in about a second."""
_GRACE_SECONDS = 24 * 3600
_REVISE = "UPDATE revision SET token = random()"
_KNOWN = "SELECT url, id, stamp, read_at, title, language, problem, unread, characters FROM files"


class Match(NamedTuple):
    """A passage that a search found, and its file's address."""

    url: str
    span: Span


class _Row(NamedTuple):
    length: int
    embedded: bool
    start: int
    locator: str
    heading: str
    text: str


class Known(NamedTuple):
    """What the index holds on a file."""

    url: str
    id: int
    stamp: str
    read_at: float
    title: str | None
    language: str | None
    problem: str
    unread: str
    characters: int


@dataclass(frozen=True)
class Entry:
    """A file, ready to be written. It is prepared outside the transaction, so that others wait only for the write."""

    url: str
    stamp: str
    problem: str = ""
    source: str | None = None
    title: str | None = None
    language: str | None = None
    packed: bytes = b""
    passages: Sequence[_Row] = ()
    unread: str = ""
    characters: int = 0
    mark: str = ""
    """Changes whenever its passages do."""
    terms: segments.Packed | None = None


def entry_for(document: Document, stamp: str) -> Entry:
    source, rows, labels = document.source, list[_Row](), list[str]()
    about = search_terms(" ".join([source.title, *document.aliases, source.key or "", source.published or ""]))

    def cut() -> Iterator[segments.Terms]:
        tables = 0
        for each in passages_of(document):
            tables += each.kind == "table"
            embedded = each.kind != "table" or tables <= _EMBEDDED_TABLES
            body, label = search_terms(each.quote), list(dict.fromkeys(about + search_terms(each.heading)))
            rows.append(_Row(len(body), embedded, each.start, each.locator, each.heading, each.quote))
            labels.append(f"{each.start} {each.locator} {' '.join(label)}")
            yield segments.Terms(body, label, embedded)

    terms = segments.packed(source.url, cut())
    return Entry(
        source.url,
        stamp,
        source=source.id,
        title=source.title,
        language=source.language,
        packed=zlib.compress(document.model_dump_json().encode(), 1),
        passages=rows,
        unread="; ".join(document.unread),
        characters=len(document.text),
        mark=digest(source.id, source.title, *labels),
        terms=terms,
    )


def text_to_embed(title: str, heading: str, quote: str) -> str:
    return f"{' > '.join(filter(None, [title[:100], heading[-100:]]))}: {quote}"


class Index:
    def __init__(self, home: Path) -> None:
        self.path = home / "library.sqlite"
        self._ready = False

    @contextmanager
    def open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """One transaction on a connection of its own, so that threads and processes need share nothing."""
        try:
            if not self._ready:
                self._prepare()
            with closing(self._connect()) as database, database:
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, zlib.error, OSError) as error:
            damaged = type(error) in (sqlite3.DatabaseError, zlib.error)
            remedy = "Delete it: it is built again from your files" if damaged else "Check the disk's space and rights"
            raise StoreError(f"The library index {self.path} cannot be used ({error}). {remedy}.") from None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=300, isolation_level=None)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA secure_delete = ON")
        return database

    def _prepare(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.path}.lock"):
            if not self.path.exists():
                self.path.touch(mode=0o600)  # it holds the text of private files
            with closing(self._connect()) as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > INDEX_VERSION:
                    raise StoreError(
                        f"The library index {self.path} has format {version}, and this release reads {INDEX_VERSION}. "
                        "Upgrade delvegraph, or delete the index."
                    )
                if version < INDEX_VERSION:
                    upgrade(database, version)
        self._ready = True

    def revision(self) -> int:
        with self.open() as database:
            return revision_of(database)

    def known(self, urls: Sequence[str] = (), under: Sequence[str] = ()) -> dict[str, Known]:
        """The files with these addresses, and those in and below these folders."""
        with self.open() as database:
            rows = database.execute(f"{_KNOWN} WHERE url {AMONG}", (json.dumps(urls),)).fetchall()
            for folder in under:
                rows += database.execute(f"{_KNOWN} WHERE url > ? AND url < ?", _bounds(folder))
        return {row[0]: Known._make(row) for row in rows}

    def exports(self, urls: Sequence[str]) -> dict[str, tuple[str, str | None]]:
        """The stamps of those that were looked into, and what a reference manager's export then listed."""
        with self.open() as database:
            rows = database.execute(f"SELECT url, stamp, entries FROM exports WHERE url {AMONG}", (json.dumps(urls),))
            return {url: (stamp, entries) for url, stamp, entries in rows}

    def exports_under(self, folders: Sequence[str]) -> list[str]:
        query = "SELECT url FROM exports WHERE url > ? AND url < ? AND entries IS NOT NULL"
        with self.open() as database:
            return [url for folder in folders for (url,) in database.execute(query, _bounds(folder))]

    def keep_exports(self, exports: Mapping[str, tuple[str, str | None]]) -> None:
        with self.open(write=True) as database:
            database.executemany("REPLACE INTO exports VALUES (?, ?, ?)", [(url, *own) for url, own in exports.items()])
            database.execute(_REVISE)

    def document(self, url: str) -> Document | None:
        with self.open() as database:
            row = database.execute(
                "SELECT packed FROM documents JOIN files USING (id) WHERE url = ?", (url,)
            ).fetchone()
            return Document.model_validate_json(zlib.decompress(row[0])) if row else None

    def write(self, entries: Sequence[Entry]) -> None:
        with self.open(write=True) as database:
            replaced, added, vectors = [], dict[int, segments.Packed](), defaultdict[str, dict[int, bytes]](dict)
            for entry in entries:
                query = "SELECT id, mark FROM files WHERE url = ?"
                old, mark = database.execute(query, (entry.url,)).fetchone() or (0, "")
                if mark and mark == entry.mark:  # the same passages
                    database.execute("UPDATE files SET stamp=?, unread=? WHERE id=?", (entry.stamp, entry.unread, old))
                    database.execute("UPDATE documents SET packed = ? WHERE id = ?", (entry.packed, old))
                    continue
                had = _vectors_by_text(database, old) if old else {}
                if old:
                    _delete(database, old)
                    replaced.append(old)
                file = _insert(database, entry)
                added |= {file: entry.terms} if entry.terms else {}
                for model, own in had.items():  # an edit costs only the passages that it changed
                    for id_, row in enumerate(entry.passages, file << FILE_SHIFT):
                        if row.embedded and (same := own.get(text_to_embed(entry.title or "", row.heading, row.text))):
                            vectors[model][id_] = same
            database.execute(_REVISE)
            segments.remove(database, replaced)
            segments.add(database, added)
            for model, carried in vectors.items():
                store_vectors(database, model, carried)

    def forget(self, urls: Sequence[str], *, at_once: bool = False) -> None:
        """Their rows are overwritten now. SQLite may have left scraps of them where it moved them from.

        So the file is also written anew. That takes long for a large one, which waits a day unless `at_once`.
        """
        if urls:
            with self.open(write=True) as database:
                ids = list(ids_by_url(database, urls).values())
                for id_ in ids:
                    _delete(database, id_)
                database.execute(_REVISE)
                segments.remove(database, ids)
                database.execute(f"DELETE FROM exports WHERE url {AMONG}", (json.dumps(urls),))
                database.execute("INSERT INTO erasures VALUES (?)", (time.time(),))
        with self.open() as database:
            first, last = database.execute("SELECT min(at), max(at) FROM erasures").fetchone()
            quick = self.path.stat().st_size <= QUICK_BYTES
        if at_once or (first and (quick or time.time() - first > _GRACE_SECONDS)):
            compact(self.path)
            with self.open(write=True) as database:
                database.execute("DELETE FROM erasures WHERE at <= ?", (last,))
        elif urls:
            empty_log(self.path)


def ids_by_url(database: sqlite3.Connection, urls: Sequence[str]) -> dict[str, int]:
    return dict(database.execute(f"SELECT url, id FROM files WHERE url {AMONG}", (json.dumps(urls),)))


def revision_of(database: sqlite3.Connection) -> int:
    """It changes whenever a file is written or forgotten, and differs from any other index's."""
    return int(database.execute("SELECT token FROM revision").fetchone()[0])


def store_vectors(database: sqlite3.Connection, model: str, vectors: Mapping[int, bytes]) -> None:
    """By their passages' ids. Another process may have embedded or deleted a passage meanwhile."""
    query = "INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM passages WHERE id = ?"
    new = {id_: each for id_, each in vectors.items() if database.execute(query, (model, each, id_)).rowcount}
    segments.add_signs(database, model, new)


def matches(database: sqlite3.Connection, ids: Sequence[int]) -> list[Match]:
    query = f"""SELECT passages.id, url, source, start, locator, text FROM passages
        JOIN files ON files.id = passages.id >> {FILE_SHIFT} WHERE passages.id {AMONG}"""
    found = {
        id_: Match(url, Span(source=source, quote=text, start=start, end=start + len(text), locator=locator))
        for id_, url, source, start, locator, text in database.execute(query, (json.dumps(ids),))
    }
    return [found[id_] for id_ in ids if id_ in found]


def _bounds(folder: str) -> tuple[str, str]:
    """What the addresses in and below a folder lie between."""
    return f"{folder.rstrip('/')}/", f"{folder.rstrip('/')}0"


def _vectors_by_text(database: sqlite3.Connection, file: int) -> dict[str, dict[str, bytes]]:
    """For each model."""
    query = """SELECT model, vector, title, heading, text FROM vectors JOIN passages USING (id)
        JOIN files ON files.id = ? WHERE vectors.id BETWEEN ? AND ?"""
    found = defaultdict[str, dict[str, bytes]](dict)
    for model, vector, *texts in database.execute(query, (file, *id_range(file))):
        found[model][text_to_embed(*texts)] = vector
    return found


def _insert(database: sqlite3.Connection, entry: Entry) -> int:
    values = (
        entry.url,
        entry.stamp,
        time.time(),
        entry.source,
        entry.title,
        entry.language,
        entry.problem,
        entry.unread,
        entry.characters,
        entry.mark,
    )
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    assert file
    if entry.source:
        database.execute("INSERT INTO documents VALUES (?, ?)", (file, entry.packed))
        passages = ((id_, *row) for id_, row in enumerate(entry.passages, file << FILE_SHIFT))
        database.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", passages)
    return file


def _delete(database: sqlite3.Connection, file: int) -> None:
    for table in ("files", "documents"):
        database.execute(f"DELETE FROM {table} WHERE id = ?", (file,))
    for table in ("passages", "vectors"):
        database.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", id_range(file))
