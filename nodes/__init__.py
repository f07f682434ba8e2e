"""Nodes do the work of the graph, each with only the tools of its role."""

from delvegraph.research.planning.plan_rules import Comparison, Facets, comparison_tasks, facet_tasks
from delvegraph.research.reading.answer_check import Examination
from delvegraph.research.reading.links import follow_names
from delvegraph.research.reading.ranking import passages_of, rank_passages
from delvegraph.research.writing.drafting import attributed
from delvegraph.verify.judging import completion_checks, grounding_checks, view
from delvegraph.verify.verifier import Verifier, check_claim

from .approve import approve
from .builder import Section, builder, rebuild, statements_of
from .data_analyzer import data_analyzer
from .document_analyzer import Answer, document_analyzer
from .findings_writer import findings_writer
from .intake import intake
from .ledger import ledger, next_wave, redo
from .peer_reviewer import peer_reviewer
from .planner import planner
from .publish import publish
from .repair import repair
from .salvage import salvage
from .searchers import academic_searcher, library_searcher, web_searcher
from .verify_findings import verify_findings

__all__ = [
    "Answer",
    "Comparison",
    "Examination",
    "Facets",
    "Section",
    "Verifier",
    "academic_searcher",
    "approve",
    "attributed",
    "builder",
    "check_claim",
    "comparison_tasks",
    "completion_checks",
    "data_analyzer",
    "document_analyzer",
    "facet_tasks",
    "findings_writer",
    "follow_names",
    "grounding_checks",
    "intake",
    "ledger",
    "library_searcher",
    "next_wave",
    "passages_of",
    "peer_reviewer",
    "planner",
    "publish",
    "rank_passages",
    "rebuild",
    "redo",
    "repair",
    "salvage",
    "statements_of",
    "verify_findings",
    "view",
    "web_searcher",
]
