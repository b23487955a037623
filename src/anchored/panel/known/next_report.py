"""Which period is a company's next report, from what was known before a moment."""

from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, MOMENT, Flags, Integers, Labels, Moments
from anchored.panel.known.timeline import NONE, Timeline
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.parse import period_places
from anchored.rule.sets.metric_names import usual_metric
from anchored.rule.sets.scope import (
    HALF_YEARLY,
    HORIZONS,
    LATER,
    NEXT,
    PAST,
    QUARTERLY,
    YEARLY,
    ScopeFacts,
)

# The next report's period ends within these many days of the moment.
MAX_DAYS_AHEAD, MAX_DAYS_BEHIND = 100, 120
# The age up to which a consensus is current, where no set with a horizon says.
CURRENT_DAYS = 60

_ALWAYS, _NEVER = np.iinfo(np.int64).min + 1, np.iinfo(np.int64).max
_LENGTHS = {3: QUARTERLY, 6: HALF_YEARLY, 12: YEARLY, None: ""}
_USUAL_DAYS_TO_REPORT = 30
_MONTHS = 12 * 10_000


class KeyPlaces(NamedTuple):
    """Where each key's period lies in time."""

    length: Labels
    # Periods can be put in order only within a series, by the month in which they end.
    series: Integers
    month: Integers
    # The period's last day lies between these. NaT where the label does not say.
    earliest_end: Moments
    latest_end: Moments


def facts_of(
    panel: Panel,
    keys: Integers,
    moments: np.datetime64 | Moments,
    current_days: float,
    model: Labels,
) -> ScopeFacts:
    """Above all, whether each of `keys` is the next report, at one moment or each at its own.

    A period comes first if it has no actual, and a consensus at most `current_days` old. One that
    lacks such a consensus holds up no later period, and the gate says what it lacks.
    """
    places, labels = places_of(panel), panel.keys.period
    known = _Known(panel, np.asarray(moments, MOMENT), len(keys), current_days)
    today = known.moments.view(MOMENT).astype("datetime64[D]")
    days_ahead = (places.earliest_end[keys] - today) / DAY
    past = (today - places.latest_end[keys]) / DAY > MAX_DAYS_BEHIND
    too_far = days_ahead > MAX_DAYS_AHEAD
    # A snapshot names no dates, and calls the period after the next "next report +1".
    too_far |= labels.where(lambda e: period_places.is_snapshot_label(e) and "+" in e)[keys]
    placed = places.series[keys] != NONE

    # A company reports all its metrics in order. But one metric's actual can be out before
    # another's, as deliveries are before earnings, so each metric also waits for its own.
    subject, metric = panel.keys.subject, panel.keys.metric
    company = subject.codes.astype(np.int64)
    whole = _Calendar(company, places, known)
    overtaken_at = _least_later(whole.reported_at, whole.series)[whole.slot]
    if len(metric.texts) > 1:
        overtaken_at = np.minimum(overtaken_at, _earnings_out_at(metric, whole, known))
    past |= placed & (overtaken_at[keys] < known.moments)
    rows = np.flatnonzero(placed & ~past & ~too_far)
    sooner = whole.first_awaited(keys, rows, overtaken_at)
    if len(metric.texts) > 1:
        by_metric = _Calendar(company * len(metric.texts) + metric.codes, places, known)
        own = by_metric.first_awaited(keys, rows, overtaken_at)
        is_first = (own != NONE) & ((sooner == NONE) | (places.month[own] < places.month[sooner]))
        sooner = np.where(is_first, own, sooner)

    length = places.length[keys]
    unplaced = ~length.where(bool)
    horizon = np.select(
        [unplaced, past, too_far | (sooner != NONE)],
        [len(HORIZONS), HORIZONS.index(PAST), HORIZONS.index(LATER)],
        HORIZONS.index(NEXT),
    )
    label_codes = np.where(sooner == NONE, len(labels.texts), labels.codes[sooner].astype(np.intp))
    return ScopeFacts(
        metric=metric[keys],
        model=model,
        period=length,
        horizon=Labels(horizon, [*HORIZONS, ""]),
        days_ahead=days_ahead,
        next_period=Labels(label_codes, [*labels.texts, ""]),
    )


def _earnings_out_at(metric: Labels, whole: "_Calendar", known: "_Known") -> Integers:
    """For each key of another metric, when its period's EPS came out. Nothing comes after EPS."""
    is_eps = metric.where(lambda name: usual_metric(name).family == "eps")
    out_at = np.full(len(whole.key), _NEVER)
    np.minimum.at(out_at, whole.slot[is_eps], known.reported_at[is_eps])
    return np.where(is_eps, _NEVER, out_at[whole.slot])


def places_of(panel: Panel) -> KeyPlaces:
    period = panel.keys.period
    positions = list(map(period_places.period_position, period.texts))
    kinds = Labels.of(each.kind if each else "" for each in positions)
    series = np.where(kinds.where(bool), kinds.codes, NONE).astype(np.int64)
    month = np.array([each.end_month if each else 0 for each in positions], np.int64)
    end = np.array(list(map(_last_day, positions)), "datetime64[D]")[period.codes]
    is_fiscal = np.array([bool(each and each.is_fiscal) for each in positions], np.bool_)
    slack = 366 * DAY * is_fiscal[period.codes]
    if panel.year_offset is not None:
        exact = period_places.fiscal_ends(period, panel.year_offset[panel.keys.subject.codes])
        is_known = ~np.isnat(exact)
        end[is_known], slack[is_known] = exact[is_known], 0
    return KeyPlaces(
        length=Labels.of(_LENGTHS[period_places.months_in(e)] for e in period.texts)[period.codes],
        series=series[period.codes],
        month=month[period.codes],
        earliest_end=end - slack,
        latest_end=end + slack,
    )


def _last_day(position: period_places.PeriodPosition | None) -> date | None:
    if position is None or position.day is None:
        return position and period_places.last_day(position.end_month)
    return position.day - timedelta(_USUAL_DAYS_TO_REPORT if position.kind == "report" else 0)


class _Known:
    """When actuals came out and when consensus was stamped. Moments are microseconds."""

    def __init__(self, panel: Panel, moments: Moments, rows: int, current_days: float) -> None:
        self.panel = panel
        self.moments = np.broadcast_to(moments.view(np.int64), rows)
        # A live value counts at one moment. In a replay of many, nobody knows when it was known.
        self.one_moment = moments if moments.ndim == 0 else None
        self.current = round(min(current_days, 36_500) * 86_400e6)
        actuals = np.flatnonzero(panel.is_from(Source.ACTUAL, Source.REPORTED))
        stamps = panel.timestamp[actuals]
        live = _NEVER if self.one_moment is None else _ALWAYS
        self.reported_at = np.full(panel.key_count, _NEVER)
        first = np.where(stamps == LIVE, live, stamps.view(np.int64))
        np.minimum.at(self.reported_at, panel.key[actuals], first)

    def has_current_consensus(self, slot: Integers, slots: Integers, rows: Integers) -> Flags:
        """For each of `slots` at the moment of its row. `slot` is that of each key."""
        panel, stamps = self.panel, self.panel.timestamp.view(np.int64)
        is_consensus = panel.is_from(Source.CONSENSUS, Source.ANALYST)
        if self.one_moment is not None:
            now = self.one_moment.view(np.int64)
            current = (stamps < now) & (stamps >= now - self.current) | (panel.timestamp == LIVE)
            has = np.zeros(len(slot), np.bool_)
            has[slot[panel.key[is_consensus & current]]] = True
            return has[slots]
        wanted = np.flatnonzero(is_consensus & np.isin(slot, slots)[panel.key])
        wanted = wanted[np.lexsort((stamps[wanted], slot[panel.key[wanted]]))]
        timeline = Timeline(slot[panel.key[wanted]], panel.timestamp[wanted])
        now = self.moments[rows]
        _, since = timeline.span(slots, (now - self.current).view(MOMENT))
        _, until = timeline.span(slots, now.view(MOMENT))
        return until > since


class _Calendar:
    """Each group's periods in order. A slot is one period of one group, with all of its keys."""

    def __init__(self, group: Integers, places: KeyPlaces, known: _Known) -> None:
        self.known = known
        series = group * (places.series.max(initial=0) + 2) + places.series + 1
        _, self.key, self.slot = np.unique(
            series * _MONTHS + places.month, return_index=True, return_inverse=True
        )
        self.series = series[self.key]
        self.latest_end = places.latest_end[self.key]
        self.reported_at = np.full(len(self.key), _NEVER)
        np.minimum.at(self.reported_at, self.slot, known.reported_at)

    def first_awaited(self, keys: Integers, rows: Integers, overtaken_at: Integers) -> Integers:
        """For each of `keys`, a key of the earliest period that comes before it, or NONE.

        Only `rows` are looked at. `overtaken_at` is when each key of the panel saw a later period
        reported.
        """
        closed_at = np.minimum(self.reported_at, overtaken_at[self.key])
        slots, waiting, earlier = self.slot[keys[rows]], [], []
        while len(rows):
            now = self.known.moments[rows]
            today = now.view(MOMENT).astype("datetime64[D]")
            before = slots - 1
            still_possible = (
                (before >= 0)
                & (self.series[before] == self.series[slots])
                & (closed_at[before] >= now)
                & (today - self.latest_end[before] <= MAX_DAYS_BEHIND * DAY)
            )
            rows, slots = rows[still_possible], before[still_possible]
            waiting.append(rows)
            earlier.append(slots)
        first = np.full(len(keys), len(self.key))
        if any(map(len, waiting)):
            rows, slots = np.concatenate(waiting), np.concatenate(earlier)
            awaited = self.known.has_current_consensus(self.slot, slots, rows)
            np.minimum.at(first, rows[awaited], slots[awaited])
        return np.asarray(np.append(self.key, NONE)[first])


def _least_later(values: Integers, series: Integers) -> Integers:
    """For each entry, the least of the values after it in its series. Series are contiguous."""
    least = np.full(len(values), _NEVER)
    least[:-1] = np.where(series[1:] == series[:-1], values[1:], _NEVER)
    reach = 1
    while (same := series[reach:] == series[:-reach]).any():
        least[:-reach] = np.minimum(least[:-reach], np.where(same, least[reach:], _NEVER))
        reach *= 2
    return least
