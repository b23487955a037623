"""One panel, saved in the ways that people save it."""

import zipfile
from contextlib import suppress
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from pandas.testing import assert_frame_equal

from anchored import PanelError, read_panel
from anchored.panel.model import Origin
from anchored.panel.sources import delimited, grid
from anchored.panel.sources.factorise import factorise
from anchored.panel.sources.grid import RangeGrid
from anchored.panel.write import write_table
from anchored.publish import publish
from anchored.xlsx import package
from tests.support.panels import AS_OF, LONG_HEADER, ROUND, long_panel, published

ROWS = [
    ["NA", "eps", "2025Q1", "model", datetime(2025, 4, 13), 2.2],
    ["NA", "eps", "2025Q1", "consensus", datetime(2025, 4, 1), 2.0],
    ["Nestlé", "eps", "2025Q1", "model", datetime(2025, 4, 2), -1.8],
    ["Nestlé", "eps", "2025Q1", "consensus", datetime(2025, 4, 3), -2.0],
]
FRAME = pd.DataFrame(ROWS, columns=LONG_HEADER)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)
AWKWARD_SUBJECTS = [
    "'=x",
    "+A1",
    "-1",
    "005930",
    "0700",
    "1E5",
    "=1+1",
    "@x",
    "MAR24",
    "NA",
    "TRUE",
]


def assert_clean(source, **options):
    result = published(read_panel(source, **options))
    assert result.subject.tolist() == ["NA", "Nestlé"]
    assert result.anchored_level.tolist() == pytest.approx([2.12, -1.88])
    assert_frame_equal(result, published(FRAME))


@pytest.fixture(params=["small", "large"])
def text_file(request, tmp_path, monkeypatch):
    """Writes a CSV, which is then read as a small file is or as a large one is."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "_ARROW_FROM_CHARACTERS", 0)

    def write(text, encoding="utf-8"):
        (tmp_path / "panel.csv").write_bytes(text.encode(encoding))
        return tmp_path / "panel.csv"

    return write


@pytest.fixture
def book_file(tmp_path):
    def write(rows, change=lambda book: None):
        book = openpyxl.Workbook()
        book.active.title = "Data"
        for row in rows:
            book.active.append(row)
        change(book)
        book.save(tmp_path / "panel.xlsx")
        return tmp_path / "panel.xlsx"

    return write


SAVED_AS = {
    "clean": CLEAN,
    "synonyms": " Ticker , KPI,Fiscal Period,SOURCE,Date,Value\n" + BODY.replace("model", "Model "),
    "title rows": 'Estimates, Q1; draft\n\n"Two\nlines"\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n"),
    "extra columns": "".join(f"x,{line},y\n" for line in CLEAN.splitlines()),
    "trailing commas": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "footer": CLEAN + "Total,,,,,0.4\nSource: our desk",
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces and quotes": CLEAN.replace(",eps", ', "eps"'),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": CLEAN.replace("\n", "\r"),
    "pasted twice": CLEAN + CLEAN,
    "respelled": CLEAN.replace("NA,", "na ,", 1).replace("é", "e\N{COMBINING ACUTE ACCENT}", 1),
    "text formula": CLEAN.replace("NA,", '"=""NA""",'),
    "local dates": FRAME.to_csv(index=False, date_format="%m/%d/%Y"),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_csv_as_people_save_it(text_file, text):
    assert_clean(text_file(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_excels_encodings(text_file, encoding):
    assert_clean(text_file(CLEAN, encoding))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "panel.csv is empty"),
        (CLEAN.replace("value", "px"), "no column 'value'. Its headers are 'subject', .*'px'"),
        (CLEAN.replace("subject,metric", "ticker,symbol"), "more than one column"),
        ("Title\n\n" + CLEAN.replace("-2.0", "abc"), "line 7, column value: 'abc' is not a number"),
        (CLEAN.replace("NA", '"N\nA"', 1).replace("-2.0", "inf"), "line 6, column value"),
        (CLEAN.replace("-1.8", "1,234.5"), "line 4: it has 7 cells"),
        (CLEAN.replace("-1.8", '"-1.8'), "line 4: a quote opens and never closes"),
        (CLEAN.replace("2025Q1,model", "model", 1), "line 2, column source: .*cell missing"),
        (CLEAN[:-22], "cut short: line 5"),
        (CLEAN.replace("2025-04-02", ""), "line 4, column timestamp: .* no date"),
        (CLEAN.replace("Nestlé", ""), "line 4, column subject: .* no ticker"),
        (CLEAN.replace("Nestlé", "#REF!"), "line 4, column subject: .*#REF!"),
        (CLEAN.replace("model", "guidance"), "line 2, column source: 'guidance'"),
        (CLEAN.replace("04-02", "04-02T00:00Z"), "line 4, column timestamp: this time has a zone"),
    ],
    ids=range(14),
)
def test_a_bad_csv_names_its_line_and_cause(text_file, text, message):
    with pytest.raises(PanelError, match=message):
        read_panel(text_file(text))


LONG_WITH = (
    "ticker,source,date,value,{}\nA,model,2025-04-10,1.1,{}\nA,consensus,2025-04-02,1.3,{}\n"
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (LONG_WITH.format("For", "1Q25", "2Q25"), "period"),
        (LONG_WITH.format("FY End", "2025-12-31", "2026-12-31"), "period_end"),
        (LONG_WITH.format("period,quarter", "2025,Q1", "2025,Q2"), "period"),
        (LONG_WITH.format("Field", "EPS", "Sales"), "metric"),
        ("ticker,model,consensus,Model date (ET)\nA,1.1,1,2025-05-20\n", "model_date"),
        ("ticker,model,consensus,Revision Date\nA,1.1,1,2025-05-20\n", "timestamp"),
    ],
    ids=range(6),
)
def test_an_unknown_column_that_would_change_the_result_stops_the_run(text_file, text, name):
    with pytest.raises(PanelError, match=f"looks like the {name}, .*columns="):
        read_panel(text_file(text))


@pytest.mark.parametrize(
    "text",
    [
        LONG_WITH.format("For", "1Q25", "1Q25"),
        LONG_WITH.format("Analysts,Data Date", "12,2025-05-20", "14,2025-05-21"),
        LONG_WITH.format("period,Horizon", "1Q25,20", "1Q25,28"),
        "ticker,model,consensus,Earnings Date\nA,1.1,1.3,2025-05-20\n",
    ],
    ids=range(4),
)
def test_any_other_unknown_column_is_passed_over(text_file, text):
    assert published(text_file(text)).consensus_gap.tolist() == pytest.approx([-0.2 / 1.3])


def test_columns_and_the_metric_can_be_named(text_file):
    path = text_file(CLEAN.replace("subject,metric", "RIC,ticker"))
    assert_clean(path, columns={"subject": "ric"}, metric="EPS")
    with pytest.raises(PanelError, match="no column 'Qtr' for period"):
        read_panel(path, columns={"subject": "ric", "period": "Qtr"})


def test_a_column_of_times_completes_the_dates(text_file):
    path = text_file("subject,source,date,time,value\nA,model,2025-04-15,4:30 PM,1\n")
    assert published(path, "2025-04-15 12:00").empty
    assert published(path, "2025-04-15 17:00").model_date[0] == datetime(2025, 4, 15, 16, 30)


def test_wide_values_are_live_until_they_have_a_date_column(text_file):
    live = published(text_file("subject,model,consensus,prior consensus\nA,2.2,2,1.6\n"))
    assert live.anchored_level.tolist() == pytest.approx([2.22])
    dated = "subject,model,consensus,prior_consensus,model_date,consensus_date\n"
    result = published(text_file(dated + "A,2.2,2,1.6,,\nB,2.2,2,1.6,2025-04-14,2025-04-15\n"))
    assert result.eligibility_reason.tolist() == ["missing_input"] * 2
    assert result.prior_consensus.isna().all()


def test_a_wide_history_is_read_point_in_time(text_file):
    rows = "A,2025-04-01,9,9,9\nA,2025-04-14,2.2,2,\nA,2025-04-15,7,7,7\n"
    result = published(text_file("subject,date,model,consensus,prior\n" + rows))
    assert result.anchored_level.tolist() == pytest.approx([2.12])


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.parquet"])
def test_a_publication_reads_back_with_its_subjects_as_text(tmp_path, name):
    reads = [("model", "2025-04-10 09:30", 1.1), ("consensus", "2025-04-10", 1 / 0.9)]
    panel = long_panel(*((subject, *read) for subject in AWKWARD_SUBJECTS for read in reads))
    write_table(publish(read_panel(panel), AS_OF, ROUND).columns, tmp_path / name)
    assert published(tmp_path / name).subject.tolist() == AWKWARD_SUBJECTS
    assert_frame_equal(published(tmp_path / name), published(panel))
    if name != "out.parquet":
        assert not any(line[0] in "=+-@" for line in (tmp_path / name).read_text().splitlines())


def to_1904(book):
    book.epoch = CALENDAR_MAC_1904


def add_notes_first(book):
    book.create_sheet("Notes", 0).append(["subject", "value"])


def name_the_range(book):
    book["Data"].append(["not", "part", "of", "the", "panel", "#REF!"])
    book["Data"].move_range("A1:F6", rows=3, cols=2)
    book.defined_names["Anchored_Panel"] = DefinedName("Anchored_Panel", attr_text="Data!$C$4:$H$8")


def make_a_table(book):
    book["Data"].append(["All", None, None, None, None, 0.4])
    book["Data"].add_table(Table(displayName="Anchored_Panel", ref="A1:F6", totalsRowCount=1))


@pytest.mark.parametrize("change", [to_1904, add_notes_first, name_the_range, make_a_table])
def test_workbooks_as_people_save_them(book_file, change):
    assert_clean(book_file([LONG_HEADER, *ROWS], change))


def test_a_padded_number_is_the_ticker_that_it_shows(book_file):
    def pad(book):
        book.active["A2"].number_format = "000000"

    rows = [["subject", "model", "consensus"], [5930, 1, 1], [700, 1, 1], [True, 1, 1]]
    assert published(book_file(rows, pad)).subject.tolist() == ["005930", "700", "TRUE"]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=1+1", "recalculate and save"), ("#DIV/0!", "#DIV/0!"), (True, "'TRUE' is not a number")],
)
def test_a_bad_cell_late_in_a_column_is_named(book_file, cell, message):
    rows = [["Title"], [], LONG_HEADER, *ROWS * 300, [*ROWS[0][:5], cell]]
    with pytest.raises(PanelError, match=f"panel.xlsx, sheet Data, cell F1204: .*{message}"):
        read_panel(book_file(rows))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda book: book.active.merge_cells("C2:C5"), "cell C3: the cell is merged"),
        (lambda book: book.active.cell(4, 1, datetime(2024, 3, 1)), "cell A4: .*into a date"),
    ],
)
def test_a_cell_that_does_not_hold_what_it_shows_is_refused(book_file, change, message):
    with pytest.raises(PanelError, match=message):
        read_panel(book_file([LONG_HEADER, *ROWS], change))


def test_excels_unicode_text_may_have_a_point_for_thousands(text_file):
    with pytest.raises(PanelError, match="decimal="):
        read_panel(text_file("subject\tmodel\tconsensus\nA\t1.010\t995\n", "utf-16"))


def test_a_nested_parquet_column_is_named(tmp_path):
    FRAME.assign(value=[[1.0]] * 4).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(PanelError, match="row 1, column value"):
        read_panel(tmp_path / "a.parquet")


def test_a_librarys_placeholder_result_is_not_a_zero(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "made.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["subject", "model", "consensus"])
        sheet.write_row(1, 0, ["A", "=1+1", 2])
    with pytest.raises(PanelError, match=r"cell B2: .*recalculate and save"):
        read_panel(tmp_path / "made.xlsx")


def test_the_sheet_is_never_guessed(book_file):
    path = book_file([LONG_HEADER, *ROWS], lambda book: book.copy_worksheet(book.active))
    with pytest.raises(PanelError, match=r"'Data', 'Data Copy'\. Choose one with sheet"):
        read_panel(path)
    with pytest.raises(PanelError, match=r"no sheet 'Dat'\. Its sheets are 'Data'"):
        read_panel(path, sheet="Dat")
    assert_clean(path, sheet="data")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"", "is empty"),
        ("a.xlsx", b"PK\x03\x04half", "cut short"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password-protected"),
        ("a.xlsx", b"subject,model", "not an xlsx workbook"),
        ("a.xls", b"", "Save it as .xlsx"),
        ("a.json", b"{", "not valid JSON"),
        ("a.csv", b"PK\x03\x04\0\0", "not a text file"),
        ("a.parquet", b"PAR1", "not a whole Parquet file"),
    ],
)
def test_an_unreadable_file_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(PanelError, match=f"{name} .*(cannot be read|Save it)"):
        read_panel(tmp_path / name)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PanelError, match=message):
        read_panel(tmp_path / name)


FRAMES = {
    "objects": FRAME.astype(object),
    "categories": FRAME.astype("category"),
    "nullable": FRAME.convert_dtypes(),
    "arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "32-bit": FRAME.astype({"value": "float32"}),
    "nanoseconds": FRAME.astype({"timestamp": "datetime64[ns]"}),
    "dates": FRAME.assign(timestamp=FRAME.timestamp.dt.date),
    "periods": FRAME.assign(period=pd.PeriodIndex(FRAME.period, freq="Q")),
    "indexed": FRAME.set_index(["subject", "timestamp"]),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_frames_and_parquet_of_any_types(frame, tmp_path):
    frame.to_parquet(tmp_path / "panel.parquet")
    assert_clean(frame)
    assert_clean([tmp_path / "panel.parquet", FRAME])


def test_a_range_is_read_like_a_file():
    rows = [[None] * 6, LONG_HEADER, *ROWS]
    assert_clean(RangeGrid(rows, Origin("Book")))
    with pytest.raises(PanelError, match="Book, sheet S, cell G16"):
        read_panel(RangeGrid([*rows, [*ROWS[0][:5], "#REF!"]], Origin("Book", "S"), top=10, left=2))


def test_an_infinite_timestamp_does_not_pass_for_a_live_value():
    with pytest.raises(PanelError, match="is not a date"):
        read_panel(FRAME.assign(timestamp=np.full(4, 2**63 - 1).view("datetime64[us]")))


def test_each_observation_knows_where_it_came_from(text_file, book_file):
    panel = read_panel(text_file("Title\n" + CLEAN), book_file([LONG_HEADER, *ROWS]))
    assert panel.origin_of(np.array([3, 4])).tolist() == [0, 1]
    assert str(panel.origins[1]).endswith("panel.xlsx, sheet Data")
    assert panel.row[3:5].tolist() == [6, 2]


def test_input_past_a_limit_is_refused_before_it_is_parsed(tmp_path, book_file, monkeypatch):
    bad = FRAME.assign(value="abc")
    bad.to_csv(tmp_path / "a.csv")
    bad.to_parquet(tmp_path / "a.parquet")
    monkeypatch.setattr(grid, "MAX_OBSERVATIONS", 3)
    for source in (bad, tmp_path / "a.csv", tmp_path / "a.parquet"):
        with pytest.raises(PanelError, match="limit of 50 million"):
            read_panel(source)
    path = book_file([LONG_HEADER])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/big.xml", "")
        archive.getinfo("xl/big.xml").file_size = package.MAX_PART_BYTES + 1
    with pytest.raises(PanelError, match="limit of 2 GB"):
        read_panel(path)


@given(st.lists(st.lists(st.none() | st.text("aé\0", max_size=3) | st.text("ab", min_size=7))))
def test_factorising_keeps_every_text(batches):
    texts = [text or "" for batch in batches for text in batch]
    assert (
        factorise([pa.array(each, pa.string()) for each in batches], len(texts)).tolist() == texts
    )


def test_a_panel_of_many_blocks_matches_pandas(tmp_path):
    random, rows = np.random.default_rng(0), 600_000
    frame = pd.DataFrame(
        {
            "subject": np.char.mod("TICKER%d", np.arange(150_000))[
                random.integers(150_000, size=rows)
            ],
            "source": "model",
            "timestamp": np.datetime64("2025-04-10", "us")
            + random.permutation(rows).astype("m8[s]"),
            "value": random.random(rows),
        }
    )
    frame.to_parquet(tmp_path / "panel.parquet")
    latest = frame[frame.timestamp < AS_OF].sort_values("timestamp").groupby("subject").value.last()
    assert published(tmp_path / "panel.parquet").set_index("subject").model.equals(latest)


@settings(max_examples=200)
@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text('",;\n\r\t-1a ', max_size=4))
def test_a_mangled_csv_gives_a_panel_or_our_own_error(tmp_path, start, length, inserted):
    (tmp_path / "a.csv").write_bytes((CLEAN[:start] + inserted + CLEAN[start + length :]).encode())
    with suppress(PanelError):
        assert len(read_panel(tmp_path / "a.csv")) <= len(ROWS)
