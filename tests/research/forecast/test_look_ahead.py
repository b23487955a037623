"""Whatever happens from a moment on, the forecasts stamped before it stay the same to the bit."""

from functools import cache
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from anchored import read_panel
from anchored.research.forecast.history import History
from anchored.research.forecast.learned import blend
from anchored.research.forecast.learned.examples import examples_of
from anchored.research.forecast.learned.trees import Model
from anchored.research.forecast.method import Request
from anchored.research.forecast.run import METHODS, forecast
from anchored.research.history.facts import read_facts
from tests.research.forecast.earnings import announcements, estimates, few_trees, history, rows_of

START = "2021-07-25"
EVENTS = announcements(quarters=14)
PANEL = pd.concat(
    [
        history(EVENTS),
        rows_of(EVENTS, "model", EVENTS["actual"].shift(1).fillna(1), 20),
        rows_of(EVENTS[::3], "actual", EVENTS["actual"][::3] * 1.2, -200),
    ]
)
# The direct method first needs a year of actuals from each firm.
_EARLIER = EVENTS[EVENTS["period"] < "2021"].assign(
    period=lambda rows: rows["period"].str.replace("2019", "2017").str.replace("2020", "2018"),
    announced=lambda rows: rows["announced"] - pd.Timedelta(days=730),
)
LONGER = pd.concat([history(_EARLIER), PANEL])
ESTIMATES = estimates(EVENTS, analysts=3)
AUDITED = {"target": "audited", "window": "expanding"}
CASES = {
    "seasonal": ("seasonal", PANEL, {}),
    "learned": ("learned", PANEL, {}),
    "learned, audited": ("learned", LONGER, AUDITED),
    "learned, from analysts": ("learned", ESTIMATES, {}),
    "direct": ("direct", LONGER, {}),
    "direct, audited": ("direct", LONGER, AUDITED),
    "analysts": ("analysts", ESTIMATES, {}),
}
FACTS = rows_of(EVENTS, "", 20 * abs(EVENTS["actual"]), 10)[["subject", "timestamp", "value"]]
FACTS = FACTS.rename(columns={"value": "price"})
# Each falls amid a season's announcements, and the second just after a refit.
CUTS = [pd.Timestamp("2021-10-30"), pd.Timestamp("2022-07-28")]


def removed(table, cut):
    return table[table["timestamp"] < cut]


def scrambled(table, cut):
    """Other values and dates, new firms, a new spelling, a new metric and a new fact."""
    random = np.random.default_rng(3)
    later = table[table["timestamp"] >= cut].copy()
    later[later.columns[-1]] *= random.uniform(-50, 50, len(later))
    later["timestamp"] = cut + pd.to_timedelta(random.integers(0, 90, len(later)), "D")
    strangers = later.assign(subject="A" + later["subject"])
    later["subject"] = later["subject"].str.lower()
    if "metric" in table:
        extras = [later.assign(metric="capex")[:9], later.assign(period="1999")[:9]]
    else:
        extras = [later.assign(leverage=random.uniform(size=len(later)))]
    return pd.concat([later, strangers, *extras, removed(table, cut)])


@few_trees
@mock.patch(
    "anchored.research.forecast.learned.correction._EARLIER_ROWS", 500
)  # So that rows are sampled.
def made(case, change=lambda table: table):
    method, panel, options = CASES[case]
    facts = change(FACTS) if "facts" in METHODS[method].options else None
    return forecast(change(panel), method, START, facts=facts, **options).to_frame()


untouched = cache(made)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("cut", CUTS, ids=str)
@pytest.mark.parametrize("change", [removed, scrambled])
def test_the_future_changes_nothing(case, cut, change):
    found = made(case, lambda table: change(table, cut))
    before, after = (removed(each, cut).reset_index(drop=True) for each in (untouched(case), found))
    assert len(before) > 50
    assert_frame_equal(after, before, check_exact=True)
    assert not found.equals(untouched(case))


@pytest.mark.parametrize("cut", CUTS, ids=str)
def test_no_feature_knows_an_actual_from_its_own_timestamp_on(cut):
    """The trees may ignore a feature that leaks, so the features are checked by themselves."""

    later = EVENTS[EVENTS["announced"] > cut].assign(announced=cut)
    panel = pd.concat([PANEL, rows_of(later, "consensus", later["consensus"], 0)])
    unknown = (panel["source"] == "actual") & (panel["timestamp"] >= cut)
    assert (unknown & (panel["timestamp"] == cut)).any()
    np.testing.assert_array_equal(
        features_through(cut, panel[~unknown]), features_through(cut, panel)
    )


def features_through(cut, table, facts=FACTS):
    panel = read_panel(table)
    known = History(panel)
    entries = np.arange(len(known.consensus.value))
    found = examples_of(
        Request(known, np.datetime64("2019", "us"), read_facts(facts, panel)), entries
    )
    return found.features[known.consensus.stamp <= cut]


@pytest.mark.parametrize("late", ["facts", "model"])
def test_no_feature_knows_a_fact_or_a_model_from_a_second_after_it(late):
    cut = CUTS[0]
    pending = EVENTS[EVENTS["announced"] > cut].assign(announced=cut)
    panel = pd.concat([PANEL, rows_of(pending, "consensus", pending["consensus"], 0)])

    def with_news_at(moment):
        news = rows_of(pending, "model", 77.0, 0).assign(timestamp=moment)
        if late == "model":
            return features_through(cut, pd.concat([panel, news]))
        prices = news[["subject", "timestamp"]].assign(price=77.0)
        return features_through(cut, panel, pd.concat([FACTS, prices]))

    without = features_through(cut, panel)
    np.testing.assert_array_equal(with_news_at(cut + pd.Timedelta(seconds=1)), without)
    assert not np.array_equal(with_news_at(cut), without, equal_nan=True)


@few_trees
def test_a_refit_does_not_train_on_an_actual_stamped_at_its_very_moment():
    events = announcements(quarters=13)
    start = pd.Timestamp("2022-01-25")
    events.loc[events["period"] == "2021Q4", "announced"] = start
    pending = events[events["period"] == "2022Q1"].assign(announced=start)

    def forecasts_at_the_start(factor):
        actual = events["actual"].where(events["announced"] != start, events["actual"] * factor)
        panel = [
            history(events.assign(actual=actual), leads=[2]),
            rows_of(pending, "consensus", pending["consensus"], 0),
        ]
        found = forecast(panel, "learned", start).to_frame()
        return found["value"][found["timestamp"] == start].tolist()

    assert len(forecasts := forecasts_at_the_start(1)) == 50
    assert forecasts_at_the_start(3) == forecasts


@few_trees
def test_the_blend_is_tuned_on_actuals_that_its_candidates_had_not_seen():
    scored, fit, candidates = [], Model.fit, blend.candidates
    last_seen = {}

    def fitting(examples, seed):
        model = fit(examples, seed)
        last_seen[id(model)] = model, examples.announced.max()
        return model

    def scoring(model, examples):
        corrections = candidates(model, examples)
        scored.append((examples, corrections, last_seen[id(model)][1]))
        return corrections

    with (
        mock.patch.object(Model, "fit", fitting),
        mock.patch.object(blend, "candidates", scoring),
        mock.patch.object(blend, "best_weights", wraps=blend.best_weights) as tuning,
    ):
        forecast(PANEL, "learned", START)

    out_of_sample = {
        (key, stamp, row.tobytes())
        for examples, corrections, seen in scored
        for key, stamp, announced, row in zip(
            examples.key, examples.stamp, examples.announced, corrections, strict=True
        )
        if announced > seen
    }
    assert tuning.call_count == 2
    for (validation, corrections), _ in tuning.call_args_list:
        used = zip(validation.key, validation.stamp, corrections, strict=True)
        assert {(key, stamp, row.tobytes()) for key, stamp, row in used} <= out_of_sample
