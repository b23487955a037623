"""The rows that every specification is trained and scored on, with a few plain features."""

from typing import NamedTuple

import numpy as np

from anchored.base.columns import DAY, Flags, Floats, Integers, Moments
from anchored.panel.known.timeline import INSTANT, pick
from anchored.research.forecast.calendar import days_to_end
from anchored.research.forecast.learned.examples import KnownFacts, thinned
from anchored.research.forecast.learned.features import HUGE
from anchored.research.forecast.method import Request
from anchored.research.history.events import read_events
from anchored.research.history.pricing import MAX_PRICE_AGE_DAYS
from anchored.research.history.series import periods_per_year

# In units of the scale. Beyond it lie only slips of units, which would decide every fit.
_WIDEST = 10
_REVISION_DAYS = 85


class Sample(NamedTuple):
    """One row for each of a few consensus observations of each reported period."""

    key: Integers
    firm: Integers
    stamp: Moments
    announced: Moments
    # Each amount is divided by its row's scale: a price, or the size of the last four actuals.
    actual: Floats
    consensus: Floats
    # A column for each feature that needs no analysts, and for each that does.
    own: Floats
    of_analysts: Floats

    def take(self, rows: Flags | Integers) -> "Sample":
        return Sample._make(column[rows] for column in self)


def sample_of(request: Request, metric: int, *, by_price: bool) -> Sample:
    history, consensus = request.history, request.history.consensus
    entries = history.consensus_entries(metric)
    kept, _ = thinned(consensus.group[entries], history.announced[consensus.group[entries]])
    entries = entries[kept]
    key, stamp, value = consensus.group[entries], consensus.stamp[entries], consensus.value[entries]
    firm, series = history.firm[key], history.series[key]

    scale = history.usual_size(series, stamp)
    if request.facts is not None and by_price:
        events = read_events(request.panel)
        per_year = periods_per_year(events)[events.key.searchsorted(key)]
        scale = request.facts.before("price", firm, stamp + INSTANT, MAX_PRICE_AGE_DAYS) / per_year
    scale = np.where(scale > 1 / HUGE, scale, np.nan)

    def scaled(amount: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.clip(amount / scale, -_WIDEST, _WIDEST)

    last = history.past(series, stamp, 1)[:, 0]
    last_actual = scaled(history.restated.before(last, stamp))
    facts = KnownFacts(request.facts, firm, stamp).features()
    own = [
        last_actual,
        scaled(history.actual_in(series, history.month[key] - 12, stamp)),
        days_to_end(history.month[key], stamp),
        *(np.where(np.abs(values) < HUGE, values, np.nan) for values in facts.values()),
    ]
    of_analysts = [
        scaled(value),
        scaled(pick(history.actual, last) - consensus.before(last, stamp)),
        np.nan_to_num(scaled(value - consensus.before(key, stamp - _REVISION_DAYS * DAY))),
    ]
    sample = Sample(
        key=key,
        firm=firm,
        stamp=stamp,
        announced=history.announced[key],
        actual=scaled(history.actual[key]),
        consensus=scaled(value),
        own=np.column_stack(own),
        of_analysts=np.column_stack(of_analysts),
    )
    return sample.take(np.isfinite(sample.actual + last_actual))
