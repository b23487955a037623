"""A sheet of an audit as it is now, held against its marks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Integers
from anchored.reports.audit.checking.differences import CellDifference, Difference
from anchored.reports.audit.checking.stored_formulas import StoredFormulas, read_formulas
from anchored.reports.audit.seal import BLANK, Marks, edited
from anchored.reports.audit.shape import LINE, Shape
from anchored.reports.audit.sheet_values import BOOLEANS, SheetValues
from anchored.rule.fields import FieldKind
from anchored.sheets.pages import all_typed
from anchored.xlsx.read.book import Book, Sheet
from anchored.xlsx.read.scan import SheetCells

DELETED = 0


class FoundSheet(NamedTuple):
    name: str
    cells: SheetCells
    formulas: StoredFormulas
    is_value: Flags
    marks: Marks
    # For each row of the marks, where it lies now, or DELETED. `values` is in that order too.
    rows: Integers
    values: SheetValues
    edited: Flags
    added_rows: list[int]

    def take_text(self, row: int, column: int) -> str:
        """The text of a cell that was blank when the sheet was sealed. It is blank again after."""
        at = row - 1, column - 1
        text = str(self.values.text[at])
        self.values.number[at], self.values.text[at], self.edited[at] = np.nan, "", False
        return text

    def whole_rows(self) -> Iterator[Difference]:
        for line in np.flatnonzero(self.rows == DELETED).tolist():
            place = f"{self.name}!{line + 1}:{line + 1}"
            yield Difference(place, f"the row that stood here, line {line}, was deleted")
        for row in self.added_rows:
            yield Difference(f"{self.name}!{row}:{row}", "a row was added")

    def edited_values(self) -> Iterator[CellDifference]:
        for at, column in np.argwhere(self.edited & (self.rows != DELETED)[:, None]).tolist():
            problem = (
                "a value was added" if self.marks[at, column] == BLANK else "the value was edited"
            )
            now = f"it is now {self.values.shown(at, column)}"
            yield CellDifference(int(self.rows[at]), column + 1, problem, now)
        cells = self.cells
        inside = np.isin(cells.row, self.rows) & (cells.column <= self.marks.shape[1])
        stray = self.is_value & ~inside & ~np.isin(cells.row, self.added_rows)
        for at in np.flatnonzero(stray).tolist():
            yield CellDifference(int(cells.row[at]), int(cells.column[at]), "a value was added")


def find_sheet(book: Book, sheet: Sheet, marks: Marks, shape: Shape) -> FoundSheet:
    columns = shape.columns(sheet.name) if shape.sheets[sheet.name].sortable else ()
    cells = book.cells(sheet)
    formulas, is_value = read_formulas(book, sheet), ~cells.formula
    for number, flag in enumerate(BOOLEANS):
        # LibreOffice saves a plain TRUE or FALSE as a formula.
        for at in np.flatnonzero(formulas.have((flag,))).tolist():
            is_value[at] = cells.value(at) in (flag, number)

    height, width = marks.shape
    rows, added = np.arange(1, height + 1), []

    def values_on(on_rows: Integers) -> SheetValues:
        values = SheetValues.of_cells(cells, is_value, on_rows, width)
        for at in np.flatnonzero([shape.format.kind(name) is FieldKind.FLAG for name in columns]):
            # LibreOffice saves a flag that has a number format as 0 or 1.
            for number, flag in enumerate(BOOLEANS):
                saved_so = values.number[:, at] == number
                values.number[saved_so, at], values.text[saved_so, at] = np.nan, flag
        return values._replace(number=all_typed(values.number))

    if columns:
        in_use = np.unique(cells.row[is_value & (cells.row > 1)])
        rows[1:] = _rows_of_lines(values_on(in_use), in_use, marks, columns.index(LINE))
        added = np.setdiff1d(in_use, rows).tolist()
    values = values_on(rows)
    return FoundSheet(
        sheet.name, cells, formulas, is_value, marks, rows, values, edited(values, marks), added
    )


def _rows_of_lines(body: SheetValues, in_use: Integers, marks: Marks, line_column: int) -> Integers:
    """The row that holds each line. Where several claim a line, the least changed one has it."""
    claimed = body.number[:, line_column]
    is_line = (claimed >= 1) & (claimed < len(marks)) & (claimed == np.round(claimed))
    lines = np.where(is_line, claimed, 0).astype(np.intp)
    changes = edited(body, marks[lines]).sum(axis=1)
    claims = np.flatnonzero(is_line)
    claims = claims[np.argsort(changes[claims], kind="stable")]
    won, first = np.unique(lines[claims], return_index=True)
    rows = np.full(len(marks), DELETED)
    rows[won] = in_use[claims[first]]
    # A row whose line number was edited is taken for the line that it was written for.
    left_over = np.setdiff1d(in_use[in_use <= len(marks)], rows)
    left_over = left_over[rows[left_over - 1] == DELETED]
    rows[left_over - 1] = left_over
    return rows[1:]
