"""The Refresh button: from the VBA, through xlwings' Windows back end, to the in-memory Excel."""

import ast
import sys
from datetime import date
from pathlib import Path

import pytest

from anchored.excel.ribbon import live
from anchored.excel.ribbon.live import LiveBook
from anchored.reports.invented.companies import SAMPLE_AS_OF
from anchored.reports.invented.long_tables import sample_panel
from anchored.reports.template import write_template
from tests.excel.cases import AS_OF, SET
from tests.excel.harness.automation import ExcelError
from tests.excel.harness.interpreted import serial
from tests.excel.harness.matching import about, published
from tests.excel.harness.stand_in import BACK_END, book_of

HEADERS = ["subject", "metric", "model", "consensus"]
KEYS = [["0700", "eps", 1.1, 1.0], ["=1+1", "eps", 0.9, 1.0], ["WIDE", "eps", 9.0, 1.0]]
LEVELS = {"0700": 1.045, "=1+1": 0.995, "WIDE": None}


class Desk:
    """An unsaved workbook with a panel and settings, and no publication yet."""

    def __init__(self, excel):
        self.excel, self.book = excel, book_of(excel)
        self.panel = self.book.sheets[0]
        self.panel.name = "Panel"
        self.panel.range("A1:A20").number_format = "@"
        self.keys(KEYS)
        self.settings = self.book.sheets.add("Settings", before=self.panel)
        for row, name in enumerate(("AsOf", "Params", "Fields"), 1):
            self.book.api.Names.Add(f"Anchored_{name}", f"=Settings!$A${row}")
        self.settings.range("A1").value = [[serial(AS_OF)], [SET]]

    def keys(self, rows):
        self.panel.range("A1:D20").clear_contents()
        self.panel.range("A1").value = [HEADERS, *rows]

    def refresh(self):
        outcome = self.excel.act("refresh")
        assert outcome.startswith("done: "), outcome
        return outcome

    def refusal(self):
        before = self.everything()
        outcome = self.excel.act("refresh")
        assert outcome.startswith("failed: ")
        assert self.everything() == before
        return outcome

    @property
    def publication(self):
        return self.book.sheets["Publication"]

    def columns(self):
        headers, *rows = self.publication.tables[0].range.api.Value2
        return dict(zip(headers, map(list, zip(*rows, strict=True)), strict=True))

    def levels(self):
        columns = self.columns()
        levels = about(columns["anchored_level"])
        return dict(zip(columns["subject"], levels, strict=True))

    def everything(self):
        return {
            sheet.name: (
                sheet.range("A1:AD30").api.Value2,
                [(table.name, table.range.address) for table in sheet.tables],
            )
            for sheet in self.book.sheets
        }

    def state(self):
        app = self.book.app
        names = ("calculation", "screen_updating", "enable_events", "display_alerts", "status_bar")
        return [getattr(app, name) for name in names], self.book.sheets.active.name


@pytest.fixture
def desk(excel):
    return Desk(excel)


def test_a_first_refresh_makes_both_sheets(desk):
    before = desk.state()
    assert "2 published, 1 refused" in desk.refresh()
    assert desk.levels() == LEVELS
    assert desk.columns()["as_of"] == [45762] * 3
    assert desk.publication.range("H2").number_format == "0.00%"
    assert [table.name for table in desk.book.sheets["Changes"].tables] == [
        "Anchored_Run",
        "Anchored_Changes",
    ]
    assert desk.state() == before


def test_the_table_grows_and_shrinks_and_its_highlight_follows(desk, caplog):
    desk.refresh()
    desk.keys([*KEYS, ["''quoted", "eps", 1.0, 1.0], ["TRUE", "eps", 2.0, 2.0]])
    assert "Changes: 2 new" in desk.refresh()
    assert desk.levels() == LEVELS | {"'quoted": 1.02, "TRUE": 2.04}
    rule, _ = (each.members for each in desk.excel.application.rules)
    assert rule["Formula1"] == '=($F2<>"")*($F2<>"eligible")'
    assert rule["AppliesTo"].vba_get("Address") == "$A$2:$U$6"

    desk.keys(KEYS[:1])
    desk.refresh()
    assert desk.levels() == {"0700": 1.045}
    assert not any(map(any, desk.publication.range("A3:U9").api.Value2))
    assert "WARNING" not in caplog.text


def test_a_filter_does_not_send_values_to_the_wrong_rows(desk):
    desk.refresh()
    desk.publication.range("A1:U4").api.AutoFilter(1, "WIDE")
    desk.panel.range("A1:D4").api.AutoFilter(1, "WIDE")
    desk.panel.range("C2").value = 1.2
    desk.refresh()
    assert desk.levels() == LEVELS | {"0700": 1.07}
    assert desk.panel.api.FilterMode


def test_new_fields_leave_formulas_on_their_own_columns(desk):
    desk.settings.range("A3").value = "model, anchored_level"
    desk.refresh()
    desk.settings.range("C1").formula = "=SUM(Anchored_Publication[anchored_level])"
    desk.settings.range("A3").value = "expected_surprise, consensus, anchored_level, explanation"
    desk.refresh()
    fields = ["expected_surprise", "consensus", "anchored_level", "explanation"]
    assert list(desk.columns())[7:] == fields
    assert desk.settings.range("C1").value == about(2.04)


def test_the_users_formula_column_and_formats_are_kept(desk):
    desk.refresh()
    desk.publication.tables[0].resize(desk.publication.range("A1:V4"))
    desk.publication.range("V1").value = "doubled"
    desk.publication.range("V2:V4").formula = "=I2*2"
    desk.publication.range("I2:I4").number_format = "0.0"
    desk.keys([*KEYS, ["ZED", "eps", 1.0, 1.0]])
    desk.refresh()
    assert desk.columns()["doubled"] == about([2.09, 1.99, 0, 2.04])
    assert desk.publication.range("I5").number_format == "0.0"


def test_manual_calculation_is_caught_up_and_kept(desk):
    desk.refresh()
    desk.settings.range("C1").value = 1.1
    desk.panel.range("C2").formula = "=Settings!C1"
    desk.settings.range("C2").formula = "=Publication!I2"
    assert desk.settings.range("C2").value == about(1.045)
    desk.book.app.calculation = "manual"
    desk.settings.range("C1").value = 1.2
    desk.refresh()
    assert desk.settings.range("C2").value == about(1.07)
    assert desk.book.app.calculation == "manual"


def test_1904_dates_are_read_and_written_as_such(desk):
    desk.excel.book.date1904 = True
    desk.settings.range("A1").value = 44300
    assert "as of 2025-04-15 00:00" in desk.refresh()
    assert desk.columns()["as_of"] == [44300] * 3


def test_a_padded_number_is_the_ticker_that_it_shows(desk):
    desk.panel.range("A2:A4").number_format = "General"
    desk.panel.range("A2").value = [[5930], [700], [35]]
    desk.panel.range("A2").number_format = "000000"
    desk.panel.range("A4").number_format = "0000"
    desk.refresh()
    assert desk.columns()["subject"] == ["0035", "005930", "700"]


def test_a_merged_metric_is_refused_as_in_a_file(desk):
    desk.panel.range("B3:B4").clear_contents()
    desk.panel.range("B2:B4").api.Merge()
    assert "cell B3: the cell is merged" in desk.refusal()


@pytest.mark.parametrize("reference", ["=Data!$A:$D", "=Data!$A$1:$D$3", "=Feed"])
def test_a_named_panel_comes_before_the_sheet(desk, reference):
    data = desk.book.sheets.add("Data", before=desk.panel)
    data.range("A1").value = [HEADERS, ["A", "eps", 1.0, 1.0], ["B", "eps", 2.0, 2.0]]
    data.tables.add(data.range("A1:D3"), "Feed")
    data.api.Names.Add("Anchored_Panel", reference)
    desk.refresh()
    assert desk.levels() == {"A": 1.02, "B": 2.04}


def test_rows_just_under_a_named_panel_stop_it(desk):
    desk.book.api.Names.Add("Anchored_Panel", "=Panel!$A$1:$D$3")
    assert "row 4 looks like more data" in desk.refusal()


def test_long_tables_go_in_parts(desk, monkeypatch):
    monkeypatch.setattr(live, "_CELLS_AT_ONCE", 42)
    desk.keys([[f"K{row:02}", "eps", row, row] for row in range(1, 16)])
    desk.refresh()
    assert desk.levels() == {f"K{row:02}": row * 1.02 for row in range(1, 16)}


def _type(sheet, address, value):
    return lambda desk: setattr(desk.book.sheets[sheet].range(address), "formula", value)


def _in_the_way(desk):
    desk.publication.range("C6").value = "my note"
    desk.keys([*KEYS, ["X", "eps", 1, 1], ["Y", "eps", 1, 1]])


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (_type("Panel", "C3", "=1/0"), "sheet Panel, cell C3: it holds the error #DIV/0!"),
        (_type("Settings", "A2", "eps-v0"), "no coefficient set 'eps-v0'"),
        (_type("Settings", "A2", r"\\files.invalid\a.toml"), "is on a network"),
        (_type("Settings", "A1", "=NA()"), "Anchored_AsOf"),
        (lambda desk: desk.publication.api.Protect("secret"), "Publication has a password"),
        (lambda desk: desk.book.api.Names.Add("Anchored_Panel", "=5"), "must name one range"),
        (lambda desk: setattr(desk.panel, "name", "Data"), "has no sheet Panel"),
        (_in_the_way, "the cell C6 is in the way"),
    ],
)
def test_a_refusal_changes_nothing(desk, spoil, words):
    desk.refresh()
    spoil(desk)
    assert words in desk.refusal()


def test_protected_inputs_are_no_obstacle(desk):
    desk.panel.api.Protect("secret")
    desk.settings.api.Protect("secret")
    desk.refresh()
    assert desk.levels() == LEVELS


def test_protection_without_a_password_is_lifted_and_put_back(desk):
    desk.refresh()
    sheet = desk.publication.api
    sheet.Protect(DrawingObjects=False, AllowFiltering=True)
    desk.keys(KEYS[:1])
    desk.refresh()
    assert desk.levels() == {"0700": 1.045}
    assert (sheet.ProtectContents, sheet.ProtectDrawingObjects) == (True, False)
    assert (sheet.Protection.AllowFiltering, sheet.Protection.AllowSorting) == (True, False)

    desk.book.sheets["Changes"].api.Protect("secret")
    assert "Changes has a password" in desk.refusal()
    assert sheet.ProtectContents


def test_a_formula_cannot_take_a_step(excel):
    asked = (excel.book.name, "add sheet", "Mine", "")
    assert excel.call("AnchoredStep", *asked, in_cells=False) == "no:This is not for formulas."


def test_the_users_own_sheet_and_a_protected_structure_stop_it(desk):
    desk.book.sheets.add("changes", before=desk.panel).range("B2").value = "mine"
    assert "is your own" in desk.refusal()
    desk.book.sheets["changes"].delete()
    desk.book.api.Protect(None, True)
    assert "cannot gain the sheet Publication" in desk.refusal()


@pytest.mark.parametrize(("is_first", "writes"), [(True, 6), (False, 3)])
def test_a_failure_at_any_write_puts_everything_back(desk, monkeypatch, caplog, is_first, writes):
    if not is_first:
        desk.refresh()
    desk.keys([*KEYS[1:], ["X", "eps", 1, 1], ["Y", "eps", 1, 1]])
    desk.settings.range("A3").value = "anchored_level"
    write, state = LiveBook.write, desk.state()
    for failing in range(writes):
        done = iter(range(100))

        def half_written(book, place, rows, done=done, failing=failing):
            write(book, place, rows)
            if next(done) == failing:
                raise ExcelError("Out of memory")

        monkeypatch.setattr(LiveBook, "write", half_written)
        assert "addin.log" in desk.refusal()
        assert desk.state() == state
    assert "Out of memory" in caplog.text


def test_a_value_that_excel_alters_undoes_the_refresh(desk, monkeypatch):
    desk.refresh()
    desk.keys([["MAR24", "eps", 1.0, 1.0]])
    monkeypatch.setattr(live, "_as_typed", lambda cell: "24-Mar" if cell == "MAR24" else cell)
    assert "Excel changed 'MAR24' to '24-Mar' in Publication!A2" in desk.refusal()


def test_the_button_and_the_command_take_turns(excel, tmp_path, anchored_cli):
    closed, clicked = tmp_path / "closed.xlsx", tmp_path / "clicked.xlsx"
    write_template(closed, sample_panel(history=False), SAMPLE_AS_OF)
    excel.open(closed)
    assert excel.act("refresh").startswith("done")
    excel.save(clicked)
    excel.book.vba_get("Close")
    assert anchored_cli("refresh", closed)[0] == 0
    assert published(clicked) == about(published(closed))

    assert "Changes: none" in anchored_cli("refresh", clicked)[2]
    assert anchored_cli("refresh", clicked, "--as-of", date(2026, 4, 10))[0] == 0
    expected = anchored_cli("refresh", clicked, "--out", tmp_path / "copy.xlsx")[2]
    excel.open(clicked)
    changes = excel.act("refresh").rpartition("\n")[2]
    assert changes in expected
    assert changes != "Changes: none."


def test_all_that_a_refresh_uses_of_xlwings_is_in_its_mac_back_end_too(desk):
    used = set()

    def note(frame, event, _):
        is_ours = frame.f_code.co_filename == BACK_END.__file__
        if event == "call" and is_ours and frame.f_back.f_code.co_filename != BACK_END.__file__:
            used.add(frame.f_code.co_qualname)

    sys.setprofile(note)
    try:
        desk.refresh()
    finally:
        sys.setprofile(None)
    on_mac = ast.parse(Path(BACK_END.__file__).with_name("_xlmac.py").read_text("utf-8"))
    offered = {
        f"{each.name}.{member.name}"
        for each in on_mac.body
        if isinstance(each, ast.ClassDef)
        for member in each.body
        if isinstance(member, ast.FunctionDef)
    }
    assert {"Range.raw_value", "Table.resize", "App.run"} <= used
    assert {name for name in used - offered if not name.startswith("COMRetry")} == set()
