"""A review as a workbook: the verdict, each company, and each event."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from anchored.base.columns import Column, Labels, Table
from anchored.reports.preview.words import Precision
from anchored.reports.review import tables
from anchored.reports.review.result import Review
from anchored.sheets import theme
from anchored.sheets.charts import Chart
from anchored.sheets.pages import NOTE, Look, Page, PageCells, save_pages
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths
from anchored.xlsx.edit.sheet.cell_xml import check_fits

_TITLE = "Earnings review"
_COLOURS = {"Street": theme.SILVER, "Model": theme.AMBER, "Anchored": theme.NAVY}
_SURPRISE = Look("+0.0%;-0.0%;0.0%")
_DAY = Look("d mmm yyyy", align="left")
_WIDEST = 40


def write_review(review: Review, out: Path, *, overwrite: bool = False) -> None:
    pages = [_front_page(review)]
    if review.events:
        pages.append(_companies_page(review))
    if len(review.columns["subject"]):
        pages.append(_events_page(review))
    save_pages(out, _TITLE, pages, overwrite=overwrite, inputs=review.files)


def _front_page(review: Review) -> Page:
    page = Page("Review", [24, *[13] * 6], one_page=True)
    scope = tables.describe_scope(review) if review.events else ""
    add_verdict(page, _TITLE, scope, review.summary)
    if review.events:
        add_report_table(page, tables.overall_table(review))
        table = add_report_table(page, tables.metric_table(review))
        bars = table.series(_COLOURS)
        page.add_charts(Chart("Mean error", table.labels, bars, y_limits=(0, None)))
    if review.notes:
        page.add_section("Notes")
    for paragraph in review.notes:
        page.add_paragraph(paragraph)
    page.add_paragraph(f"From {review.ledger.name}, with the digest {review.digest}.", NOTE)
    return page


def _companies_page(review: Review) -> Page:
    table = tables.company_table(review)
    page = Page("Companies", report_widths([table]))
    page.heading_row = add_report_table(page, table).top
    return page


def _events_page(review: Review) -> Page:
    columns = tables.event_columns(review)
    columns = {name: each for name, each in columns.items() if _is_filled(each)}
    widths = [_width(name, each) for name, each in columns.items()]
    page = Page("Events", widths, key_columns=theme.KEY_COLUMNS, filtered=True)
    page.add_table(list(columns), _bands(columns))
    check_fits(page.area)
    page.print_heading = "Each event, as it was last published. Low to High is the 80% range."
    return page


def _bands(columns: Table) -> Iterator[list[PageCells]]:
    """One for each metric, with the decimals that its smallest figure needs."""
    metrics = np.array(columns["Metric"].tolist())
    for rows in np.split(np.arange(len(metrics)), np.flatnonzero(metrics[1:] != metrics[:-1]) + 1):
        sizes = np.abs(np.asarray(columns.get("Actual", np.zeros(len(metrics))))[rows])
        level = Look(Precision.of(min(sizes[sizes > 0], default=0)).number_format)
        yield [PageCells(e[rows], _look(name, e, level)) for name, e in columns.items()]


def _is_filled(column: Column) -> bool:
    return bool((column.where(bool) if isinstance(column, Labels) else column == column).any())


def _look(name: str, column: Column, level: Look) -> Look:
    if isinstance(column, Labels):
        side = "center" if name in ("Closest", "Range") else "left"
        return Look(theme.TEXT, align=side, wrap=_width(name, column) == _WIDEST)
    if column.dtype.kind == "M":
        return _DAY
    return _SURPRISE if name == "Surprise" else level._replace(bold=name == "Actual")


def _width(name: str, column: Column) -> float:
    if isinstance(column, Labels):
        return min(theme.lay_out({name: column.compact()})[0].width, _WIDEST)
    if column.dtype.kind == "M":
        return 13
    largest = np.abs(column[np.isfinite(column)]).max(initial=0)
    return max(len(f"-{largest:,.1%}" if name == "Surprise" else f"-{largest:,.2f}") + 2, 12)
