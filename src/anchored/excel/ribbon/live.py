"""A workbook that is open in Excel. Values go in bulk through xlwings; `Steps.bas` does the rest.

xlwings' `fullname` is never used: for a OneDrive workbook it takes settings from a sheet in it.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from anchored.base import progress
from anchored.base.errors import WorkbookError
from anchored.excel.automation import run_macro, xlwings
from anchored.excel.caller import Caller
from anchored.excel.wire import error_text
from anchored.panel.settings.named_cells import Cell
from anchored.xlsx.addresses import Area, Place, parse_area

_ON_MAC = sys.platform == "darwin"
# 32-bit Excel has little memory to spare.
_CELLS_AT_ONCE = 200_000
# pywin32 gives an error value as a status code, with Excel's own code in these bits.
_ERROR_BITS = 0xFFFF
_RECORD_MARK, FIELD_MARK = "\x1e", "\x1f"


class LiveBook:
    def __init__(self, book: xlwings.Book) -> None:
        self.app, self.name, self._book = book.app, str(book.name), book
        self.caller = Caller(self.step("folder"), bool(self.step("is 1904")))

    def step(self, name: str, target: str = "", detail: object = "") -> str:
        reply = run_macro(self.app, "AnchoredStep", self.name, name, target, str(detail))
        verdict, _, answer = reply.partition(":")
        if verdict != "ok":
            raise WorkbookError(f"{self.name}: {answer}")
        return str(answer)

    def records(self, name: str, target: str = "", detail: object = "") -> list[list[str]]:
        """The answer of a step in `Rows.bas`."""
        answer = self.step(name, target, detail)
        return [each.split(FIELD_MARK) for each in answer.split(_RECORD_MARK) if answer]

    def find(self, kind: str, name: str) -> Place | None:
        """Where a "name" or a "table" lies."""
        sheet, _, address = self.step(f"find {kind}", name).partition("/")
        area = parse_area(address)
        return Place(sheet, area) if area else None

    def used(self, sheet: str) -> Place | None:
        """The part of a sheet that is in use. None if there is no such sheet."""
        for each in self._book.sheets:
            if each.name.lower() == sheet.lower():
                cells = each.used_range
                last = cells.last_cell
                return Place(each.name, Area(cells.row, cells.column, last.row, last.column))
        return None

    def sheet(self, name: str) -> xlwings.Sheet:
        return self._book.sheets[name]

    def cells(self, place: Place) -> xlwings.Range:
        return self.sheet(place.sheet).range(str(place.area))

    def number_format(self, place: Place) -> str | None:
        """In English, as a file has it, or None if the cells differ.

        Outside VBA, Excel may give and take formats in the user's language (xlwings issue 638).
        """
        return self.step("get format", *place) or None

    def set_number_format(self, place: Place, code: str) -> None:
        self.step("set format", place.sheet, f"{place.area}/{code}")

    def read(self, place: Place) -> list[list[Cell]]:
        """As `.Value2` has them, with an error as its text. xlwings' own read rounds currency."""
        read = self._read_on_mac if _ON_MAC else self._read
        return [row for part in _parts(place, "Reading") for row in read(part)]

    def write(self, place: Place, rows: Sequence[Sequence[Cell]]) -> None:
        for part in _parts(place, "Writing"):
            block = rows[part.area.top - place.area.top : part.area.bottom - place.area.top + 1]
            self.cells(part).raw_value = [list(map(_as_typed, row)) for row in block]

    def _read(self, place: Place) -> list[list[Cell]]:
        return [
            [error_text(cell & _ERROR_BITS) if type(cell) is int else cell for cell in row]
            for row in _as_rows(self.cells(place).api.Value2, place.area)
        ]

    def _read_on_mac(self, place: Place) -> list[list[Cell]]:
        """AppleScript has no error values, and shows them in the user's language. VBA has codes."""
        values = _as_rows(self.cells(place).api.value2.get(), place.area)
        rows = [list(map(_from_mac, row)) for row in values]
        for error in self.step("find errors", *place).split():
            row, column, code = map(int, error.split("/"))
            rows[row - 1][column - 1] = error_text(code)
        return rows


def _parts(place: Place, doing: str) -> Iterator[Place]:
    top, left, bottom, right = place.area
    height = _CELLS_AT_ONCE // (right - left + 1)
    for start in range(top, bottom + 1, height):
        if bottom - top >= height:
            progress.report(f"{doing} {place.sheet}, row {start:,} of {bottom:,}")
        yield Place(place.sheet, Area(start, left, min(start + height - 1, bottom), right))


def _as_typed(cell: Cell) -> Cell:
    # Excel reads a written text as if it were typed, unless the cell has the Text format. Even
    # then it takes one leading apostrophe as a mark (measured in Excel: pyopenvba's `_typing.py`).
    return "" if cell is None else f"'{cell}" if isinstance(cell, str) and cell[:1] == "'" else cell


def _from_mac(value: object) -> Cell:
    if isinstance(value, bool | str) and value != "":
        return value
    return float(value) if isinstance(value, int | float) else None


def _as_rows(values: Any, area: Area) -> Sequence[Sequence[Any]]:
    if not isinstance(values, list | tuple):
        return [[values]]
    if isinstance(values[0], list | tuple):
        return values
    return [values] if area.top == area.bottom else [[each] for each in values]
