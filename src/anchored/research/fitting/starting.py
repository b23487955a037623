"""The default set from which a fit takes its limits and, for a small sample, its first numbers."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from anchored.base.columns import Labels
from anchored.research.fitting.coefficients import MIN_EVENTS, MIN_FIRMS
from anchored.research.history.events import Events
from anchored.rule.sets.catalog import choose_sets
from anchored.rule.sets.coverage import set_for_metric, set_of_each
from anchored.rule.sets.parameters import NO_SET, Coefficients, ParameterSet, metric_name


def default_for(events: Events, covers: Sequence[str] | None) -> ParameterSet:
    """The first default set for any of the metrics."""
    defaults = choose_sets()
    metrics = Labels.of(map(metric_name, covers)) if covers else events.keys.metric
    chosen = set_for_metric(metrics, defaults)
    return defaults[min(np.unique(chosen[chosen != NO_SET]).tolist(), default=0)]


def default_start(events: Events, for_metric: ParameterSet) -> ParameterSet:
    """The default set that covers most events. Where none does, the start is consensus itself."""
    defaults = choose_sets()
    with_model = events[~np.isnan(events.inputs.model)] if events.has_model else events
    positions, counts = np.unique(set_of_each(with_model.scope, defaults), return_counts=True)
    if len(positions) and (commonest := int(positions[counts.argmax()])) != NO_SET:
        return defaults[commonest]
    zeros = Coefficients(customary_beat=0.0, gap_weight=0.0, revision_weight=0.0)
    return replace(for_metric, coefficients=zeros, posterior=None, fitted_through=date.min)


def describe_start(start: ParameterSet, last_day: date) -> list[str]:
    name = start.version if any(start.coefficients) else "consensus itself"
    sentences = [
        f"With fewer than {MIN_EVENTS} events or {MIN_FIRMS} firms, the fit starts from {name}, "
        "and moves only as far as your evidence warrants."
    ]
    if start.fitted_through > last_day:
        sentences.append(
            f"{start.version} was fitted through {start.fitted_through}, so the new set too can "
            "be used only after that day."
        )
    return sentences
