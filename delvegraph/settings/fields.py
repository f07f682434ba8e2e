"""Every setting, with its default and its meaning."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from platformdirs import user_data_path
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from delvegraph.errors import UsageError

DEFAULT_MODEL = "gpt-oss:20b"
BUILTIN = "builtin"
EXAMPLE_LIBRARY = Path(__file__).parent.with_name("example")
MECHANISMS = (
    *("verifier", "judge", "second_judge", "per_facet", "reflection"),
    *("browser", "embeddings", "peer_review", "citations", "readings"),
)
"""What `disable` can name, beside the checks and the guards."""
RETIRED = ("key_terms", "second_reader")
"""Mechanisms that are gone, and so always off. Scripts and settings files may still name them."""
OPTIONAL = ("peer_review",)
"""Off in a quick run, unless `enable` names them."""

Role = Literal["planner", "analyzer", "data_analyzer", "findings_writer", "builder", "peer_reviewer", "repair", "judge"]
Backend = Literal["ddgs", "searxng", "tavily", "brave", "wikipedia"]
Scholar = Literal["arxiv", "openalex", "semanticscholar", "crossref", "pubmed"]
Depth = Literal["quick", "standard", "deep"]
Style = Literal["answer", "report", "academic"]
Strictness = Literal["lenient", "balanced", "strict"]


def _listed(value: object) -> object:
    """A list may be given as one comma-separated string, as in an environment variable."""
    if not isinstance(value, str):
        return value
    items = re.sub(r"^\[(?=\s*[\"'\]])|(?<=[\"'\[])\s*\]$", "", value.strip()).split(",")  # also as JSON writes it
    return [bare for item in items if (bare := item.strip(" \"'")) and bare != "]"]


def _paths(value: object) -> object:
    if isinstance(value, str):
        return [item for item in value.split(os.pathsep) if item.strip()]  # an empty one would mean the working folder
    return [value] if isinstance(value, Path) else value


def _words(value: object) -> object:
    return value.split() if isinstance(value, str) else value


def _pairs(value: object) -> object:
    """A mapping may be given as NAME=VALUE items."""
    items = _listed(value)
    return dict(str(item).partition("=")[::2] for item in items) if isinstance(items, list) else items


def _day(value: object) -> object:
    """A year or a month stands for its first day."""
    text = str(value)
    return {4: f"{text}-01-01", 7: f"{text}-01"}.get(len(text), value) if value is not None else None


Listed = BeforeValidator(_listed)


class McpServer(BaseModel):
    """A search tool of an MCP server, reached by `command` (stdio) or by `url` (HTTP)."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    tool: str
    argument: str = "query"
    command: list[str] = []
    url: str | None = None
    folder: Path | None = None
    """Where `command` starts: beside the file that names it, since programs load code and `.env` from there."""


class Settings(BaseModel):
    """What a run is told. Everything but keys and locations is stored with the run."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    provider: Literal["ollama", "openai"] = Field(
        "ollama", description="Ollama's own API, or an OpenAI-compatible one."
    )
    base_url: str | None = Field(None, description="The model server's address.")
    model: str | None = Field(
        None, description=f"A served model, a GGUF file, 'builtin', or 'none' for quotes. Default: {DEFAULT_MODEL}."
    )
    role_models: Annotated[dict[Role, str], BeforeValidator(_pairs)] = Field({}, description="Other models, by role.")
    context: int | None = Field(None, ge=2048, description="The largest window to use, in tokens. Default: 32768.")
    thinking: Literal["off", "low", "medium", "high"] = Field("off", description="How much the model may reason.")
    call_seconds: float = Field(600, gt=0, description="The longest that one model call may take.")
    parallel_calls: int | None = Field(None, ge=1, description="Model calls at once. Default: the server's slots.")

    docs: Annotated[list[Path], BeforeValidator(_paths)] = Field([], description="Files and folders to research in.")
    urls: Annotated[list[str], BeforeValidator(_words)] = Field([], description="Pages to read.")
    search: Annotated[list[Backend] | None, Listed] = Field(
        None, description="Web search back ends, in fallback order. Default: ddgs, unless other sources are given."
    )
    scholar: Annotated[list[Scholar] | None, Listed] = Field(
        None, description="Scholarly services for tasks that need papers. Default: all, when search is the default."
    )
    default_search: Backend = Field("ddgs", description="The back end where neither search nor searxng_url is set.")
    search_wait: float = Field(60, ge=0, description="Seconds to wait out a throttle when no other back end is left.")
    searxng_url: str | None = Field(None, description="The address of a SearXNG instance.")
    service_urls: Annotated[dict[Backend | Scholar, str], BeforeValidator(_pairs)] = Field(
        {}, description="Other addresses for search services, by name."
    )
    mcp_servers: dict[str, McpServer] = Field({}, description="Search tools of MCP servers, by name.")
    include_domains: Annotated[list[str], Listed] = Field([], description="Read only pages of these domains.")
    exclude_domains: Annotated[list[str], Listed] = Field([], description="Never read pages of these domains.")
    since: Annotated[date | None, BeforeValidator(_day)] = Field(None, description="Skip sources published earlier.")
    allow_hosts: Annotated[list[str], Listed] = Field([], description="Private hosts that pages may be fetched from.")
    fake_ips: bool = Field(False, description="Accept names that a VPN resolves into 198.18.0.0/15.")
    contact: str | None = Field(None, description="Your e-mail address, for services that ask who is calling.")
    cache_hours: float = Field(24, ge=0, description="How long a copy may stand in for an unreachable page or search.")
    memory: bool = Field(False, description="Look in earlier runs' public sources before searching.")

    depth: Depth = Field("standard", description="How much effort to spend.")
    style: Style = Field("report", description="The form of the report.")
    csl: Path | None = Field(None, description="A CSL file, in whose style the references are written.")
    review: bool = Field(False, description="Pause to approve or edit the plan.")
    strictness: Strictness = Field("balanced", description="Trades true sentences lost against false ones let through.")
    verifier_model: str | None = Field(None, description="An entailment cross-encoder. Default: chosen by language.")
    ranker_model: str | None = Field(None, description="A ranking cross-encoder. Default: chosen by language.")
    strikes: int = Field(3, ge=1, description="Tries in a row that find nothing, before a task is a gap.")
    disable: Annotated[list[str], Listed] = Field([], description="Checks, guards and mechanisms to switch off.")
    enable: Annotated[list[str], Listed] = Field([], description="Optional mechanisms to switch on at any depth.")

    max_minutes: float | None = Field(None, gt=0, description="Stop this long after a start or resume.")
    max_calls: int | None = Field(None, ge=0, description="Stop after this many model calls.")
    max_tokens: int | None = Field(None, ge=0, description="Stop after this many tokens.")
    max_searches: int | None = Field(None, ge=0, description="Stop after this many searches.")
    max_fetches: int | None = Field(None, ge=0, description="Stop after this many fetched pages.")

    home: Path = Field(default_factory=lambda: user_data_path("delvegraph"), description="Holds runs and caches.")
    device: str = Field("cpu", description="Where the scorers run: cpu, cuda, cuda:1, mps or another of torch's.")
    local_servers: Annotated[list[str], Listed] = Field(
        ["127.0.0.1:1234", "127.0.0.1:8080"], description="Servers asked for their models if the default is missing."
    )
    database: SecretStr | None = Field(None, description="A PostgreSQL URL. Default: SQLite, in the home folder.")
    web_token: SecretStr | None = Field(None, description="What the web app demands. Default off loopback: a new one.")
    api_key: SecretStr | None = Field(None, description="The model server's key, whatever its address.")
    api_keys: Annotated[dict[str, SecretStr], BeforeValidator(_pairs)] = Field(
        {}, description="Keys by base URL, as `setup` keeps them. Such a server gets its own in place of api_key."
    )
    openai_api_key: SecretStr | None = Field(None, description="Sent only to OpenAI's own address or OPENAI_BASE_URL.")
    openai_base_url: str | None = Field(None, description="The address that the OpenAI key belongs to.")
    ollama_host: str | None = Field(None, description="Ollama's address, where no base URL is given.")
    tavily_api_key: SecretStr | None = Field(None, description="Tavily's key.")
    brave_api_key: SecretStr | None = Field(None, description="Brave Search's key.")
    openalex_api_key: SecretStr | None = Field(None, description="OpenAlex's key.")
    semanticscholar_api_key: SecretStr | None = Field(None, description="Semantic Scholar's key.")
    ncbi_api_key: SecretStr | None = Field(None, description="PubMed's key.")

    def backends(self) -> list[Backend]:
        """The web back ends in use. Sources of the user's own, given alone, mean no web."""
        if self.search is not None:
            return self.search
        if self.docs or self.urls or self.mcp_servers:
            return []
        return [self.usual_backend()]

    def usual_backend(self) -> Backend:
        """The one that is asked where the web is on and `search` names none."""
        return "searxng" if self.searxng_url else self.default_search

    def scholars(self) -> list[Scholar]:
        """The scholarly services in use. Someone who names their own back ends is sent to no others."""
        if self.scholar is not None:
            return self.scholar
        chosen = self.search is not None or self.backends() != ["ddgs"]
        return [] if chosen else ["arxiv", "openalex", "semanticscholar", "crossref", "pubmed"]

    def in_process(self) -> bool:
        """Whether the model runs inside this process. Servers also give their models names that end in .gguf."""
        name, served = self.model or "", self.base_url or self.provider != "ollama"
        tagged = ":" in name[2:] or name.startswith("hf.co/")
        return name == BUILTIN or (name.lower().endswith(".gguf") and not served and not tagged)

    def on(self, mechanism: str) -> bool:
        wanted = mechanism not in OPTIONAL or mechanism in self.enable or self.depth != "quick"
        return wanted and mechanism not in self.disable

    def word_limit(self) -> int:
        return 180 if self.style == "answer" else {"quick": 500, "standard": 1000, "deep": 3000}[self.depth]

    def stored(self) -> dict[str, Any]:
        """What is saved with a run: no key, and nothing that belongs to this machine."""
        return self.model_dump(mode="json", exclude=set(LOCAL))

    def changed(self, **changes: Any) -> Self:
        """A validated copy."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            problem = error.errors()[0]
            name, given = problem["loc"][0], problem["input"]
            if problem["type"] == "extra_forbidden" and len(problem["loc"]) == 1:
                raise UsageError(f"There is no setting '{name}'. `delvegraph config` lists them all.") from None
            shown = "" if name in LOCAL else f" {given!r}"
            why = "write it as 2024, 2024-03 or 2024-03-01" if name == "since" else problem["msg"]
            raise UsageError(f"The setting '{name}' cannot be{shown or ' that'}: {why}.") from None


ECOSYSTEM = (
    "openai_api_key",
    "openai_base_url",
    "ollama_host",
    "tavily_api_key",
    "brave_api_key",
    "openalex_api_key",
    "semanticscholar_api_key",
    "ncbi_api_key",
)
"""Also read from the variable of the same name, without our prefix."""

LOCAL = (
    "home",
    "device",
    "local_servers",
    "database",
    "default_search",
    "web_token",
    "api_key",
    "api_keys",
    *ECOSYSTEM,
)
"""Never stored with a run: read again wherever it is resumed."""
