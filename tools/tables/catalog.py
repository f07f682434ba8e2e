"""Which tables there are, and their names in SQL."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from delvegraph.state import Document, Table
from delvegraph.text import fold

from ..documents.data.numbers import figure_in

_NAME_LENGTH = 40


def tables_of(document: Document) -> list[Table]:
    """Those worth querying: not a box of facts or a page's layout, and not the result of a query."""
    if document.source.is_query:
        return []
    tables = [table for table in document.tables if any(table.header) or _has_figures(table)]
    return tables if any(len(table.rows) > 1 for table in tables) else []


def _has_figures(table: Table) -> bool:
    rows = table.rows[:20]
    return 2 * sum(any(map(figure_in, row.cells)) for row in rows) > len(rows)


def columns_of(document: Document) -> list[str]:
    """A line for each of a document's tables, with its size and its headings."""
    return [
        f"{place_of(document, table)}: {counted(table.rows_in_file or len(table.rows), 'row')}; "
        + ", ".join(heading[:40] or "(unnamed)" for heading in table.header[:40])
        + (f" and {len(table.header) - 40} more" if len(table.header) > 40 else "")
        for table in tables_of(document)
    ]


def counted(count: int, what: str) -> str:
    return f"{count:,} {what}{'s' * (count != 1)}"


def file_of(document: Document) -> str:
    """A file's name, or a page's title."""
    address = urlsplit(document.source.url)
    return PurePosixPath(unquote(address.path)).name if address.scheme == "file" else document.source.title


def locator_of(document: Document, table: Table) -> str:
    part = document.part_at(table.rows[0].start)
    return part.locator if part else ""


def place_of(document: Document, table: Table) -> str:
    locator = locator_of(document, table)
    caption = table.caption[:120] if locator != f"sheet {table.caption}" else ""
    return ", ".join(filter(None, [file_of(document), locator, caption and f'"{caption}"']))


def named_tables(documents: Sequence[Document], reserved: Collection[str]) -> Iterator[tuple[str, Document, Table]]:
    taken: set[str] = set()
    for document in {each.source.id: each for each in documents}.values():
        tables = tables_of(document)
        stem = _slug(re.sub(r"\.\w{2,5}$", "", file_of(document)))[:30]
        for number, table in enumerate(tables, start=1):
            locator = locator_of(document, table)
            own = locator.removeprefix("sheet ") if locator.startswith("sheet ") else str(number)
            yield sql_name(f"{stem} {own}" if len(tables) > 1 else stem, "table", taken, reserved), document, table


def sql_name(text: str, kind: str, taken: set[str], reserved: Collection[str]) -> str:
    """A name that needs no quotation marks. It is added to `taken`."""
    slug = _slug(text)[: _NAME_LENGTH + 20 * (kind == "table")].rstrip("_")
    if not slug or slug[0].isdigit():
        slug = f"{kind}_{slug or len(taken) + 1}"
    elif slug in reserved:
        slug = f"{slug}_{kind}"
    name, number = slug, 1
    while name in taken:
        name = f"{slug}_{(number := number + 1)}"
    taken.add(name)
    return name


def _slug(text: str) -> str:
    spelt = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("%", " percent ").replace("#", " no ")
    return "_".join(re.findall(r"[^\W_]+", fold(spelt)))
