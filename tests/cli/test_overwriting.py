import os
import shutil
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.refresh import books

PUBLISH = "publish panel.csv --as-of 2026-04-15 --out"
WORKBOOKS = [
    PUBLISH,
    "export panel.csv --as-of 2026-04-15 --out",
    "refresh season.xlsx --out",
    "backtest panel.csv --out",
    "portable --out",
]
FORECAST = "forecast panel.csv --method seasonal --from 2026-01-01 --out"
FORMAT_1 = Path(__file__).parents[1] / "reports" / "audit" / "format1"


@pytest.fixture
def run(demo, anchored_cli):
    return lambda command, *words: anchored_cli(*command.split(), *words)


@pytest.fixture
def forget(tmp_path, monkeypatch):
    """Go on as another computer would, with no note of what was written."""
    return lambda: monkeypatch.setenv("ANCHORED_HOME", str(tmp_path / "another home"))


def assert_kept(run, command, path, message):
    before = path.read_bytes()
    status, _, said = run(command, path)
    assert (status, path.read_bytes()) == (2, before)
    assert message in said
    assert "--overwrite" in said


@pytest.mark.parametrize("command", WORKBOOKS)
def test_a_workbook_is_replaced_until_someone_edits_it(command, run, tmp_path):
    out = tmp_path / "result.xlsx"
    assert [run(command, out)[0] for _ in range(2)] == [0, 0]
    books.edit(out, lambda book: book.worksheets[0].cell(2, 30, "my note"))
    assert_kept(run, command, out, "changed since Anchored wrote it")
    assert run(command, out, "--overwrite")[0] == 0
    assert openpyxl.load_workbook(out).worksheets[0].cell(2, 30).value is None


@pytest.mark.parametrize("command", WORKBOOKS)
def test_a_users_workbook_is_kept_though_its_sheets_are_named_like_ours(command, run, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Publication"
    book.active["A1"] = "years of work"
    book.save(model := tmp_path / "model.xlsx")
    assert_kept(run, command, model, "may hold your own work")


def test_a_workbook_that_was_refreshed_in_place_stays_the_users(run, demo, tmp_path):
    (model := tmp_path / "model.xlsx").write_bytes((demo / "season.xlsx").read_bytes())
    assert run("refresh", model)[0] == 0
    assert_kept(run, PUBLISH, model, "may hold your own work")


@pytest.mark.parametrize("name", ["mine.csv", "mine.tsv", "mine.parquet", "mine.xlsx"])
def test_a_users_table_is_kept(name, run, demo, tmp_path):
    if name.endswith("parquet"):
        pd.read_csv(demo / "publication.csv").to_parquet(tmp_path / name)
    else:
        (tmp_path / name).write_bytes((demo / "panel.csv").read_bytes())
    assert_kept(run, PUBLISH, tmp_path / name, "may hold your own work")


@pytest.mark.parametrize("name", ["feed.csv", "feed.tsv", "feed.parquet", "feed.xlsx"])
def test_a_daily_feed_is_rewritten_on_any_computer(name, run, forget, tmp_path):
    assert [run(PUBLISH, tmp_path / name)[0] for _ in range(2)] == [0, 0]
    forget()
    assert run(PUBLISH, tmp_path / name, "--fields", "expected_surprise")[0] == 0


def test_any_edit_to_a_feed_is_seen(run, tmp_path):
    run(PUBLISH, feed := tmp_path / "feed.csv")
    feed.write_text("".join(feed.read_text().splitlines(keepends=True)[:-1]))
    assert_kept(run, PUBLISH, feed, "changed since Anchored wrote it")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("\n", ",note\n"),
        lambda text: text.replace("True", "TRUE"),
        lambda text: text.replace(",\n", ",BUY\n", 1),
        lambda text: text + "call the CFO\n",
        lambda text: text.replace(",2.2,", ",2.3,", 1),
    ],
)
def test_a_feed_without_a_note_is_kept_where_it_shows_an_edit(edit, run, forget, tmp_path):
    run(PUBLISH, feed := tmp_path / "feed.csv")
    feed.write_text(edit(feed.read_text()))
    forget()
    assert_kept(run, PUBLISH, feed, "may hold your own work")


def test_an_audit_of_the_first_release_is_replaced_unless_it_was_saved_again(run, tmp_path):
    untouched, saved = (tmp_path / name for name in ("untouched.xlsx", "saved.xlsx"))
    for path in (untouched, saved):
        shutil.copyfile(FORMAT_1 / "full.xlsx", path)
    books.rewrite(saved, lambda parts: None)
    assert run(PUBLISH, untouched)[0] == 0
    assert_kept(run, PUBLISH, saved, "may hold your own work")


@pytest.mark.parametrize("name", ["events.csv", "events.parquet"])
def test_a_backtests_events_are_rewritten_on_any_computer(name, run, forget, tmp_path):
    assert run("backtest panel.csv --events", tmp_path / name)[0] == 0
    forget()
    assert run("backtest panel.csv --events", tmp_path / name)[0] == 0


def test_forecasts_are_rewritten_on_any_computer_until_their_card_is_edited(run, forget, tmp_path):
    rows, card = tmp_path / "model.csv", tmp_path / "model.csv.card.md"
    assert run(FORECAST, rows)[0] == 0
    forget()
    assert run(FORECAST, rows)[0] == 0
    card.write_text(mine := card.read_text() + "Reviewed by me.")
    assert_kept(run, FORECAST, rows, "changed since Anchored wrote it")
    shutil.rmtree(os.environ["ANCHORED_HOME"])
    assert_kept(run, FORECAST, rows, "may hold your own work")
    assert card.read_text() == mine


@pytest.mark.parametrize("command", WORKBOOKS)
def test_a_workbook_needs_no_room_for_temporary_files(command, run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no room"))
    assert run(command, tmp_path / "result.xlsx")[0] == 0


def test_an_input_is_never_overwritten(run):
    status, _, said = run(PUBLISH, "panel.csv", "--overwrite")
    assert (status, "is an input" in said) == (2, True)


def test_a_job_without_a_home_folder_can_publish_daily(run, tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("ANCHORED_HOME", str(tmp_path / "a file" / "home"))
    assert [run(PUBLISH, tmp_path / "feed.csv")[0] for _ in range(2)] == [0, 0]
