"""The web search services that are asked through their own client libraries."""

from collections.abc import Callable, Mapping
from typing import Any

from delvegraph.settings import Settings
from delvegraph.state import Hit

from ..threads import within
from .backends import period, with_sites
from .limiter import Limiter
from .replies import items, line, prose
from .service import CONTROL_QUERY, COOL_DOWN, LIMITS, SPENT, Query, Service, ServiceError, json_of
from .transport import proxy_for
from .urls import parse

TextSearch = Callable[..., list[dict[str, Any]]]
"""`ddgs.DDGS().text`."""

_ENGINES = ("duckduckgo", "brave", "mojeek", "startpage", "yahoo")
_COUNTRIES = {
    "en": "us",
    "zh": "cn",
    "ja": "jp",
    "ko": "kr",
    "pt": "br",
    "sv": "se",
    "da": "dk",
    "cs": "cz",
    "el": "gr",
}
_COUNTRIES |= {"uk": "ua", "vi": "vn", "he": "il", "hi": "in", "ar": "xa"}
_COUNTRIES |= {code: code for code in ("de", "fr", "es", "it", "nl", "pl", "ru", "tr", "fi", "hu", "ro", "bg", "no")}


class Ddgs(Service):
    name = "ddgs"
    interval = 2

    def __init__(self, settings: Settings, limiter: Limiter, client: TextSearch | None = None) -> None:
        super().__init__(settings, limiter)
        self._client = client

    def page(self, query: Query, number: int) -> tuple[list[Hit], bool]:
        region = f"{_COUNTRIES[query.language]}-{query.language}" if query.language in _COUNTRIES else "us-en"
        span = period(self.scope.since)
        size = 2 * query.limit if self.scope.exclude else query.limit
        results = self._text(with_sites(query, self.scope), region=region, timelimit=span and span[0], max_results=size)
        # ddgs reports a block as "no results". A word that always has some tells the two apart.
        if not results and not self._text(CONTROL_QUERY, max_results=1):
            raise ServiceError("blocked", "throttled: even a common word finds nothing", retry=True)
        return [Hit(url=line(r, "href"), title=prose(r, "title"), snippet=prose(r, "body")) for r in results], False

    def _text(self, text: str, **options: object) -> list[dict[str, Any]]:
        from ddgs import DDGS, exceptions
        from ddgs.engines import ENGINES

        # Unnamed, or named wrongly, the engines would include encyclopedias that a model writes.
        engines = ",".join(name for name in _ENGINES if name in ENGINES["text"])
        if not engines:
            raise ServiceError("failed", "this release of ddgs has none of the engines that are used")
        search = self._client or DDGS(proxy=proxy_for(parse("https://duckduckgo.com")), timeout=8).text
        self.take_turn()
        try:
            return within(2 * LIMITS.seconds, lambda: search(text, backend=engines, **options))
        except exceptions.RatelimitException:
            raise ServiceError("blocked", "throttled", retry=True) from None
        except (exceptions.TimeoutException, TimeoutError):
            raise ServiceError("failed", "its engines did not answer in time", wait=COOL_DOWN) from None
        except exceptions.DDGSException as error:
            # It raises the last error of any one engine, also when the others were only throttled or found nothing.
            if text == CONTROL_QUERY and "No results" not in str(error):
                raise ServiceError(
                    "blocked", "its engines are throttled, or check the connection", retry=True
                ) from None
            return []


class Tavily(Service):
    name = "tavily"
    address = "https://api.tavily.com"
    needs_key = True  # without one, its client would quietly send the query in keyless mode
    interval = 0.6

    def page(self, query: Query, number: int) -> tuple[list[Hit], bool]:
        from tavily import TavilyClient

        from .session import session_for

        session = session_for(self, lambda reply: json_of(reply, "results"))
        data = TavilyClient(self.key, api_base_url=self.url, session=session).search(
            query.text,
            max_results=min(query.limit, 20),
            include_domains=self.scope.include or None,
            exclude_domains=self.scope.exclude or None,
            start_date=self.scope.since and self.scope.since.isoformat(),
        )
        hits = [
            Hit(url=line(result, "url"), title=prose(result, "title"), snippet=prose(result, "content"))
            for result in items(data, "results")
            if not self.scope.too_old(line(result, "published_date"))
        ]
        return hits, False

    def refusal(self, status: int, headers: Mapping[str, str], body: bytes = b"") -> ServiceError:
        if status in (432, 433):
            return ServiceError("blocked", f"the quota is spent (HTTP {status})", wait=SPENT)
        return super().refusal(status, headers, body)
