"""Embeddings, which let a question in other words than a document's find it."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from delvegraph.errors import ScorerUnavailable
from delvegraph.state import Passage

from ..scoring.embedder import MULTILINGUAL, SentenceEmbedder, unit
from ..scoring.loading import cause_of
from .index import Index, store_vectors, text_to_embed
from .segments import SEGMENT_SLOTS, signs_of
from .tables import AMONG, FILE_SHIFT
from .words import Passages

Embedder = Callable[[list[str]], Any]
"""Gives one vector for each text, as lists or as an array."""

ORDINARY = 50_000
"""Passages. A question waits until so many are embedded, each file's first ones, and so many are searched exactly."""
FEW = 5_000
"""A question also embeds the rest, if they are no more."""
RELATED = 0.2
"""The cosine under which a passage has nothing to do with the query."""
SHORTLIST = 20
"""Past ORDINARY, so many passages for each one that is wanted are chosen by their signs, then compared in full."""
_BATCH = 64
_LACKING = f"passages.id {AMONG} AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.id = passages.id AND model = ?)"


def embedded_text(passage: Passage) -> str:
    return text_to_embed(passage.title, passage.heading, passage.quote)


def closest(vectors: Any, query: Any, count: int) -> list[tuple[int, float]]:
    """The rows that are nearest to the query, each with its cosine. Of equal ones, the earlier comes first."""
    import numpy as np
    from usearch.index import search

    found = search(vectors, query, len(vectors), "ip", exact=True, threads=1)  # all: it cuts ties anywhere
    return [
        (int(found.keys[at]), 1 - float(found.distances[at]))
        for at in np.lexsort((found.keys, found.distances))[:count]
    ]


def shortlist(signs: Any, query: Any, count: int) -> Any:
    """The rows whose signs differ least from the query's, in their own order."""
    from usearch.index import search

    count = min(SHORTLIST * count, len(signs))
    rows = search(signs, signs_of(query), count, "hamming", exact=True, threads=1).keys.astype(int)
    rows.sort()
    return rows


class Meanings:
    """The vectors of one model. They are stored in the index, and USearch compares them."""

    def __init__(self, index: Index, model: str, embedder: Embedder | None) -> None:
        self._index, self._model, self._embedder = index, model, embedder
        self._ids: Any = ()
        self._vectors: Any = None
        self._signs: Any = None

    def _embed(self, texts: list[str]) -> Any:
        if self._embedder is None:
            return SentenceEmbedder().vectors(texts, multilingual=self._model == MULTILINGUAL)
        try:
            return unit(self._embedder(texts))
        except Exception as error:  # it is the caller's own function
            raise ScorerUnavailable(f"The embedding model {self._model} failed: {cause_of(error)}.") from error

    def hold(
        self, current: Callable[[sqlite3.Connection], Passages], progress: Callable[[int, int], None], everything: bool
    ) -> int:
        """Make the vectors that the index lacks. Returns how many passages are left without one."""
        import numpy as np

        passages, held = self._load(current)
        wanted = passages.embedded.nonzero()[0]
        if not everything and (~held[wanted]).sum() > FEW:
            numbers = passages.ids[wanted] % (1 << FILE_SHIFT)
            wanted = wanted[numbers.clip(max=0xFFFF).astype(np.uint16).argsort(kind="stable")[:ORDINARY]]
        if ids := np.sort(passages.ids[wanted[~held[wanted]]]).tolist():
            self._make(ids, lambda done: progress(len(wanted) - len(ids) + done, len(wanted)))
            passages, held = self._load(current)
        return int((passages.embedded & ~held).sum())

    def nearest(self, query: str, count: int) -> list[int]:
        """The ids of related passages, nearest first. Where there are no vectors, no weights are loaded."""
        if not len(self._ids):
            return []
        point, ids, vectors = self._embed([query])[0], self._ids, self._vectors
        if vectors is None:
            with self._index.open() as database:
                ids, vectors = self._read(database, ids[shortlist(self._signs, point, count)].tolist())
        return [ids[row] for row, cosine in closest(vectors, point, count) if cosine >= RELATED] if ids else []

    def _load(self, current: Callable[[sqlite3.Connection], Passages]) -> tuple[Passages, Any]:
        """The passages, and which of them have a vector."""
        import numpy as np

        query = f"SELECT segment, slots, bits FROM signs WHERE segment {AMONG} AND model = ?"
        with self._index.open() as database:
            passages = current(database)
            held, signed, signs = np.zeros(len(passages.ids), bool), [np.zeros(0, int)], []
            for segment, slots, bits in database.execute(query, (json.dumps([*passages.places]), self._model)):
                places = passages.places[segment][np.frombuffer(slots, "<u4")]
                signed.append(places[places >= 0])
                signs.append(np.frombuffer(bits, "u1").reshape(len(places), -1).compress(places >= 0, axis=0))
            held[places := np.concatenate(signed)] = True
            if len(places) > ORDINARY:
                self._ids, self._vectors, self._signs = passages.ids[places], None, np.concatenate(signs)
            else:
                self._ids, self._vectors = self._read(database, passages.ids[held].tolist())
        return passages, held

    def _read(self, database: sqlite3.Connection, ids: list[int]) -> tuple[list[int], Any]:
        """Those that still have a vector, and these."""
        import numpy as np

        query = f"SELECT id, vector FROM vectors WHERE id {AMONG} AND model = ?"
        stored = dict(database.execute(query, (json.dumps(ids), self._model)))
        kept = [each for each in ids if each in stored]
        flat = np.frombuffer(b"".join(stored[each] for each in kept), dtype="<f2")
        return kept, flat.astype(np.float32).reshape(len(kept), -1) if kept else None

    def _make(self, ids: list[int], progress: Callable[[int], None]) -> None:
        """Each batch is written at once, so an interruption loses little."""
        # Texts of like length go together, since a batch is padded to its longest.
        query = f"SELECT id FROM passages WHERE {_LACKING} ORDER BY length(text), text"
        for start in range(0, len(ids), SEGMENT_SLOTS):
            with self._index.open() as database:
                rows = database.execute(query, (json.dumps(ids[start : start + SEGMENT_SLOTS]), self._model)).fetchall()
            for at in range(0, len(rows), _BATCH):
                progress(start + at)
                self._add([id_ for (id_,) in rows[at : at + _BATCH]])
        progress(len(ids))

    def _add(self, ids: list[int]) -> None:
        query = f"""SELECT passages.id, title, heading, text FROM passages
            JOIN files ON files.id = passages.id >> {FILE_SHIFT} WHERE {_LACKING}"""
        with self._index.open() as database:
            rows = database.execute(query, (json.dumps(ids), self._model)).fetchall()
        if not rows:  # another process got there first
            return
        vectors = self._embed([text_to_embed(*row[1:]) for row in rows]).astype("<f2")
        with self._index.open(write=True) as database:
            store_vectors(
                database, self._model, {row[0]: each.tobytes() for row, each in zip(rows, vectors, strict=True)}
            )
