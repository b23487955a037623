"""A review scores what was published, and says what qualifies the score."""

import json
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from anchored import AnchoredError, backtest, fit_set, read_panel, record, review
from anchored.ledger.withdraw import withdraw
from anchored.rule.sets.parameters import Coefficients
from tests.ledger.desks import paste, recorded, write_model
from tests.support.panels import LONG_HEADER, ROUND, long_panel


def actual(value, day="2025-04-24", subject="ACME"):
    return long_panel((subject, "actual", day, value))


@pytest.fixture
def season(ledger):
    """ACME is anchored at 2.22 and =B1 at -0.94, while WIDE is refused."""
    others = (
        paste(ticker="=B1", model=-0.9, consensus=-1),
        paste(ticker="WIDE", model=9, consensus=1),
    )
    recorded(ledger, "2025-04-10", model=2.1, consensus=1.9)
    recorded(ledger, "2025-04-24", paste(model=2.4, consensus=2.0), *others)
    # The actual is out, and the ledger has yet to hear of it.
    recorded(ledger, "2025-04-24 09:00", model=2.25, consensus=2.25)
    results = actual(2.25), actual(-1.1, subject="=B1"), actual(1.0, subject="WIDE")
    recorded(ledger, "2025-04-28", *results, actual(2.5, "2025-04-27"))
    return ledger


def test_the_last_publication_before_the_first_actual_is_scored(season, anchored_cli):
    found = json.loads(anchored_cli("review", season, "--json")[1])
    assert (found["events"], found["back_dated"], found["refused"]) == (2, 2, {"gap_too_wide": 1})
    assert found["mean_error"] == pytest.approx(
        {"consensus": (0.125 + 0.1) / 2, "model": (0.075 + 0.2) / 2, "anchored": (0.015 + 0.16) / 2}
    )
    assert found["closest"] == {"consensus": 1, "model": 0, "anchored": 1, "tie": 0}
    assert found["by"]["company"]["ACME"]["mean_error"]["anchored"] == pytest.approx(0.015)
    printed = " ".join(anchored_cli("review", season)[1].split())
    assert "Too few events to judge" in printed
    assert "cut in error" not in printed
    assert "All 2 events come from back-dated records" in printed


def test_the_workbook_holds_each_event_and_replaces_no_other_file(season, tmp_path):
    (found := review(season)).save(out := tmp_path / "review.xlsx")
    headers, *rows = (sheet := load_workbook(out)["Events"]).values
    events = {row[0]: dict(zip(headers, row, strict=True)) for row in rows}
    assert [events["ACME"][each] for each in ("Street", "Actual", "Closest")] == [
        2,
        2.25,
        "Anchored",
    ]
    assert events["WIDE"]["Note"] == "Not scored: gap too wide. Back-dated"
    assert (sheet["A2"].value, sheet["A2"].data_type) == ("=B1", "s")
    with pytest.raises(AnchoredError, match="may hold your own work"):
        found.save(write_model(tmp_path))


def test_a_later_set_changes_no_figure(season):
    before = review(season).mean_error
    other = replace(ROUND, version="other", coefficients=Coefficients(0, 1, 0))
    record(paste(consensus=2.0), season, "2025-05-01", other)
    assert review(season).mean_error == before


def test_actuals_may_come_beside_the_ledger_under_other_names_and_units(ledger):
    street = paste(ticker="ACME US Equity", metric="revenue", period="2025-03-31", units="millions")
    record(street.assign(model=2100.0, consensus=2000.0), ledger, "2025-04-10")
    nothing = review(ledger)
    assert (nothing.events, json.loads(nothing.to_json())["mean_error"]["model"]) == (0, None)
    nothing.save(ledger.with_suffix(".xlsx"))
    content = ledger.read_bytes()
    later = paste(metric="Net sales", period_end="2025-03-31", units="billions", consensus=2.0)
    found = review(ledger, later.assign(actual=2.2, actual_date="2025-04-24"))
    assert found.mean_error["model"] == pytest.approx(0.05)
    assert ledger.read_bytes() == content


def test_an_actual_in_an_unstated_unit_is_left_out_and_named(ledger):
    recorded(ledger, "2025-04-10", model=2.4, consensus=2.0)
    found = review(ledger, actual(2100.0))
    assert (found.events, found.counts["in_another_unit"]) == (0, 1)
    assert "ACME eps 2025Q1 has an actual of 2,100" in " ".join(found.notes)


def test_a_models_actual_serves_only_until_a_vendors_comes(ledger, tmp_path):
    recorded(ledger, "2025-04-10", write_model(tmp_path), paste(consensus=2.0))
    recorded(ledger, "2025-04-25", write_model(tmp_path, "1Q25A", 2.4))
    found = review(ledger)
    assert (found.mean_error["model"], found.counts["actuals_from_models"]) == (0, 1)
    for vendors in (paste(actual=2.2), actual(2.2, "2025-04-29")):
        found = review(ledger, vendors)
        assert (found.to_frame().actual.tolist(), found.counts["actuals_from_models"]) == ([2.2], 0)


def test_an_undated_actual_is_taken_as_out_on_the_day_expected(ledger):
    recorded(ledger, "2025-04-10", model=2.4, consensus=2.0, report_date="2025-04-24")
    recorded(ledger, "2025-04-25", model=2.3, consensus=2.3)
    recorded(ledger, "2025-04-28", actual=2.3)
    found = review(ledger)
    assert (found.to_frame().record.tolist(), found.counts["undated_actuals"]) == ([1], 1)


@pytest.mark.parametrize(("is_out", "scored"), [(False, 1), (True, 2)])
def test_a_forecast_cannot_be_withdrawn_once_its_actual_is_out(ledger, is_out, scored, monkeypatch):
    def ago(minutes):
        return (datetime.now() - timedelta(minutes=minutes)).replace(microsecond=0)

    recorded(ledger, ago(8), model=2.4, consensus=2.0)
    recorded(ledger, ago(6), model=1.5, consensus=2.0)
    monkeypatch.setattr("anchored.ledger.withdraw.resolve_as_of", lambda *_: ago(4))
    withdraw(ledger, 2)
    found = review(ledger, actual(2.3, ago(5 if is_out else 3)))
    assert found.to_frame().record.tolist() == [scored]
    assert (found.counts["withdrawn_after_the_actual"], found.counts["back_dated"]) == (is_out, 0)


def test_a_withdrawn_back_dated_record_is_not_scored(season):
    withdraw(season, 2)
    assert review(season).to_frame().record.tolist() == [1]


def test_a_replay_day_by_day_gives_the_backtests_figures(ledger):
    random, rows = np.random.default_rng(7), []
    for firm in range(40):
        for quarter, opening in enumerate(pd.to_datetime(["2025-04-20", "2025-07-20"]), start=1):
            day = opening + timedelta(int(random.integers(4)))
            for source, lead in (("consensus", 40), ("model", 2), ("consensus", 1), ("actual", 0)):
                value = round(random.normal(1, 0.15), 2)
                rows.append(
                    [f"F{firm}", "eps", f"2025Q{quarter}", source, day - timedelta(lead), value]
                )
    panel = pd.DataFrame(rows, columns=LONG_HEADER)
    for day, news in panel.groupby("timestamp"):
        record(news, ledger, day + timedelta(1))
    found, expected = review(ledger), backtest(panel)
    assert 60 < found.events == expected.overall.events < 80
    for name, error in found.mean_error.items():
        assert error == pytest.approx(expected.overall.forecasts[name]["mean_abs_surprise_error"])
    assert found.overall.range_coverage == expected.overall.uncertainty.coverage
    assert found.summary == expected.summary[:2] == backtest(ledger).summary[:2]


def test_without_a_model_the_range_is_still_reviewed(ledger, anchored_cli):
    record(paste(consensus=2.0), ledger, "2025-04-10")
    record(actual(2.02), ledger, "2025-04-25")
    status, out, _ = anchored_cli("review", ledger, "--out", ledger.with_suffix(".xlsx"))
    assert (status, "held 1 of 1 actual." in " ".join(out.split())) == (0, True)
    assert "Model" not in next(load_workbook(ledger.with_suffix(".xlsx"))["Events"].values)


def test_a_fit_and_a_backtest_of_a_desk_file_read_its_ledger(tmp_path):
    today, desk = tmp_path / "today.csv", tmp_path / "desk.toml"
    desk.write_text('ledger = "desk.ledger"\ninputs = ["today.csv"]')
    names = [f"T{each}" for each in range(25)]
    season = pd.DataFrame({"ticker": names, "metric": "eps", "period": "2025Q1"})
    season.assign(model=2.2, consensus=2.0).to_csv(today, index=False)
    record(desk, as_of="2025-04-10")
    actuals = season.assign(source="actual", timestamp="2025-04-20", value=2.1)
    actuals.to_csv(today, index=False)

    scored = backtest(desk).event_table()
    assert list(scored["anchored"]) == pytest.approx([2 * (1 + 0.0318 + 0.5 * 0.1)] * 25)
    assert fit_set(desk, "2025-06-30", "mine").fit.events == 25
    # Another model is never mixed with the one in the ledger.
    other = actuals.assign(source="model", timestamp="2025-04-01", value=1.9)
    with pytest.raises(AnchoredError, match="No reported period has a consensus"):
        backtest(read_panel(desk, model=other))
