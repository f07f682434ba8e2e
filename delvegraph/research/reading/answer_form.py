"""Whether a statement answers its question. A true statement about something else is no answer."""

import re

from delvegraph.checks import figures, names
from delvegraph.research.planning.cues import asking_word
from delvegraph.text import overlap, sentences, terms, word_count

_WANTS_FIGURE = re.compile(
    r"^\W*when\b|\b(?:what|which) (?:year|date|percent\w*|number|amount)\b|\bhow (?:many|much|old|tall|high|large"
    r"|big|far)\b",
    re.IGNORECASE,
)
_VAGUE_AMOUNT = re.compile(
    r"\b(?:one|none|half|third|quarter|dozen|\w+ century|\w+days?|spring|summer|autumn|winter)\b", re.I
)
_NON_ANSWER = re.compile(
    r"\b(?:not (?:\w+ )?(?:mention|specif|provid|stat|giv|found|known)\w*|unknown|no information|passages?)\b", re.I
)
_CHOICE = re.compile(r"\bor\b|^(?:is|are|was|were|do|does|did|has|have|can|will)\b", re.IGNORECASE)
_FRAME = frozenset(terms("name year date amount number term kind type call know called known"))


def holds(text: str, answer: str) -> bool:
    return answer.lower() in ("yes", "no") or (bool(terms(answer)) and overlap(answer, text) >= 0.75)


def unanswered(question: str, statement: str, answer: str) -> str:
    """Why a statement is no answer to the question, or "" if it is one."""
    if not terms(answer) or _NON_ANSWER.search(f"{answer} {statement}"):
        return "it gives no answer"
    if statement.endswith(("?", "？")) or len(sentences(statement)) > 2:
        return "it is no plain statement"
    if word_count(answer) > 14 or (overlap(statement, answer) > 0.9 and overlap(question, statement) < 1):
        return "it copies a sentence and picks out no answer"
    return "the statement lacks the answer" if not holds(statement, answer) else wrong_kind(question, answer)


def wrong_kind(question: str, answer: str) -> str:
    if overlap(answer, question) == 1 and not _CHOICE.search(question):
        return "its answer only repeats the question"
    if _WANTS_FIGURE.search(question) and not (
        figures(answer) or re.search(r"\d", answer) or _VAGUE_AMOUNT.search(answer)
    ):
        return "the question asks for a figure or a date"
    if asking_word(question) == "who" and not re.search(r"[^\W\d]", answer):
        return "the question asks for a person"
    return ""


def restates(question: str, statement: str) -> bool:
    """Whether a statement says all that the question asks, so that a source which entails it has answered."""
    bare = re.sub(r"\b(?:what|which) (?!is|are|was|were|do|did)\w+", "", question, flags=re.I)  # the answer replaces it
    asked = {term[:4] for term in set(terms(bare)) - _FRAME - set(terms(" ".join(names(question))))}
    return len(asked & {term[:4] for term in terms(statement)}) >= 0.7 * len(asked)
