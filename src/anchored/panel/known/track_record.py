"""Each company's past reports: the first actual of each, and the consensus that stood before it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, NOT_A_TIME, Floats, Integers, Moments
from anchored.panel.known.point_in_time import NO_OBSERVATION, read_at
from anchored.panel.known.timeline import INSTANT, NONE, Timeline, pick
from anchored.panel.model import LIVE, Keys, Panel, Source
from anchored.panel.parse.period_places import QUARTER, YEAR, months_in
from anchored.rule.posterior.constants import MAX_REPORTS
from anchored.rule.posterior.past import PastReports, is_usable

# An older consensus dates from before the previous report, so it is not the one that was beaten.
MAX_CONSENSUS_AGE_DAYS = 120


class Actuals(NamedTuple):
    """Each key's first-reported actual. Restatements are never read, nor are undated actuals."""

    # NaN where the key is unreported, or where two values share the first timestamp.
    value: Floats
    # NaT where the key is unreported.
    announced: Moments
    observation: Integers


class Reports(NamedTuple):
    """One entry for each usable report in a panel, whenever it came out."""

    key: Integers
    actual: Floats
    consensus: Floats
    announced: Moments
    consensus_date: Moments
    actual_observation: Integers
    consensus_observation: Integers


class TrackRecord(NamedTuple):
    past: PastReports
    # In the shape of `past`: the position of each in `reports`, or NONE.
    report: Integers
    reports: Reports


def track_record(panel: Panel, keys: Integers, as_of: np.datetime64 | Moments) -> TrackRecord:
    """The latest reports of each key's company, metric and length of period.

    They were announced strictly before `as_of`, which is one moment or one for each of `keys`.
    """
    series = series_of(panel.keys)
    reports = _usable_reports(panel)
    # The sort is stable, so reports announced together stay in the order of their periods.
    order = np.lexsort((reports.announced, series[reports.key]))
    reports = Reports._make(column[order] for column in reports)
    timeline = Timeline(series[reports.key], reports.announced)
    start, stop = timeline.span(series[keys], np.asarray(as_of, MOMENT))

    longest = min((stop - start).max(initial=0), MAX_REPORTS)
    report = stop[:, np.newaxis] - 1 - np.arange(longest)
    report[report < start[:, np.newaxis]] = NONE
    past = PastReports(
        actual=pick(reports.actual, report), consensus=pick(reports.consensus, report)
    )
    return TrackRecord(past, report, reports)


def series_of(keys: Keys) -> Integers:
    """A number that keys share if they have one company, one metric and one length of period."""
    # A period that does not say how long it is, is a quarter.
    months = np.array([months_in(each) or QUARTER for each in keys.period.texts], np.int64)
    pair = keys.subject.codes.astype(np.int64) * len(keys.metric.texts) + keys.metric.codes
    return np.asarray(pair * (YEAR + 1) + months[keys.period.codes])


def first_actuals(panel: Panel) -> Actuals:
    rows = np.flatnonzero(panel.is_from(Source.ACTUAL) & (panel.timestamp != LIVE))
    key, stamp = panel.key[rows], panel.timestamp.view(np.int64)[rows]
    first = np.full(panel.key_count, LIVE).view(np.int64)
    np.minimum.at(first, key, stamp)
    rows = rows[stamp == first[key]]
    key, values = panel.key[rows], panel.value[rows]

    value = np.full(panel.key_count, np.nan)
    value[key] = values
    value[key[values != value[key]]] = np.nan
    announced = first.view(MOMENT)
    announced[announced == LIVE] = NOT_A_TIME
    observation = np.full(panel.key_count, len(panel))
    np.minimum.at(observation, key, rows)
    observation[np.isnat(announced)] = NO_OBSERVATION
    return Actuals(value, announced, observation)


def without_live_values(panel: Panel) -> Panel:
    """The panel with undated values put out of every read's reach: they may follow the actual."""
    live = panel.timestamp == LIVE
    if not live.any():
        return panel
    return replace(panel, timestamp=np.where(live, LIVE - INSTANT, panel.timestamp))


def _usable_reports(panel: Panel) -> Reports:
    actuals = first_actuals(panel)
    reads = read_at(without_live_values(panel), actuals.announced)
    consensus = reads.consensus
    key = np.flatnonzero(
        is_usable(actuals.value, consensus.value)
        & ~consensus.conflict
        & (reads.inputs.consensus_age <= MAX_CONSENSUS_AGE_DAYS)
    )
    return Reports(
        key=key,
        actual=actuals.value[key],
        consensus=consensus.value[key],
        announced=actuals.announced[key],
        consensus_date=consensus.stamp[key],
        actual_observation=actuals.observation[key],
        consensus_observation=consensus.observation[key],
    )
