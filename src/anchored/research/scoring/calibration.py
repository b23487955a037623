"""Realised against expected surprise. The rule aims at the median, so medians are compared."""

from dataclasses import dataclass

import numpy as np

from anchored.base.columns import Floats
from anchored.research.history.events import surprise_of
from anchored.research.stats.clustered import with_constant
from anchored.research.stats.median import median_regression
from anchored.rule.gate import RATIO_DECIMALS

_MOST_BINS = 10
_EVENTS_IN_A_BIN = 30


@dataclass(frozen=True)
class Bin:
    events: int
    median_expected: float
    median_realised: float
    share_beating: float


@dataclass(frozen=True)
class Calibration:
    # Of the median regression of realised on expected: 0 and 1 are ideal. NaN with a single bin.
    intercept: float
    slope: float
    bins: list[Bin]


def calibrate(actual: Floats, forecast: Floats, consensus: Floats) -> Calibration:
    known = ~np.isnan(forecast)
    if not known.any():
        return Calibration(np.nan, np.nan, [])
    expected = surprise_of(forecast, consensus)[known].round(RATIO_DECIMALS)
    realised = surprise_of(actual, consensus)[known]
    count = min(_MOST_BINS, len(expected) // _EVENTS_IN_A_BIN)
    edges = np.quantile(expected, np.linspace(0, 1, count + 1)[1:-1])
    place = np.searchsorted(edges, expected)
    bins = [
        Bin(
            int(rows.sum()),
            float(np.median(expected[rows])),
            float(np.median(realised[rows])),
            float(np.mean(realised[rows] > 0)),
        )
        for rows in (place == each for each in np.flatnonzero(np.bincount(place)))
    ]
    if len(bins) == 1:
        return Calibration(np.nan, np.nan, bins)
    line = median_regression(realised, with_constant(expected))
    return Calibration(float(line[0]), float(line[1]), bins)
