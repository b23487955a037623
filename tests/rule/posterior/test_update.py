import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from anchored.rule.estimate import estimate
from anchored.rule.posterior.distribution import Distribution
from anchored.rule.posterior.past import PastReports, latest_reports, record_facts
from anchored.rule.posterior.update import posterior
from anchored.rule.sets.parameters import NO_SET
from anchored.rule.signals import Inputs
from tests.rule.posterior.companies import ANY_UNIT, PER_SHARE, cents, posterior_of, reports
from tests.support.panels import ROUND

not_zero = cents.filter(bool)


def test_two_reports_worked_by_hand():
    found = posterior_of(1.00, [(0.70, 1.00), (1.04, 1.00)], model=1.10)

    # The weights are 1 for +0.04 and 0.8 for -0.30. The starting spread is 0.08 * 1.50,
    # and its weight is 3 / (2 + 2).
    usual_size = (0.04 + 0.8 * 0.30 + 0.75 * 0.12) / 2.55
    record = 1.2 * (0.04 - 0.8 * usual_size) + 0.1 * usual_size * 1.8
    habit = (2 * 0.01 + record) / 3.8
    move = 0.5 * 0.10 * (2 + 1.8 * 0.25) / 3.8
    spread = ((0.04 - habit) + 0.8 * (0.30 + habit) + 0.75 * 0.12) / 2.55 + move / 2
    level = 1 + habit + move
    assert found.posterior_level == pytest.approx(level)
    assert found.posterior_surprise == pytest.approx(level - 1)
    assert found.level_low == pytest.approx(level - 1.5 * spread)
    assert found.level_high == pytest.approx(level + 2 * spread)
    lower_half = stats.t(2, loc=level, scale=1.5 * spread / stats.t(2).ppf(0.9))
    assert found.beat_probability == pytest.approx(lower_half.sf(1.005))
    assert found.history_count == 2


@pytest.mark.parametrize("share", [0.02, 0.1, 0.25, 0.5, 0.75, 0.9])
def test_each_side_is_a_t_distribution(share):
    found = Distribution(median=np.array(3.0), below=np.array(1.0), above=np.array(2.0))
    width = 2.0 if share > 0.5 else 1.0
    quantile = 3 + width * stats.t(2).ppf(share) / stats.t(2).ppf(0.9)
    assert found.chance_above(quantile) == pytest.approx(1 - share)


@given(not_zero, st.floats(-0.49, 0.49))
def test_with_no_history_the_median_is_the_rule(consensus, gap):
    found = posterior_of(consensus, model=consensus + abs(consensus) * gap)
    assert found.posterior_surprise == pytest.approx(0.01 + 0.5 * gap)
    assert found.history_count == 0


@given(not_zero, reports, st.none() | cents, st.sampled_from([PER_SHARE, ANY_UNIT]))
def test_the_quantiles_are_in_order_and_agree_with_the_chance(consensus, history, model, chosen):
    found = posterior_of(consensus, history, model, chosen)
    assert found.level_low < found.posterior_level < found.level_high
    assert found.surprise_low < found.posterior_surprise < found.surprise_high
    assert 0 < found.beat_probability < 1
    threshold = consensus + chosen.posterior.tick / 2
    for level, chance in zip(
        (found.level_low, found.posterior_level, found.level_high), (0.9, 0.5, 0.1), strict=True
    ):
        assert (level - threshold) * (found.beat_probability - chance) >= -1e-12


@given(not_zero, reports)
def test_a_refused_model_is_not_used(consensus, history):
    without = posterior_of(consensus, history)
    assert posterior_of(consensus, history, model=consensus * 3) == without
    assert posterior_of(consensus, history, model=consensus * 1.1, model_age=31.0) == without
    assert posterior_of(consensus, history, model=consensus * 1.1) != without


@pytest.mark.parametrize(
    "unsound",
    [
        {"consensus": None},
        {"consensus": 0.0},
        {"consensus": 1e-320},
        {"consensus": 1.0, "consensus_age": 90.5},
        {"consensus": 1.0, "consensus_conflict": True},
        {"consensus": 1.0, "chosen_set": ROUND},
    ],
)
def test_without_a_sound_consensus_and_constants_every_field_is_empty(unsound):
    assert all(map(math.isnan, posterior_of(history=[(1.1, 1.0)], **unsound)))


@given(not_zero, reports, st.sampled_from([1e-3, 1e3, 1e9]))
def test_revenue_may_be_in_any_unit(consensus, history, unit):
    scaled = np.array(history, float) * unit
    one = posterior_of(consensus, history, consensus * 1.1, ANY_UNIT)
    other = posterior_of(consensus * unit, scaled, consensus * 1.1 * unit, ANY_UNIT)
    for field in ("posterior_surprise", "surprise_low", "surprise_high", "beat_probability"):
        assert getattr(other, field) == pytest.approx(getattr(one, field), abs=1e-9)


@given(st.sampled_from([2, 4, 10, 20]), st.integers(0, 11), st.sampled_from([0.6, 1.0, 3.0]))
def test_a_split_that_the_history_does_not_adjust_for_changes_little(split, since, consensus):
    adjusted = np.outer([1.05, 1.02, 1.08] * 4, [consensus, 0]) + np.array([0, consensus])
    as_reported = adjusted.copy()
    as_reported[: 12 - since] *= split
    right, found = posterior_of(consensus, adjusted), posterior_of(consensus, as_reported)
    assert found.posterior_surprise == pytest.approx(right.posterior_surprise, rel=0.25)
    assert found.surprise_high == pytest.approx(right.surprise_high, rel=0.25)


def test_a_smaller_loss_is_a_beat():
    found = posterior_of(-0.50, [(-0.45, -0.50)] * 12)
    assert -0.47 < found.posterior_level < -0.44
    assert found.posterior_surprise > 0
    assert found.beat_probability > 0.85


def test_a_past_consensus_near_zero_counts_in_cents():
    assert posterior_of(0.40, [(0.03, 0.01)] * 4) == pytest.approx(
        posterior_of(0.40, [(0.42, 0.40)] * 4)
    )


def test_a_wild_quarter_counts_no_more_for_being_wilder():
    steady = [(1.03, 1.00)] * 8
    found = posterior_of(1.0, [*steady, (-5.0, 1.0)])
    assert found == pytest.approx(posterior_of(1.0, [*steady, (-5e6, 1.0)]))
    assert found.level_low < 1.03 < found.level_high


def test_a_company_that_always_meets_consensus_is_unlikely_to_beat_it():
    assert posterior_of(0.29, [(0.29, 0.29)] * 12).beat_probability < 0.45
    # 0.29 is a beat of this consensus.
    assert posterior_of(0.289, [(0.29, 0.289)] * 12).beat_probability > 0.6


@given(not_zero, reports)
def test_gaps_close_up_and_only_the_last_twelve_reports_count(consensus, history):
    whole = [(actual, past) for actual, past in history if actual is not None and past][-12:]
    found = posterior_of(consensus, history)
    assert found == posterior_of(consensus, whole)
    assert found.history_count == len(whole)


def test_each_row_has_its_own_set_and_history():
    nan, sets, chosen = np.nan, [PER_SHARE, ANY_UNIT], np.array([1, NO_SET, 0])
    inputs = Inputs(np.full(3, nan), np.array([900.0, 1.0, 2.0]), np.full(3, nan))
    past = PastReports(
        actual=np.array([[880, 870], [1.1, nan], [2.1, nan]]),
        consensus=np.array([[850, 875], [1.0, nan], [2.0, nan]]),
    )
    rows = np.transpose(posterior(inputs, estimate(inputs, sets, chosen), past, sets, chosen))
    assert rows[0] == pytest.approx(posterior_of(900, [(870, 875), (880, 850)], None, ANY_UNIT))
    assert np.isnan(rows[1]).all()
    assert rows[2] == pytest.approx(posterior_of(2.0, [(2.1, 2.0)]))


def test_the_facts_of_a_record():
    actuals, consensus = np.array([[4.16, 4.0], [0.3, 0.1 + 0.2], [0.9, 1], [1.04, 1], [1.1, 1]]).T
    facts = record_facts(latest_reports(actuals, consensus), np.array([1.0]), 0.01)
    assert (facts.reports, facts.beats, facts.misses) == (5, 3, 1)
    assert facts.usual_surprise == pytest.approx(0.04)

    none = record_facts(latest_reports(np.empty(0), np.empty(0)), np.array([1.0]), 0.01)
    assert none.reports == 0
    assert np.isnan(none.usual_surprise)
