import pandas as pd
import pytest

from anchored import PanelError, publish_anchored, read_panel
from anchored.panel.parse.cells import Cells
from anchored.panel.parse.period_columns import parse_period_labels
from anchored.panel.parse.period_places import end_months
from anchored.research.forecast.calendar import a_year_later
from anchored.research.forecast.run import forecast

QUARTERS = ["2024Q1", "2024Q2", "2024Q3", "2024Q4", "2025Q1"]
DAYS = ["2024-04-20", "2024-07-20", "2024-10-20", "2025-01-20", "2025-04-20"]
VALUES = [10, 20, 30, 40, 15]


def rows(periods=QUARTERS, days=DAYS, values=VALUES, metric="eps", source="actual", subject="A"):
    columns = {"period": periods, "timestamp": days, "value": values}
    return pd.DataFrame(columns).assign(subject=subject, metric=metric, source=source)


def walk(*parts, start="2024-01-01"):
    found = forecast(list(parts), "seasonal", start).to_frame()
    return [(row.period, f"{row.timestamp:%Y-%m-%d}", row.value) for row in found.itertuples()]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("eps", 20 + 15 - 10), ("revenue", 20 * 15 / 10), ("net sales", 30), ("presales", 25)],
)
def test_the_next_period_is_forecast_with_no_consensus_and_no_row(metric, expected):
    assert walk(rows(metric=metric)) == [("2025Q2", "2025-04-21", expected)]


def test_revenue_that_was_zero_cannot_grow_in_proportion():
    assert walk(rows(values=[0, 20, 30, 40, 15], metric="revenue"))[0][2] == 35


@pytest.mark.parametrize(("metric", "expected"), [("eps", 12), ("revenue", 14.4)])
def test_years_make_a_series_apart_from_quarters(metric, expected):
    years = rows(["FY2023", "FY2024"], ["2024-01-20", "2025-01-20"], [10, 12], metric)
    assert walk(years, rows(metric=metric))[0] == ("2025", "2025-01-21", pytest.approx(expected))


def test_halves():
    halves = rows(["1H24", "2H24", "1H25"], ["2024-08-01", "2025-02-01", "2025-08-01"], [1, 5, 3])
    assert walk(halves) == [("2025H2", "2025-08-02", 7)]


def test_periods_further_out_are_forecast_beside_their_consensus():
    wanted = rows(["2025Q3", "2026Q3", "2031Q1"], ["2025-05-01"] * 3, [1] * 3, source="consensus")
    assert walk(rows(), wanted)[1:] == [("2025Q3", "2025-05-01", 35), ("2026Q3", "2025-05-01", 40)]


def test_a_missing_quarter_does_not_shift_the_seasons():
    assert walk(rows().drop(index=2)) == [("2025Q2", "2025-04-21", 25)]


def test_a_restatement_counts_from_its_own_date():
    restated = rows(["2024Q2"], ["2025-05-10"], [22])
    wanted = rows(["2025Q2"] * 2, ["2025-05-10", "2025-05-11"], [1, 1], source="consensus")
    assert [value for *_, value in walk(rows(), restated, wanted)] == [25, 25, 27]


def test_a_late_figure_for_an_old_period_does_not_become_the_latest():
    late = rows(["2023Q4"], ["2025-05-01"], [99])
    assert walk(rows(), late)[-1] == ("2025Q2", "2025-05-02", 25)


def test_a_forecast_still_open_on_the_first_day_is_stamped_then():
    assert walk(rows(), start="2025-06-01") == [("2025Q2", "2025-06-01", 25)]


@pytest.mark.parametrize(
    ("panel", "start"),
    [
        (rows()[1:], "2024-01-01"),
        (rows(), "2026-06-01"),
        (rows(periods=list("abcde")), "2024-01-01"),
        (rows(source="consensus"), "2024-01-01"),
        (pd.concat([rows(), rows(["2024Q2"], ["2024-07-20"], [21])]), "2024-01-01"),
    ],
    ids=["four quarters", "stopped reporting", "labels without dates", "no actuals", "conflict"],
)
def test_too_little_history_is_refused(panel, start):
    with pytest.raises(PanelError, match="too little history for a forecast"):
        walk(panel, start=start)


def test_subjects_without_a_forecast_are_counted():
    made = forecast([rows(), rows(subject="B")[1:]], "seasonal", "2024-01-01")
    assert made.notes == ["There is no forecast for 1 of 2 firms, for want of recent history."]


def test_a_later_spelling_changes_no_earlier_row():
    later = rows(["2025Q2"], ["2025-07-20"], [1], subject="ABC")
    made = forecast([rows(subject="abc"), later], "seasonal", "2024-01-01")
    assert set(made.to_frame()["subject"]) == {"abc"}


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("CY2024Q4", "CY2025Q4"),
        ("2024-03", "2025-03"),
        ("year to 2024-03-31", "year to 2025-03-31"),
        ("report of 2024-03-31", ""),
        ("2024-02-29", "2025-02-28"),
        ("2027-02-28", "2028-02-29"),
        ("2024-02-01", "2025-02-01"),
        ("2024-03-30", ""),
    ],
)
def test_naming_a_period_a_year_ahead(label, expected):
    assert a_year_later(label) == expected


def test_every_way_of_writing_a_period_end_gives_its_month():
    labels = ["2024Q4", "2024-12", "202412", "Dec 2024", "Dec-24", "12/2024", "12/31/2024"]
    labels += ["31.12.2024", "20241231", "2024-12-28", "2025-01-02", "31-Dec-24"]
    labels = [parse_period_labels(Cells.of([each])).at(0) for each in labels]
    assert set(end_months(labels)) == {2024 * 12 + 11}


def test_the_command_writes_rows_that_replace_a_panels_model(anchored_cli, tmp_path):
    panel, out = tmp_path / "panel.csv", tmp_path / "walk.parquet"
    now = [rows(["2025Q2"], ["2025-07-01"], [24], source=each) for each in ("consensus", "model")]
    pd.concat([rows(), *now]).to_csv(panel, index=False)
    status, printed, said = anchored_cli(
        "forecast", panel, "--method", "seasonal", "--from", "2025-01-01", "--out", out
    )
    assert (status, printed) == (0, "")
    assert "Wrote 2 forecasts" in said
    assert "y[t-4] + y[t-1] - y[t-5]" in (tmp_path / "walk.parquet.card.md").read_text()
    assert publish_anchored(read_panel(panel, model=out), "2025-07-02")["model"].tolist() == [25]


@pytest.mark.parametrize(
    ("out", "more", "message"),
    [
        ("panel.csv", [], "is an input"),
        ("walk.txt", [], "must end in"),
        ("missing/walk.csv", [], "does not exist"),
        ("walk.csv", ["--seed", "-1"], "The seed is from 0"),
        ("walk.csv", ["--from", "soon"], "--from"),
    ],
)
def test_bad_arguments_write_nothing(anchored_cli, tmp_path, out, more, message):
    panel = tmp_path / "panel.csv"
    rows().to_csv(panel, index=False)
    before = panel.read_bytes()
    words = ["--method", "seasonal", "--from", "2025-01-01", "--out", tmp_path / out, *more]
    status, _, said = anchored_cli("forecast", panel, *words)
    assert status == 2
    assert message in said
    assert (list(tmp_path.iterdir()), panel.read_bytes()) == ([panel], before)
