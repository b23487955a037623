"""Consensus from single analysts: the mean of each one's latest estimate."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from anchored.base.columns import (
    DAY,
    MOMENT,
    NOT_A_TIME,
    Flags,
    Floats,
    Integers,
    Labels,
    Moments,
    starts_run,
)
from anchored.panel.known.timeline import INSTANT, Timeline
from anchored.panel.model import LIVE, Panel, Source

MAX_ESTIMATE_AGE_DAYS = 105
_MAX_AGE = MAX_ESTIMATE_AGE_DAYS * DAY
# Each read has as many entries as analysts, so reads are taken in blocks.
_BLOCK_READS = 20_000


class Standing(NamedTuple):
    """One entry for each estimate at each of a block of reads. Sorted by read, then by value."""

    reads: slice
    # Counted from the block's start.
    read: Integers
    observation: Integers
    weight: Floats

    def total(self, values: Floats | float) -> Floats:
        """For each read, the weighted sum of its entries' values."""
        count = self.reads.stop - self.reads.start
        return np.asarray(np.bincount(self.read, self.weight * values, count), np.float64)

    def mean(self, values: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            return self.total(values) / self.total(1)


def analyst_mean(panel: Panel, moment: Moments) -> tuple[Floats, Integers]:
    """Each key's mean, or NaN where no estimate stands, and the newest estimate in it, or -1.

    They are of the estimates strictly before one moment, or before each key's own.
    """
    rows, weight = standing_estimates(panel, moment)
    key = panel.key[rows]
    with np.errstate(invalid="ignore"):
        total = np.bincount(key, weight * panel.value[rows], panel.key_count)
        value = total / np.bincount(key, weight, panel.key_count)
    observation = np.full(panel.key_count, -1)
    by_time = np.argsort(panel.timestamp[rows], kind="stable")
    observation[key[by_time]] = rows[by_time]
    return value, observation


def standing_estimates(panel: Panel, moment: Moments) -> tuple[Integers, Floats]:
    """Each analyst's latest observations, in an order that no file's order changes, and weights."""
    now = np.asarray(moment, MOMENT)
    now = now[panel.key] if now.ndim else now
    stamp = panel.timestamp
    is_current = ((stamp < now) & (stamp >= now - _MAX_AGE)) | (stamp == LIVE)
    found = _estimates(panel, is_current)
    is_latest = np.isnat(found.replaced)
    return found.observation[is_latest], found.weight[is_latest]


def standing_over_time(panel: Panel, key: Integers, moment: Moments) -> Iterator[Standing]:
    """The dated estimates that stood at many moments, which are sorted by key and then by time."""
    found = _estimates(panel, panel.timestamp != LIVE)
    own_key, stamp = panel.key[found.observation], panel.timestamp[found.observation]
    reads = Timeline(key, moment)
    _, first = reads.span(own_key, stamp + INSTANT)
    until: Moments = np.fmin(found.replaced, stamp + _MAX_AGE)
    _, stop = reads.span(own_key, until + INSTANT)
    for start in range(0, len(key), _BLOCK_READS):
        end = min(start + _BLOCK_READS, len(key))
        near = np.arange(*own_key.searchsorted([key[start], key[end - 1] + 1]))
        low = first[near].clip(start, end)
        counts = stop[near].clip(start, end) - low
        read = np.arange(counts.sum()) + np.repeat(low - start - counts.cumsum() + counts, counts)
        order = np.argsort(read, kind="stable")
        estimate = np.repeat(near, counts)[order]
        yield Standing(
            reads=slice(start, end),
            read=read[order],
            observation=found.observation[estimate],
            weight=found.weight[estimate],
        )


def analyst_codes(panel: Panel) -> Integers:
    """For each observation, a number that one analyst's estimates share."""
    analyst = panel.texts("analyst")
    if analyst is None:
        return np.zeros(len(panel), np.int64)
    return Labels.of(analyst.texts).codes[analyst.codes].astype(np.int64)


class _Estimates(NamedTuple):
    """Sorted by key, then by value."""

    observation: Integers
    # An analyst with two values under one timestamp counts once, half for each.
    weight: Floats
    # The time of the analyst's next estimate, or NaT.
    replaced: Moments


def _estimates(panel: Panel, among: Flags) -> _Estimates:
    rows = np.flatnonzero(among & panel.is_from(Source.ANALYST))
    analyst = analyst_codes(panel)
    pair = panel.key[rows] * (analyst.max(initial=0) + 1) + analyst[rows]
    order = np.lexsort((panel.value[rows], panel.timestamp[rows], pair))
    rows, pair = rows[order], pair[order]
    # The same row twice is as once.
    is_new = starts_run(pair, panel.timestamp[rows], panel.value[rows])
    rows, pair = rows[is_new], pair[is_new]

    stamp = panel.timestamp[rows]
    turn = np.cumsum(starts_run(pair, stamp))
    following = turn.searchsorted(turn, side="right")
    is_replaced = np.append(pair, -1)[following] == pair
    replaced = np.full(len(rows), NOT_A_TIME)
    replaced[is_replaced] = stamp[following[is_replaced]]
    weight = 1 / np.bincount(turn)[turn]
    order = np.lexsort((weight, panel.value[rows], panel.key[rows]))
    return _Estimates(rows[order], weight[order], replaced[order])
