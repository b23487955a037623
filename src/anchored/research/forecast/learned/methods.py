"""The two methods that train trees: one corrects consensus, and one needs none."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from anchored.base import progress
from anchored.base.errors import PanelError
from anchored.panel.model import Source
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.learned.actuals import FIRST_GUESS, direct_examples
from anchored.research.forecast.learned.card import specification
from anchored.research.forecast.learned.correction import CannotLearnError, learn
from anchored.research.forecast.learned.examples import CONSENSUS, Baseline, examples_of
from anchored.research.forecast.learned.trees import single_threaded_library
from anchored.research.forecast.method import Made, Request
from anchored.research.forecast.model_rows import ModelRows
from anchored.research.forecast.occasions import (
    Occasions,
    after_reports,
    beside_consensus,
    next_month,
    open_at,
)
from anchored.research.forecast.seasonal import NEEDS, firms_left_out, seasonal_walk

# One metric's forecasts, and its blocks of the model card.
_OfMetric: TypeAlias = tuple[ModelRows, list[str]]


def learned(request: Request) -> Made:
    history = request.history

    def of_metric(metric: int, name: str) -> _OfMetric:
        entries = history.consensus_entries(metric)
        if not (history.consensus.stamp[entries] >= request.start).any():
            raise CannotLearnError(
                f"There is no consensus for {name} to correct: none is dated "
                f"{day_text(request.start)} or later and before its actual."
            )
        examples = examples_of(request, entries)
        value, sections = learn(examples, request, history.keys.metric.texts[metric])
        period = history.keys.period[examples.key]
        return ModelRows(examples.key, period, examples.stamp, value), sections

    made = _each_metric(request, CONSENSUS, of_metric)
    return made._replace(notes=[*made.notes, *_passed_over(request)])


def direct(request: Request) -> Made:
    """Each firm's next period. Consensus says only when else to stamp it."""
    history, start = request.history, request.start
    reports, beside = after_reports(history), beside_consensus(history, start)
    following = next_month(history, beside.series, beside.latest_month, beside.moment)
    every = Occasions.join(
        [reports, open_at(history, start), beside.take(beside.month == following)]
    )
    trains = np.arange(len(every.moment)) < len(reports.moment)
    has_walk = np.isfinite(seasonal_walk(history, every))

    def of_metric(metric: int, name: str) -> _OfMetric:
        rows = has_walk & (history.keys.metric.codes[every.latest] == metric)
        occasions = every.take(rows)
        if not (occasions.period.where(bool) & (occasions.moment >= start)).any():
            raise CannotLearnError(
                f"There is too little history for a forecast of {name} from {day_text(start)} "
                f"on. {NEEDS}"
            )
        examples = direct_examples(request, occasions, trains[rows])
        value, sections = learn(examples, request, history.keys.metric.texts[metric])
        return occasions.rows(value), sections

    made = _each_metric(request, FIRST_GUESS, of_metric)
    return made._replace(notes=[*made.notes, *firms_left_out(request, made.rows)])


def _each_metric(
    request: Request, baseline: Baseline, of_metric: Callable[[int, str], _OfMetric]
) -> Made:
    rows, sections, notes = [], [], []
    with single_threaded_library():
        for metric, text in enumerate(request.panel.keys.metric.texts):
            name = text or "your data"
            progress.report(f"Reading the history of {name}")
            try:
                forecasts, blocks = of_metric(metric, name)
                rows.append(forecasts)
                sections += blocks
            except CannotLearnError as error:
                notes.append(str(error))
    if not rows:
        raise PanelError(" ".join(notes[:3]) or "Your data holds no values.")
    return Made(rows, specification(request, baseline), sections, notes)


def _passed_over(request: Request) -> list[str]:
    consensus, counts = request.history.consensus, request.count_unusable(Source.CONSENSUS)
    in_conflict = np.isnan(consensus.value) & (consensus.stamp >= request.start)
    counts["another value under the same timestamp"] = in_conflict.sum()
    return [
        f"No forecast is made for consensus observations with {why}: {count:,}."
        for why, count in counts.items()
        if count
    ]
