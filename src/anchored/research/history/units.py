"""Noticing actuals that are in another unit than their consensus."""

import numpy as np

from anchored.base.columns import Flags, Floats, Integers
from anchored.base.errors import PanelError, listed
from anchored.base.wording import counted
from anchored.research.history.events import Events, quarter_of
from anchored.research.measures import abs_surprise_errors

# A consensus near zero puts about one real EPS actual in 500 this many times away from it.
_FAR_FACTOR = 30
_FAR_SHARE = 0.04
_FEWEST_FAR = 3
# Over this many reports, the typical actual is never half or twice its consensus. In one bad
# season it can be, but not a fifth or five times.
_FEWEST_TYPICAL = 20
_TYPICAL_FACTOR, _SEASON_FACTOR = 2, 5
# One event's error over |consensus|, and as a share of all events' error.
_SUSPECT_ERROR, _DOMINANT_SHARE = 10, 0.25


def check_units(events: Events) -> None:
    """Stop where many actuals of a metric, or most of one quarter's, cannot be surprises."""
    ratio = _ratio(events)
    comparable = ~np.isnan(ratio)
    metric, quarter = events.keys.metric.codes, quarter_of(events.announced)
    for code in np.unique(metric[comparable]):
        rows = np.flatnonzero(comparable & (metric == code))
        _check(events, rows, ratio[rows], _FAR_SHARE, _TYPICAL_FACTOR)
        for each in np.unique(quarter[rows]):
            season = rows[quarter[rows] == each]
            _check(events, season, np.abs(ratio[season]), 0.5, _SEASON_FACTOR)


def in_another_unit(events: Events) -> Flags:
    """Where most of one company's actuals are far off one way, as for another class of share."""
    size, metric = np.abs(_ratio(events)), events.keys.metric
    series = events.firm.astype(np.int64) * len(metric.texts) + metric.codes
    comparable = np.bincount(series, ~np.isnan(size))
    found = np.zeros(len(events), np.bool_)
    for far in (size >= _FAR_FACTOR, size <= 1 / _FAR_FACTOR):
        count = np.bincount(series, far)
        found |= far & ((count >= _FEWEST_FAR) & (count > comparable / 2))[series]
    return found


def describe_other_units(left_out: Events) -> list[str]:
    if not len(left_out):
        return []
    return [
        f"Left out: {counted(len(left_out), 'event')} of "
        f"{listed(left_out.keys.subject.compact().texts, 5)}, whose actuals seem to be in another "
        f"unit than consensus. {_example(left_out, 0)}"
    ]


def describe_dominant_event(events: Events) -> list[str]:
    """One slip of units, or one consensus near zero, can make a mean say nothing."""
    actual, consensus = events.actual, events.inputs.consensus
    errors = np.nan_to_num(abs_surprise_errors(actual, consensus, consensus))
    row = int(errors.argmax())
    if errors[row] < _SUSPECT_ERROR or errors[row] < _DOMINANT_SHARE * errors.sum():
        return []
    return [
        f"Check {events.keys.name(row)}: its actual of {actual[row]:,.10g}, against a consensus of "
        f"{consensus[row]:,.10g}, makes {errors[row] / errors.sum():.0%} of all the error."
    ]


def _ratio(events: Events) -> Floats:
    """The actual over consensus. NaN where either is missing or zero."""
    with np.errstate(all="ignore"):
        ratio = events.actual / events.inputs.consensus
    return np.where(np.isfinite(ratio) & (ratio != 0), ratio, np.nan)


def _example(events: Events, row: int) -> str:
    return (
        f"For example, {events.keys.name(row)} has an actual of {events.actual[row]:,.10g} and a "
        f"consensus of {events.inputs.consensus[row]:,.10g}."
    )


def _check(events: Events, rows: Integers, ratio: Floats, far_share: float, factor: float) -> None:
    wrong = np.abs(np.log(np.abs(ratio))) >= np.log(_FAR_FACTOR)
    if wrong.sum() < max(_FEWEST_FAR, far_share * len(rows)):
        wrong = (ratio <= 1 / factor) | (ratio >= factor)
        if len(rows) < _FEWEST_TYPICAL or 1 / factor < np.median(ratio) < factor:
            return
    typical = np.argsort(ratio[wrong])[wrong.sum() // 2]
    row, times = rows[wrong][typical], ratio[wrong][typical]
    how = (
        "of the opposite sign to"
        if times < 0
        else f"about {float(f'{max(times, 1 / times):.2g}'):,g} times "
        f"{'larger' if times > 1 else 'smaller'} than"
    )
    raise PanelError(
        f"The actuals seem to be in another unit than consensus: {wrong.sum():,} are {how} it. "
        f"{_example(events, row)} Put both in one unit and currency."
    )
