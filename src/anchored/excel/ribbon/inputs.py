"""The panel and the settings of an open workbook, found as `anchored refresh` finds them."""

from functools import partial

import numpy as np

from anchored.base.columns import Integers, Labels
from anchored.base.errors import WorkbookError
from anchored.excel.ribbon.live import LiveBook
from anchored.panel.model import Origin, Panel
from anchored.panel.read import read_panel
from anchored.panel.settings.named_cells import NOTHING_CHOSEN, Cell, Settings, read_settings
from anchored.panel.sources.grid import RangeGrid
from anchored.panel.sources.sheets import PANEL_RANGE, PANEL_SHEET, check_no_row_below
from anchored.xlsx.addresses import MAX_ROWS, Area, Place


def read_inputs(book: LiveBook) -> tuple[Panel, Settings]:
    if (grid := panel_grid(book)) is None:
        raise WorkbookError(
            f"{book.name} has no sheet {PANEL_SHEET} and no range {PANEL_RANGE}: "
            "click New workbook for one that has."
        )
    settings = settings_of(book)
    return read_panel(grid), settings


def settings_of(book: LiveBook, given: Settings = NOTHING_CHOSEN) -> Settings:
    caller = book.caller
    return read_settings(partial(cells_named, book), caller.folder, caller.date1904, given)


def cells_named(book: LiveBook, name: str) -> list[Cell]:
    place = _in_use(book, book.find("name", name))
    return [cell for row in book.read(place) for cell in row] if place else []


def panel_grid(book: LiveBook) -> RangeGrid | None:
    place = book.find("name", PANEL_RANGE) or book.used(PANEL_SHEET)
    if place is None:
        return None
    if place.area.bottom < MAX_ROWS:
        last_two = place.area._replace(top=place.area.bottom, bottom=place.area.bottom + 1)
        shared = _in_use(book, place._replace(area=last_two))
        if shared and shared.area.bottom > shared.area.top:
            last, below = book.read(shared)
            check_no_row_below(book.name, place.area, last, below)
    corner = place._replace(area=place.area._replace(bottom=place.area.top, right=place.area.left))
    return _LiveGrid(book, _in_use(book, place) or corner)


def _in_use(book: LiveBook, place: Place | None) -> Place | None:
    """A name may take in whole columns, of which only the used part is worth reading."""
    used = place and book.used(place.sheet)
    if not (place and used and place.area.overlaps(used.area)):
        return None
    named, filled = place.area, used.area
    shared = Area(
        top=max(named.top, filled.top),
        left=max(named.left, filled.left),
        bottom=min(named.bottom, filled.bottom),
        right=min(named.right, filled.right),
    )
    return Place(place.sheet, shared)


class _LiveGrid(RangeGrid):
    def __init__(self, book: LiveBook, place: Place) -> None:
        origin = Origin(book.name, place.sheet)
        super().__init__(
            book.read(place), origin, place.area.top, place.area.left, book.caller.date1904
        )
        self._book, self._place = book, place

    def number_formats(self, rows: Integers, column: int) -> Labels:
        """Excel gives no format for cells that differ, so a mixed span is asked for in halves."""
        code = self._book.number_format(self._span(int(rows[0]), int(rows[-1]), column))
        if code is None and len(rows) > 1:
            return Labels.join(
                [self.number_formats(half, column) for half in np.array_split(rows, 2)]
            )
        return Labels.repeat(code or "", len(rows))

    def is_merged(self, row: int, column: int) -> bool:
        return self._book.step("find obstacle", *self._span(row, row, column)) == "a merged cell"

    def _span(self, top: int, bottom: int, column: int) -> Place:
        at = self._place.area.left + column
        return self._place._replace(area=Area(top, at, bottom, at))
