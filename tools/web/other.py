"""Sources that bring their own text: LangChain retrievers, and the search tools of MCP servers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING
from urllib.parse import quote

from delvegraph.errors import SourceSkipped, UsageError
from delvegraph.settings import McpServer, Settings
from delvegraph.state import Document, Step

from ..documents import text_document
from ..threads import within
from .mcp_tool import Passage, call_tool
from .replies import line
from .urls import Scope, site_of

if TYPE_CHECKING:
    from langchain_core.retrievers import BaseRetriever

MAX_PASSAGES = 20
_SHUTDOWN_SECONDS = 10


class OtherSources:
    """False when there are none. A source that fails or hangs costs only its own results."""

    def __init__(self, settings: Settings, retrievers: Sequence["BaseRetriever"] = (), *, seconds: float = 60) -> None:
        self._servers, self._scope, self._seconds = settings.mcp_servers, Scope(settings), seconds
        self._sources: list[tuple[str, Callable[[str], list[Passage]]]] = [
            *((f"retriever:{one.get_name()}", partial(self._retrieve, one)) for one in retrievers),
            *((f"mcp:{name}", partial(self._call, server)) for name, server in self._servers.items()),
        ]

    def __bool__(self) -> bool:
        return bool(self._sources)

    def check(self) -> None:
        """Raises UsageError for a server that could never be asked. Starts none."""
        if self._servers and not find_spec("mcp"):
            raise UsageError("MCP servers need the mcp extra. Install it: pip install 'delvegraph[mcp]'")
        for name, server in self._servers.items():
            if bool(server.command) == bool(server.url):
                raise UsageError(f"The MCP server '{name}' needs either a `command` or a `url`. Give it exactly one.")

    def search(self, query: str) -> tuple[list[Document], list[Step]]:
        found: dict[str, Document] = {}
        steps: list[Step] = []
        for name, ask in self._sources:
            try:
                passages = ask(query)
            except Exception as error:  # noqa: BLE001 - someone else's code, which may raise anything
                steps.append(Step(kind="search", target=query, outcome="failed", service=name, detail=self._why(error)))
                continue
            read = self._documents(name, passages[:MAX_PASSAGES])
            found |= {document.source.id: document for document in read}
            detail = f"{len(read)} found" if read else ""
            steps.append(
                Step(kind="search", target=query, outcome="ok" if read else "empty", service=name, detail=detail)
            )
        return list(found.values()), steps

    def _retrieve(self, retriever: "BaseRetriever", query: str) -> list[Passage]:
        return [
            (found.page_content, found.metadata) for found in within(self._seconds, lambda: retriever.invoke(query))
        ]

    def _call(self, server: McpServer, query: str) -> list[Passage]:
        self.check()
        return within(self._seconds + _SHUTDOWN_SECONDS, lambda: call_tool(server, query, self._seconds))

    def _documents(self, name: str, passages: Sequence[Passage]) -> list[Document]:
        read = []
        for text, known in passages:
            place = next(filter(None, (line(known, field) for field in ("url", "source", "link", "uri", "id"))), "")
            # Only a web address is kept as one: a source must not be able to name a local file for `verify` to open.
            url = place if site_of(place) else f"{name}/{quote(place)}".rstrip("/")
            if text.strip() and not (site_of(url) and self._scope.refusal(url)):
                with suppress(SourceSkipped):
                    read.append(text_document(text, url, line(known, "title") or place or name, kind="retriever"))
        return read

    def _why(self, error: BaseException) -> str:
        """Another library's message can hold its key or its database's password, so only the kind is kept."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, TimeoutError):
            return f"it took longer than the limit of {self._seconds:g} s"
        if isinstance(error, FileNotFoundError):
            return "its command or file was not found"
        return (
            line(str(error))[:200]
            if isinstance(error, UsageError | SourceSkipped)
            else f"it raised {type(error).__name__}"
        )
