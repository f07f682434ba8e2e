"""What a message's shape shows, in any language: its items, addresses, pasted text, and the files that it names."""

import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import unquote

from delvegraph.text import fold, sentences, terms, word_count

PASTED_WORDS = 20
"""A run of statements this long may be a text to read, rather than a lead-up to the question."""

_ADDRESS = re.compile(r"https?://[^\s<>\"”]+")
_NUMBER = re.compile(r"(?:^|\s)\(?(\d{1,2})[.)]\s")


def addresses_in(message: str) -> list[str]:
    bare = (url.rstrip(".,;:!?'") for url in _ADDRESS.findall(message))
    return list(dict.fromkeys(url[:-1] if url.count(")") > url.count("(") else url for url in bare))


def without_addresses(message: str) -> str:
    rest = " ".join(_ADDRESS.sub(" ", message).split())
    return rest if terms(rest) else message


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"”') ").endswith(("?", "？", "؟"))


def is_list(message: str) -> bool:
    return len(_numbers(message)) > 1


def items_of(message: str) -> list[str]:
    """The items of a numbered list, or else the sentences that end in a question mark."""
    if not is_list(message):
        return [each for each in sentences(message) if is_question(each) and len(terms(each)) > 1]
    marks = _numbers(message)
    ends = [mark.start() for mark in marks[1:]] + [len(message)]
    return [item for mark, end in zip(marks, ends, strict=True) if terms(item := message[mark.end() : end].strip())]


def _numbers(message: str) -> list[re.Match[str]]:
    marks: list[re.Match[str]] = []
    for mark in _NUMBER.finditer(message):
        if int(mark[1]) == len(marks) + 1:
            marks.append(mark)
    return marks


def statements_in(message: str) -> str:
    """The longest run of sentences that ask nothing, if it is long enough to be a pasted text."""
    runs = [" ".join(run) for asks, run in groupby(sentences(message), is_question) if not asks]
    longest = max(runs, key=len, default="")
    return longest if word_count(longest) >= PASTED_WORDS else ""


def named_files(message: str, titles: Mapping[str, str]) -> list[str]:
    """The files that it names outright, or else the one edition of a series that it names by its number."""
    said = fold(message)
    paths = {url: PurePosixPath(fold(unquote(url))) for url in titles}
    if named := [url for url, path in paths.items() if path.suffix and path.name in said and _as_word(path.name, said)]:
        return named
    words, numbers = _name(message)
    if not numbers:
        return []
    series: dict[frozenset[str], dict[str, frozenset[str]]] = {}
    for url, path in paths.items():
        for own_words, own_numbers in {_name(path.stem), _name(titles[url])}:
            if own_numbers and own_words and 2 * len(own_words & words) >= len(own_words):
                series.setdefault(own_words, {})[url] = own_numbers
    chosen = (url for each in series.values() if len(each) > 1 for url, own in each.items() if own <= numbers)
    return list(dict.fromkeys(chosen))


def _as_word(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _name(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """A name's words, and its numbers without leading or trailing zeros: "v3.0" is "03"."""
    held = terms(re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", text))
    numbers = frozenset(re.sub(r"^0+(?=\d)|(\.0)+$", "", term) for term in held if term[0].isdigit())
    return frozenset(term for term in held if len(term) > 1 and not term[0].isdigit()), numbers
