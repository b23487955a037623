"""What the direct forecast knows: a firm's own actuals, and no consensus.

It learns the error of a first guess, the median of five simple rules. Amounts are gaps to that
guess, measured in spreads, so that what is learnt from one firm carries over to another.
"""

import numpy as np

from anchored.base.columns import NOT_A_TIME, Flags, Floats
from anchored.panel.known.timeline import NONE, pick
from anchored.research.forecast.history import History
from anchored.research.forecast.learned.averages import fading_mean, fading_median
from anchored.research.forecast.learned.examples import (
    AUDIT_CHANGE,
    PRICE_FAMILY,
    WIDEST_ERROR,
    Baseline,
    Examples,
    KnownFacts,
    audit_change,
    feature_matrix,
)
from anchored.research.forecast.learned.features import (
    HUGE,
    Columns,
    Features,
    in_families,
    in_whole_cents,
)
from anchored.research.forecast.method import AUDITED, Request
from anchored.research.forecast.occasions import Occasions
from anchored.research.forecast.seasonal import seasonal_walk

FIRST_GUESS = Baseline(
    name="the first guess",
    line_inputs={
        "guess": 10,
        "actual 1 back": 3,
        "actual 2 back": 3,
        "median actual": 3,
        "this season 1 back": 3,
        "this season 2 back": 3,
        "walk by the median change": 3,
        "last actual moved by the season": 3,
        "last actual if steady": 3,
        "walk if seasonal": 3,
        "median yearly change": 2,
        AUDIT_CHANGE.feature: 10,
    },
    level="the mean size of the firm's last four actuals",
    training_rows="one for each report, as things stood on the day after the report before it",
    needs="a year of earlier actuals",
)
_PERIODS, _YEARS = 8, 3
_DECAY = 0.75
_END_OF_TIME = np.datetime64("9999", "us")


def direct_examples(request: Request, at: Occasions, trains: Flags) -> Examples:
    """One for each occasion. Those that `trains` marks are learnt from, once they have reported."""
    history = request.history
    firm = history.firm[at.latest]
    facts = KnownFacts(request.facts, firm, at.moment)
    # The key whose actual is the answer, however late it came out.
    answer = history.ending_in(at.series, at.month, np.full(len(firm), _END_OF_TIME))
    answer[~trains] = NONE
    with np.errstate(all="ignore"):
        view = _OwnActuals(history, at)
        columns = view.features() | facts.features()
        if "price" in facts.names:
            columns |= in_families({PRICE_FAMILY: _price_features(facts, view.guess)})
        if request.target == AUDITED:
            columns[AUDIT_CHANGE] = audit_change(history, at.series, at.moment) / view.spread
        widest = WIDEST_ERROR * view.size
        error = np.clip(pick(request.answers.value, answer) - view.guess, -widest, widest)
    return Examples(
        baseline=FIRST_GUESS,
        names=tuple(columns),
        features=feature_matrix(columns),
        key=at.latest,
        firm=firm,
        stamp=at.moment,
        base=view.guess,
        spread=view.spread,
        level=view.size,
        price=facts.usable_price(),
        in_cents=in_whole_cents(view.actuals),
        error=error,
        announced=np.append(request.answers.known, NOT_A_TIME)[answer],
        final=answer != NONE,
    )


class _OwnActuals:
    """Each matrix has a row for each occasion, and the latest period first."""

    def __init__(self, history: History, at: Occasions) -> None:
        def actuals(months_back: Floats) -> Floats:
            month = at.month[:, None] - months_back
            return history.actual_in(at.series[:, None], month, at.moment[:, None])

        self._at = at
        step = (at.month - at.latest_month)[:, None]
        back = step * np.arange(1, _PERIODS + 1)
        years = 12 * np.arange(1, _YEARS + 1, dtype=np.float64)
        self.actuals = actuals(back)
        self.changes = self.actuals - actuals(back + 12)
        self._steps = self.actuals - actuals(back + step)
        self._season = actuals(years)
        self._into_season = self._season - actuals(years + step)
        self._walk = seasonal_walk(history, at)
        self.size = history.usual_size(at.series, at.moment)

        # How far off "as last time", "as last year" and the walk have usually been.
        step_miss = fading_mean(np.abs(self._steps), _DECAY)
        year_miss = fading_mean(np.abs(self.changes), _DECAY)
        walk_miss = fading_mean(np.abs(np.diff(self.changes)), _DECAY)
        # From 0, where the last period has been the better guide, to 1, where last year has.
        self._seasonality = np.nan_to_num(step_miss / (step_miss + year_miss), nan=0.5)
        spread = 0.5 * np.fmin.reduce([step_miss, year_miss, walk_miss]) + 0.1 * self.size
        is_sound = (self.size > 1 / HUGE) & (spread < HUGE)
        self.spread: Floats = np.where(is_sound, spread, np.nan)

        self._by_median_change = self._season[:, 0] + fading_median(self.changes[:, :4], _DECAY)
        self._by_season = self.actuals[:, 0] + fading_median(self._into_season)
        guesses = [
            self.actuals[:, 0],
            self._season[:, 0],
            fading_median(self.actuals[:, :4], _DECAY),
            self._by_median_change,
            self._by_season,
        ]
        self.guess = fading_median(np.column_stack(guesses))

    def features(self) -> Features:
        families = {
            "recent actuals": self._recent(),
            "same season": self._seasons(),
            "yearly changes": self._yearly_changes(),
            "steadiness": self._steadiness(),
        }
        return in_families(families)

    def _recent(self) -> Columns:
        actuals = self.actuals
        return {
            "guess": self.guess / self.spread,
            "guess over size": self.guess / self.size,
            **{f"actual {lag + 1} back": self._gap(actuals[:, lag]) for lag in range(3)},
            "median actual": self._gap(fading_median(actuals, _DECAY)),
            "mean of four actuals": self._gap(fading_mean(actuals[:, :4])),
            "best of four actuals": self._gap(np.fmax.reduce(actuals[:, :4], axis=1)),
            "worst of four actuals": self._gap(np.fmin.reduce(actuals[:, :4], axis=1)),
            "last actual if steady": self._gap(actuals[:, 0]) * (1 - self._seasonality),
            "last step": self._steps[:, 0] / self.spread,
        }

    def _seasons(self) -> Columns:
        return {
            **{f"this season {n + 1} back": self._gap(self._season[:, n]) for n in range(_YEARS)},
            **{f"its step {n + 1} back": self._into_season[:, n] / self.spread for n in range(2)},
            "last actual moved by the season": self._gap(self._by_season),
            "walk by the median change": self._gap(self._by_median_change),
            "walk if seasonal": self._gap(self._by_median_change) * self._seasonality,
            "seasonal walk": self._gap(self._walk),
            "season": self._at.month % 12,
        }

    def _yearly_changes(self) -> Columns:
        changes = self.changes / self.spread[:, None]
        return {
            **{f"yearly change {lag + 1} back": changes[:, lag] for lag in range(4)},
            "median yearly change": fading_median(changes, _DECAY),
            "rises less falls": fading_mean(np.sign(changes), _DECAY, 0.5),
        }

    def _steadiness(self) -> Columns:
        return {
            "size": self.size,
            "size in spreads": self.size / self.spread,
            "seasonality": self._seasonality,
            "losses": fading_mean(np.heaviside(-self.actuals, 0), _DECAY),
            "periods on record": np.isfinite(self.actuals).sum(axis=1).astype(np.float64),
        }

    def _gap(self, values: Floats) -> Floats:
        return (values - self.guess) / self.spread


def _price_features(facts: KnownFacts, guess: Floats) -> Columns:
    price = facts.value("price")
    return {
        "guess over price": guess / price,
        "price change in a quarter": price / facts.value("price", days_ago=85),
        "price change in a year": price / facts.value("price", days_ago=360),
    }
