"""What a set was fitted for, and the facts about a row that are held against it."""

from typing import NamedTuple

from anchored.base.columns import Flags, Floats, Integers, Labels

QUARTERLY, HALF_YEARLY, YEARLY = PERIODS = ("quarter", "half", "year")
PERIOD_WORDS = {QUARTERLY: "quarter", HALF_YEARLY: "half-year", YEARLY: "year", None: "period"}
# A set covers the next report or later ones. No set with a horizon covers a period that is past.
NEXT, LATER, PAST = HORIZONS = ("next", "later", "past")
# The kind of any model that a user brings.
OWN_MODEL = "own"


class Scope(NamedTuple):
    """None covers all."""

    period: str | None = None
    horizon: str | None = None
    # The most days from `as_of` to the period's end.
    max_days_ahead: float | None = None
    model: str | None = None

    def stated(self) -> dict[str, str | float]:
        return {name: part for name, part in self._asdict().items() if part is not None}

    def overlaps(self, other: "Scope") -> bool:
        pairs = (
            (self.period, other.period),
            (self.horizon, other.horizon),
            (self.model, other.model),
        )
        return all(None in (mine, theirs) or mine == theirs for mine, theirs in pairs)

    def __str__(self) -> str:
        """Such as "next quarter, own model"."""
        period = PERIOD_WORDS[self.period]
        when = {NEXT: f"next {period}", LATER: f"later {period}s", None: f"any {period}"}
        ahead = "" if self.max_days_ahead is None else f" within {self.max_days_ahead:g} days"
        return f"{when[self.horizon]}{ahead}, {self.model or 'any'} model"


class ScopeFacts(NamedTuple):
    """One entry a row, from what was known before the moment at which it was read."""

    metric: Labels
    # One of PERIODS and one of HORIZONS. Both are empty where the period's label cannot be placed.
    period: Labels
    horizon: Labels
    # The fewest days that the period's end can lie ahead. NaN where the label does not say.
    days_ahead: Floats
    # The kind of model. It is empty where the row has none, and any set then fits.
    model: Labels
    # Where an earlier period is the next report, its label.
    next_period: Labels

    def take(self, rows: Integers | Flags) -> "ScopeFacts":
        return ScopeFacts._make(column[rows] for column in self)
