"""The buttons Record, Preview and Review, beside their commands."""

from datetime import date, timedelta

import openpyxl
import pytest

from anchored import record
from anchored.ledger.lookup import published_in
from anchored.reports.template import write_template
from tests.excel.harness.stand_in import book_of

TODAY = date.today()
PERIOD = f"{TODAY - timedelta(20):%Y-%m-%d}"
PASTE = [
    ["subject", "metric", "period", "model", "consensus"],
    ["ACME", "eps", PERIOD, 1.1, 1.0],
]


def write_book(path, rows=(), sheet="Panel", **settings):
    book = openpyxl.Workbook()
    book.active.title = sheet
    for row in rows:
        book.active.append(row)
    named = book.create_sheet("Settings")
    for row, (name, value) in enumerate(settings.items(), 1):
        named.cell(row, 1, value)
        place = openpyxl.workbook.defined_name.DefinedName(name, attr_text=f"Settings!$A${row}")
        book.defined_names[name] = place
    path.parent.mkdir(exist_ok=True)
    book.save(path)
    return path


def published(ledger, field="anchored_level"):
    return published_in(ledger).cell("ACME", "eps", PERIOD, field)


def cells_of(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def record_earlier(folder, ledger):
    """Forty days ago, consensus was 0.8."""
    earlier = write_book(folder / "earlier.xlsx", [PASTE[0], [*PASTE[1][:4], 0.8]])
    record(earlier, ledger, TODAY - timedelta(40))
    earlier.unlink()


@pytest.fixture
def desk(tmp_path):
    """Its pattern fits every workbook beside it."""
    write_book(tmp_path / "desk" / "street.xlsx", PASTE)
    (path := tmp_path / "desk" / "desk.toml").write_text('ledger="desk.ledger"\ninputs=["*.xlsx"]')
    return path


def test_a_first_click_starts_a_ledger_beside_the_workbook_with_its_unsaved_edits(excel, tmp_path):
    settings = {"Anchored_AsOf": "2026-04-15", "Anchored_Params": "eps-v1"}
    excel.open(write_book(tmp_path / "paste.xlsx", PASTE, **settings))
    assert "Click Record to start one" in excel.act("review")
    book_of(excel).sheets["Panel"].range("D2").value = 1.2
    outcome = excel.act("record")
    assert outcome.startswith(f"done: This is a new ledger. Record 1 of {tmp_path}/paste.ledger")
    assert "back-dated" not in outcome
    assert published(tmp_path / "paste.ledger") == pytest.approx(1 + 0.0319 + 0.0976 * 0.2)
    book_of(excel).sheets["Panel"].range("D2").value = 1.3
    assert excel.act("record").startswith("done: Record 2 of")
    assert "nothing to score yet" in excel.act("review")
    assert sorted(each.name for each in tmp_path.glob("paste*")) == ["paste.ledger", "paste.xlsx"]


def test_a_workbook_previews_with_the_history_in_its_ledger(excel, tmp_path):
    record_earlier(tmp_path, ledger := tmp_path / "mine.ledger")
    before = ledger.read_bytes()
    path = write_book(tmp_path / "paste.xlsx", PASTE, Anchored_Ledger="mine.ledger")
    excel.open(path)
    assert excel.act("preview").startswith("done: Wrote")
    assert excel.app.workbook.name == f"paste preview {TODAY}.xlsx"
    page = cells_of(tmp_path / excel.app.workbook.name)["ACME"]
    assert ledger.read_bytes() == before
    ledger.unlink()
    excel.book.vba_get("Activate")
    excel.act("preview")
    assert "25.0%" in str(page)
    assert "25.0%" not in str(cells_of(tmp_path / excel.app.workbook.name)["ACME"])


@pytest.mark.parametrize("start", ["an input", "a model below it", "a workbook that names it"])
def test_the_desk_file_is_found_from(excel, desk, tmp_path, start):
    path = desk.with_name("street.xlsx")
    if start == "a model below it":
        path = write_book(desk.parent / "models" / "ACME.xlsx", sheet="Model")
    elif start == "a workbook that names it":
        path = write_book(tmp_path / "far" / "home.xlsx", [["x"]], Anchored_Ledger=str(desk))
    excel.open(path)
    assert excel.act("record").startswith("done")
    assert published(desk.with_suffix(".ledger")) == pytest.approx(1.0818)


def test_a_workbook_with_data_of_its_own_ignores_a_desk_file_that_does_not_list_it(excel, desk):
    excel.open(write_book(desk.parent / "other" / "own.xlsx", PASTE))
    assert "own.ledger" in excel.act("record")
    assert not desk.with_suffix(".ledger").exists()


def test_a_desks_preview_and_review_are_the_commands(excel, desk, tmp_path, anchored_cli):
    record_earlier(tmp_path, desk.with_suffix(".ledger"))
    record(desk, as_of=TODAY - timedelta(3))
    excel.open(write_book(desk.parent / "models" / "home.xlsx", sheet="A", Anchored_AsOf=TODAY))
    assert excel.act("preview").startswith("done: Wrote")
    assert anchored_cli("preview", desk, "--as-of", TODAY, "--out", tmp_path / "p.xlsx")[0] == 0
    reports = desk.with_name("reports")
    assert cells_of(reports / f"desk preview {TODAY}.xlsx") == cells_of(tmp_path / "p.xlsx")

    actual = [*PASTE[1][:3], "actual", TODAY - timedelta(1), 1.05]
    write_book(
        desk.with_name("out.xlsx"), [[*PASTE[0][:3], "source", "timestamp", "value"], actual]
    )
    # The preview is now the active workbook.
    assert excel.act("review").startswith("done: Wrote")
    assert anchored_cli("review", desk, "--out", tmp_path / "r.xlsx")[0] == 0
    assert cells_of(reports / f"desk review {TODAY}.xlsx") == cells_of(tmp_path / "r.xlsx")


def test_an_unsaved_paste_stops_a_desks_record_and_is_named_by_a_preview(excel, desk):
    excel.open(desk.with_name("street.xlsx"))
    book_of(excel).sheets["Panel"].range("E2").value = 1.05
    assert excel.act("record").startswith("failed: Save 'street.xlsx'")
    assert not desk.with_suffix(".ledger").exists()
    assert "Unsaved changes in 'street.xlsx' were not read" in excel.act("preview")


def test_with_nothing_to_work_on_the_message_says_how_to_name_it(excel, tmp_path):
    excel.open(write_book(tmp_path / "alone" / "notes.xlsx", sheet="Notes"))
    for action in ("record", "preview", "review"):
        assert "name that cell Anchored_Ledger" in excel.act(action)


def test_a_model_that_names_only_a_ledger_previews_it_and_records_nothing(excel, desk, tmp_path):
    ledger = record(desk, as_of=TODAY - timedelta(1)).ledger
    excel.open(write_book(tmp_path / "ACME.xlsx", sheet="Model", Anchored_Ledger=str(ledger)))
    assert "no sheet Panel to record" in excel.act("record")
    assert "1 report to come" in excel.act("preview")


def test_a_workbook_without_a_folder(excel, tmp_path):
    excel.open(write_book(tmp_path / "paste.xlsx", PASTE))
    (tmp_path / "Documents").mkdir()
    excel.book.path = "https://files.example/Shared Documents"
    assert excel.act("record").startswith("done")
    assert published(tmp_path / "Documents" / "paste.ledger") == pytest.approx(1.0818)
    excel.book.path = ""
    assert excel.act("record").startswith("failed: Save paste.xlsx first")
    assert excel.act("preview").startswith("done: Wrote")


@pytest.mark.parametrize(
    ("named", "words"),
    [
        ("../desk/desk.ledger", "received.xlsx may record only in"),
        ("../desk/new.ledger", "received.xlsx may record only in"),
        ("theirs.toml", "theirs.toml may record only in"),
        ("../desk/street.xlsx", "neither a .ledger"),
        ("start.bat", "neither a .ledger"),
    ],
)
def test_a_received_workbook_cannot_choose_what_is_written(excel, desk, tmp_path, named, words):
    def files():
        return {path: path.read_bytes() for path in tmp_path.glob("[dm]*/*.*")}

    record(desk, as_of=TODAY - timedelta(1))
    path = write_book(tmp_path / "mail" / "received.xlsx", PASTE, Anchored_Ledger=named)
    path.with_name("theirs.toml").write_text('ledger="../desk/desk.ledger"\ninputs=["*.xlsx"]')
    before = files()
    excel.open(path)
    assert words in excel.act("record")
    assert files() == before


def test_the_template_has_the_cell(excel, desk, tmp_path):
    write_template(path := tmp_path / "home.xlsx")
    excel.open(path)
    book_of(excel).names["Anchored_Ledger"].refers_to_range.value = "desk\\desk.toml"
    assert excel.act("record").startswith("done")
    assert published(desk.with_suffix(".ledger"), "consensus") == 1.0
