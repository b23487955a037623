"""The regressions of the market test, and whether they identify the market's weight.

If prices expect `w * consensus + (1 - w) * forecast`, the return is `b1` times the forecast's
surprise plus `b2` times the gap between forecast and consensus, and `w = b2 / b1`.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import stdtrit

from anchored.base.columns import Floats, Integers
from anchored.research.history.events import count_firms
from anchored.research.market.announcements import Announcements
from anchored.research.stats.clustered import Regression, least_squares, with_constant

MIN_TESTED = 30
# A weight lies between 0 and 1 if the market mixes the two at all.
WIDEST_INTERVAL = 2


@dataclass(frozen=True)
class Slope:
    value: float = math.nan
    standard_error: float = math.nan


@dataclass(frozen=True)
class Weight:
    """With its 95% interval. Where it is not identified, the numbers are NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    not_identified: str | None = None


# What is left where the events are too few for a regression.
_NO_SLOPE = Slope()
_TOO_FEW = Weight(not_identified=f"there are fewer than {MIN_TESTED} events")


@dataclass(frozen=True)
class Weights:
    events: int
    firms: int
    quarters: int
    # Of the return to each surprise alone.
    response_to_consensus_surprise: Slope = _NO_SLOPE
    response_to_forecast_surprise: Slope = _NO_SLOPE
    # The two slopes of one regression, b1 and b2.
    joint_response_to_surprise: Slope = _NO_SLOPE
    joint_response_to_gap: Slope = _NO_SLOPE
    weight_on_consensus: Weight = _TOO_FEW
    # Of consensus' error on the gap. It is 1 where the forecast's corrections are the right size.
    calibration_slope: Slope = _NO_SLOPE
    corrected_weight: Weight = _TOO_FEW


@dataclass(frozen=True)
class Interaction:
    """One regression in which both slopes move with a fact's rank, from 0 to 1 in each quarter."""

    events: int
    # The slopes at rank 0, and what each gains by rank 1.
    surprise: Slope = _NO_SLOPE
    gap: Slope = _NO_SLOPE
    surprise_by_rank: Slope = _NO_SLOPE
    gap_by_rank: Slope = _NO_SLOPE
    weight_at_lowest: Weight = _TOO_FEW
    weight_at_highest: Weight = _TOO_FEW


class _Fits(NamedTuple):
    """One regression, clustered in two ways.

    Over a few quarters, clustering by both can leave a weight's interval with no width at all.
    """

    by_both: Regression
    by_firm: Regression


def interact(priced: Announcements, rank: Floats) -> Interaction:
    priced, rank = priced.take(~np.isnan(rank)), rank[~np.isnan(rank)]
    if len(rank) < MIN_TESTED:
        return Interaction(len(rank))
    surprise, gap = priced.forecast_surprise, priced.gap
    design = with_constant(surprise, gap, surprise * rank, gap * rank, rank)
    fitted = _fits(priced.stock_return, design, priced.firm, priced.quarter)

    def weight_at(rank: float) -> Weight:
        slopes = np.array([[0, 1, 0, rank, 0, 0], [0, 0, 1, 0, rank, 0]])
        return _weight(fitted, slopes)

    return Interaction(
        events=len(rank),
        surprise=_slope(fitted.by_both, 1),
        gap=_slope(fitted.by_both, 2),
        surprise_by_rank=_slope(fitted.by_both, 3),
        gap_by_rank=_slope(fitted.by_both, 4),
        weight_at_lowest=weight_at(0),
        weight_at_highest=weight_at(1),
    )


def weights_of(priced: Announcements, calibrating: Announcements) -> Weights:
    """Returns are regressed on `priced`, and consensus' errors on `calibrating`."""
    counts = Weights(
        events=len(priced.firm),
        firms=count_firms(priced.firm),
        quarters=len(np.unique(priced.quarter)),
    )
    if min(len(priced.firm), len(calibrating.firm)) < MIN_TESTED:
        return counts

    def slope(sample: Announcements, target: Floats, column: Floats) -> Slope:
        return _slope(least_squares(target, with_constant(column), sample.firm, sample.quarter), 1)

    returns, design = priced.stock_return, with_constant(priced.forecast_surprise, priced.gap)
    joint = _fits(returns, design, priced.firm, priced.quarter)
    weight = _weight(joint, np.array([[0, 1, 0], [0, 0, 1]]))
    return replace(
        counts,
        response_to_consensus_surprise=slope(priced, returns, priced.consensus_surprise),
        response_to_forecast_surprise=slope(priced, returns, priced.forecast_surprise),
        joint_response_to_surprise=_slope(joint.by_both, 1),
        joint_response_to_gap=_slope(joint.by_both, 2),
        weight_on_consensus=weight,
        calibration_slope=slope(calibrating, calibrating.consensus_surprise, calibrating.gap),
        corrected_weight=weight if weight.not_identified else _corrected(priced, calibrating),
    )


def _fits(target: Floats, design: Floats, firm: Integers, quarter: Integers) -> _Fits:
    return _Fits(
        by_both=least_squares(target, design, firm, quarter),
        by_firm=least_squares(target, design, firm, np.zeros_like(quarter)),
    )


def _weight(joint: _Fits, slopes: Floats) -> Weight:
    """The two rows of `slopes` combine the coefficients into b1 and b2."""
    coefficients = joint.by_both.coefficients
    if np.isnan(coefficients).any():
        return Weight(not_identified="the gap does not vary apart from the surprise")
    return _ratio(
        slopes @ coefficients, slopes, joint, "returns do not measurably rise with the surprise"
    )


def _corrected(priced: Announcements, calibrating: Announcements) -> Weight:
    """A forecast that over-corrects makes the market look closer to consensus than it is.

    With the calibration slope `s`, the corrected weight is `1 - (1 - w) / s`, or `(s - 1 + w) / s`.
    """
    # Both regressions as one, for the covariance between their slopes.
    both = _fits(
        np.append(priced.stock_return, calibrating.consensus_surprise),
        block_diag(
            with_constant(priced.forecast_surprise, priced.gap), with_constant(calibrating.gap)
        ),
        np.append(priced.firm, calibrating.firm),
        np.append(priced.quarter, calibrating.quarter),
    )
    _, b1, b2, _, slope = both.by_both.coefficients
    return _ratio(
        np.array([slope, slope - 1 + b2 / b1]),
        np.array([[0, 0, 0, 0, 1], [0, -b2 / b1**2, 1 / b1, 0, 1]]),
        both,
        "the gap does not measurably predict consensus' error",
    )


def _ratio(pair: Floats, gradients: Floats, fits: _Fits, if_first_is_not_positive: str) -> Weight:
    """The second of a pair over the first, with Fieller's interval.

    That is every `w` for which either fit accepts that the second is `w` times the first.
    `gradients` are the pair's, with respect to the coefficients.
    """
    (below, above), ends = pair, []
    # One company alone has no error by firm.
    for fit in fits if fits.by_firm.degrees_of_freedom else [fits.by_both]:
        covariance = gradients @ fit.covariance @ gradients.T
        margin = stdtrit(fit.degrees_of_freedom, 0.975) ** 2 * covariance
        (a, b), (_, c) = np.outer(pair, pair) - margin
        if not (below > 0 and a > 0):
            return Weight(not_identified=if_first_is_not_positive)
        reach = math.sqrt(max(b * b - a * c, 0))
        ends += [float((b - reach) / a), float((b + reach) / a)]
    low, high = min(ends), max(ends)
    if (low <= 0 and high >= 1) or high - low > WIDEST_INTERVAL:
        return Weight(not_identified="its interval is too wide to tell consensus from the forecast")
    return Weight(float(above / below), low, high)


def _slope(regression: Regression, column: int) -> Slope:
    return Slope(float(regression.coefficients[column]), float(regression.standard_errors[column]))
