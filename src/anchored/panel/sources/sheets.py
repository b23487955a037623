"""A table on a sheet of a closed workbook."""

from collections.abc import Mapping, Sequence

import numpy as np

from anchored.base.columns import Integers, Labels
from anchored.base.errors import WorkbookError, listed, quoted
from anchored.panel.model import Origin
from anchored.panel.parse.cells import Cells
from anchored.panel.parse.names import TOTALS
from anchored.panel.sources.grid import (
    HEAD_ROWS,
    HEADING_YEARS,
    Expected,
    Fetched,
    Grid,
    heading_text,
)
from anchored.xlsx.addresses import WHOLE_SHEET, Area, cell_name
from anchored.xlsx.read.book import Book, Sheet

PANEL_SHEET = "Panel"
PANEL_RANGE = "Anchored_Panel"


class SheetGrid(Grid):
    def __init__(self, book: Book, sheet: Sheet, area: Area = WHOLE_SHEET) -> None:
        self.origin = Origin(book.name, sheet.name, book.package.path)
        self.date1904 = book.date1904
        self._book, self._sheet, self._cells = book, sheet, book.cells(sheet)
        rows = self._cells.row if area == WHOLE_SHEET else self._cells.row[self._cells.inside(area)]
        top, bottom = (int(rows.min()), int(rows.max())) if len(rows) else (1, 0)
        self._area = area._replace(top=top, bottom=bottom)

    def head(self) -> list[list[str]]:
        top, left, bottom, _ = self._area
        area = self._area._replace(bottom=min(bottom, top + HEAD_ROWS - 1))
        rows: list[list[str]] = [[] for _ in range(top, area.bottom + 1)]
        cells = self._cells
        found = cells.inside(area)
        found = found[(cells.text.codes[found] != 0) | np.isin(cells.number[found], HEADING_YEARS)]
        places = cells.row[found].tolist(), cells.column[found].tolist()
        pairs = zip(cells.text[found].tolist(), cells.number[found].tolist(), strict=True)
        values = [text or heading_text(number) for text, number in pairs]
        for row, column, value in sorted(zip(*places, values, strict=True)):
            texts = rows[row - top]
            texts += [""] * (column - left - len(texts)) + [value]
        return rows

    def body(self, header_row: int, wanted: Mapping[int, Expected]) -> Fetched:
        below = self._area._replace(top=self._area.top + header_row + 1)
        rows = np.arange(below.top, below.bottom + 1, dtype=np.int32)
        columns = {}
        for at in wanted:
            found = self._cells.inside(below._replace(left=below.left + at, right=below.left + at))
            columns[at] = self._column(found, self._cells.row[found] - below.top, len(rows))
        return Fetched(rows, columns)

    def address(self, row: int, column: int, header: str) -> str:
        return f"cell {cell_name(row, self._area.left + column)}"

    def number_formats(self, rows: Integers, column: int) -> Labels:
        at = self._area.left + column
        found = self._cells.inside(self._area._replace(left=at, right=at))
        style = np.zeros(self._area.bottom + 1, np.int32)
        style[self._cells.row[found]] = self._cells.style[found]
        formats = [*self._book.number_formats, ""]
        return Labels(style[rows].clip(max=len(formats) - 1), formats)

    def is_merged(self, row: int, column: int) -> bool:
        cell = Area(*(row, self._area.left + column) * 2)
        return any(map(cell.overlaps, self._book.merged_areas(self._sheet)))

    def _column(self, found: Integers, places: Integers, length: int) -> Cells:
        numbers, codes = np.full(length, np.nan), np.zeros(length, np.int32)
        numbers[places], codes[places] = self._cells.number[found], self._cells.text.codes[found]
        if not codes.any():
            return Cells(numbers=numbers)
        text = Labels(codes, self._cells.text.texts)
        return Cells(text, None if np.isnan(numbers).all() else numbers)


def find_panel(book: Book, sheet: str | None = None) -> Grid:
    found, area = locate_panel(book, sheet)
    if area.bottom < WHOLE_SHEET.bottom:
        edge = area._replace(top=area.bottom, bottom=area.bottom + 1)
        cells = book.cells(found).values(edge)
        last, below = (
            [cells.get((row, at)) for at in sorted({column for _, column in cells})]
            for row in (edge.top, edge.bottom)
        )
        check_no_row_below(book.name, area, last, below)
    return SheetGrid(book, found, area)


def check_no_row_below(
    book: str, area: Area, last: Sequence[object], below: Sequence[object]
) -> None:
    """A named range does not grow when rows are pasted under it. A total or a note may be there."""
    pairs = [(one, other) for one, other in zip(last, below, strict=True) if one is not None]
    alike = sum(
        isinstance(other, str) == isinstance(one, str) for one, other in pairs if other is not None
    )
    is_total = any(str(each).strip().lower() in TOTALS for each in below)
    has_number = any(isinstance(each, float | int) for each in below)
    if has_number and not is_total and alike >= max(len(pairs) - 1, 2):
        raise WorkbookError(
            f"{book}: row {area.bottom + 1} looks like more data, but {PANEL_RANGE} ends above it, "
            f"at row {area.bottom}. Extend the range in Formulas > Name Manager, or leave an empty "
            "row under it."
        )


def locate_panel(book: Book, sheet: str | None) -> tuple[Sheet, Area]:
    """The named sheet; else the range or table Anchored_Panel; else the sheet Panel."""
    if sheet is None and (place := book.find_range(PANEL_RANGE)):
        return place
    found = book.sheet(PANEL_SHEET if sheet is None else sheet)
    if found is None or found.kind != "worksheet":
        wanted = (
            f"{quoted(PANEL_SHEET)} and no range {PANEL_RANGE}" if sheet is None else quoted(sheet)
        )
        raise WorkbookError(
            f"{book.name} has no sheet {wanted}. "
            f"Its sheets are {listed(each.name for each in book.sheets)}."
        )
    return found, WHOLE_SHEET


def sheets_to_try(book: Book, sheet: str | None) -> list[Grid]:
    """The one place that a workbook marks as its table or, failing that, each visible sheet."""
    if sheet is not None or book.sheet(PANEL_SHEET) or book.find_range(PANEL_RANGE):
        return [find_panel(book, sheet)]
    visible = [each for each in book.sheets if each.kind == "worksheet" and not each.hidden]
    written = _written_by_a_refresh(book)
    own = [each for each in visible if each.name.lower() not in written]
    return [SheetGrid(book, each) for each in own or visible] or [find_panel(book)]


def _written_by_a_refresh(book: Book) -> tuple[str, ...]:
    """Yesterday's results look like a table of inputs, and would be read in a model's place."""
    has_record = book.sheet("Changes") and any(each.name == "Anchored_Run" for each in book.tables)
    return ("publication", "changes", "kept") if has_record else ()
