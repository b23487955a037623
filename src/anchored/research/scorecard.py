"""The scorecard: a backtest as a workbook of values, with native charts."""

import os
from collections.abc import Iterator, Mapping

from anchored.base.files import user_path
from anchored.research.backtest import FORMAT, Backtest
from anchored.research.scoring.backtest_tables import describe_scope, report_tables
from anchored.sheets.charts import CellRange, Chart, ChartSeries
from anchored.sheets.pages import Page, Placed, save_pages
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths
from anchored.sheets.theme import AMBER, NAVY, SILVER

_TITLE = "Backtest scorecard"
_SHEETS = {
    "Scorecard": ("headline", "model_alone"),
    "Measures": ("gain", "accuracy", "direction", "price"),
    "Posterior": ("uncertainty", "reliability"),
    "Breakdowns": ("metric", "year", "size_quintile", "lead_days"),
    "Calibration": ("calibration",),
    "Coverage": ("coverage",),
    "Sets": ("sets",),
    "Inputs": ("run",),
}
_LONG_SHEETS = ("Breakdowns", "Sets")
_BREAKDOWNS = {
    "year": "Mean error by year",
    "size_quintile": "Mean error by size, 1 the smallest",
    "metric": "Mean error by metric",
    "lead_days": "Mean error by lead in days",
}
_FROM_ZERO = (0, None)
_TEAL = "2A9D8F"
_COLOURS = {"Consensus": SILVER, "Customary beat": AMBER, "Anchored": NAVY, "Posterior": _TEAL}


def write_scorecard(
    result: Backtest, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    tables = report_tables(result)
    pages: list[Page] = []
    placed: dict[str, Placed] = {}
    for sheet, names in _SHEETS.items():
        if shown := {name: tables[name] for name in names if name in tables}:
            page = Page(sheet, report_widths(shown.values()), one_page=sheet not in _LONG_SHEETS)
            if not pages:
                add_verdict(page, _TITLE, describe_scope(result), result.summary)
            placed |= {name: add_report_table(page, table) for name, table in shown.items()}
            pages.append(page)
    pages[0].add_charts(*_charts(placed))
    target, stated = user_path(path), {"Anchored scorecard format": FORMAT}
    save_pages(target, _TITLE, pages, overwrite=overwrite, inputs=result.files, properties=stated)


def _charts(tables: Mapping[str, Placed]) -> Iterator[Chart]:
    if "headline" not in tables:
        return
    names, mean, median = (tables["headline"].row(row) for row in (0, 2, 3))
    bars = [ChartSeries("Mean", mean), ChartSeries("Median", median, SILVER)]
    yield Chart("Error on the events scored", names, bars, y_limits=_FROM_ZERO)

    calibration = tables["calibration"]
    expected = calibration.column("Expected")
    points = _against_ideal(expected, calibration.column("Realised"), "Median of each bin")
    yield Chart("Realised against expected surprise", expected, points, x_format="0.0%")

    if reliability := tables.get("reliability"):
        chance = reliability.column("Chance given")
        points = _against_ideal(chance, reliability.column("Beat"), "Share that beat")
        title = "Beats against the chance given"
        yield Chart(title, chance, points, "0%", "0%", x_limits=(0, 1), y_limits=(0, 1))

    for way, title in _BREAKDOWNS.items():
        if (table := tables.get(way)) and table.rows > 1:
            yield Chart(title, table.labels, table.series(_COLOURS), y_limits=_FROM_ZERO)


def _against_ideal(said: CellRange, happened: CellRange, name: str) -> list[ChartSeries]:
    return [
        ChartSeries("Ideal", said, SILVER, mark="line"),
        ChartSeries(name, happened, mark="dots"),
    ]
