import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchored.rule.estimate import estimate
from anchored.rule.explain import explain
from anchored.rule.gate import REASON_NAMES
from anchored.rule.sets.parameters import NO_SET
from anchored.rule.signals import Inputs
from tests.support.panels import ROUND

NAN = math.nan


def one(model, consensus, prior=NAN, **more):
    return Inputs(np.float64(model), np.float64(consensus), np.float64(prior), **more)


@pytest.mark.parametrize(
    ("inputs", "terms", "level"),
    [
        (one(2.2, 2.0, 1.6), (0.01, 0.05, 0.05), 2.22),
        # A smaller loss than consensus, and a loss that was revised smaller, both raise the level.
        (one(-1.8, -2.0, -2.5), (0.01, 0.05, 0.04), -1.8),
        (one(-2.4, -2.0), (0.01, -0.1, 0), -2.18),
        (one(2.2, 2.0, 0), (0.01, 0.05, 0), 2.12),
        (one(2.2, 2.0, 1.6, prior_age=60.0), (0.01, 0.05, 0.05), 2.22),
        (one(2.2, 2.0, 1.6, prior_age=60.001), (0.01, 0.05, 0), 2.12),
        (one(2.2, 2.0, 1.6, consensus_age=61.0), (0.01, 0.05, 0), 2.12),
        (one(0.45, 0.3, model_age=30.0, consensus_age=90.0), (0.01, 0.25, 0), 0.378),
        (one(1.4, 1.4, 1.0), (0.01, 0, 0.08), 1.526),
    ],
)
def test_the_rule_matches_arithmetic_by_hand(inputs, terms, level):
    result = estimate(inputs, [ROUND])
    assert result.eligible
    assert result[3:6] == pytest.approx(terms)
    assert result.expected_surprise == pytest.approx(sum(terms))
    assert result.anchored_level == pytest.approx(level)


STALE = {"model_age": 31.0, "consensus_age": 91.0}


# Each case also fails the checks after its own, where it can, so that the order is tested.
@pytest.mark.parametrize(
    ("inputs", "reason", "words"),
    [
        (one(NAN, 0, prior_conflict=True, **STALE), "missing_input", "no model"),
        (one(1, NAN), "missing_input", "no consensus"),
        (
            one(1, 0, prior_conflict=True, **STALE),
            "conflicting_input",
            "prior consensus has two values at one timestamp",
        ),
        (one(1, 0, **STALE), "zero_consensus", "the gap to a consensus of zero has no meaning"),
        (one(9, 1, **STALE), "stale_model", "model is 31 days old; the limit is 30"),
        (one(1, 1, model_age=30.004), "stale_model", "model is 30.004 days old; the limit is 30"),
        (
            one(9, 1, consensus_age=91.5),
            "stale_consensus",
            "consensus is 91.5 days old; the limit is 90",
        ),
        (one(0.4, 1, 10), "gap_too_wide", "gap is -60%; the limit is 50%"),
        (one(1.5001, 1), "gap_too_wide", "gap is 50.01%; the limit is 50%"),
        (one(1, 1, 10), "revision_too_wide", "revision is -90%; the limit is 40%"),
    ],
)
def test_a_refusal_gives_the_first_reason_and_no_number(inputs, reason, words):
    result = estimate(inputs, [ROUND])
    assert REASON_NAMES[result.reason] == reason
    assert np.isnan(result[3:]).all()
    assert explain(inputs, result, [ROUND]).tolist() == [words]


def test_no_set_comes_before_every_other_reason():
    assert REASON_NAMES[estimate(one(NAN, 0), [ROUND], NO_SET).reason] == "no_parameters"


def test_a_vanishing_consensus_is_refused_and_leaves_no_infinity():
    result = estimate(one(1e50, 1e-300), [ROUND])
    assert REASON_NAMES[result.reason] == "gap_too_wide"
    assert np.isnan(result.numbers()["consensus_gap"])


consensuses = st.floats(0.01, 1e6).flatmap(lambda size: st.sampled_from([size, -size]))
shares = st.floats(-0.25, 0.25)


def near(consensus, gap, drift):
    return one(consensus + abs(consensus) * gap, consensus, consensus * (1 + drift))


@given(consensuses, shares, shares)
def test_the_contributions_sum_to_the_surprise(consensus, gap, drift):
    result = estimate(near(consensus, gap, drift), [ROUND])
    assert result.expected_surprise == sum(result[3:6])


@given(consensuses, shares, shares, st.floats(1e-6, 1e9))
def test_rescaling_a_key_leaves_its_surprise_alone(consensus, gap, drift, scale):
    inputs = near(consensus, gap, drift)
    rescaled = one(*(value * scale for value in inputs[:3]))
    expected = estimate(inputs, [ROUND]).expected_surprise
    assert estimate(rescaled, [ROUND]).expected_surprise == pytest.approx(expected, abs=1e-12)


@given(consensuses, shares, shares, shares)
def test_a_higher_model_never_lowers_the_level(consensus, gap, other_gap, drift):
    low, high = (
        estimate(near(consensus, each, drift), [ROUND]) for each in sorted([gap, other_gap])
    )
    assert high.anchored_level >= low.anchored_level


@given(st.lists(st.tuples(*[st.sampled_from([NAN, 0, -1, 0.3, 0.45, 1, 1.4])] * 3), min_size=1))
def test_a_row_in_a_batch_equals_the_same_row_alone(rows):
    batch = estimate(Inputs(*np.array(rows, float).T), [ROUND])
    alone = [estimate(one(*row), [ROUND]) for row in rows]
    np.testing.assert_array_equal(np.array(batch).T, np.array(alone))
