"""The values on a sheet, in one form whether they are about to be written or have been read."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Column, Flags, Floats, Integers, Labels
from anchored.base.errors import quoted
from anchored.sheets.pages import Page, PageCells
from anchored.xlsx.read.scan import SheetCells
from anchored.xlsx.serials import to_serials

BOOLEANS = ("FALSE", "TRUE")


def cells_on_page(page: Page) -> Iterator[tuple[int, int, PageCells]]:
    """Each cell or column of cells on a page, after the row and the column where it begins."""
    for top, band in page.bands.items():
        for column, cells in enumerate(band, 1):
            yield top, column, cells


class SheetValues(NamedTuple):
    """By row and column from 0. A cell has a number, a text or neither. A flag is TRUE or FALSE."""

    number: Floats
    text: NDArray[Any]

    @classmethod
    def blank(cls, *size: int) -> Self:
        return cls(np.full(size, np.nan), np.full(size, "", object))

    @classmethod
    def of_column(cls, column: Column) -> Self:
        values = cls.blank(len(column))
        if isinstance(column, Labels):
            values.text[:] = np.array(column.texts, object)[column.codes]
        elif column.dtype.kind == "b":
            values.text[:] = np.array(BOOLEANS, object)[column.astype(np.intp)]
        else:
            values.number[:] = to_serials(column) if column.dtype.kind == "M" else column
        return values

    @classmethod
    def of_page(cls, page: Page) -> Self:
        """Down to its last value. The results of formulas are left out."""
        runs = [
            (top - 1, column - 1, cls.of_column(cells.values))
            for top, column, cells in cells_on_page(page)
            if cells.formula is None
        ]
        values = cls.blank(max(top + len(run.number) for top, _, run in runs), len(page.widths))
        for top, column, run in runs:
            rows = slice(top, top + len(run.number))
            values.number[rows, column], values.text[rows, column] = run
        return values

    @classmethod
    def of_cells(cls, cells: SheetCells, wanted: Flags, rows: Integers, width: int) -> Self:
        """The `wanted` cells on these rows of a sheet, in that order. Row 0 is a blank one."""
        place = np.full(max(cells.row.max(initial=0), rows.max(initial=0)) + 1, -1)
        place[rows] = np.arange(len(rows))
        kept = np.flatnonzero(wanted & (place[cells.row] >= 0) & (cells.column <= width))
        at = place[cells.row[kept]], cells.column[kept] - 1
        values = cls.blank(len(rows), width)
        values.number[at] = cells.number[kept]
        values.text[at] = cls.of_column(cells.text[kept]).text
        return values

    def at(self, *index: Any) -> "SheetValues":
        return SheetValues(self.number[index], self.text[index])

    def shown(self, *index: int) -> str:
        """A cell as a message shows it."""
        number, text = float(self.number[index]), self.text[index]
        return (quoted(text) if text else "empty") if np.isnan(number) else f"{number:.15g}"
