"""A workbook that is ready to refresh: an empty publication, its settings and its panel."""

from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from anchored.base.columns import MOMENT, Labels, Table
from anchored.base.files import replacing
from anchored.panel.settings import named_cells
from anchored.panel.sources.sheets import PANEL_SHEET
from anchored.refresh.ownership import CHANGES, PUBLICATION
from anchored.rule.fields import ALWAYS
from anchored.rule.sets.catalog import DEFAULT_VERSIONS
from anchored.sheets import theme
from anchored.sheets.pages import (
    INPUT,
    LABEL,
    PROSE,
    Look,
    Page,
    PageCells,
    WorkbookName,
    cell,
    write_pages,
)
from anchored.sheets.sheet_setup import dress
from anchored.sheets.table_page import MAIN_FIELDS, in_reading_order, table_page
from anchored.xlsx.addresses import MAX_ROWS, column_letters

_TITLE = "Anchored estimates"
_NO_TEXT = Labels.of([])
_EMPTY_PANEL: Table = {
    **dict.fromkeys(("subject", "metric", "period", "source"), _NO_TEXT),
    "timestamp": np.empty(0, MOMENT),
    "value": np.empty(0),
}
_FIELDS = (*MAIN_FIELDS, "explanation")
_PANEL_WIDTH, _RESULT_WIDTH = 18, 20
# One page of a long panel, so that printing the workbook prints its results.
_PANEL_ROWS_PRINTED = 40
_MEANINGS = {
    "As of": "Only values stamped strictly before this are read. Blank means the present.",
    "Coefficient sets": "Versions, or .toml files beside this workbook, separated by commas.",
    "Fields": "The columns of Publication. Add posterior for a range and the chance of a beat, "
    "or clear it for the terms of the surprise and the dates.",
    "Ledger": "For Record, Preview and Review: the path of a .ledger file or of your desk file. "
    "Blank means a ledger of this workbook's name, beside it.",
}
_STEPS = (
    "1. On the Panel sheet, give each model forecast, consensus and actual a row, with the time "
    "at which it became known.",
    "2. Click Refresh on the Anchored tab. Or save and close this workbook, and run "
    "anchored refresh on it.",
    "3. Read Publication for the estimates, and Changes for what moved since the refresh before.",
    "Add any sheets, formulas and charts of your own. A refresh rewrites only its own tables.",
)


def write_template(
    path: Path,
    panel: Table | None = None,
    as_of: date | None = None,
    notice: str = "",
    *,
    opens_on_results: bool = False,
) -> None:
    """With no `as_of`, each refresh is as of now. `notice` stands under the title."""
    guide, names = _settings_page(as_of, notice)
    guide.active = not opens_on_results
    columns, _ = in_reading_order(dict.fromkeys(ALWAYS + _FIELDS, _NO_TEXT), _FIELDS)
    results = table_page(PUBLICATION.sheet, columns)
    # A refresh fills these two and sets their widths. Wide pages are set up to print in landscape.
    results.table_name, results.widths = PUBLICATION.name, [_RESULT_WIDTH] * len(columns)
    changes = Page(CHANGES.sheet, [_RESULT_WIDTH] * len(CHANGES.headers))
    pages = [results, changes, guide, _panel_page(panel or _EMPTY_PANEL)]
    with replacing(path) as stream:
        write_pages(stream, _TITLE, pages, names)


def _settings_page(as_of: date | None, notice: str) -> tuple[Page, dict[str, WorkbookName]]:
    page = Page("Settings", [20, 44, 56])
    subtitle = f"Analyst consensus, moved by a fixed and versioned rule. {notice}"
    page.add_title(_TITLE, subtitle.strip())
    text = INPUT._replace(number_format=theme.TEXT, wrap=True)
    moment = INPUT._replace(number_format=theme.MOMENT, align="left")
    values = {
        named_cells.AS_OF: PageCells(np.array([as_of], MOMENT), moment),
        named_cells.PARAMS: cell(", ".join(DEFAULT_VERSIONS), text),
        named_cells.FIELDS: cell(", ".join(_FIELDS), text),
        named_cells.LEDGER: cell("", text),
    }
    rows = (
        [cell(label, LABEL), value, cell(meaning, PROSE._replace(colour=theme.GREY))]
        for (label, meaning), value in zip(_MEANINGS.items(), values.values(), strict=True)
    )
    table = page.add_table(["Setting", "Value", "What it does"], rows)
    page.add()
    page.add_section("How to use it")
    for step in _STEPS:
        page.add_paragraph(step)
    return page, {
        name: WorkbookName(f"{page.name}!$B${row}")
        for row, name in enumerate(values, table.top + 1)
    }


def _panel_page(panel: Table) -> Page:
    """A plain sheet: a row pasted under a table can stay outside it, and would go unread."""
    looks = {name: Look.of(theme.column_style(name, values)) for name, values in panel.items()}
    looks["value"] = Look(align="right")  # With every digit.
    page = Page(PANEL_SHEET, [_PANEL_WIDTH] * len(panel), key_columns=1)
    page.add_columns({name: PageCells(panel[name], look) for name, look in looks.items()})
    if page.area.bottom > _PANEL_ROWS_PRINTED:
        page.printed_rows = _PANEL_ROWS_PRINTED
        page.print_heading = "Only the first rows are printed"
    page.draw = partial(_prepare_for_typing, looks)
    return page


def _prepare_for_typing(looks: dict[str, Look], sheet: Worksheet) -> None:
    sheet.sheet_view.showGridLines = True
    letters = {name: column_letters(column) for column, name in enumerate(looks, 1)}
    for name, look in looks.items():
        dress(sheet.column_dimensions[letters[name]], look)
    sources = DataValidation("list", '"model,consensus,actual"', allow_blank=True)
    sources.add(f"{letters['source']}2:{letters['source']}{MAX_ROWS}")
    sheet.add_data_validation(sources)
