"""Our tables as a closed workbook has them, with the styles that their successors take over."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from anchored.base.columns import Flags
from anchored.base.errors import WorkbookError
from anchored.refresh.ownership import SLOTS, FoundTable, Slot
from anchored.xlsx.addresses import Position
from anchored.xlsx.read.book import Book, ListTable
from anchored.xlsx.read.scan import SheetCells


@dataclass(frozen=True)
class StoredTable(FoundTable):
    part: str
    # All those of its sheet, with the ones that have only a format.
    cells: SheetCells

    @cached_property
    def header_styles(self) -> dict[str, int]:
        header = self.cells.inside(self.area._replace(bottom=self.area.top))
        return dict(zip(self.columns, self.cells.style[header].tolist(), strict=False))

    @cached_property
    def column_styles(self) -> dict[int, int]:
        """By column. In the table it is the commonest. Beside it, it is one that every row has."""
        cells, height = self.cells, len(self.area.body.rows)
        pairs = cells.column[self._in_rows].astype(np.int64) << 32 | cells.style[self._in_rows]
        distinct, counts = np.unique(pairs, return_counts=True)
        usual, ours = {}, {column for area in self.our_body for column in area.columns}
        for at in np.argsort(-counts, kind="stable")[::-1].tolist():
            column, style = divmod(int(distinct[at]), 1 << 32)
            if column in self.area.columns:
                # Of two rows, one of ours has the style that we gave it. That is the lower.
                is_usual = counts[at] * 2 > height or (counts[at] * 2 == height and column in ours)
            else:
                is_usual = counts[at] == height > 1
            if is_usual:
                usual[column] = style
        return usual

    @cached_property
    def odd_styles(self) -> dict[Position, int]:
        """Those of the cells in its rows that have another style than their column."""
        cells = self.cells
        by_column = np.zeros(cells.column.max() + 1, np.int32)
        by_column[list(self.column_styles)] = list(self.column_styles.values())
        odd = self._in_rows & (cells.style != by_column[cells.column])
        positions = zip(cells.row[odd].tolist(), cells.column[odd].tolist(), strict=True)
        return dict(zip(positions, cells.style[odd].tolist(), strict=True))

    @cached_property
    def _in_rows(self) -> Flags:
        return (self.cells.row > self.area.top) & (self.cells.row <= self.area.bottom)


def stored_tables(book: Book) -> dict[Slot, StoredTable]:
    by_name = {table.name.lower(): table for table in book.tables}
    return {
        slot: _read(slot, table, book.cells(table.sheet, with_blanks=True))
        for slot in SLOTS
        if (table := by_name.get(slot.name.lower()))
    }


def _read(slot: Slot, table: ListTable, cells: SheetCells) -> StoredTable:
    area, inside = table.area, cells.inside(table.area)
    inside = inside[~cells.is_blank[inside]]
    if not table.has_header or (cells.row[inside] == area.top).sum() < len(area.columns):
        raise WorkbookError(
            f"{table.sheet.name}: the table {slot.name} lacks a header. Turn on Table Design > "
            "Header Row, restore the headers, or delete the sheet, and refresh again."
        )
    numbers = cells.number[inside]
    texts = np.array(cells.text.texts, object)[cells.text.codes[inside]]
    grid = np.full((len(area.rows), len(area.columns)), None, object)
    places = cells.row[inside] - area.top, cells.column[inside] - area.left
    grid[places] = np.where(np.isnan(numbers), texts, numbers)
    rows = grid.tolist()
    return StoredTable(slot, table.sheet.name, area, rows, table.has_totals, table.part, cells)
