"""Many questions: in this process, or on a PostgreSQL queue for workers on any machine."""

from .identity import Batch
from .local import run_here
from .questions import Row, read_questions
from .queue import follow, submit, unfinished
from .summary import SUMMARY, Collector, Line
from .worker import work

__all__ = [
    "SUMMARY",
    "Batch",
    "Collector",
    "Line",
    "Row",
    "follow",
    "read_questions",
    "run_here",
    "submit",
    "unfinished",
    "work",
]
