"""Choosing, for an open facet, the sentences that tell a reader most."""

import re
from collections import Counter
from collections.abc import Sequence

from delvegraph.checks import names
from delvegraph.state import Passage, Task
from delvegraph.text import fold, overlap, terms, word_count

KEPT = 16
BEHIND = 9
"""A sentence that ranks this far behind the best is padding."""
_LEANS = re.compile(r"^(?:he|she|they|this|these|those|such|however|but|also|thus|for (?:example|instance))\b", re.I)


def most_telling(ranked: Sequence[Passage], task: Task, expected: Sequence[str]) -> list[Passage]:
    """Best first. A sentence gains by relevance, and by the expected terms, names and figures that it adds."""
    asked = set(terms(f"{task.question} {task.english}"))
    floor = max((passage.rank for passage in ranked), default=0) - BEHIND
    left = [each for each in ranked if each.rank > max(floor, -8) and word_count(each.quote) >= 6]
    facts = {each.quote: _facts(each.quote, asked) for each in left}
    mentions = Counter(fact for held in facts.values() for fact in held)
    wanted = [set(terms(term)) - asked for term in expected]
    hits = {
        each.quote: {n for n, term in enumerate(wanted) if term and term <= set(terms(each.quote))} for each in left
    }
    told: set[str] = set()
    met: set[int] = set()

    def worth(passage: Passage) -> float:
        news = sorted((min(mentions[fact], 3) ** 0.5 for fact in facts[passage.quote] - told), reverse=True)
        return (
            0.5 * passage.rank
            + 1.5 * min(len(hits[passage.quote] - met), 2)
            + 0.5 * sum(news[:3])
            + 1.5 * overlap(passage.title, f"{task.question} {task.english}")
            - 0.7 * bool(_LEANS.match(passage.quote))
            - 0.03 * max(0, word_count(passage.quote) - 35)
            - 2 * (not re.search(r"[.!。\"”)\]]$", passage.quote))
        )

    picks: list[Passage] = []
    while left and len(picks) < KEPT:
        best = max(left, key=worth)
        picks.append(best)
        told |= facts[best.quote]
        met |= hits[best.quote]
        left = [each for each in left if each is not best and overlap(each.quote, best.quote) < 0.7]
    return [pick.model_copy(update={"rank": float(KEPT - place)}) for place, pick in enumerate(picks)]


def _facts(text: str, asked: set[str]) -> set[str]:
    named = {fold(name) for name in names(text) if not set(terms(name)) <= asked}
    return named | set(re.findall(r"\d[\d,.]*\d", text)) - asked
