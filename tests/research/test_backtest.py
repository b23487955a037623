import hashlib
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

from anchored import AnchoredError, __version__
from anchored.research.backtest import backtest
from anchored.research.new_set import fit_set
from anchored.research.scorecard import write_scorecard
from anchored.research.scoring.backtest_tables import describe_scope
from tests.research.simulated_history import long_panel, panel_of, simulate, write_set

BY_HAND = panel_of("""
    A 2022Q3 actual    2022-12-31 0.5
    A 2022Q4 model     2023-01-01 1.2
    A 2022Q4 consensus 2023-01-01 1
    A 2022Q4 actual    2023-01-20 1.25
    A 2022Q4 actual    2023-03-01 9
    B 2022Q4 model     2023-01-01 -2.8
    B 2022Q4 consensus 2023-01-01 -2
    B 2022Q4 actual    2023-01-20 -2.1
    C 2022Q4 model     2023-01-01 9
    C 2022Q4 consensus 2023-01-01 1
    C 2022Q4 actual    2023-01-20 1
""")


@pytest.fixture
def rule(tmp_path):
    return write_set(tmp_path / "rule.toml", beat=0.1, gap_weight=0.5)


def test_the_json_against_arithmetic_by_hand(anchored_cli, rule, tmp_path):
    BY_HAND.to_csv(tmp_path / "panel.csv", index=False)
    status, printed, _ = anchored_cli(
        "backtest", tmp_path / "panel.csv", "--params", rule, "--json"
    )
    found = json.loads(printed, parse_constant=pytest.fail)
    # A surprises by 25% and B by -5%. The rule expects 20% and -10%, and the model 20% and -40%.
    errors = {name: each["mean_abs_surprise_error"] for name, each in found["forecasts"].items()}
    assert errors == pytest.approx(
        {
            "anchored": 0.05,
            "consensus": 0.15,
            "customary_beat": 0.15,
            "model": 0.2,
            "posterior": None,
            "random_walk": 0.75,
        }
    )
    assert (status, found["events"], found["verdict"]["code"]) == (0, 2, "too_few_events")
    assert found["forecasts"]["random_walk"]["events"] == 1
    assert found["forecasts"]["random_walk"]["error_cut"] == pytest.approx(1 - 0.75 / 0.25)
    assert found["forecasts"]["consensus"]["hit_rate"] is None
    assert found["coverage"] == {
        "reported": 4,
        "in_training_window": 1,
        "in_another_unit": 0,
        "refused": {"gap_too_wide": 1},
        "scored": 2,
        "restatements": 1,
        "undated_actuals": 0,
    }


def test_the_cut_is_given_on_the_events_scored_and_over_all(anchored_cli, rule, tmp_path):
    # C is refused, and consensus misses it by 90%. So 0.3 becomes 0.1, and 1.2 becomes 1.0.
    panel = BY_HAND.copy()
    panel.loc[10, "value"] = "1.9"
    panel.to_csv(tmp_path / "panel.csv", index=False)
    words = ["backtest", tmp_path / "panel.csv", "--params", rule]
    found = json.loads(anchored_cli(*words, "--json")[1])
    assert found["forecasts"]["anchored"]["error_cut"] == pytest.approx(2 / 3)
    assert found["all_events"]["forecasts"]["anchored"]["error_cut"] == pytest.approx(1 / 6)
    printed = " ".join(anchored_cli(*words)[1].split())
    assert "66.7% on the 2 events that the gate passed, and 16.7% over all 3" in printed


def test_an_event_read_inside_the_training_window_is_not_scored(rule):
    earlier = BY_HAND.replace("2023-01-01", "2022-12-01")
    assert backtest(earlier, rule, lead_days=19).overall.events == 2
    with pytest.raises(AnchoredError, match=r"rule through 2022-12-31\): use walk_forward=True"):
        backtest(earlier, rule, lead_days=20)


def test_prices_are_those_known_at_the_read(rule):
    facts = pd.DataFrame(
        [["A", "2023-01-19", 10], ["A", "2023-01-20", 99], ["B", "2022-12-16", 2]],
        columns=["subject", "timestamp", "price"],
    )
    anchored = backtest(BY_HAND, rule, facts=facts).overall.forecasts["anchored"]
    assert anchored["mean_price_error"] == pytest.approx((0.05 / 10 + 0.1 / 2) / 2)
    # A's error falls by 0.2, which is 8 points a year of a price of 10. B's does not change.
    assert anchored["superiority"] == pytest.approx(4)
    dear = backtest(BY_HAND, rule, facts=facts, min_price=3)
    assert dear.overall.forecasts["anchored"]["superiority"] == pytest.approx(8)
    assert dear.unpriced["below_min_price"] == 1
    stale = backtest(BY_HAND, rule, facts=facts.replace("2022-12-16", "2022-12-15"))
    assert stale.unpriced["no_recent_price"] == 1


def sizes(events):
    subjects = events["subject"].unique()
    return pd.DataFrame(
        [
            [subject, month, 20, 1 + rank]
            for rank, subject in enumerate(subjects)
            for month in pd.date_range("2023-01-01", "2024-12-01", freq="MS")
        ],
        columns=["subject", "timestamp", "price", "market_cap"],
    )


def test_metrics_in_other_units_are_never_added_up_or_divided_by_price(tmp_path):
    eps = simulate()
    revenue = eps.assign(metric="revenue", **(eps.select_dtypes(float) * 1000))
    panel = long_panel(pd.concat([eps, revenue]))
    rule = write_set(tmp_path / "all.toml", metrics=None)
    result = backtest(panel, rule, facts=sizes(eps))
    pooled = result.overall.forecasts["consensus"]
    assert np.isnan([pooled["mean_abs_error"], pooled["wmape"]]).all()
    assert result.by["metric"]["revenue"].forecasts["consensus"]["mean_abs_error"] == pytest.approx(
        1000 * abs(eps["actual"] - eps["consensus"]).mean()
    )
    assert (pooled["priced_events"], result.unpriced["not_per_share"]) == (480, 480)
    both = backtest(panel, rule, facts=sizes(eps), priced=["EPS", "Revenue"])
    assert both.overall.forecasts["consensus"]["priced_events"] == 960


def test_breakdowns_match_a_plain_grouping(rule):
    events = simulate()
    result = backtest(long_panel(events), rule, facts=sizes(events))
    errors = abs(events["actual"] / events["consensus"] - 1)
    for way, groups in {
        "year": events["announced"].dt.year,
        "size_quintile": events["subject"].str[1:].astype(int) // 12 + 1,
    }.items():
        found = {
            int(name): scored.forecasts["consensus"]["mean_abs_surprise_error"]
            for name, scored in result.by[way].items()
        }
        assert found == pytest.approx(errors.groupby(groups).mean().to_dict())


@pytest.mark.parametrize(("quarters", "by_year"), [(32, True), (8, False)])
def test_superiority_is_clustered_by_year_unless_a_few_years_agree_by_luck(rule, quarters, by_year):
    events = simulate(quarters=quarters, seed=0)
    facts = events[["subject"]].assign(
        timestamp=events["announced"] - pd.Timedelta(days=1), price=50
    )
    found = backtest(long_panel(events), rule, facts=facts).overall.forecasts["model"]
    errors = events[["consensus", "model"]].sub(events["actual"], axis=0).abs() * 4 / 50
    fitted = sm.OLS(100 * (errors["consensus"] - errors["model"]).to_numpy(), np.ones(len(events)))
    groups = np.column_stack([events["subject"].str[1:].astype(int), events["announced"].dt.year])
    two_way, by_firm = (
        fitted.fit(cov_type="cluster", cov_kwds={"groups": each}).bse[0]
        for each in (groups, groups[:, 0])
    )
    assert two_way < by_firm
    assert found["superiority_standard_error"] == pytest.approx(two_way if by_year else by_firm)


def test_a_lead_at_which_nothing_was_known_is_named(rule):
    result = backtest(long_panel(simulate(firms=5)), rule, lead_days=[0, 90])
    assert describe_scope(result).endswith("Nothing could be scored 90 days before.")


def test_each_lead_meets_the_consensus_of_its_day(rule):
    events = simulate(quarters=4).query("period > '2023Q1' and abs(model / prior - 1) < 0.3")
    result = backtest(long_panel(events), rule, lead_days=[10, 0])
    assert result.overall.events == 2 * len(events)
    for lead, known in {"0": "consensus", "10": "prior"}.items():
        found = result.by["lead_days"][lead].forecasts["consensus"]["mean_abs_error"]
        assert found == pytest.approx(abs(events["actual"] - events[known]).mean())


def test_from_and_through_bound_the_announcements(rule):
    events = simulate()
    first, last = events["announced"][[1, 4]]
    result = backtest(long_panel(events), rule, start=first, through=last)
    assert result.overall.events == events["announced"].between(first, last).sum()


@pytest.mark.parametrize(
    ("truth", "used", "code"),
    [
        ((0.03, 0.5), (0.03, 0.5), "better_than_customary_beat"),
        ((0.03, 0.0), (0.03, 0.002), "no_better_than_customary_beat"),
        ((0.03, 0.5), (0.03, 0.0), "no_better_than_customary_beat"),
        ((0.0, 0.0), (0.0005, 0.0), "no_better_than_consensus"),
        ((0.0, 0.0), (0.0, 0.0), "no_better_than_consensus"),
        ((0.0, 0.0), (0.03, 0.5), "worse_than_consensus"),
    ],
)
def test_the_verdict(tmp_path, truth, used, code):
    panel = long_panel(simulate(firms=300, beat=truth[0], gap_weight=truth[1]))
    assert backtest(panel, write_set(tmp_path / "used.toml", *used)).overall.verdict.code == code


def test_the_verdicts_interval_is_clustered_by_firm_and_by_quarter(tmp_path):
    events = simulate(firms=200, quarters=12, beat=0.005, gap_weight=0)
    quarter = events["period"].factorize()[0]
    size = abs(events["consensus"])
    events["actual"] += size * np.tile([0.04, -0.03], 6)[quarter]
    verdict = backtest(long_panel(events), write_set(tmp_path / "a.toml", 0.01)).overall.verdict

    surprise = ((events["actual"] - events["consensus"]) / size).to_numpy()
    gain = sm.OLS(abs(surprise) - abs(surprise - 0.01), np.ones(len(events)))
    groups = np.column_stack([events["subject"].factorize()[0], quarter])
    two_way, by_firm = (
        gain.fit(cov_type="cluster", cov_kwds={"groups": each}) for each in (groups, groups[:, 0])
    )
    assert by_firm.tvalues[0] > 3
    assert verdict.gain_over["consensus"].standard_error == pytest.approx(two_way.bse[0])
    assert verdict.code == "no_better_than_consensus"


def test_the_verdict_says_when_the_model_alone_is_better_and_the_history_short():
    verdict = backtest(
        long_panel(simulate(quarters=2, beat=0, gap_weight=1)), "eps-v1"
    ).overall.verdict
    assert "The model alone does better" in verdict.text
    assert "rests on 2 quarters, so it cannot see the risk" in verdict.text


def test_the_verdict_says_when_the_sets_constant_is_a_weak_rival(tmp_path):
    events = simulate(beat=0.1, gap_weight=0)
    events["model"] = events.consensus + 0.1 * events.consensus.abs()
    surprise = (events.actual - events.consensus) / events.consensus.abs()
    best = (surprise - surprise.median()).abs().mean()
    text = backtest(long_panel(events), write_set(tmp_path / "a.toml", 0, 1)).overall.verdict.text
    assert f"the best one in hindsight gives {best:.2%}" in text


def test_the_verdict_says_how_much_of_a_gain_is_the_customary_beat(tmp_path):
    # Consensus is out by 10%, and the beat by a tenth of a gap that averages 0.15 either way.
    panel = long_panel(simulate(firms=300, beat=0.1, gap_weight=0.1, noise=0))
    right, wrong = (write_set(tmp_path / f"{at}.toml", 0.1, at) for at in (0.1, 0.3))
    assert "beat alone gives 85% of the gain" in backtest(panel, right).overall.verdict.text
    verdict, advice = backtest(panel, wrong).summary
    assert "beat alone does better" in verdict
    assert "`anchored fit`" in advice


def test_calibration_shows_a_rule_that_moves_half_as_far_as_it_should(rule):
    found = backtest(long_panel(simulate(beat=0.2, gap_weight=1, noise=0)), rule).calibration
    assert (found.intercept, found.slope) == pytest.approx((0, 2), abs=1e-9)
    assert [each.events for each in found.bins] == [48] * 10
    assert [each.median_realised / each.median_expected for each in found.bins] == pytest.approx(
        [2] * 10
    )


def test_walking_forward_uses_what_fit_would_have_written(tmp_path):
    panel = long_panel(simulate(quarters=6))
    later = write_set(tmp_path / "later.toml", through="2030-01-01")
    walked = backtest(panel, later, walk_forward=True)
    assert [str(each.fitted_through) for each in walked.refits] == ["2023-12-31", "2024-03-31"]
    assert (walked.coverage.in_training_window, walked.coverage.scored) == (240, 120)
    frozen = backtest(panel, fit_set(panel, "2024-03-31", "then").parameters)
    last_quarter = walked.outcomes.announced > np.datetime64("2024-04-01")
    pd.testing.assert_frame_equal(
        walked.event_table()[last_quarter].reset_index(drop=True), frozen.event_table()
    )
    assert len(backtest(panel, later, walk_forward="year").refits) == 1


def test_walking_forward_waits_for_the_model_to_have_a_history():
    panel = long_panel(simulate(quarters=7)).query("source != 'model' or period >= '2024Q2'")
    result = backtest(panel, walk_forward=True)
    assert result.announced[0].isoformat() > "2024-07-01"
    assert result.refits[-1].coefficients["gap_weight"] == pytest.approx(0.5, abs=0.05)


def test_the_scorecard_and_the_json_name_what_was_read(rule, tmp_path):
    BY_HAND.to_csv(path := tmp_path / "panel.csv", index=False)
    result = backtest(path, rule, start="2023-01-01")
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    run = json.loads(result.to_json())["run"]
    assert run["inputs"] == [{"name": "panel.csv", "sha256": digest}]
    assert (run["model_kinds"], run["options"]) == (["own"], {"start": "2023-01-01"})
    write_scorecard(result, tmp_path / "card.xlsx")
    items = {
        row[0]: row[1] for row in openpyxl.load_workbook(tmp_path / "card.xlsx")["Inputs"].values
    }
    assert (items["Input: panel.csv"], items["Software"]) == (digest, f"anchored {__version__}")


def test_a_small_desk_walks_forward_only_once_its_starting_set_was_known(tmp_path):
    start = write_set(tmp_path / "start.toml", through="2023-12-31")
    refits = backtest(long_panel(simulate(firms=12, quarters=6)), start, walk_forward=True).refits
    assert [str(each.fitted_through) for each in refits] == ["2023-12-31", "2024-03-31"]


@pytest.mark.parametrize(
    ("panel", "options", "message"),
    [
        (BY_HAND, {"walk_forward": True}, "A refit needs 200 eligible events from 30 firms"),
        (BY_HAND, {"walk_forward": "week"}, "not 'week'"),
        (BY_HAND, {"start": "2030-01-01"}, "actuals run from 2022-12-31 to 2023-01-20"),
        (BY_HAND, {"min_price": 3}, "Give facts"),
        (BY_HAND.query("source != 'actual'"), {}, "holds no actuals"),
        (BY_HAND.query("source != 'consensus'"), {}, "No reported period has a consensus"),
        (
            long_panel(simulate(firms=2)),
            {"lead_days": 45},
            "No consensus value is dated before its event is read",
        ),
        (BY_HAND.drop(columns="metric"), {}, "Name it with metric"),
        (BY_HAND.drop(columns="metric"), {"walk_forward": True}, "Name it with metric"),
    ],
)
def test_nothing_to_score_is_a_message(panel, options, message):
    with pytest.raises(AnchoredError, match=message):
        backtest(panel, **options)


def test_the_terminal_leads_with_the_verdict_and_the_events_can_be_kept(
    anchored_cli, rule, tmp_path
):
    BY_HAND.to_csv(tmp_path / "panel.csv", index=False)
    words = ["backtest", tmp_path / "panel.csv", "--params", rule, "--events"]
    status, printed, _ = anchored_cli(*words, tmp_path / "events.csv")
    assert (status, printed.startswith("Too few events to judge.")) == (0, True)
    assert "Random walk lacks 1 of these events" in printed
    assert "Always predict a beat" in printed
    kept = pd.read_csv(tmp_path / "events.csv")
    assert kept["anchored"].tolist() == pytest.approx([1.2, -2.2, np.nan], nan_ok=True)
    assert "is an input" in anchored_cli(*words, tmp_path / "panel.csv")[2]


def test_a_ticker_in_a_note_cannot_steer_the_terminal(anchored_cli, tmp_path):
    events = simulate().replace({"subject": {"F000": "F\x1b[31M"}})
    events.loc[0, "actual"] *= 500
    long_panel(events).to_csv(path := tmp_path / "panel.csv", index=False)
    printed = anchored_cli("backtest", path)[1]
    assert "Check F\\x1b[31M" in printed
    assert "\x1b" not in printed
