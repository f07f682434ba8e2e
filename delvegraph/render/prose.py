"""Claims as cited sentences, code and quotes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import TypeVar

from delvegraph.state import AuditedSentence, Claim, Evidence
from delvegraph.text import without_marks, word_count

from .blocks import Excerpt, Line, Sentence, Text, many_lines, one_line
from .citations import Citations

T = TypeVar("T", Claim, AuditedSentence)

CONCLUSION = "†"
_PARAGRAPH_WORDS = 110
_INLINE_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def written(text: str, *, strong: bool = False) -> list[Text]:
    """A writer's words, in which only `inline code` is markup."""
    text, parts, at = one_line(text), [], 0

    def words(said: str) -> Text:
        return Text(without_marks(said), "strong" if strong else "plain")

    for code in (each for each in _INLINE_CODE.finditer(text) if each[2].strip()):
        parts += [words(text[at : code.start()]), Text(code[2].strip(), "code")]
        at = code.end()
    return [part for part in [*parts, words(text[at:])] if part.text]


def even_paragraphs(sentences: Sequence[T]) -> list[list[T]]:
    """For text that has no paragraphs of its own: some of about equal length, so that none is one stray sentence."""
    lengths = [word_count(sentence.text) or 1 for sentence in sentences]
    total, so_far = sum(lengths), 0
    paragraphs: dict[int, list[T]] = defaultdict(list)
    for sentence, length in zip(sentences, lengths, strict=True):
        paragraphs[int((so_far + length / 2) / total * ceil(total / _PARAGRAPH_WORDS))].append(sentence)
        so_far += length
    return list(paragraphs.values())


class Prose:
    """Words a section's claims in reading order, so that no citation names a source's section a second time."""

    def __init__(self, cites: Citations) -> None:
        self.cites = cites
        self._given: set[str] = set()

    def share(self, one: Claim, other: Claim) -> bool:
        """Whether one citation will do for both. A quote always has its own."""
        marks = {self.cites.mark(each.evidence, sections=False) for each in (one, other)}
        return len(marks) == 1 and "quoted" not in (one.support, other.support)

    def line(self, claims: Sequence[Claim], *, sections: bool = True, cited: bool = True) -> Line:
        """A run of sentences with one citation carries it at its end. Unless `cited`, what follows the line does."""
        line: Line = []
        spans: list[Evidence] = []
        for at, claim in enumerate(claims):
            mark, spans = "", [*spans, *claim.evidence]
            if cited and not any(self.share(claim, following) for following in claims[at + 1 : at + 2]):
                mark, spans = self._mark(claim, spans) if sections else self.cites.mark(spans, sections=False), []
            line += written(claim.text) if claim.support == "framing" else [self._sentence(claim, mark, not at)]
            if at + 1 < len(claims) and (mark or not claim.text.endswith(("。", "！", "？", "："))):
                line.append(Text(" "))
        return line

    def excerpt(self, claims: Sequence[Claim], *, quoted: bool = False) -> Excerpt:
        """A block of code, or a passage that stands by itself."""
        code = claims[0].shape == "code"
        text = many_lines("\n".join(claim.text for claim in claims))
        mark: Line = []
        if cited := [claim for claim in claims if claim.support != "framing"]:
            whole = cited[0].model_copy(update={"evidence": [span for claim in cited for span in claim.evidence]})
            mark = [Sentence(whole, [*_sign(whole), Text(self._mark(whole, whole.evidence), "cite")])]
        if code:
            syntax = claims[0].syntax if re.fullmatch(r"[\w+#.-]{1,30}", claims[0].syntax) else ""
            return Excerpt(text, mark, code=True, quoted=quoted, syntax=syntax)
        return Excerpt("\n".join(filter(None, map(one_line, without_marks(text).split("\n")))), mark, quoted=quoted)

    def _mark(self, claim: Claim, spans: Sequence[Evidence]) -> str:
        if (mark := self.cites.mark(spans)) in self._given and claim.support != "quoted":
            return self.cites.mark(spans, sections=False)
        self._given.add(mark)
        return mark

    def _sentence(self, claim: Claim, mark: str, opens: bool) -> Sentence:
        words, stop = one_line(claim.text), ""
        if claim.support == "quoted":
            wrapped = len(words) > 1 and words[0] + words[-1] in ("“”", '""') and not set(words[1:-1]) & set('“”"')
            parts = [Text(self.cites.labels["quotation"].format(without_marks(words[1:-1] if wrapped else words)))]
        else:
            if self.cites.academic and mark and words.endswith((".", "。")):
                abbreviated = "." in words.rpartition(" ")[2][-4:-1] and words[-2].isalpha()  # "U.S." keeps its stop
                words, stop = words if abbreviated else words[:-1], words[-1]
            label = one_line(claim.label) * opens
            parts = [*written(label, strong=True), *[Text(" ")] * bool(label), *written(words.removeprefix(label))]
        return Sentence(claim, [*parts, *_sign(claim), *([Text(" "), Text(mark, "cite"), Text(stop)] if mark else [])])


def _sign(claim: Claim) -> list[Text]:
    return [Text(CONCLUSION, "sign")] if claim.support == "derived" else []
