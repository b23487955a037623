"""One set from events. A fit, its validation and every refit of a backtest come through here."""

from dataclasses import replace
from typing import NamedTuple

from anchored.base.columns import Flags
from anchored.research.fitting.coefficients import Fit, fit_events
from anchored.research.fitting.posterior import fit_posterior, starting_constants
from anchored.research.fitting.shrinking import shrink_toward
from anchored.research.history.events import Events
from anchored.research.history.pricing import is_per_share
from anchored.rule.sets.coverage import as_listed
from anchored.rule.sets.metric_names import usual_metric
from anchored.rule.sets.parameters import ParameterSet


class Trained(NamedTuple):
    parameters: ParameterSet
    fit: Fit


def on_another_basis(events: Events, draft: ParameterSet) -> Flags:
    """A set for EPS also serves GAAP EPS, but the two are beaten differently, so are never pooled.

    Of events that the draft covers, those whose basis it does not list, where it has others.
    """
    metric = events.keys.metric
    stated = metric.where(lambda name: bool(usual_metric(name).basis))
    borrowed = stated & as_listed(metric, [draft]).where(lambda name: not usual_metric(name).basis)
    return borrowed & (not borrowed.all())


def gated(events: Events, draft: ParameterSet) -> Events:
    """The events that pass the gate. Where none has a model, consensus alone has to pass it."""
    if not events.has_model:
        as_model = events.inputs._replace(model=events.inputs.consensus)
        events = replace(events, inputs=as_model)
    return events[events.estimate([draft]).eligible]


def train(events: Events, draft: ParameterSet, *, shrink: bool) -> Trained:
    """The draft, with numbers from events that it covers. Only `shrink` leans on its own."""
    passing = gated(events, draft)
    fit = shrink_toward(draft.coefficients, passing) if shrink else fit_events(passing)
    rule = replace(draft, coefficients=fit.coefficients)
    per_share = all(map(is_per_share, events.keys.metric.compact().texts))
    start = (draft.posterior if shrink else None) or starting_constants(per_share=per_share)
    return Trained(replace(rule, posterior=fit_posterior(events, rule, start)), fit)
