"""The tables of the index, and how its rows are numbered."""

INDEX_VERSION = 5
"""Raise it when the tables, the readers' output, the passages or their terms change, and see to `upgrading`."""

FILE_SHIFT = 24
"""A passage's id is its file's id, then its own number."""

TABLES = {
    "files": """(id INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT UNIQUE NOT NULL, stamp TEXT NOT NULL,
        read_at REAL NOT NULL, source TEXT, title TEXT, language TEXT, problem TEXT NOT NULL, unread TEXT NOT NULL,
        characters INTEGER NOT NULL, mark TEXT NOT NULL)""",
    "documents": "(id INTEGER PRIMARY KEY, packed BLOB NOT NULL)",
    "passages": """(id INTEGER PRIMARY KEY, length INTEGER NOT NULL, embedded INTEGER NOT NULL,
        start INTEGER NOT NULL, locator TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL)""",
    "vectors": "(id INTEGER NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (id, model))",
    "segments": "(id INTEGER PRIMARY KEY, slots BLOB NOT NULL)",
    "postings": "(id INTEGER PRIMARY KEY, postings BLOB NOT NULL)",
    "signs": """(segment INTEGER NOT NULL, model TEXT NOT NULL, slots BLOB NOT NULL, bits BLOB NOT NULL,
        UNIQUE (segment, model))""",
    "exports": "(url TEXT PRIMARY KEY, stamp TEXT NOT NULL, entries TEXT)",
    "revision": "(token INTEGER NOT NULL)",
    "erasures": "(at REAL NOT NULL)",
}
AMONG = "IN (SELECT value FROM json_each(?))"


def id_range(file: int) -> tuple[int, int]:
    return file << FILE_SHIFT, ((file + 1) << FILE_SHIFT) - 1
