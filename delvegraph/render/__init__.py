"""Everything that a reader sees on paper, made from a `Result` or an `Audit` alone."""

from .bibtex import bibliography
from .files import export, write_outputs
from .labels import labels_for
from .markdown import findings_markdown, report_markdown
from .ownership import check_replaceable
from .page import audit_html, report_html

__all__ = [
    "audit_html",
    "bibliography",
    "check_replaceable",
    "export",
    "findings_markdown",
    "labels_for",
    "report_html",
    "report_markdown",
    "write_outputs",
]
