"""The data analyzer, the only role that reads tables and code. The model picks an operation and code computes it."""

from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from delvegraph.errors import BadReply
from delvegraph.prompts import render
from delvegraph.research.roles import Read
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Document, Finding, Passage, Span, Table, Update, digest
from delvegraph.text import overlap
from delvegraph.tools import Model, compute

from .document_analyzer import propose

CITED_ROWS = 40
"""A result over more rows cites the first of them; the stored table holds the rest."""


class Operation(BaseModel):
    operation: Literal["lookup", "max", "min", "sum", "mean", "count"]
    column: str
    where_column: str
    where_value: str


def data_analyzer(state: Assignment, *, settings: Settings, model: Model, read: Read) -> Update:
    data = [passage for passage in state.passages if passage.kind != "prose"]
    document = read([data[0].source])[data[0].source]
    table = next(
        (each for each in document.tables if any(row.start <= data[0].start < row.end for row in each.rows)), None
    )
    if table:
        with suppress(BadReply):
            rows = [" | ".join(row.cells)[:300] for row in table.rows[:3]]
            prompt = render(
                "data_analyzer", rows, columns=" | ".join(table.header)[:1500], question=state.task.question
            )
            choice = model.fill("data_analyzer", Operation, prompt, 100, task=state.task.id)
            if finding := _computed(state, choice, table, document, data[0]):
                return {"found": [finding]}
    return propose(state, state.passages, settings, model, "data_analyzer")


def _computed(state: Assignment, choice: Operation, table: Table, document: Document, best: Passage) -> Finding | None:
    asked = f"{state.task.question} {state.task.english}"
    if choice.operation == "lookup":
        return None
    where = (
        (choice.where_column, choice.where_value)
        if choice.where_value and overlap(choice.where_value, asked)
        else ("", "")
    )
    if (computed := compute(table, choice.operation, choice.column, *where)) is None:
        return None
    spans = [
        Span(
            source=best.source,
            quote=document.text[row.start : row.end],
            start=row.start,
            end=row.end,
            locator=best.locator,
        )
        for row in computed.rows[:CITED_ROWS]
    ]
    return Finding(
        id=digest(state.task.id, computed.text),
        task=state.task.id,
        text=computed.text,
        support="derived",
        spans=spans,
        rank=100,
        answer=computed.label or str(computed.value),
        private=document.source.kind in ("library", "retriever"),
    )
