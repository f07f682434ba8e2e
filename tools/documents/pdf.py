"""PDF files. A PDF holds only placed characters: paragraphs and headings are recovered from the layout."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise, takewhile
from statistics import median_low
from typing import Any, Literal

from delvegraph.errors import SourceSkipped

from .draft import REFERENCES, Draft, meant
from .grid import add_grid
from .limits import MAX_PAGES, check_count
from .markup import CAPTION
from .pdf_lines import Line, page_lines
from .pdf_tables import table_at
from .plain import BULLET, NUMBERED, SENTENCE_END, Mender

_PAGE_NUMBER = re.compile(r"\W*(?:page |seite |página )?\d{1,4}(?: ?(?:of|von|de|sur|/) ?\d{1,4})?\W*", re.IGNORECASE)
_APPENDIX = re.compile(r"(?:Appendix|APPENDIX|Appendices|Annex|Anhang|Supplementary [A-Z]\w+|Acknowledge?ments)\b[^.]*")
_UNREADABLE = re.compile("[\x00-\x1f\ufffd\ue000-\uf8ff]")


@dataclass
class _Block:
    kind: Literal["prose", "heading", "table", "row"]
    lines: list[Line]
    grid: list[list[str]] = field(default_factory=list)


def read_pdf(data: bytes, draft: Draft) -> None:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise SourceSkipped("encrypted; save it again without a password") from None
        raise SourceSkipped("damaged: it is cut off, or is no PDF") from None
    try:
        lines = _without_furniture(_lines(document))
        draft.title = meant(document.get_metadata_value("Title"))
        draft.authors = [meant(name) for name in re.split(";| and ", document.get_metadata_value("Author"))]
        draft.doi = " ".join(document.get_metadata_value(name) for name in ("doi", "DOI", "Subject"))
    finally:
        document.close()
    mender = Mender("\n".join(line.text for line in lines))
    _name_from_first_page(lines, mender, draft)
    _write(_Layout(lines).blocks(), mender, draft)


def _name_from_first_page(lines: list[Line], mender: Mender, draft: Draft) -> None:
    """The largest words at the top are the title, and a year in the masthead above them is the date."""
    top = [line for line in lines[:8] if line.page == lines[0].page]
    if len(top) < 3:
        return
    first = max(range(len(top)), key=lambda at: round(top[at].size))
    title = mender.join([line.text for line in takewhile(lambda line: _same_size(line, top[first]), top[first:])])
    if top[first].size > 1.12 * median_low(line.size for line in lines) and len(title) > 8:
        draft.title = draft.title or title
        years = re.findall(r"(?<![\d:–-])(?:19|20)\d\d\b", " ".join(line.text for line in top[:first]))
        draft.published = max(years, default="")


def _lines(document: Any) -> list[Line]:
    """The lines of every page that can be read."""
    import pypdfium2

    check_count(len(document), MAX_PAGES, "pages")
    lines: list[Line] = []
    drawn = broken = False
    for at in range(len(document)):
        try:
            page = document[at]
            lines += page_lines(page, at + 1)
            drawn = drawn or pypdfium2.raw.FPDFPage_CountObjects(page) > 0
            page.close()
        except pypdfium2.PdfiumError:
            broken = True
    readable = [line for line in lines if 2 * len(_UNREADABLE.findall(line.text)) < len(line.text)]
    if lines and not readable:
        raise SourceSkipped("damaged: its fonts do not say which letters they show; run OCR on it first")
    if drawn and all(_PAGE_NUMBER.fullmatch(line.text) for line in readable):
        raise SourceSkipped("image-only: its pages have no text; run OCR on it first")
    if broken and not lines:
        raise SourceSkipped("damaged: none of its pages can be opened")
    return readable


def _without_furniture(lines: list[Line]) -> list[Line]:
    """Drop page numbers, and running heads after their first time. They would cut into sentences."""
    repeats: dict[object, list[int]] = defaultdict(list)
    dropped: set[int] = set()
    for at, line in enumerate(lines):
        text = line.text
        if not line.in_margin or len(text) > 150 or len(line.cells) > 3 or _is_in_table(lines, at):
            continue
        if _PAGE_NUMBER.fullmatch(text):
            dropped.add(at)
        repeats[text, round(line.baseline)].append(at)
        for number in re.finditer(r"\b[0-9]{1,4}\b", "" if SENTENCE_END.search(text) else text):
            repeats[text[: number.start()], text[number.end() :], int(number[0]) - line.page].append(at)
    dropped.update(
        at for places in repeats.values() if len(places) >= 3 or len(places) == lines[-1].page for at in places[1:]
    )
    return [line for at, line in enumerate(lines) if at not in dropped]


def _is_in_table(lines: list[Line], at: int) -> bool:
    line = lines[at]
    near = [other for other in lines[max(0, at - 1) : at + 2] if other is not line and other.page == line.page]
    return len(line.cells) > 1 and any(
        len(other.cells) == len(line.cells) and abs(other.baseline - line.baseline) < 2.5 * line.size for other in near
    )


class _Layout:
    """Groups lines into blocks, by what is usual in this document."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        sizes: Counter[float] = Counter()
        self._margins: dict[int, list[tuple[float, float]]] = defaultdict(list)
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
            self._margins[line.page].append((line.left, line.right))
        self._body = max(sizes, key=lambda size: sizes[size], default=10.0)
        steps = [(above.baseline - below.baseline) / below.size for above, below in pairwise(lines)]
        self._leading = median_low([step for step in steps if 0.8 < step < 2.8] or [1.2])

    def blocks(self) -> list[_Block]:
        blocks: list[_Block] = []
        at = tried = 0
        while at < len(self._lines):
            line = self._lines[at]
            tried = tried + 1 if len(line.cells) > 1 else 0
            if 0 < tried <= 3 and (grid := table_at(self._lines, at)):  # an odd line or two may precede a table
                blocks.append(_Block("table", self._lines[at : at + len(grid)], grid))
                at, tried = at + len(grid), 0
                continue
            kind = self._kind(line, blocks[-1] if blocks else None)
            if continued := self._continued(blocks, kind, line):
                continued.lines.append(line)
            else:
                blocks.append(_Block(kind, [line]))
            at += 1
        return blocks

    def _kind(self, line: Line, before: _Block | None) -> Literal["prose", "heading", "row"]:
        text = line.text
        if REFERENCES.fullmatch(text):
            return "heading"
        if len(text) > 12 and 2 * sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) * 3 and text.count(" ") > 4:
            return "row"
        if (
            len(text) > 120
            or len(line.cells) > 2
            or text[-1] in ".,;。"
            or CAPTION.match(text)
            or not re.search(r"[^\W\d]{2}", text)
        ):
            return "prose"
        inside = before is not None and before.kind == "prose" and self._runs_on(before.lines[-1], line)
        marked = line.size > 1.12 * self._body or (
            not self._is_full(line, 0) and (line.bold or _APPENDIX.fullmatch(text))
        )
        return "heading" if marked and not inside else "prose"

    def _continued(self, blocks: list[_Block], kind: str, line: Line) -> _Block | None:
        """The block that this line goes on with. Footnotes, a caption or a table may stand in a sentence's way."""
        if not blocks or kind == "row":
            return None
        last = blocks[-1].lines[-1]
        if kind == "heading":
            near = last.page == line.page and 0 < last.baseline - line.baseline < 1.4 * line.size
            alone = any(REFERENCES.fullmatch(text) for text in (line.text, last.text)) or line.text[0].isdigit()
            return blocks[-1] if blocks[-1].kind == kind and near and _same_size(last, line) and not alone else None
        if blocks[-1].kind == "prose" and self._runs_on(last, line):
            return blocks[-1]
        for block in reversed(blocks[-12:] if line.text[0].islower() else []):
            last = block.lines[-1]
            if block.kind == "prose" and _same_size(last, line) and not CAPTION.match(block.lines[0].text):
                return block if not SENTENCE_END.search(last.text) and self._is_full(last, 10) else None
        return None

    def _runs_on(self, above: Line, below: Line) -> bool:
        ended, lower = bool(SENTENCE_END.search(above.text[-8:])), below.text[0].islower()
        # A line of a sentence may be set mostly in a slightly smaller font, as for code.
        mixed = (
            not ended
            and above.baseline > below.baseline
            and all(0.85 < one.size / self._body < 1.07 for one in (above, below))
        )
        if not (_same_size(above, below) or mixed) or BULLET.match(below.text):
            return False
        full = self._is_full(above, len(below.text.split(" ", 1)[0][:20]))
        if NUMBERED.match(below.text) and (ended or not full or below.text[0] == "["):
            return False
        step = (above.baseline - below.baseline) / below.size
        if above.page != below.page or step < 0:  # the next page or column
            return not ended and (lower or (full and not below.bold and not CAPTION.match(below.text)))
        if step > 1.25 * self._leading or (below.bold != above.bold and not lower and (ended or not full)):
            return False
        if ended:
            return full and (lower or abs(below.left - above.left) < 0.8 * below.size or self._opens(above, below))
        return full or lower or above.text.endswith("-")

    def _opens(self, above: Line, below: Line) -> bool:
        """An indented first line that happens to end at an abbreviation."""
        return below.left < above.left and bool(re.search(r"\b\w{1,3}\.$", above.text))

    def _is_full(self, line: Line, letters: int) -> bool:
        """Whether a word of that many letters would have overrun the line's column."""
        left, right = line.left, line.right
        ends = sorted(end for start, end in self._margins[line.page] if abs(start - left) < 3 * line.size)
        edge = ends[int(0.8 * len(ends))]  # not the furthest: a title may span two columns
        return edge - left > 14 * line.size and right + (letters + 3) * 0.6 * line.size > edge - 0.06 * (edge - left)


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.07 * one.size


def _write(blocks: list[_Block], mender: Mender, draft: Draft) -> None:
    caption = ""
    for at, block in enumerate(blocks):
        draft.locator = f"page {block.lines[0].page}"
        if block.kind == "heading":
            draft.heading(mender.join([line.text for line in block.lines]))
        elif block.kind == "table":
            if not at or blocks[at - 1].kind != "table":
                caption = _caption(blocks[max(0, at - 1) : at + 2]) or draft.section
            add_grid(draft, block.grid, caption)
        elif block.kind == "row":
            draft.paragraph("; ".join(cell.text for cell in block.lines[0].cells))
        else:
            _write_prose(block.lines, mender, draft)


def _caption(neighbours: list[_Block]) -> str:
    texts = (" ".join(line.text for line in block.lines) for block in neighbours if block.kind == "prose")
    return next((text for text in texts if CAPTION.match(text) and len(text) < 200), "")


def _write_prose(lines: list[Line], mender: Mender, draft: Draft) -> None:
    """A paragraph that runs over a page's end is one line of text, in two parts."""
    pages = [
        (page, mender.join([line.text for line in group])) for page, group in groupby(lines, lambda line: line.page)
    ]
    glue = "\n"
    for at, (page, text) in enumerate(pages):
        draft.locator = f"page {page}"
        text = text[bullet.end() :] if not at and (bullet := BULLET.match(text)) else text
        text, next_glue = mender.meet(text, pages[at + 1][1]) if at + 1 < len(pages) else (text, "")
        draft.paragraph(text, glue)
        glue = next_glue
