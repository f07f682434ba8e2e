"""Tables as CSV, and charts of a report's own figures."""

import csv

import pypdfium2
import pytest

from delvegraph.render import export, report_html, write_outputs
from delvegraph.research.writing.series import charts_of
from delvegraph.state import Claim, Evidence, Result, Source

LOOMS = ["By 1890 it ran 260 looms.", "The mill had 40 looms in 1871.", "In 1912 it had 520 looms and 900 hands."]


def claim(text, source="a", **more):
    evidence = [Evidence(source=source, quote=text, start=0, end=len(text))]
    return Claim(id=text, text=text, section="Growth", support="verified", score=1, evidence=evidence, **more)


def result(claims):
    sources = [Source(id="a", url="https://mill.example/", title="Müller’s mills")]
    about = {"run_id": "r", "question": "How?", "status": "complete", "model": "m"}
    return Result(**about, claims=claims, sources=sources, charts=charts_of(claims))


def test_one_thing_counted_in_three_years_is_drawn_in_order_with_each_point_cited(tmp_path):
    report = result([claim(text) for text in LOOMS])
    export(report, "pdf", tmp_path / "report.pdf")

    [chart] = report.charts
    assert [(point.label, point.value) for point in chart.points] == [("1871", 40), ("1890", 260), ("1912", 520)]
    assert '<rect class="kept" width="0.5" height="1"/>' in report_html(report)
    printed = " ".join(pypdfium2.PdfDocument(tmp_path / "report.pdf")[0].get_textpage().get_text_range().split())
    assert "1890 260 [1]" in printed


@pytest.mark.parametrize(
    "third",
    [
        claim("In 1912 it had 520 spindles."),
        claim("In 1912 it had over 520 looms."),
        claim("In 1890 it had 520 looms."),
        claim("In 1912 it had 520 looms.", source="b"),
    ],
    ids=["another thing", "a bound", "a year twice", "another source"],
)
def test_figures_that_may_not_be_one_series_get_no_chart(third):
    assert charts_of([claim(LOOMS[0]), claim(LOOMS[1]), third]) == []


def test_a_column_in_one_unit_is_drawn():
    cells = [
        claim(f"The {name} is {n} km long.", row=name, column="Length")
        for name, n in zip("XYZ", (9, 4, 7), strict=True)
    ]

    assert [(chart.caption, len(chart.points)) for chart in charts_of(cells)] == [("Length (km)", 3)]


def test_the_table_comes_as_csv_with_its_quotes_and_goes_when_a_later_report_has_none(tmp_path):
    write_outputs(result([claim('=1+1, "he" said', row="Dale", column="Sum")]), tmp_path)

    with (tmp_path / "table.csv").open(encoding="utf-8-sig", newline="") as file:
        [line] = csv.DictReader(file)
    assert (line["row"], line["quote"], line["source"]) == ("Dale", '\'=1+1, "he" said', "Müller’s mills")
    write_outputs(result([]), tmp_path)
    assert not (tmp_path / "table.csv").exists()
