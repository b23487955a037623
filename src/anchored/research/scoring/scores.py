"""Every measure of every forecast, on one group of events."""

from dataclasses import dataclass

import numpy as np

from anchored.base.columns import Floats
from anchored.base.wording import counted
from anchored.research import measures
from anchored.research.history.events import count_firms, year_of
from anchored.research.scoring.outcomes import FORECASTS, Outcomes
from anchored.research.scoring.uncertainty import Uncertainty, score_uncertainty
from anchored.research.scoring.verdict import (
    JUDGED,
    Verdict,
    cautious_superiority,
    judge,
)

LARGE_SURPRISE = 0.02

# These add up a metric's own units, so they mean nothing across metrics.
_IN_UNITS = (measures.mean_abs_error, measures.median_abs_error, measures.wmape)
_PLAIN = (measures.mape, measures.mdape, measures.share_positive_errors)
_OVER_CONSENSUS = (measures.mean_abs_surprise_error, measures.median_abs_surprise_error)
_OVER_PRICE = (
    measures.mean_price_error,
    measures.median_price_error,
    measures.mean_abs_price_error,
    measures.median_abs_price_error,
)


@dataclass(frozen=True, repr=False)
class Score:
    # Of the forecast named by `judged`: the anchored estimate, wherever there is a model.
    verdict: Verdict
    judged: str
    events: int
    firms: int
    # The clusters of time behind the standard error of superiority.
    years_with_prices: int
    # By forecast, then by measure. A measure that cannot be taken is NaN.
    forecasts: dict[str, dict[str, float]]
    # None where the sets have no posterior.
    posterior_verdict: Verdict | None
    uncertainty: Uncertainty | None

    def __repr__(self) -> str:
        return self.verdict.text

    def has(self, forecast: str) -> bool:
        return bool(self.forecasts[forecast]["events"])


def score(outcomes: Outcomes, *, consensus_stands_in: bool = False) -> Score:
    """With `consensus_stands_in`, an event that lacks a forecast is scored as its consensus."""
    levels = {name: outcomes.forecast(name) for name in FORECASTS}
    present = [name for name in FORECASTS if not np.isnan(levels[name]).all()]
    for name in present if consensus_stands_in else ():
        levels[name] = np.where(np.isnan(levels[name]), outcomes.consensus, levels[name])

    has_price = outcomes.price > 0
    priced = outcomes.take(has_price)
    forecasts = {
        name: _accuracy(outcomes, each)
        | _direction(outcomes, each)
        | _against_price(priced, each[has_price])
        for name, each in levels.items()
    }
    judged = next((name for name in JUDGED if name in present), "anchored")
    return Score(
        verdict=judge(outcomes, levels, judged),
        judged=judged,
        events=len(outcomes.key),
        firms=count_firms(outcomes.firm),
        years_with_prices=len(np.unique(year_of(priced.as_of))),
        forecasts=forecasts,
        posterior_verdict=judge(outcomes, levels, "posterior") if "posterior" in present else None,
        uncertainty=score_uncertainty(outcomes),
    )


def score_twice(outcomes: Outcomes) -> tuple[Score, Score]:
    """On the events that are scored, and then on all the events of their metrics."""
    scored = outcomes.take(outcomes.scored)
    every = outcomes.take(outcomes.measurable & np.isin(outcomes.metric, scored.metric))
    return score(scored), score(every, consensus_stands_in=True)


def summarise(scored: Score, all_events: Score) -> list[str]:
    """A paragraph on each method: its verdict, and its cut with and without the refused events."""

    def cuts(name: str) -> str:
        cut, overall = (each.forecasts[name]["error_cut"] for each in (scored, all_events))
        if not np.isfinite(cut + overall):
            return ""
        if all_events.events <= scored.events:
            return f" The cut in error is {cut:z.1%}, with no event refused."
        which = "that the gate passed" if scored.has("anchored") else "with a sound consensus"
        return (
            f" The cut in error is {cut:z.1%} on the {counted(scored.events, 'event')} {which}, "
            f"and {overall:z.1%} over all {all_events.events:,}, the refused included."
        )

    paragraphs = [scored.verdict.text + cuts(scored.judged)]
    if (verdict := scored.posterior_verdict) and (found := scored.uncertainty):
        if scored.judged != "posterior":
            opening = verdict.finding if verdict.gain_over else "The posterior is scored too."
            paragraphs.append(opening + cuts("posterior"))
        paragraphs[-1] += f" Its 80% range held {found.coverage:.1%} of the actuals."
    return paragraphs


def _accuracy(outcomes: Outcomes, forecast: Floats) -> dict[str, float]:
    actual, consensus = outcomes.actual, outcomes.consensus
    one_metric = bool((outcomes.metric == outcomes.metric[:1]).all())
    relative = {each.__name__: each(actual, forecast, consensus) for each in _OVER_CONSENSUS}
    return {
        "events": int(np.count_nonzero(~np.isnan(forecast))),
        **relative,
        "error_cut": measures.error_cut(actual, forecast, consensus),
        **{each.__name__: each(actual, forecast) if one_metric else np.nan for each in _IN_UNITS},
        **{each.__name__: each(actual, forecast) for each in _PLAIN},
    }


def _direction(outcomes: Outcomes, forecast: Floats) -> dict[str, float]:
    actual, consensus = outcomes.actual, outcomes.consensus
    found: dict[str, float] = {}
    for prefix, at_least in (("", 0.0), ("large_", LARGE_SURPRISE)):
        found[f"{prefix}calls"] = int(measures.calls(actual, forecast, consensus, at_least).sum())
        for rate in (measures.hit_rate, measures.always_beat_hit_rate):
            found[prefix + rate.__name__] = rate(actual, forecast, consensus, at_least)
    return found


def _against_price(priced: Outcomes, forecast: Floats) -> dict[str, float]:
    superiority = cautious_superiority(
        priced.actual,
        forecast,
        priced.consensus,
        priced.price,
        firm=priced.firm,
        year=year_of(priced.as_of),
        periods_per_year=priced.periods_per_year,
    )
    return {
        "priced_events": int(np.count_nonzero(~np.isnan(forecast))),
        **{each.__name__: each(priced.actual, forecast, priced.price) for each in _OVER_PRICE},
        "superiority": superiority.value,
        "superiority_standard_error": superiority.standard_error,
    }
