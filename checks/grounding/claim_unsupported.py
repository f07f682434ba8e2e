import re

from delvegraph.state import Problem
from delvegraph.text import language_of, overlap

from ..matching import missing_names
from ..view import RunView, check, lacking
from ..wording import coined

_COMPARES = re.compile(r"\b(?:\w+er|(?:more|less) \w+) than (?!\W?\d)", re.IGNORECASE)
_RANKS = re.compile(r"\b(?:than|\w{3,}est|most|before|after|exceed\w*|surpass\w*|instead|over)\b", re.IGNORECASE)


@check("grounding", "repair", "mend", unmet="They held names or terms that their sources do not.")
def claim_unsupported(run: RunView) -> list[Problem]:
    """A sentence's names or key terms are not in its source."""
    asked = run.state.asked
    return lacking(run, lambda claim, source: _absent(claim, source) or coined(claim, f"{source}\n{asked}"))


def _absent(claim: str, source: str) -> list[str]:
    if language_of(claim) != language_of(source):
        return []  # words cannot be compared across languages: the verifier judges these
    if absent := missing_names(claim, source):
        return absent
    if overlap(claim, source) < 0.4:
        return ["most of its terms"]
    # Entailment models pass "born 1900, so younger than one born 1926". Only code, or the source, may compare.
    return ["the comparison"] if _COMPARES.search(claim) and not _RANKS.search(source) else []
