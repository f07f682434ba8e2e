"""The searchers. Each adds sources to its researcher's ledger entry, and none reads them."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from delvegraph.checks import fetch_cap, mentions, names
from delvegraph.errors import Stop
from delvegraph.research.planning.question import keywords
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Hit, Update
from delvegraph.text import language_of, overlap
from delvegraph.tools import OwnSources, Ranks, Web, curate


def web_searcher(state: Assignment, *, settings: Settings, web: Web, ranker: Ranks) -> Update:
    return _gather(state, settings, web, ranker, papers=False)


def academic_searcher(state: Assignment, *, settings: Settings, web: Web, ranker: Ranks) -> Update:
    return _gather(state, settings, web, ranker, papers=True)


def library_searcher(state: Assignment, *, settings: Settings, own_sources: OwnSources) -> Update:
    sources, hints, queries = [], [], _queries(state, private=True)
    for query in queries:
        found, passages = own_sources.search(query, state.task.id, fetch_cap(settings))
        sources += found
        hints += passages
    return {**_entered(state, queries, sources), "hints": hints}


def _queries(state: Assignment, private: bool = False) -> list[str]:
    """The first try asks as the task does. Later ones use other words."""
    task = state.task
    if state.hops is not None:
        return [hop.query for hop in state.hops if private or not hop.private]
    if not state.searched:
        return list(dict.fromkeys(filter(None, [task.question, task.english])))
    wording = task.english or task.question
    named = sorted(names(wording), key=len, reverse=True)
    rarest = [max(name.split(), key=len) for name in named[:1]]  # one odd word finds what common ones drown
    unnamed = " ".join(word for word in keywords(wording).split() if word not in " ".join(named))
    options = [*task.other_words, *named[:1], *rarest, unnamed, keywords(wording), state.own_words]
    return [query for query in dict.fromkeys(options) if query and query not in state.searched][:2]


def _gather(state: Assignment, settings: Settings, web: Web, ranker: Ranks, *, papers: bool) -> Update:
    task, queries, sources = state.task, _queries(state), []
    stopped = state.stopped
    try:
        lists = [web.search(query, language_of(query), task.id, state.peers, papers=papers) for query in queries]
        hits = curate(_best_first(lists, queries, ranker, state))
        hits = [hit for hit in hits if hit.url not in state.entry.visited][: fetch_cap(settings)]
    except Stop as stop:
        hits, stopped = [], str(stop)
    rationed = settings.max_fetches is not None  # then order decides who is read, so timing must not
    with ThreadPoolExecutor(1 if rationed else 5) as pool:
        for future in [pool.submit(copy_context().run, web.read, hit, task.id, state.peers) for hit in hits]:
            try:
                sources.append(future.result())
            except Stop as stop:
                stopped = str(stop)
    update = _entered(state, queries, [source for source in sources if source], [hit.url for hit in hits])
    return {**update, "stopped": stopped}


def _best_first(lists: list[list[Hit]], queries: list[str], ranker: Ranks, state: Assignment) -> list[Hit]:
    """The engine's order, fused with the ranker's view of titles and snippets. A page named after the subject leads."""
    worth: dict[str, tuple[float, Hit]] = {}
    hops = {hop.query: hop.name for hop in state.hops or []}
    for query, hits in zip(queries, lists, strict=True):
        wanted = [hops[query]] if query in hops else names(state.task.question)
        texts = [f"{hit.title}: {hit.snippet[:400]}" for hit in hits]
        scores = ranker.score(query, texts, multilingual=language_of(query) != "en") if hits else []
        scores = [
            score - 6 * any(not mentions(text, name) for name in wanted)
            for text, score in zip(texts, scores, strict=True)
        ]
        for place, (hit, score) in enumerate(zip(hits, scores, strict=True)):
            named = bool(hit.title) and overlap(hit.title.split("(")[0], query) == 1
            fused = 1 / (2 + place) + 1 / (2 + sum(other > score for other in scores)) + 0.3 * named
            if query in hops:  # names are rivals, and the first hit of each is no equal of the others'
                fused = 100 + score + 4 * (overlap(hit.title.split("(")[0], hops[query]) == 1)
            if fused > worth.get(hit.url, (0, hit))[0]:
                worth[hit.url] = (fused, hit)
    return [hit for _, hit in sorted(worth.values(), key=lambda pair: -pair[0])]


def _entered(state: Assignment, queries: list[str], sources: list[str], urls: list[str] | None = None) -> Update:
    added = {"queries": queries, "sources": sources, "visited": urls or []}
    merged = {name: list(dict.fromkeys([*getattr(state.entry, name), *new])) for name, new in added.items()}
    return {"entry": state.entry.model_copy(update=merged)}
