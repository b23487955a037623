"""The other buttons, and what all of them do with a failure."""

import openpyxl
import pytest

from anchored import __version__
from anchored.excel.ribbon import buttons
from anchored.reports.invented.companies import SAMPLE_AS_OF
from anchored.reports.invented.long_tables import sample_panel
from anchored.reports.template import write_template
from tests.excel.harness.matching import published
from tests.excel.harness.stand_in import app_of, book_of


@pytest.fixture
def season(excel, tmp_path):
    path = tmp_path / "Q1 season.xlsx"
    write_template(path, sample_panel(history=False), SAMPLE_AS_OF)
    excel.open(path)
    return path


def test_export_writes_the_unsaved_workbooks_audit_and_opens_it(excel, season, anchored_cli):
    book_of(excel).sheets["Panel"].range("A2").value = "UNSAVED"
    outcome = excel.act("export")
    audit = season.with_name("Q1 season audit 2026-04-15.xlsx")
    assert outcome.startswith(f"done: Wrote {audit}")
    assert anchored_cli("verify", audit, "--digest", outcome.split()[-1])[0] == 0
    assert any("UNSAVED" in cells for cells in openpyxl.load_workbook(audit)["Publication"].values)
    assert excel.app.workbook.name == audit.name


def test_an_export_with_no_level_is_rounded_as_the_commands_is(excel, tmp_path, anchored_cli):
    def surprises(audit):
        header, *rows = published(audit)
        return [cells[header.index("expected_surprise")] for cells in rows]

    write_template(path := tmp_path / "feed.xlsx", sample_panel(history=False), SAMPLE_AS_OF)
    fields = ("--fields", "expected_surprise")
    assert anchored_cli("export", path, *fields, "--out", tmp_path / "rounded.xlsx")[0] == 0
    assert (
        anchored_cli("export", path, *fields, "--exact", "--out", tmp_path / "exact.xlsx")[0] == 0
    )
    excel.open(path)
    book_of(excel).names["Anchored_Fields"].refers_to_range[0].value = "expected_surprise"
    assert excel.act("export").startswith("done")
    clicked = surprises(tmp_path / "feed audit 2026-04-15.xlsx")
    assert clicked == surprises(tmp_path / "rounded.xlsx")
    assert clicked != surprises(tmp_path / "exact.xlsx")


def test_a_long_message_is_shown_whole(excel):
    message = "A sentence of the summary. " * 60 + "Its digest is 0123."
    excel.run("AnchoredAbout")
    excel.run("AnchoredFinish", f"done: {message}")
    _, *boxes = excel.messages()
    assert "".join(boxes) == message
    assert max(map(len, boxes)) < 1024


def test_a_click_overwrites_nothing(excel, season):
    earlier = season.with_name("Q1 season audit 2026-04-15.xlsx")
    earlier.write_text("sent to a client")
    assert "2026-04-15 (2).xlsx" in excel.act("export")
    assert earlier.read_text() == "sent to a client"


def test_a_onedrive_workbook_exports_to_documents(excel, season, tmp_path):
    excel.book.path, excel.book.name = "https://files.example/Shared Documents", "R&D: 100%.xlsx"
    assert excel.act("refresh").startswith("done")
    assert excel.act("export").startswith("done")
    assert (tmp_path / "Documents" / "R&D_ 100% audit 2026-04-15.xlsx").exists()


def test_backtest_gives_the_commands_verdict(excel, tmp_path, anchored_cli):
    path, panel = tmp_path / "history.xlsx", sample_panel()
    recent = panel["timestamp"] >= panel["timestamp"].dtype.type("2025-07-01")
    write_template(path, {name: column[recent] for name, column in panel.items()}, SAMPLE_AS_OF)
    excel.open(path)
    (earlier := tmp_path / "history backtest.xlsx").write_text("with my notes")
    _, *paragraphs = excel.act("backtest").split("\n\n")
    printed = " ".join(anchored_cli("backtest", path)[1].split())
    assert paragraphs
    assert all(paragraph in printed for paragraph in paragraphs)
    assert "Scorecard" in openpyxl.load_workbook(tmp_path / "history backtest (2).xlsx")
    assert earlier.read_text() == "with my notes"


def test_a_new_workbook_is_ready_for_data(excel):
    assert excel.act("new").startswith("done")
    book = app_of(excel).books.active
    assert book.name == "Anchored workbook.xlsx"
    book.sheets["Panel"].range("A2").value = [
        ["ACME", "eps", "2025Q1", source, 45750, value]
        for source, value in (("model", 1.1), ("consensus", 1.0))
    ]
    book.names["Anchored_AsOf"].refers_to_range.value = 45762
    assert "1 published, 0 refused" in excel.act("refresh")


def test_about_needs_no_workbook(excel):
    excel.book.vba_get("Close")
    assert f"Anchored {__version__}" in (outcome := excel.act("about"))
    assert all(each in outcome for each in ("eps-v1 (shipped)", "example-v1 (user)"))
    assert excel.act("refresh").startswith("failed: Open the workbook")


def test_a_fault_of_our_own_is_one_sentence_and_the_log_has_the_rest(excel, monkeypatch, caplog):
    monkeypatch.setattr(buttons, "entries", lambda: 1 / 0)
    excel.run("AnchoredAbout")
    (message,) = excel.messages()
    assert message.startswith("Anchored could not finish")
    assert "ZeroDivisionError" in caplog.text


def test_excel_is_restored_when_python_dies_in_an_action(excel, monkeypatch):
    app = app_of(excel)

    def die(*_):
        app.calculation, app.enable_events, app.screen_updating = "manual", False, False
        raise ConnectionError

    monkeypatch.setattr("anchored.excel.ribbon.outcome.perform", die)
    assert "Python stopped" in excel.act("refresh")
    state = (app.calculation, app.enable_events, app.screen_updating, app.display_alerts)
    assert state == ("automatic", True, True, True)
    assert excel.bridge.calls == ["Act"]


def test_a_new_file_is_not_named_like_an_open_one_from_another_folder(excel, tmp_path):
    write_template(tmp_path / "Anchored workbook.xlsx")
    excel.open(tmp_path / "Anchored workbook.xlsx")
    assert "Anchored workbook (2).xlsx" in excel.act("new")
