"""A history in, and the superiority of every specification out."""

import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from anchored.base import progress
from anchored.base.columns import Floats
from anchored.base.errors import PanelError
from anchored.base.wording import check_choice, counted, option
from anchored.panel.known.as_of import When
from anchored.panel.read import PanelSource
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.compare.grid import (
    FURTHER_CHOICES,
    Specification,
    grid_forecasts,
    specifications,
)
from anchored.research.forecast.compare.sample import Sample, sample_of
from anchored.research.forecast.learned.trees import MIN_TRAINING_KEYS, single_threaded_library
from anchored.research.forecast.method import Request
from anchored.research.forecast.run import request_of
from anchored.research.history.events import year_of
from anchored.research.history.facts import FactsSource
from anchored.research.history.pricing import MAX_PRICE_AGE_DAYS, is_per_share
from anchored.research.scoring.verdict import MIN_JUDGED, cautious_superiority
from anchored.rule.sets.parameters import metric_name

if TYPE_CHECKING:
    import pandas as pd


class Result(NamedTuple):
    specification: Specification
    # In points. Above 0, it is more accurate than consensus.
    superiority: float
    standard_error: float


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    results: list[Result]
    request: Request
    metric: str
    by_price: bool
    # The rows that were scored, and a column of forecasts for each result.
    scored: Sample
    forecasts: Floats

    def __repr__(self) -> str:
        return textwrap.fill(self.summary, 100)

    @property
    def summary(self) -> str:
        losers = sum(each.superiority < 0 for each in self.results)
        best = max(self.results, key=lambda each: each.superiority)
        choice = best.specification
        further = [
            f", {name} {value}" for name, value in choice._asdict().items() if name in self.varied
        ]
        return (
            f"Of {len(self.results)} specifications, {counted(losers, 'loses', 'lose')} to "
            f"consensus. The best ({choice.learner}, {choice.loss} loss, {choice.approach}"
            f"{''.join(further)}) has a superiority of {best.superiority:z.3f} points, with a "
            f"standard error of {best.standard_error:.3f}. It was picked in hindsight, which "
            "flatters it."
        )

    @property
    def varied(self) -> list[str]:
        grid = [each.specification for each in self.results]
        return [name for name in FURTHER_CHOICES if len({getattr(x, name) for x in grid}) > 1]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each specification."""
        import pandas as pd

        return pd.DataFrame(
            each.specification._asdict()
            | {"superiority": each.superiority, "standard_error": each.standard_error}
            for each in self.results
        )

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it as a workbook."""
        from anchored.research.forecast.compare.report import write_comparison

        write_comparison(self, path, overwrite=overwrite)


def compare_forecasts(
    panel: PanelSource,
    start: When,
    *,
    facts: "FactsSource | None" = None,
    on: str | None = None,
    vary: str | Sequence[str] = (),
    seed: int = 0,
    **reading: Any,
) -> Comparison:
    """Score each specification against consensus, on forecasts stamped from the day `start` on.

    `on` names the metric, by default the one with the most consensus. `vary` adds any of
    "window", "refit" and "validation" to the choices of loss, learner and approach. Further
    arguments are those of `read_panel`.
    """
    vary = vary.split(",") if isinstance(vary, str) else vary
    for name in vary:
        check_choice("vary", name, FURTHER_CHOICES)
    request = request_of(panel, start, facts, seed, **reading)
    metric = _metric(request, on)
    name = request.panel.keys.metric.texts[metric]
    by_price = is_per_share(name) and request.facts is not None and "price" in request.facts.names
    progress.report(f"Reading the history of {name or 'your data'}")
    sample = sample_of(request, metric, by_price=by_price)
    _check_size(sample, request.start, by_price=by_price)

    grid, is_scored = specifications(vary), sample.stamp >= request.start
    with single_threaded_library():
        forecasts = grid_forecasts(sample, request.start, grid, seed)[is_scored]
    scored = sample.take(is_scored)
    results = [
        _result(each, scored, column) for each, column in zip(grid, forecasts.T, strict=True)
    ]
    return Comparison(results, request, name, by_price, scored, forecasts)


def _metric(request: Request, on: str | None) -> int:
    metrics = request.panel.keys.metric
    if not len(request.history.consensus.group):
        raise PanelError("There is nothing to compare with: your data holds no dated consensus.")
    if on is None:
        return int(np.bincount(metrics.codes[request.history.consensus.group]).argmax())
    check_choice("on", metric_name(on), metrics.texts)
    return list(metrics.texts).index(metric_name(on))


def _check_size(sample: Sample, start: np.datetime64, *, by_price: bool) -> None:
    before, after = (
        len(np.unique(sample.key[rows]))
        for rows in (sample.announced < start, sample.stamp >= start)
    )
    if before < MIN_TRAINING_KEYS or after < MIN_JUDGED:
        price = f", and a price from the last {MAX_PRICE_AGE_DAYS} days" if by_price else ""
        raise PanelError(
            f"There is too little history to compare. It takes {MIN_TRAINING_KEYS} reports before "
            f"{day_text(start)} and {MIN_JUDGED} after, and there are {before:,} and {after:,}. "
            f"Each needs a consensus and an earlier actual, with dates{price}. Choose another "
            f"{option('start')}, or bring more history."
        )


def _result(choice: Specification, scored: Sample, forecast: Floats) -> Result:
    found = cautious_superiority(
        scored.actual, forecast, scored.consensus, 1, firm=scored.firm, year=year_of(scored.stamp)
    )
    return Result(choice, found.value, found.standard_error)
