"""Records of papers: making them, merging those of one work, and reading the work."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import quote

from delvegraph.errors import SourceSkipped
from delvegraph.state import Document, Hit, Source, digest
from delvegraph.text import fold, overlap

from ..documents import text_document
from .curation import canonical_url
from .fetch import Fetcher
from .urls import site_of

_RETRACTED = re.compile(r"\W*(?:retracted|withdrawn)(?: article)?\s*[:\]]\s*", re.IGNORECASE)
_PREPRINT_DOI = re.compile(r"10\.(?:48550|21203|20944|26434|31219|31234|31235|36227|64898|2139)/|10\.1101/\d")
_DISTINCT_TITLE = 20
"""Shorter titles, such as "Introduction", are shared by unrelated works."""


def paper(
    *,
    title: str,
    abstract: str,
    url: str,
    doi: str,
    authors: Iterable[str],
    published: str,
    venue: str,
    full_text: str = "",
    preprint: bool = False,
    retracted: bool = False,
) -> Hit:
    """A service's record as a hit. Its address is the DOI's, where it has one."""
    found = re.search(r"10\.\d{4,9}/\S+", doi.lower())
    url = f"https://doi.org/{quote(found[0], safe='/():;')}" if found else url
    record = Source(
        id=digest(url, abstract),
        url=url,
        title=title,
        kind="academic",
        authors=list(filter(None, authors)),
        published=published or None,
        venue=venue or None,
        doi=found[0] if found else None,
        preprint=preprint or bool(found and _PREPRINT_DOI.match(found[0])),
        retracted=retracted or bool(_RETRACTED.match(title)),
    )
    return Hit(
        url=url, title=title, snippet=abstract, record=record, full_text_url=(site_of(full_text) and full_text) or None
    )


def _identifiers(hit: Hit) -> set[str]:
    found = {canonical_url(url) for url in (hit.url, hit.full_text_url or "") if site_of(url) == "arxiv.org"}
    return found | {canonical_url(hit.url).replace("doi.org/10.48550/arxiv.", "arxiv.org/abs/")}


def _same_title(one: Source, other: Source) -> bool:
    """One title and a shared author's name, unless these are two publications with a DOI each."""
    if one.doi and other.doi and not (one.preprint or other.preprint):
        return False
    titles = {re.sub(r"\W", "", fold(_RETRACTED.sub("", record.title, count=1))) for record in (one, other)}
    names = [set(re.findall(r"\w{2,}", fold(" ".join(record.authors)))) for record in (one, other)]
    return len(titles) == 1 and len(titles.pop()) >= _DISTINCT_TITLE and (not all(names) or bool(names[0] & names[1]))


def _same_work(one: Hit, other: Hit) -> bool:
    if _identifiers(one) & _identifiers(other):
        return True
    return bool(one.record and other.record and _same_title(one.record, other.record))


def _combined(hits: Sequence[Hit]) -> Hit:
    """The published version's record leads; others of that version fill its blanks. One retraction marks them all."""
    records = [hit.record for hit in hits if hit.record]
    records.sort(key=lambda record: (record.preprint, not record.doi, not record.venue))
    best = records[0]
    version = [record for record in records if record.doi == best.doi]
    filled = {
        name: next((value for record in version if (value := getattr(record, name))), getattr(best, name))
        for name in ("authors", "published", "venue")
    }
    marks = {
        "retracted": any(record.retracted for record in records),
        "preprint": any(record.preprint for record in version) if best.doi else best.preprint,
    }
    return Hit(
        url=best.url,
        title=best.title,
        snippet=max((hit.snippet for hit in hits), key=len),
        record=best.model_copy(update=filled | marks),
        full_text_url=next((hit.full_text_url for hit in hits if hit.full_text_url), None),
    )


def merge(rankings: Sequence[Sequence[Hit]]) -> list[Hit]:
    """One hit for each work, by reciprocal rank fusion. What is retracted or has nothing to read comes last."""
    works: list[list[tuple[int, Hit]]] = []
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            same = [work for work in works if any(_same_work(hit, other) for _, other in work)]
            works = [work for work in works if work not in same]
            works.append([entry for work in same for entry in work] + [(rank, hit)])
    works.sort(key=lambda work: -sum(1 / (10 + rank) for rank, _ in work))
    merged = [_combined([hit for _, hit in work]) for work in works]
    return sorted(merged, key=lambda hit: (not (hit.snippet or hit.full_text_url), hit.record and hit.record.retracted))


def read_paper(hit: Hit, fetcher: Fetcher, archives: Callable[[str], Document | None] = lambda url: None) -> Document:
    """The open full text, else the abstract, else the publisher's page. The source's details are the record's."""
    record, unread = hit.record, []
    if record is None:
        return fetcher.fetch(hit.url)
    if url := hit.full_text_url:
        try:
            return _described(_checked(archives(url) or fetcher.fetch(url), hit), record)
        except SourceSkipped as why:
            unread = [f"all but its abstract ({why})"]
    if hit.snippet:
        abstract = text_document(hit.snippet, record.url, record.title, kind="academic")
        return _described(abstract.model_copy(update={"unread": unread}), record)
    return _described(_checked(fetcher.fetch(hit.url), hit), record)


def _checked(document: Document, hit: Hit) -> Document:
    """Links to full texts also lead to log-in pages and to other papers, which must not get this one's name."""
    if document.source.stub:
        raise SourceSkipped(document.source.stub)
    opening = f"{document.source.title}\n{document.text[:5000]}"
    if overlap(_RETRACTED.sub("", hit.title), opening) < 0.6 or len(document.text) < len(hit.snippet):
        raise SourceSkipped("the page is not the paper that the record names")
    return document


def _described(document: Document, record: Source) -> Document:
    """The address stays that of the text that was read, so that its quotes can be found again."""
    read = document.source
    source = record.model_copy(update=read.model_dump(include={"id", "url", "language", "fetched"}))
    return document.model_copy(update={"source": source})
