"""The window and the target of the methods that train."""

import numpy as np
import pandas as pd
import pytest

from anchored import AnchoredError, backtest, forecast, read_panel
from anchored.research.forecast.history import History
from tests.research.forecast.earnings import (
    KEY,
    announcements,
    card_table,
    few_trees,
    history,
    rows_of,
    uncovered,
)


def test_the_audited_actual_is_the_second_or_the_first_once_it_has_stood_for_a_year():
    rows = [
        ("Changed", "2024-02-01", 1.0),
        ("Changed", "2024-03-30", 0.8),
        ("Changed", "2024-09-01", 0.5),
        ("Confirmed", "2024-02-01", 1.0),
        ("Confirmed", "2024-03-30", 1.0),
        ("Restated", "2024-02-01", 1.0),
        ("Restated", "2025-06-01", 0.5),
        ("Silent", "2024-02-01", 1.0),
    ]
    table = pd.DataFrame(rows, columns=["subject", "timestamp", "value"])
    audited = History(read_panel(table.assign(period="2023", source="actual"))).audited
    assert audited.value.tolist() == [0.8, 1, 1, 1]
    days = np.datetime_as_string(audited.known, "D").tolist()
    assert days == ["2024-03-30", "2024-03-30", "2025-01-31", "2025-01-31"]


@few_trees
@pytest.mark.parametrize("method", ["learned", "direct"])
def test_each_target_is_forecast_and_scored_as_itself(method):
    events = uncovered().assign(consensus=lambda rows: rows["actual"])
    audits = rows_of(events, "actual", events["actual"] * 0.7, -60)
    panel = pd.concat([history(events, leads=[2]), audits])
    for target, kind, share in (
        ("first-reported", method, 1),
        ("audited", f"{method}_audited", 0.7),
    ):
        made = forecast(panel, method, "2023-01-01", target=target).to_frame()
        rows = events.merge(made, on=KEY)
        assert set(made["model_kind"]) == {kind}
        assert (rows["value"] / rows["actual"]).median() == pytest.approx(share, abs=0.04)
    (score,) = backtest(read_panel(panel, model=made)).model_alone
    assert score.audited == score.events == 5 * 60
    assert score.rival_error == pytest.approx(0.3)
    assert score.error < 0.12


@few_trees
def test_an_expanding_window_keeps_the_years_that_a_rolling_one_drops():
    panel = history(announcements(firms=30, quarters=52), leads=[2])

    def first_year(window):
        made = forecast(panel, "learned", "2031-07-01", window=window)
        assert f"| Window | {window}: " in made.card
        return int(card_table(made, "Training windows")[0]["Trained on"][:4])

    assert (first_year("rolling"), first_year("expanding")) == (2021, 2019)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("learned", {"target": "restated"}, "target is one of 'first-reported', 'audited'"),
        ("learned", {"window": "all"}, "window is one of"),
        ("seasonal", {"target": "audited"}, "has no use for target"),
    ],
)
def test_refusals(method, options, message):
    with pytest.raises(AnchoredError, match=message):
        forecast(history(announcements()), method, "2022-01-01", **options)
