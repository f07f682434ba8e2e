"""Embeddings, which let a question in other words than a document's find it."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from delvegraph.errors import ScorerUnavailable

from ..scoring.embedder import MULTILINGUAL, SentenceEmbedder, unit
from ..scoring.loading import cause_of
from .index import FILE_SHIFT, Index, id_range

Embedder = Callable[[list[str]], Any]
"""Gives one vector for each text, as lists or as an array."""

_RELATED = 0.25
"""The cosine under which a passage has nothing to do with the query."""
_BATCH = 16


class Meanings:
    """The vectors of one model: in the index, and in memory for the files that are searched."""

    def __init__(self, index: Index, model: str, embedder: Embedder | None) -> None:
        self._index, self.model, self._embedder = index, model, embedder
        self._lock = threading.Lock()
        self._held: tuple[object, Any, Any] = (None, None, None)

    def _embed(self, texts: list[str]) -> Any:
        if self._embedder is None:
            return SentenceEmbedder().vectors(texts, multilingual=self.model == MULTILINGUAL)
        try:
            return unit(self._embedder(texts))
        except Exception as error:  # it is the caller's own function
            raise ScorerUnavailable(f"The embedding model {self.model} failed: {cause_of(error)}.") from error

    def missing(self, files: Sequence[int]) -> Iterator[list[int]]:
        """Batches of body passages without a vector: every file's first, then every file's second, and so on."""
        query = """SELECT id FROM passages WHERE id BETWEEN ? AND ? AND NOT id & 1
            AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.id = passages.id AND model = ?)"""
        with self._index.open() as database:
            ids = [row[0] for file in files for row in database.execute(query, (*id_range(file), self.model))]
        ids.sort(key=lambda passage: passage % (1 << FILE_SHIFT))
        return (ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH))

    def add(self, ids: list[int]) -> None:
        query = f"""SELECT passages.id, title, text FROM passages JOIN files ON files.id = passages.id >> {FILE_SHIFT}
            WHERE passages.id IN ({",".join("?" * len(ids))})
            AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.id = passages.id AND model = ?)"""
        with self._index.open() as database:
            rows = database.execute(query, (*ids, self.model)).fetchall()
        if not rows:  # another process got there first
            return
        vectors = self._embed([f"{title[:100]}: {text}" for _, title, text in rows]).astype("<f2")
        with self._index.open(write=True) as database:
            database.executemany(
                "INSERT OR IGNORE INTO vectors SELECT NULL, id, ?, ? FROM passages WHERE id = ?",
                [(self.model, vector.tobytes(), row[0]) for row, vector in zip(rows, vectors, strict=True)],
            )

    def nearest(self, database: sqlite3.Connection, query: str, files: dict[int, str]) -> Iterator[int]:
        """The ids of related passages, nearest first. Where there are no vectors, no weights are loaded."""
        ids, matrix = self._matrix(database, files)
        if matrix is not None:
            scores = matrix @ self._embed([query])[0]
            related = (scores >= _RELATED).nonzero()[0]
            yield from ids[related[(-scores[related]).argsort(kind="stable")]].tolist()

    def _matrix(self, database: sqlite3.Connection, files: dict[int, str]) -> tuple[Any, Any]:
        (newest,) = database.execute("SELECT max(serial) FROM vectors").fetchone()
        if newest is None:
            return None, None
        import numpy as np

        with self._lock:
            if self._held[0] != (state := (newest, files)):
                stored = database.execute("SELECT id, vector FROM vectors WHERE model = ?", (self.model,))
                rows = [row for row in stored if row[0] >> FILE_SHIFT in files]
                flat = np.frombuffer(b"".join(vector for _, vector in rows), dtype="<f2").astype(np.float32)
                self._held = state, np.array([row[0] for row in rows]), flat.reshape(len(rows), -1) if rows else None
            return self._held[1:]
