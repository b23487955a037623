"""What a new set is for (its period, horizon and kind of model), and the events that are so."""

import math
from dataclasses import replace

import numpy as np

from anchored.base.columns import Flags, Labels
from anchored.base.errors import ParameterError, listed
from anchored.base.wording import check_choice, counted, option
from anchored.research.fitting.shrinking import FEWEST_EVENTS
from anchored.research.fitting.training import on_another_basis
from anchored.research.history.events import Events
from anchored.research.history.units import check_units, describe_other_units, in_another_unit
from anchored.rule.sets.parameters import ParameterSet, metric_name
from anchored.rule.sets.scope import (
    HALF_YEARLY,
    LATER,
    NEXT,
    PERIODS,
    QUARTERLY,
    YEARLY,
    Scope,
    ScopeFacts,
)

FITTED_HORIZONS = (NEXT, LATER)
# Days before the announcement, spread over the time in which a period is not yet the next.
_LATER_LEADS = {YEARLY: (180, 360, 540, 720), HALF_YEARLY: (210, 390, 570)}
_LATER_QUARTER_LEADS = (120, 210, 300, 390)


def asked_scope(period: str | None, horizon: str | None, model_kind: str | None) -> Scope:
    for name, given, choices in (
        ("period", period, PERIODS),
        ("horizon", horizon, FITTED_HORIZONS),
    ):
        if given is not None:
            check_choice(name, given, choices, ParameterError)
    return Scope(period=period, horizon=horizon, model=model_kind and metric_name(model_kind))


def usual_leads(asked: Scope) -> tuple[float, ...]:
    if asked.horizon != LATER:
        return (0,)
    return _LATER_LEADS.get(asked.period or "", _LATER_QUARTER_LEADS)


def choose_events(
    window: Events, draft: ParameterSet, asked: Scope
) -> tuple[Events, Scope, list[str]]:
    """Of the events of a draft's metrics: those to fit on, their scope, and notes on the rest."""
    notes = []
    if (apart := on_another_basis(window, draft)).any():
        bases = window.keys.metric[apart].compact().texts
        notes.append(f"Left out as another basis, which needs a set of its own: {listed(bases)}.")
        window = window[~apart]
    facts = window.scope.take(window.has_consensus)
    scope = _scope_of(facts, asked)
    events = window.covered_by(replace(draft, scope=scope))
    inside = int(events.has_consensus.sum())
    if outside := int(window.has_consensus.sum()) - inside:
        notes.append(f"Left out as outside the scope ({scope}): {counted(outside, 'event')}.")
    if outside > inside / 10:
        notes.append(f"Your data has {_describe_scopes(facts)}.")
    check_units(events)
    slipped = in_another_unit(events)
    return events[~slipped], scope, notes + describe_other_units(events[slipped])


def _scope_of(facts: ScopeFacts, asked: Scope) -> Scope:
    """What was asked for. Failing that, quarters, and whatever most of the events are."""
    has_quarters = _is(facts.period, QUARTERLY).sum() >= FEWEST_EVENTS
    period = asked.period or (QUARTERLY if has_quarters else _commonest(facts.period))
    facts = facts.take(_is(facts.period, period))
    horizon = asked.horizon or _commonest(facts.horizon)
    facts = facts.take(_is(facts.horizon, horizon))
    furthest = np.fmax.reduce(facts.days_ahead, initial=0)
    return Scope(
        period=period,
        horizon=horizon if horizon in FITTED_HORIZONS else None,
        max_days_ahead=float(math.ceil(furthest)) if horizon == LATER and furthest else None,
        model=asked.model or _commonest(facts.model[facts.model.where(bool)]),
    )


def _describe_scopes(facts: ScopeFacts) -> str:
    found = {"period": facts.period, "horizon": facts.horizon, "model_kind": facts.model}
    return "; ".join(
        f"{option(name)} {listed(filter(None, labels.compact().texts))}"
        for name, labels in found.items()
    )


def _commonest(labels: Labels) -> str | None:
    return labels.texts[int(np.bincount(labels.codes).argmax())] or None if len(labels) else None


def _is(labels: Labels, text: str | None) -> Flags:
    return labels.where(lambda each: text in (None, each))
