"""An audit's formulas, saved results and names, against what they should be."""

from collections.abc import Iterator

import numpy as np

from anchored.base.columns import Labels
from anchored.base.errors import quoted
from anchored.reports.audit.checking.differences import CellDifference, Difference
from anchored.reports.audit.checking.marked_sheet import FoundSheet
from anchored.reports.audit.checking.stored_formulas import parse_formula
from anchored.reports.audit.content import Content
from anchored.reports.audit.pages.defined_names import audit_names
from anchored.reports.audit.reworking import differs
from anchored.reports.audit.shape import HISTORY, Shape
from anchored.reports.audit.sheet_values import SheetValues, cells_on_page
from anchored.sheets.pages import Page, PageCells
from anchored.xlsx.read.book import Book
from anchored.xlsx.read.stored import UNCALCULATED
from anchored.xlsx.text import unescape_controls


def edited_formulas(found: FoundSheet, page: Page) -> Iterator[CellDifference]:
    stored = np.flatnonzero(~found.is_value)
    rows, columns = found.cells.row[stored], found.cells.column[stored]
    is_added = np.ones(len(stored), np.bool_)
    for top, column, text, cells in _formula_columns(page):
        expected = parse_formula(text, top, column)
        here = (columns == column) & (rows >= top) & (rows < top + len(cells.values))
        is_added[here] = False
        edited = rows[here][~found.formulas.have(expected.meaning, stored[here])]
        is_gone = np.bincount(rows[here] - top, minlength=len(cells.values)) == 0
        for problem, wrong in ("was edited", edited), ("is gone", np.flatnonzero(is_gone) + top):
            for row in wrong.tolist():
                was = f"it was ={expected.on_row(row)}"
                yield CellDifference(row, column, f"the formula {problem}", was)
    for row, column in zip(rows[is_added].tolist(), columns[is_added].tolist(), strict=True):
        yield CellDifference(row, column, "a formula was added")


def wrong_results(found: FoundSheet, page: Page, content: Content) -> Iterator[CellDifference]:
    """A preview shows these saved results. One that was not saved at all misleads nobody."""
    rows = np.arange(1, page.next_row)
    saved = SheetValues.of_cells(found.cells, found.cells.formula, rows, len(page.widths))
    names = enumerate(content.shape.columns(page.name), 1)
    level_columns = {at for at, name in names if content.shape.is_level(name)}
    for top, column, _, cells in _formula_columns(page):
        expected = SheetValues.of_column(cells.values)
        shown = saved.at(slice(top - 1, top - 1 + len(cells.values)), column - 1)
        # A level near zero can be the small difference of two large ones.
        is_level = page.name != HISTORY and column in level_columns
        wrong = differs(shown, expected, content.reworked["consensus"] if is_level else 1.0)
        if not isinstance(cells.values, Labels) and cells.values.dtype.kind == "b":
            # LibreOffice saves a flag that has a number format as 0 or 1.
            wrong &= shown.number != cells.values
        for at in np.flatnonzero(wrong & (shown.text != UNCALCULATED)).tolist():
            # LibreOffice keeps a saved result's control characters in their stored form.
            if shown.text[at] and unescape_controls(shown.text[at]) == expected.text[at]:
                continue
            detail = f"it is {shown.shown(at)}, not {expected.shown(at)}"
            yield CellDifference(top + at, column, "the saved result is not the formula's", detail)


def _formula_columns(page: Page) -> Iterator[tuple[int, int, str, PageCells]]:
    return (
        (top, at, cells.formula, cells) for top, at, cells in cells_on_page(page) if cells.formula
    )


def edited_names(book: Book, shape: Shape) -> Iterator[Difference]:
    expected = audit_names(shape)
    for name, formula, scope in book.defined_names:
        if name.startswith(("_xlnm.", "_xlfn.")):  # Excel's own, for filters and printing.
            continue
        original = expected.pop(name.lower(), None) if scope is None else None
        if original is None:
            yield Difference(f"Name {name}", "it was added")
        elif parse_formula(formula).meaning != parse_formula(original).meaning:
            yield Difference(f"Name {name}", f"it refers to {quoted(formula)}, not {original}")
    for name in expected:
        yield Difference(f"Name {name}", "it was deleted")
