"""Point-in-time reads at many moments for each key, where a publication needs only one."""

from typing import Self

import numpy as np

from anchored.base.columns import NOT_A_TIME, Floats, Integers, Moments, starts_run

NONE = -1
# Reading strictly before `moment + INSTANT` is reading at or before `moment`.
INSTANT = np.timedelta64(1, "us")


def pick(values: Floats, rows: Integers) -> Floats:
    """The values at some positions, and NaN for NONE."""
    if not len(values):
        return np.full(rows.shape, np.nan)
    return np.where(rows == NONE, np.nan, values[rows])


def position_in(ordered: Integers, wanted: Integers) -> Integers:
    """Of each wanted number among sorted ones, or NONE."""
    if not len(ordered):
        return np.full(wanted.shape, NONE)
    found = ordered.searchsorted(wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[found] == wanted, found, NONE)


class Timeline:
    """Entries sorted by group, then by time. Queries broadcast, and the group NONE is empty."""

    def __init__(self, group: Integers, stamp: Moments) -> None:
        self.group, self.stamp = group, stamp
        self._ticks = np.unique(stamp)
        self._places = self._place(group, stamp)

    def span(self, group: Integers, moment: Moments) -> tuple[Integers, Integers]:
        """The start and stop of each group's entries from strictly before a moment."""
        start = np.searchsorted(self.group, group)
        return start, np.searchsorted(self._places, self._place(group, moment))

    def latest(self, group: Integers, moment: Moments) -> Integers:
        start, stop = self.span(group, moment)
        return np.where(stop > start, stop - 1, NONE)

    def stamp_of(self, entries: Integers) -> Moments:
        """NaT for NONE."""
        return np.append(self.stamp, NOT_A_TIME)[entries]

    def _place(self, group: Integers, moment: Moments) -> Integers:
        return group.astype(np.int64) * (len(self._ticks) + 1) + self._ticks.searchsorted(moment)


class Values(Timeline):
    """One value for each key and timestamp. Where two are in conflict it is NaN."""

    value: Floats

    @classmethod
    def of(cls, key: Integers, stamp: Moments, value: Floats) -> Self:
        order = np.lexsort((stamp, key))
        key, stamp, value = key[order], stamp[order], value[order]
        is_new = starts_run(key, stamp)
        values = cls(key[is_new], stamp[is_new])
        values.value = value[is_new]
        entry = np.cumsum(is_new) - 1
        values.value[entry[value != values.value[entry]]] = np.nan
        return values

    def before(self, key: Integers, moment: Moments) -> Floats:
        return pick(self.value, self.latest(key, moment))
