"""A market test as a workbook of values, with native charts of the drift."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from anchored.panel.model import paths_of
from anchored.research.market.announcements import by_full_name
from anchored.research.market.drift import DAYS, QUINTILES, DriftTest
from anchored.research.market.drift_report import DRIFT_SPECIFICATION, longest_span_after, span_name
from anchored.research.market.report import describe_scope, report_tables, specification, summary
from anchored.research.market.result import FORMAT, MarketTest
from anchored.sheets import theme
from anchored.sheets.charts import Chart, ChartSeries
from anchored.sheets.pages import (
    LABEL,
    NOTE,
    Look,
    Page,
    PageCells,
    Placed,
    cell,
    one_paragraph,
    save_pages,
)
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths

_TITLE = "Market test"
_FRONT_TABLES = ("weights", "drift")
_CHART_NOTE = (
    "The lines start 40 trading days before the announcement. Nobody could have earned the returns "
    "from before the gap was read."
)
_PATH_COLOURS = {
    "Highest less lowest": theme.NAVY,
    "95% low": theme.SILVER,
    "95% high": theme.SILVER,
}
_GROUP_COLOURS = (theme.AMBER, theme.SILVER, theme.NAVY)


def write_report(test: MarketTest, target: Path, *, overwrite: bool) -> None:
    tables = report_tables(test)
    in_front = [tables.pop(name) for name in _FRONT_TABLES if name in tables]
    front = Page(_TITLE, report_widths(in_front), one_page=True)
    add_verdict(front, _TITLE, describe_scope(test), summary(test))
    for table in in_front:
        add_report_table(front, table)

    details = Page("Details", report_widths(tables.values()), one_page=True)
    placed = {name: add_report_table(details, table) for name, table in tables.items()}
    pages = [front, details, _specification_page(test)]
    if test.drift and not all(math.isnan(each.value) for each in test.drift.overall.path):
        pages.append(days := Page("Drift by day", [], key_columns=1))
        charts = _paths(days, test.drift)
        charts.insert(1, _quintile_chart(test.drift, placed["quintiles"]))
        front.add_charts(*charts, rows=17)
        front.add_paragraph(_CHART_NOTE, NOTE)
    inputs, stated = paths_of(test.origins), {"Anchored market test format": FORMAT}
    save_pages(target, _TITLE, pages, overwrite=overwrite, inputs=inputs, properties=stated)


def _specification_page(test: MarketTest) -> Page:
    page = Page("Specification", [26, 100], one_page=True)
    choices = specification(test) | (DRIFT_SPECIFICATION if test.drift else {})
    page.add_section("Specification")
    rows = ([cell(item, LABEL), cell(one_paragraph(choice))] for item, choice in choices.items())
    page.add_table(["Item", "Choice"], rows)
    return page


def _paths(page: Page, test: DriftTest) -> list[Chart]:
    """Write the return summed through each day, and give the charts that draw on it."""
    path = test.overall.path
    columns = {
        "Highest less lowest": [each.value for each in path],
        "95% low": [each.low for each in path],
        "95% high": [each.high for each in path],
    }
    for name, drift in by_full_name(test.by).items():
        columns[name] = [each.value for each in drift.path]
    page.widths = [12, *(max(len(header) + 4, 14) for header in columns)]
    returns = {name: PageCells(np.array(e), Look(theme.PERCENT)) for name, e in columns.items()}
    table = page.add_columns({"Day": PageCells(np.array(DAYS, float), Look("0")), **returns})

    def chart(title: str, colours: Mapping[str, str]) -> Chart:
        lines = table.series(colours, "line")
        return Chart(title, table.labels, lines, x_format="0", x_limits=(-50, 260))

    charts = [chart("Highest less lowest, summed by trading day", _PATH_COLOURS)]
    for fact, groups in test.by.items():
        if 1 < len(groups) <= len(_GROUP_COLOURS):
            colours = dict(zip(by_full_name({fact: groups}), _GROUP_COLOURS, strict=False))
            charts.append(chart(f"Highest less lowest, by {fact}", colours))
    return charts


def _quintile_chart(test: DriftTest, table: Placed) -> Chart:
    quintiles = table._replace(rows=QUINTILES)
    span = span_name(longest_span_after(test.overall))
    title = f"Return by quintile of the gap, {span.lower()}"
    return Chart(title, quintiles.column("Quintile"), [ChartSeries(span, quintiles.column(span))])
