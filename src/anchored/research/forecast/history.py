"""A panel as each firm's history. Every question names a moment, and is answered from before it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, NOT_A_TIME, Floats, Integers, Labels, Moments
from anchored.panel.known.analysts import standing_over_time
from anchored.panel.known.timeline import INSTANT, NONE, Timeline, Values, pick, position_in
from anchored.panel.known.track_record import first_actuals
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.parse.period_places import end_months, period_kind

# An audit follows the first report within this time. A later change is a restatement.
AUDIT_DAYS = 365
# More than the months from year 0 to year 9999.
_MONTHS = 1 << 18


class Answers(NamedTuple):
    """For each key, the figure to learn, and when it became known. NaT before its first report."""

    value: Floats
    known: Moments


class AnalystCounts(NamedTuple):
    """The number of analysts, and the standard deviation of their estimates. NaN if unknown."""

    analysts: Floats
    stdev: Floats


class History:
    """A series is the keys of one subject and metric whose periods are of one kind."""

    def __init__(self, panel: Panel) -> None:
        self.panel = panel
        self.keys = keys = panel.keys
        self.firm = keys.subject.codes
        self.actual, self.announced, _ = first_actuals(panel)
        # In which each key's period ends, as year * 12 + month - 1. NaN if its label does not say.
        self.month = end_months(keys.period.texts)[keys.period.codes]
        self.series, _ = Labels.number_rows(
            [keys.subject, keys.metric, keys.period.mapped(period_kind)]
        )

        def values(source: Source, *, until_announced: bool) -> Values:
            rows = np.flatnonzero(panel.is_from(source) & (panel.timestamp != LIVE))
            if until_announced:
                rows = rows[~(panel.timestamp[rows] >= self.announced[panel.key[rows]])]
            return Values.of(panel.key[rows], panel.timestamp[rows], panel.value[rows])

        # The moments at which single analysts gave estimates. The values mean nothing.
        self.estimates = values(Source.ANALYST, until_announced=True)
        self.consensus = self._or_analysts(values(Source.CONSENSUS, until_announced=True))
        self.stated_prior = values(Source.STATED_PRIOR, until_announced=True)
        self.model = values(Source.MODEL, until_announced=True)
        # With restatements, each from its own timestamp on.
        self.restated = values(Source.ACTUAL, until_announced=False)

        # The keys that have a dated actual.
        self.reported = reported = np.flatnonzero(~np.isnat(self.announced))
        by_time = reported[np.lexsort((self.month[reported], self.announced[reported]))]
        self._by_series = by_time[np.argsort(self.series[by_time], kind="stable")]
        self._reports = Timeline(self.series[self._by_series], self.announced[self._by_series])
        placed = by_time[~np.isnan(self.month[by_time])]
        self._slots, first = np.unique(
            _slot(self.series[placed], self.month[placed]), return_index=True
        )
        # The last entry of each is that of NONE.
        self._key_in_slot = np.append(placed[first], NONE)
        self._announced = np.append(self.announced, NOT_A_TIME)

    @cached_property
    def audited(self) -> Answers:
        """The second actual. A file may list only the changes, so in time the first stands in."""
        deadline = self.announced + AUDIT_DAYS * DAY
        first, stop = self.restated.span(np.arange(len(self.actual)), deadline + INSTANT)
        second = np.where(stop > first + 1, first + 1, NONE)
        return Answers(
            value=np.where(second == NONE, self.actual, pick(self.restated.value, second)),
            known=np.where(second == NONE, deadline, self.restated.stamp_of(second)),
        )

    @cached_property
    def analyst_counts(self) -> AnalystCounts:
        """For each entry of `consensus`: as its row says, or from the estimates that stood."""
        panel, key, moment = self.panel, self.consensus.group, self.consensus.stamp + INSTANT
        count, stdev = np.full((2, len(key)), np.nan)
        for block in standing_over_time(panel, key, moment) if len(self.estimates.group) else ():
            value, analysts = panel.value[block.observation], block.total(1)
            with np.errstate(all="ignore"):
                squares = block.total((value - block.mean(value)[block.read]) ** 2)
                stdev[block.reads] = np.where(
                    analysts > 1, np.sqrt(squares / (analysts - 1)), np.nan
                )
            count[block.reads] = np.where(analysts > 0, analysts, np.nan)

        def stated_or(name: str, counted: Floats) -> Floats:
            if (column := panel.array(name)) is None:
                return counted
            rows = panel.is_from(Source.CONSENSUS) & (panel.timestamp != LIVE)
            stated = Values.of(panel.key[rows], panel.timestamp[rows], column[rows])
            found = stated.before(key, moment)
            return np.where(np.isnan(found), counted, found)

        return AnalystCounts(stated_or("analyst_count", count), stated_or("analyst_stdev", stdev))

    def consensus_entries(self, metric: int) -> Integers:
        """The entries of `consensus` that are of one metric, and not in conflict."""
        is_of_metric = self.keys.metric.codes[self.consensus.group] == metric
        return np.flatnonzero(is_of_metric & ~np.isnan(self.consensus.value))

    def past(self, series: Integers, moment: Moments, depth: int) -> Integers:
        """The keys last reported, a row for each moment and the latest first, padded with NONE."""
        start, stop = self._reports.span(series, moment)
        entries = stop[:, None] - 1 - np.arange(depth)
        return np.append(self._by_series, NONE)[np.where(entries >= start[:, None], entries, NONE)]

    def usual_size(self, series: Integers, moment: Moments) -> Floats:
        """The mean size of the last four actuals, which measures errors where there is no price."""
        sizes = np.abs(self.restated.before(self.past(series, moment, 4), moment[:, None]))
        with np.errstate(invalid="ignore"):
            return np.asarray(np.nansum(sizes, axis=1) / np.isfinite(sizes).sum(axis=1))

    def ending_in(self, series: Integers, month: Floats, moment: Moments) -> Integers:
        """The reported key whose period ends in a month, or NONE."""
        key = self._key_in_slot[position_in(self._slots, _slot(series, np.nan_to_num(month)))]
        return np.where((self._announced[key] < moment) & ~np.isnan(month), key, NONE)

    def actual_in(self, series: Integers, month: Floats, moment: Moments) -> Floats:
        """The actual of the period that ends in a month, with the restatements made by then."""
        return self.restated.before(self.ending_in(series, month, moment), moment)

    def _or_analysts(self, stated: Values) -> Values:
        """Until a key's consensus is stated, it is the analysts' mean after each new estimate."""
        if not len(self.estimates.group):
            return stated
        unstated = stated.latest(self.estimates.group, self.estimates.stamp + INSTANT) == NONE
        key, stamp = self.estimates.group[unstated], self.estimates.stamp[unstated]
        mean = np.empty(len(key))
        for block in standing_over_time(self.panel, key, stamp + INSTANT):
            mean[block.reads] = block.mean(self.panel.value[block.observation])
        return Values.of(
            np.append(stated.group, key),
            np.append(stated.stamp, stamp),
            np.append(stated.value, mean),
        )


def _slot(series: Integers, month: Floats) -> Integers:
    return series.astype(np.int64) * _MONTHS + month.astype(np.int64)
