from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchored import PanelError
from anchored.base.columns import Labels
from anchored.panel.known.as_of import resolve_as_of
from anchored.panel.parse.cells import CellError, Cells
from anchored.panel.parse.dates import parse_dates
from anchored.panel.parse.names import parse_subjects
from anchored.panel.parse.numbers import parse_numbers
from anchored.panel.parse.period_columns import PeriodRules, combine_periods, parse_period_labels
from anchored.panel.parse.period_places import period_position
from anchored.panel.parse.times_of_day import parse_times_of_day


def numbers(*cells, **options):
    return parse_numbers(Cells.of(cells), **options).tolist()


def dates(*cells, **options):
    return parse_dates(Cells.of(cells), **options).moments.tolist()


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("(0.45)", -0.45),
        ("$1,234.50", 1234.5),
        ("($1,234.50)", -1234.5),
        ("$ (0.45)", -0.45),
        ("-$0.45", -0.45),
        ("\N{MINUS SIGN}0.45", -0.45),
        ("0.45-", -0.45),
        (" +.5 ", 0.5),
        ("1.234,5 €", 1234.5),
        ("1\N{NARROW NO-BREAK SPACE}234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567.5", 1234567.5),
        ("1,234,567", 1234567),
        ("1.234", 1.234),
        ("0,123", 0.123),
        ("1,234E+02", 123.4),
        ("7.1%", 0.071),
        ("\uff12\uff0e\uff15", 2.5),
        (Decimal("0.714527"), 0.714527),
        (np.float32(0.45), 0.45),
    ],
)
def test_numbers_as_people_write_them(cell, number):
    assert numbers(cell) == [number]


@pytest.mark.parametrize("cell", [None, "", " ", "#N/A", "#N/A N/A", "NA", "n/a", "-"])
def test_no_data_is_missing_and_never_zero(cell):
    assert np.isnan(numbers(1.0, cell)[1])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("#N/A Requesting Data...", "still loading"),
        ("#N/A Daily Capacity", "not a number"),
        ("#REF!", "the error #REF!"),
        ("#SPILL!", "the error #SPILL!"),
        ("#####", "Widen the column"),
        ("1,234", 'decimal="point"'),
        (float("inf"), "not a usable number"),
        ("1e999", "not a usable number"),
        *((cell, "not a number") for cell in (True, "abc", "inf", "1.2X", "--1", "(-1)", "1_0")),
        *((cell, "not a number") for cell in ("1,23,4", "1 2", date(2025, 1, 2), "9" * 300)),
    ],
    ids=lambda each: str(each)[:20],
)
def test_other_cells_stop_at_their_position(cell, message):
    with pytest.raises(CellError, match=message) as caught:
        numbers(1.0, None, cell)
    assert caught.value.position == 2


def test_the_column_settles_its_decimal_mark():
    assert numbers("1,234", "0.5") == [1234, 0.5]
    assert numbers("1,234", "1.234", "0,5") == [1.234, 1234, 0.5]
    assert numbers("1,234", decimal="comma") == [1.234]
    with pytest.raises(CellError, match="could have a decimal point or a decimal comma"):
        numbers("1.234", usual=None)
    with pytest.raises(CellError, match=r"'1,5' has a decimal comma, but '1\.5'"):
        numbers("1.5", "1,5")


@given(st.floats(-1e100, 1e100))
def test_every_float_reads_back_exactly(number):
    assert numbers(repr(number)) == [number]


@pytest.mark.parametrize(
    "cell",
    [
        *(date(2025, 4, 15), np.datetime64("2025-04-15T00:00:00.000000999"), 45762, 20250415),
        *("45762", "20250415", "2025-04-15", "2025/4/15", "15-Apr-2025", "15-APR-25", "15Apr2025"),
        *("4/15/2025", "4/15/25", "15/04/2025", "15.04.2025", "Tuesday, April 15, 2025"),
        *("15th April 2025", "4/15/2025 12:00:00 AM", "2025年4月15日"),
    ],
    ids=str,
)
def test_dates_as_people_write_them(cell):
    assert dates(cell) == [datetime(2025, 4, 15)]


@pytest.mark.parametrize(
    "cell",
    [45762.6875, 45762.68749999999, "45762,6875", "4/15/2025 4:30 PM", "20250415T163000"],
)
def test_times_as_people_write_them(cell):
    assert dates(cell) == [datetime(2025, 4, 15, 16, 30)]


def test_serials_follow_the_workbooks_epoch():
    assert dates(44300, date1904=True) == [datetime(2025, 4, 15)]


def test_day_and_month_are_told_apart_only_by_proof():
    assert dates("03/04/2025", "13/04/2025")[0] == datetime(2025, 4, 3)
    assert dates("03/04/2025", "04/13/2025")[0] == datetime(2025, 3, 4)
    assert dates("03/04/2025", date_order="mdy") == [datetime(2025, 3, 4)]
    assert dates("04/04/2025") == [datetime(2025, 4, 4)]
    with pytest.raises(CellError, match="date_order="):
        dates("03/04/2025", "2025-04-15")
    with pytest.raises(CellError, match="different orders"):
        dates("13/04/2025", "04/13/2025")


@pytest.mark.parametrize(
    "cell",
    ["2025-02-29", "2025-13-01", "2025-04", "2025-04-15 24:30", "1-Foo-25", 2025, 1.7e9, True],
)
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(CellError, match="is not a date"):
        dates(cell)


@given(st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2069, 1, 1)), min_size=1))
def test_dates_read_back_as_python_printed_them(moments):
    for form in ("%Y-%m-%dT%H:%M:%S.%f", "%d-%b-%y %I:%M:%S.%f %p", "%d.%m.%Y %H:%M:%S,%f"):
        assert dates(*(each.strftime(form) for each in moments), date_order="dmy") == moments


SPELLINGS = {
    "2025Q1": "1Q25|Q1 2025|Q1-25|FY2025Q1|2025/1F|1QFY-2025|q1'25|Q1 FY25|FQ1 2025|1Q25E|2025-Q1",
    "2025H2": "2H25|H2 2025|FY2025H2|2HFY25",
    "2025": "2025|FY25|FY 2025|FY-2025|2025E|2025FY",
    "1999Q4": "4Q99",
    "CY2025Q1": "CY2025Q1|1QCY25|2025/1C|CQ1 2025",
    "CY2025": "CY25",
    "2025-03-31": "2025-03-31|2025-03-31 00:00:00|45747",
    "2012-10": "2012-10",
    "2024-03": "MAR24|Mar-24|March 2024|202403|03/2024|2024-03|2024 Mar",
    "H3 2025": "H3 2025",
}


@pytest.mark.parametrize(("label", "spellings"), SPELLINGS.items())
def test_each_period_has_one_label(label, spellings):
    assert set(parse_periods(Cells.of(spellings.split("|"))).tolist()) == {label}


@pytest.mark.parametrize("label", ["FY1", "FQ1", "NTM", "fy+2", "FY0", "1FQ", "LTM", "Next Qtr"])
def test_a_rolling_period_is_refused(label):
    with pytest.raises(CellError, match="rolling period"):
        parse_periods(Cells.of([label]))


def test_a_column_of_years_completes_bare_quarters():
    periods, years = Cells.of(["Q1", 2, "FY", "3Q23"]), Cells.of([2024, 2025, 2025, 2025])
    assert parse_periods(periods, years).tolist() == ["2024Q1", "2025Q2", "2025", "2023Q3"]


def parse_periods(cells, years=None):
    none = Labels.repeat("", len(cells))
    label, year = parse_period_labels(cells), years.as_text() if years else none
    return combine_periods(PeriodRules(), label, year, none, none).labels


def test_periods_know_where_they_end():
    assert period_position("2025H1")[:3] == ("H", 6, 2025 * 12 + 5)
    assert period_position("2012-10")[:3] == ("date", None, 2012 * 12 + 9)
    assert period_position("Holiday") is None


def test_as_of_takes_the_panels_forms_and_never_guesses():
    assert resolve_as_of("15-Apr-2025") == resolve_as_of(45762) == datetime(2025, 4, 15)
    assert resolve_as_of("2025-04-15T23:00-05:00").isoformat() == "2025-04-15T23:00:00-05:00"
    with pytest.raises(PanelError, match=r"as_of: .*day-first or month-first\. Write it as"):
        resolve_as_of("03/04/2025")


FRAGMENTS = [*"0129,.-/:+()$%eETZQH '\n\0\ud800²\u0663é", "2025", "04", "Apr", "PM", "FY", "#N/A"]
any_cell = st.one_of(
    st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join),
    st.from_regex(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}( [0-9:]{1,8}(Z|[-+][0-9]{2})?)?"),
    *(st.text(), st.floats(), st.integers(), st.decimals(), st.datetimes(), st.binary(), st.none()),
)


@settings(max_examples=400)
@given(st.lists(any_cell, min_size=1, max_size=3))
def test_any_cells_give_a_result_or_our_own_error(cells):
    for parse in (parse_numbers, parse_times_of_day, parse_periods, parse_subjects):
        with suppress(CellError):
            assert len(parse(Cells.of(cells))) == len(cells)
    with suppress(CellError):
        assert len(dates(*cells)) == len(cells)
    with suppress(PanelError):
        assert isinstance(resolve_as_of(cells[0]), datetime)
