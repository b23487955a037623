"""The scorecard: a backtest as a workbook of values, with native charts."""

import os
from pathlib import Path

from anchored.research.backtest import FORMAT, Backtest
from anchored.research.scoring.backtest_tables import describe_scope, report_tables
from anchored.research.scoring.charts import front_page_charts
from anchored.sheets.pages import Page, save_pages
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths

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


def write_scorecard(
    result: Backtest, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    tables = report_tables(result)
    pages = {
        sheet: Page(sheet, report_widths([tables[name] for name in names if name in tables]))
        for sheet, names in _SHEETS.items()
        if any(name in tables for name in names)
    }
    front = pages["Scorecard"]
    for sheet, page in pages.items():
        page.one_page = sheet not in _LONG_SHEETS
    add_verdict(front, _TITLE, describe_scope(result), result.summary)
    placed = {
        name: add_report_table(pages[sheet], tables[name])
        for sheet, names in _SHEETS.items()
        for name in names
        if name in tables
    }
    front.add_charts(*front_page_charts(placed))
    save_pages(
        Path(path),
        _TITLE,
        list(pages.values()),
        overwrite=overwrite,
        inputs=result.files,
        properties={"Anchored scorecard format": FORMAT},
    )
