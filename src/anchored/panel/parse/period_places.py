"""Where a period lies in time. A label is fiscal, a date, or the day of an announcement."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, MOMENT, Floats, Labels, Moments

QUARTER, HALF, YEAR = 3, 6, 12
# What stands before the date of a period's end where its length is known.
LENGTH_PREFIXES = {QUARTER: "quarter to ", HALF: "half to ", YEAR: "year to "}
REPORT_PREFIX = "report of "
# The labels of a snapshot that counts its periods from the day on which it was taken.
NEXT_REPORT, NEXT_YEAR = "next report", "next full year"
# A year of 52 or 53 weeks ends within this many days of a month's end.
DRIFT_DAYS = 7

_FISCAL = re.compile(r"(CY)?([12][0-9]{3})(?:([QH])([1-4]))?")
_DATED = re.compile(r"([a-z]+ [a-z]+ )?((?:19|20)[0-9]{2})-(0[1-9]|1[0-2])(?:-([0-3][0-9]))?")
_MONTHS_IN = {"Q": QUARTER, "H": HALF, None: YEAR}
_MONTHS_AFTER: dict[str | None, int | None] = {None: None} | {
    prefix: months for months, prefix in LENGTH_PREFIXES.items()
}


class PeriodPosition(NamedTuple):
    # Periods of one kind make a series: Q, H or Y, with CY before it for calendar ones; "date",
    # "half date" or "year date"; or "report".
    kind: str
    # None for a bare date or a report, which do not tell how long their period is.
    months: int | None
    # As year * 12 + month - 1. A fiscal period is placed as if its year were the calendar's, and
    # a report at the end of the calendar quarter before it.
    end_month: int
    # The day that the label names, if it names one.
    day: date | None = None

    @property
    def is_fiscal(self) -> bool:
        """Whether it may lie up to a year from `end_month`."""
        return self.kind in ("Q", "H", "Y")

    @property
    def is_dated(self) -> bool:
        return self.kind.endswith("date")


@lru_cache(maxsize=1 << 14)
def period_position(label: str) -> PeriodPosition | None:
    """Where a canonical label lies in time, or None where the label does not say."""
    if match := _FISCAL.fullmatch(label):
        basis, year, unit, number = match.groups()
        length = _MONTHS_IN[unit]
        end_month = int(year) * 12 + length * int(number or 1) - 1
        return PeriodPosition((basis or "") + (unit or "Y"), length, end_month)
    if not (match := _DATED.fullmatch(label)) or match[1] not in (*_MONTHS_AFTER, REPORT_PREFIX):
        return None
    try:
        day = date(int(match[2]), int(match[3]), int(match[4])) if match[4] else None
    except ValueError:
        return None
    month = month_ending(day) if day else int(match[2]) * 12 + int(match[3]) - 1
    if match[1] == REPORT_PREFIX:
        return PeriodPosition("report", None, month - month % QUARTER - 1, day) if day else None
    months = _MONTHS_AFTER[match[1]]
    kind = {HALF: "half date", YEAR: "year date"}.get(months or QUARTER, "date")
    return PeriodPosition(kind, months, month, day)


def period_kind(label: str) -> str:
    """That of its position, or empty where it has none."""
    return position.kind if (position := period_position(label)) else ""


def months_in(label: str) -> int | None:
    """A bare date, a report and a blank count as quarters. None for a label that says nothing."""
    if position := period_position(label):
        return position.months or QUARTER
    if label.startswith(NEXT_YEAR):
        return YEAR
    return QUARTER if not label or label.startswith(NEXT_REPORT) else None


def month_ending(day: date) -> int:
    """The month that a period ending on this day closes, as year * 12 + month - 1."""
    closed = day - timedelta(DRIFT_DAYS)
    return closed.year * 12 + closed.month - 1


def last_day(month: int) -> date:
    year, following = divmod(month + 1, 12)
    return date(year, following + 1, 1) - timedelta(1)


def last_days(months: Floats) -> Moments:
    """As `last_day`, with NaT for NaN."""
    following = (months + 1 - 1970 * 12).astype("datetime64[M]")
    return following.astype(MOMENT) - DAY


def end_months(labels: Iterable[str]) -> Floats:
    """The `end_month` of each label, or NaN where it does not say."""
    positions = map(period_position, labels)
    return np.array([each.end_month if each else np.nan for each in positions], np.float64)


def fiscal_ends(period: Labels, year_offset: Floats | float) -> Moments:
    """The last day of each row with a fiscal label and a `Panel.year_offset`. NaT for others."""
    positions = map(period_position, period.texts)
    months = np.array([each.end_month if each and each.is_fiscal else np.nan for each in positions])
    return last_days(months[period.codes] + year_offset)


def is_bare_date(label: str) -> bool:
    """Whether it gives a period's end, but not its length."""
    position = period_position(label)
    return position is not None and position.is_dated and position.months is None


def shown_period(label: str) -> str:
    """As it is published. A bare date stands for a quarter."""
    return label.removeprefix(LENGTH_PREFIXES[QUARTER])


def is_snapshot_label(label: str) -> bool:
    return label.startswith((NEXT_REPORT, NEXT_YEAR))
