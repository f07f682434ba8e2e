"""The files that a library was last found to hold, among all that the index has."""

import os
import sqlite3
from dataclasses import dataclass, field
from math import inf
from operator import attrgetter

from .index import Known, ids_by_url, revision_of
from .walking import File
from .words import Passages

RETRY_SECONDS = 24 * 3600
"""A skipped file is tried again after a day: it may only have met a busy machine."""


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


class Holdings:
    def __init__(self, files: list[File], known: dict[str, Known], revision: int) -> None:
        """`revision` is the index's, from before `known` was read."""
        loaded, self._skipped, self._partly = [], [], []
        self.revision, self.retry_at = revision, inf
        for file in files:
            if file.problem:
                self._skipped.append((file.name, file.problem))
                continue
            if (state := known.get(file.url)) is None or state.stamp != file.stamp:  # another process has changed it
                self.retry_at = 0
            if state is None:
                continue
            if state.problem:
                self._skipped.append((file.name, state.problem))
                self.retry_at = min(self.retry_at, state.read_at + RETRY_SECONDS)
            else:
                loaded.append(file)
                if state.unread:
                    self._partly.append((file.name, state.unread))
        self.names = {file.url: file.name for file in sorted(loaded, key=attrgetter("name"))}
        """By address, in the order of the names."""
        states = [known[url] for url in self.names]
        self.titles = {each.url: each.title or "" for each in sorted(states, key=attrgetter("url"))}
        self.characters = sum(each.characters for each in states)
        self.foreign = sum(each.language != "en" for each in states)
        self._ids = [each.id for each in states]
        self._passages: tuple[int, Passages] | None = None

    def indexed(self, reread: int) -> Indexed:
        return Indexed(len(self.names), reread, list(self._skipped), list(self._partly))

    def passages(self, database: sqlite3.Connection) -> Passages:
        revision, held = revision_of(database), self._passages
        if held is None or held[0] != revision:
            ids, names = self._ids, list(self.names.values())
            if revision != self.revision:  # ids change when another process reads a file again
                now = ids_by_url(database, list(self.names))
                urls = [url for url in self.names if url in now]
                ids, names = [now[url] for url in urls], [self.names[url] for url in urls]
            held = self._passages = revision, Passages(database, ids, [name.count(os.sep) for name in names])
        return held[1]
