import io
from datetime import date

import pytest
import xlwt
from openpyxl import load_workbook
from openpyxl.styles import Font

from delvegraph.tools import compute
from tests.support.files import make_opendocument, make_xlsx

from .reading import lines, read

COSTS = [
    ["Site", "Item", "Cost (EUR)"],
    ["Telm", "Roof", 120],
    [None, "Door", 35],
    [None, "Path", 8],
    ["Skel", "Roof", 500],
]


def edited(rows, edit):
    book = load_workbook(io.BytesIO(make_xlsx(rows)))
    edit(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def merged_xls():
    page = (book := xlwt.Workbook()).add_sheet("Sheet1")
    for row, cells in enumerate(COSTS):
        for column, cell in enumerate(cells):
            if column or row in (0, 4):
                page.write(row, column, cell)
    page.write_merge(1, 3, 0, 0, "Telm")
    book.save(file := io.BytesIO())
    return file.getvalue()


def merged_ods():
    def cell(value):
        span = ' table:number-rows-spanned="3"' * (value == "Telm")
        shown = f"<table:table-cell{span}><text:p>{value}</text:p></table:table-cell>"
        return "<table:covered-table-cell/>" if value is None else shown

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in COSTS)
    rest = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    return make_opendocument("spreadsheet", f'<table:table table:name="Sheet1">{rows}{rest}</table:table>')


MERGED = {
    "a.xlsx": lambda: edited(COSTS, lambda page: page.merge_cells("A2:A4")),
    "a.xls": merged_xls,
    "a.ods": merged_ods,
}


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_name_belongs_to_each_of_its_rows(name):
    document = read(MERGED[name](), name)

    assert "Site: Telm; Item: Path; Cost (EUR): 8" in document.text.split("\n")
    assert compute(document.tables[0], "sum", "cost", "site", "Telm").value == 163


def test_a_sum_that_cannot_be_sure_of_its_rows_is_not_given():
    (unmerged,) = read(make_xlsx(COSTS), "a.xlsx").tables
    (one_price,) = read(edited(COSTS, lambda page: page.merge_cells("C2:C3")), "a.xlsx").tables

    assert compute(unmerged, "sum", "cost", "site", "Telm") is None
    assert compute(unmerged, "sum", "cost").value == 663
    assert compute(one_price, "sum", "cost") is None


def test_what_is_hidden_or_was_never_calculated_is_named():
    def edit(page):
        page.row_dimensions[3].hidden = page.column_dimensions["B"].hidden = True
        page["C5"] = "=C2*2"
        page.parent.create_sheet("Rates").sheet_state = "hidden"

    document = read(edited(COSTS, edit), "a.xlsx")

    assert "35" not in document.text and "Roof" not in document.text
    assert compute(document.tables[0], "count", "") is None
    assert document.unread == [
        "1 hidden row on sheet Sheet1",
        "1 hidden column on sheet Sheet1",
        "1 uncalculated formula on sheet Sheet1",
        "the hidden sheet Rates",
    ]


def test_a_struck_cell_is_left_out():
    def edit(page):
        page["C5"].font = Font(strike=True)

    assert lines(edited(COSTS, edit), "a.xlsx")[-1] == "Site: Skel; Item: Roof"


def test_tables_side_by_side_stay_apart():
    rows = [["Boat", "Fee", None, "Shed", "Rent"], ["Petrel", 40, None, "North", 7], ["Tern", 55, None, "South", 9]]
    rows += [["Auk", 5]]

    boats, sheds = read(make_xlsx(rows), "a.xlsx").tables
    assert (compute(boats, "sum", "fee").value, compute(sheds, "sum", "rent").value) == (100, 16)


def test_an_old_workbook_keeps_dates_and_percentages():
    page = (book := xlwt.Workbook()).add_sheet("Loans")
    for column, (name, value, shape) in enumerate(
        [("Boat", "Tern", "General"), ("Due", date(2024, 3, 1), "DD/MM/YYYY"), ("Rate", 0.04, "0%")]
    ):
        page.write(0, column, name)
        page.write(1, column, value, xlwt.easyxf(num_format_str=shape))
    book.save(file := io.BytesIO())

    assert lines(file.getvalue(), "a.xls") == ["Loans. Boat: Tern; Due: 2024-03-01; Rate: 4%"]
