"""Every kind of file that we write passes Microsoft's validator."""

from pathlib import Path

import pytest

from anchored.reports.template import write_template
from tests.refresh import books
from tests.refresh.refreshing import refresh
from tests.research.market import markets
from tests.support import validator

pytestmark = pytest.mark.validator

# Each runs in the demo's folder, and its last word is the file that it writes.
COMMANDS = [
    "addin build --out addin.xlam",
    "backtest panel.csv --facts facts.csv --lead-days 0,30 --out scorecard.xlsx",
    "export panel.csv --as-of 2026-04-15 --out with-levels.xlsx",
    "export panel.csv --as-of 2026-04-15 --fields expected_surprise --out without-levels.xlsx",
    "market panel.csv --facts facts.csv --returns returns.csv --out market.xlsx",
    "portable --out portable.xlsx",
    "preview panel.csv --as-of 2026-04-15 --out week.xlsx",
    "publish panel.csv --as-of 2026-04-15 --out publication.xlsx",
    "refresh season.xlsx --as-of 2026-04-20 --out refreshed-twice.xlsx",
    "review desk.toml --out review-again.xlsx",
]
SHIPPED = sorted(Path(__file__).parents[2].glob("workbooks/*.xlsx"))


@pytest.mark.parametrize("command", COMMANDS)
def test_what_a_command_writes(command, demo, anchored_cli):
    assert anchored_cli(*command.split())[0] == 0
    assert validator.errors(command.split()[-1]) == []


@pytest.mark.parametrize("name", ["preview.xlsx", "season.xlsx", "models/ALOVEX model.xlsx"])
def test_a_workbook_of_the_demo(name, demo):
    assert validator.errors(demo / name) == []


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_a_workbook_in_the_repository(path):
    assert validator.errors(path) == []


def test_a_new_workbook_before_its_first_refresh(tmp_path):
    write_template(tmp_path / "new.xlsx")
    assert validator.errors(tmp_path / "new.xlsx") == []


def test_a_market_test_with_charts_of_the_drift(tmp_path):
    events = markets.market(firms=60)
    markets.run_daily(events, markets.quiet_days(events, 0.02)).save(tmp_path / "drift.xlsx")
    assert validator.errors(tmp_path / "drift.xlsx") == []


def test_a_refresh_adds_no_error_to_a_users_workbook(tmp_path):
    book = books.make(tmp_path / "model.xlsx", add=books.add_features)
    before = validator.errors(book)
    for as_of in (books.MONDAY, "2025-04-21"):
        refresh(book, as_of)
        assert validator.errors(book) == before


def test_the_validator_finds_a_fault(demo):
    book = demo / "season.xlsx"
    books.replace(book, "xl/worksheets/sheet1.xml", "<sheetData>", "<pageMargins/><sheetData>")
    assert "unexpected child element" in "".join(validator.errors(book))
