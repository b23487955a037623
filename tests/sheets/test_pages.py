import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from anchored.base.columns import Labels
from anchored.sheets import theme
from anchored.sheets.charts import Chart, ChartSeries
from anchored.sheets.pages import CALLOUT, Look, Page, PageCells, all_typed, write_pages
from anchored.sheets.table_page import table_page
from tests.support import validator
from tests.xlsx import conformance

DAYS = np.array(["2026-01-01", "2026-01-11", "2026-03-01"], "datetime64[us]")


@pytest.fixture
def book(tmp_path):
    page = Page("O'Hara & Co", [20, 20, 20, 20], print_heading="AT&T " * 100)
    page.add_paragraph("=1+1 is text. " * 20, CALLOUT)
    columns = [
        PageCells(Labels.of(["Q1", "Q2\x07", "Q3"]), Look()),
        PageCells(DAYS, Look("yyyy-mm-dd")),
        PageCells(np.array([0.25, np.nan, -0.5]), Look(theme.PERCENT)),
    ]
    table = page.add_table(["Quarter", "Day", "Surprise"], [columns])
    bars = ChartSeries("Surprise", table.column("Surprise"))
    line = bars._replace(colour=theme.AMBER, mark="line")
    page.add_charts(
        Chart("By quarter", table.labels, [bars, line]),
        Chart("By day", table.column("Day"), [line], x_format="d mmm"),
    )
    with (tmp_path / "pages.xlsx").open("wb") as stream:
        write_pages(stream, "R&D", [page])
    return tmp_path / "pages.xlsx"


def chart(book, number):
    return etree.fromstring(conformance.parts(book)[f"xl/charts/chart{number}.xml"])


def saved(root, path):
    points = root.find(path).iterfind(".//{*}pt")
    return {int(point.get("idx")): point.findtext("{*}v") for point in points}


def test_a_chart_refers_to_its_cells_and_saves_their_values(book):
    conformance.check(book)
    by_quarter, by_day = chart(book, 1), chart(book, 2)
    assert by_quarter.findtext(".//{*}barChart//{*}val//{*}f") == "'O''Hara & Co'!$C$3:$C$5"
    assert saved(by_quarter, ".//{*}lineChart//{*}val") == {0: "0.25", 2: "-0.5"}
    assert saved(by_quarter, ".//{*}cat") == {0: "Q1", 1: "Q2", 2: "Q3"}
    assert [each.get("val") for each in by_quarter.iterfind(".//{*}ser/{*}idx")] == ["0", "1"]
    assert saved(by_day, ".//{*}xVal") == {0: "46023", 1: "46033", 2: "46082"}


def test_a_paragraph_runs_across_the_page_and_is_as_tall_as_its_lines(book):
    sheet = openpyxl.load_workbook(book).active
    assert (str(sheet.merged_cells), sheet["A1"].data_type) == ("A1:D1", "s")
    assert 4 * 14 < sheet.row_dimensions[1].height < 6 * 14


def test_a_row_of_a_long_table_grows_to_hold_its_text(tmp_path):
    page = table_page("Names", {"subject": Labels.of(["Short", "A long name " * 5, "Short"])})
    with (tmp_path / "table.xlsx").open("wb") as stream:
        write_pages(stream, "Table", [page])
    rows = openpyxl.load_workbook(tmp_path / "table.xlsx").active.row_dimensions
    assert [rows[row].height for row in (2, 3, 4)] == [None, 32.3, None]


def test_printing_is_set_up(book):
    margins = etree.fromstring(conformance.parts(book)["xl/worksheets/sheet1.xml"])
    assert margins.findtext(".//{*}oddFooter").startswith("&LR&&D&C")
    assert len(margins.findtext(".//{*}oddHeader")) <= 255


@pytest.mark.validator
def test_microsofts_validator_accepts_it(book):
    assert validator.errors(book) == []


@given(st.lists(st.floats() | st.floats(-1e6, 1e6), max_size=20))
def test_numbers_are_rounded_to_15_digits_as_their_text_would_be(numbers):
    powers = 10.0 ** np.arange(-10, 17)
    halves = (np.random.default_rng(1).integers(10**14, 10**15, (20, 1)) + 0.5) / powers
    edges = [powers, np.nextafter(powers, 0), powers * (1 - 6e-16), powers * (1 - 3e-15)]
    given_numbers = np.concatenate([numbers, *edges, *halves])
    expected = [float(f"{each:.15g}") for each in given_numbers]
    np.testing.assert_array_equal(all_typed(given_numbers), expected)
