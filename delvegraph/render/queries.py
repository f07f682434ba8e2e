"""Evidence that is an SQL query with its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from delvegraph.state import Document, Evidence, Record, Row, Source

DETAIL = "query"
"""The name under which a source's details hold it."""
_SHOWN_WHOLE = 12
_ROWS_AROUND = 2


class Query(Record):
    sql: str
    header: list[str]
    rows: list[Row]
    remarks: list[str]


@dataclass(frozen=True)
class ShownRow:
    cells: list[str]
    cited: bool


def with_query(document: Document) -> Source:
    """The source as a result lists it. That of a query carries the query, since a report is made without documents."""
    source, parts = document.source, document.parts
    if not source.is_query or not parts or parts[0].kind != "code":
        return source
    table = next(iter(document.tables), None)
    query = Query(
        sql=document.text[: parts[0].end],
        header=table.header if table else [],
        rows=table.rows if table else [],
        remarks=document.text[table.rows[-1].end if table else parts[0].end :].strip().splitlines(),
    )
    return source.model_copy(update={"details": ((DETAIL, query.model_dump_json()),)})


def query_of(source: Source | None) -> Query | None:
    try:
        return Query.model_validate_json(dict(source.details if source else ())[DETAIL])
    except (KeyError, ValidationError):
        return None


def shown_rows(query: Query, spans: Sequence[Evidence]) -> list[ShownRow | None]:
    """Of a long result, the cited rows and their neighbours. None stands for rows that are left out."""
    rows = query.rows
    cited = {at for at, row in enumerate(rows) if any(row.start < each.end and each.start < row.end for each in spans)}
    near = {at + step for at in cited for step in range(-_ROWS_AROUND, _ROWS_AROUND + 1)}
    kept = near if cited and len(rows) > _SHOWN_WHOLE else set(range(_SHOWN_WHOLE))
    return [
        ShownRow(row.cells, at in cited) if at in kept else None
        for at, row in enumerate(rows)
        if at in kept or at - 1 in kept or not at
    ]
