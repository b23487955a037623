"""Fitting the posterior's constants. They leave their starting values as far as the events push."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Floats, Integers
from anchored.research.history.events import Events
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.posterior.distribution import (
    Distribution,
    Prior,
    SummedRecord,
    Sums,
    beat_threshold,
    distribution,
    summed_record,
    sums,
)
from anchored.rule.posterior.past import WeighedSurprises, surprise_sign, weigh
from anchored.rule.posterior.update import prior_of
from anchored.rule.sets.parameters import ParameterSet

_MIN_EVENTS = 40
# More would only slow the search. The range's widths are then set on all events.
MAX_EVENTS_SEARCHED = 15_000
# The starting widths count as this many events.
START_EVENTS = 200
# What it costs to move a constant by one step, in the loss of a typical event.
STEP_COST = 6.0
# Companies surprise together in good seasons and bad, so no history is worth more events than this.
MAX_EVIDENCE = 1000
DIGITS = 3

_MIN_WIDTH = 0.1
# A step multiplies these by e, and they may take three steps either way.
_SCALED = ("prior_reports", "prior_spread", "record_weight", "low_width", "high_width")
# A step adds a half to these, which stay within their bounds.
_SHIFTED = {"record_lean": (-1.0, 1.0), "model_share": (0.0, 1.0)}


class _Sample(NamedTuple):
    prior: Prior
    past: WeighedSurprises
    actual: Floats

    @property
    def outcome(self) -> Floats:
        return self.actual - self.prior.consensus


def starting_constants(*, per_share: bool) -> PosteriorConstants:
    """Round numbers to start from where no set has any."""
    return PosteriorConstants(
        tick=0.01 if per_share else 0.0,
        prior_reports=2.0,
        prior_spread=0.08 if per_share else 0.02,
        record_weight=1.2,
        record_lean=0.1,
        model_share=0.0,
        low_width=1.6,
        high_width=1.8,
    )


def fit_posterior(
    events: Events, rule: ParameterSet, start: PosteriorConstants
) -> PosteriorConstants:
    """Constants to go with the coefficients of `rule`. Give it all events, the refused too."""
    estimates = events.estimate([rule])
    prior = prior_of(events.inputs, estimates, [rule])
    with np.errstate(all="ignore"):
        outcome = events.actual - prior.consensus
        rows = np.flatnonzero(np.isfinite(outcome / prior.consensus))
    if np.count_nonzero(outcome[rows]) < _MIN_EVENTS:
        return start

    def sample_of(rows: Integers) -> _Sample:
        with np.errstate(all="ignore"):
            weighed = weigh(events.past.take(rows), prior.consensus[rows], start.tick)
        # Sums over a dozen reports are several times as fast when each report's column is whole.
        past = WeighedSurprises._make(map(np.asfortranarray, weighed))
        return _Sample(prior.take(rows), past, events.actual[rows])

    count = len(rows)
    searched = np.linspace(0, count - 1, min(count, MAX_EVENTS_SEARCHED)).astype(np.intp)
    evidence = 1 / (1 / count + 1 / MAX_EVIDENCE)
    constants = _search(sample_of(rows[searched]), start, evidence)
    # The widths are set on the eligible events, if many are.
    eligible = estimates.eligible[rows]
    for_widths = rows[eligible] if eligible.mean() > 1 / 3 else rows
    constants = _with_true_widths(sample_of(for_widths), constants)
    rounded = {name: float(f"{value:.{DIGITS}g}") for name, value in constants._asdict().items()}
    return PosteriorConstants(**rounded)


def _search(sample: _Sample, start: PosteriorConstants, evidence: float) -> PosteriorConstants:
    """Minimise the pinball loss of the three percentiles plus the Brier score of the chance."""
    from scipy.optimize import minimize

    consensus, outcome = sample.prior.consensus, sample.outcome
    beat = surprise_sign(sample.actual, consensus) > 0
    threshold = beat_threshold(consensus, start.tick)
    # Errors count as shares of consensus, in units that make a typical surprise 1.
    weight = 1 / (np.abs(consensus) + 3 * start.tick)
    sizes = np.abs(outcome) * weight
    weight /= np.minimum(sizes, np.quantile(sizes[sizes > 0], 0.95)).mean()
    # Only the side of a wild outcome matters to the fit, and its size would drown the others.
    reach = np.clip(outcome, -1e3 / weight, 1e3 / weight)

    def moved(steps: Floats) -> PosteriorConstants:
        step = dict(zip((*_SCALED, *_SHIFTED), steps.tolist(), strict=True))
        scaled = {name: getattr(start, name) * np.exp(step[name]) for name in _SCALED}
        shifted = {name: getattr(start, name) + step[name] / 2 for name in _SHIFTED}
        return start._replace(**scaled, **shifted)

    # The search moves one constant at a time, so most steps of the arithmetic stay as they were.
    @lru_cache(maxsize=2)
    def record_at(prior_spread: float) -> SummedRecord:
        return summed_record(sample.prior, sample.past, start._replace(prior_spread=prior_spread))

    @lru_cache(maxsize=len(PosteriorConstants._fields))
    def sums_at(constants: PosteriorConstants) -> Sums:
        return sums(sample.prior, sample.past, constants, record_at(constants.prior_spread))

    def loss(steps: Floats) -> float:
        tried = moved(steps)
        found = sums_at(tried._replace(low_width=1.0, high_width=1.0)).distribution(tried)
        brier = (found.chance_above(threshold) - beat) ** 2
        each = weight * _pinball(found, reach) + 4 * brier
        return float(each.mean() + STEP_COST * (steps @ steps) / evidence)

    bounds = [(-3.0, 3.0)] * len(_SCALED)
    for name, (least, most) in _SHIFTED.items():
        bounds.append((2 * (least - getattr(start, name)), 2 * (most - getattr(start, name))))
    # A wide difference smooths over the corners of the loss.
    options = {"eps": 1e-3, "maxiter": 30, "ftol": 1e-6}
    best = minimize(loss, np.zeros(len(bounds)), method="L-BFGS-B", bounds=bounds, options=options)
    return moved(best.x)


def _pinball(found: Distribution, outcome: Floats) -> Floats:
    error = outcome - found.median
    low, high = error + found.below, error - found.above
    tails = np.maximum(0.1 * low, -0.9 * low) + np.maximum(0.9 * high, -0.1 * high)
    return np.asarray(np.abs(error) + tails)


def _with_true_widths(sample: _Sample, constants: PosteriorConstants) -> PosteriorConstants:
    """Widths that leave a tenth of the outcomes on each side."""
    found = distribution(sample.prior, sample.past, constants._replace(low_width=1.0))
    low, high = np.quantile((sample.outcome - found.median) / found.below, [0.1, 0.9])
    trust = len(sample.actual) / (len(sample.actual) + START_EVENTS)

    def blend(seen: float, before: float) -> float:
        return max(trust * seen + (1 - trust) * before, _MIN_WIDTH)

    return constants._replace(
        low_width=blend(-low, constants.low_width), high_width=blend(high, constants.high_width)
    )
