"""Telling a report's list of references from its body, and what each reference points to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile

from delvegraph.render.labels import labels_for
from delvegraph.text import fold

from .blocks import LINK, Block, plain

URL = re.compile(r"(?:https?|file)://(?:[^\s<>()\[\]\ue000-\ue002]|\([^\s()]*\))+(?<![.,;:!?\"”'])")

_FILE = re.compile(r"[^\s()\[\]<>\"“”]+\.(?:md|markdown|txt|html?|pdf|docx|pptx|xlsx|csv|tsv|epub|json|rst)\b", re.I)
_DOI = re.compile(r"\b10\.\d{4,9}/\S+(?<![.,;)])")
_ENTRY = re.compile(r"\s*(?:\[(?P<label>\^?\w{1,20})\]:?|\ue000[^\ue001]*\ue001(?P<linked>\d+)\ue002:?)\s")
_NUMBERED = re.compile(r"\s*\(?(?P<label>\d{1,3})[.):]?\s")
_TITLES = (
    r"(?:list of |cited |key |main )?(?:sources?|references?|citations|bibliography|works cited|footnotes|endnotes)"
    r"(?: (?:cited|used|consulted|list|and \w+(?: \w+)?))?"
    r"|literatur(?:verzeichnis)?|referencias|bibliogra(?:fia|phie)|参考文献"
)
_LANGUAGES = "ar bg de el en es fr hi it ja ko nl pl pt ru sv th tr uk ur vi zh"


@cache
def own_words(*names: str) -> frozenset[str]:
    """Fixed words of delvegraph's own reports, folded, in every language."""
    return frozenset(fold(labels_for(language)[name]) for language in _LANGUAGES.split() for name in names)


@dataclass
class References:
    targets: dict[str, str] = field(default_factory=dict)
    """By label: "1", "^note". An entry that names nothing to open has an empty target."""
    entries: list[tuple[str, str]] = field(default_factory=list)
    """The folded words and the target of each entry, for citations by author and year."""

    def add(self, label: str, text: str) -> None:
        target = target_of(text)
        self.entries.append((fold(plain(text)), target))
        if label and not self.targets.get(label.lower()):
            self.targets[label.lower()] = target


def target_of(entry: str) -> str:
    """The link, URL, file name or DOI of a reference."""
    if linked := next((m["target"] for m in LINK.finditer(entry) if not m["target"].startswith("#")), ""):
        return linked
    if url := URL.search(entry):
        return url[0]
    if name := _FILE.search(entry):
        whole = entry[: name.end()].strip()
        return whole if re.fullmatch(r"[\w /-]+\.\w+", whole) and " - " not in whole else name[0]
    return f"https://doi.org/{doi[0]}" if (doi := _DOI.search(entry)) else ""


def _is_title(text: str) -> bool:
    title = re.sub(r"^[\W\d]+|\W+$", "", fold(plain(text)))
    return bool(re.fullmatch(_TITLES, title)) or title in own_words("sources")


def _entries(block: Block, lines: list[str], listed: bool) -> Iterator[tuple[str, str]]:
    """Entries with their labels. One may run over several lines, and several may share a paragraph."""
    label, text = block.number, ""
    for line in lines:
        start = _ENTRY.match(line) or (_NUMBERED.match(line) if listed and (text or not label) else None)
        if start:
            yield from [(label, text)] if text else []
            label, text = start["label"] or start["linked"], line[start.end() :]
        else:
            text = f"{text} {line}"
    yield label, text


def split_references(blocks: list[Block], definitions: dict[str, str]) -> tuple[list[Block], References]:
    """The blocks that are left for the body, and the references."""
    references = References({label: target_of(target) or target for label, target in definitions.items()})
    body: list[Block] = []
    listing = 0  # the level of the heading that opened the list
    for block in blocks:
        lines = block.text.split("\n")
        if _is_title(lines[0]) and not block.cells:
            listing, lines = block.heading or 6, lines[1:]
        elif block.heading and block.heading <= listing:
            listing = 0
        inside = listing or block.number.startswith("^")
        prose = [] if inside else list(takewhile(lambda line: not (_ENTRY.match(line) and _names_only(line)), lines))
        for label, text in _entries(block, lines[len(prose) :], bool(listing)) if lines[len(prose) :] else []:
            references.add(label, text)
        if prose:
            body.append(replace(block, text="\n".join(prose)))
    return _without_closing_list(body, references), references


def _names_only(line: str) -> bool:
    """A line that starts with a mark is a reference if it has a target. Otherwise the mark was wrapped onto it."""
    start = _ENTRY.match(line)
    rest = line[start.end() :] if start else line
    return any(not re.fullmatch(r"\W*\d+\W*", m["words"]) for m in LINK.finditer(rest)) or bool(
        target_of(LINK.sub("", rest))
    )


def _without_closing_list(body: list[Block], references: References) -> list[Block]:
    """A numbered list of links at the very end is the list of references, if marks point to it and to nothing else."""
    closing = list(takewhile(lambda block: block.number and target_of(block.text), reversed(body)))
    rest = body[: len(body) - len(closing)]
    if references.targets or not any(re.search(r"\[\d", block.text) for block in rest):
        return body
    for block in closing:
        references.add(block.number, block.text)
    return rest
