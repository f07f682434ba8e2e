"""Claims that stand in rows and columns: tables, charts and the sides of a conflict."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from delvegraph.state import Chart, Claim

from .blocks import Grid, Line, Sentence, Text, flatten, one_line, spaced
from .citations import Citations, short_title
from .prose import Prose, written

_SIDES_IN_A_ROW = 3


@dataclass(frozen=True)
class Row:
    name: str
    cells: list[list[Claim]]
    """One for each column. The first is empty unless the row's name is itself a claim."""


def is_cell(claim: Claim) -> bool:
    return bool(claim.columns or (claim.row and claim.column))


def tabulated(claims: Sequence[Claim]) -> tuple[list[str], list[Row]]:
    """The header and rows of one table. Cells stored without a header know their rows only by name."""
    header = list(map(one_line, claims[0].columns or [""]))
    header += [name for name in dict.fromkeys(one_line(claim.column or "") for claim in claims) if name not in header]
    rows: dict[tuple[str, int | None], Row] = {}
    for claim in claims:
        name = one_line(claim.row or "")
        row = rows.setdefault((name, claim.paragraph if claim.columns else None), Row(name, [[] for _ in header]))
        places = [at for at, column in enumerate(header) if column == one_line(claim.column or "")]
        if len(places) > 1 and one_line(claim.text) != name:
            places = [at for at in places if at]
        row.cells[next((at for at in places if not row.cells[at]), places[-1])].append(
            claim
        )  # columns may share a name
    return header, list(rows.values())


def table(claims: Sequence[Claim], conflicts: Collection[str], prose: Prose) -> Grid:
    """A row whose cells all have one citation carries it once, in the last of them. No cell names a section."""
    labels, (header, rows) = prose.cites.labels, tabulated(claims)
    uncited: set[int] = set()
    for row in rows:
        facts = [claim for own in row.cells for claim in own if claim.evidence and claim.conflict not in conflicts]
        if all(prose.share(*pair) for pair in pairwise(facts)):
            uncited |= {id(own) for own in row.cells if facts and not any(claim is facts[-1] for claim in own)}

    def cell(own: list[Claim]) -> Line:
        agreed = [claim for claim in own if claim.conflict not in conflicts]
        line = prose.line(agreed, sections=False, cited=id(own) not in uncited)
        if any(claim.conflict in conflicts for claim in own):
            return [*line, *[Text(" ")] * bool(line), Text(f"{labels['conflict']} ({labels['below']})", "aside")]
        return line

    def name(row: Row) -> Line:
        own = row.cells[0]
        if any(claim.support != "framing" for claim in own):
            return cell(own)
        return [*written(" ".join(claim.text for claim in own) or row.name, strong=True)]

    body = [[name(row), *(cell(own) or [Text("–")] for own in row.cells[1:])] for row in rows]
    return Grid([[*written(each)] for each in header], body, "comparison")


def chart(series: Chart, claims: Sequence[Claim], cites: Citations) -> Grid:
    by_id, largest = {claim.id: claim for claim in claims}, max(point.value for point in series.points) or 1
    rows: list[list[Line]] = []
    for point in series.points:
        claim = by_id[point.claim]
        parts = spaced([Text(one_line(point.figure)), Text(cites.mark(claim.evidence, sections=False), "cite")])
        rows.append([[Text(one_line(point.label), "strong")], [Sentence(claim, flatten(parts))]])
    bars = [round(point.value / largest, 4) for point in series.points]
    return Grid([[], [Text(one_line(series.caption))]], rows, "comparison", bars=bars)


def conflict(sides: Sequence[Claim], prose: Prose) -> Grid:
    sources, labels = prose.cites.sources, prose.cites.labels

    def voice(claim: Claim) -> str:
        known = [sources[span.source] for span in claim.evidence if span.source in sources]
        dated = f" ({one_line(known[0].published)[:10]})" if known and known[0].published else ""
        return short_title(known[0]) + dated if known else labels["unlisted"]

    lines = [prose.line([side]) for side in sides]
    if len(sides) <= _SIDES_IN_A_ROW:
        return Grid([[Text(voice(side))] for side in sides], [lines], "conflict", labels["conflict"])
    rows: list[list[Line]] = [[[Text(voice(side), "strong")], line] for side, line in zip(sides, lines, strict=True)]
    return Grid([[Text(labels["sources"])], [Text(labels["findings"])]], rows, "comparison", labels["conflict"])
