"""The drift test: do companies with a high gap go on to outperform those with a low one?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from anchored.base import progress
from anchored.base.columns import Flags, Floats, Integers
from anchored.research.market.announcements import Announcements, by_group
from anchored.research.market.daily import EventDays
from anchored.research.stats.ranks import rank_among, rows_of_each

QUINTILES = 5
FEWEST_TO_SET_QUINTILES = 15
# On any one day, in each of the highest and the lowest quintile.
FEWEST_HELD = 10
DAYS = range(-40, 253)
# The first and the last trading day of each.
SPANS = {
    "before": (DAYS[0], -2),
    "announcement": (-1, 1),
    "next_quarter": (2, 60),
    "next_year": (2, DAYS[-1]),
    "whole": (DAYS[0], DAYS[-1]),
}


@dataclass(frozen=True)
class Spread:
    """The highest quintile's return less the lowest's, with its 95% interval, or else NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan


@dataclass(frozen=True)
class Drift:
    # The announcements that have a quintile, from the lowest gap to the highest.
    events: list[int]
    spans: dict[str, Spread]
    # For each span, the return of each quintile.
    quintiles: dict[str, list[float]]
    # From the first day with enough returns through each of DAYS.
    path: list[Spread]


@dataclass(frozen=True)
class DriftTest:
    overall: Drift
    # By fact, and then by group. Each group has quintiles of its own.
    by: dict[str, dict[str, Drift]]
    # The announcements whose window ran on past a close at a price limit.
    extended: int


class _Clusters(NamedTuple):
    """What each firm, or each calendar week, adds to the error of each day's spread."""

    influence: Floats
    held: Flags

    @classmethod
    def empty(cls, count: int) -> "_Clusters":
        return cls(np.zeros((len(DAYS), count)), np.zeros((len(DAYS), count), np.bool_))

    def note(self, row: int, cluster: Integers, influence: Floats) -> None:
        self.influence[row] = np.bincount(cluster, influence, self.influence.shape[1])
        self.held[row, cluster] = True

    def margins(self, rows: slice) -> Floats:
        """Half the 95% interval of the spread, summed from the first of the rows through each."""
        count = np.logical_or.accumulate(self.held[rows]).sum(axis=1).clip(min=2)
        variance = (self.influence[rows].cumsum(axis=0) ** 2).sum(axis=1) * count / (count - 1)
        return np.asarray(stdtrit(count - 1, 0.975) * np.sqrt(variance))


def drift_test(
    days: EventDays, sample: Announcements, has_gap: Flags, facts: Mapping[str, Floats]
) -> DriftTest:
    """`facts` holds, for each fact to group by, its value at each announcement."""
    tested = np.flatnonzero(has_gap)
    progress.report(f"Following the returns of {len(tested):,} announcements")

    def of(among: Flags | slice = slice(None)) -> Drift:
        rows = tested[among]
        return _drift(days.take(rows), sample.gap[rows], sample.quarter[rows])

    by = by_group(facts, has_gap, sample.quarter, of)
    return DriftTest(of(), by, extended=int(np.count_nonzero(days.extension[tested])))


def quintiles_of(gap: Floats, quarter: Integers) -> Floats:
    """From 0 to 4, by the gaps of the last earlier quarter that had enough. NaN without one.

    A quarter's own gaps would rank an early announcement against some that were not yet known.
    """
    quintile, earlier = np.full(len(gap), np.nan), None
    for rows in rows_of_each(quarter):
        if earlier is not None:
            quintile[rows] = np.floor(QUINTILES * rank_among(gap[rows], earlier))
        if len(rows) >= FEWEST_TO_SET_QUINTILES:
            earlier = gap[rows]
    return quintile.clip(max=QUINTILES - 1)


def _drift(days: EventDays, gap: Floats, quarter: Integers) -> Drift:
    """Each day's return of a quintile is the mean over those of its events that have one."""
    ranked = quintiles_of(gap, quarter)
    is_ranked = ~np.isnan(ranked) & ~np.isnan(days.returns(0))
    quintile = np.nan_to_num(ranked).astype(np.int64)
    side = (quintile == QUINTILES - 1).astype(np.int64) - (quintile == 0)
    calendar = days.daily.calendar
    week = np.unique(calendar.astype("datetime64[W]"), return_inverse=True)[1]
    by_firm, by_week = _Clusters.empty(days.firm.max() + 1), _Clusters.empty(week[-1] + 1)

    means = np.full((len(DAYS), QUINTILES), np.nan)
    for row, offset in enumerate(DAYS):
        returns = days.returns(offset)
        held = np.flatnonzero(is_ranked & ~np.isnan(returns))
        count = np.bincount(quintile[held], minlength=QUINTILES)
        if min(count[0], count[-1]) < FEWEST_HELD:
            continue
        totals = np.bincount(quintile[held], returns[held], QUINTILES)
        np.divide(totals, count, out=means[row], where=count > 0)
        held = held[side[held] != 0]
        own = quintile[held]
        influence = side[held] * (returns[held] - means[row, own]) / count[own]
        by_firm.note(row, days.firm[held], influence)
        # Events of different quarters are held on the same days, and share those days' news.
        by_week.note(row, week[days.trading_day(offset)[held]], influence)

    spread = means[:, -1] - means[:, 0]

    def path_over(rows: slice) -> list[Spread]:
        margins = np.maximum(by_firm.margins(rows), by_week.margins(rows)).tolist()
        totals = spread[rows].cumsum().tolist()
        return [
            Spread(v, v - margin, v + margin) for v, margin in zip(totals, margins, strict=True)
        ]

    rows_of = {
        name: slice(DAYS.index(first), DAYS.index(last) + 1)
        for name, (first, last) in SPANS.items()
    }
    first_measured = int(np.isnan(spread).argmin())
    return Drift(
        events=np.bincount(quintile[is_ranked], minlength=QUINTILES).tolist(),
        spans={name: path_over(rows)[-1] for name, rows in rows_of.items()},
        quintiles={name: means[rows].sum(axis=0).tolist() for name, rows in rows_of.items()},
        path=[Spread()] * first_measured + path_over(slice(first_measured, None)),
    )
