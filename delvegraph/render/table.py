"""A report's tables as CSV: a line for each cell's sentence, with the words that it rests on."""

import csv
from io import StringIO

from delvegraph.state import Result

from .blocks import one_line
from .citations import title_of


def table_csv(result: Result) -> str:
    """The text of `table.csv`, or "" for a report with no table."""
    sources, out = {source.id: source for source in result.sources}, StringIO()
    lines = [
        [claim.row, claim.column, claim.text, span.quote, title_of(source), source.url, span.locator or ""]
        for claim in result.claims
        for span in claim.evidence
        if claim.row and claim.column and (source := sources.get(span.source))
    ]
    header = ["row", "column", "text", "quote", "source", "url", "locator"]
    csv.writer(out).writerows([header, *(map(_as_text, line) for line in lines)])
    return out.getvalue() if lines else ""


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that opens like a formula."""
    cell = one_line(cell)
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell
