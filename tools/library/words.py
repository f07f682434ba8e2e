"""One library's passages among all that the index holds, and searching them by their words."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from .searching import LABEL_WEIGHT, best_first, bm25, search_terms
from .segments import ERASED, SLOT, postings_of
from .tables import FILE_SHIFT

_MOST_TERMS = 64
_FOLDERS = 3
"""So many of a file's innermost folders count as part of its name."""


class Passages:
    """Each has a place, in the order of the files. Other libraries of the home must not sway a ranking."""

    def __init__(self, database: sqlite3.Connection, files: Sequence[int], depths: Sequence[int]) -> None:
        """`files` are ids, in the order that settles ties. `depths` says how many folders each one's name has."""
        import numpy as np

        query = """SELECT id, slots FROM segments
            WHERE id BETWEEN (SELECT coalesce(max(id), 0) FROM segments WHERE id <= ?) AND ?"""
        stored = dict(database.execute(query, (min(files, default=0), max(files, default=0))))
        slots = np.frombuffer(b"".join(stored.values()), SLOT)
        owners = slots["id"] >> FILE_SHIFT
        ranks = np.full(max([*files, owners.max(initial=0)]) + 1, -1, np.int32)
        ranks[np.array(files, np.int64)] = np.arange(len(files))
        rank = ranks[owners]
        ours = ((rank >= 0) & (slots["length"] != ERASED)).nonzero()[0]
        ours = ours[rank[ours].argsort(kind="stable")]
        self.ids, self.embedded, self._lengths = (slots[name][ours] for name in ("id", "embedded", "length"))
        self._depths = np.minimum(np.array(depths, np.int64), _FOLDERS).astype(np.uint8)[rank[ours]]
        self._mean_length = float(self._lengths.mean()) if len(ours) else 0
        places = np.full(len(slots), -1, np.int32)
        places[ours] = np.arange(len(ours))
        ends = np.cumsum([len(blob) // slots.itemsize for blob in stored.values()], dtype=np.int64)
        self.places: dict[int, Any] = {
            segment: own for segment, own in zip(stored, np.split(places, ends), strict=False) if own.max() >= 0
        }
        """By segment, the place of each slot's passage, or -1 for another library's."""

    def matching(self, database: sqlite3.Connection, query: str, count: int) -> list[int]:
        """The ids of the best passages that hold a term of the query, or whose label does."""
        import numpy as np

        scores = np.zeros(len(self.ids))
        for term in list(dict.fromkeys(search_terms(query)))[:_MOST_TERMS]:
            found = postings_of(database, term, self.places)
            if parts := [(self.places[segment][own["slot"]], own["count"], own["depth"]) for segment, own in found]:
                places, counts, depths = map(np.concatenate, zip(*parts, strict=True))
                counts = counts + float(LABEL_WEIGHT) * (depths <= self._depths[places])
                places, counts = places[places >= 0], counts[places >= 0]
                scores[places] += bm25(counts, self._lengths[places], (len(scores), self._mean_length))
        return list(self.ids[best_first(scores, count)].tolist())
