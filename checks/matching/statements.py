"""Telling a statement, which can be true, from a question or a fragment, which cannot."""

import re
from itertools import pairwise

from delvegraph.text import fold, is_stop_word, language_of, terms, word_count

from .wordlists import PLURALS, VERBS

_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|has|have|had)"
_QUESTION = re.compile(
    rf"^(?:¿|(?i:{_AUXILIARY}) (?!not\b|\w+ (?:is|was)\b)"
    r"|(?i:who|whom|whose|which|how (?:many|much|long|old|far))\b(?<!WHO)"
    rf"|(?i:(?:what|when|where|why|how|what \w+|in (?:what|which) \w+) {_AUXILIARY})\b(?!.*\b(?:is|was)\b))|[?？؟]\s*$"
)
_CUT_OFF = re.compile(
    r"(?:\b(?:the|an?|and|or|but|because|whose|than)\.?|\b(?:of|in|to|by|is|was|with)|[,;:(]|\.\.\.|…)$"
)
_ENGLISH = re.compile(r"\b(?:the|of|and|for|with|from|to|at|by)\b", re.IGNORECASE)
_NEGATION = re.compile(r"\b(?:not|never|cannot|no longer)\b(?! only| just)|n't\b")
_NEGATIVE = re.compile(
    r"\b(?:no|not|never|cannot|none|neither|nor|nobody|nothing|without|lack\w*|fail\w*|refus\w*|den(?:y|ie)\w*|declin\w*"
    r"|reject\w*|avoid\w*|ban\w*|prohibit\w*|stop\w*|ceas\w*|absen\w*|except|instead|rather|only|yet|few|little|rarely"
    r"|former\w*|false|myth)\b|n't\b"
)
_NEGATING_AFFIX = re.compile(r"\b(?:un|non-?|i[lmnr]|dis)(\w{4,})|\b(\w{3,})less\b")


def why_no_statement(claim: str) -> str | None:
    """Why a text states nothing, or None if it is a statement."""
    text = claim.strip()
    if _QUESTION.search(text):
        return "it is a question, not a statement"
    if word_count(text) < 2 or _CUT_OFF.search(text) or not _has_verb(text):
        return "it is a fragment, not a statement"
    return None


def _has_verb(text: str) -> bool:
    """A guess, made only for short texts. A table's "Column: cell" needs no verb."""
    words = re.findall(r"[^\W\d_]+(?:['’]\w+)?", text)
    if re.search(r"\w: \S", text) or (len(words) > 8 and sum(map(str.islower, words)) > 3):
        return True
    if re.match(r"Do not |Don.t ", text) or (
        re.match(r"[A-Za-z]+ (?:the|an?|your)\b", text) and not is_stop_word(words[0])
    ):
        return True  # an instruction
    for before, word in pairwise(words):
        if (
            not word.islower()
            or (is_stop_word(word) and word not in VERBS)
            or before.lower() in ("the", "a", "an", "of")
        ):
            continue
        inflected = word in VERBS or word.endswith(("ed", "n't", "n’t")) or re.search(r"[^s'’]s$", word)
        if inflected or before.lower() in PLURALS or (before.endswith("s") and not is_stop_word(before)):
            return True
    return (
        word_count(text) > 2
        and not _ENGLISH.search(text)
        and (language_of(text) != "en" or any(map(str.islower, words[1:-1])))
    )


def is_negative(text: str) -> bool:
    """Whether an English sentence holds a plain denial."""
    return bool(_NEGATION.search(fold(text)) or re.search(r"\b(?:no|none|nobody)\b", fold(text)))


def adds_negation(claim: str, evidence: str) -> bool:
    """The claim denies something, and the evidence has no negative word, nor "unsafe" for the claim's "not safe"."""
    evidence = fold(evidence)
    negated = " ".join(prefixed or suffixed for prefixed, suffixed in _NEGATING_AFFIX.findall(evidence))
    denied = _NEGATIVE.search(evidence) or set(terms(negated)) & set(terms(claim))
    return bool(_NEGATION.search(fold(claim))) and not denied
