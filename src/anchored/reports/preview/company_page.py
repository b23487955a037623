"""One printable page for one company."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, islice

from anchored.panel.parse.period_places import period_kind
from anchored.reports.preview import cells, sentences
from anchored.reports.preview.charts import path_chart, periods_chart, range_chart, surprises_chart
from anchored.reports.preview.coming import ComingReport
from anchored.reports.preview.figures import MetricPreview
from anchored.reports.words import metric_title, period_title, weekday_title
from anchored.sheets.charts import CHARTS_A_ROW, Chart
from anchored.sheets.pages import CALLOUT, NOTE, SUBTITLE, TITLE, Page, PageCells, cell

_HEADERS = ("Metric", *cells.GAP_HEADERS, *cells.OUTLOOK_HEADERS)
_LATER_HEADERS = ("{}, Street", "{}, model", "{}, gap", "30-day revision")
_WIDTHS = (20, *[13] * 8)
# What one page has room for, beside the table of all metrics.
_METRICS_IN_FULL, _CHART_ROWS = 2, 13
_LATER_PERIODS_OF_A_LENGTH = 4


def company_page(sheet: str, report: ComingReport, as_of: str, notice: str) -> Page:
    page = Page(sheet, _WIDTHS, one_page=True)
    due = f", due on {weekday_title(report.day)}" if report.day else ""
    page.add_paragraph(report.subject, TITLE)
    subtitle = f"{period_title(report.period)}{due}. As of {as_of}. {notice}"
    page.add_paragraph(subtitle, SUBTITLE)
    page.add()
    page.add_paragraph(sentences.headline(report.boldest), CALLOUT)
    page.add()
    page.add_table(_HEADERS, map(_figures, report.metrics))
    page.add()
    main = report.listed_metrics[:_METRICS_IN_FULL]
    for metric in main:
        page.add_paragraph(sentences.account(metric))
    for metric in report.listed_metrics[_METRICS_IN_FULL:]:
        if metric.needs_explaining:
            page.add_paragraph(sentences.refusal(metric.row))
    if caution := sentences.without_record(main[0]):
        page.add_paragraph(caution)
    page.add()

    charts = [chart for metric in main for chart in islice(_charts(report, metric), CHARTS_A_ROW)]
    room = page.leave_room_for_charts(len(charts), _CHART_ROWS)
    _add_later_periods(page, report, main)
    page.add_paragraph(sentences.method_note(report.metrics), NOTE)

    page.printed_rows = page.next_row - 1
    if charts:
        page.add()
        page.add_section("The figures behind the charts")
        room.extend(chart(page) for chart in charts)
    return page


def _figures(metric: MetricPreview) -> list[PageCells]:
    name = cell(metric.title, cells.NAME)
    return [name, *cells.gap_cells(metric.row), *cells.outlook_cells(metric)]


def _charts(report: ComingReport, metric: MetricPreview) -> Iterator[Callable[[Page], Chart]]:
    """Those that there are figures for, the most telling first."""
    if metric.past:
        yield partial(surprises_chart, metric)
    if len(metric.path) > 1:
        yield partial(path_chart, metric)
    row, kind = metric.row, period_kind(metric.row.period)
    later = [e for e in report.later if (e.metric, period_kind(e.period)) == (row.metric, kind)]
    if (later or metric.results) and not (math.isnan(row.consensus) and math.isnan(row.model)):
        yield partial(periods_chart, metric, later[: _LATER_PERIODS_OF_A_LENGTH - 1])
    if row.eligible and not math.isnan(row.level_low):
        yield partial(range_chart, metric)


def _add_later_periods(page: Page, report: ComingReport, main: list[MetricPreview]) -> None:
    found = {(row.period, row.metric): row for row in report.later}
    compared = [row for row in report.later if not math.isnan(row.model - row.consensus)]
    metrics = [e.row.metric for e in main if any(row.metric == e.row.metric for row in compared)]
    every_period = dict.fromkeys(row.period for row in compared if row.metric in metrics)
    periods = [
        period
        for _, alike in groupby(every_period, period_kind)
        for period in islice(alike, _LATER_PERIODS_OF_A_LENGTH)
    ]
    if not periods:
        return

    def figures(period: str) -> Iterator[PageCells]:
        yield cell(period_title(period), cells.NAME)
        for metric in metrics:
            if row := found.get((period, metric)):
                yield from (*cells.gap_cells(row), cells.ratio_cell(row.revision))
            else:
                yield from [cells.ABSENT] * len(_LATER_HEADERS)

    page.add_section("Later periods")
    headers = [each.format(metric_title(name)) for name in metrics for each in _LATER_HEADERS]
    page.add_table(["Period", *headers], (list(figures(period)) for period in periods))
    page.add()
