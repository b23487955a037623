"""Sixty companies with seven years of reports, of which a desk covers twelve. None is real."""

import math
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple

SAMPLE_AS_OF = datetime(2026, 4, 15)
SAMPLE_NOTICE = "Synthetic sample: every company and every figure is invented."
SEASON = "2026Q1"
METRIC_DECIMALS = {"eps": 2, "revenue": 1}

_PAST = list(product(range(2019, 2026), (1, 2, 3, 4)))
_STARTS = ("AL", "BREN", "COR", "DEL", "FEN", "GAL", "HAL", "JOR", "KEL", "LUN", "MAR", "NOR")
_ENDS = ("OVEX", "MIRA", "QUIST", "TANE", "DORA")
TICKERS = [start + _ENDS[(at + turn) % 5] for turn in range(5) for at, start in enumerate(_STARTS)]
# How far revenue moves, as a share of how far EPS does.
_REVENUE_SHARE = 0.28

# Each value with the moment from which it stood, the oldest first.
DatedValues = list[tuple[datetime, float]]


class Figures(NamedTuple):
    """One metric of one quarter."""

    consensus: DatedValues
    model: DatedValues
    actual: DatedValues


class Quarter(NamedTuple):
    year: int
    number: int
    # None where the company has not yet named the day.
    report_day: datetime | None
    figures: dict[str, Figures]

    @property
    def period(self) -> str:
        return f"{self.year}Q{self.number}"

    @property
    def end(self) -> datetime:
        return datetime(self.year + self.number // 4, self.number % 4 * 3 + 1, 1) - timedelta(1)


class Company(NamedTuple):
    ticker: str
    name: str
    # In millions.
    shares: float
    past: list[Quarter]
    # The four quarters of this year, for a company that the desk covers.
    open: list[Quarter]
    # It has just listed, so no analyst forecast its past quarters.
    is_new: bool


class _Covered(NamedTuple):
    """The season is written out, so that it has a story or two."""

    trade: str
    day_in_april: int
    street_eps: float
    model_eps: float
    street_revenue: float
    model_revenue: float
    # How far the Street's EPS has moved in three months.
    drift: float


_COVERED = (
    _Covered("Systems", 16, 2.20, 2.42, 5150, 5310, 0.07),
    _Covered("Therapeutics", 21, -0.80, -0.72, 428, 436, 0.12),
    _Covered("Freight", 16, 1.24, 1.11, 1990, 1942, -0.09),
    _Covered("Foods", 17, 3.01, 3.05, 8420, 8436, 0.01),
    _Covered("Retail", 22, 0.58, 0.55, 2765, 2741, -0.05),
    _Covered("Semiconductor", 21, 1.58, 1.70, 1312, 1338, 0.10),
    _Covered("Water", 23, 0.74, 0.75, 655, 657, 0.0),
    _Covered("Materials", 17, 0.88, 0.84, 3480, 3452, -0.04),
    _Covered("Software", 23, 0.46, 0.49, 187, 192, 0.06),
    _Covered("Medical", 22, 1.29, 1.34, 1104, 1112, 0.02),
    _Covered("Energy", 28, 0.61, 0.66, 4210, 4305, -0.08),
    _Covered("Bancorp", 10, 1.08, 1.12, 890, 896, 0.03),
)
_NEWLY_LISTED = "Software"
# The days before the as-of on which the Street changed its mind.
_REVISED = (92, 74, 58, 44, 23, 16, 6)


def latest(values: DatedValues, before: datetime) -> float | None:
    return next((value for moment, value in reversed(values) if moment < before), None)


@cache
def companies() -> list[Company]:
    return [_company(at, ticker) for at, ticker in enumerate(TICKERS)]


def covered_companies() -> list[Company]:
    return companies()[: len(_COVERED)]


def _company(at: int, ticker: str) -> Company:
    random = Random(at)
    covered = _COVERED[at] if at < len(_COVERED) else None
    eps = covered.street_eps if covered else random.uniform(0.5, 4)
    revenue = covered.street_revenue if covered else random.uniform(300, 9000)
    habit, growth = random.gauss(0.035, 0.015), random.gauss(0.015, 0.007)
    seasons = [0.0, *(random.gauss(0, 0.04) for _ in range(3))]

    def size(year: int, number: int) -> float:
        """Against the season's quarter."""
        return math.exp(growth * (4 * (year - 2026) + number - 1) + seasons[number - 1])

    past = [
        _past_quarter(random, y, n, eps * size(y, n), revenue * size(y, n), habit) for y, n in _PAST
    ]
    ahead = [_open_quarter(random, covered, n, size(2026, n)) for n in (1, 2, 3, 4) if covered]
    return Company(
        ticker=ticker,
        name=f"{ticker.title()} {covered.trade if covered else 'Group'}",
        shares=round(revenue * random.uniform(0.07, 0.16) / abs(eps), 1),
        past=past,
        open=ahead,
        is_new=covered is not None and covered.trade == _NEWLY_LISTED,
    )


def _past_quarter(
    random: Random, year: int, number: int, eps: float, revenue: float, habit: float
) -> Quarter:
    quarter = Quarter(year, number, None, {})
    day = quarter.end + timedelta(18 + random.randrange(24))
    day += timedelta(3 * (day.weekday() > 4))  # Nobody reports at the weekend.

    def figures(metric: str, level: float, share: float) -> Figures:
        spread = 0.05 * share
        street = level * (1 + random.gauss(0, spread))

        def value(days_before: int, surprise: float) -> tuple[datetime, float]:
            figure = round(street + abs(street) * surprise, METRIC_DECIMALS[metric])
            return day - timedelta(days_before), figure

        # The model sees this part of the surprise, through noise of its own.
        foreseeable = random.gauss(0, 0.6 * spread)
        return Figures(
            consensus=[value(45, random.gauss(0, 0.4 * spread)), value(3, 0)],
            model=[value(12, foreseeable + random.gauss(0, 0.7 * spread))],
            actual=[value(0, habit * share + foreseeable + random.gauss(0, 0.6 * spread))],
        )

    found = {"eps": figures("eps", eps, 1), "revenue": figures("revenue", revenue, _REVENUE_SHARE)}
    return quarter._replace(report_day=day, figures=found)


def _open_quarter(random: Random, covered: _Covered, number: int, size: float) -> Quarter:
    day = datetime(2026, 4, covered.day_in_april) if number == 1 else None
    # The share of the drift that was still to come at each revision.
    to_come = [1, *sorted((random.random() for _ in _REVISED[2:]), reverse=True), 0]
    conviction = 1 if day else random.uniform(0.3, 1.1)

    def figures(metric: str, street: float, model: float, share: float) -> Figures:
        street, gap = street * size, (model - street) * size * conviction

        def value(days_ago: int, figure: float) -> tuple[datetime, float]:
            return SAMPLE_AS_OF - timedelta(days_ago), round(figure, METRIC_DECIMALS[metric])

        moved = abs(street) * covered.drift * share * conviction
        actual = round(street + 0.8 * gap, METRIC_DECIMALS[metric])
        return Figures(
            consensus=[
                value(ago, street - moved * part)
                for ago, part in zip(_REVISED, to_come, strict=True)
            ],
            model=[value(65, street + gap / 3), value(9, street + gap)],
            actual=[(day, actual)] if day and day < SAMPLE_AS_OF else [],
        )

    eps = figures("eps", covered.street_eps, covered.model_eps, 1)
    revenue = figures("revenue", covered.street_revenue, covered.model_revenue, _REVENUE_SHARE)
    return Quarter(2026, number, day, {"eps": eps, "revenue": revenue})
