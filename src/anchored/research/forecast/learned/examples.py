"""One metric's consensus observations as a matrix to learn from and to forecast."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from anchored.base.columns import DAY, Flags, Floats, Integers, Moments
from anchored.panel.known.timeline import INSTANT, NONE, pick
from anchored.research.forecast.history import History
from anchored.research.forecast.learned.averages import fading_mean
from anchored.research.forecast.learned.features import (
    HUGE,
    Columns,
    FeatureName,
    Features,
    FirmView,
    in_families,
    tamed,
)
from anchored.research.forecast.method import AUDITED, Request
from anchored.research.history.facts import Facts
from anchored.research.history.pricing import MAX_AGE_DAYS

# A key that is observed daily says little more than one that is observed a few times.
TRAINING_ROWS_PER_KEY = 4
# In levels. Absolute loss asks only on which side an outlier lies.
WIDEST_ERROR = 100
AUDIT_CHANGE = FeatureName("past audits", "mean change on audit")
PRICE_FAMILY = "fact: price"
_PAST_AUDITS = 12
_BLOCK_ROWS = 50_000


class Baseline(NamedTuple):
    """The forecast whose error is learnt."""

    name: str
    # Trees follow a straight line poorly, so they start from one. These are its inputs, and the
    # spreads at which each is cut.
    line_inputs: Mapping[str, float]
    # In words, for the model card and for messages.
    level: str
    training_rows: str
    needs: str


CONSENSUS = Baseline(
    name="consensus",
    line_inputs={
        "size in spreads": 50,
        "mean surprise": 2,
        "median surprise": 3,
        "recent mean surprise": 2,
        "beats less misses": 1,
        "surprise in this season": 2,
        "median actual": 3,
        "model gap": 5,
        "revision": 3,
        "unusual surprises in 30 days": 2,
        AUDIT_CHANGE.feature: 10,
    },
    level="the size of consensus, or over the firm's usual surprise where that is larger",
    training_rows=f"each report's last consensus, and up to {TRAINING_ROWS_PER_KEY} earlier ones",
    needs="a consensus",
)


@dataclass(frozen=True, eq=False)
class Examples:
    """One row a forecast. `error` and `announced` are the answers, and never features."""

    baseline: Baseline
    names: tuple[FeatureName, ...]
    features: Floats
    # A key of the panel with the row's subject and metric.
    key: Integers
    firm: Integers
    stamp: Moments
    # The baseline's forecast, the usual size of its error, and what an error is judged against.
    base: Floats
    spread: Floats
    level: Floats
    price: Floats
    in_cents: Flags
    # NaN for a row that is not to be trained on.
    error: Floats
    announced: Moments
    # Whether it is the last row before its report.
    final: Flags

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, rows: Integers | Flags) -> Self:
        columns = {
            name: values[rows]
            for name, values in vars(self).items()
            if name not in ("baseline", "names")
        }
        return replace(self, **columns)


class KnownFacts(NamedTuple):
    """The facts, if any were given, as each of some forecasts knows them."""

    facts: Facts | None
    firm: Integers
    moment: Moments

    @property
    def names(self) -> tuple[str, ...]:
        return self.facts.names if self.facts else ()

    def value(self, name: str, days_ago: Integers | int = 0) -> Floats:
        if self.facts is None:
            return np.full(len(self.firm), np.nan)
        # A forecast is first read after its timestamp, so it knows a fact with that very one.
        moment = self.moment - days_ago * DAY + INSTANT
        return self.facts.before(name, self.firm, moment, MAX_AGE_DAYS)

    def usable_price(self) -> Floats:
        price = self.value("price")
        return np.where(price > 1 / HUGE, price, np.nan)

    def features(self) -> Features:
        return {
            FeatureName(f"fact: {name}", f"fact: {name}"): self.value(name) for name in self.names
        }


def examples_of(request: Request, entries: Integers) -> Examples:
    """Of some whole keys' entries, those from the start on and a few of each key's to train on."""
    history = request.history
    key, stamp = history.consensus.group[entries], history.consensus.stamp[entries]
    kept, final = thinned(key, history.announced[key])
    wanted = kept | (stamp >= request.start)
    entries, key, stamp = entries[wanted], key[wanted], stamp[wanted]
    firm, announced = history.firm[key], history.announced[key]
    consensus, facts = history.consensus.value[entries], KnownFacts(request.facts, firm, stamp)

    with np.errstate(all="ignore"):
        columns, spread, in_cents = _firm_features(history, entries)
        # The spread stands in where consensus is too near zero to measure by.
        level = np.fmax(np.abs(consensus), spread)
        widest = WIDEST_ERROR * level
        first_error = np.clip(history.actual[key] - consensus, -widest, widest)
        surprise = np.where(final[wanted], tamed(first_error / spread), np.nan)
        unusual = surprise - 0.7 * columns[FeatureName("past surprises", "mean surprise")]
        across_firms = {
            f"{name} in {days} days": _recent_mean(values, announced, stamp, days)
            for days in (30, 91)
            for name, values in (("surprises", surprise), ("unusual surprises", unusual))
        }
        columns |= in_families({"recent surprises across firms": across_firms})
        columns |= facts.features()
        if "price" in facts.names:
            columns |= in_families({PRICE_FAMILY: _price_features(facts, columns)})
        if request.target == AUDITED:
            columns[AUDIT_CHANGE] = audit_change(history, history.series[key], stamp) / spread
        error = np.clip(request.answers.value[key] - consensus, -widest, widest)
    return Examples(
        baseline=CONSENSUS,
        names=tuple(columns),
        features=feature_matrix(columns),
        key=key,
        firm=firm,
        stamp=stamp,
        base=consensus,
        spread=spread,
        level=level,
        price=facts.usable_price(),
        in_cents=in_cents,
        error=np.where(kept[wanted], error, np.nan),
        announced=request.answers.known[key],
        final=final[wanted],
    )


def feature_matrix(columns: Features) -> Floats:
    features = np.column_stack(list(columns.values()))
    features[~(np.abs(features) < HUGE)] = np.nan
    return features


def audit_change(history: History, series: Integers, moment: Moments) -> Floats:
    """What audits have usually added to the firm's first reports, in the metric's own units."""
    past = history.past(series, moment, _PAST_AUDITS)
    past = np.where(history.audited.known[past] < moment[:, None], past, NONE)
    return fading_mean(pick(history.audited.value - history.actual, past), 0.85, doubt=0.5)


def thinned(key: Integers, announced: Moments) -> tuple[Flags, Flags]:
    """A reported key's last row and a few evenly spaced ones, and then the last row alone."""
    stop = key.searchsorted(key, side="right")
    from_last = stop - 1 - np.arange(len(key))
    stride = -((key.searchsorted(key) - stop) // TRAINING_ROWS_PER_KEY)
    # The day of the announcement shifts the pattern, so that all keys together cover every horizon.
    shift = announced.astype("datetime64[D]").view(np.int64) % stride
    reported = ~np.isnat(announced)
    final = reported & (from_last == 0)
    return final | reported & (from_last % stride == shift), final


def _firm_features(history: History, entries: Integers) -> tuple[Features, Floats, Flags]:
    columns: dict[FeatureName, list[Floats]] = {}
    spreads, in_cents = [], []
    for block in np.array_split(entries, len(entries) // _BLOCK_ROWS + 1):
        view = FirmView(history, block)
        spreads.append(view.spread)
        in_cents.append(view.in_cents)
        for name, values in view.features().items():
            columns.setdefault(name, []).append(values.copy())  # A view would pin its matrix.
    whole = {name: np.concatenate(columns.pop(name)) for name in list(columns)}
    return whole, np.concatenate(spreads), np.concatenate(in_cents)


def _recent_mean(values: Floats, announced: Moments, moment: Moments, days: int) -> Floats:
    """The mean of the values announced in the days before each moment. A few count for little."""
    rows = np.flatnonzero(np.isfinite(values))
    rows = rows[np.argsort(announced[rows], kind="stable")]
    totals = np.append(0, values[rows].cumsum())
    start, stop = announced[rows].searchsorted([moment - days * DAY, moment])
    return np.asarray((totals[stop] - totals[start]) / (stop - start + 30))


def _price_features(facts: KnownFacts, known: Features) -> Columns:
    by_feature = {name.feature: values for name, values in known.items()}
    price = facts.value("price")
    days_since_report = np.nan_to_num(by_feature["days since the last report"]).astype(int)
    at_last_report = facts.value("price", days_since_report)
    last_error = by_feature["last final surprise"] * by_feature["spread"]
    return {
        "consensus over price": by_feature["consensus"] / price,
        "spread over price": by_feature["spread"] / price,
        "last error over price": last_error / at_last_report,
        "price change in a month": price / facts.value("price", days_ago=30),
        "price change since the last report": price / at_last_report,
    }
