"""The rows of a CSV file. The wanted columns are known by name, and that settles the separator and the header."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from delvegraph.text import fold

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_TITLE_ROWS = 30
_LINES_IN_A_ROW = 200


@dataclass(frozen=True)
class Entry:
    """A row's values by column, or why it has none."""

    line: int
    values: dict[str, str]
    problem: str = ""


def column(name: str) -> str:
    """A column's name, whatever its case, accents and spacing."""
    return re.sub(r"[\W_]+", " ", fold(name)).strip() or name.strip()


def read_table(lines: Sequence[str], wanted: set[str]) -> list[Entry] | None:
    """The rows under the header that has the wanted columns. None if there is no such header."""
    headers = [
        ((sum(map(bool, cells)), len(cells), -line), separator, line, [column(cell) for cell in cells])
        for separator in _SEPARATORS
        for line, cells in islice(_rows(lines, separator), _TITLE_ROWS)
        if cells and wanted <= set(map(column, cells))
    ]
    if not headers:
        return None
    _, separator, top, names = max(headers)
    rows = _rows(lines, separator if len(names) > 1 else _ONE_COLUMN)
    below = [(line, cells) for line, cells in rows if line > top and list(map(column, cells or [""])) != names]
    return [_entry(line, cells, names, wanted) for line, cells in below]


def read_column(lines: Sequence[str], name: str) -> list[Entry]:
    """A file of one column that has no header."""
    return [_entry(line, cells, [name], {name}) for line, cells in _rows(lines, _ONE_COLUMN)]


def column_names(lines: Sequence[str]) -> list[str]:
    """The likeliest header, for a message."""
    rows = [cells or [] for separator in _SEPARATORS for _, cells in islice(_rows(lines, separator), 5)]
    return [cell for cell in max(rows, key=lambda cells: sum(map(bool, cells)), default=[]) if cell]


def _entry(line: int, cells: list[str] | None, names: list[str], wanted: set[str]) -> Entry:
    if cells is None:
        return Entry(line, {}, "A quotation mark is never closed. Close it, or take it out.")
    if any(cells[len(names) :]):
        return Entry(line, {}, "It has more cells than the header. Put quotation marks around a cell with a separator.")
    values: dict[str, str] = {}
    for name, cell in zip(names, cells, strict=False):
        if name in wanted and values.setdefault(name, cell) != cell:
            return Entry(line, {}, f"Two columns are named '{name}', and they differ here. Rename one.")
    return Entry(line, values)


def _rows(lines: Sequence[str], separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row that holds something, with its line's number. A stray quotation mark costs one row, which is None."""
    at = 0
    while at < len(lines):
        following = (f"{lines[index].strip(' ')}\n" for index in range(at, min(at + _LINES_IN_A_ROW, len(lines))))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error:
            cells, used = _loosely(lines[at], separator), 1
        if cells is None:
            yield at + 1, None
        elif any(map(str.strip, cells)) and not lines[at].startswith("# "):
            yield at + 1, [cell.strip() for cell in cells]
        at += used


def _loosely(line: str, separator: str) -> list[str] | None:
    try:
        return None if line.count('"') % 2 else next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell too long for the csv module, and so for a question
        return [line]
