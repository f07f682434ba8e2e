"""Searching the literature: every service at once, merged into one list of works."""

from concurrent.futures import ThreadPoolExecutor

from delvegraph.errors import SourceSkipped
from delvegraph.settings import Settings
from delvegraph.state import Document, Found

from .limiter import PROCESS_LIMITER, Limiter
from .papers import merge
from .scholars import Arxiv, Crossref, OpenAlex, PubMed, SemanticScholar
from .search import NO_WORDS, prepared
from .service import Service, ServiceError

_KINDS: dict[str, type[Service]] = {kind.name: kind for kind in (Arxiv, OpenAlex, SemanticScholar, Crossref, PubMed)}
_FEWEST = 10
"""Results asked of each service, however few are wanted: merging ranks by their agreement."""


class ScholarSearch:
    """A service that fails costs only its own results. Safe to share between threads."""

    def __init__(self, settings: Settings, *, limiter: Limiter | None = None) -> None:
        names = dict.fromkeys(settings.scholars())
        limiter = limiter or PROCESS_LIMITER
        self._services = [_KINDS[name](settings, limiter) for name in names]
        self._archives = (Arxiv(settings, limiter), PubMed(settings, limiter))

    def full_text(self, url: str) -> Document | None:
        """A paper at an archive that has its own way in for programs, or None for any other address."""
        try:
            return next(filter(None, (archive.full_text(url) for archive in self._archives)), None)
        except ServiceError as error:
            raise SourceSkipped(str(error)) from None

    def search(self, query: str, *, language: str = "en", limit: int = 10) -> Found:
        asked = prepared(query, language, max(limit, _FEWEST))
        if not asked.text:
            return NO_WORDS
        with ThreadPoolExecutor(len(_KINDS)) as pool:
            answers = list(pool.map(lambda service: service.ask(asked), self._services))
        return Found(
            hits=merge([answer.hits for answer in answers])[: max(1, limit)],
            steps=[step for answer in answers for step in answer.steps],
        )
