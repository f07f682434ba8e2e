"""A query and its result, as a document that can be cited."""

import math
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from delvegraph.state import QUERY_MARK, Document, Source, digest

from ..documents.draft import Draft, tidy
from .catalog import counted, file_of
from .relations import Relation
from .statements import Statement

Rows = list[tuple[Any, ...]]

MAX_RESULT_ROWS = 200
NO_VALUE = "(none)"
"""Left blank, the sum of the rows without a region would read as the sum of all."""
_CELL_LENGTH = 500


class Result(NamedTuple):
    header: list[str]
    rows: Rows
    """One more than is shown, if the result goes on."""
    tied: Rows


def result_document(
    sql: str,
    statement: Statement,
    relations: Sequence[Relation],
    result: Result,
    remarks: Sequence[str],
) -> Document:
    header, rows, tied = result
    draft, is_cut = Draft(), len(rows) > MAX_RESULT_ROWS
    used = {
        column.name: column
        for relation in relations
        for column in relation.columns
        if statement.shows_all or column.name in statement.columns
    }
    cents = any(column.places == 2 for column in used.values())
    draft.code(sql)
    columns = [_written(values, cents) for values in zip(*rows[:MAX_RESULT_ROWS], *tied, strict=True)]
    names = ["count" if name == "count_star()" else tidy(name)[:100] for name in header]
    draft.table("", names, [list(row) for row in zip(*columns, strict=True)])
    if is_cut:
        draft.unread.append(f"the rows of the result after the first {MAX_RESULT_ROWS}")
        draft.paragraph(f"The result is cut: only its first {MAX_RESULT_ROWS} rows are shown.")
    elif tied:
        draft.paragraph(
            f"There is a tie. The last {counted(len(tied), 'row')} shown would be past the LIMIT only by chance, "
            "and more rows may rank the same."
        )
    else:
        draft.paragraph(f"The result has {counted(len(rows), 'row')}." if rows else "No row matches the query.")
    for relation in relations:
        draft.paragraph(
            f"The query ran over the {counted(relation.count, 'row')} of {relation.name} ({relation.place})."
        )
        draft.paragraph(" ".join(relation.remarks(used)))
        draft.unread += relation.unread(used)
    if statement.labels:
        draft.paragraph(f"Typed into the query, and not read from a table: {', '.join(statement.labels)}.")
    for line in [*remarks, *(f"Not read: {what}." for what in draft.unread[is_cut:])]:
        draft.paragraph(line)
    content = draft.content()
    return Document(
        source=_source([relation.document for relation in relations], content.text),
        text=content.text,
        parts=content.parts,
        tables=[table.model_copy(update={"partial": is_cut}) for table in content.tables],
        unread=list(map(tidy, draft.unread)),
    )


def _source(documents: Sequence[Document], text: str) -> Source:
    # One private table makes the whole result private.
    first = next((each.source for each in documents if each.source.private), documents[0].source)
    url = f"{first.url.partition('#')[0]}{QUERY_MARK}{digest(text)}"
    title = f"Query on {' and '.join(dict.fromkeys(map(file_of, documents)))}"
    kept = first.model_dump(include={"kind", "language", "published", "fetched", "retracted", "status"})
    return Source(id=digest(url, text), url=url, title=tidy(title)[:300], **kept)


def _written(values: Sequence[Any], cents: bool) -> list[str]:
    """A column of the result, its fractions with the same number of places."""
    numbers = [_exact(value) for value in values]
    places = max((-int(number.as_tuple().exponent) for number in numbers if number is not None), default=0)
    # 17986.1 is no way to write money, and three places would read as a German thousand.
    places = {1: 1 + cents, 3: 4}.get(places, max(places, 0))
    return [
        tidy(_plain(value)[:_CELL_LENGTH]) or NO_VALUE if number is None else f"{number:.{places}f}"
        for value, number in zip(values, numbers, strict=True)
    ]


def _exact(value: object) -> Decimal | None:
    """A float keeps four places, or five digits of a small number: the rest is noise, or an endless fraction."""
    if isinstance(value, float) and math.isfinite(value):
        value = Decimal(f"{round(value, 4):.15g}" if abs(value) >= 1 else f"{value:.5g}")
    if not isinstance(value, Decimal):
        return None
    text = f"{value:f}"
    return Decimal(text.rstrip("0").rstrip(".") if "." in text else text) or Decimal(0)


def _plain(value: object) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return NO_VALUE
    if isinstance(value, list):
        return ", ".join(_written(value[:_CELL_LENGTH], cents=False))
    if isinstance(value, dict):
        return ", ".join(f"{key} {_written([item], cents=False)[0]}" for key, item in value.items())
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, timedelta):
        return str(value).removesuffix(", 0:00:00")
    return str(value).lower() if isinstance(value, bool) else str(value)
