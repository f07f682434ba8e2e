"""`delvegraph verify`: checking anyone's Markdown report against the sources that it cites."""

from .verdicts import audit_report

__all__ = ["audit_report"]
