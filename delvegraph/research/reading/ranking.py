"""Ranking passages for a task: by keywords in several wordings first, then by a cross-encoder."""

import math
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from delvegraph.state import Document, Passage
from delvegraph.text import language_of, overlap, terms
from delvegraph.tools import Ranks

OUTDATED = 0.6
"""What a passage keeps of its rank when its document is not in force, and one that is has nearly as much to say."""
SUMMARY = 0.1
"""What a passage gains for opening one of the best documents."""
CLAUSE = 0.6
"""What it gains for holding the clause that is asked for by number. To a ranker, 3.1 and 3.2 are much the same."""
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)+")
_SUCCESSOR = re.compile(r"(?:superseded|obsoleted|replaced)[ -]by\W*(.{0,30}\d)", re.IGNORECASE)
_GIVEN_UP = re.compile(r"(?:^|> )(?:rejected|withdrawn|superseded|obsolete)\b", re.IGNORECASE)


def by_keywords(pool: Sequence[Passage], queries: Sequence[str], hints: Iterable[str] = ()) -> list[Passage]:
    """Best first, each ranked from 0 to 1 by the wordings' mean BM25 score. Each wording's best stay near the top."""
    bodies = [_counted(each.quote) for each in pool]
    around = [_counted(f"{each.title} {each.heading}") for each in pool]
    typical = sum(body.total() for body in bodies) / max(1, len(pool)) or 1
    scores = []
    for query in queries:
        own = [0.0] * len(pool)
        for term in dict.fromkeys(terms(query)):
            counts = [body[term] + (term in names) for body, names in zip(bodies, around, strict=True)]
            rarity = math.log(1 + (len(pool) + 1) / (sum(map(bool, counts)) + 0.5))
            for at, count in enumerate(counts):
                own[at] += count and rarity * count / (count + 0.9 * (0.6 + 0.4 * bodies[at].total() / typical))
        best = max(own, default=0) or 1
        scores.append([score / best for score in own])
    hinted = "\n".join(hints)
    ranks = [(max(each) + sum(each) / len(each)) / 2 for each in zip(*scores, strict=True)]
    ranks = [max(rank, 0.8) if each.quote[:80] in hinted else rank for each, rank in zip(pool, ranks, strict=True)]
    return sorted(map(_at, pool, ranks), key=lambda each: -each.rank)


def reranked(
    matched: Sequence[Passage],
    wordings: Sequence[str],
    documents: Mapping[str, Document],
    ranker: Ranks,
    summaries: Container[tuple[str, int]] = (),
    weight: float = 0.12,
) -> list[Passage]:
    """Ranked anew, the old rank counting for `weight`. Scores count only against each other, so any scale will do."""
    if not matched:
        return []
    foreign = any(documents[each.source].source.language != "en" for each in matched[:10])
    texts = [f"{each.title[:120]}. {each.heading}. {each.quote}" for each in matched]
    scores = [ranker.score(each, texts, multilingual=foreign or language_of(each) != "en") for each in wordings]
    ranked, asked = [], set(_NUMBER.findall(" ".join(wordings)))
    for passage, *shares in zip(matched, *map(relative, scores), strict=True):
        rank = (1 - weight) * fmean(shares) + weight * passage.rank
        rank *= 0.8 if _GIVEN_UP.search(passage.heading) else 1
        rank += SUMMARY * ((passage.source, passage.start) in summaries)
        lines = [*passage.heading.split(" > "), *passage.quote.split("\n")] if asked and passage.kind == "prose" else []
        rank += CLAUSE * any(line.partition(" ")[0].rstrip(".") in asked for line in lines)
        ranked.append(_at(passage, rank))
    return sorted(ranked, key=lambda each: -each.rank)


def current_first(ranked: Sequence[Passage], documents: Mapping[str, Document]) -> list[Passage]:
    """A lapsed source keeps one passage near the top, so that the change can be told."""
    ranked = _with_successor(ranked, documents)
    lapsed = [each for each in ranked if documents[each.source].source.outdated]
    current = [each for each in ranked if not documents[each.source].source.outdated]
    if not (lapsed and current) or current[0].rank < 0.75 * lapsed[0].rank:
        return list(ranked)
    first = _at(lapsed[0], min(lapsed[0].rank, 0.95 * current[0].rank))
    rest = (_at(each, each.rank * OUTDATED) for each in lapsed[1:])
    return sorted([*current, first, *rest], key=lambda each: -each.rank)


def _with_successor(ranked: Sequence[Passage], documents: Mapping[str, Document]) -> Sequence[Passage]:
    """If the best source names what replaced it, that takes its place, whatever words it uses."""
    best = documents[ranked[0].source] if ranked else None
    named = best and best.source.outdated and _SUCCESSOR.search(best.text[:2000])
    heirs = [each for each in ranked if named and overlap(named[1], each.title) == 1]
    if not heirs:
        return ranked
    gain = ranked[0].rank - heirs[0].rank
    raised = (_at(each, each.rank + gain * (each.source == heirs[0].source)) for each in ranked)
    return sorted(raised, key=lambda each: -each.rank)


def spread_of(ranked: Sequence[Passage]) -> int:
    """How many sources hold the twelve best passages. One or two that stand far above the rest count alone."""
    best = {each.source: each.rank for each in reversed(ranked[:12])}
    near = sum(rank > 0.4 * ranked[0].rank for rank in best.values())
    return len(best) if near > 2 else near


def relative(scores: Sequence[float]) -> list[float]:
    """1 for the best score, and 0 for the worst."""
    best, worst = max(scores, default=0), min(scores, default=0)
    return [(score - worst) / (best - worst) if best > worst else 1 for score in scores]


@lru_cache(maxsize=20_000)
def _counted(text: str) -> Counter[str]:
    return Counter(terms(text))


def _at(passage: Passage, rank: float) -> Passage:
    return passage.model_copy(update={"rank": round(rank, 3)})
