"""Proper names, found by their capitals, and whether a source has them."""

import re
from dataclasses import dataclass
from functools import lru_cache

from delvegraph.text import fold, is_stop_word, language_of, terms

from .identifiers import without_links
from .locales import months, places
from .quantities import NUMBER_WORDS, UNITS
from .wordlists import ALIASES, HONORIFICS, JOINERS, OPENERS, VERBS

_LETTER = r"[^\W\d_\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]"
_WORD = re.compile(
    rf"(?:[A-Z]\.){{2,}}|(?<![\d°]){_LETTER}(?:{_LETTER}|[\u0300-\u036f]|['’](?={_LETTER}))*(?:\d[a-z\d]*)?"
)
_COMMON_ENDING = re.compile(
    r".{3,}(?:ally|ously|ntly|tely|vely|rely|ingly|edly|ably|arly|fully|tions?|sions?|ments?|ness|ists|ity|ities|ical"
    r"|ous|ive|ful|able|ism|ogy|ences?|ances?|tors|ated|ized|ating|izing|tures?)"
)
_OBJECT = re.compile(r" (?:the|an?|your|its|their|this|these|it|them)\b")
_ADJECTIVE = re.compile(r"(?:ians?|ans?|ns?|ese|ish|is?|ic|e?s)$")
_GERMAN_NOUN = re.compile(r"\b(?:[Dd]as|[Ee]in|[Ii]m|[Aa]m|zu[mr]|vom|[Dd](?:ie|e[rmns])|[a-zäöüß]+e[rmns]?|\d+) $")


@dataclass(frozen=True)
class _Word:
    text: str
    start: int
    end: int
    opens: bool


def _is_plain(word: str) -> bool:
    """A word that is capitalised only for its place, its calendar or its courtesy."""
    bare = fold(word).partition("'")[0]
    if word.isupper() and 1 < len(word) < 4:
        return bare in UNITS or bare in ("am", "pm", "ad", "tv")
    return is_stop_word(bare) or bare in NUMBER_WORDS or bare in months("en") or bare in HONORIFICS


def _is_common(word: _Word, text: str) -> bool:
    """Whether a sentence's first word is an ordinary one. In doubt it is a name."""
    bare = fold(word.text).partition("'")[0]
    if word.text[1:] != word.text[1:].lower():
        return False
    listed = bare in OPENERS or bare.removesuffix("s") in OPENERS
    if listed or _COMMON_ENDING.fullmatch(bare) or _OBJECT.match(text, word.end):
        return True
    if re.fullmatch(r".{5,}ly", bare):
        return text.startswith(",", word.end)
    following = re.match(r" ([a-z]+)\b", text[word.end : word.end + 30])
    if not following or not re.fullmatch(r".{4,}(?:ing|ed|[^aius]s)", bare):
        return False
    # "Placing steel" and "Firms are", but not "Fleming found" or "Rogers lives"
    after = following[1]
    if after in ("with", "from", "in", "on", "for", "without"):
        return not bare.endswith("ed")
    if bare.endswith("s"):
        return after in ("are", "have", "do", "often", "usually", "typically", "tend", "need", "use", "include")
    return not (after in VERBS or is_stop_word(after) or after.endswith(("s", "ed", "ly")) or after in OPENERS)


def _runs(text: str) -> list[list[_Word]]:
    """Stretches of capitalised words, with the small words that join them."""
    runs: list[list[_Word]] = []
    joined = -1  # where the last run, with any joiners after it, ends
    for match in _WORD.finditer(text):
        before = text[max(0, match.start() - 12) : match.start()]
        gap = text[joined : match.start()] if 0 <= match.start() - joined <= 3 and runs else "|"
        abbreviated = gap == ". " and (len(runs[-1][-1].text) == 1 or fold(runs[-1][-1].text) in HONORIFICS)
        follows = abbreviated or gap in (" ", "-", "&", " & ")
        if match[0].islower() or match[0].upper() == match[0].lower():
            joined = match.end() if follows and match[0] in JOINERS else -1
            continue
        opens = not abbreviated and bool(re.search(r"(?:^|[.!?:\n])[\s\"“'‘(¿¡*•-]*$", before))
        word = _Word(re.sub(r"['’]s$", "", match[0]), match.start(), match.end(), opens)
        if follows:
            runs[-1].append(word)
        else:
            runs.append([word])
        joined = match.end() if word.text == match[0] else -1
    return runs


def _named(text: str) -> list[list[_Word]]:
    """The runs that hold a name, without an ordinary first word."""
    found = []
    for run in _runs(without_links(text)):
        first = run[0]
        initial = len(first.text) == 1 and text.startswith(".", first.end)
        if first.opens and not initial and (_is_plain(first.text) or _is_common(first, text)):
            run = run[1:]
        if run and _is_plain(run[-1].text) and len(run) > 1 and re.match(r",? \d", text[run[-1].end :][:3]):
            run = run[:-1]  # the month of a date that follows the name
        if any(len(word.text) > 1 and not _is_plain(word.text) for word in run):
            found.append(run)
    return found


def names(text: str) -> list[str]:
    """Whole proper names and titles, in order, each once: "University of San Francisco", "J. R. R. Tolkien"."""
    return list(dict.fromkeys(_written(run, text) for run in _named(text)))


def _written(run: list[_Word], text: str) -> str:
    return text[run[0].start : run[-1].start + len(run[-1].text)]


@dataclass(frozen=True)
class _Known:
    """The forms under which a source may hold a name."""

    text: str
    language: str
    words: frozenset[str]
    stems: frozenset[str]
    initials: str


@lru_cache(maxsize=64)
def _known(source: str) -> _Known:
    text = fold(source)
    words = set(re.findall(rf"{_LETTER}+", text)) | {_key(word) for word in _WORD.findall(source)}
    words |= set(re.findall(r"[a-z]+", " ".join(re.findall(r"[A-Z][a-z]+", source)).lower()))  # run-together words
    if not re.search(r"\bU\.?S\b", source):
        words.discard("us")
    for group in ALIASES:
        if any(alias in text if " " in alias else alias in words for alias in group):
            words |= {word for alias in group for word in alias.split()}
    spelt = [word[0] for word in re.findall(r"\w+", text) if word not in JOINERS and word not in ("and", "for")]
    capitals = ["".join(fold(word.text[0]) for word in run) for run in _runs(source)]
    initials = " ".join(capitals) + "|" + "".join(spelt)
    return _Known(text, language_of(source), frozenset(words), frozenset(terms(" ".join(words))), initials)


def _key(word: str) -> str:
    return re.sub(r"'s$|[.']", "", fold(word))


def _has_word(word: str, known: _Known, inflected: bool) -> bool:
    key = _key(word)
    if key in known.words or key.rpartition("'")[2] in known.words or set(terms(key) or [key]) <= known.stems:
        return True
    if re.search(r"\d", key) or _key(re.sub(r"^[a-zA-Z]{1,4}['’]", "", word)) in known.words:
        return True  # codes are matched as identifiers
    if word.removesuffix("s").isupper():
        capitals, _, spelt = known.initials.partition("|")
        short = _key(word.removesuffix("s"))
        return short in capitals or (len(short) > 2 and short in spelt and len(spelt) < 2000)
    return any(_same_root(key, other, inflected) for other in known.words if other[:3] == key[:3])


def _same_root(word: str, other: str, inflected: bool) -> bool:
    """Italy and Italian, but not Austria and Australia. Other languages decline names, and respell them."""
    shared = max(size for size in range(len(word) + 1) if other.startswith(word[:size]))
    if inflected:
        return shared >= 4 and max(len(word), len(other)) - shared <= 3
    endings = {word[shared:], other[shared:]}
    derived = {
        ending for ending in endings if _ADJECTIVE.fullmatch(ending) or ending in ("ern", "er", "ers", "ism", "ist")
    }
    return (
        shared >= 4
        and bool(derived)
        and endings - derived <= {"", "a", "e", "y", "o", "ia", "on", "ey", "en", "m", "t"}
    )


def _has_name(run: list[_Word], claim: str, known: _Known, language: str) -> bool:
    whole = fold(_written(run, claim))
    if language != known.language and any(name in known.text for name in places().get(whole, ())):
        return True
    words = [word for word in run if len(word.text) > 1 and not _is_plain(word.text)]
    if len(words) > 2 and "".join(fold(word.text[0]) for word in words) in known.words:
        return True
    if language == "de" and _GERMAN_NOUN.search(claim[: run[0].start]):
        words = [word for word in words if word is not run[0]]  # German capitalises every noun
    inflected = {language, known.language} != {"en"}
    return all(_has_word(word.text, known, inflected) or _as_initial(word, run, known) for word in words)


def _as_initial(word: _Word, run: list[_Word], known: _Known) -> bool:
    """The source has "J. Smith" for the claim's "John Smith"."""
    pattern = rf"\b{re.escape(fold(word.text[0]))}\. ?(?:\w\. ?)*{re.escape(fold(run[-1].text))}\b"
    return word is not run[-1] and bool(re.search(pattern, known.text))


def missing_names(claim: str, source: str) -> list[str]:
    """The claim's names with a word that the source lacks in every form: possessive, demonym, initial or acronym."""
    known, language = _known(source), language_of(claim)
    missing = (run for run in _named(claim) if not _has_name(run, claim, known, language))
    return list(dict.fromkeys(_written(run, claim) for run in missing))
