"""Each cell's style and each conditional format, against those that the audit was given."""

from collections.abc import Iterator

import numpy as np

from anchored.base.columns import Integers
from anchored.reports.audit.appearance.elements import number
from anchored.reports.audit.appearance.stored_sheet import StoredSheet
from anchored.reports.audit.appearance.styles import BookStyles, CellStyle, has_other_script
from anchored.reports.audit.checking.differences import CellDifference, Difference
from anchored.reports.audit.checking.stored_formulas import parse_formula
from anchored.reports.audit.sheet_values import cells_on_page
from anchored.sheets.pages import Look, Page
from anchored.xlsx.addresses import parse_area
from anchored.xlsx.read.scan import SheetCells

_NO_LOOK = -1
_UNKNOWN = CellStyle(effects=("a style that the file lacks",))


def restyled_cells(
    cells: SheetCells, stored: StoredSheet, styles: BookStyles, page: Page
) -> Iterator[CellDifference]:
    # An empty cell matters only where it is painted, since text runs on over its neighbours.
    plain = [at for at, style in enumerate(styles.cells) if not style.is_painted]
    painted = [(area.top, area.left, style) for area, style in stored.cells_not_styled(plain)]
    with_values = np.array([cells.row, cells.column, cells.style], np.int64)
    row, column, style = np.hstack([with_values, np.array(painted, np.int64).reshape(-1, 3).T])

    looks, look = _looks_at(page, row, column)
    other_script = np.zeros(len(row), np.bool_)
    is_other = [not text.isascii() and has_other_script(text) for text in cells.text.texts]
    other_script[: len(cells)] = np.array(is_other)[cells.text.codes]
    # Most cells are alike, so each kind is judged once.
    kind = (style * (len(looks) + 1) + look - _NO_LOOK) * 2 + other_script
    for first in np.unique(kind, return_index=True)[1].tolist():
        is_known = 0 <= style[first] < len(styles.cells)
        found = styles.cells[style[first]] if is_known else _UNKNOWN
        if look[first] != _NO_LOOK:
            change = found.unlike(looks[look[first]], in_any_typeface=other_script[first])
        else:
            change = found.unlike(Look()) if found.is_painted else None
        if change:
            problem, detail = change
            for at in np.flatnonzero(kind == kind[first]).tolist():
                yield CellDifference(int(row[at]), int(column[at]), problem, detail)


def _looks_at(page: Page, row: Integers, column: Integers) -> tuple[list[Look], Integers]:
    """The page's looks, and the position among them of the look of each of these cells."""
    looks: dict[Look, int] = {}
    # The last row and column stand for all that lies beyond the page.
    grid = np.full((page.next_row + 1, len(page.widths) + 2), _NO_LOOK, np.int16)
    for top, at, cells in cells_on_page(page):
        grid[top : top + len(cells.values), at] = looks.setdefault(cells.look, len(looks))
    height, width = grid.shape
    return list(looks), grid[np.minimum(row, height - 1), np.minimum(column, width - 1)]


def changed_highlights(stored: StoredSheet, styles: BookStyles, page: Page) -> Iterator[Difference]:
    expected = [(area, parse_formula(test).meaning, style) for area, test, style in page.highlights]
    named = set()
    for group in stored.root.iterfind("{*}conditionalFormatting"):
        ranges = group.get("sqref", "")
        for rule in group:
            at = int(number(rule.get("dxfId")))
            found = (
                parse_area(ranges),
                parse_formula(rule.findtext("{*}formula") or "").meaning,
                styles.conditional[at] if 0 <= at < len(styles.conditional) else None,
            )
            if rule.get("type") == "expression" and found in expected:
                expected = [each for each in expected if each != found]
            elif ranges not in named:
                named.add(ranges)
                yield Difference(
                    f"{page.name}!{ranges}", "a conditional format was added or changed"
                )
    for area in dict.fromkeys(area for area, _, _ in expected if not named):
        yield Difference(f"{page.name}!{area}", "a conditional format is gone")
