"""Steps, code, tables and quotes keep their shape in every output."""

import csv
import zipfile
from io import BytesIO, StringIO

import docx
import pypdfium2
import pytest
from rich.console import Console

from delvegraph.apps.audit.report import read_sentences
from delvegraph.apps.cli.report import print_blocks
from delvegraph.render import (
    exported,
    public_json,
    report_blocks,
    report_html,
    report_markdown,
    table_csv,
    write_outputs,
)
from delvegraph.state import Change, Coverage, Gap, Step
from tests.support.results import CONFIG, LONG_WORD, claim, evidence, frame, guide, placed, register, result, source

GUIDE = """\
# How do I set up the tide logger?

The logger installs with `tide_log --init`. It is served at `https://tides.example.org/get_started`. \
So you need no licence.† [1]

To set it up:

1. Stop the old service. Wait for it to end. [1, § Installing the logger…]

2. Write the settings. [1]

   ````python
   [gauge]
   port = 8042

   if wet:
   \tlog('```', rows[2])  # <b> *twice*
       stop()
   ````
   [1]

   The port must be free. [1]

3. Start it. [1]

   - Use the day mode. [1]
   - Or use the night mode. [1]

### Before you leave

- [ ] Lock the hut. [1]

Then, each week:

1. Clean the sensor. [1]

## Which `gauge` to buy

| Gauge | Range | Price | Warranty |
| --- | --- | --- | --- |
| **Float** | 4 m [2] | not stated | – |
| **Float** | – | €310 [2] | – |

## Notes

- Skipped a.pdf: empty

## Sources

1. Logger manual. `logger_v2.md`
2. [Title of s1](https://example.org/s1).

*† A conclusion drawn from the cited sources. Checked against the sources by big-judge:70b, small-scorer (int8).*
"""


def pages_of(report):
    return list(pypdfium2.PdfDocument(exported(report, "pdf")))


def text_of(pages):
    return "\n".join(page.get_textpage().get_text_range() for page in pages)


def on_terminal(report, width=80):
    console = Console(file=StringIO(), width=width)
    print_blocks(report_blocks(report, paths=True), console)
    return console.file.getvalue()


def test_markdown_has_every_shape():
    assert report_markdown(guide()) == GUIDE


def test_without_a_judge_the_scorers_are_named():
    assert report_markdown(guide(judge=None)).endswith("by small-scorer (int8).*\n")
    assert "small-scorer" not in report_markdown(result([claim(support="quoted")], scorers=["small-scorer"]))


def test_routine_notes_are_in_no_file_to_hand_on():
    assert not [words for words in ("Library:", "Indexed anew") if words in report_html(guide())]
    assert "Skipped a.pdf" in report_html(guide())


@pytest.mark.parametrize(
    ("locator", "heading", "mark"),
    [
        ("page 3", "Costs", "[1, page 3]"),
        ("line 91", "3.2 Costs [net]", "[1, § 3.2 Costs net]"),
        ("", "Costs", "[1, § Costs]"),
        ("line 91", "", "[1, line 91]"),
        ("line 91", "Title of s1", "[1, line 91]"),
    ],
)
def test_a_citation_names_the_page_or_else_the_section_or_else_the_line(locator, heading, mark):
    assert f"1932. {mark}\n" in report_markdown(result([claim(cites=[evidence(locator=locator, heading=heading)])]))


def under(heading, source="s1"):
    return evidence(source, heading=heading)


def test_a_section_is_named_once_and_only_where_it_holds_all_that_is_cited():
    cited = [[under("Costs")], [under("Rates")], [under("Costs")], [under("Age"), under("Size", "s2")]]
    body = [claim(f"Fact {'ABCD'[at]}.", cites=spans, paragraph=at) for at, spans in enumerate(cited)]
    body += [claim(f"On {name}.", cites=[under(name)], paragraph=9) for name in ("Tides", "Winds")]

    assert report_markdown(placed(body)).split("\n\n")[1:6] == [
        *("Fact A. [1, § Costs]", "Fact B. [1, § Rates]", "Fact C. [1]", "Fact D. [1][2]", "On Tides. On Winds. [1]")
    ]


def test_cells_name_no_section_and_each_keeps_its_citation_where_a_row_has_several():
    columns = ["Mill", "Opened", "Closed", "Looms"]
    body = [
        claim(text, cites=[under("History", source)], shape="cell", row=row, column=name, columns=columns, paragraph=at)
        for at, (row, sources) in enumerate([("Dale", ["s1"] * 3), ("Harlow", ["s1", "s1", "s2"])])
        for name, text, source in zip(columns[1:], ("1858", "1960", "40"), sources, strict=True)
    ]

    assert "| 1858 | 1960 | 40 [1] |\n| **Harlow** | 1858 [1] | 1960 [1] | 40 [2] |" in report_markdown(placed(body))


def test_a_citation_does_not_reach_back_over_framing():
    body = [claim("It is old.", paragraph=0), frame("As for its size:", paragraph=0), claim("Long.", paragraph=0)]
    assert "It is old. [1] As for its size: Long. [1]" in report_markdown(placed(body))


def test_what_stood_in_a_dropped_item_is_still_printed():
    body = [claim("run()", shape="code", depth=2, paragraph=0), claim("Wait.", shape="item", depth=1, paragraph=1)]
    assert "\n```\nrun()\n```\n[1]\n\n- Wait. [1]\n" in report_markdown(placed(body))


def test_two_tables_in_a_section_stay_apart_and_columns_may_share_a_name():
    def cell(text, column, columns, paragraph):
        return claim(text, shape="cell", row="Dale", column=column, columns=columns, paragraph=paragraph)

    first, second = ["Mill", "Year", "Year"], ["Mill", "Owner"]
    body = [cell("1871", "Year", first, 0), cell("1890", "Year", first, 0)]
    text = report_markdown(placed([*body, cell("Dale", "Mill", second, 1), cell("Ines", "Owner", second, 1)]))

    assert "| **Dale** | 1871 | 1890 [1] |\n\n| Mill | Owner |\n| --- | --- |\n| Dale | Ines [1] |" in text


def test_passages_keep_their_lines_and_their_backticks_are_text():
    prose = claim("Use `one`.\nOr two.", "Evidence", support="quoted")
    code = claim("if a:\n    b()", "Evidence", support="quoted", shape="code")
    text = report_markdown(placed([prose, code], answer=None))

    assert "> Use \\`one\\`.  \n> Or two. [1]\n\n> ```\n> if a:\n>     b()\n> ```\n> [1]\n" in text
    assert "No direct answer was verified" in text


def test_labels_agree_with_the_content():
    covered = [Coverage(task="When?", section="Evidence", answered=True, sources=1, kept=1, rejected=0)]
    cells = [claim(section="Mills", row="Dale", column="Opened"), claim(section="Evidence", support="quoted")]

    assert "No direct answer" not in report_markdown(result(cells, answer=None))
    assert "not answered" not in report_html(result(cells, answer=None, coverage=covered))
    assert "not answered" in report_html(result(cells[1:], answer=None, coverage=covered))


def test_the_csv_has_every_cell_and_tells_rows_of_one_name_apart():
    lines = [
        (each["row_number"], each["column"], each["text"]) for each in csv.DictReader(StringIO(table_csv(guide())))
    ]

    assert lines == [
        ("1", "Range", "4 m"), ("1", "Price", "not stated"), ("1", "Warranty", ""),
        ("2", "Range", ""), ("2", "Price", "€310"), ("2", "Warranty", ""),
    ]  # fmt: skip


def test_no_export_says_where_the_users_files_are(tmp_path):
    url = "file:///home/ida/My%20papers/prices.xlsx"
    sources = [*guide().sources[:1], source(url=url, title="/home/ida/prices.xlsx", kind="library")]
    report = guide(
        sources=sources,
        gaps=[Gap(task="Is /etc/gauge/main.conf read?", reason=f"{url} and /home/ida/b.txt are silent", tried=[url])],
        trail=[Step(kind="fetch", target=url, outcome="skipped", detail="/home/ida/b.txt is empty")],
        changes=[Change(kind="unreachable", text=url, url=url, new="/home/ida/b.txt is gone")],
        stopped="Cannot write C:\\Users\\ida\\runs\\db",
        model="/home/ida/models/m.gguf",
        judge="/home/ida/models/m.gguf",
    )
    write_outputs(report, tmp_path)
    texts = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir() if path.name != ".delvegraph"}
    word = zipfile.ZipFile(BytesIO(exported(report, "docx")))
    texts["docx"] = "".join(word.read(name).decode() for name in word.namelist() if "document.xml" in name)
    texts["json"] = public_json(report)
    texts["pdf"] = text_of(pages_of(report))

    assert url in texts.pop("result.json")
    assert [name for name, text in texts.items() if "/ida" in text or "\\ida" in text or "papers" in text] == []
    assert [name for name, text in texts.items() if "prices.xlsx" not in text] == []
    assert b"file:" not in exported(report, "pdf")
    assert "/etc/gauge/main.conf" in texts["report.md"]


def test_the_pdf_numbers_its_steps_and_keeps_lines_of_code():
    lines = [" ".join(line.split()) for line in text_of(pages_of(guide())).splitlines()]

    assert [line[:8] for line in lines if line[1:3] == ". "][:4] == ["1. Stop ", "2. Write", "3. Start", "1. Clean"]
    assert {"port = 8042", "if wet:", "stop()"} <= set(lines)
    assert not [line for line in lines if "Library" in line or "Indexed" in line]


@pytest.mark.parametrize("width", [3, 7])
def test_in_the_pdf_a_long_word_stays_in_its_column_and_the_header_repeats(width):
    pages = [page for page in pages_of(register(width)) if "Supplier" in text_of([page])]
    words = pages[0].get_textpage()
    start = words.search("Hafenpegel").get_next()[0]
    boxes = [words.get_charbox(at) for at in range(start, start + len(LONG_WORD))]

    assert max(box[2] for box in boxes) - boxes[0][0] < pages[0].get_width() / (width - 1)
    assert LONG_WORD in "".join(text_of(pages).split())
    assert len(pages) > 1 and all("Term 1" in text_of([page]) for page in pages)
    assert (pages[0].get_width() > pages[0].get_height()) == (width == 7)


def test_word_has_real_lists_that_each_count_from_one_and_code_with_its_lines():
    document = docx.Document(BytesIO(exported(guide(), "docx")))
    steps = [one for one in document.paragraphs if one.style.name == "List Number"]
    lists = [one._p.pPr.numPr.numId.val for one in steps]
    styles = {one.text.partition(" [")[0]: one.style.name for one in document.paragraphs}

    assert [lists.count(number) for number in dict.fromkeys(lists)] == [3, 1, 2]
    assert [styles[text] for text in (CONFIG, "The port must be free.", "Use the day mode.", "☐ Lock the hut.")] == [
        "Code", "List Continue", "List Bullet 2", "List Bullet",
    ]  # fmt: skip
    assert styles["Before you leave"] == "Heading 2"


def test_word_turns_the_page_for_a_wide_table_and_back():
    def turned(before, after):
        body = [claim("Long. " * before), *register(rows=2).claims, claim("Long. " * after, "More")]
        document = docx.Document(BytesIO(exported(placed(body), "docx")))
        return [one.page_width > one.page_height for one in document.sections]

    assert turned(200, 200) == [False, True, False]
    assert turned(1, 200) == [True, False]


def test_on_paper_a_very_wide_table_goes_on_below_itself():
    report = register(70, rows=1)
    tables = docx.Document(BytesIO(exported(report, "docx"))).tables
    words = " ".join(text_of(pages_of(report)).split())

    assert [cell.text for table in tables for cell in table.rows[0].cells[1:]] == [f"Term {n}" for n in range(1, 70)]
    assert [table.cell(1, 0).text for table in tables] == ["Supplier 0"] * 7
    assert words.count("Supplier 0") == 7 and "Term 69" in words


def test_the_terminal_shows_steps_code_tables_and_where_a_file_is():
    text = on_terminal(guide())

    assert "2. Write the settings. [1]\n     [gauge]\n     port = 8042\n" in text
    assert "3. Start it. [1]\n   • Use the day mode. [1]\n" in text
    assert "https://tides.example.org/get_started" in text
    assert ["Float", "4", "m", "[2]", "not", "stated", "–"] in [line.split() for line in text.splitlines()]
    assert "My papers" in text


@pytest.mark.parametrize("width", [3, 7])
def test_the_terminal_cuts_nothing_from_a_table(width):
    text = on_terminal(register(width, rows=2))

    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    assert ("Term 6: 30 days" in text) == (width == 7)


def test_verify_reads_our_citation_as_covering_the_run_of_sentences_before_it():
    cited = {one.text: one.citations for one in read_sentences(GUIDE)}
    theirs = {one.text: one.citations for one in read_sentences(GUIDE.rpartition("*†")[0])}

    assert "logger_v2.md" in cited["The logger installs with tide_log --init."]
    assert cited["So you need no licence."] == ["logger_v2.md"]
    assert theirs["The logger installs with tide_log --init."] == []
