"""Grouping notes, across tasks and sources, by the point that they make."""

from collections.abc import Sequence

import numpy as np

from delvegraph.tools import unit

from .weighing import Note

FEWEST = 3
"""Notes in a group."""


def grouped(notes: Sequence[Note], count: int) -> list[list[Note]]:
    """At most so many groups, each in the order given. What all notes share is taken out first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    topics = np.array([note.topic for note in notes])
    topics = unit(topics - topics.mean(axis=0))
    labels = fcluster(linkage(topics, "ward"), count, "maxclust")
    for _ in range(3):  # a note that an early merger misplaced goes to the nearest group
        large = [label for label in set(labels) if (labels == label).sum() >= FEWEST] or [labels[0]]
        labels = (topics @ unit([topics[labels == label].mean(axis=0) for label in large]).T).argmax(axis=1)
    return [[note for note, own in zip(notes, labels, strict=True) if own == label] for label in dict.fromkeys(labels)]


def in_reading_order(notes: Sequence[Note]) -> list[Note]:
    """The best source first, then always the nearest. Each keeps its own order: its author has made it flow."""
    left = sorted(notes, key=lambda note: -note.worth)
    ordered: list[Note] = []
    while left:
        source = max(left, key=lambda note: float(note.said @ ordered[-1].said) if ordered else note.worth).source
        ordered += sorted((note for note in left if note.source == source), key=lambda n: n.finding.spans[0].start)
        left = [note for note in left if note.source != source]
    return ordered
