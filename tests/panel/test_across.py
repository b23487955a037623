"""Analysts' models. Every workbook here is invented."""

import csv
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.across.read import across_tables
from anchored.panel.layouts.across.subject import subject_in_name
from anchored.panel.parse.names import SOURCE_NAMES
from anchored.panel.parse.units import stated_currency, stated_scale
from anchored.panel.sources.calamine import calamine_grids

QUARTERS = ["Q124", "Q224", "Q324", "Q424"]
PERIODS = ["2024Q1", "2024Q2", "2024Q3", "2024Q4"]
SALES = [1203.4, 1311.7, 1422.9, 1534.2]
EPS = [0.51, 0.62, 0.73, 0.84]
OTHER_EPS = [0.61, 0.72, 0.83, 0.94]
ENDS = [date(2024, 3, 31), date(2024, 6, 30), date(2024, 9, 30), date(2024, 12, 31)]


class Formula(NamedTuple):
    value: object


class Shown(NamedTuple):
    value: object
    # A code, or the number of one of Excel's built-in formats.
    number_format: str | int


def write(path, sheets, saved=datetime(2024, 8, 15)):
    with xlsxwriter.Workbook(path, {"default_date_format": "m/d/yyyy"}) as book:
        book.set_properties({"created": saved})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if isinstance(cell, Formula):
                        sheet.write_formula(row, column, "=A1", None, cell.value)
                    elif isinstance(cell, Shown):
                        style = book.add_format({"num_format": cell.number_format})
                        sheet.write(row, column, cell.value, style)
                    else:
                        sheet.write(row, column, cell)
    return path


class Model(NamedTuple):
    figures: list
    layout: str
    assumed: tuple
    unread: tuple


def read_model(path, **options):
    """Its figures as named rows, or None where it is no model."""
    tables = across_tables(path, ReadOptions(**options), None)
    if not tables:
        return None
    figures = []
    for table in tables:
        columns = {n: getattr(table, n) for n in ("subject", "metric", "period", "value", "row")}
        frame = pd.DataFrame({n: each.tolist() for n, each in (columns | table.further).items()})
        sources = [SOURCE_NAMES[each] for each in table.source]
        figures += frame.assign(source=sources, sheet=table.origin.sheet).itertuples()
    reading = tables[0].reading
    return Model(figures, reading.layout, reading.assumed, reading.unread)


@pytest.fixture
def read(tmp_path):
    def read_rows(rows, saved=datetime(2024, 8, 15), **options):
        sheets = rows if isinstance(rows, dict) else {"Model": rows}
        return read_model(write(tmp_path / "ACME.xlsx", sheets, saved), **options)

    return read_rows


def values(reading, metric, basis=""):
    name = f"{metric} ({basis})" if basis else metric
    return {each.period: each.value for each in reading.figures if each.metric == name}


def actuals(reading):
    return {each.period for each in reading.figures if each.source == "actual"}


def period_ends(reading):
    return [each.period_end.date() for each in reading.figures if each.metric == "eps"]


def quarters_to(days):
    return [f"quarter to {day}" for day in days]


def by_period(figures):
    return dict(zip(PERIODS, figures, strict=True))


def simple(*more, header=QUARTERS):
    return [[None, *header], ["Revenue", *SALES], ["EPS", *EPS], *more]


def statement(header, sales, typed):
    """An income statement whose first `typed` columns are results, and the rest projections."""

    def line(label, share, is_input=True):
        figures = [round(each * share, 2) for each in sales]
        cells = [e if is_input and at < typed else Formula(e) for at, e in enumerate(figures)]
        return [label, *cells]

    return [
        [None, *header],
        line("Revenue", 1),
        line("COGS", 0.613),
        line("Gross profit", 0.387, is_input=False),
        line("SG&A", 0.171),
        line("Taxes", 0.043),
        line("Net income", 0.173, is_input=False),
        ["EPS", *(Formula(round(each * 0.173, 2) / 400) for each in sales)],
        ["Shares", *[400] * len(sales)],
    ]


# Headers


@pytest.mark.parametrize(
    "header",
    [
        [["Q124", "Q224", "Q324", "Q424"]],
        [["FQ124", "FQ224", "FQ324", "FQ424"]],
        [["1Q24A", "2Q24A", "3Q24E", "4Q24E"]],
        [["Q1'24", "Q2'24 (1)", "Q3'24*", "Q4'24 Est."]],
        [["Q1 FY2024", "Q2 FY2024", "Q3 FY2024F", "Q4 FY2024P"]],
        [["1Q24 (Mar)", "2Q24 (Jun)", "3Q24 (Sep)", "4Q24 (Dec)"]],
        [["Q1 2024\nActual", "Q2 2024\nActual", "Q3 2024\nForecast", "Q4 2024\nForecast"]],
        [["1QA 24", "2QA 24", "3QE 24", "4QE 24"]],
        [[2024, 2024, 2024, 2024], ["Q1", "Q2", "Q3", "Q4"]],
        [[2024], ["Q1", "Q2", "Q3", "Q4"]],
        [[None, "FY2024E"], ["1QA", "2QA", "3QE", "4QE"]],
        [["Fiscal 2024"], [], ["Q1", "Q2", "Q3", "Q4"]],
        [["Q1", "Q2", "Q3", "Q4"], [2024, 2024, 2024, 2024]],
        [["Mar", "Jun", "Sep", "Dec"], QUARTERS],
        [ENDS, QUARTERS],
        [QUARTERS, [91, 91, 92, 92], ENDS],
        [QUARTERS, ENDS, [date(2024, 4, 26), date(2024, 7, 26)]],
        [[2023, 2023, 2023, 2024], QUARTERS],
    ],
    ids=str,
)
def test_quarters_are_read_however_they_are_headed(read, header):
    reading = read([*([None, *row] for row in header), ["Revenue", *SALES], ["EPS", *EPS]])
    assert values(reading, "revenue") == by_period(SALES)
    assert values(reading, "eps") == by_period(EPS)


@pytest.mark.parametrize(
    "header",
    [
        [2022, 2023, 2024, 2025],
        ["FY22", "FY23", "FY24E", "FY25E"],
        ["2022A", "2023A", "2024F", "2025P"],
        ["22A", "23A", "24E", "25E"],
        ["FY21/22", "FY22/23", "2023-24E", "2024/25E"],
        [2022, 2023, "2024E", "2025E"],
    ],
    ids=str,
)
def test_years_are_read_however_they_are_headed(read, header):
    assert list(values(read(simple(header=header)), "eps")) == ["2022", "2023", "2024", "2025"]


@pytest.mark.parametrize(
    "header",
    [
        ENDS,
        ["Mar-24", "Jun-24", "Sep-24E", "Dec-24E"],
        ["3/31/2024", "6/30/2024", "9/30/2024", "12/31/2024"],
        [45382, 45473, 45565, 45657],
        ["31.03.24", "30.06.24", "30.09.24", "31.12.24"],
        [Shown(each.replace(day=1), "mmm-yy") for each in ENDS],
        [Shown(each.replace(day=1), 17) for each in ENDS],
    ],
    ids=str,
)
def test_dates_alone_give_each_period_its_end_and_length(read, header):
    assert list(values(read(simple(header=header)), "eps")) == quarters_to(ENDS)


def test_a_year_and_its_last_quarter_share_a_date_and_stay_apart(read):
    rows = [[None, date(2023, 12, 31), *ENDS, ENDS[-1]], ["EPS", 2.1, *EPS, 2.7]]
    found = values(read(rows), "eps")
    assert found["year to 2023-12-31"] == 2.1
    assert (found["quarter to 2024-12-31"], found["year to 2024-12-31"]) == (0.84, 2.7)


def test_a_lone_year_before_dated_quarters_is_no_quarter(read):
    reading = read([[None, date(2023, 12, 31), *ENDS], ["Revenue", 4801.5, *SALES]])
    assert list(values(reading, "revenue").values()) == SALES


def test_a_trailing_year_does_not_turn_the_next_year_into_a_half(read):
    days = [date(2022, 12, 31), date(2023, 12, 31), ENDS[1], ENDS[3]]
    rows = [[None, "FY 2022", "FY 2023", "Last 12M", "FY 2024 Est"], ["12 Months Ending", *days]]
    assert values(read([*rows, ["EPS", *EPS]]), "eps") == {"2022": 0.51, "2023": 0.62, "2024": 0.84}


def test_dates_in_a_title_are_not_the_periods(read):
    title = ["Last year", None, date(2022, 12, 31), None, date(2023, 12, 31)]
    assert list(values(read([title, *simple(header=ENDS)]), "eps")) == quarters_to(ENDS)


def test_a_caption_tells_quarters_a_year_apart_from_years(read):
    days = [date(2023, 9, 30), date(2024, 9, 30)]
    captions = [None, "Three months ended", None, "Nine months ended"]
    reading = read([captions, [None, *days, *days], ["EPS", 0.5, 0.6, 1.4, 1.7]])
    assert values(reading, "eps") == {"quarter to 2023-09-30": 0.5, "quarter to 2024-09-30": 0.6}


def test_years_between_the_quarters_and_under_a_merged_year(read):
    parts = ["Q3", "Q4", "FY", "Q1", "Q2", "H1", "9M", "Total"]
    rows = [[None, 2023, None, None, 2024], [None, *parts], ["EPS", 1, 2, 7, 3, 5, 8, 12, 17]]
    assert values(read(rows), "eps") == {
        "2023Q3": 1, "2023Q4": 2, "2023": 7, "2024Q1": 3, "2024Q2": 5, "2024H1": 8, "2024": 17,
    }  # fmt: skip


def test_quarters_as_numbers_in_a_row_of_their_own(read):
    rows = [["Year", *[2024] * 4, 2025], ["Quarter", 1, 2, 3, 4, 1], ["EPS", *EPS, 0.9]]
    assert values(read(rows), "eps") == by_period(EPS) | {"2025Q1": 0.9}


def test_a_year_over_columns_that_are_not_understood_is_not_read_as_the_year(read):
    rows = [[None, 2024, None, None, 2025], [None, *["I", "II", "III"] * 2], ["EPS", *EPS, 0.9, 1]]
    with pytest.raises(PanelError, match=r"periods above Model!A3 .* were not understood"):
        read(rows)


def test_a_calendar_year_over_fiscal_quarters_yields_to_the_dates(read):
    days = [date(2023, 12, 31), *ENDS[:3]]
    rows = [[None, 2023, 2024, 2024, 2024], [None, "Q1", "Q2", "Q3", "Q4"], [None, *days]]
    assert list(values(read([*rows, ["EPS", *EPS]]), "eps")) == quarters_to(days)


def test_sales_that_look_like_years_or_dates_are_no_header(read):
    for sales in ([2010, 2036, 2051, 2052], [45_000, 45_091, 45_182, 45_273]):
        reading = read([[None, *QUARTERS], [], [], ["Revenue", *sales], ["EPS", *EPS]])
        assert values(reading, "revenue") == by_period(sales)
        assert values(reading, "eps") == by_period(EPS)


def test_a_mistyped_period_is_left_out_and_said_to_be(read):
    header = [*QUARTERS, "Q125", "Q224", "Q325", "Q425"]
    reading = read([[None, *header], ["EPS", *EPS, *OTHER_EPS]])
    assert values(reading, "eps") == by_period(EPS) | {
        "2025Q1": 0.61,
        "2025Q3": 0.83,
        "2025Q4": 0.94,
    }
    assert "Left out, since the column's period is out of order: Model!G2." in reading.assumed


def test_columns_of_other_figures_are_not_read(read):
    rows = [
        [None, None, None, None, "Prior", None, None, "Y/Y growth"],
        [None, "FY24E", "FY25E", "LTM", "FY24E", "FY25E", None, "FY24E", "FY25E"],
        ["EPS", 2.1, 2.4, 1.9, 2.0, 2.3, None, 0.1, 0.14],
    ]
    assert values(read(rows), "eps") == {"2024": 2.1, "2025": 2.4}


def test_two_columns_of_one_period_that_differ_are_both_left_out(read):
    rows = [[None, "FY23", "FY24", "FY25", "FY24", "FY25"], ["EPS", 1.9, 2.1, 2.4, 2.0, 2.3]]
    assert values(read(rows), "eps") == {"2023": 1.9}


def test_the_year_end_comes_from_the_dates_that_agree(read):
    days = [date(2024, 5, 4), date(2024, 8, 3), date(2022, 11, 2), date(2025, 2, 1)]
    # Fiscal 2024 starts in 2024, and ends in January 2025.
    ends = [date(2024, 4, 30), date(2024, 7, 31), date(2024, 10, 31), date(2025, 1, 31)]
    assert period_ends(read([[None, *days], *simple()])) == ends


def test_the_year_end_comes_from_a_note_or_from_years_that_are_headed_by_dates(read):
    ends = [date(2023, 9, 30), date(2023, 12, 31), date(2024, 3, 31), date(2024, 6, 30)]
    assert period_ends(read([["Fiscal year ends June"], *simple()])) == ends
    header = ["12 months Jun-30-2022", "12 months Jun-30-2023", "FY2024", "FY2025"]
    assert period_ends(read(simple(header=header)))[2:] == [date(2024, 6, 30), date(2025, 6, 30)]


def test_report_dates_give_no_year_end(read):
    days = [date(2024, 4, 30), date(2024, 7, 31), date(2024, 10, 31), date(2025, 1, 31)]
    assert "period_end" not in read([["Report date", *days], *simple()]).figures[0]._fields


def test_halves_that_are_labelled_as_quarters(read):
    rows = [[None, "Q223", "Q423", "Q224", "Q424", 2023], ["Revenue", 510, 530, 560, 590, 1040]]
    expected = {"2023H1": 510, "2023H2": 530, "2023": 1040, "2024H1": 560, "2024H2": 590}
    assert values(read(rows), "revenue") == expected


# Rows


@pytest.mark.parametrize(
    ("label", "basis"),
    [
        ("  Diluted EPS (1)", ""),
        ("EPS - diluted ($)", ""),
        ("E.P.S.²", ""),
        ("Net income (loss) per share, diluted", ""),
        ("Earnings per diluted share", ""),
        ("Basic and diluted net loss per common share", ""),
        ("Diluted earnings per share attributable to ACME", ""),
        ("Earnings/share", ""),
        ("Net income per share attributable to Acme Works, Inc. stockholders - diluted", ""),
        ("EPS (GAAP)", "gaap"),
        ("Reported EPS", "gaap"),
        ("Non-GAAP diluted EPS", "adjusted"),
        ("Adj. EPS", "adjusted"),
        ("Operating EPS", "adjusted"),
        ("Adjusted net income per share", "adjusted"),
    ],
)
def test_labels_of_eps(read, label, basis):
    assert values(read([[None, *QUARTERS], [label, *EPS]]), "eps", basis) == by_period(EPS)


@pytest.mark.parametrize(
    "label",
    [
        "Revenues, net",
        "Total net sales ($ mm)",
        "Turnover (£m)",
        "Net operating revenues",
        "Revenue from operations",
        "Sales revenue",
        "TOTAL REVENUE:",
    ],
)
def test_labels_of_revenue(read, label):
    assert values(read([[None, *QUARTERS], [label, *SALES]]), "revenue") == by_period(SALES)


@pytest.mark.parametrize(
    "label",
    [
        "EPS growth", "EPS y/y", "Consensus EPS", "EPS guidance", "Prior EPS", "EPS (cents)",
        "Book value per share", "Dividends per share", "FCF per share", "Cash EPS", "P/E on EPS",
        "EPS from discontinued operations", "Operating income per share", "Gross profit per share",
        "Shares for diluted EPS", "Product revenue", "Cost of sales", "Deferred revenue",
        "Other revenue", "Sales & marketing", "Revenue per share", "EV/Sales", "% of sales",
        "Gross sales", "Same-store sales", "Revenue - Segment 1", "Revenue (Europe)",
    ],
)  # fmt: skip
def test_a_row_that_only_resembles_a_metric_is_never_read(read, label):
    other = (
        ["EPS", *EPS] if "sale" in label.lower() or "rev" in label.lower() else ["Sales", *SALES]
    )
    reading = read([[None, *QUARTERS], other, [], [label, 11.5, 12.5, 13.5, 14.5]])
    assert {each.row for each in reading.figures} == {2}
    assert len(reading.unread) == 1


def test_labels_in_any_column_with_bookmarks_and_units_beside_them(read):
    rows = [
        [None, None, None, None, *QUARTERS],
        ["x", "Total revenue", None, "€m", *SALES],
        [None, None, "Diluted EPS", "€", *EPS],
    ]
    reading = read(rows)
    assert (reading.figures[0].scale, reading.figures[0].currency) == (1e6, "EUR")
    assert [(e.sheet, e.row, e.column) for e in reading.figures if e.period == "2024Q2"] == [
        ("Model", 2, 6),
        ("Model", 3, 6),
    ]


def test_diluted_outranks_basic_under_a_heading(read):
    rows = [
        [None, *QUARTERS],
        ["Revenue:"],
        ["Products", 1, 2, 3, 4],
        ["Total", *SALES],
        ["Earnings per share:"],
        ["Basic", *OTHER_EPS],
        ["Diluted", *EPS],
        ["Shares used in earnings per share:"],
        ["Basic", 390, 390, 390, 390],
        ["Diluted", 400, 400, 400, 400],
    ]
    reading = read(rows)
    assert values(reading, "eps") == by_period(EPS)
    assert values(reading, "revenue") == by_period(SALES)


def test_two_bases_are_both_given_and_never_merge(read):
    for more in ([["Adjusted EPS", *OTHER_EPS]], [[], ["Non-GAAP"], ["EPS", *OTHER_EPS]]):
        reading = read(simple(*more))
        assert values(reading, "eps", "gaap") == by_period(EPS)
        assert values(reading, "eps", "adjusted") == by_period(OTHER_EPS)
        assert not values(reading, "eps")


@pytest.mark.parametrize("heading", ["Consensus", "Guidance (midpoint)", "Prior estimates", "Y/Y"])
def test_a_second_block_under_a_heading_is_not_the_model(read, heading):
    block = [[heading], ["Revenue", *(each + 9 for each in SALES)], ["EPS", *OTHER_EPS], []]
    for rows in (simple([], *block), [[None, *QUARTERS], *block, *simple()[1:]]):
        reading = read(rows)
        assert values(reading, "revenue") == by_period(SALES)
        assert values(reading, "eps") == by_period(EPS)


def test_consensus_does_not_stand_in_for_an_eps_that_the_model_lacks(read):
    after_a_gap = [*simple()[:2], [], ["Consensus"], ["Revenue", *SALES], [], ["EPS", *EPS]]
    in_a_column = [[None, None, *QUARTERS], ["Model", "Revenue", *SALES]]
    in_a_column += [["Consensus", "Revenue", *SALES], [None, "EPS", *EPS]]
    for rows in (after_a_gap, in_a_column):
        assert {each.metric for each in read(rows).figures} == {"revenue"}


def test_an_empty_row_of_growth_heads_nothing(read):
    header, revenue, eps = simple()
    assert values(read([header, revenue, ["% growth"], eps]), "eps") == by_period(EPS)


@pytest.mark.parametrize("percent", ["0.0%", "0%", 9, 10])
def test_growth_under_the_same_label_is_not_the_metric(read, percent):
    percents = [Shown(each, percent) for each in (0.1, 0.2, 0.1, 0.3)]
    reading = read(simple([], ["Revenue", 0.1, 0.2, -0.1, 0.3], ["EPS", *percents]))
    assert values(reading, "revenue") == by_period(SALES)
    assert values(reading, "eps") == by_period(EPS)


def test_the_total_outranks_segments_and_parts(read):
    part, segment = [each - 40 for each in SALES], [each / 2 for each in SALES]
    rows = [[None, *QUARTERS], ["Europe"], ["Revenue", *segment], [], ["Net sales", *part]]
    rows += [["Fees", 40, 40, 40, 40], *simple()[1:], [], ["Asia"], ["Revenue", *segment]]
    assert values(read(rows), "revenue") == by_period(SALES)


def test_a_total_outranks_its_parts_below_it(read):
    part = ["Operating revenue", *(each - 40 for each in SALES)]
    rows = [[None, *QUARTERS], ["Total revenue", *SALES], part, ["EPS", *EPS]]
    assert values(read(rows), "revenue") == by_period(SALES)


def test_rivals_are_listed_with_the_line_that_picks_one(read):
    rows = simple([], ["EPS", *OTHER_EPS])
    reading = read(rows)
    assert not values(reading, "eps")
    assert list(reading.unread) == [
        "EPS was not read. It may be at Model!A3 ('EPS') or Model!A5 ('EPS'). To pick a row, "
        'give its label\'s cell in the desk file: cells = { eps = "Model!A3" }'
    ]
    assert values(read(rows, cells={"eps": "Model!A5"}), "eps") == by_period(OTHER_EPS)


def test_gross_and_net_revenue_are_rivals(read):
    rows = [[None, *QUARTERS], ["Revenue", *SALES], ["Net revenue", 301, 322, 343, 364]]
    with pytest.raises(PanelError, match=r"Model!A2 \('Revenue'\) or Model!A3 \('Net revenue'\)"):
        read(rows)


@pytest.mark.parametrize("label", ["Total", "Total Wonderland revenue"])
def test_a_part_is_not_taken_for_a_total_with_an_unusual_label(read, label):
    part = ["Net sales", *(each - 40 for each in SALES)]
    reading = read([[None, *QUARTERS], part, ["Fees", *[40] * 4], [label, *SALES], ["EPS", *EPS]])
    assert not values(reading, "revenue")
    assert "Model!A2 ('Net sales') or Model!A4" in reading.unread[0]


def test_basic_eps_does_not_stand_in_for_a_diluted_one_with_an_unusual_label(read):
    rows = [*simple()[:2], ["Basic EPS", *OTHER_EPS], ["Diluted EPS, two-class", *EPS]]
    assert not values(read(rows), "eps")


def test_any_row_can_be_picked_as_any_metric(read):
    reading = read(simple(["EBITDA", 201, 222, 243, 264]), cells={"ebitda": "'Model'!$A$4"})
    assert values(reading, "ebitda") == by_period([201, 222, 243, 264])
    assert values(reading, "eps") == by_period(EPS)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("Other!A3", "has no sheet 'Other'"),
        ("Model!A1", "no row of periods"),
        ("Model!eps", "does not name one cell"),
    ],
)
def test_a_bad_pick_is_named(read, cell, message):
    with pytest.raises(PanelError, match=message):
        read(simple(), cells={"eps": cell})


def test_an_unusual_label_passes_only_where_it_is_profit_over_shares(read):
    rows = statement(QUARTERS, SALES, typed=2)
    rows[7][0] = "EPS (Wonderland)"
    assert values(read(rows), "eps")["2024Q1"] == pytest.approx(208.19 / 400)
    rows[7][1:] = OTHER_EPS
    assert not values(read(rows), "eps")


def test_a_side_table_does_not_take_the_periods_above_it(read):
    top = [[None, *QUARTERS], ["Revenue", *SALES], [], [], []]
    assert not values(read([*top, ["Price target"], ["EPS", 3.2]]), "eps")
    assert not values(read([*top, [None, "Low", "Base", "High"], ["EPS", 2, 3, 4]]), "eps")


def test_a_block_of_years_joins_the_quarters_but_for_a_partial_sum(read):
    rows = [
        [None, *QUARTERS],
        ["Revenue", *SALES],
        ["EPS", *EPS[:3]],
        [],
        [None, "FY2023", "FY2024"],
        ["Revenue", 4801.5, Formula(5472.2)],
        ["EPS", 2.1, Formula(1.86)],
    ]
    reading = read(rows)
    assert values(reading, "revenue") == by_period(SALES) | {"2023": 4801.5, "2024": 5472.2}
    assert "2024" not in values(reading, "eps")


@pytest.mark.parametrize("year", [5472.2, Formula(5472.2)])
def test_a_last_quarter_that_is_the_year_less_empty_quarters_is_left_out(read, year):
    rows = [
        [None, *QUARTERS, "Q125", 2024],
        ["Revenue", SALES[0], None, None, Formula(4268.8), 1601, year],
    ]
    assert "2024Q4" not in values(read(rows), "revenue")


def test_placeholders_errors_and_side_calculations_are_no_figures(read):
    rows = [
        [None, *range(2021, 2030)],
        ["Revenue", Formula(0.07), *SALES[:3], Formula(0), "-", None, "Discount", 8],
        ["EPS", None, 0.5, 0, 0.7, Formula("#DIV/0!"), Formula(0), 0, "NPV", 512],
    ]
    reading = read(rows)
    assert list(values(reading, "revenue")) == ["2022", "2023", "2024"]
    assert values(reading, "eps") == {"2022": 0.5, "2023": 0, "2024": 0.7}


def test_eps_needs_costs_but_no_revenue(read):
    rows = statement(QUARTERS, SALES, typed=2)
    rows[1][3] = None
    for row in rows[1:5]:
        row[4] = None
    assert list(values(read(rows), "eps")) == PERIODS[:3]


def test_formulas_without_saved_values_stop_the_reading(read):
    with pytest.raises(PanelError, match="recalculate and save"):
        read([[None, *QUARTERS], ["Revenue", *SALES], ["EPS", 0.5, 0.6, Formula(0), Formula(0)]])


@pytest.mark.parametrize("below", [[["EPS", *EPS]], []])
@pytest.mark.parametrize("part", [SALES, [Formula(0)] * 4])
def test_a_total_without_saved_values_stops_the_reading_beside_a_rival(read, part, below):
    rows = [[None, *QUARTERS], ["Revenue", *part], ["Total revenue", *[Formula(0)] * 4], *below]
    with pytest.raises(PanelError, match=r"Model!A3 .* recalculate and save"):
        read(rows)


def test_an_empty_model_says_so(read):
    with pytest.raises(PanelError, match=r"EPS row at Model!A3 \('EPS'\) has no figures"):
        read([[None, *QUARTERS], ["Revenue"], ["EPS"]])


# Sheets and files


def test_the_model_outranks_summaries_and_others_figures(read):
    other = [[None, *QUARTERS], ["Revenue", 9, 9, 9, 9], ["EPS", *OTHER_EPS]]
    for name in ("Model", "ACME"):
        reading = read({"Main": other, "Consensus": other, name: simple(), "Model (old)": other})
        assert {each.sheet for each in reading.figures} == {name}
    assert values(read({"Model": simple(), "Main": other}, sheet="main"), "eps")["2024Q1"] == 0.61


def test_a_sheet_of_years_joins_a_sheet_of_quarters_in_the_same_unit(read):
    years = [[None, 2022, 2023], ["Revenue", 4_400_000, 4_800_000], ["EPS", 1.9, 2.1]]
    reading = read({"Annual": years, "Quarterly": simple()})
    assert values(reading, "eps") == by_period(EPS) | {"2022": 1.9, "2023": 2.1}
    assert not values(reading, "revenue")


def test_sheets_that_disagree_are_rivals(read):
    other = [[None, *QUARTERS], ["Revenue", *SALES], ["EPS", *OTHER_EPS]]
    assert "One!A3 ('EPS') or Two!A3 ('EPS')" in read({"One": simple(), "Two": other}).unread[0]


def test_a_products_sheet_does_not_stand_in_for_the_companys_revenue(read):
    drug = [[None, 2024, 2025, 2026], ["Revenue", 120, 480, 910]]
    reading = read({"Model": [[None, *QUARTERS], ["Revenue"], ["EPS", *EPS]], "Zorbex": drug})
    assert not values(reading, "revenue")
    with pytest.raises(PanelError, match="Zorbex!A2"):
        read({"Main": [["Price", 12]], "Zorbex": drug})


def test_a_table_with_periods_down_is_not_this_shape(read):
    for periods in (QUARTERS, ENDS * 2):
        rows = [["ACME", "EPS", each, date(2023, 12, 31), 0.5] for each in periods]
        assert (
            read([["ticker", "metric", "period", "date", "value"], *rows, ["ACME", "EPS"]]) is None
        )


def test_a_table_of_several_tickers_is_not_read_as_one(read):
    rows = [["Ticker", "Metric", *QUARTERS], ["ACME", "EPS", *EPS], ["BOLT", "Revenue", *SALES]]
    assert not values(read(rows), "revenue")


@pytest.mark.parametrize(
    ("delimiter", "sales", "eps"),
    [
        (",", ["1,203.4", "$1,311"], ["0.51", "(0.62)"]),
        (";", ["1.203,4", "1.311"], ["0,51", "-0,62"]),
    ],
)
def test_a_csv_file(tmp_path, delimiter, sales, eps):
    rows = [["Acme, in USD millions"], ["", "1Q24A", "2Q24E"], ["Revenue", *sales], ["EPS", *eps]]
    with (tmp_path / "ACME.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([*rows, ["Revenue", "5%", "7%"]])
    reading = read_model(tmp_path / "ACME.csv")
    assert [each.value for each in reading.figures] == [1203.4, 1311, 0.51, -0.62]
    assert (actuals(reading), reading.figures[0].scale, reading.unread) == ({"2024Q1"}, 1e6, ())


def test_a_title_gives_the_ticker_where_the_files_name_has_none(tmp_path):
    sheets = {"Model": [["Acme Works (NYSE: ACM)"], *simple()]}
    for name, subject in {"Acme model": "ACM", "Model": "ACM", "ACME": "ACME"}.items():
        assert read_model(write(tmp_path / f"{name}.xlsx", sheets)).figures[0].subject == subject
    with pytest.raises(PanelError, match="no ticker in its name"):
        read_model(write(tmp_path / "Model.xlsx", {"Model": simple()}))


def test_an_xls_file():
    path = Path(__file__).with_name("ACME model.xls")
    reading = read_model(path)
    assert (reading.figures[0].subject, period_ends(reading)) == ("ACME", ENDS)
    assert values(reading, "eps") == by_period(EPS)
    assert {(each.row, each.column) for each in reading.figures if each.value == 1203.4} == {(4, 3)}
    (grid,) = calamine_grids(path, "model")
    assert grid.head()[2] == ["", "", *QUARTERS]


def test_a_damaged_xls_file_is_named(tmp_path):
    content = Path(__file__).with_name("ACME model.xls").read_bytes()
    for length in (0, 100, 1000, len(content) // 2):
        (tmp_path / "ACME.xls").write_bytes(content[:length])
        with pytest.raises(PanelError, match="cannot be read as a workbook"):
            read_model(tmp_path / "ACME.xls")


def test_a_file_named_for_consensus_is_not_the_model(tmp_path):
    for name, source in {"ACME consensus": "consensus", "ACME vs consensus": "model"}.items():
        reading = read_model(write(tmp_path / f"{name}.xlsx", {"S": simple()}))
        assert {(each.subject, each.source) for each in reading.figures} == {("ACME", source)}


def test_a_vendors_sheet_is_declared_and_its_estimates_are_consensus(tmp_path):
    ends = ["12 months\nJun-30-2023A", "LTM²\n12 months\nMar-31-2024A", "12 months†\nJun-30-2024E"]
    rows = [
        ["Acme Works (LSE:ACME) > Financials > Key Stats"],
        ["In Millions of the trading currency, except per share items."],
        [],
        ["For the Fiscal Period Ending", *ends],
        ["Currency", "GBP", "GBP", "GBP"],
        [],
        ["Total Revenue", *SALES[:3]],
        ["Diluted EPS Excl. Extra Items³", *EPS[:3]],
    ]
    path = write(tmp_path / "download.xlsx", {"Key Stats": rows, "Income Statement": simple()})
    reading = read_model(path)
    first = reading.figures[0]
    assert (reading.layout, first.subject) == ("capital_iq", "LSE:ACME")
    assert (first.scale, first.currency) == (1e6, "GBP")
    assert [(e.period, e.source, e.value) for e in reading.figures[2:]] == [
        ("year to 2023-06-30", "actual", 0.51),
        ("year to 2024-06-30", "consensus", 0.73),
    ]


@pytest.mark.parametrize(
    ("stem", "subject"),
    [
        ("$ACME", "ACME"),
        ("001230 (Acme)", "001230"),
        ("1234 (AC)", "1234"),
        ("Acme Works (ACME)", "ACME"),
        ("ACME Model v3 2026-01", "ACME"),
        ("Copy of acme_model_final (2)", "ACME"),
        ("20260115 ACME", "ACME"),
        ("2026 ACME-model", "ACME"),
        ("ACME 1Q26 preview Jan 2026", "ACME"),
        ("AC LN model", "AC LN"),
        ("2020 HK Acme", "2020 HK"),
        ("ACM.B", "ACM.B"),
        ("ACME-BOLT", "ACME-BOLT"),
        ("V", "V"),
        ("Acme Operating Model V 2.0", "Acme"),
        ("NOV model", "NOV"),
        ("MAR 2026", "MAR"),
        ("Acme Works AG model", "Acme Works AG"),
        ("Financial Model v2", ""),
    ],
)
def test_the_subject_in_a_files_name(stem, subject):
    assert subject_in_name(stem) == subject


@pytest.mark.parametrize(
    ("text", "scale", "currency"),
    [
        ("$ in mm", 1e6, "$"),
        ("($000s)", 1e3, "$"),
        ("$K", 1e3, "$"),
        ("(values in $Ms)", 1e6, "$"),
        ("EURm", 1e6, "EUR"),
        ("C$ millions", 1e6, "CAD"),
        ("$ millions (AUD)", 1e6, "AUD"),
        ("(Billion KRW)", 1e9, "KRW"),
        ("Rs crore", 1e7, "INR"),
        ("In millions, except shares in thousands", 1e6, None),
        ("(In thousands except per share data)", 1e3, None),
        ("Dollars and shares in millions", 1e6, None),
        ("$ and shares in millions", 1e6, "$"),
        ("Shares in thousands", None, None),
        ("Market cap $12.5 billion", None, None),
        ("$ACME", None, None),
        ("3M Company", None, None),
    ],
)
def test_stated_units(text, scale, currency):
    assert (stated_scale([text]), stated_currency([text], "ACME")) == (scale, currency)


def test_a_format_that_shows_millions_is_not_scaled_again(read):
    sales = [Shown(each * 1e6, "#,##0.0,,") for each in SALES]
    assert read([["$ in millions", *QUARTERS], ["Revenue", *sales]]).figures[0].scale == 1


# Results and forecasts


@pytest.mark.parametrize(
    "header",
    [
        [["1Q24A", "2Q24A", "3Q24E", "4Q24E"]],
        [["1Q24", "2Q24", "3Q24E", "4Q24E"]],
        [["1Q24A", "2Q24A", "3Q24", "4Q24"]],
        [["1Q24A", "2Q24A", "3Q24E", "4Q24A"]],
        [QUARTERS, ["A", "A", "E", "E"]],
        [["Actual", "Actual", "Estimate", "Estimate"], QUARTERS],
    ],
    ids=str,
)
def test_marks_tell_results_from_forecasts(read, header):
    reading = read([*([None, *row] for row in header), ["Revenue", *SALES], ["EPS", *EPS]])
    assert actuals(reading) == {"2024Q1", "2024Q2"}


def test_a_mark_in_a_number_format(read):
    header = [Shown(2022, '0"A"'), Shown(2023, "0\\A"), Shown(2024, '0"E"'), Shown(2025, '0"E"_)')]
    assert actuals(read(simple(header=header))) == {"2022", "2023"}


def test_a_caption_in_the_middle_of_its_columns_makes_no_actuals(read):
    assert not actuals(read([[None, None, None, "Forecast"], *simple()]))


def test_typed_statements_are_results_and_formulas_are_forecasts(read):
    assert actuals(read(statement(QUARTERS, SALES, typed=2))) == {"2024Q1", "2024Q2"}


def test_typed_figures_are_no_results_before_their_period_has_ended(read):
    rows = [[None, *ENDS], *statement(QUARTERS, SALES, typed=4)]
    assert actuals(read(rows)) == {"2024Q1", "2024Q2"}
    assert actuals(read(rows, saved=datetime(2024, 7, 10))) == {"2024Q1"}


def test_round_typed_figures_are_a_forecast(read):
    rows = statement(QUARTERS, SALES, typed=2)
    for row, figure in {1: 1400, 2: 860, 4: 240, 5: 60}.items():
        rows[row][3] = figure
    assert actuals(read(rows, saved=datetime(2024, 10, 10))) == {"2024Q1", "2024Q2"}


def test_typed_figures_alone_are_no_evidence(read):
    assert not actuals(read(simple(), saved=datetime(2026, 1, 1)))


def test_a_past_projection_is_neither_a_result_nor_open(read):
    rows = statement(["Q323", "Q423", "Q124", "Q224"], SALES, typed=4)
    for row in rows[1:7]:
        row[2] = Formula(row[2].value if isinstance(row[2], Formula) else row[2])
    reading = read(rows, saved=datetime(2025, 3, 1))
    assert set(values(reading, "eps")) == actuals(reading) == {"2023Q3", "2024Q1", "2024Q2"}


def test_a_year_is_reported_once_all_its_quarters_are(read):
    for typed, saved, is_reported in ((4, 2026, True), (3, 2026, False)):
        rows = statement([*QUARTERS, 2024], [*SALES, sum(SALES)], typed)
        assert ("2024" in actuals(read(rows, saved=datetime(saved, 1, 1)))) == is_reported


SPELLINGS = ["Q{q}{yy}", "FQ{q}{yy}", "{q}Q{yy}", "Q{q} 20{yy}", "FY{yy} Q{q}", "20{yy}-Q{q}"]
DECOYS = ["Revenue growth", "Service revenue", "Consensus EPS", "Basic EPS", "Dividends per share"]


@given(
    spelling=st.sampled_from(SPELLINGS),
    years=st.integers(1, 3),
    years_between=st.booleans(),
    newest_first=st.booleans(),
    marks=st.sampled_from(["label", "row"]),
    reported=st.integers(0, 4),
    top=st.integers(0, 6),
    left=st.integers(0, 2),
    labels=st.permutations(["Total revenue", "Diluted EPS", *DECOYS, "", "Net income"]),
)
def test_any_layout_gives_exactly_the_models_figures(
    tmp_path_factory,
    spelling,
    years,
    years_between,
    newest_first,
    marks,
    reported,
    top,
    left,
    labels,
):
    columns = [(year, quarter) for year in range(23, 23 + years) for quarter in (1, 2, 3, 4, 5)]
    columns.sort(key=lambda each: (each[1] == 5 and not years_between, each), reverse=newest_first)
    header, own_row, expected = [], [], set()
    rows = [[*[None] * left, label] for label in labels]
    for year, quarter in columns:
        mark = "A" if year == 23 and min(quarter, 4) <= reported else "E"
        written = f"FY{year}" if quarter == 5 else spelling.format(q=quarter, yy=year)
        header.append(written + mark * (marks == "label"))
        own_row.append(mark if marks == "row" else None)
        period = f"20{year}" + f"Q{quarter}" * (quarter < 5)
        for index, (label, row) in enumerate(zip(labels, rows, strict=True)):
            row.append(index * 100 + year + quarter / 8 if label else None)
            if metric := {"Total revenue": "revenue", "Diluted EPS": "eps"}.get(label):
                source = "actual" if mark == "A" else "model"
                expected.add((metric, period, source, row[-1], top + 3 + index, len(row)))
    margin = [None] * (left + 1)
    sheets = {
        "Main": [["Price", 12]],
        "Model": [*[[]] * top, margin + header, margin + own_row, *rows],
    }
    reading = read_model(write(tmp_path_factory.mktemp("m") / "ACME.xlsx", sheets))
    found = {(e.metric, e.period, e.source, e.value, e.row, e.column) for e in reading.figures}
    assert found == expected
