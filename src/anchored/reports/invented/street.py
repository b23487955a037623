"""What a desk would have had on one morning: a vendor's export, and its own forecasts."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from io import StringIO

from anchored.reports.invented.companies import (
    METRIC_DECIMALS,
    SAMPLE_NOTICE,
    Company,
    covered_companies,
    latest,
)
from anchored.rule.posterior.constants import MAX_REPORTS

_STREET_HEADERS = (
    *("Instrument", "Financial Period Absolute", "Period End Date", "Report Date"),
    *("Earnings Per Share - Mean", "Earnings Per Share - Actual"),
    *("Revenue - Mean", "Revenue - Actual"),
)


def street_csv(morning: datetime) -> str:
    """In LSEG's layout: the last twelve reports, then this year's quarters and the year."""
    rows = (row for company in covered_companies() for row in _street(company, morning))
    return _csv([[SAMPLE_NOTICE], _STREET_HEADERS, *rows])


def forecasts_csv(morning: datetime) -> str:
    """What the models held then, for the periods that were still to be reported."""
    rows = [
        (company.ticker, metric, quarter.period, model)
        for company in covered_companies()
        for quarter in (*company.past[-1:] * (not company.is_new), *company.open)
        for metric, figures in quarter.figures.items()
        if (model := latest(figures.model, morning)) and not latest(figures.actual, morning)
    ]
    return _csv([("ticker", "metric", "period", "model"), *rows])


def _street(company: Company, morning: datetime) -> Iterator[Sequence[object]]:
    past = [] if company.is_new else company.past[-MAX_REPORTS:]
    for quarter in (*past, *company.open):
        values = [
            latest(each, morning)
            for figures in quarter.figures.values()
            for each in (figures.consensus, figures.actual)
        ]
        day = quarter.report_day and quarter.report_day.date()
        yield company.ticker, f"FY{quarter.period}", quarter.end.date(), day, *values
    eps, revenue = (
        round(sum(latest(e.figures[name].consensus, morning) or 0 for e in company.open), decimals)
        for name, decimals in METRIC_DECIMALS.items()
    )
    last = company.open[-1]
    yield company.ticker, f"FY{last.year}", last.end.date(), None, eps, None, revenue, None


def _csv(rows: Iterable[Sequence[object]]) -> str:
    csv.writer(text := StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()
