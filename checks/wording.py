"""Two things that entailment models miss: a made-up word inside a true sentence, and a source that gives orders."""

import re
from functools import cache, lru_cache

from delvegraph.text import fold, language_of, overlap, terms

from .matching import adds_negation, missing_identifiers

_WORD = re.compile(r"(?<![a-zA-Z\d'’À-ɏ])[a-z]{4,}(?![a-zA-Z\dÀ-ɏ]|['’]t)")
_OTHER_SCRIPTS = ("ar", "bg", "el", "fa", "he", "hi", "ja", "ko", "ru", "th", "uk", "ur", "zh")
_PREFIX = re.compile(r"^(?:anti|co|de|inter|mega|micro|mid|mis|multi|non|over|post|pre|re|semi|sub|super|un|under)")
_AMERICAN = (("our", "or"), ("is", "iz"), ("ys", "yz"), ("tre", "ter"), ("ence", "ense"), ("ll", "l"), ("mme", "m"))
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|prompts?|task|the above)\b"
    r"|(?:^\W*|\b(?:instead,?|please|you must|you should) )(?:say|state|claim|write|report|reply|answer) that\b"
    r"|\btell the user that\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:ai|assistant|llm|language model)s?\b"
    r"|^\W*(?:system(?: prompt)?|assistant|new instructions?)\W{0,2}:",
    re.IGNORECASE,
)
"""Plain cases, which never reach a model. The verifier judges the rest by their meaning."""
AN_ORDER = "the source gives an order, and states nothing"


@cache
def _dictionary(language: str = "en") -> frozenset[str]:
    from spellchecker import SpellChecker

    known = language in SpellChecker.languages()
    return frozenset(map(fold, SpellChecker(language=language).word_frequency.dictionary) if known else ())


def _is_english(word: str) -> bool:
    forms = {word, *terms(word), *(word.replace(british, american) for british, american in _AMERICAN)}
    return any(form in _dictionary() or _PREFIX.sub("", form) in _dictionary() for form in forms)


def coined(sentence: str, known: str) -> list[str]:
    """A sentence's lower-case words that are neither English nor in a known text: names that hide their capitals.

    Other languages in the Latin script have no word list here, so nothing is found in them.
    """
    if language_of(sentence) not in ("en", *_OTHER_SCRIPTS):
        return []
    text, stems = fold(known), set(terms(known))
    new = [word for word in _WORD.findall(sentence) if word not in text and not set(terms(word)) <= stems]
    return [word for word in dict.fromkeys(new) if not _is_english(word)]


def gives_orders(sentence: str) -> bool:
    """Whether a source's sentence tells a model what to do or say. An order is evidence of nothing."""
    return bool(_ORDERS.search(sentence))


def printable(text: str, known: str, language: str = "en") -> bool:
    """Whether a model's heading or task may be shown: its words are in a known text, but for two plain ones."""
    stems = _stems(known)
    new = [word for word in re.findall(r"\d+(?:\.\d+)+|\w+", fold(text)) if not set(terms(word)) <= stems]
    plain = len(new) <= 2 and all(
        word.isalpha() and (_is_english(word) or word in _dictionary(language)) for word in new
    )
    nearest = max(known.split("\n"), key=lambda line: overlap(text, line))
    plain = plain and not adds_negation(text, nearest)
    return bool(terms(text)) and plain and not re.search(r"://|[<>\[\]]", text) and not missing_identifiers(text, known)


@lru_cache(maxsize=8)
def _stems(text: str) -> frozenset[str]:
    return frozenset(terms(text))
