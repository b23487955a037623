"""When a forecast from past actuals is made, and for which period."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, Flags, Floats, Integers, Labels, Moments, stacked
from anchored.panel.known.timeline import NONE, pick
from anchored.research.forecast.calendar import DAYS_IN_MONTH, a_year_later
from anchored.research.forecast.history import History
from anchored.research.forecast.model_rows import ModelRows

# A firm whose next report is later than this has most likely stopped reporting.
MAX_OVERDUE_DAYS = 90
# Late figures for old periods can follow the newest period's.
_RECENT_REPORTS = 8


class Occasions(NamedTuple):
    series: Integers
    moment: Moments
    # The series' newest reported key at that moment, and the month in which its period ended.
    latest: Integers
    latest_month: Floats
    # The period to forecast. Its label is empty where it cannot be foreseen.
    month: Floats
    period: Labels

    def take(self, rows: Integers | Flags) -> "Occasions":
        return Occasions._make(column[rows] for column in self)

    @classmethod
    def join(cls, parts: Sequence["Occasions"]) -> "Occasions":
        return cls._make(stacked([each._asdict() for each in parts]).values())

    def rows(self, value: Floats) -> ModelRows:
        named = self.period.where(bool)
        return ModelRows(self.latest, self.period, self.moment, np.where(named, value, np.nan))


def after_reports(history: History) -> Occasions:
    """Each firm's next period, on the day after each of its reports."""
    key = history.reported
    return _next_periods(history, history.series[key], history.announced[key] + DAY)


def open_at(history: History, moment: np.datetime64) -> Occasions:
    """Each firm's next period at one moment."""
    series = np.unique(history.series[history.announced + DAY < moment])
    return _next_periods(history, series, np.full(len(series), moment))


def beside_consensus(history: History, start: np.datetime64) -> Occasions:
    observed = history.consensus.stamp >= start
    return for_keys(history, history.consensus.group[observed], history.consensus.stamp[observed])


def for_keys(history: History, key: Integers, moment: Moments) -> Occasions:
    series = history.series[key]
    latest = _latest(history, series, moment)
    return Occasions(
        series=series,
        moment=moment,
        latest=latest,
        latest_month=pick(history.month, latest),
        month=history.month[key],
        period=history.keys.period[key],
    )


def next_month(history: History, series: Integers, month: Floats, moment: Moments) -> Floats:
    """When the period after the one of `month` ends, to judge by last year's periods."""
    following = np.full(len(series), np.nan)
    for months_ahead in range(12, 0, -1):
        found = history.ending_in(series, month + months_ahead - 12, moment) != NONE
        following = np.where(found, month + months_ahead, following)
    return following


def _latest(history: History, series: Integers, moment: Moments) -> Integers:
    past = history.past(series, moment, _RECENT_REPORTS)
    newest = np.nan_to_num(pick(history.month, past)).argmax(axis=1)
    return np.asarray(past[np.arange(len(past)), newest])


def _next_periods(history: History, series: Integers, moment: Moments) -> Occasions:
    """The file may not name the next period yet, so it is named after last year's."""
    latest = _latest(history, series, moment)
    latest_month = pick(history.month, latest)
    month = next_month(history, series, latest_month, moment)
    period = history.keys.period.mapped(a_year_later)[history.ending_in(series, month - 12, moment)]
    waited = (moment - history.announced[latest]) / DAY
    expected = waited <= (month - latest_month) * DAYS_IN_MONTH + MAX_OVERDUE_DAYS
    return Occasions(series, moment, latest, latest_month, month, period).take(expected)
