"""What SQLite keeps of deleted rows, and how to be rid of it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from .sqlite import sqlite_errors


def rebuild_word_lists(database: sqlite3.Connection) -> None:
    """FTS5 only marks a deleted row's words as deleted, and its `optimize` can keep the marks, words and all."""
    query = "select name from sqlite_master where sql like '%using fts5(%'"
    for (name,) in database.execute(query).fetchall():
        database.execute(f"insert into {name} ({name}) values ('rebuild')")


def compact(path: Path) -> None:
    """Write the file anew, without its free pages, and empty its log."""
    with sqlite_errors(path), closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        database.execute("vacuum")
    empty_log(path)


def empty_log(path: Path) -> None:
    """The log holds earlier copies of the pages that were changed."""
    with sqlite_errors(path), closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
        database.execute("pragma wal_checkpoint(truncate)")
