"""Synthetic samples as long tables: a season with its history, and one of every refusal."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from random import Random
from typing import Any

import numpy as np

from anchored.base.columns import MOMENT, Column, Labels
from anchored.reports.invented.companies import (
    SAMPLE_AS_OF,
    SEASON,
    TICKERS,
    Company,
    Quarter,
    companies,
    covered_companies,
)

_PANEL_HEADERS = ("subject", "metric", "period", "source", "timestamp", "value")

# For a company each: the metric, the model, then the consensus. A value is (days old, figure).
_Values = Sequence[tuple[int, float]]
_REFUSALS: Sequence[tuple[str, _Values, _Values]] = (
    ("eps", [(5, 2.42)], [(45, 2.10), (6, 2.20)]),  # sound, to compare with
    ("stores", [(20, 512)], [(9, 505)]),  # no set covers stores
    ("eps", [], [(44, 0.57), (4, 0.58)]),  # no model
    ("eps", [(7, 1.66)], [(41, 1.55), (5, 1.58), (5, 1.63)]),  # two values at one time
    ("eps", [(10, 0.03)], [(4, 0.0)]),  # break-even
    ("eps", [(131, 0.91)], [(36, 0.85), (8, 0.88)]),  # a forgotten model
    ("eps", [(6, 0.49)], [(75, 0.46)]),  # no recent coverage
    ("eps", [(3, 134.0)], [(42, 1.26), (7, 1.29)]),  # a model in cents
    ("eps", [(2, 0.63)], [(47, 6.05), (6, 0.61)]),  # a ten-for-one split
)


def sample_panel(*, history: bool = True) -> dict[str, Column]:
    """The season to publish at SAMPLE_AS_OF, then seven years of its history."""
    quarters = [(company, company.open[0]) for company in covered_companies()]
    rows = [
        (company.ticker, metric, quarter.period, source, moment, value)
        for company, quarter in (*quarters, *(_history() if history else ()))
        for metric, figures in quarter.figures.items()
        for source, values in figures._asdict().items()
        for moment, value in values
    ]
    return _table(_PANEL_HEADERS, rows)


def refusals_panel() -> dict[str, Column]:
    """At SAMPLE_AS_OF, it has a row for each reason of the gate."""
    rows = [
        (ticker, metric, SEASON, source, SAMPLE_AS_OF - timedelta(age), value)
        for ticker, (metric, model, consensus) in zip(TICKERS, _REFUSALS, strict=False)
        for source, values in (("model", model), ("consensus", consensus))
        for age, value in values
    ]
    return _table(_PANEL_HEADERS, rows)


def sample_facts() -> dict[str, Column]:
    """Each company's price and market value, known two weeks before each quarter's end."""
    rows = [
        (company.ticker, quarter.end - timedelta(14), price, round(price * company.shares))
        for company, quarter, price in _priced()
    ]
    return _table(("subject", "timestamp", "price", "market_cap"), rows)


def sample_returns() -> dict[str, Column]:
    random, rows = Random(1), []
    for company, quarter, price in _priced():
        consensus, model, actual = (values[-1][1] for values in quarter.figures["eps"])
        # The market sees through part of the gap, and moves on the rest of the surprise.
        news = (actual - consensus - 0.3 * (model - consensus)) / price
        rows.append((company.ticker, quarter.period, round(40 * news + random.gauss(0, 0.02), 4)))
    return _table(("subject", "period", "return"), rows)


def _history() -> Iterator[tuple[Company, Quarter]]:
    return ((each, quarter) for each in companies() if not each.is_new for quarter in each.past)


def _priced() -> Iterator[tuple[Company, Quarter, float]]:
    random = Random(0)
    for company, quarter in _history():
        _, eps = quarter.figures["eps"].consensus[0]
        yield company, quarter, round(abs(eps) * random.uniform(60, 80), 2)


def _table(headers: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> dict[str, Column]:
    table: dict[str, Column] = {}
    for header, values in zip(headers, zip(*rows, strict=True), strict=True):
        kind = MOMENT if header == "timestamp" else np.float64
        table[header] = Labels.of(values) if isinstance(values[0], str) else np.array(values, kind)
    return table
