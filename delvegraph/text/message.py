"""What a message's shape shows, in any language: what it asks, what was pasted into it, and the files that it names."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from .words import clean, fold, sentences, terms, word_count

_LEAD_UP = 30
"""Words. One statement this short beside a question belongs to the question."""
_LONGEST = 100
"""Words. A longer sentence is a pasted one."""
_ANNOUNCES = re.compile(r"[:：]\n|: [A-Z][^.?!\n]*[.!]\s|：.*。.")
_ADDRESS = re.compile(r"https?://[^\s<>\"”]+")
_EACH = re.compile(r"\b(?:each|every|which of|all(?: of)? (?:my|our|these))((?: [\w-]+){1,4})", re.IGNORECASE)
_NUMBER = re.compile(r"(?:^|\s)\(?(\d{1,2})[.)]\s")
_SET_OFF = re.compile(r"```.*?```|^>[^\n]*|[\"“„«](?:[^\s\"“”«»]+\s+){7,}[^\"“”«»]*[\"”“»]", re.DOTALL | re.MULTILINE)
"""A fenced block, a quoted line, or eight words and more in quotation marks."""


class Message(NamedTuple):
    asking: str
    """Empty unless the shape leaves no doubt of which part asks."""
    pasted: str
    ends: tuple[str, ...] = ()
    """Where there is doubt, the first and last sentence, the likelier to ask first."""


def parts_of(message: str) -> Message:
    """What may be a pasted text counts as one."""
    own = _SET_OFF.sub("\n\n", message)
    if not re.search(r"\w", own):  # the question itself stands in quotation marks
        own = message = re.sub(r"[\"“”„«»`>]", "", message)
    text = "\n".join(line for line in own.split("\n") if not _ADDRESS.fullmatch(line.strip())).strip()
    said = [each for each in sentences(text) if not (each.endswith("!") and word_count(each) < 4)] or sentences(text)
    plain = _only_asks(text, said)
    asking = sentences(text) if plain else _questions_at_an_end(text, said)
    asking += [url for url in addresses_in(own) if (plain or is_spoken(text)) and url not in " ".join(asking)]
    rest = message
    for sentence in asking:
        rest = rest.replace(sentence, "", 1)
    ends = sorted([said[0], said[-1]], key=lambda each: (not is_question(each), len(each))) if said else []
    ends = [each for each in ends if word_count(each) <= _LONGEST and not without_addresses(" ".join(asking))]
    return Message(" ".join(asking), rest.strip() if word_count(rest) > 3 else "", tuple(ends))


def is_spoken(message: str) -> bool:
    """One short paragraph that quotes and announces nothing: a person telling their case, as likely as not."""
    text = _ADDRESS.sub("", message).strip()
    return word_count(text) <= 2 * _LEAD_UP and not re.search(r"[\n:：]", text) and not _SET_OFF.search(text)


def _only_asks(text: str, said: list[str]) -> bool:
    """Questions with a short lead-up, or an order of one or two sentences."""
    if _is_list(text) and all(is_question(each) and len(sentences(each)) == 1 for each in items_of(text)):
        text = text[: _numbers(text)[0].start()].strip()
        return word_count(text) <= _LEAD_UP and len(sentences(text)) <= 1
    rest = [each for each in said if not is_question(each)]
    if len(said) < 2 or not rest:
        return all(word_count(each) <= _LONGEST for each in said)
    if _ANNOUNCES.search(text) or "\n\n" in text or ("\n" in text and not is_question(said[-1])):
        return False
    return (len(rest) == 1 or len(said) == 2) and sum(map(word_count, rest)) <= _LEAD_UP * len(rest)


def _questions_at_an_end(text: str, said: list[str]) -> list[str]:
    """A pasted text may begin or end with a question, so none counts if the other end could be what asks."""
    opening, closing = [*takewhile(is_question, said)], [*takewhile(is_question, said[::-1])][::-1]
    if is_spoken(text) and len(said) - len(opening + closing) <= 2:
        return opening + closing
    lines = text.split("\n")
    own, other = (lines[0], lines[-1]) if opening else (lines[-1], lines[0])
    in_doubt = (
        (opening and closing) or _ANNOUNCES.search(f"{said[0]}\n") or (other != own and word_count(other) <= _LEAD_UP)
    )
    asking = opening + closing if all(map(is_question, sentences(own))) else opening[:1] + closing[-1:]
    return [each for each in asking if each in own and word_count(each) <= _LONGEST and not in_doubt]


def headline(message: str, most: int = 200) -> str:
    """One line that stands for a message in a title or a list. A long one asks at its start or its end."""
    line = " ".join(clean(message).split())
    if len(line) <= most:
        return line
    first, last = sentences(message[: 4 * most])[:1], sentences(message[-4 * most :])[-1:]
    if first and last and is_question(last[0]) and not is_question(first[0]) and len(last[0]) < most - 20:
        end = " ".join(last[0].split())
        return f"{_cut(line, min(60, most - len(end) - 1))} {end}"
    return _cut(line, most)


def _cut(line: str, most: int) -> str:
    words = line[:most].rpartition(" ")[0]
    return f"{words if 2 * len(words) > most else line[: most - 1]}…"


def addresses_in(message: str) -> list[str]:
    bare = (url.rstrip(".,;:!?'") for url in _ADDRESS.findall(message))
    return list(dict.fromkeys(url[:-1] if url.count(")") > url.count("(") else url for url in bare))


def without_addresses(message: str) -> str:
    return " ".join(_ADDRESS.sub(" ", message).split())


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"”') \n").endswith(("?", "？", "؟"))


def items_of(message: str) -> list[str]:
    """The items of a numbered list, or else the sentences that end in a question mark."""
    if not _is_list(message):
        return [each for each in sentences(message) if is_question(each) and len(terms(each)) > 1]
    marks = _numbers(message)
    ends = [mark.start() for mark in marks[1:]] + [len(message)]
    return [item for mark, end in zip(marks, ends, strict=True) if terms(item := message[mark.end() : end].strip())]


def _is_list(message: str) -> bool:
    return len(_numbers(message)) > 1


def _numbers(message: str) -> list[re.Match[str]]:
    marks: list[re.Match[str]] = []
    for mark in _NUMBER.finditer(message):
        if int(mark[1]) == len(marks) + 1:
            marks.append(mark)
    return marks


def counts_off(message: str, names: str) -> bool:
    """Whether an English message speaks of each of the files: as files, or by a word that many of their names share."""
    kinds = {*terms("file document paper"), *(term for term, count in Counter(terms(names)).items() if count > 2)}
    return any(kinds & set(terms(found)) for found in _EACH.findall(message))


def named_files(message: str, names: Mapping[str, str], titles: Mapping[str, str]) -> list[str]:
    """The files that it names outright, or else the one edition of a series that it names by its number.

    Both are given by address. Cutting 100,000 names into terms takes seconds, so plainer tests come first.
    """
    said = fold(message)
    files = {url: name.rpartition(os.sep)[2] for url, name in names.items() if "#" not in url}
    if "." in said.rstrip("."):
        spelt = {url: name for url, own in files.items() if (name := fold(own)) in said and PurePath(name).suffix}
        if named := sorted(url for url, name in spelt.items() if _as_word(name, said)):
            return named
    words, numbers = _name(message)
    if not numbers or not words:
        return []

    def editions(urls: Iterable[str], stems: Iterable[str]) -> Iterator[tuple[str, frozenset[str], frozenset[str]]]:
        # A stem's last letters need not be its word's.
        worded = re.compile("|".join(re.escape(stem[: max(1, len(stem) - 2)]) for stem in stems)).search
        for url in urls:
            for name in (titles[url], files.get(url, "").rsplit(".", 1)[0]):
                if worded(fold(name)) and all(own := _name(name)):
                    yield url, *own

    numbered = re.compile(rf"(?:{'|'.join(map(re.escape, numbers))})(?!\d)").search
    likely = [url for url, title in titles.items() if numbered(f"{title} {files.get(url)}".replace(",", ""))]
    series: dict[frozenset[str], set[str]] = {}
    for url, own_words, own_numbers in editions(likely, words):
        if own_numbers <= numbers and 2 * len(own_words & words) >= len(own_words):
            series.setdefault(own_words, set()).add(url)
    alone = {own: urls for own, urls in series.items() if len(urls) == 1}  # until another edition turns up
    for url, own_words, _ in editions(titles if alone else (), {max(sorted(own), key=len) for own in alone}):
        if url not in alone.get(own_words, {url}):
            del alone[own_words]
        if not alone:
            break
    return sorted({url for own, urls in series.items() if own not in alone for url in urls})


def _as_word(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _name(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """A name's words, and its numbers without leading or trailing zeros: "v3.0" is "03"."""
    held = terms(re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", text))
    numbers = frozenset(re.sub(r"^0+(?=\d)|(\.0)+$", "", term) for term in held if term[0].isdigit())
    return frozenset(term for term in held if len(term) > 1 and not term[0].isdigit()), numbers
