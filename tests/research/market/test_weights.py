import json
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from anchored import AnchoredError, PanelError
from anchored.research.market.report import weight_verdict
from anchored.research.market.run import market_test
from tests.research.forecast.earnings import rows_of
from tests.research.market.markets import market, run, tables
from tests.research.simulated_history import write_set


def test_without_noise_the_weight_and_the_response_are_exact():
    found = run(market(noise=0)).overall
    assert found.weight_on_consensus.value == pytest.approx(0.4)
    assert found.joint_response_to_surprise.value == pytest.approx(2)


def test_slopes_errors_and_trimming_match_statsmodels():
    events = market(noise=0.02)
    test = run(events)
    found = test.overall
    for name in ("consensus", "model"):
        events[f"{name}_sue"] = 4 * (events["actual"] - events[name]) / events["price"]
    events["gap"] = events["consensus_sue"] - events["model_sue"]
    events["quarter"] = events["announced"].dt.to_period("Q").astype(int)
    trimmed = events[["return", "consensus_sue", "model_sue"]]
    low, high = (trimmed.groupby(events["quarter"]).transform("quantile", q) for q in (0.01, 0.99))
    kept = events[((trimmed >= low) & (trimmed <= high)).all(axis=1)]

    def regress(target, *columns, rows=kept):
        groups = rows[["market_cap", "quarter"]].astype(int).to_numpy()
        model = sm.OLS(rows[target], sm.add_constant(rows[list(columns)]))
        return model.fit(cov_type="cluster", cov_kwds={"groups": groups})

    joint = regress("return", "model_sue", "gap")
    assert found.events == len(kept) < len(events)
    for ours, theirs, column in [
        (found.response_to_consensus_surprise, regress("return", "consensus_sue"), "consensus_sue"),
        (found.response_to_forecast_surprise, regress("return", "model_sue"), "model_sue"),
        (found.joint_response_to_surprise, joint, "model_sue"),
        (found.joint_response_to_gap, joint, "gap"),
        (test.untrimmed.calibration_slope, regress("consensus_sue", "gap", rows=events), "gap"),
    ]:
        assert ours.value == pytest.approx(theirs.params[column])
        assert ours.standard_error == pytest.approx(theirs.bse[column])
    for end in (found.weight_on_consensus.low, found.weight_on_consensus.high):
        assert chance(joint, kept, [0, -end, 1]) == pytest.approx(0.05)


def chance(fit, rows, contrast):
    """The larger p-value of the tests clustered by firm and quarter, and by firm alone."""
    firm = rows["market_cap"].astype(int)
    by_firm = fit.model.fit(cov_type="cluster", cov_kwds={"groups": firm})
    return max(
        2 * stats.t.sf(abs(each.t_test(contrast).tvalue.item()), clusters - 1)
        for each, clusters in ((fit, rows["quarter"].nunique()), (by_firm, firm.nunique()))
    )


def test_a_few_quarters_never_give_an_interval_of_no_width():
    found = [
        run(market(noise=0.01, firms=40, seed=seed).query("announced < '2020-04-01'"), trim=0)
        for seed in range(30)
    ]
    weights = [each.overall.weight_on_consensus for each in found]
    assert min(each.high - each.low for each in weights) > 0.15


def test_the_correction_undoes_a_model_that_overreaches():
    found = run(market(overreach=2, firms=400)).overall
    assert found.weight_on_consensus.value == pytest.approx(1 - 0.6 / 2, abs=0.01)
    assert found.calibration_slope.value == pytest.approx(0.5, abs=0.02)
    assert found.corrected_weight.low < 0.4 < found.corrected_weight.high


def test_the_corrected_interval_is_as_wide_as_the_estimates_scatter():
    found = [run(market(overreach=2, firms=40, seed=seed)).overall for seed in range(20)]
    weights = [each.corrected_weight for each in found]
    reach = np.mean([(each.high - each.low) / 2 for each in weights]) / stats.t.ppf(0.975, 11)
    assert reach == pytest.approx(np.std([each.value for each in weights]), rel=0.3)


@pytest.mark.parametrize(
    ("events", "reason"),
    [
        (market(response=0), "returns do not measurably rise"),
        (market(response=-2), "returns do not measurably rise"),
        (market(overreach=0), "the gap does not vary"),
        (market(overreach=0.005), "its interval is too wide"),
    ],
)
def test_a_ratio_of_noise_is_never_given(events, reason):
    test = run(events)
    assert math.isnan(test.overall.weight_on_consensus.value)
    assert math.isnan(test.overall.corrected_weight.value)
    assert weight_verdict(test).startswith(
        f"The market's weight on consensus is not identified: {reason}"
    )
    assert json.loads(test.to_json())["weight_on_consensus"]["value"] is None


def test_a_model_of_pure_noise_has_a_weight_of_one_and_seldom_a_corrected_one():
    events, found = market(), []
    for seed in range(1, 21):
        noise = np.random.default_rng(seed).normal(0, 0.05, len(events))
        found.append(run(events.assign(model=events["consensus"] + noise)))
    assert all(abs(each.overall.weight_on_consensus.value - 1) < 0.1 for each in found)
    # One in forty passes by chance.
    assert sum("does not measurably predict" in weight_verdict(each) for each in found) >= 18
    assert sum("do not show that prices allow for" in weight_verdict(each) for each in found) >= 17


def test_groups_by_size_and_by_a_code():
    events = market(lambda each: np.where(each["market_cap"] <= 40, 0.9, 0.1), noise=0)
    events["sector"] = np.where(events["market_cap"] <= 40, 10, 45)
    by = run(events, by=["size", "Sector"], trim=0).by
    weights = {
        (fact, group): round(found.weight_on_consensus.value, 6)
        for fact, groups in by.items()
        for group, found in groups.items()
    }
    assert weights == {
        ("market_cap", "low"): 0.9,
        ("market_cap", "middle"): 0.1,
        ("market_cap", "high"): 0.1,
        ("sector", "10"): 0.9,
        ("sector", "45"): 0.1,
    }


def test_interactions_with_a_rank_match_statsmodels():
    events = market(noise=0.02)
    events["sector"] = events["market_cap"] % 3
    events["sector_share"] = np.random.default_rng(1).integers(0, 30, len(events)).astype(float)
    events.loc[events["market_cap"] > 110, "sector_share"] = None
    found = run(events, by=["sector", "sector_share"], trim=0).interactions
    assert list(found) == ["sector_share"]

    rows = events.dropna().assign(
        quarter=lambda each: each["announced"].dt.quarter + 4 * each["announced"].dt.year
    )
    peers = rows.groupby("quarter")["sector_share"]
    rows["rank"] = (peers.rank() - 0.5) / peers.transform("size")
    rows["sue"] = 4 * (rows["actual"] - rows["model"]) / rows["price"]
    rows["gap"] = 4 * (rows["model"] - rows["consensus"]) / rows["price"]
    theirs = smf.ols("Q('return') ~ (sue + gap) * rank", rows).fit(
        cov_type="cluster",
        cov_kwds={"groups": rows[["market_cap", "quarter"]].astype(int).to_numpy()},
    )
    names = {
        "surprise": "sue",
        "gap": "gap",
        "surprise_by_rank": "sue:rank",
        "gap_by_rank": "gap:rank",
    }
    for name, term in names.items():
        ours = getattr(found["sector_share"], name)
        assert ours.value == pytest.approx(theirs.params[term])
        assert ours.standard_error == pytest.approx(theirs.bse[term])
    end = found["sector_share"].weight_at_highest.high
    contrast = dict.fromkeys(["gap", "gap:rank"], 1) | dict.fromkeys(["sue", "sue:rank"], -end)
    terms = [contrast.get(term, 0) for term in theirs.params.index]
    assert chance(theirs, rows, terms) == pytest.approx(0.05)


def test_a_weight_that_falls_with_size_is_read_at_both_ends():
    events = market(lambda each: 0.8 - 0.7 * (each["market_cap"] - 0.5) / 120, noise=0)
    found = run(events).interactions["market_cap"]
    assert found.weight_at_lowest.value == pytest.approx(0.8)
    assert found.weight_at_highest.value == pytest.approx(0.1)


def test_a_company_whose_actuals_are_in_another_unit_is_left_out():
    events = market(firms=40)
    events.loc[events["subject"] == "F001", "actual"] *= 1500
    test = run(events)
    assert test.left_out["in_another_unit"] == 12
    assert test.overall.weight_on_consensus.value == pytest.approx(0.4, abs=0.03)


def test_a_set_is_tested_through_its_gate_and_after_its_training_window(tmp_path):
    events = market(weight=0.75, noise=0)
    path = write_set(tmp_path / "half.toml", gap_weight=0.5, through="2019-12-31", max_gap=0.1)
    test = run(events, path, trim=0)
    later = events[events["announced"] > "2019-12-31"]
    wide = (abs(later["model"] - later["consensus"]) > 0.1 * abs(later["consensus"])).sum()
    assert test.left_out == {"in_training_window": 360, "refused": wide, "trimmed": 0}
    # The market takes a quarter of the model's correction, which is half of the set's.
    assert test.overall.weight_on_consensus.value == pytest.approx(0.5)


def test_values_from_the_announcement_on_are_not_read():
    events = market()
    panel, facts, returns = tables(events)
    late = [rows_of(events, source, 9.0, 0) for source in ("model", "consensus")]
    panel = pd.concat([panel, *late, rows_of(events, "actual", 9.0, -30)])
    facts = pd.concat([facts, facts.assign(timestamp=events["announced"], price=1.0)])
    assert market_test(panel, facts, returns).to_json() == run(events).to_json()


@pytest.mark.parametrize("fact", ["price", "market_cap"])
@pytest.mark.parametrize("lead", [0, 1])
def test_prices_and_groups_are_read_at_the_lead(fact, lead):
    events = market()
    panel, facts, returns = tables(events)
    read = events["announced"] - pd.Timedelta(days=lead)

    def with_news_at(moment):
        news = facts.assign(timestamp=moment, **{fact: facts[fact].to_numpy()[::-1]})
        return market_test(panel, pd.concat([facts, news]), returns, lead_days=lead).to_json()

    without = run(events, lead_days=lead).to_json()
    assert with_news_at(read) == without
    assert with_news_at(read - pd.Timedelta(seconds=1)) != without


def test_revenue_is_deflated_by_market_value():
    events = market(noise=0).assign(metric="revenue")
    test = run(events.assign(market_cap=events["price"], price=1.0))
    assert test.overall.joint_response_to_surprise.value == pytest.approx(2)


def test_keys_that_cannot_be_used_are_counted():
    events = market(firms=40)
    events.loc[:4, "model"], events.loc[10:12, "return"], events.loc[20:21, "price"] = None, None, 0
    events.loc[30, "price"] = 1e-300
    expected = {"missing_input": 5, "no_return": 3, "no_recent_price": 2, "overflow": 1}
    assert run(events).left_out == expected | {"trimmed": 0}


def test_a_price_from_the_last_quarter_deflates_nothing():
    panel, facts, returns = tables(market(firms=40))
    assert market_test(panel, facts.drop(index=[1, 13]), returns).left_out["no_recent_price"] == 2


def test_refusals():
    panel, facts, returns = tables(market(firms=40))
    for arguments, options, message in [
        ((panel, facts.drop(columns="price"), returns), {}, "no column of numbers named 'price'"),
        ((panel, facts, returns), {"by": ["beta"]}, "named 'beta'. It has 'price', 'market_cap'"),
        ((panel, facts, returns), {"on": "dps"}, "no metric 'dps'"),
        ((panel, facts, returns[:10]), {}, "needs 30 events, and 10 of 480 .* 470 no_return"),
        ((panel[panel["source"] != "actual"], facts, returns), {}, "0 of 0 reported periods"),
        ((panel, facts, returns.assign(period="2019-03")), {}, "shares no period"),
        ((panel, facts, returns.assign(period="2019Q1")), {}, "rows 1 and 2: two different"),
    ]:
        with pytest.raises(PanelError, match=message):
            market_test(*arguments, **options)
    with pytest.raises(AnchoredError, match="The trim is a share"):
        market_test(panel, facts, returns, trim=1)


def test_the_command_prints_words_tables_or_json(anchored_cli, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("panel", "facts", "returns")]
    panel, facts, returns = tables(market(noise=0.0001))
    returns = returns.assign(
        subject=returns["subject"].str.lower(), period="FY" + returns["period"]
    )
    for table, path in zip((panel, facts, returns), paths, strict=True):
        table.to_csv(path, index=False)
    words = ["market", paths[0], "--facts", paths[1], "--returns", paths[2]]

    status, printed, _ = anchored_cli(*words)
    assert status == 0
    assert printed.startswith("The market's weight on consensus is 0.400 (0.40 to 0.40).")
    assert "market_cap: high" in printed
    document = json.loads(anchored_cli(*words, "--json", "--trim", "0")[1])
    assert document["events"] == 1440
    assert document["weight_on_consensus"]["value"] == pytest.approx(0.4, abs=0.001)
