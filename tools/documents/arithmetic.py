"""Arithmetic on a table's column. A model picks the operation; this code computes it, or declines."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from difflib import get_close_matches
from itertools import pairwise
from typing import Literal

from delvegraph.state import Row, Table
from delvegraph.text import fold, terms

from .numbers import MERGED, Figure, decimal_marks, figure_in, is_blank

Operation = Literal["max", "min", "sum", "mean", "count"]

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?totals?|sum|summe|zwischensumme|gesamt(?:summe)?|insgesamt|totale|totaal|razem"
    r"|итого|всего|合计|总计|小计|合計|小計|총계|합계"
)
_MAYBE_TOTAL = re.compile(rf"\b(?:{_TOTAL.pattern}|all|overall|world)\b")
_SUMMARY = re.compile(rf"{_TOTAL.pattern}|overall|average|mean|median|durchschnitt|mittelwert|moyenne|promedio")
"""Only at a table's foot: further up, "Average" may be a grade."""
_SHARE = re.compile(r"\W*(?:of which|davon|darunter|dont)\b")
_WORDS = {"max": "largest", "min": "smallest", "sum": "total", "mean": "average"}
_LISTED = 5


@dataclass(frozen=True)
class Computed:
    text: str
    """One English sentence with the result, its column, unit, row and caption."""
    value: float
    label: str
    """The row that has the largest or smallest value. Empty for the other operations."""
    rows: list[Row]
    """The rows that the result rests on: those that hold the extreme, or all that were added or counted."""


def compute(
    table: Table, operation: Operation, column: str, where_column: str = "", where_value: str = ""
) -> Computed | None:
    """The result over the rows whose `where_column` is `where_value`, or None where it would be a guess."""
    if table.partial:
        return None
    at = _column(table.header, column)
    rows, condition = _items(table), ""
    if where_value.strip():
        if not (chosen := _where(table, rows, where_column, where_value)):
            return None
        rows, condition = chosen
    opening = f"In {table.caption or 'the table'}, "
    if operation == "count":
        if at is None and column.strip() and not condition:
            return None
        rows = [row for row in rows if at is None or condition or not is_blank(row.cells[at])]
        condition = condition or ("" if at is None else f" with a value for {table.header[at]}")
        return Computed(f"{opening}the number of rows{condition} is {len(rows):,}.", len(rows), "", rows)
    if at is None or not (read := _read(table, rows, at)):
        return None
    if operation in ("sum", "mean") and any(row.cells[at].endswith(MERGED) for row in rows):
        return None
    values, unit = read
    subject = f"{opening}the {_WORDS[operation]} {table.header[at]}{condition} is"
    if operation in ("max", "min"):
        best = (max if operation == "max" else min)(value for value, _ in values)
        return _extreme(table, at, subject, best, unit, [row for value, row in values if value == best])
    result = sum((value for value, _ in values), Decimal(0))
    exact = result / len(values) if operation == "mean" else result
    result = _rounded(exact) if operation == "mean" else exact
    over = f"over {len(values):,} row{'s' * (len(values) > 1)}"
    text = f"{subject} {'about ' * (result != exact)}{_written(result, unit)}, {over}."
    return Computed(text, float(exact), "", [row for _, row in values])


def _column(header: list[str], name: str) -> int | None:
    """The one column that `name` means: by its spelling, by its words, or with a slip of the pen."""
    wanted, names = fold(name.replace("_", " ")), [fold(title.replace("_", " ")) for title in header]
    if not wanted:
        return None
    words = set(terms(wanted))
    bare = [set(terms(re.sub(r"[(\[].*", "", title))) for title in names]
    full = [set(terms(title)) for title in names]
    numbers = re.findall(r"\d+", wanted)
    close = get_close_matches(wanted, [title for title in names if re.findall(r"\d+", title) == numbers], cutoff=0.85)
    for fits in (
        [title == wanted for title in names],
        [bool(words) and words in pair for pair in zip(bare, full, strict=True)],
        [bool(words) and words <= own for own in full],
        [
            bool(own) and own <= words <= whole | set(terms(" ".join(_WORDS.values())))
            for own, whole in zip(bare, full, strict=True)
        ],
        [title in close for title in names],
    ):
        if any(fits):
            return fits.index(True) if sum(fits) == 1 else None
    return None


def _items(table: Table) -> list[Row]:
    """The rows that are neither totals of others nor shares of one."""
    items: list[Row] = []
    since_total = 0
    rows = list(table.rows)
    while len(rows) > 1 and any(map(_SUMMARY.fullmatch, last := _labels(rows[-1])[:1])):
        if not _TOTAL.fullmatch(last[0]) and any(_labels(row)[:1] == last for row in rows[:-1]):
            break
        rows.pop()
    for row in rows:
        labels = _labels(row)
        bare = [re.sub(r" ?\(.*", "", label) for label in labels]
        named = any(map(_TOTAL.fullmatch, bare[:1])) or any(re.fullmatch(r"(?:sub)?total", label) for label in bare)
        # "Total North" may be a sum and "Total Energies" a firm: the figures tell.
        likely = any(map(_MAYBE_TOTAL.search, labels)) or (not row.cells[0] and row is table.rows[-1])
        if named or (likely and _is_sum(row, table, items, since_total)):
            since_total = len(items)
        elif not any(map(_SHARE.match, labels)):
            items.append(row)
    return items


def _labels(row: Row) -> list[str]:
    return [fold(cell).strip(" :*") for cell in row.cells[:3] if cell and not figure_in(cell)][:2]


def _is_sum(row: Row, table: Table, items: list[Row], since_total: int) -> bool:
    if len(table.rows) > 300 and row is not table.rows[-1] and row is not table.rows[0]:
        groups = [items[max(since_total, len(items) - 200) :]]
    else:
        groups = [items[since_total:], items, [other for other in table.rows if other is not row]]
    for at, cell in enumerate(row.cells):
        if not (own := figure_in(cell)):
            continue
        for group in groups:
            parts = [figure for other in group if (figure := figure_in(other.cells[at]))]
            for mark in decimal_marks([own, *parts]) if len(parts) > 1 else []:
                total = own.value(mark)
                if total and abs(sum(part.value(mark) for part in parts) - total) <= abs(total) / 200:
                    return True
    return False


def _where(table: Table, rows: list[Row], column: str, value: str) -> tuple[list[Row], str] | None:
    wanted, named = fold(value), _column(table.header, column)
    if column.strip() and named is None:
        return None
    columns = range(len(table.header)) if named is None else [named]
    places = [at for at in columns if any(fold(row.cells[at]) == wanted for row in rows)]
    if len(places) == 1:
        kept = [row for row in rows if fold(row.cells[places[0]]) == wanted]
        condition = f" where {table.header[places[0]] or 'the row'} is {kept[0].cells[places[0]]}"
        return None if _may_go_on(rows, kept, places[0]) else (kept, condition)
    if named is None:
        return None
    inside = re.compile(rf"(?<![\w.,]){re.escape(wanted)}(?!\w|[.,]\d)")
    kept = [row for row in rows if inside.search(fold(row.cells[named]))]
    if not kept or _may_go_on(rows, kept, named):
        return None
    as_written = re.search(re.escape(value.strip()), kept[0].cells[named], re.IGNORECASE)
    return kept, f" where {table.header[named]} contains {as_written[0] if as_written else wanted}"


def _may_go_on(rows: list[Row], kept: list[Row], at: int) -> bool:
    """A label typed once may also be meant for the unlabelled rows under it, unless it is repeated where it applies."""
    chosen = {row.start for row in kept}
    pairs = list(pairwise(rows))
    repeated = any(above.cells[at] and above.cells[at] == below.cells[at] for above, below in pairs)
    return (at == 0 or not repeated) and any(above.start in chosen and not below.cells[at] for above, below in pairs)


def _read(table: Table, rows: list[Row], at: int) -> tuple[list[tuple[Decimal, Row]], tuple[str, str]] | None:
    """The column's numbers and their one unit. None if a cell is no number, or if units or notations are mixed."""
    filled = [row for row in rows if not is_blank(row.cells[at]) and (len(set(row.cells)) > 1 or len(row.cells) == 1)]
    figures = [figure for row in filled if (figure := figure_in(row.cells[at].removesuffix(MERGED)))]
    units = {(figure.before, figure.after) for figure in figures} - {("", "")}
    if not figures or len(figures) < len(filled) or len(units) > 1 or _units_differ(table, filled):
        return None
    unit = units.pop() if units else ("", "")
    # A currency sign is often typed on the first row only. A bare number among "5%" or "3 million" could be anything.
    if unit[1] not in "$€£¥" and not all(figure.after or not figure.digits.strip("0") for figure in figures):
        return None
    if (mark := _decimal_mark(table, figures, at)) is None:
        return None
    return [(figure.value(mark), row) for figure, row in zip(figures, filled, strict=True)], unit


def _units_differ(table: Table, rows: list[Row]) -> bool:
    """A column of its own may give each row's unit."""
    columns = [at for at, name in enumerate(table.header) if fold(name) in ("unit", "currency", "einheit", "wahrung")]
    return any(len({row.cells[at] for row in rows} - {""}) > 1 for at in columns)


def _decimal_mark(table: Table, figures: list[Figure], at: int) -> str | None:
    """The column decides; then the rest of the table. Alone, 1,200 is read as English, and 1.200 is left unread."""
    marks = decimal_marks(figures)
    if len(marks) < 2:
        return next(iter(marks), None)
    if all(figure.digits.isdigit() for figure in figures):
        return "."
    for cells in ([row.cells[at] for row in table.rows], [cell for row in table.rows[:1000] for cell in row.cells]):
        if len(marks := decimal_marks([figure for cell in cells if (figure := figure_in(cell))])) == 1:
            return marks.pop()
    return None if any("." in figure.digits for figure in figures) else "."


def _extreme(table: Table, at: int, subject: str, best: Decimal, unit: tuple[str, str], rows: list[Row]) -> Computed:
    column = _label_column(table, at)
    names = [] if column is None else list(dict.fromkeys(row.cells[column] for row in rows if row.cells[column]))
    label = " and ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else "")
    kind = "" if column is None or fold(table.header[column]) in fold(label).split() else table.header[column]
    whose = f", for {f'{kind} {label}'.strip()}" if label else ""
    is_year = bool(re.fullmatch(r"[12]\d{3}", rows[0].cells[at]) and re.search(r"year|jahr", fold(table.header[at])))
    return Computed(f"{subject} {best if is_year else _written(best, unit)}{whose}.", float(best), label, rows)


def _label_column(table: Table, measured: int) -> int | None:
    """The column that best names a row: words before numbers, and different in every row before repeated."""
    sample = table.rows[:200]

    def merit(at: int) -> tuple[bool, float, bool]:
        cells = [row.cells[at] for row in sample]
        wordy = sum(bool(cell) and not figure_in(cell) for cell in cells) > len(cells) / 2
        dated = all(re.fullmatch(r"[12]\d{3}", cell) for cell in cells[:-1] or cells)
        return wordy or dated, round(len(set(cells)) / len(cells), 1) if wordy or dated else 0, cells[0][:1].isalpha()

    return max((at for at in range(len(table.header)) if at != measured), key=merit, default=None)


def _rounded(value: Decimal) -> Decimal:
    """Two decimals, or three digits of a small number."""
    return value.quantize(
        Decimal(10) ** max(min(-2, value.adjusted() - 2), value.adjusted() - 20), ROUND_HALF_UP
    ).normalize()


def _written(value: Decimal, unit: tuple[str, str]) -> str:
    before, after = unit
    return f"{'-' * (value < 0)}{before}{abs(value):,f}{' ' * (after not in ('', '%', '‰'))}{after}"
