"""Making the index's tables, and bringing those of an earlier release up to date without losing their vectors."""

import sqlite3

from . import segments
from .tables import INDEX_VERSION, TABLES, id_range

_FILES_AT_ONCE = 500
_VECTORS_AT_ONCE = 5000
_READ_AGAIN = {
    "files": "id, url, '', read_at, source, title, language, problem, '', 0, ''",
    "passages": "id, 0, 0, 0, '', '', text",
    "vectors": "id, model, vector",
}
"""What is kept of formats 1 to 3, whose readers and passages differ. Without a stamp, each file is read again."""


def upgrade(database: sqlite3.Connection, version: int) -> None:
    database.execute("PRAGMA journal_mode = WAL")
    with database:
        database.execute("BEGIN IMMEDIATE")
        held = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        kept = _READ_AGAIN if 0 < version < 4 and held >= {*_READ_AGAIN} else {}
        for name in kept:
            database.execute(f"ALTER TABLE {name} RENAME TO old_{name}")
        for name, columns in TABLES.items():
            if version != 4:
                database.execute(f"DROP TABLE IF EXISTS {name}")
            database.execute(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
        for name, columns in kept.items():
            database.execute(f"INSERT INTO {name} SELECT {columns} FROM old_{name}")
        database.execute("INSERT INTO revision VALUES (random())")
        if version == 4:
            _pack(database)
        for name in ("occurrences", "words", *(f"old_{name}" for name in kept)):
            database.execute(f"DROP TABLE IF EXISTS {name}")
        database.execute(f"PRAGMA user_version = {INDEX_VERSION}")
    if version:
        database.execute("VACUUM")  # its free pages hold the words of files that are long gone


def _pack(database: sqlite3.Connection) -> None:
    """Format 4 had the same passages and vectors, and its terms in FTS5."""
    query = """SELECT body, label, embedded FROM passages JOIN words ON words.rowid = id
        WHERE id BETWEEN ? AND ? ORDER BY id"""

    def packed(file: int, url: str) -> segments.Packed:
        rows = database.execute(query, id_range(file))
        return segments.packed(url, (segments.Terms(body.split(), label.split(), on) for body, label, on in rows))

    files = database.execute("SELECT id, url FROM files ORDER BY id")
    while batch := files.fetchmany(_FILES_AT_ONCE):
        segments.add(database, {file: packed(file, url) for file, url in batch})
    for (model,) in database.execute("SELECT DISTINCT model FROM vectors").fetchall():
        vectors = database.execute("SELECT id, vector FROM vectors WHERE model = ? ORDER BY id", (model,))
        while batch := vectors.fetchmany(_VECTORS_AT_ONCE):
            segments.add_signs(database, model, dict(batch))
