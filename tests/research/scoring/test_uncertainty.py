"""Scoring the posterior, and backtests of consensus and actuals alone."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from anchored import PanelError, backtest, fit_set
from anchored.research import measures
from anchored.research.scoring.uncertainty import reliability
from anchored.research.scoring.verdict import judge
from tests.research.forecast.earnings import announcements, history
from tests.research.simulated_history import long_panel, simulate

NO_MODEL = history(announcements(firms=60, quarters=24), leads=[2])


def test_the_measures_by_hand():
    actual, consensus = [0.3, 2.0, -1.0, 5.0], [0.2, 2.0, -2.0, np.nan]
    assert measures.range_coverage(actual, [0.1 + 0.2, 0, 0, np.nan], [1, 1, 1, 9]) == 1 / 3
    # Too low by a half of consensus, right, and too high by a quarter.
    loss = measures.pinball_loss(actual, [0.2, 2, -0.5, 1], consensus, 0.9)
    assert loss == pytest.approx((0.9 * 0.5 + 0.1 * 0.25) / 3)
    chance = [0.9, 0.2, 0.6, 0.5]
    assert measures.brier_score(actual, chance, consensus) == pytest.approx(0.07)
    assert measures.brier_skill(actual, chance, consensus) == pytest.approx(1 - 0.07 / (2 / 9))


def test_the_figures_follow_from_the_events_by_scikit_learn():
    events = simulate()
    events.loc[::7, "model"] *= 3
    result = backtest(long_panel(events), "eps-v2")
    table = result.event_table()
    assert table["posterior_level"].notna().all()
    eligible = table[table["eligibility_reason"] == "eligible"]
    for rows, scored in ((eligible, result.overall), (table, result.all_events)):
        found, size = scored.uncertainty, abs(rows["consensus"])
        inside = rows["actual"].between(rows["level_low"], rows["level_high"])
        assert (found.events, found.coverage) == (len(rows), pytest.approx(inside.mean()))
        by_size = inside.groupby(pd.qcut(size, 3), observed=True).mean().tolist()
        assert list(found.coverage_by_size.values()) == pytest.approx(by_size)
        surprise = (rows["actual"] - rows["consensus"]) / size
        levels = {"surprise_low": 0.1, "posterior_surprise": 0.5, "surprise_high": 0.9}
        ours, pooled = np.mean(
            [
                [
                    metrics.mean_pinball_loss(surprise, each, alpha=level)
                    for each in (rows[name], np.full(len(rows), surprise.quantile(level)))
                ]
                for name, level in levels.items()
            ],
            axis=0,
        )
        assert (found.pinball_loss, found.pinball_cut) == pytest.approx((ours, 1 - ours / pooled))
        assert found.brier_skill == pytest.approx(
            metrics.r2_score(surprise > 0, rows["beat_probability"])
        )


def test_a_thin_tenth_of_chance_joins_its_neighbour():
    chance = np.repeat([0.05, 0.25, 0.85, 0.95], [10, 30, 20, 5])
    actual = np.repeat([1.0, 3, 1, 3], [30, 10, 5, 20])
    bins = reliability(actual, chance, np.full(65, 2.0))
    assert [(each.events, each.share_beating) for each in bins] == [(40, 0.25), (25, 0.8)]
    assert [each.mean_chance for each in bins] == pytest.approx([0.2, 0.87])


def test_a_perfect_forecast_gains_all_of_the_error_of_consensus():
    events = simulate(noise=0)
    outcomes = backtest(long_panel(events)).outcomes
    levels = {"customary_beat": outcomes.actual, "consensus": outcomes.consensus}
    verdict = judge(outcomes, levels, "customary_beat")
    assert (verdict.code, list(verdict.gain_over)) == ("better_than_consensus", ["consensus"])
    error = abs(events["actual"] / events["consensus"] - 1).mean()
    assert verdict.gain_over["consensus"].value == pytest.approx(error)


@pytest.mark.parametrize("walk_forward", [False, "year"])
def test_without_a_model_the_posterior_and_the_beat_are_scored(walk_forward):
    result = backtest(NO_MODEL, "eps-v2", walk_forward=walk_forward, start="2023-01-01")
    assert result.summary[0].startswith("The posterior beats both")
    assert "No reported period has a model forecast. Give your own" in result.summary[-1]
    assert (result.coverage.refused, result.overall.has("anchored")) == ({}, False)
    assert result.overall.forecasts["posterior"]["mean_abs_surprise_error"] < 0.025


def test_without_a_model_or_a_posterior_the_beat_is_scored(anchored_cli, tmp_path):
    NO_MODEL.to_csv(panel := tmp_path / "panel.csv", index=False)
    words = ["backtest", panel, "--params", "eps-v1", "--out", tmp_path / "card.xlsx", "--json"]
    found = json.loads(anchored_cli(*words)[1])
    assert found["summary"][0].startswith("Consensus plus the customary beat ")
    assert found["forecasts"]["customary_beat"]["error_cut"] > 0.05
    assert "Give your own with --model" in found["summary"][-1]


def test_without_a_model_the_beat_and_the_posterior_are_fitted():
    events = announcements(firms=60, quarters=24)
    new = fit_set(NO_MODEL, "2030-01-01", "mine")
    surprise = (events["actual"] - events["consensus"]) / abs(events["consensus"])
    assert new.parameters.coefficients == pytest.approx((surprise.median(), 0, 0), abs=1e-4)
    assert new.notes[0] == "With no model, the gap weight was not fitted."
    assert new.validation.score.uncertainty.coverage == pytest.approx(0.8, abs=0.07)


def test_an_undated_actual_is_counted_as_unusable():
    pasted = pd.DataFrame(
        {"ticker": ["F001", "F002"], "metric": "eps", "period": "2025Q1", "actual": 1.0}
    )
    result = backtest([long_panel(simulate()), pasted])
    assert (result.coverage.undated_actuals, result.coverage.restatements) == (2, 0)
    assert result.overall.events == 480
    with pytest.raises(PanelError, match="without a date is unusable, and your data has 2"):
        backtest(pasted)


@pytest.mark.parametrize("run", [backtest, lambda panel: fit_set(panel, "2030-01-01", "mine")])
def test_undated_values_are_named_with_the_way_on(run):
    row = {"ticker": "A", "metric": "eps", "period": "2026Q1", "model": 2.1, "consensus": 2.0}
    table = pd.DataFrame([row | {"actual": 1.5, "actual date": "2026-04-10"}])
    with pytest.raises(PanelError, match=r"are undated.* consensus_date and model_date") as refusal:
        run(table)
    assert "missing_input" not in str(refusal.value)
