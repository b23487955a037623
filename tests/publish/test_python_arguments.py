"""The Python functions take what their commands take."""

import shutil

import openpyxl
import pandas as pd
import pytest

import anchored
from tests.refresh import books

AS_OF = "2026-04-15"
RENAMED = {"columns": {"subject": "Who"}, "date_order": "dmy"}


def renamed(name):
    """The same table, with a header and an order of dates that must be stated."""
    table = pd.read_csv(name).rename(columns={"subject": "Who"})
    if "timestamp" in table:
        table["timestamp"] = pd.to_datetime(table.timestamp).dt.strftime("%d/%m/%Y")
    table.to_csv(f"odd-{name}", index=False)
    return f"odd-{name}"


@pytest.fixture
def without_levels(tmp_path):
    def add(book):
        books.add_settings(book, AsOf=books.MONDAY, Params="eps-v1", Fields="expected_surprise")

    rows = books.key("AAA", 2.2, 2.0)
    return books.make(tmp_path / "book.xlsx", rows, add)


def test_a_workbook_that_was_read_first_keeps_its_settings(without_levels):
    panel = anchored.read_panel(without_levels)
    without_levels.unlink()
    for given in panel, [panel], anchored.read_panel(panel):
        table = anchored.publish_anchored(given, books.TUESDAY)
        assert list(table.columns[7:]) == ["expected_surprise"]
        # 0.0319 + 0.0976 * 0.1, to half a point.
        assert table[["parameters_version", "expected_surprise"]].values.tolist() == [
            ["eps-v1", 0.04]
        ]
    assert anchored.publish_anchored(panel).as_of.tolist() == [pd.Timestamp(books.MONDAY)]
    chosen = anchored.publish_anchored(panel, books.TUESDAY, "eps-v2", "consensus")
    assert chosen[["parameters_version", "consensus"]].values.tolist() == [["eps-v2", 2.0]]


def test_an_audit_of_a_workbook_that_was_read_first_discloses_no_level(without_levels, tmp_path):
    anchored.export_audit(anchored.read_panel(without_levels), tmp_path / "a.xlsx", books.TUESDAY)
    inputs = openpyxl.load_workbook(tmp_path / "a.xlsx")["Inputs"]
    assert not {"model", "consensus"} & {each.value for each in inputs[1]}


def test_a_desk_file_that_was_read_first_chooses_the_sets_of_a_refresh(demo):
    desk = demo / "desk.toml"
    desk.write_text('params = ["eps-v1"]\n' + desk.read_text())
    for panel in desk, anchored.read_panel(desk):
        refreshed = anchored.refresh_workbook("season.xlsx", panel=panel)
        assert set(refreshed.publication.parameters_version) == {"eps-v1", ""}


@pytest.mark.parametrize(
    "call",
    [
        lambda read, **how: anchored.publish_anchored(read("panel.csv"), AS_OF, **how).to_csv(),
        lambda read, **how: anchored.preview(read("panel.csv"), AS_OF, **how).to_csv(),
        lambda read, **how: (
            anchored.export_audit(read("panel.csv"), "a.xlsx", AS_OF, **how).summary
        ),
        lambda read, **how: repr(anchored.fit_set(read("panel.csv"), "2020-12-31", "a", **how)),
        lambda read, **how: repr(anchored.fit_sets(read("panel.csv"), "2020-12-31", "a", **how)),
        lambda read, **how: (
            anchored.backtest(read("panel.csv"), facts=read("facts.csv"), **how).to_frame().to_csv()
        ),
        lambda read, **how: anchored.market_test(
            read("panel.csv"), read("facts.csv"), read("returns.csv"), **how
        ).to_json(),
        lambda read, **how: len(anchored.forecast(read("panel.csv"), "seasonal", AS_OF, **how)),
        lambda read, **how: (
            anchored.record(read("panel.csv"), f"{len(how)}.ledger", AS_OF, **how)
            .to_frame()
            .to_csv()
        ),
        lambda read, **how: anchored.review("desk.ledger", [read("panel.csv")], **how).to_json(),
    ],
    ids=[
        *("publish", "preview", "export", "fit_set", "fit_sets"),
        *("backtest", "market", "forecast", "record", "review"),
    ],
)
def test_each_function_takes_the_options_that_its_errors_advise(demo, call):
    with pytest.raises(anchored.PanelError, match=r'give columns=\{"subject": "HEADER"\}'):
        call(renamed)
    assert call(renamed, **RENAMED) == call(str)


def test_a_sheet_is_not_chosen_by_its_number(without_levels):
    with pytest.raises(anchored.PanelError, match="sheet is a sheet's name, not 0"):
        anchored.read_panel(without_levels, sheet=0)


def test_every_path_may_begin_with_the_home_folder(demo, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(demo))
    digest = anchored.export_audit("~/panel.csv", "~/a.xlsx", AS_OF).digest
    assert anchored.verify_audit("~/a.xlsx", digest).passed
    assert anchored.verify_ledger("~/desk.ledger").passed
    anchored.backtest("~/panel.csv", facts="~/facts.csv").save("~/scorecard.xlsx")
    anchored.refresh_workbook("~/season.xlsx", out="~/copy.xlsx")
    anchored.fit_set("~/panel.csv", "2020-12-31", "mine").save("~/mine.toml")
    assert anchored.load_parameters("~/mine.toml").version == "mine"
    assert (demo / "scorecard.xlsx").exists()
    assert (demo / "copy.xlsx").exists()


def test_the_marker_of_an_open_workbook_is_passed_over(demo):
    """A shell's * takes it in."""
    shutil.copy("street.csv", "~$model.xlsx")
    assert len(anchored.read_panel("street.csv", "~$model.xlsx")) == len(
        anchored.read_panel("street.csv")
    )
