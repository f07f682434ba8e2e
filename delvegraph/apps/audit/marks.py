"""Taking every kind of citation out of a block's text, and noting where each stood."""

import re
from dataclasses import dataclass

from delvegraph.text import fold, terms

from .blocks import LINK, link
from .references import URL, References

_ANY_LINK = "\ue000[^\ue002]*\ue002"
_GROUP = r"\d{1,3}(?:\s?(?:[,;]|[-–—])\s?\d{1,3})*"
_MARK = re.compile(
    rf"\[(?:(?P<note>\^[^\s\]]+)|(?i:(?:sources?|refs?\.?):? )?(?P<group>{_GROUP})(?:[,:] ?[^\d\s\]][^\]]{{0,80}})?)\]"
    rf"|【(?P<wide>{_GROUP})[^】]{{0,40}}】"
)
_AUTHOR_YEAR = re.compile(r"(?P<who>[^\d\s].*?),? (?P<year>\d{4}[a-z]?|n\.d\.(?:-[a-z])?)(?:[,:].*)?")
_POINTER = re.compile(
    r"(?i:(?:the )?(?:source|link|ref|reference|citation|here|via|pdf)\.? ?\d*)|[\w.-]+\.[a-z]{2,4}(?:/\S*)?|\w+://\S+|\W*"
)
_INTRO = r"(?i:(?:sources?|see(?: also)?|via|cf\.):?\s)?"
_LINKS = rf"{_ANY_LINK}(?:(?:[\s,;]|and\b)*{_ANY_LINK})*"
_ASIDE = re.compile(rf"[(\[]\s*{_INTRO}{_LINKS}(?:,[^()\[\]\ue000]{{0,30}})?\s*[)\]]")
_AFTERWARDS = re.compile(
    rf"(?:(?<=[.!?。])|(?<=[.!?。][\"”»])|^)\s*(?:[—–-]\s)?{_INTRO}{_LINKS}(?:\.(?=\s|$)|\s*$|(?=\s+[A-Z][a-z]*\s[a-z]))"
)
_LAST = re.compile(rf"(?P<before>\S)\s+{LINK.pattern}(?=\.(?:\s|$)|$)")


@dataclass(frozen=True)
class Marked:
    text: str
    marks: list[tuple[int, str]]
    """The offset in `text` and the target of each citation. One that resolves to nothing is its label, in brackets."""


def read_marks(text: str, references: References) -> Marked:
    parts = re.split(f"({_ANY_LINK})", text)
    text = "".join(_link(part, references) if at % 2 else _prose(part, references) for at, part in enumerate(parts))
    for pattern in (_ASIDE, _AFTERWARDS):
        text = pattern.sub(lambda aside: "".join(link(m["target"]) for m in LINK.finditer(aside[0])), text)
    text = _LAST.sub(_without_site_name, text)
    text = re.sub("(?<=\ue001\ue002)[ ,;]+(?=\ue000[^\ue001]*\ue001\ue002)", "", text)
    shown, marks, at = "", [], 0
    for match in LINK.finditer(text):
        shown += text[at : match.start()]
        shown = shown + match["words"] if match["words"] else shown.rstrip(" ")
        marks.append((len(shown), match["target"]))
        at = match.end()
    return Marked(shown + text[at:], marks)


def _without_site_name(last: re.Match[str]) -> str:
    """A link that ends a sentence is part of it, unless it only names its site or hangs after a figure."""
    words, host = last["words"], re.sub(r"^\w+://|/.*", "", last["target"].replace("://", ":"))
    site = "://" in last["target"] and any(term in host for term in terms(words) if len(term) > 2)
    dangles = last["before"] in ",)" or (last["before"].isdigit() and words[:1].isupper())
    return (
        last["before"].strip(",") + link(last["target"])
        if words and (site or (dangles and last["before"] != ","))
        else last[0]
    )


def _labelled(label: str, references: References) -> str:
    return link(references.targets.get(label.lower()) or f"[{label}]")


def _link(token: str, references: References) -> str:
    match = LINK.match(token)
    assert match
    target, words = match["target"], match["words"]
    defined = next((label for label, known in references.targets.items() if target.endswith(f"({known})")), None)
    target = references.targets[defined] if defined else target  # a definition that is itself a Markdown link
    if number := re.fullmatch(r"[\[(^]*(\d{1,3})[\])]*", words):
        # Markdown reads [1][2] as the words "1", linked to the target of 2.
        paired = number[1] in references.targets and target in references.targets.values()
        own = _labelled(number[1], references) if paired or target.startswith("#") else ""
        return own + ("" if target.startswith("#") else link(target))
    if not target or target.startswith(("#", "mailto:")):
        return words
    is_label = references.targets.get(words.lower()) == target and bool(re.search(r"\d", words))
    return link(target, "" if is_label or _POINTER.fullmatch(words) else words)


def _prose(text: str, references: References) -> str:
    text = URL.sub(lambda url: link(url[0]), text)
    text = _MARK.sub(lambda mark: "".join(_labelled(label, references) for label in _labels(mark)), text)
    return re.sub(r"\(([^()]{6,400})\)", lambda aside: _by_author(aside[1], references) or aside[0], text)


def _labels(mark: re.Match[str]) -> list[str]:
    if mark["note"]:
        return [mark["note"]]
    ranges = [
        [int(end) for end in re.findall(r"\d+", part)] for part in re.split("[,;]", mark["group"] or mark["wide"])
    ]
    return [str(number) for ends in ranges for number in range(min(ends), max(ends) + 1)]


def _by_author(aside: str, references: References) -> str:
    """Links for "Okafor, 2021; Lind et al., 2019", if the list of references has such entries."""
    found = ""
    for cited in filter(None, map(_AUTHOR_YEAR.fullmatch, fold(aside).split("; "))):
        who = set(terms(cited["who"].replace("et al", "")))
        targets = [
            target
            for words, target in references.entries
            if cited["year"] in words and who and who <= set(terms(words))
        ]
        found += link(targets[0] or f"[{cited[0]}]") if targets else ""
    return found
