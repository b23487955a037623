"""The rival forecasts of each event, beside what was then reported."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, Moments
from anchored.research.history.events import Events
from anchored.rule.gate import Reason
from anchored.rule.posterior.update import posterior, prior_of
from anchored.rule.sets.parameters import ParameterSet
from anchored.rule.signals import relative_change

FORECASTS = ("anchored", "consensus", "customary_beat", "model", "posterior", "random_walk")


class Outcomes(NamedTuple):
    """One entry for each event and lead. What an event lacks is NaN."""

    # Positions among the panel's keys, subjects and metrics.
    key: Integers
    firm: Integers
    metric: Integers
    as_of: Moments
    announced: Moments
    reason: Integers
    actual: Floats
    expected_surprise: Floats
    anchored: Floats
    consensus: Floats
    customary_beat: Floats
    model: Floats
    posterior_surprise: Floats
    posterior_level: Floats
    surprise_low: Floats
    surprise_high: Floats
    level_low: Floats
    level_high: Floats
    beat_probability: Floats
    history_count: Floats
    random_walk: Floats
    price: Floats
    market_cap: Floats
    periods_per_year: Floats

    @classmethod
    def of(cls, events: Events, **forecasts: Any) -> "Outcomes":
        """What needs more than a publication's inputs is left empty."""
        later = ("random_walk", "price", "market_cap", "periods_per_year")
        return cls(
            key=events.key,
            firm=events.firm,
            metric=events.keys.metric.codes,
            announced=events.announced,
            actual=events.actual,
            **forecasts | dict.fromkeys(later, np.full(len(events), np.nan)),
        )

    @property
    def eligible(self) -> Flags:
        return np.asarray(self.reason == Reason.ELIGIBLE.value)

    @property
    def scored(self) -> Flags:
        """Those that pass the gate or, where no event has a model, that have a sound consensus."""
        if np.isnan(self.model).all():
            return self.measurable & ~np.isnan(self.customary_beat)
        return self.eligible

    @property
    def measurable(self) -> Flags:
        """Whether consensus' own error can be taken, whatever the gate said."""
        return np.asarray(np.isfinite(relative_change(self.actual, self.consensus)))

    def forecast(self, name: str) -> Floats:
        """The levels of one of FORECASTS."""
        return self.posterior_level if name == "posterior" else np.asarray(getattr(self, name))

    def take(self, rows: Integers | Flags) -> "Outcomes":
        if rows.dtype == np.bool_ and rows.all():
            return self
        picked = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        return Outcomes._make(np.asarray(values)[picked] for values in self)

    def split(self, labels: Integers | Floats) -> Iterator[tuple[float, "Outcomes"]]:
        """The outcomes under each label, in the labels' order. NaN is no label."""
        order = np.argsort(labels, kind="stable")[: np.count_nonzero(~np.isnan(labels))]
        distinct, starts = np.unique(labels[order], return_index=True)
        for label, rows in zip(distinct.tolist(), np.split(order, starts)[1:], strict=True):
            yield label, self.take(rows)


def outcomes_of(
    events: Events, sets: Sequence[ParameterSet], chosen: Integers | int = 0
) -> Outcomes:
    """What a publication would have said."""
    estimates = events.estimate(sets, chosen)
    # The beat needs no model, only a consensus that is sound.
    prior = prior_of(events.inputs, estimates, sets, chosen)
    return Outcomes.of(
        events,
        as_of=events.as_of,
        reason=estimates.reason,
        expected_surprise=estimates.expected_surprise,
        anchored=estimates.anchored_level,
        consensus=events.inputs.consensus,
        customary_beat=prior.consensus + np.abs(prior.consensus) * prior.customary_beat,
        model=events.inputs.model,
        **posterior(events.inputs, estimates, events.past, sets, chosen)._asdict(),
    )
