"""Rows and columns that are hidden, grouped, painted, or too small for what they hold."""

import math
from collections.abc import Iterable, Iterator, Mapping

from anchored.base.columns import Labels
from anchored.reports.audit.appearance.elements import child, is_set, number
from anchored.reports.audit.appearance.stored_sheet import StoredSheet
from anchored.reports.audit.appearance.styles import BookStyles
from anchored.reports.audit.checking.differences import Difference, runs_alike
from anchored.reports.audit.pages.looks import longest
from anchored.reports.audit.sheet_values import SheetValues, cells_on_page
from anchored.sheets.pages import Page
from anchored.xlsx.addresses import column_letters

# In digits and in points. Anything smaller shows nothing that can be read.
_LEAST_WIDTH, _LEAST_HEIGHT = 2, 11
# Programs measure text differently, so a size may fall this far short of our estimate.
_SLACK = 0.85
_TALLEST_ROW = 400


def hidden_lines(
    stored: StoredSheet, styles: BookStyles, page: Page, filtered_out: set[int]
) -> Iterator[Difference]:
    def problem(stated: Mapping[str, str], size: float, least: float, style: str) -> str:
        at = int(number(stated.get(style, "0")))
        if is_set(stated.get("hidden")):
            return "hidden"
        if size < least:
            return "too small to be read"
        if is_set(stated.get("outlineLevel")):
            return "grouped"
        is_plain = 0 <= at < len(styles.cells) and not styles.cells[at].is_painted
        return "" if is_plain else "painted"

    rows = {
        row: problem(stated, number(stated["ht"]), _LEAST_HEIGHT, "s")
        for row, stated in _rows(stored, page)
        if row not in filtered_out
    }
    yield from _by_run(page, "row", rows.items())
    columns = [
        (column, problem(stated, number(stated.get("width")), _LEAST_WIDTH, "style"))
        for column, stated in _columns(stored, page)
    ]
    yield from _by_run(page, "column", columns)


def cut_off_lines(stored: StoredSheet, page: Page, values: SheetValues) -> Iterator[Difference]:
    """`values` are the sheet's own, since the page need not have their wording."""
    widths = {at: number(stated.get("width")) for at, stated in _columns(stored, page)}
    least_widths = dict.fromkeys(widths, 0.0)
    least_heights: dict[int, float] = {}
    for top, column, cells in cells_on_page(page):
        look, shown = cells.look, cells.values
        if len(shown) == 1 and top <= len(values.text) and values.text[top - 1, column - 1]:
            shown = Labels.of([values.text[top - 1, column - 1]])
        length, lines = longest(shown, look) * look.size / 11, 1
        if look.wrap and isinstance(shown, Labels) and len(shown) == 1:
            room = max(widths[column], page.widths[column - 1]) * 11 / look.size
            lines = math.ceil(len(shown.at(0)) / room * _SLACK)
            if page.key_columns:  # A table's header may break between its words.
                length = max(map(len, shown.at(0).split()), default=0)
        least_widths[column] = max(least_widths[column], min(length, page.widths[column - 1]))
        least_heights[top] = max(least_heights.get(top, 0), lines * look.size * 1.1)

    low = [
        (row, "too low for its text")
        for row, least in least_heights.items()
        if _LEAST_HEIGHT <= number(stored.rows.get(row, {}).get("ht")) < min(least, _TALLEST_ROW)
    ]
    yield from _by_run(page, "row", low)
    narrow = [
        (column, "too narrow for its values")
        for column, least in least_widths.items()
        if _LEAST_WIDTH <= widths[column] < least * _SLACK
    ]
    yield from _by_run(page, "column", narrow)


def _rows(stored: StoredSheet, page: Page) -> Iterator[tuple[int, dict[str, str]]]:
    usual = child(stored.root, "sheetFormatPr")
    height = "0" if is_set(usual.get("zeroHeight")) else usual.get("defaultRowHeight", "15")
    for row in range(1, page.next_row):
        yield row, {"ht": height, **stored.rows.get(row, {})}


def _columns(stored: StoredSheet, page: Page) -> Iterator[tuple[int, dict[str, str]]]:
    usual = child(stored.root, "sheetFormatPr")
    width = usual.get("defaultColWidth", usual.get("baseColWidth", "8"))
    runs = [each.attrib for each in stored.root.iterfind("{*}cols/*")]
    for column in range(1, len(page.widths) + 1):
        stated = [run for run in runs if number(run.get("min")) <= column <= number(run.get("max"))]
        yield from ((column, each) for each in stated or [{"width": width}])


def _by_run(page: Page, kind: str, problems: Iterable[tuple[int, str]]) -> Iterator[Difference]:
    """Neighbours with one problem are named together."""
    name = column_letters if kind == "column" else str
    for lines, problem in runs_alike((line, problem) for line, problem in problems if problem):
        subject = f"the {kind} is" if len(lines) == 1 else f"each {kind} is"
        yield Difference(f"{page.name}!{name(lines[0])}:{name(lines[-1])}", f"{subject} {problem}")
