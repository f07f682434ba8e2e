"""The report as a Word document, in Word's own styles, so that it can be restyled."""

from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document
from docx.enum.table import WD_TABLE_DIRECTION
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from delvegraph.state import Result

from .blocks import Block, Grid, Heading, Items, Line, Paragraph, Text, flatten, one_line, starts_right_to_left
from .labels import base_language, is_right_to_left
from .layout import report_blocks

_ACCENT = RGBColor(0x1C, 0x66, 0x60)
_LONGEST_PROPERTY = 255


def report_docx(result: Result) -> bytes:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.language = (
        one_line(result.title or result.question)[:_LONGEST_PROPERTY],
        base_language(result.language),
    )
    properties.author, properties.comments = "delvegraph", ""
    properties.created = properties.modified = datetime.now(UTC)
    document.styles["Title"].font.size = Pt(20)
    for block in report_blocks(result):
        _add(document, block)
    if is_right_to_left(result.language):
        _mirror(document)
    content = BytesIO()
    document.save(content)
    return content.getvalue()


def _add(document: Document, block: Block) -> None:
    if isinstance(block, Heading):
        _fill(document.add_heading(level=block.level - 1), [Text(block.text)])
    elif isinstance(block, Paragraph):
        _fill(document.add_paragraph(style="Quote" if block.role == "notice" else None), block.line)
    elif isinstance(block, Items):
        for line in block.lines:
            _fill(document.add_paragraph(style="List Number" if block.numbered else "List Bullet"), line)
    else:
        _table(document, block)


def _table(document: Document, grid: Grid) -> None:
    if grid.caption:
        _fill(document.add_paragraph(style="Caption"), [Text(grid.caption)])
    table = document.add_table(rows=0, cols=len(grid.header), style="Table Grid")
    header: list[Line] = [[Text(name, "strong")] for name in grid.header]
    for row in [header, *grid.rows]:
        for cell, line in zip(table.add_row().cells, row, strict=True):
            _fill(cell.paragraphs[0], line)
    document.add_paragraph()


def _fill(paragraph: WordParagraph, line: Line) -> None:
    for part in flatten(line):
        run = paragraph.add_run(part.text)
        run.bold, run.italic = part.style == "strong" or None, part.style == "aside" or None
        run.font.rtl = starts_right_to_left(part.text) or None
        if part.style == "code":
            run.font.name = "Consolas"
        if part.link or part.style == "cite":
            run.font.color.rgb, run.underline = _ACCENT, bool(part.link)
        if part.link:
            target = paragraph.part.relate_to(part.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            link = OxmlElement("w:hyperlink", {qn("r:id"): target})  # python-docx reads links but cannot add one
            run.element.addprevious(link)
            link.append(run.element)


def _mirror(document: Document) -> None:
    for paragraph in document.element.xpath("//w:p"):
        paragraph.get_or_add_pPr().append(OxmlElement("w:bidi"))
    for table in document.tables:
        table.table_direction = WD_TABLE_DIRECTION.RTL
