"""The pages of a report: its verdict in words, and tables of figures."""

import math
from collections.abc import Iterable

from anchored.sheets.pages import (
    CALLOUT,
    NOTE,
    SUBTITLE,
    TITLE,
    Look,
    Page,
    PageCells,
    Placed,
    cell,
)
from anchored.sheets.report_table import Figure, ReportTable

_LEAST_WIDTHS = (34, 16, 16, 16, 16, 16)
_FIGURE_WIDTH, _WIDEST, _MARGIN = 16, 72, 4


def report_widths(tables: Iterable[ReportTable]) -> list[float]:
    """Those of a page that holds the tables one below another."""
    widths: dict[int, float] = dict(enumerate(_LEAST_WIDTHS))
    for table in tables:
        for column, cells in enumerate(zip(table.headers, *table.rows, strict=True)):
            needed = min(max(len(str(each)) for each in cells) + _MARGIN, _WIDEST)
            widths[column] = max(widths.get(column, _FIGURE_WIDTH), needed)
    return list(widths.values())


def add_verdict(page: Page, title: str, scope: str, paragraphs: Iterable[str]) -> None:
    """The top of a report's first page. `scope` says what was measured."""
    page.add(cell(title, TITLE))
    if scope:
        page.add_paragraph(scope, SUBTITLE)
    for paragraph in paragraphs:
        page.add_paragraph(paragraph, CALLOUT)
    page.add()


def add_report_table(page: Page, table: ReportTable) -> Placed:
    page.add_section(table.title)
    placed = page.add_table(table.headers, ([_cell(each) for each in row] for row in table.rows))
    if table.note:
        page.add_paragraph(table.note, NOTE)
    page.add()
    return placed


def _cell(content: str | Figure) -> PageCells:
    if isinstance(content, str):
        return cell("".join(each if each.isprintable() else "?" for each in content), Look())
    value = content.value if math.isfinite(content.value) else math.nan
    return cell(float(value), Look(content.style.excel))
