"""Matching a claim to its source: figures, identifiers, quoted words, and the local models' decision."""

from .context import Headings, lead_in, set_aside
from .decision import Case, ClaimCheck, in_doubt, judge_case, prepare_case, quote_of, signals_of
from .figure_support import missing_figures, months
from .identifiers import misquoted, missing_identifiers
from .objections import Objection, objection_to, sums_in, why_no_statement
from .quantities import figures
from .windows import sentence_ranges

__all__ = [
    "Case",
    "ClaimCheck",
    "Headings",
    "Objection",
    "figures",
    "in_doubt",
    "judge_case",
    "lead_in",
    "misquoted",
    "missing_figures",
    "missing_identifiers",
    "months",
    "objection_to",
    "prepare_case",
    "quote_of",
    "sentence_ranges",
    "set_aside",
    "signals_of",
    "sums_in",
    "why_no_statement",
]
