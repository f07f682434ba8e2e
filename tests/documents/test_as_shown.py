"""What a person would see is what is read."""

import io
import json

import pytest
from pptx import Presentation

from delvegraph.text import sentence_spans
from tests.support.files import make_opendocument, make_pptx, make_zip

from .reading import lines, part_with, read

SPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def word(body, **parts):
    parts = {"document": f"<w:body>{body}</w:body>", **parts}
    return make_zip({f"word/{name}.xml": f"<w:{name} {SPACES}>{xml}</w:{name}>" for name, xml in parts.items()})


def run(text, font=""):
    return f'<w:r><w:rPr>{font}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_price(old):
    styles = '<w:style w:type="character" w:styleId="Aside"><w:rPr><w:vanish/></w:rPr></w:style>'
    new = run("85 euros.", '<w:strike w:val="0"/>')
    return word(f"<w:p>{run('It costs ')}{old}{new}</w:p>", styles=styles)


def writer_price(properties):
    style = f'<style:style style:name="T1" style:family="text"><style:text-properties {properties}/></style:style>'
    body = '<text:p>It costs <text:span text:style-name="T1">130 </text:span>85 euros.</text:p>'
    return make_opendocument("text", body, style)


PRICES = {
    "hidden.docx": word_price(run("130 ", "<w:vanish/>")),
    "struck.docx": word_price(run("130 ", "<w:dstrike/>")),
    "styled.docx": word_price(run("130 ", '<w:rStyle w:val="Aside"/>')),
    "deleted.docx": word_price("<w:del><w:r><w:delText>130 </w:delText></w:r></w:del>"),
    "struck.odt": writer_price('style:text-line-through-style="solid"'),
    "hidden.odt": writer_price('text:display="none"'),
    "struck.rtf": r"{\rtf1\ansi It costs {\strike 130 }85 euros.\par}",
    "hidden.rtf": r"{\rtf1\ansi It costs \v 130 \v0 85 euros.\par}",
    "struck.html": "<html><body><p>It costs <s>130 </s>85 euros.</p></body></html>",
    "class.html": "<html><style>.was{text-decoration:line-through}</style><p>It costs <b class=was>130</b> 85 euros.",
    "struck.md": "It costs ~~130~~ 85 euros.",
    "comment.md": "It costs %%130%% 85 euros.",
    "comment.tex": "\\begin{document}\nIt costs % 130\n\\sout{120 }85 euros.\n\\iffalse 99 \\fi\n\\end{document}",
}


@pytest.mark.parametrize("name", PRICES)
def test_struck_deleted_and_hidden_text_is_left_out(name):
    assert lines(PRICES[name], name) == ["It costs 85 euros."]


def test_words_clause_numbers_are_written_out():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{shape}"/></w:lvl>'
        for at, (style, shape) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    clauses = [(0, "Rent"), (1, "It is due."), (0, "Damage"), (1, "Report it."), (1, "Pay for:"), (2, "oars")]
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{at}"/><w:numId w:val="1"/></w:numPr></w:pPr>{run(text)}</w:p>'
        for at, text in clauses
    )

    expected = ["1. Rent", "1.1 It is due.", "2. Damage", "2.1 Report it.", "2.2 Pay for:", "(a) oars"]
    assert lines(word(body, numbering=numbering), "a.docx") == expected


def test_libreoffices_and_a_browsers_list_numbers_are_written_out():
    style = (
        '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="i"'
        ' style:num-suffix=")" text:start-value="4"/></text:list-style>'
    )
    body = '<text:list text:style-name="L"><text:list-item><text:p>Pay.</text:p></text:list-item></text:list>'

    assert lines(make_opendocument("text", body, style), "a.odt") == ["iv) Pay."]
    assert lines("7. Pay.\n7. Leave.", "a.md") == ["7. Pay.", "8. Leave."]


def test_equations_and_fields_are_kept():
    def math(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    equation = f"<m:oMath>{math('v=')}<m:f><m:num>{math('a+b')}</m:num><m:den>{math('2')}</m:den></m:f></m:oMath>"
    field = f'<w:fldSimple w:instr="DOCPROPERTY Boat">{run("Tern")}</w:fldSimple>'
    mathml = "<p>Its area is <math><msup><mi>r</mi><mn>2</mn></msup><annotation>r^{2}</annotation></math>.</p>"

    assert lines(word(f"<w:p>{field}{run(' sails at ')}{equation}</w:p>"), "a.docx") == ["Tern sails at v = (a+b)/2"]
    assert lines(f"<html><body>{mathml}", "a.html") == ["Its area is r^2."]


def test_a_hidden_slide_is_named_and_not_read():
    deck = Presentation(io.BytesIO(make_pptx([("Fees", "85 euros"), ("Old fees", "130 euros")])))
    deck.slides[1].element.set("show", "0")
    deck.save(file := io.BytesIO())

    document = read(file.getvalue(), "a.pptx")
    assert (document.text, document.unread) == ("Fees\n85 euros", ["the hidden slide 2"])


def test_a_notebook_keeps_what_its_cells_printed():
    outputs = [{"text": ["10%\r100%\n", "Error: 0.31\n"]}, {"data": {"text/plain": ["<Figure size 4x3>"]}}]
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": ["fit()"], "outputs": outputs}]}

    assert lines(json.dumps(notebook), "a.ipynb") == ["fit()", "100%", "Error: 0.31"]


def test_a_notes_properties_and_links_are_text():
    note = "---\nberth_number: B-12\naliases: [The Tern]\ncssclass: wide\n---\nShe lies at [[Places/Telm|Telm]]."
    document = read(note, "a.md")

    assert document.text.split("\n") == ["Berth number: B-12", "Aliases: The Tern", "She lies at Telm."]
    assert document.aliases == ["The Tern"]


@pytest.mark.parametrize("opening", ["<div>", "<font size=2>x "])
def test_a_page_nested_thousands_deep_is_read_to_its_end(opening):
    page = f"<html><body><p>The lamp is lit.</p>{opening * 3000}<p>The bell is rung.</p>"

    assert "The bell is rung." in read(page, "a.html").text


@pytest.mark.parametrize("text", ["It does not use System.IO.Pipelines.", "It runs on ASP.NET and .NET.", "3. Pay it."])
def test_no_sentence_is_cut_inside_a_dotted_name_or_after_its_number(text):
    assert sentence_spans(f"{text} It is fast.")[0] == (0, len(text))


def test_latex_gives_its_title_sections_tables_and_listings():
    source = r"""\title{Lamps}\author{Ida M\"uller \and O. Skel}\newcommand{\tower}{Orvane}
    \begin{document}\maketitle\section{Oil}
    \tower{} burns 5\% less \cite{a}.

    \begin{table}\caption{Use}\begin{tabular}{lr}\hline Tower & Litres \\ Telm & 90 \\ Skel & 7 \end{tabular}\end{table}
\begin{verbatim}
x = 5 % 2
\end{verbatim}
    \end{document}"""
    document = read(source, "a.tex")

    assert (document.source.title, document.source.authors) == ("Lamps", ["Ida Müller", "O. Skel"])
    assert {"Orvane burns 5% less.", "Use. Tower: Telm; Litres: 90"} <= set(document.text.split("\n"))
    assert (part_with(document, "5 % 2").kind, part_with(document, "burns").heading) == ("code", "Oil")


def test_rtf_keeps_accents_tables_and_footnotes():
    rows = "".join(
        rf"\trowd\intbl {name}\cell {fee}\cell\row " for name, fee in [("Boat", "Fee"), ("Tern", 40), ("Auk", 5)]
    )
    source = rf"{{\rtf1\ansi\ansicpg1252 Caf\'e9 at 5\u8364?{{\footnote Cash only.}}.\par {rows}\pard}}"

    assert lines(source, "a.rtf") == ["Café at 5€.", "Boat: Tern; Fee: 40", "Boat: Auk; Fee: 5", "Cash only."]


def test_libreoffices_slides_are_cited_by_number():
    def slide(text):
        return f"<draw:page><draw:frame><draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame></draw:page>"

    document = read(make_opendocument("presentation", slide("The lamp.") + slide("The bell.")), "a.odp")
    assert part_with(document, "bell").locator == "slide 2"
