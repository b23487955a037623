"""Daily returns, net of similar companies', counted in trading days from each announcement."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, Flags, Floats, Integers, Moments
from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.known.timeline import NONE, Values, pick, position_in
from anchored.panel.layouts.headers import Layout
from anchored.panel.model import Origin, Panel
from anchored.panel.sources.opening import TableSource
from anchored.research.history.facts import Facts
from anchored.research.history.pricing import MAX_AGE_DAYS
from anchored.research.history.side_tables import SideTable, read_table
from anchored.research.stats.ranks import ranks_within

# The mean of fewer is no measure of the market, so such a day's returns are not used.
FEWEST_COMPANIES = 10
SIZE_GROUPS = 5
# On a day with fewer companies of known size, each is held against the mean of all.
FEWEST_FOR_SIZE_GROUPS = 50
# A limit price is rounded to a tick, so a close at the limit can fall a little short of it.
SHARE_OF_LIMIT = 0.9
_LONGEST_HOLIDAY_DAYS = 14
# No market's typical daily move is this large.
_LARGEST_TYPICAL_RETURN = 0.15
_LAYOUT = Layout(("subject", "timestamp", "return"))


@dataclass(frozen=True, eq=False)
class DailyReturns:
    """One entry for each company and trading day that has a return, sorted by those."""

    origin: Origin
    # The trading days. A `day` is a position among them.
    calendar: Moments
    # Of each entry: its firm times the number of trading days, plus its day.
    slot: Integers
    abnormal: Floats
    at_limit: Flags

    def entry(self, firm: Integers, day: Integers) -> Integers:
        """NONE where the firm has no return on the day."""
        found = position_in(self.slot, firm.astype(np.int64) * len(self.calendar) + day)
        return np.where((day >= 0) & (day < len(self.calendar)), found, NONE)

    def on(self, firm: Integers, day: Integers) -> Floats:
        return pick(self.abnormal, self.entry(firm, day))

    def around(self, firm: Integers, announced: Moments) -> "EventDays":
        date = announced.astype("datetime64[D]")
        day = self.calendar.searchsorted(date)
        covered = (date >= self.calendar[0]) & (date <= self.calendar[-1])
        extension, day_one = np.zeros(len(firm), np.int64), self.on(firm, day + 1)
        locked = np.flatnonzero(covered)
        while len(locked):
            last = self.entry(firm[locked], day[locked] + 1 + extension[locked])
            locked = locked[(last != NONE) & self.at_limit[last]]
            extension[locked] += 1
            day_one[locked] += self.on(firm[locked], day[locked] + 1 + extension[locked])
        return EventDays(self, firm, covered, day, extension, day_one)


class EventDays(NamedTuple):
    """Announcements on the trading calendar. Day 0 is the first trading day on or after each.

    Where day 1 closes at a price limit, it runs on through the first close that does not.
    """

    daily: DailyReturns
    firm: Integers
    # Whether the calendar holds the announcement's date.
    covered: Flags
    day_zero: Integers
    extension: Integers
    day_one_return: Floats

    def take(self, rows: Integers) -> "EventDays":
        arrays = {name: each[rows] for name, each in self._asdict().items() if name != "daily"}
        return self._replace(**arrays)

    def trading_day(self, offset: int) -> Integers:
        return self.day_zero + offset + self.extension * (offset > 0)

    def returns(self, offset: int) -> Floats:
        on_day = self.daily.on(self.firm, self.trading_day(offset))
        return np.where(self.covered, self.day_one_return if offset == 1 else on_day, np.nan)

    @property
    def announcement_return(self) -> Floats:
        return self.returns(-1) + self.returns(0) + self.returns(1)


def read_daily(
    source: TableSource,
    panel: Panel,
    facts: Facts,
    price_limit: float | None = None,
    options: ReadOptions | None = None,
) -> DailyReturns:
    """A company's own `price_limit` in the facts comes before the one that is given for all."""
    table = read_table(source, _LAYOUT, options, wall_clock=True)
    if table.timestamp is None or not len(table.row):
        raise PanelError(f"{table.origin} holds no returns.")
    _check_shares(table)
    firm, date = table.firms_in(panel), table.timestamp.astype("datetime64[D]")
    ours = np.flatnonzero(firm != NONE)
    values = Values.of(firm[ours], date[ours], table.numbers["return"][ours])
    for clash in np.flatnonzero(np.isnan(values.value))[:1]:
        rows = table.row[(firm == values.group[clash]) & (date == values.stamp[clash])]
        raise PanelError(
            f"{table.origin}, rows {rows[0]} and {rows[-1]}: two different returns for "
            f"{panel.keys.subject.texts[values.group[clash]]} on {values.stamp[clash]}."
        )
    calendar = _calendar(table.origin, values.stamp)
    day = calendar.searchsorted(values.stamp)

    firm, morning = values.group, values.stamp.astype(table.timestamp.dtype)
    own_limit = facts.before("price_limit", firm, morning)
    for wrong in own_limit[(own_limit <= 0) | (own_limit >= 1)][:1]:
        raise PanelError(f"{facts.origin}: a price_limit is a share, such as 0.07, not {wrong:g}.")
    limit = np.where(np.isnan(own_limit), price_limit or np.inf, own_limit)
    size = facts.before("market_cap", firm, morning, MAX_AGE_DAYS)
    return DailyReturns(
        origin=table.origin,
        calendar=calendar,
        slot=firm.astype(np.int64) * len(calendar) + day,
        abnormal=_net_of_peers(values.value, day, size),
        at_limit=np.abs(values.value) >= SHARE_OF_LIMIT * limit,
    )


def _net_of_peers(raw: Floats, day: Integers, size: Floats) -> Floats:
    """Less that day's mean of the same size group or, failing that, of all companies."""

    def mean_of(group: Integers, fewest: int) -> Floats:
        count = np.bincount(group)[group]
        return np.where(count >= fewest, np.bincount(group, raw)[group] / count, np.nan)

    rank = ranks_within(size, day)
    grouped = ~np.isnan(rank) & (np.bincount(day, ~np.isnan(rank))[day] >= FEWEST_FOR_SIZE_GROUPS)
    fifth = np.where(grouped, SIZE_GROUPS * rank, SIZE_GROUPS).astype(np.int64)
    size_group = day * (SIZE_GROUPS + 1) + fifth
    return raw - np.where(grouped, mean_of(size_group, 1), mean_of(day, FEWEST_COMPANIES))


def _check_shares(table: SideTable) -> None:
    returns = table.numbers["return"]
    advice = "Give each day's return as a share, such as 0.015, or with its sign, as 1.5%."
    for row in np.flatnonzero((returns < -1) | (returns > 1e6))[:1]:
        raise PanelError(
            f"{table.origin}, row {table.row[row]}: no stock returns {returns[row]:g}. {advice}"
        )
    moves = np.abs(returns[returns != 0])
    if len(moves) and np.median(moves) > _LARGEST_TYPICAL_RETURN:
        raise PanelError(f"{table.origin} has a typical return of {np.median(moves):.3g}. {advice}")


def _calendar(origin: Origin, dates: Moments) -> Moments:
    """The days that have a return. The weekdays of a longer hole than a holiday count as well."""
    days, companies = np.unique(dates, return_counts=True)
    spacing = np.diff(days) / DAY
    if not len(spacing) or np.median(spacing) > 1:
        raise PanelError(f"{origin} does not hold daily returns. It needs every trading day.")
    if companies.max() < FEWEST_COMPANIES:
        raise PanelError(
            f"{origin} needs returns for {FEWEST_COMPANIES} of your companies on a day, "
            f"since their mean stands for the market. It has {companies.max()} at most."
        )
    holes = [
        np.arange(days[at], days[at + 1]) for at in np.flatnonzero(spacing > _LONGEST_HOLIDAY_DAYS)
    ]
    return np.unique(np.concatenate([days, *(hole[np.is_busday(hole)] for hole in holes)]))
