"""Names, dates and numbers as a portfolio manager reads them."""

import math
from datetime import date, datetime, time
from typing import NamedTuple

from anchored.panel.parse.period_places import last_day, period_position

_ACRONYMS = ("eps", "gaap", "ebit", "ebitda", "fcf", "dps", "ffo", "arr", "usd", "eur", "gbp")


class Precision(NamedTuple):
    """How a metric's levels are shown, alike in a cell and in a sentence."""

    decimals: int
    in_millions: bool = False

    @classmethod
    def of(cls, size: float) -> "Precision":
        size = abs(size)
        if size >= 1e7:
            return cls(int(size < 1e9), in_millions=True)
        return cls(0 if size >= 1000 else 1 if size >= 100 else 3 if 0 < size < 0.1 else 2)

    def showing(self, step: float) -> "Precision":
        """With just the decimals that tell apart the marks of an axis."""
        shown = step / (1e6 if self.in_millions else 1)
        needed = max(math.ceil(round(-math.log10(shown), 6)), 0)
        return self._replace(decimals=max(needed, 2) if self.decimals >= 2 else needed)

    @property
    def number_format(self) -> str:
        return f"#,##0.{'0' * self.decimals}".rstrip(".") + ',,"m"' * self.in_millions

    def text(self, level: float) -> str:
        # The nudge rounds a half away from zero, as the cell beside it does.
        shown = level / (1e6 if self.in_millions else 1) * (1 + 1e-14)
        return f"{shown:z,.{self.decimals}f}" + "m" * self.in_millions


def metric_title(metric: str) -> str:
    name = " ".join(w.upper() if w.strip("()") in _ACRONYMS else w for w in metric.split())
    return name[:1].upper() + name[1:] or "Estimate"


def period_title(period: str, *, short: bool = False) -> str:
    """Such as "Q1 2026", "FY 2026" or "Mar 2026". For an axis, "1Q26" is short."""
    position = period_position(period)
    if position is None:
        return period[:1].upper() + period[1:] or "Next report"
    day = position.day if position.kind == "report" else None
    day = day or last_day(position.end_month)
    year = f"{day:%y}" if short else f"{day:%Y}"
    if position.kind == "report":
        return f"{day:%b} {year}" + " report" * (not short)
    if position.is_dated:
        length = {"half date": "Half to ", "year date": "Year to "}.get(position.kind, "")
        return f"{length * (not short)}{day:%b} {year}"
    basis = "CY" * position.kind.startswith("CY")
    if position.kind.endswith("Y"):
        return f"{basis or 'FY'} {year}"
    return f"{period[-1]}{period[-2]}{year}" if short else f"{period[-2:]} {basis}{year}"


def date_title(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def weekday_title(day: date) -> str:
    return f"{day:%A} {date_title(day)}"


def as_of_title(as_of: datetime) -> str:
    clock = "" if as_of.time() == time() and not as_of.tzinfo else f", {as_of:%H:%M %Z}".rstrip()
    return date_title(as_of) + clock
