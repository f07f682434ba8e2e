"""Finding the notes on which two sources disagree."""

from collections.abc import Collection, Sequence
from itertools import product

from delvegraph.checks import figures, is_negative, names
from delvegraph.state import Finding
from delvegraph.text import overlap
from delvegraph.verify.verifier import Verifier

from .weighing import Note

DENIES = 0.95


def rivals_among(notes: Sequence[Note], reported: Collection[str], verifier: Verifier) -> dict[str, str]:
    """By id, each side's dispute: two sources say nearly the same but for a figure, a name or a denial."""
    rivals: dict[str, str] = {}
    for note, other in product([note for note in notes if note.finding.id in reported], notes):
        one, two = note.finding, other.finding
        near = note.source != other.source and note.said @ other.said > 0.6 and not {one.id, two.id} & set(rivals)
        pairs = ((one.text, two.text.rstrip(".")), (two.text, one.text.rstrip(".")))
        if near and _differ(one, two) and all(verifier.stance(*pair).contradicted > DENIES for pair in pairs):
            rivals |= {one.id: one.id, two.id: one.id}
    return rivals


def _differ(one: Finding, other: Finding) -> bool:
    """Entailment models also see a dispute in two like sentences on different subjects or years."""
    alike = min(overlap(one.text, other.text), overlap(other.text, one.text))
    named = [set(names(each.text)) for each in (one, other)]
    years = [{figure.value for figure in figures(each.text) if figure.is_year} for each in (one, other)]
    amounts = [{figure.value for figure in figures(each.text) if not figure.is_year} for each in (one, other)]
    apart = [bool(first - second and second - first) for first, second in (named, years, amounts)]
    if apart == [True, False, False]:
        return alike >= 0.6 and bool(named[0] & named[1])
    return alike >= 0.5 and sum(apart) + (is_negative(one.text) != is_negative(other.text)) == 1
