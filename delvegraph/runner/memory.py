"""Searching what earlier runs found."""

from contextlib import suppress
from pathlib import Path

from delvegraph.errors import StoreError, UsageError
from delvegraph.state import Claim, Record, Source
from delvegraph.text import overlap, terms
from delvegraph.tools import Archive, Catalog

from .storage import Storage

FINDINGS = 3


class Remembered(Record):
    """An earlier report, with those of its verified findings that hold the words."""

    run_id: str
    question: str
    title: str = ""
    started: str
    answer: str | None
    findings: list[Claim]
    sources: list[Source]
    """Those that these findings cite."""


def search_runs(storage: Storage, home: Path, words: str, limit: int = 10) -> list[Remembered]:
    """Best first. A run must hold at least half of the words."""
    if not terms(words):
        raise UsageError("There is no word to search for. Give a name or a subject.")
    found = []
    for listed in Catalog(storage.evidence, home).nearest(words, limit):
        with suppress(StoreError):  # a damaged run costs only itself
            if (result := Archive(storage.evidence, listed.run_id).result()) is None:
                continue
            said = {each.text: each for each in [*result.findings, *result.claims] if overlap(words, each.text)}
            best = sorted(said.values(), key=lambda each: -overlap(words, each.text))[:FINDINGS]
            cited = {span.source for each in best for span in each.evidence}
            sources = [each for each in [*result.sources, *result.other_sources] if each.id in cited]
            if overlap(words, " ".join([listed.question, listed.title, *said])) >= 0.5:
                about = listed.model_dump(include={"run_id", "question", "title", "started"})
                found.append(Remembered(**about, answer=result.answer, findings=best, sources=sources))
    return found
