"""Everything that a reader sees on paper, made from a `Result` or an `Audit` alone."""

from .bibtex import bibliography
from .clipboard import for_pasting
from .data import public_json
from .draft import draft_blocks, draft_event
from .files import export, exported, write_outputs
from .labels import labels_for
from .layout import report_blocks, routine_notes, source_numbers
from .markdown import as_markdown, findings_markdown, report_markdown
from .ownership import check_replaceable
from .page import Turn, audit_html, draft_html, legend_html, report_html, turn_html
from .queries import with_query
from .styles import check_style, with_references
from .table import table_csv

__all__ = [
    "Turn",
    "as_markdown",
    "audit_html",
    "bibliography",
    "check_replaceable",
    "check_style",
    "draft_blocks",
    "draft_event",
    "draft_html",
    "export",
    "exported",
    "findings_markdown",
    "for_pasting",
    "labels_for",
    "legend_html",
    "public_json",
    "report_blocks",
    "report_html",
    "report_markdown",
    "routine_notes",
    "source_numbers",
    "table_csv",
    "turn_html",
    "with_query",
    "with_references",
    "write_outputs",
]
