"""A panel, facts and returns in; the market's weight on consensus, and the drift, out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anchored.base import progress
from anchored.base.columns import Flags, Floats
from anchored.base.errors import AnchoredError, PanelError, listed, quoted
from anchored.base.wording import option
from anchored.panel.model import Panel
from anchored.panel.read import PanelSource, read_with_options
from anchored.panel.sources.opening import TableSource
from anchored.research.history.events import Events, quarter_of, read_events
from anchored.research.history.facts import Facts, FactsSource, read_facts
from anchored.research.history.pricing import MAX_AGE_DAYS, MAX_PRICE_AGE_DAYS, is_per_share
from anchored.research.history.series import periods_per_year
from anchored.research.history.units import check_units, in_another_unit
from anchored.research.history.unusable import sift
from anchored.research.market.announcements import Announcements, by_group, ranks_of
from anchored.research.market.daily import read_daily
from anchored.research.market.drift import drift_test
from anchored.research.market.result import MarketTest
from anchored.research.market.returns import read_returns
from anchored.research.market.weights import MIN_TESTED, Weights, interact, weights_of
from anchored.research.scoring.walk_forward import frozen
from anchored.rule.sets.catalog import SetNames, choose_sets
from anchored.rule.sets.parameters import ParameterSet, metric_name
from anchored.rule.summary import describe_refusals

DEFAULT_TRIM = 0.01
MAX_TRIM = 0.1


def market_test(
    panel: PanelSource,
    facts: FactsSource,
    returns: "TableSource | None" = None,
    params: SetNames = None,
    *,
    daily: "TableSource | None" = None,
    price_limit: float | None = None,
    on: str | None = None,
    by: str | Sequence[str] | None = None,
    trim: float = DEFAULT_TRIM,
    lead_days: float = 0,
    **reading: Any,
) -> MarketTest:
    """Weigh consensus against the panel's model or, given `params`, against the anchored level.

    `daily` returns add the drift test, and give the announcement returns unless `returns` does.
    `on` is the metric to test. `trim` is the share cut from each tail in each quarter. `by` names
    the facts to group by, by default market value. Further arguments are those of `read_panel`, and
    hold for the facts and the returns too.
    """
    _check_options(returns, daily, price_limit, trim)
    if np.ndim(lead_days):
        raise AnchoredError("The market test takes one lead, as each return may count only once.")
    sets = choose_sets(params) if params else ()
    whole, options = read_with_options(panel, **reading)
    tested, known = _choose_metric(whole, on), read_facts(facts, whole, options)
    deflator = _fact(known, "price" if is_per_share(tested) else "market_cap")
    chosen = [by] if isinstance(by, str) else by or {"market_cap"} & set(known.names)
    groupings = [_fact(known, name) for name in chosen]

    progress.report("Reading each forecast as it stood before its actual")
    events = read_events(whole, lead_days, sets)
    events = events[events.keys.metric.codes == whole.keys.metric.texts.index(tested)]
    origins, days = [*whole.origins, known.origin], None
    if daily is not None:
        progress.report("Reading the daily returns")
        series = read_daily(daily, whole, known, price_limit, options)
        days = series.around(events.firm, events.announced)
        origins.append(series.origin)
        stock_return = days.announcement_return
    if returns is not None:
        given = read_returns(returns, whole, options)
        origins.append(given.origin)
        stock_return = given.of_key[events.key]

    size = known.before(deflator, events.firm, events.as_of, MAX_PRICE_AGE_DAYS)
    forecast, causes = _forecast(events, sets)
    everything = _sample(events, forecast, size, stock_return)
    surprises = [everything.consensus_surprise, everything.forecast_surprise]
    # The drift test needs only a gap. It must not choose its events by how their returns came out.
    has_gap = ~np.any(list(causes.values()), axis=0) & (size > 0) & _in_range(surprises)
    causes["no_return"] = np.isnan(stock_return)
    causes[f"no_recent_{deflator}"] = ~(size > 0)
    causes["overflow"] = ~_in_range([stock_return, *surprises])
    usable, counts = sift(np.ones(len(events), np.bool_), causes)
    left_out = {cause: count for cause, count in counts.items() if count}
    if usable.sum() < MIN_TESTED:
        raise PanelError(
            f"The market test needs {MIN_TESTED} events, and {usable.sum():,} of {len(events):,} "
            f"reported periods can be used. Left out: {describe_refusals(left_out) or 'none'}."
        )

    progress.report(f"Regressing the returns of {usable.sum():,} announcements")
    sample = everything.take(usable)
    kept, calibrating = sample.kept_for_returns(trim), sample.kept_for_calibration(trim)
    values = {
        name: known.before(name, events.firm, events.as_of, MAX_AGE_DAYS) for name in groupings
    }

    def trimmed(rows: Flags | bool = True) -> Weights:
        return weights_of(sample.take(rows & kept), sample.take(rows & calibrating))

    return MarketTest(
        metric=tested,
        forecast="anchored" if sets else "model",
        sets={each.version: each.sha256 for each in sets},
        deflator=deflator,
        trim=trim,
        lead_days=lead_days,
        left_out=left_out | {"trimmed": int((~kept).sum())},
        overall=trimmed(),
        untrimmed=weights_of(sample, sample),
        by=by_group(values, usable, everything.quarter, trimmed),
        interactions={
            name: interact(sample.take(kept), ranks[kept])
            for name, each in values.items()
            if (ranks := ranks_of(each[usable], sample.quarter)) is not None
        },
        returns_from="daily" if returns is None else "returns",
        drift=None if days is None else drift_test(days, everything, has_gap, values),
        origins=origins,
    )


def _check_options(returns: object, daily: object, price_limit: float | None, trim: float) -> None:
    if not 0 <= trim <= MAX_TRIM:
        raise AnchoredError(f"The trim is a share from 0 to {MAX_TRIM}, not {trim:g}.")
    if returns is None and daily is None:
        raise AnchoredError(
            f"The market test needs returns. Give each announcement's with {option('returns')}, "
            f"or each trading day's with {option('daily')}."
        )
    if price_limit is not None and daily is None:
        raise AnchoredError(f"A price limit needs daily returns. Give {option('daily')}.")
    if price_limit is not None and not 0 < price_limit < 1:
        raise AnchoredError(f"The price limit is a share, such as 0.07, not {price_limit:g}.")


def _choose_metric(panel: Panel, given: str | None) -> str:
    """One metric, as an announcement has one return."""
    metrics = panel.keys.metric.texts
    chosen = metric_name(given) if given else metrics[0] if len(metrics) == 1 else "eps"
    if chosen not in metrics:
        raise PanelError(
            f"Your files have no metric {quoted(chosen)}. Choose from {listed(metrics)} "
            f"with {option('on')}."
        )
    return chosen


def _fact(facts: Facts, written: str) -> str:
    name = "_".join(written.lower().split())
    if name == "size" and name not in facts.names:
        name = "market_cap"
    if name not in facts.names:
        raise PanelError(
            f"{facts.origin} has no column of numbers named {quoted(name)}. "
            f"It has {listed(facts.names)}."
        )
    return name


def _forecast(events: Events, sets: Sequence[ParameterSet]) -> tuple[Floats, dict[str, Flags]]:
    """The forecast to test, and the causes for which an event has none that can be."""
    other_unit, inputs = in_another_unit(events), events.inputs
    check_units(events)
    if sets:
        plan = frozen(events, sets)
        forecast = events.estimate(plan.sets, plan.chosen).anchored_level
        causes = {"in_training_window": plan.training, "refused": np.isnan(forecast)}
    else:
        forecast, conflict = inputs.model, inputs.model_conflict | inputs.consensus_conflict
        causes = {
            "missing_input": np.isnan(inputs.model) | np.isnan(inputs.consensus),
            "conflicting_input": np.isnan(events.actual) | conflict,
        }
    return forecast, causes | {"in_another_unit": other_unit}


def _in_range(columns: list[Floats]) -> Flags:
    return np.asarray(np.abs(columns).max(axis=0) < 1e100)


def _sample(events: Events, forecast: Floats, size: Floats, stock_return: Floats) -> Announcements:
    with np.errstate(all="ignore"):
        scale = periods_per_year(events) / size
        return Announcements(
            stock_return=stock_return,
            consensus_surprise=(events.actual - events.inputs.consensus) * scale,
            forecast_surprise=(events.actual - forecast) * scale,
            gap=(forecast - events.inputs.consensus) * scale,
            firm=events.firm,
            quarter=quarter_of(events.announced),
        )
