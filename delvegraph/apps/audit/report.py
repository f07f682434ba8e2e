"""The sentences of a Markdown report, each with the targets that it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from delvegraph.checks import why_no_statement
from delvegraph.text import fold, sentence_spans, word_count

from .blocks import Block, plain, read_blocks
from .marks import Marked, read_marks
from .references import References, own_words, split_references

_FINISHED = re.compile(r"(?<!\bal)(?<!\b[A-Z])[.!?。！？][\"”»」)]*$|[”»」]$")
_QUOTATION = re.compile(r"“[^“”]*”|«[^«»]*»")


@dataclass(frozen=True)
class Sentence:
    text: str
    line: int
    citations: list[str]
    section: str = ""


def read_sentences(markdown: str) -> list[Sentence]:
    """Every sentence that cites something or states something. Headings, code and references are neither."""
    blocks, definitions = read_blocks(markdown)
    body, references = split_references(blocks, definitions)
    ours = any(map(_says_ours, blocks))
    found: list[Sentence] = []
    section = ""
    for block in body:
        if block.heading:
            section = plain(block.text)
            continue
        own = list(_row(block, references) if block.cells else _split(block.text, block.line, references))
        for sentence in _sharing(own, references) if ours else own:
            if sentence.citations or (_may_state_facts(block, section) and not why_no_statement(sentence.text)):
                found.append(replace(sentence, section=section))
    return found


def _says_ours(block: Block) -> bool:
    """Whether this is the closing line of one of delvegraph's reports, or the notice over its quotes."""
    words = fold(plain(block.text))
    halves = (label.partition("{}") for label in own_words("judged", "brief"))
    return any(before in words and after in words for before, _, after in halves)


def _sharing(sentences: list[Sentence], references: References) -> list[Sentence]:
    """delvegraph cites a run of sentences once, at its end. An address that a sentence mentions is no citation."""
    listed = {*references.targets.values(), *(target for _, target in references.entries)}
    for at in reversed(range(len(sentences) - 1)):
        if not any(each in listed or each.startswith("[") for each in sentences[at].citations):
            sentences[at] = replace(sentences[at], citations=sentences[at + 1].citations)
    return sentences


def _may_state_facts(block: Block, section: str) -> bool:
    """Gaps, notes and notices, as delvegraph writes them, speak of the research and not of its subject."""
    words = fold(plain(block.text))
    notices = own_words("stopped", "no_evidence", "unanswered", "brief")
    notice = (block.quoted and words.startswith(tuple(notices))) or words in own_words("conflict")
    return not notice and fold(section) not in own_words("gaps", "notes")


def _row(block: Block, references: References) -> Iterator[Sentence]:
    """Cells that are cited sentences stand alone. Any other row is one statement, read with its columns' names."""
    cells = [(read_marks(column, references), read_marks(cell, references)) for column, cell in block.cells]
    if any(cell.marks and word_count(cell.text) > 3 and _FINISHED.search(cell.text.strip()) for _, cell in cells):
        for _, text in block.cells:
            yield from _split(text, block.line, references)
        return
    filled = [
        (column.text.strip().lower(), cell.text.strip())
        for column, cell in cells
        if re.search(r"\w", cell.text) and not re.fullmatch(r"(?i)sources?|references?|links?", column.text.strip())
    ]
    targets = [target for pair in cells for part in pair for _, target in part.marks]
    if filled:
        rest = "; ".join(f"{column}: {cell}" if column else cell for column, cell in filled[1:])
        yield Sentence(", ".join(filter(None, [filled[0][1], rest])), block.line, list(dict.fromkeys(targets)))


def _spans(marked: Marked) -> list[tuple[int, int]]:
    """A line break ends no sentence, and neither does a stop inside a quotation. A stop before a citation does."""
    text = _QUOTATION.sub(lambda quote: re.sub(r"[.!?。](?!.?$)", ",", quote[0]), marked.text.replace("\n", " "))
    stops = {
        at
        for at, _ in marked.marks
        if _FINISHED.search(text[max(0, at - 8) : at]) and not re.match(r"\s*[a-z.,;]", text[at:])
    }
    cuts = sorted({0, len(text), *stops})
    return [(a + start, a + end) for a, b in pairwise(cuts) for start, end in sentence_spans(text[a:b])]


def _split(text: str, line: int, references: References) -> Iterator[Sentence]:
    text = re.sub(
        r"(?<!\S)\(([^()]{1,40})\)", lambda aside: "" if fold(aside[1]) in own_words("derived") else aside[0], text
    )
    marked = read_marks(re.sub(r"^\[[ xX]\] |†", "", text), references)
    spans = [span for span in _spans(marked) if re.search(r"\w", marked.text[slice(*span)])]
    cited: list[list[str]] = [[] for _ in spans]
    for at, target in marked.marks if spans else []:
        cited[max(0, bisect_left(spans, (at, 0)) - 1)].append(target)
    for (start, end), targets in zip(spans, cited, strict=True):
        words = " ".join(marked.text[start:end].split())
        yield Sentence(words, line + marked.text.count("\n", 0, start), list(dict.fromkeys(targets)))
