"""What the learned forecast knows at each consensus observation.

Amounts are measured in spreads, the usual size of the firm's own surprises, so that what is learnt
from one firm carries over to another. Nothing here is scaled or binned on the whole panel.
"""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np

from anchored.base.columns import DAY, Flags, Floats, Integers, Moments
from anchored.panel.known.timeline import INSTANT, NONE, pick
from anchored.research.forecast.calendar import DAYS_IN_MONTH, days_to_end
from anchored.research.forecast.history import History
from anchored.research.forecast.learned.averages import (
    fading_mean,
    fading_median,
    fading_weights,
    weighted_mean,
)
from anchored.rule.signals import LOOKBACK_DAYS

PAST_PERIODS = 16
# Far beyond any real figure or ratio, and safe to square.
HUGE = 1e30
_PAST_ACTUALS = 8
# Each period counts this much of the one after it.
_USUAL_DECAY, _FAST_DECAY = 0.85, 0.6
# In spreads. One write-off must not pass for a habit.
_WIDEST_SURPRISE = 2

Columns: TypeAlias = dict[str, Floats]


class FeatureName(NamedTuple):
    family: str
    feature: str


Features: TypeAlias = dict[FeatureName, Floats]


def in_families(families: Mapping[str, Columns]) -> Features:
    return {
        FeatureName(family, feature): values
        for family, columns in families.items()
        for feature, values in columns.items()
    }


def tamed(surprise: Floats) -> Floats:
    return np.clip(surprise, -_WIDEST_SURPRISE, _WIDEST_SURPRISE)


def in_whole_cents(actuals: Floats) -> Flags:
    """Whether the last four in each row are."""
    cents = actuals[:, :4] * 100
    whole = np.abs(cents - cents.round()) <= 1e-7 * np.abs(cents)
    return np.asarray(whole.all(axis=1))


class FirmView:
    """One firm's record, as it stood at each of some entries of `history.consensus`.

    A forecast is first read after its own timestamp, so a model value with that very timestamp is
    known to it. An actual is known only if it is stamped strictly earlier.
    """

    def __init__(self, history: History, entries: Integers) -> None:
        self._history, self._entries = history, entries
        self._key = history.consensus.group[entries]
        self._moment: Moments = history.consensus.stamp[entries]
        self._month = history.month[self._key]
        self._past = history.past(history.series[self._key], self._moment, PAST_PERIODS)
        self.consensus = history.consensus.value[entries]

        self._past_month = pick(history.month, self._past)
        self._first_reported = pick(history.actual, self._past)
        self._finals = self._final_consensus(self._past)
        self._actuals = self._actual(self._past[:, :_PAST_ACTUALS])
        self.errors = self._first_reported - self._consensus_at_this_distance()
        self.spread = self._spread()
        self.surprises = self.errors / self.spread[:, None]
        self.in_cents = in_whole_cents(self._first_reported)
        self._size = np.abs(self.consensus) / self.spread
        self._year_ago = self._a_year_before(self._month, 3)

    def features(self) -> Features:
        families = {
            "past surprises": self._past_surprises(),
            "spread of past surprises": self._spreads(),
            "consensus": self._levels(),
            "revision": self._revisions(),
            "distance to the period's end": self._distances(),
            "past actuals": self._past_actuals(),
            "seasonal gap": self._seasonal_gaps(),
            "your model": self._own_model(),
            "analysts": self._analysts(),
        }
        return in_families(families)

    def _past_surprises(self) -> Columns:
        surprises, signs = self.surprises, np.sign(self.errors)
        tame = tamed(surprises)
        final = tamed((self._first_reported - self._finals) / self.spread[:, None])
        relative = self.errors / np.abs(self._first_reported - self.errors)
        usual = fading_mean(tame, _USUAL_DECAY, 0.5)
        same_season = (self._month[:, None] - self._past_month) % 12 == 0
        likeness = 1 / (1 + (self._gap(self._finals.T).T / 2) ** 2)
        return {
            **{f"surprise {lag + 1} back": surprises[:, lag] for lag in range(4)},
            "last final surprise": final[:, 0],
            "mean final surprise": fading_mean(final, _USUAL_DECAY, 0.5),
            "mean surprise": usual,
            "recent mean surprise": fading_mean(tame, _FAST_DECAY, 0.3),
            "long mean surprise": fading_mean(tame, doubt=1),
            "median surprise": fading_median(surprises, _USUAL_DECAY),
            "median of four surprises": fading_median(surprises[:, :4]),
            "median relative surprise": fading_median(relative, _USUAL_DECAY) * self._size,
            "beats less misses": fading_mean(signs, _USUAL_DECAY, 1),
            "recent beats less misses": fading_mean(signs, _FAST_DECAY, 0.3),
            "surprise in this season": weighted_mean(tame - usual[:, None], same_season * 1.0, 1),
            "surprise at a like consensus": weighted_mean(
                tame, likeness * fading_weights(tame, _USUAL_DECAY), 0.3
            ),
            "last error": self.errors[:, 0],
            "mean error": usual * self.spread,
        }

    def _spreads(self) -> Columns:
        tame = tamed(self.surprises)
        scatter = np.abs(tame - fading_median(tame, _USUAL_DECAY)[:, None])
        return {
            "spread": self.spread,
            "scatter": fading_mean(scatter, _USUAL_DECAY),
            "worst surprise": np.fmin.reduce(self.surprises[:, :8], axis=1),
            "best surprise": np.fmax.reduce(self.surprises[:, :8], axis=1),
            "exact meets": fading_mean(1 - np.abs(np.sign(self.errors)), _USUAL_DECAY),
            "periods on record": (~np.isnan(self.errors)).sum(axis=1).astype(np.float64),
        }

    def _levels(self) -> Columns:
        return {
            "consensus": self.consensus,
            "consensus in spreads": self.consensus / self.spread,
            "size in spreads": self._size,
            "last period's consensus": self._gap(self._finals[:, 0]),
            "last year's consensus": self._gap(self._final_consensus(self._year_ago)),
        }

    def _revisions(self) -> Columns:
        consensus, key, moment = self._history.consensus, self._key, self._moment
        stated = self._history.stated_prior
        entry = stated.latest(key, moment + INSTANT)
        beside = stated.stamp_of(entry) == moment
        prior = consensus.before(key, moment + INSTANT - LOOKBACK_DAYS * DAY)
        first, now = consensus.span(key, moment)
        first = np.where(first < now, first, NONE)
        return {
            "revision": -self._gap(np.where(beside, pick(stated.value, entry), prior)),
            "last revision": -self._gap(consensus.before(key, moment)),
            "revision in a quarter": -self._gap(consensus.before(key, moment - 85 * DAY)),
            "revision from the first": -self._gap(pick(consensus.value, first)),
        }

    def _distances(self) -> Columns:
        past = self._past[:, :_PAST_ACTUALS]
        ago = (self._moment[:, None] - self._history.announced[past]) / DAY
        ago[past == NONE] = np.nan
        ahead = self._month[:, None] - self._past_month[:, :_PAST_ACTUALS]
        # A fiscal label does not say where the year ends, but the firm's past reports do.
        due = ahead * DAYS_IN_MONTH - ago
        return {
            "days to the period's end": days_to_end(self._month, self._moment),
            "days to the usual report": fading_median(due),
            "days since the last report": ago[:, 0],
            "months ahead": ahead[:, 0],
            "season": self._month % 12,
        }

    def _past_actuals(self) -> Columns:
        actuals = self._actuals
        usual = fading_median(actuals, 0.7)
        swing = fading_median(np.abs(actuals - usual[:, None]), _USUAL_DECAY) / self.spread
        return {
            "last actual": self._gap(actuals[:, 0]),
            "actual 2 back": self._gap(actuals[:, 1]),
            "mean of four actuals": self._gap(fading_mean(actuals[:, :4])),
            "median actual": self._gap(usual),
            "swing of actuals": swing,
            "pull of steady actuals": self._gap(usual).clip(-5, 5) / (1 + swing),
            "last change": (actuals[:, 0] - actuals[:, 1]) / self.spread,
        }

    def _seasonal_gaps(self) -> Columns:
        year_ago = self._actual(self._year_ago)
        growth = self._actuals[:, 0] - self._actual(self._a_year_before(self._past_month[:, 0], 4))
        return {
            "last year's actual": self._gap(year_ago),
            "last yearly change": growth / self.spread,
            "seasonal gap": self._gap(year_ago + growth),
        }

    def _own_model(self) -> Columns:
        model = self._history.model
        entry = model.latest(self._key, self._moment + INSTANT)
        return {
            "model gap": self._gap(pick(model.value, entry)),
            "model age": (self._moment - model.stamp_of(entry)) / DAY,
        }

    def _analysts(self) -> Columns:
        counts = self._history.analyst_counts
        return {
            "number of analysts": counts.analysts[self._entries],
            "spread of analysts": counts.stdev[self._entries] / self.spread,
        }

    def _spread(self) -> Floats:
        size, errors = np.abs(self.consensus), np.abs(self.errors)
        ceiling = 3 * fading_median(errors, _USUAL_DECAY) + 0.02 * size
        weights = fading_weights(errors, _USUAL_DECAY)
        seen = np.nansum(np.minimum(errors, ceiling[:, None]) * weights, axis=1)
        level = np.fmax(size, fading_mean(np.abs(self._finals), _USUAL_DECAY))
        # A firm with no record is taken to surprise by a tenth of its level.
        spread = (seen + 0.05 * level) / (weights.sum(axis=1) + 0.5) + 0.02 * size
        # After a share split or a slip of units, old errors dwarf today's numbers.
        lately = fading_median(np.column_stack([size, np.abs(self._finals[:, :2])]))
        spread = np.minimum(spread, 2 * np.fmax(size, lately))
        return np.where((spread > 1 / HUGE) & (spread < HUGE), spread, np.nan)

    def _consensus_at_this_distance(self) -> Floats:
        """Analysts err differently a year ahead and a day ahead, so like is held against like."""
        consensus = self._history.consensus
        # Half a month later, so that monthly snapshots find their counterpart.
        days = (self._month[:, None] - self._past_month - 0.5) * DAYS_IN_MONTH
        then = self._moment[:, None] - np.nan_to_num(days).astype(np.int64) * DAY
        first, stop = consensus.span(self._past, then)
        matched = pick(
            consensus.value, np.maximum(first, stop - 1).clip(max=len(consensus.value) - 1)
        )
        return np.where(np.isnan(self._finals), np.nan, matched)

    def _a_year_before(self, month: Floats, lag: int) -> Integers:
        """Where labels hold no date, periods are taken for quarters, and `lag` finds the key."""
        history = self._history
        dated = history.ending_in(history.series[self._key], month - 12, self._moment)
        return np.where(np.isnan(month), self._past[:, lag], dated)

    def _final_consensus(self, keys: Integers) -> Floats:
        return self._history.consensus.before(keys.T, self._moment).T

    def _actual(self, keys: Integers) -> Floats:
        return self._history.restated.before(keys.T, self._moment).T

    def _gap(self, values: Floats) -> Floats:
        return (values - self.consensus) / self.spread
