"""Periods and refits in time, and what a period will be called a year later."""

import re

import numpy as np

from anchored.base.columns import DAY, MOMENT, Floats, Moments
from anchored.panel.parse.period_places import last_day, last_days, period_position

DAYS_IN_MONTH = 365.25 / 12
ONE_YEAR = 365 * DAY


def days_to_end(month: Floats, moment: Moments) -> Floats:
    """Until the end of a month that is given as year * 12 + month - 1. NaN for NaN."""
    return (last_days(month) + DAY - moment) / DAY


def day_text(moment: np.datetime64) -> str:
    return str(moment.astype("datetime64[D]"))


def last_anniversary(stamp: Moments, start: np.datetime64, every_years: int = 1) -> Moments:
    """The latest anniversary of `start` at or before each moment."""
    month, step = start.astype("datetime64[M]"), 12 * every_years
    into_month = start - month
    steps = ((stamp - into_month).astype("datetime64[M]") - month).astype(np.int64) // step
    return np.asarray((month + (step * steps).astype("timedelta64[M]")).astype(MOMENT) + into_month)


def a_year_later(label: str) -> str:
    """The label of the same period in the next year. Empty where it cannot be foreseen."""
    position = period_position(label)
    if position is None or position.kind == "report":
        return ""
    if position.day == last_day(position.end_month):
        return label.replace(str(position.day), str(last_day(position.end_month + 12)))
    if position.day and position.day.day != 1:
        return ""  # A year of 52 or 53 weeks ends on a date that only the firm knows.
    return re.sub("[0-9]{4}", lambda year: str(int(year[0]) + 1), label, count=1)
