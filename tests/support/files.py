"""Small files of each format, built in memory. Every function returns the file's bytes."""

import hashlib
import io
import textwrap
import zipfile
import zlib
from html import escape

_PAD = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


def placed(text, x, y, size=11, bold=False):
    """Text at a position, for a page of `make_pdf` that is given as a list."""
    return f"BT /{'B' if bold else 'R'} {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET"


def _typeset(text):
    """Each line of `text` is a paragraph, wrapped as a word processor would. "# " begins a heading."""
    y, drawn = 700, []
    for paragraph in filter(None, text.split("\n")):
        heading = paragraph.startswith("# ")
        for line in textwrap.wrap(paragraph.removeprefix("# "), 85, break_on_hyphens=False):
            drawn.append(placed(line, 72, y, 15 if heading else 11, bold=heading))
            y -= 14
        y -= 10
    return drawn


IMAGE_PAGE = ["q 400 0 0 600 100 100 cm BI /W 2 /H 2 /CS /G /BPC 8 /F /AHx ID 00ff80c0> EI Q"]
"""A page of `make_pdf` that holds only a picture, as a scan does."""


def make_picture(texts):
    """Lines of text as a scanner would see them: a Pillow image."""
    import pypdfium2

    page = [placed(text, 72, 700 - 22 * at, 14) for at, text in enumerate(texts)]
    return pypdfium2.PdfDocument(make_pdf([page]))[0].render(1.5).to_pil().convert("L")


def scanned(texts):
    """A page of `make_pdf` that shows these lines only as a picture."""
    picture = make_picture(texts)
    pixels = zlib.compress(picture.tobytes()).hex()
    described = f"/W {picture.width} /H {picture.height} /CS /G /BPC 8 /F [/AHx /Fl]"
    return [f"q 612 0 0 792 0 0 cm BI {described} ID {pixels}> EI Q"]


def make_pdf(pages, title="", author="", encrypted=False, catalog="", annotations=()):
    """A page is a text, a list of `placed` texts, IMAGE_PAGE, or None for one that is damaged.

    `annotations` stand on the first page, and are the fields of the file's form.
    """
    marks = " ".join(f"{7 + 2 * len(pages) + at} 0 R" for at in range(len(annotations)))
    catalog += f"/AcroForm << /Fields [{marks}] >>" * any("/Widget" in mark for mark in annotations)
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding /WinAnsiEncoding >>"
    kids = " ".join(f"{7 + 2 * at} 0 R" for at in range(len(pages)))
    lock = hashlib.sha256(b"a password that nobody gives").hexdigest()
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        font.format("Helvetica"),
        font.format("Helvetica-Bold"),
        f"<< /Title <{title.encode('utf-16').hex()}> /Author <{author.encode('utf-16').hex()}> >>",
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{_PAD.hex()}> /U <{lock}> >>",
    ]
    for page in pages:
        stream = "\n".join(_typeset(page) if isinstance(page, str) else page or [])
        fonts = "/Resources << /Font << /R 3 0 R /B 4 0 R >> >>" + f"/Annots [{marks}]" * (len(objects) == 6)
        entry = f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {fonts} /Contents {len(objects) + 2} 0 R >>"
        objects += ["null" if page is None else entry, f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream"]
    objects += [f"<< /Type /Annot {mark} >>" for mark in annotations]
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    locked = "/Encrypt 6 0 R /ID [<00> <00>]" if encrypted else ""
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 5 0 R {locked} >>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{offsets}{trailer}\n".encode()


def _saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_xlsx(rows, sheet="Sheet1", **more_sheets):
    """A cell is a value, or a pair of a value and its number format."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, grid in {sheet: rows, **more_sheets}.items():
        page = book.create_sheet(name)
        for row, cells in enumerate(grid, start=1):
            for column, cell in enumerate(cells, start=1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, None)
                made = page.cell(row, column, value)
                made.number_format = number_format or made.number_format
    return _saved(book)


def make_pptx(slides):
    """A slide is (title, body) or (title, body, notes). A body is a text, or the rows of a table."""
    from pptx import Presentation

    deck = Presentation()
    for title, body, *notes in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        if isinstance(body, str):
            slide.placeholders[1].text = body
        else:
            table = slide.shapes.add_table(len(body), len(body[0]), 0, 2_000_000, 8_000_000, 2_000_000).table
            for row, cells in enumerate(body):
                for column, cell in enumerate(cells):
                    table.cell(row, column).text = cell
        if notes:
            slide.notes_slide.notes_text_frame.text = notes[0]
    return _saved(deck)


def make_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return buffer.getvalue()


def make_opendocument(kind, body, styles=""):
    """`kind` is text, spreadsheet or presentation. `body` and `styles` are XML."""
    base, media = "urn:oasis:names:tc:opendocument:xmlns", f"application/vnd.oasis.opendocument.{kind}"
    names = {name: name for name in ("office", "text", "table", "style", "presentation")} | {"draw": "drawing"}
    spaces = " ".join(f'xmlns:{short}="{base}:{name}:1.0"' for short, name in names.items())
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    manifest = f'<manifest:manifest xmlns:manifest="{base}:manifest:1.0"/>'
    return make_zip({"mimetype": media, "META-INF/manifest.xml": manifest, "content.xml": content})


def _dublin_core(**fields):
    inner = "".join(f"<dc:{name}>{escape(value)}</dc:{name}>" for name, value in fields.items() if value)
    return f'<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">{inner}</metadata>'


def _word_paragraph(text):
    style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>' if text.startswith("# ") else ""
    raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
    runs = "".join(
        f'<w:r>{raised * (at % 2)}<w:t xml:space="preserve">{escape(run)}</w:t></w:r>'
        for at, run in enumerate(text.removeprefix("# ").split("^"))
    )
    return f"<w:p>{style}{runs}</w:p>"


def make_docx(blocks, title="", author=""):
    """A block is a paragraph ("# " begins a heading, ^6^ is a superscript) or the rows of a table."""
    body = ""
    for block in blocks:
        if isinstance(block, str):
            body += _word_paragraph(block)
        else:
            rows = ("".join(f"<w:tc>{_word_paragraph(cell)}</w:tc>" for cell in row) for row in block)
            body += f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    document = f"<w:document {space}><w:body>{body}</w:body></w:document>"
    return make_zip({"word/document.xml": document, "docProps/core.xml": _dublin_core(title=title, creator=author)})


def make_epub(chapters, title="", author="", date=""):
    """A chapter is the HTML of its body."""
    names = [f"part {len(chapters) - at}.xhtml" for at in range(len(chapters))]  # only the spine gives the order
    items = "".join(f'<item id="c{at}" href="{name.replace(" ", "%20")}"/>' for at, name in enumerate(names))
    spine = "".join(f'<itemref idref="c{at}"/>' for at in range(len(names)))
    described = _dublin_core(title=title, creator=author, date=date)
    pages = (f"<html><head><title/></head><body>{chapter}</body></html>" for chapter in chapters)
    return make_zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/index.opf"/></container>',
            "book/index.opf": f"<package>{described}<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"book/{name}": page for name, page in zip(names, pages, strict=True)},
        }
    )
