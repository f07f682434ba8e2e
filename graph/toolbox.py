"""The tools of a graph, and of each run in it. Nothing is loaded or contacted until a node needs it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.retrievers import BaseRetriever
from langgraph.config import get_stream_writer

from delvegraph.settings import Settings, load_settings
from delvegraph.state import Document, Event, Scope, Source, Usage
from delvegraph.tools import (
    WAITS,
    Archive,
    Brake,
    Budget,
    Entails,
    EvidenceStore,
    Limiter,
    Model,
    ModelClient,
    OwnSources,
    Ranker,
    Ranks,
    SentenceEmbedder,
    SqliteStore,
    Web,
)
from delvegraph.verify.judge import Judge, judge_for
from delvegraph.verify.verifier import Verifier

OPEN_RUNS = 64
"""Runs that never reach publish are forgotten past this many. Their tools are rebuilt from the store if they return."""


@dataclass
class Toolbox:
    """What a graph is built with. Whatever is None is made from the settings."""

    settings: Settings
    model: BaseChatModel | None = None
    retrievers: Sequence[BaseRetriever] = ()
    evidence: EvidenceStore | None = None
    ranker: Ranks | None = None
    entailer: Entails | None = None
    limiter: Limiter | None = None
    run_id: str = ""
    """Set by whoever builds a graph for one run. Otherwise each question gets a new id."""
    brake: Brake | None = None
    recordings: str = ""
    """A scope of the store in which runs share model replies, so that evaluations replay unchanged calls."""
    listened_to: bool = False
    """Whether someone shows the events. If not, downloads are announced on standard error."""
    interactive: bool = False
    """Whether someone is there to say what an ambiguous question means."""
    _kits: dict[str, "Kit"] = field(default_factory=dict, init=False)
    _lock: Lock = field(default_factory=Lock, init=False)

    def kit(self, scope: Scope) -> "Kit":
        with self._lock:
            if scope.run_id not in self._kits:
                self._kits[scope.run_id] = Kit(self, scope)
                while len(self._kits) > OPEN_RUNS:
                    del self._kits[next(iter(self._kits))]
            return self._kits[scope.run_id]

    def archive(self, run_id: str) -> Archive:
        return Archive(SqliteStore(self.settings.home) if self.evidence is None else self.evidence, run_id)

    def close(self, run_id: str) -> None:
        with self._lock:
            self._kits.pop(run_id, None)

    def settings_for(self, options: dict[str, Any]) -> Settings:
        return self.settings.changed(**options) if options else self.settings


def toolbox_for(
    model: BaseChatModel | str | None, retrievers: Sequence[BaseRetriever], flags: dict[str, Any]
) -> Toolbox:
    """From the arguments of `build_graph` and `research`. A caller's own model outranks any named in the settings."""
    if model is None or isinstance(model, str):
        return Toolbox(load_settings(model=model, **flags), None, retrievers)
    return Toolbox(load_settings(**flags).changed(model=None, role_models={}), model, retrievers)


class Kit:
    """One run's tools, under the names by which nodes ask for them."""

    def __init__(self, box: Toolbox, scope: Scope) -> None:
        self.settings = settings = box.settings_for(scope.options)
        self.archive = box.archive(scope.run_id)
        self.budget = Budget(settings, self.archive.usage(library=False), box.brake or Brake())
        self.has_model = settings.model != "none"
        self.client = ModelClient(settings, box.model) if self.has_model else None
        self.model = Model(self.client, settings, self.archive, self.budget, self.emit, box.recordings)
        self.model_name = self.model.name
        self.web = Web(settings, self.archive, self.budget, self.emit, box.limiter)
        self.own_sources = OwnSources(settings, self.archive, self.budget, self.emit, box.retrievers)
        self.has_own_sources = bool(settings.docs or settings.mcp_servers or box.retrievers)
        self.ranker = box.ranker or Ranker(settings.ranker_model)
        self.embedder = SentenceEmbedder() if settings.on("embeddings") else None
        self.verifier = Verifier(settings, box.entailer)
        self.interactive = box.interactive or bool(self.archive.kept("reading", "reading"))
        self.keep, self.public = self.archive.keep, self.web.public
        self._listened_to = box.listened_to

    @property
    def judge(self) -> Judge | None:
        """The first node to ask for it has the model sit its exam."""
        return judge_for(self.model, self.settings)

    @contextmanager
    def heeding_waits(self) -> Iterator[None]:
        """Downloads and other long waits are told as events, and end when the run is stopped."""
        tell = self.emit if self._listened_to else WAITS.get()

        def heard(event: Event) -> None:
            tell(event)
            self.budget.check_brake()

        token = WAITS.set(heard)
        try:
            yield
        finally:
            WAITS.reset(token)

    def usage(self) -> Usage:
        """What the run has cost until now."""
        self.model.timesheet.save()
        return self.archive.usage()

    def read(self, ids: Iterable[str]) -> dict[str, Document]:
        return {id_: document for id_ in dict.fromkeys(ids) if (document := self.archive.document(id_))}

    def describe(self, ids: Iterable[str]) -> list[Source]:
        return [document.source for document in self.read(ids).values()]

    @staticmethod
    def emit(event: Event) -> None:
        with suppress(RuntimeError):  # outside a graph nobody listens
            get_stream_writer()({"delvegraph": event.model_dump(mode="json")})
