"""Single analysts' estimates, weighted by how recent they are and how accurate each has been."""

import numpy as np

from anchored.base import progress
from anchored.base.columns import DAY, Floats, Integers, Moments
from anchored.base.errors import PanelError
from anchored.panel.known.analysts import (
    MAX_ESTIMATE_AGE_DAYS,
    Standing,
    analyst_codes,
    standing_over_time,
)
from anchored.panel.known.timeline import INSTANT, Timeline
from anchored.panel.model import Source
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.history import History
from anchored.research.forecast.method import Made, Request
from anchored.research.forecast.model_rows import ModelRows

HALF_LIFE_DAYS = 30
# Every analyst starts as if with this many estimates of average accuracy.
PRIOR_REPORTS = 3
# One wild estimate counts as no worse than this many times the average error.
WORST_ERROR = 3
# Running sums are of whole numbers, so that other rows cannot change how a sum is rounded.
_UNIT = 1 << 32

_SPECIFICATION = {
    "Estimates": f"each analyst's latest, if at most {MAX_ESTIMATE_AGE_DAYS} days old",
    "Forecast": "the weighted mean of their middle half, stamped at each new estimate",
    "Recency": f"a weight halves every {HALF_LIFE_DAYS} days",
    "Accuracy": "a weight is divided by the square of the analyst's record",
    "Record": "the analyst's last error before each report over the mean of all analysts' errors, "
    f"at most {WORST_ERROR}; averaged over earlier reports of the metric by any firm, and "
    f"{PRIOR_REPORTS} imagined ones at 1",
    "Actuals": "as first reported, strictly before the forecast's timestamp",
    "Training and features": "none: nothing is fitted",
}


def analysts(request: Request) -> Made:
    panel, history = request.panel, request.history
    progress.report("Weighting each analyst's estimates")
    key, stamp = _occasions(history, request.start)
    records, value = _Records(history), np.empty(len(key))
    for block in standing_over_time(panel, key, stamp + INSTANT):
        moment = stamp[block.reads][block.read]
        age = (moment - panel.timestamp[block.observation]) / DAY
        weight = 0.5 ** (age / HALF_LIFE_DAYS) / records.before(block.observation, moment) ** 2
        weighted = block._replace(weight=block.weight * weight)
        value[block.reads] = _middle_mean(weighted, panel.value[block.observation])

    if not np.isfinite(value).any():
        raise PanelError(_why_none(request))
    counts = request.count_unusable(Source.ANALYST)
    notes = [f"Estimates with {why} are not used: {n:,}." for why, n in counts.items() if n]
    return Made(
        [ModelRows(key, history.keys.period[key], stamp, value)], _SPECIFICATION, notes=notes
    )


def _occasions(history: History, start: np.datetime64) -> tuple[Integers, Moments]:
    """Each new estimate from the start on, and the start itself for a key that is open then."""
    key, stamp = history.estimates.group, history.estimates.stamp
    is_open = ~(history.announced[key] <= start)
    ticks = np.maximum(stamp, start).view(np.int64)
    key, ticks = np.unique(np.column_stack([key, ticks])[is_open], axis=0).T
    return key, ticks.astype(stamp.dtype)


def _middle_mean(block: Standing, values: Floats) -> Floats:
    """The mean of the middle half by weight, which one mistyped estimate cannot carry off."""
    share = _whole(block.weight / block.total(1)[block.read])
    through = share.cumsum()
    through -= (through - share)[block.read.searchsorted(block.read)]
    low, high = _UNIT // 4, 3 * _UNIT // 4
    inside = through.clip(low, high) - (through - share).clip(low, high)
    return block._replace(weight=inside / _UNIT).mean(values)


def _whole(values: Floats) -> Integers:
    return (values * _UNIT).round().astype(np.int64)


class _Records:
    """Each analyst's errors for each metric, as shares of the mean error of all who estimated."""

    def __init__(self, history: History) -> None:
        panel, metric = history.panel, history.keys.metric
        self._analyst = analyst_codes(panel) * len(metric.texts) + metric.codes[panel.key]
        reported = np.flatnonzero(np.isfinite(history.actual))
        blocks = standing_over_time(panel, reported, history.announced[reported])
        share, weight = np.zeros((2, len(panel)))
        for block in blocks:
            rows = block.observation
            error = np.abs(panel.value[rows] - history.actual[panel.key[rows]])
            usual = block.mean(error)[block.read]
            # A lone analyst, or a report that all got right, tells nobody apart.
            tells = (block.total(1)[block.read] > 1) & (usual > 0)
            share[rows[tells]] = np.minimum(error[tells] / usual[tells], WORST_ERROR)
            weight[rows[tells]] = block.weight[tells]

        rows = np.flatnonzero(weight)
        rows = rows[np.lexsort((history.announced[panel.key[rows]], self._analyst[rows]))]
        self._timeline = Timeline(self._analyst[rows], history.announced[panel.key[rows]])
        self._errors, self._reports = (
            np.append(0, _whole(values[rows]).cumsum()) for values in (share * weight, weight)
        )

    def before(self, observation: Integers, moment: Moments) -> Floats:
        """1 is average, and less is better."""
        start, stop = self._timeline.span(self._analyst[observation], moment)
        errors, reports = (
            (totals[stop] - totals[start]) / _UNIT for totals in (self._errors, self._reports)
        )
        return np.asarray((errors + PRIOR_REPORTS) / (reports + PRIOR_REPORTS))


def _why_none(request: Request) -> str:
    if not request.panel.is_from(Source.ANALYST).any():
        return (
            "Your data holds no estimates of single analysts. They need a row each, with the "
            "analyst's name in a column `analyst`, as in an I/B/E/S detail file."
        )
    return (
        f"No analyst has an estimate that stands on {day_text(request.start)} or later. It needs "
        f"a date before its actual's, and stands for {MAX_ESTIMATE_AGE_DAYS} days."
    )
