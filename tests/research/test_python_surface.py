"""What a Python user meets: the commands' names, DataFrames, short results and arguments."""

import json

import numpy as np
import pandas as pd
import pytest

import anchored
from anchored.research import backtest, measures, new_set, scorecard
from anchored.research.forecast import run as forecast_run
from anchored.research.market import run as market_run
from tests.research.market.markets import market, tables
from tests.research.simulated_history import long_panel, simulate

EVENTS = simulate()
PANEL = long_panel(EVENTS)


def test_the_released_paths_hold_the_same_functions():
    assert anchored.backtest is backtest.backtest
    assert anchored.fit_set is new_set.fit_set
    assert anchored.forecast is forecast_run.forecast
    assert anchored.market_test is market_run.market_test
    assert callable(scorecard.write_scorecard)
    assert callable(measures.superiority)


def test_results_print_briefly():
    results = [
        anchored.backtest(PANEL),
        anchored.fit_set(PANEL, "2024-12-31", "mine"),
        anchored.forecast(PANEL, "seasonal", "2024-06-01"),
        anchored.market_test(*tables(market())),
    ]
    assert all(10 < len(repr(each)) < 800 for each in results)


def test_tables_are_frames_of_plain_values():
    result = anchored.backtest(PANEL)
    assert pd.DataFrame(result.event_table())["subject"].tolist() == EVENTS["subject"].tolist()
    error = abs(EVENTS["actual"] / EVENTS["consensus"] - 1).mean()
    assert result.to_frame().loc["consensus", "mean_abs_surprise_error"] == pytest.approx(error)
    weights = anchored.market_test(*tables(market(weight=0.4, noise=0))).to_frame()
    assert weights.loc["All", "weight_on_consensus.value"] == pytest.approx(0.4)


def test_json_is_ascii_and_has_no_nan():
    text = anchored.market_test(*tables(market(response=0).assign(metric="é eps"))).to_json()
    assert text.isascii()
    assert json.loads(text, parse_constant=pytest.fail)["metric"] == "é eps"


def test_an_error_names_the_argument_in_python_and_the_flag_in_a_command(anchored_cli, tmp_path):
    PANEL.to_csv(path := tmp_path / "panel.csv", index=False)
    with pytest.raises(anchored.AnchoredError, match=r"^start is a whole day"):
        anchored.backtest(path, start="2024-01-01 12:00")
    assert (
        "--from is a whole day" in anchored_cli("backtest", path, "--from", "2024-01-01 12:00")[2]
    )


def test_saving_never_replaces_the_file_that_was_read(tmp_path):
    PANEL.to_csv(path := tmp_path / "panel.csv", index=False)
    made = anchored.forecast(path, "seasonal", "2024-06-01")
    for save in (made.save, anchored.backtest(path).save_events):
        with pytest.raises(anchored.AnchoredError, match="is an input"):
            save(path)


def test_one_name_serves_where_a_list_of_names_is_taken():
    assert list(anchored.fit_sets(PANEL, "2024-12-31", "mine", covers="eps").by_metric) == ["eps"]
    prices = EVENTS[["subject"]].assign(date=EVENTS["announced"] - pd.Timedelta(days=5), price=50)
    result = anchored.backtest(PANEL, facts=prices, priced="eps")
    assert result.run.options["priced"] == "eps"


def test_numbers_from_an_array_serve_as_options(tmp_path):
    leads = np.array([0, 1])
    assert json.loads(anchored.backtest(PANEL, lead_days=leads).to_json())["lead_days"] == [0, 1]
    anchored.fit_set(PANEL, "2024-12-31", "mine", lead_days=leads).save(tmp_path / "mine.toml")
    assert anchored.load_parameters(tmp_path / "mine.toml").provenance["lead_days"] == [0, 1]
    test = anchored.market_test(*tables(market()), lead_days=leads[1])
    assert json.loads(test.to_json())["lead_days"] == 1


def test_the_market_test_never_counts_a_return_at_two_leads():
    with pytest.raises(anchored.AnchoredError, match="takes one lead"):
        anchored.market_test(*tables(market()), lead_days=[0, 1])


def test_a_metric_that_is_named_twice_gets_one_set_and_a_bad_folder_our_own_error(tmp_path):
    sets = anchored.fit_sets(PANEL, "2024-12-31", "mine", covers=["eps", "EPS"])
    assert [each.name for each in sets.save(tmp_path)] == ["mine-eps.toml"]
    with pytest.raises(anchored.ParameterError, match="was not made"):
        sets.save(tmp_path / "no" / "such")
