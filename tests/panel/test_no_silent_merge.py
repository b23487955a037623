"""What a file holds is used, or stops the run. It is never misread in silence."""

from datetime import datetime
from io import StringIO

import openpyxl
import pandas as pd
import pytest
from openpyxl.workbook.defined_name import DefinedName

from anchored import PanelError, publish_anchored, read_panel
from anchored.panel.model import Origin
from anchored.panel.sources.grid import RangeGrid
from tests.support.panels import LONG_HEADER, ROUND

AS_OF = "2026-04-15"
TWO_ROWS = (
    "ticker,source,date,value,{}\nA,consensus,2026-04-01,2.2,{}\nA,consensus,2026-04-02,2.9,{}\n"
)


@pytest.fixture(params=["csv", "parquet", "frame", "range"])
def table(request, tmp_path):
    """The same text, as each kind of source."""

    def make(text):
        frame = pd.read_csv(StringIO(text))
        if request.param == "csv":
            (tmp_path / "a.csv").write_text(text, "utf-8")
        elif request.param == "parquet":
            frame.to_parquet(tmp_path / "a.parquet")
        elif request.param == "range":
            return RangeGrid([list(frame), *frame.astype(object).to_numpy().tolist()], Origin("R"))
        return frame if request.param == "frame" else tmp_path / f"a.{request.param}"

    return make


def published(source, **options):
    return publish_anchored(read_panel(source, **options), AS_OF, ROUND)


@pytest.mark.parametrize(
    ("header", "one", "other", "name"),
    [
        ("fp", "2026Q1", "2026Q2", "period"),
        ("x", 2026, 2027, "period"),
        ("x", "2026-03-31", "2026-06-30", "period_end"),
        ("x", "QTR", "ANN", "period_length"),
        ("x", "EPS", "Sales", "metric"),
        ("note", "GAAP", "non-GAAP", "basis"),
        ("x", "USD", "EUR", "currency"),
        ("x", "NYSE", "LSE", "apart"),
        ("case", "Bull", "Bear", "apart"),
        ("analyst", "B1", "B2", "analyst"),
        ("broker", 7, 8, "analyst"),
    ],
)
def test_a_column_that_splits_a_series_stops_and_names_two_ways_on(table, header, one, other, name):
    source = table(TWO_ROWS.format(header, one, other))
    with pytest.raises(PanelError, match=f'columns={{"{name}": "{header}"}}.*ignore="{header}"'):
        read_panel(source, metric="eps" * (name != "metric"))
    assert published(source, ignore=header).consensus.tolist() == [2.9]
    used = published(source, columns={name: header}, metric="eps").consensus.tolist()
    assert sorted(used) == ([2.55] if name == "analyst" else [2.2, 2.9])


@pytest.mark.parametrize(
    ("header", "one", "other"),
    [
        ("note", "raised", "cut"),
        ("x", "raised after the call on Monday", "cut on weak orders in Europe"),
        ("analysts", 12, 14),
        ("price", 10.5, 11.25),
        ("loaded", "2026-04-05", "2026-04-06"),
        ("x", "NYSE", "nyse"),
    ],
)
def test_notes_and_measures_pass(table, header, one, other):
    assert published(table(TWO_ROWS.format(header, one, other))).consensus.tolist() == [2.9]


@pytest.mark.parametrize("cell", ["2023-01-19", "20230119", "19jan2023"])
def test_a_column_of_dates_beside_live_values_stops(table, cell):
    source = table(f"ticker,model,consensus,STAND\nA,1.1,1,{cell}\n")
    with pytest.raises(PanelError, match="'STAND' looks like the timestamp"):
        read_panel(source)
    assert published(source, columns={"timestamp": "STAND"}).eligibility_reason[0] == "stale_model"


def test_a_date_cell_is_told_from_a_number_by_its_format(tmp_path):
    wide = pd.DataFrame({"ticker": ["A"], "model": 1.1, "consensus": 1})
    wide.assign(x=45_000).to_excel(tmp_path / "number.xlsx", index=False)
    wide.assign(x=datetime(2023, 3, 15)).to_excel(tmp_path / "date.xlsx", index=False)
    assert len(read_panel(tmp_path / "number.xlsx")) == 2
    with pytest.raises(PanelError, match="looks like the timestamp"):
        read_panel(tmp_path / "date.xlsx")


@pytest.mark.parametrize(
    ("header", "one", "other", "periods"),
    [
        ("fiscal year,period", "2026,Annual", "2027,Annual", ["2026", "2027"]),
        ("quarter,period_end", "Q1,2026-03-31", "Q1,2027-03-31", ["2026-03-31", "2027-03-31"]),
        (
            "period,period_end",
            "Quarterly,3/31/26",
            "Quarterly,6/30/26",
            ["2026-03-31", "2026-06-30"],
        ),
        (
            "FISCALP,period end",
            "QTR,20251231",
            "ANN,20251231",
            ["2025-12-31", "year to 2025-12-31"],
        ),
        ("year,period", "2026,Spring", "2027,Spring", ["Spring 2026", "Spring 2027"]),
    ],
)
def test_a_period_in_several_columns_is_put_together(table, header, one, other, periods):
    result = published(table(TWO_ROWS.format(header, one, other)))
    assert (result.period.tolist(), result.consensus.tolist()) == (periods, [2.2, 2.9])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("ticker,model,consensus,actual\nA,2.1,2,1.5\n", {}),
        ("ticker,model,consensus,actual,actual date\nA,2.1,2,1.5,\n", {}),
        ("ticker,model,consensus,actual,report date\nA,2.1,2,1.5,2026-04-10\n", {}),
        (
            "ticker,model,consensus,actual,on\nA,2.1,2,1.5,2026-04-10\n",
            {"columns": {"timestamp": "on", "actual_date": "on"}},
        ),
    ],
)
def test_a_filled_actual_means_reported(table, text, options):
    result = published(table(text), **options)
    assert (len(result), result.attrs["summary"]["already_reported"]) == (0, 1)


def test_bloombergs_missing_number_and_a_row_of_averages_are_no_values(table):
    text = "ticker,model,consensus,actual\nTotal,1,1,\nSUM,2.1,2,-2.42453626619898e-14\n"
    text += "Average,2.1,2,\nTOTAL,9,9,\n"
    assert published(table(text)).subject.tolist() == ["SUM", "Total"]


def test_a_source_without_dates_is_live_in_the_long_layout(table):
    text = "ticker,source,date,value\nA,model,,2.2\nA,consensus,2026-04-01,2\n"
    result = published(table(text))
    assert (result.eligible[0], result.attrs["summary"]["live_values"]) == (True, 1)


def test_the_summary_says_why_todays_row_was_not_read(tmp_path, anchored_cli):
    (tmp_path / "a.csv").write_text(f"ticker,model,consensus,date\nA,2.1,2,{datetime.now():%F}\n")
    assert (
        "2 values were not read"
        in anchored_cli("publish", tmp_path / "a.csv", "--as-of", "today")[2]
    )
    assert "not read" not in anchored_cli("publish", tmp_path / "a.csv")[2]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('A,model,2026-04-01,2.2,"\nA,model,2026-04-02,2.4,"', "line 2: a quote opens here"),
        ("A,model,2026-04-01,2,42", "line 2, column value: .*goes on|seems to go on"),
        ("A,model,26/03/26,2.1\nA,model,26/04/09,2.2", 'year first or last.*date_order="ymd"'),
    ],
)
def test_a_slip_in_a_csv_stops_at_its_line(tmp_path, lines, message):
    (tmp_path / "a.csv").write_text(f"ticker,source,date,value,note\n{lines}\n")
    with pytest.raises(PanelError, match=message):
        read_panel(tmp_path / "a.csv")


def test_the_year_may_come_first(table):
    text = "ticker,source,date,value\nA,model,26/03/26,2.1\nA,model,26/04/09,2.2\n"
    assert published(table(text), date_order="ymd").model_date[0] == datetime(2026, 4, 9)


@pytest.mark.parametrize("encoding", ["cp932", "cp1251"])
def test_another_encoding_is_never_garbled(tmp_path, encoding):
    name = {"cp932": "トヨタ", "cp1251": "Газпром"}[encoding]
    (tmp_path / "a.csv").write_bytes(f"ticker,model,consensus\n{name},2.1,2\n".encode(encoding))
    with pytest.raises(PanelError, match="encoding="):
        read_panel(tmp_path / "a.csv")
    assert published(tmp_path / "a.csv", encoding=encoding).subject.tolist() == [name]


def book_of(tmp_path, days, panel_range=None):
    book = openpyxl.Workbook()
    for each in [LONG_HEADER, *(["A", "eps", "1Q26", "model", day, 2] for day in days)]:
        book.active.append(each)
    if panel_range:
        book.defined_names["Anchored_Panel"] = DefinedName("Anchored_Panel", attr_text=panel_range)
    book.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


def test_dates_that_excel_half_converted_stop_and_can_be_swapped_back(tmp_path):
    path = book_of(tmp_path, ["20/03/2026", datetime(2026, 2, 4)])
    with pytest.raises(PanelError, match=r"cell E3: .*swapped the day and the month"):
        read_panel(path)
    assert published(path, date_order="dmy").model_date[0] == datetime(2026, 4, 2)
    path = book_of(tmp_path, ["20/03/2026", datetime(2026, 3, 25)])
    assert published(path).model_date[0] == datetime(2026, 3, 25)


def test_rows_just_below_the_named_range_stop_the_run(tmp_path):
    path = book_of(tmp_path, [datetime(2026, 4, 1), datetime(2026, 4, 2)], "Sheet!$A$1:$F$2")
    with pytest.raises(PanelError, match="row 3 looks like more data"):
        read_panel(path)
