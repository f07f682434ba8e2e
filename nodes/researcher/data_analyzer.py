"""The data analyzer, the only role that reads tables and code. The model picks an operation and code computes it."""

from contextlib import suppress

from delvegraph.errors import BadReply
from delvegraph.prompts import render, replies
from delvegraph.research.reading.analysis import analysed
from delvegraph.research.roles import Read
from delvegraph.state import Assignment, Document, Finding, Passage, Span, Table, Update, digest
from delvegraph.text import overlap
from delvegraph.tools import Model, compute

CITED_ROWS = 40
"""A result over more rows cites the first of them; the stored table holds the rest."""


def data_analyzer(state: Assignment, *, model: Model, read: Read) -> Update:
    data = [passage for passage in state.passages if passage.kind != "prose"]
    document = read([data[0].source])[data[0].source]
    table = next(
        (each for each in document.tables if any(row.start <= data[0].start < row.end for row in each.rows)), None
    )
    if table and state.wants_phrase:
        with suppress(BadReply):
            rows = [" | ".join(row.cells)[:300] for row in table.rows[:3]]
            prompt = render("data_analyzer", rows, columns=" | ".join(table.header)[:1500], question=state.asking)
            choice = model.fill("data_analyzer", replies.Operation, prompt, 100, task=state.task.id)
            if finding := _computed(state, choice, table, document, data[0]):
                return {"computed": finding}
    return analysed(state, read(state.in_view), model, "data_analyzer") if model else {}


def _computed(
    state: Assignment, choice: replies.Operation, table: Table, document: Document, best: Passage
) -> Finding | None:
    asked = f"{state.task.question} {state.asking}"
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
        role="link" if state.step else "answer",
        answer=computed.label or str(computed.value),
        private=document.source.private,
    )
