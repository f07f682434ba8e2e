"""How a sentence drifts when a small model puts it in other words. Entailment models pass these. English only."""

import re
from collections.abc import Sequence

from delvegraph.text import terms

_LINKS = re.compile(
    r"\b(?:because|due to|therefore|thus|so that|(?:led|leads?|leading) to|result(?:s|ed|ing)? (?:in|from)|as a result"
    r"|caus(?:es|ed|ing)|driven by|enabl(?:es|ed|ing)|unlike|despite|in contrast to)\b",
    re.I,
)
_PRONOUN = re.compile(r"(?:It|They|He|She) ")
_OPENING = re.compile(r"(?:The|This|These) ([a-z]+) ")
_VERB = re.compile(r"\b(?:is|was|are|were|ha[sd]|have|came|became|began|[a-z]+ed)\b")


def drifts(sentence: str, quotes: Sequence[str]) -> bool:
    """Whether it makes a decade of a year, or guesses a subject. Quotes are in order."""
    source = " ".join(quotes)
    decade = any(f"{year}s" in sentence and f"{year}s" not in source for year in re.findall(r"\b\d{3}0\b", source))
    return decade or _guessed_subject(sentence, quotes)


def links_apart(sentence: str, sources: Sequence[str]) -> bool:
    """Whether it ties two things by a cause or a contrast, and no one source speaks of both."""
    for link in _LINKS.finditer(sentence) if len(sources) > 1 else []:
        before, after = sentence[: link.start()].split(), sentence[link.end() :].split()
        sides = (" ".join(before[-7:] or after[7:]), " ".join(after[:7]))
        held = [set(terms(source)) for source in sources]
        telling = [set(terms(side)) - set.intersection(*held) for side in sides]  # all name the report's subject
        if not any(all(len(side & own) >= 0.4 * len(side) for side in telling) for own in held):
            return True
    return False


def _guessed_subject(sentence: str, quotes: Sequence[str]) -> bool:
    """A common noun in a pronoun's place must be the subject of the sentence before, and not just any noun of it."""
    noun = _OPENING.match(sentence)
    if not noun or len(quotes) < 2 or not _PRONOUN.match(quotes[-1]):
        return False
    subject = _VERB.split(quotes[-2], maxsplit=1)[0]
    return not _PRONOUN.match(subject) and not set(terms(noun[1])) <= set(terms(subject))
