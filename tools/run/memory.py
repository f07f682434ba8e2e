"""What earlier runs have read. Only public sources are remembered, and never our own reports."""

from collections.abc import Iterator
from contextlib import suppress

from delvegraph.errors import SourceSkipped, StoreError
from delvegraph.settings import Settings
from delvegraph.state import Document, RunRecord, digest
from delvegraph.text import overlap

from ..store import Archive, Catalog
from ..web.urls import Scope, parse

RUNS = 5
SOURCES = 60
BEARS = 0.5
"""The share of a question's terms that a paragraph needs, in a source of a run that is recent but not near."""


def recall(question: str, settings: Settings, archive: Archive) -> list[str]:
    """Copy the sources of the nearest earlier runs into this one, and return their ids."""
    if (stored := archive.kept("memory", "memory")) is None:
        found = sorted(_candidates(question, settings, archive), key=lambda each: each.source.fetched or "")
        newest = list({each.source.url: each for each in found}.values())[-SOURCES:]
        archive.store.put(
            archive.run_id, "memory", "memory", stored := {"ids": [_keep(one, archive) for one in newest]}
        )
    return list(stored["ids"])


def _keep(document: Document, archive: Archive) -> str:
    source = document.source
    id_ = archive.keep(document.model_copy(update={"source": source.model_copy(update={"remembered": True})}))
    for url in filter(None, [source.url, source.doi and f"https://doi.org/{source.doi}"]):
        archive.store.put(archive.run_id, "remembered", digest(url), {"id": id_, "read": (source.fetched or "")[:10]})
    return id_


def _candidates(question: str, settings: Settings, archive: Archive) -> Iterator[Document]:
    runs, withdrawn = list[tuple[RunRecord, list[Document]]](), set[str]()
    catalog = Catalog(archive.store, settings.home)
    nearest, recent = catalog.nearest(question, RUNS), catalog.with_status(["complete", "partial"], RUNS)
    for listed in [*nearest, *(each for each in recent if each not in nearest)]:
        earlier = Archive(archive.store, listed.run_id)
        with suppress(StoreError):  # a damaged run costs only itself
            if listed.run_id != archive.run_id and (record := earlier.record()) and (result := earlier.result()):
                withdrawn |= {*record.rejected, *(each.url for each in result.changes or [] if each.kind == "gone")}
                runs.append(
                    (record, [one for one in earlier.documents() if listed in nearest or _bears(one, question)])
                )
    scope = Scope(settings)
    for record, documents in runs:
        then = Scope(settings.changed(allow_hosts=record.settings.get("allow_hosts") or []))
        for document in documents:
            source = document.source
            with suppress(SourceSkipped):
                inside = then.allows_host(url := parse(source.url)) and not scope.allows_host(url)
                ruled_out = scope.refusal(source.url) or scope.too_old(source.published)
                stale = source.url in withdrawn and not record.refreshes
                if not (source.private or inside or ruled_out or stale):
                    yield document


def _bears(document: Document, question: str) -> bool:
    return any(overlap(question, paragraph) >= BEARS for paragraph in document.text[:500_000].split("\n"))
