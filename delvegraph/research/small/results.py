"""A query's result as the answer. A small model would tell it under the question's words, whatever it holds."""

import re

from delvegraph.state import Claim, Document, Evidence, Part, Row

from ..markdown import written


def result_in(document: Document, task: str) -> list[Claim]:
    """The rows, and then the query, which shows what was counted."""
    (table,) = document.tables
    header = [" ".join(re.sub(r"[_()]", " ", name).split()).capitalize() for name in table.header]

    def claim(text: str, place: Row | Part, paragraph: int, **fields: object) -> Claim:
        quote = document.text[place.start : place.end]
        cited = [Evidence(source=document.source.id, quote=quote, start=place.start, end=place.end)]
        return written(text, cited, "", task=task, paragraph=paragraph, **fields).model_copy(update={"score": 1})

    if len(table.rows) == 1 or len(header) == 1:
        shape = "item" if table.rows[1:] else "prose"
        lines = ["; ".join(map(": ".join, zip(header, row.cells, strict=True))) for row in table.rows]
        claims = [claim(f"{lines[at]}.", row, at, shape=shape) for at, row in enumerate(table.rows)]
    else:
        claims = [
            claim(cell, row, at, shape="cell", row=row.cells[0], column=name, columns=header)
            for at, row in enumerate(table.rows)
            for name, cell in zip(header, row.cells, strict=True)
        ]
    query = document.parts[0]
    return [*claims, claim(document.text[: query.end], query, len(table.rows), shape="code", syntax="sql")]
