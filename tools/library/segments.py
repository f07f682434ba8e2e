"""What a search reads of every passage, packed in arrays: its terms, its length and the signs of its vector.

A segment holds the passages of consecutive files, each in a slot, and is known by its first file's id. A change
rewrites only its own segment. FTS5 would keep a deleted file's words until the whole index is built again.
"""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from .searching import LABEL_WEIGHT, search_terms
from .tables import AMONG, FILE_SHIFT
from .walking import names_of, path_of, shown

SEGMENT_SLOTS = 4096
"""A segment with so many takes no further file."""
SLOT = [("id", "<i8"), ("length", "<i4"), ("embedded", "?")]
ERASED = -1
"""The length in the slot of a passage that is gone."""
_POSTING = [("term", "<u4"), ("slot", "<u4"), ("count", "<u2"), ("depth", "u1")]
"""`depth` says how many folders above the file the term stands in its path: 0 is its own name."""
_UNNAMED = 255
_BUCKETS = 256
"""A term is known by 40 bits of its hash. The last 8 choose one of a segment's rows of postings."""


class Terms(NamedTuple):
    """Of one passage."""

    body: Sequence[str]
    label: Sequence[str]
    embedded: bool


class Packed(NamedTuple):
    """One file's passages, numbered from 0."""

    slots: Any
    postings: Any
    buckets: Any


def packed(url: str, passages: Iterable[Terms]) -> Packed:
    import numpy as np

    named = _named(url)
    slots, rows = [], [np.zeros((4, 0), np.int64)]
    for number, (body, label, embedded) in enumerate(passages):
        counts = Counter([*body, *list(label) * LABEL_WEIGHT])
        for term, count in [each for each in counts.items() if each[0] >= "\u3040" and len(each[0]) > 1]:
            counts[term[0]] += count  # a lone character is found in the pairs that it begins
        counts.update(dict.fromkeys(named, 0))
        depths = [named.get(term, _UNNAMED) for term in counts]
        rows.append(np.array([[*map(_hash, counts)], [number] * len(counts), [*counts.values()], depths], np.int64))
        slots.append((number, len(body), embedded))
    hashes, numbers, times, depth = np.concatenate(rows, axis=1)
    postings = np.empty(len(hashes), _POSTING)
    postings["term"], postings["slot"] = hashes // _BUCKETS, numbers
    postings["count"], postings["depth"] = times.clip(max=0xFFFF), depth
    return Packed(np.array(slots, SLOT), postings, (hashes % _BUCKETS).astype(np.uint8))


def add(database: sqlite3.Connection, files: dict[int, Packed]) -> None:
    """Files whose ids are higher than any before, in their order."""
    import numpy as np

    last = database.execute("SELECT id, slots FROM segments ORDER BY id DESC LIMIT 1").fetchone()
    segment, taken = (last[0], len(np.frombuffer(last[1], SLOT))) if last else (0, SEGMENT_SLOTS)
    shares: dict[int, list[Packed]] = defaultdict(list)
    for file, own in files.items():
        if len(own.slots):
            segment, taken = (file, 0) if taken >= SEGMENT_SLOTS else (segment, taken)
            own.slots["id"] += file << FILE_SHIFT
            own.postings["slot"] += taken
            shares[segment].append(own)
            taken += len(own.slots)
    for segment, share in shares.items():
        slots, postings, buckets = map(np.concatenate, zip(*share, strict=True))
        _append(database, "segments", segment, slots)
        ends = np.bincount(buckets, minlength=_BUCKETS).cumsum()
        for id_, part in enumerate(np.split(postings[buckets.argsort(kind="stable")], ends[:-1]), segment * _BUCKETS):
            if len(part):
                _append(database, "postings", id_, part)


def add_signs(database: sqlite3.Connection, model: str, vectors: dict[int, bytes]) -> None:
    """Of passages that had no vector, by their ids."""
    import numpy as np

    for segment, ids in _by_segment(database, vectors, FILE_SHIFT).items():
        slots = _slots(database, segment)["id"].searchsorted(ids).astype("<u4")
        bits = signs_of(np.frombuffer(b"".join(vectors[id_] for id_ in ids), "<f2").reshape(len(ids), -1))
        query = "SELECT slots, bits FROM signs WHERE segment = ? AND model = ?"
        old = database.execute(query, (segment, model)).fetchone() or (b"", b"")
        row = (segment, model, old[0] + slots.tobytes(), old[1] + bits.tobytes())
        database.execute("REPLACE INTO signs VALUES (?, ?, ?, ?)", row)


def signs_of(vectors: Any) -> Any:
    import numpy as np

    return np.packbits(vectors > 0, axis=-1)


def remove(database: sqlite3.Connection, files: Iterable[int]) -> None:
    import numpy as np

    for segment, own in _by_segment(database, files, 0).items():
        slots = _slots(database, segment).copy()
        if not (gone := np.isin(slots["id"] >> FILE_SHIFT, own)).any():
            continue
        slots["length"][gone] = ERASED
        left = slots[:0] if (slots["length"] == ERASED).all() else slots
        _put(database, "segments", segment, left.tobytes())
        query = "SELECT id, postings FROM postings WHERE id >= ? AND id < ?"
        for id_, blob in database.execute(query, (segment * _BUCKETS, (segment + 1) * _BUCKETS)).fetchall():
            if (theirs := gone[np.frombuffer(blob, _POSTING)["slot"]]).any():
                whole = np.frombuffer(blob, f"V{len(blob) // len(theirs)}")  # quicker to copy than field by field
                _put(database, "postings", id_, whole[~theirs].tobytes())
        query = "SELECT rowid, slots, bits FROM signs WHERE segment = ?"
        for row, signed, bits in database.execute(query, (segment,)).fetchall():
            kept = ~gone[at := np.frombuffer(signed, "<u4")]
            rest = (at[kept].tobytes(), np.frombuffer(bits, "u1").reshape(len(at), -1)[kept].tobytes(), row)
            database.execute("UPDATE signs SET slots = ?, bits = ? WHERE rowid = ?", rest)
        database.execute("DELETE FROM signs WHERE segment = ? AND length(slots) = 0", (segment,))


def postings_of(database: sqlite3.Connection, term: str, segments: Iterable[int]) -> Iterator[tuple[int, Any]]:
    """Each of these segments that may hold the term, with its postings there."""
    import numpy as np

    wanted, bucket = divmod(_hash(term), _BUCKETS)
    ids, record = json.dumps([segment * _BUCKETS + bucket for segment in segments]), np.dtype(_POSTING)
    for id_, blob in database.execute(f"SELECT id, postings FROM postings WHERE id {AMONG}", (ids,)):
        postings = np.frombuffer(blob, record)
        yield id_ // _BUCKETS, postings.take((postings["term"] == wanted).nonzero()[0])


@lru_cache(maxsize=100_000)
def _hash(term: str) -> int:
    return int.from_bytes(blake2b(term.encode(errors="replace"), digest_size=5).digest())


def _named(url: str) -> dict[str, int]:
    """Which of a file's folders count depends on the folder that a library begins at, so each term has its depth."""
    names = names_of(shown(str(path_of(url))))
    return {term: len(names) - at for at, name in enumerate(names, 1) for term in search_terms(name)}


def _by_segment(database: sqlite3.Connection, ids: Iterable[int], shift: int) -> dict[int, list[int]]:
    found = defaultdict(list)
    for id_ in ids:
        if segment := database.execute("SELECT max(id) FROM segments WHERE id <= ?", (id_ >> shift,)).fetchone()[0]:
            found[segment].append(id_)
    return found


def _slots(database: sqlite3.Connection, segment: int) -> Any:
    import numpy as np

    return np.frombuffer(database.execute("SELECT slots FROM segments WHERE id = ?", (segment,)).fetchone()[0], SLOT)


def _append(database: sqlite3.Connection, table: str, id_: int, rows: Any) -> None:
    old = database.execute(f"SELECT * FROM {table} WHERE id = ?", (id_,)).fetchone()
    _put(database, table, id_, (old[1] if old else b"") + rows.tobytes())


def _put(database: sqlite3.Connection, table: str, id_: int, blob: bytes) -> None:
    if blob:
        database.execute(f"REPLACE INTO {table} VALUES (?, ?)", (id_, blob))
    else:
        database.execute(f"DELETE FROM {table} WHERE id = ?", (id_,))
