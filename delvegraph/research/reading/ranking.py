"""Cutting stored documents into passages, and ranking them for one task: keywords first, then a cross-encoder."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from delvegraph.checks import gives_orders, strays
from delvegraph.errors import ScorerUnavailable
from delvegraph.research.reading.links import names_it, on_subject, titled_for
from delvegraph.research.roles import Read
from delvegraph.settings import Settings
from delvegraph.state import Assignment, Document, Passage, Update
from delvegraph.text import sentence_spans, terms, word_count
from delvegraph.tools import Ranks

LONGEST = 700
"""Characters. A longer sentence is cut into pieces."""
FACT_CANDIDATES = 32
FACET_PARAGRAPHS = 30
FACET_CANDIDATES = 110

Score = Callable[[Sequence[str]], list[float]]
Paragraphs = dict[tuple[str, int], tuple[str, list[Passage]]]


def rank_passages(state: Assignment, *, settings: Settings, read: Read, ranker: Ranks) -> Update:
    task = state.task
    documents = {
        id_: each for id_, each in read([*state.entry.sources, *state.in_hand]).items() if not each.source.stub
    }
    pool = [each for doc in documents.values() for each in passages_of(doc) if not strays(each, doc, state.excluded)]
    pool = [each for each in pool if not gives_orders(each.quote)]
    about = on_subject(task.english or task.question, documents)
    astray = not about and task.kind == "fact"
    about = (about or set(documents)) | (
        titled_for(task.english or task.question, documents) if task.kind == "facet" else set()
    )
    own = [each for each in pool if each.source in about or each.quote in "\n".join(state.hints)]
    matched = keyword_ranked(own, f"{task.question} {task.english}", state.hints)
    foreign = any(documents[each.source].source.language != "en" for each in matched[:10])
    multilingual = foreign or (state.language != "en" and not task.english)
    wording = task.question if multilingual else task.english or task.question

    def score(texts: Sequence[str], query: str = wording) -> list[float]:
        return ranker.score(query, texts, multilingual=multilingual) if texts else []

    try:
        if task.kind == "facet":
            ranked = _in_context(_paragraphs(matched, pool, documents), score)
        else:
            ranked = _reranked(matched[: FACT_CANDIDATES * (2 if settings.context > 8192 else 1)], score)
        for hop in state.hops or []:
            named = [each for each in pool if each.source != hop.link.source and names_it(each, hop.name)]
            ranked += _reranked(keyword_ranked(named, hop.query)[:8], partial(score, query=hop.query))
    except ScorerUnavailable as error:
        return {"passages": matched[:12], "stopped": str(error)}
    best = {(each.source, each.start): each for each in sorted(ranked, key=lambda passage: passage.rank)}
    passages = sorted(best.values(), key=lambda passage: -passage.rank)
    return {"passages": [each for each in passages if each.rank > 0 or not astray], "astray": astray}


def _reranked(matched: Sequence[Passage], score: Score) -> list[Passage]:
    scores = score([_titled(each) for each in matched])
    return [_at(each, own + 2 * each.rank) for each, own in zip(matched, scores, strict=True)]


def _in_context(paragraphs: Paragraphs, score: Score) -> list[Passage]:
    """For an open facet, a sentence is worth as much for its paragraph as for itself."""
    about = dict(zip(paragraphs, score([text for text, _ in paragraphs.values()]), strict=True))
    best = sorted(paragraphs, key=lambda key: -about[key])
    inside = [(each, about[key]) for key in best for each in paragraphs[key][1]][:FACET_CANDIDATES]
    scores = score([_titled(each) for each, _ in inside])
    return [_at(each, (own + shared) / 2) for (each, shared), own in zip(inside, scores, strict=True)]


def passages_of(document: Document) -> list[Passage]:
    """Its sentences, table rows and stretches of code. Headings and reference lists are no evidence."""
    found = []
    for part in document.parts:
        if part.kind in ("heading", "references"):
            continue
        for start, end in _pieces(document.text[part.start : part.end], part.kind):
            quote = document.text[part.start + start : part.start + end]
            if word_count(quote) >= 3 or part.kind != "prose":
                where = {"start": part.start + start, "end": part.start + end, "locator": part.locator}
                about = {"title": document.source.title, "kind": part.kind, "heading": part.heading}
                found.append(Passage.model_validate({"source": document.source.id, "quote": quote, **where, **about}))
    return found


@lru_cache(maxsize=2048)
def _pieces(text: str, kind: str) -> list[tuple[int, int]]:
    if kind == "table":
        ends = [index for index, character in enumerate(f"{text}\n") if character == "\n"]
        spans = list(zip([0, *(end + 1 for end in ends)], ends, strict=False))
    else:
        spans = sentence_spans(text) if kind == "prose" else [(0, len(text))]
    pieces = []
    for start, end in spans:
        while end - start > LONGEST:
            cut = max(text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in "\n ")
            pieces.append((start, cut if cut > 0 else start + LONGEST))
            start = cut + 1 if cut > 0 else start + LONGEST
        pieces.append((start, end))
    return [(start, end) for start, end in pieces if end > start]


def keyword_ranked(pool: Sequence[Passage], query: str, hints: Iterable[str] = ()) -> list[Passage]:
    """Ranked from 0 to 1 by the query's rarer terms. A term of the title or of the sentence before counts for less."""
    wanted = set(terms(query))
    held = [wanted & _terms(passage.quote) for passage in pool]
    counts = Counter(term for each in held for term in each)
    weight = {term: math.log(1 + (len(pool) + 1) / (counts[term] + 1)) for term in wanted}
    total, hinted = sum(weight.values()) or 1, "\n".join(hints)
    ranked = []
    for index, passage in enumerate(pool):
        before = held[index - 1] if index and pool[index - 1].source == passage.source else set()
        around = (before | wanted & _terms(f"{passage.title} {passage.heading}")) - held[index]
        score = (sum(weight[term] for term in held[index]) + 0.6 * sum(weight[term] for term in around)) / total
        ranked.append((max(score, 0.4) if passage.quote in hinted else score, passage))
    ranked.sort(key=lambda pair: -pair[0])
    return [_at(passage, score) for score, passage in ranked[:300]]


@lru_cache(maxsize=20_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def _paragraphs(matched: Sequence[Passage], pool: Sequence[Passage], documents: dict[str, Document]) -> Paragraphs:
    """The paragraphs that hold the best matches, each with its text and its passages."""

    def home(passage: Passage) -> tuple[str, int]:
        line = documents[passage.source].text.rfind("\n", 0, passage.start) + 1
        return passage.source, line + (passage.start - line) // 1500 * 1500

    members: dict[tuple[str, int], list[Passage]] = {
        key: [] for key in list(dict.fromkeys(map(home, matched)))[:FACET_PARAGRAPHS]
    }
    for passage in pool:
        members.get(home(passage), []).append(passage)
    return {key: (f"{own[0].title}: {' '.join(each.quote for each in own)}"[:900], own) for key, own in members.items()}


def _titled(passage: Passage) -> str:
    return f"{passage.title}: {passage.quote}"


def _at(passage: Passage, rank: float) -> Passage:
    return passage.model_copy(update={"rank": round(rank, 3)})
