"""What a question's English wording shows about its kind. A small model is asked only where this is silent."""

import re

_OPEN = re.compile(
    r"\b(?:overview|survey|summar\w+|explain|describe|discuss|compare|contrast|outline|tell me about|write"
    r"|pros and cons)\b"
    r"|^\W*why\b",
    re.IGNORECASE,
)
_FACTUAL = re.compile(
    r"\b(?:who|whom|whose|when|where|how (?:many|much|old|tall|high|large|big|far|long)|the name of|the number of"
    r"|(?:what|which) (?:year|date|city|country|amount))\b|^which \w+[^s] "
    r"|\bwhat (?!(?:is|are|was|were|do|does|did|has|have|had|can|could|should|would|will|might|went|made|led|drove"
    r"|\w+ed"
    r"|role|part|effect|impact|influence|evidence|advice|research|legacy"
    r"|progress)\b)(?![a-z]+s\b)\w+ (?!\w+[^s]s (?:are|were|do)\b)",
    re.IGNORECASE,
)
_COMPARES = re.compile(
    r"\bor\b|\b(?:than|difference|apart)\b|\b(?:how m\w+|total|sum)\b.*\b(?:combined|together|in total|in all)\b"
    r"|\b(?:combined|total) \w+ of\b"
    r"|\bwhich (?:of (?:the two|them|these)|one|was|is|came)\b",
    re.IGNORECASE,
)
_NESTED = re.compile(
    r"\w,? (?:(?:in|for|of|by|to|at|on|from) )?(?:where|which|who|whose|that) \S+ \w|\w['’]s [a-z]+\W*$"
    r"|\b(?:an?|one of the) (?:[\w-]+ ){1,4}(?:\w+ed by|of [A-Z])|\b(?:of|did|does|was"
    r"|is) the [a-z]+ of (?:the )?[A-Z].* [a-z]+\?"
)
_PAPERS = re.compile(
    r"\b(?:stud(?:y|ies)|papers?|literature|trials?|meta-analys\w+|peer.reviewed|preprints?|scientific|clinical"
    r"|efficacy"
    r"|evidence|research (?:on|into|say|show)\w*|state of the art|algorithms?|theorem|dataset|benchmarks?)\b",
    re.IGNORECASE,
)


def is_open(question: str) -> bool:
    """Whether the wording asks for an account, rather than for a fact."""
    return bool(_OPEN.search(question))


def asks_for_fact(question: str) -> bool:
    """Whether the wording alone shows that a name, date, place or number answers it."""
    return bool(_FACTUAL.search(question)) and not re.search(
        r"\b(?:why|how (?:did|does|do|has|have|is|are|was|were))\b", question, re.I
    )


def asking_word(question: str) -> str:
    """ "who", "when", "where" or "how many", if the question opens or closes with it."""
    found = re.search(r"^(?:[^,]*, )?(who|when|where|how many)m?\b|\b(who|when|where)m?\W*$", question, re.IGNORECASE)
    return (found[1] or found[2]).lower() if found else ""


def may_compare(question: str) -> bool:
    return bool(_COMPARES.search(question) and re.search(r"\b(?:or|and|than|before|after)\b", question))


def is_nested(question: str) -> bool:
    """Whether it seems to describe, rather than name, the thing that it asks about."""
    return bool(_NESTED.search(question))


def wants_papers(question: str) -> bool:
    return bool(_PAPERS.search(question))
