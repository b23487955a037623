"""The announcements of a market test: their trimming, and their groups."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from anchored.base.columns import Flags, Floats, Integers
from anchored.research.stats.clustered import with_constant
from anchored.research.stats.median import median_regression
from anchored.research.stats.ranks import ranks_within, rows_of_each

# A fact with no more values than this is a flag or a code, and each value is a group.
MOST_CODES = 12
_THIRDS = ("low", "middle", "high")

_Result = TypeVar("_Result")


class Announcements(NamedTuple):
    """One entry an announcement. The surprises and the gap are annualised, and over price."""

    stock_return: Floats
    consensus_surprise: Floats
    forecast_surprise: Floats
    gap: Floats
    firm: Integers
    quarter: Integers

    def take(self, rows: Flags) -> "Announcements":
        return Announcements._make(np.asarray(values)[rows] for values in self)

    def kept_for_returns(self, trim: float) -> Flags:
        return self._inside_tails(
            trim, self.stock_return, self.consensus_surprise, self.forecast_surprise
        )

    def kept_for_calibration(self, trim: float) -> Flags:
        """Trimmed on the gap, and on the distance from the median line.

        Trimming on the forecast's surprise would drop the forecast's worst calls and keep its
        lucky ones, and so find a slope in pure noise.
        """
        design = with_constant(self.gap)
        line = design @ median_regression(self.consensus_surprise, design)
        return self._inside_tails(trim, self.gap, self.consensus_surprise - line)

    def _inside_tails(self, trim: float, *columns: Floats) -> Flags:
        kept, values = np.ones(len(self.firm), np.bool_), np.column_stack(columns)
        for rows in rows_of_each(self.quarter):
            if len(rows) * trim >= 1:  # Otherwise a tail is less than one event.
                low, high = np.quantile(values[rows], [trim, 1 - trim], axis=0)
                kept[rows] = ((values[rows] >= low) & (values[rows] <= high)).all(axis=1)
        return kept


def ranks_of(values: Floats, quarter: Integers) -> Floats | None:
    """A fact's rank within each quarter, from 0 to 1. A flag or a code has none."""
    is_code = len(np.unique(values[~np.isnan(values)])) <= MOST_CODES
    return None if is_code else ranks_within(values, quarter)


def groups_of(values: Floats, quarter: Integers) -> dict[str, Flags]:
    """A fact's thirds within each quarter or, for a flag or a code, its values."""
    ranks = ranks_of(values, quarter)
    if ranks is None:
        return {f"{code:.15g}": values == code for code in np.unique(values[~np.isnan(values)])}
    third = np.floor(len(_THIRDS) * ranks)
    return {name: third == at for at, name in enumerate(_THIRDS) if at in third}


def by_group(
    facts: Mapping[str, Floats], rows: Flags, quarter: Integers, test: Callable[[Flags], _Result]
) -> dict[str, dict[str, _Result]]:
    """By fact, the test of each of its groups among these rows."""
    groups = {name: groups_of(values[rows], quarter[rows]) for name, values in facts.items()}
    return {fact: {name: test(e) for name, e in each.items()} for fact, each in groups.items()}


def by_full_name(by_fact: Mapping[str, Mapping[str, _Result]]) -> dict[str, _Result]:
    """The groups of all facts together, under such names as "market_cap: low"."""
    return {
        f"{fact}: {group}": result
        for fact, groups in by_fact.items()
        for group, result in groups.items()
    }
