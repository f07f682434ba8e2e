"""Web search that survives: the back ends, in fallback order."""

import re
import time

from delvegraph.settings import Settings
from delvegraph.state import Found, Step

from ..waits import announce
from .backends import Brave, Searxng, Wikipedia
from .clients import Ddgs, Tavily, TextSearch
from .limiter import PROCESS_LIMITER, Limiter
from .service import Query, Service, plain_query

_KINDS: dict[str, type[Service]] = {kind.name: kind for kind in (Searxng, Tavily, Brave, Wikipedia)}
_FIRST_PAUSE = 4.0


def prepared(query: str, language: str, limit: int) -> Query:
    """The language becomes part of a host name, so only a bare code passes."""
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", language.lower())
    return Query(plain_query(query), code[1] if code else "en", max(1, limit))


NO_WORDS = Found(steps=[Step(kind="search", target="", outcome="skipped", detail="the query has no words")])


class WebSearch:
    """Asks each back end in turn, until one finds something, and waits out a throttle if none is left.

    Safe to share between threads.
    """

    def __init__(self, settings: Settings, *, limiter: Limiter | None = None, ddgs: TextSearch | None = None) -> None:
        limiter = limiter or PROCESS_LIMITER
        self._patience = settings.search_wait
        self._gave_up = False
        """A throttle has outlasted our patience. Until a search works again, no other query waits for it."""
        self._services = [
            Ddgs(settings, limiter, ddgs) if name == "ddgs" else _KINDS[name](settings, limiter)
            for name in dict.fromkeys(settings.backends())
        ]

    def check(self) -> None:
        """Raises UsageError for a missing key or address. Makes no request."""
        for service in self._services:
            service.check()

    def search(self, query: str, *, language: str = "en", limit: int = 10) -> Found:
        asked = prepared(query, language, limit)
        if not asked.text:
            return NO_WORDS
        answers = {service: Found() for service in self._services}
        asking, waited = self._services, 0.0
        while True:
            for service in asking:
                answers[service] = found = service.ask(asked)
                if found.hits:
                    self._gave_up = False
                    return Found(hits=found.hits, steps=[step for each in answers.values() for step in each.steps])
            steps = [step for each in answers.values() for step in each.steps]
            waits = {each: wait for each in self._services if (wait := each.least_wait()) is not None}
            if not waits or self._gave_up or any(step.outcome == "empty" for step in steps):
                return Found(steps=steps)
            pause = max(min(waits.values()), min(max(_FIRST_PAUSE, waited / 2), self._patience - waited))
            if not 0 < pause <= self._patience - waited:
                self._gave_up = True
                return Found(steps=steps)
            if not waited:
                announce(f"Search is throttled or slow. Waiting for it, for up to {self._patience:g} s (search_wait).")
            time.sleep(pause)
            asking, waited = [each for each, wait in waits.items() if wait <= pause], waited + pause
            for service in asking:
                service.wake()
