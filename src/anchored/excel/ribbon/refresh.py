"""Putting a publication into an open workbook. If any step fails, the old tables are put back."""

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from anchored.base.columns import Column, Labels
from anchored.base.errors import WorkbookError, quoted
from anchored.excel.ribbon.carrying import LiveCarrier
from anchored.excel.ribbon.formatting import dress_tables
from anchored.excel.ribbon.live import LiveBook
from anchored.excel.ribbon.surroundings import LiveSurroundings
from anchored.panel.settings.named_cells import Cell
from anchored.publish import Publication
from anchored.refresh.carrying.moves import KEPT
from anchored.refresh.contents import TableContent, refreshed_contents
from anchored.refresh.ownership import SLOTS, FoundTable, Slot
from anchored.sheets import theme
from anchored.xlsx.addresses import Area, Place, cell_name
from anchored.xlsx.serials import to_serials


class _OurColumns(NamedTuple):
    """Those of one table: each one's cells and number format, by header."""

    slot: Slot
    cells: Mapping[str, Sequence[Cell]]
    # None where its rows differ. Each then keeps its own.
    formats: Mapping[str, str | None]
    area: Area


def refresh(book: LiveBook, publication: Publication) -> str:
    """Gives the count of changes, in words."""
    found = {slot: old for slot in SLOTS if (old := _find(book, slot))}
    sheets = {slot.sheet: book.used(slot.sheet) for slot in SLOTS}
    in_use = [name for name, used in sheets.items() if used and book.step("find obstacle", *used)]
    surroundings = LiveSurroundings(book, found)
    tables, changes, carrying = refreshed_contents(publication, found, in_use, surroundings.around)
    sheets |= {KEPT: book.used(KEPT)} if carrying.moves.headers else {}
    for table in tables:
        if sheets[table.slot.sheet]:
            _check_room(book, table)

    paused = book.app.properties(screen_updating=False, enable_events=False, calculation="manual")
    with paused, ExitStack() as afterwards, ExitStack() as undo:
        for name, used in sheets.items():
            if used is None:
                book.step("add sheet", name)
                undo.callback(book.sheet(name).delete)
            elif protection := book.step("unprotect", name):
                afterwards.callback(book.step, "protect", name, protection)
        # All first, as a filter on one table may hide the rows of another.
        for slot in found:
            book.step("unfilter", slot.name)
        afterwards.callback(book.step, "autocorrect", "", book.step("autocorrect"))
        before = {slot: _as_it_is(book, table) for slot, table in found.items()}
        # Excel rewords some formulas when a table is resized or its columns change. Ours for the
        # rows must come after the first, and before the second.
        for table in tables:
            if was := before.get(table.slot):
                undo.callback(_fill, book, was, was.area.bottom)
                _resize(book, table.slot, was.area._replace(bottom=table.area.bottom))
        LiveCarrier(book, carrying, surroundings, undo, afterwards).carry()
        headers = [_replace(book, table, before.get(table.slot), undo) for table in tables]
        undo.pop_all()
        dress_tables(book, list(zip(tables, headers, strict=True)))
    return changes


def _find(book: LiveBook, slot: Slot) -> FoundTable | None:
    place = book.find("table", slot.name)
    if place is None:
        return None
    return FoundTable(
        slot, place.sheet, place.area, book.read(place), bool(book.step("has totals", slot.name))
    )


def _resize(book: LiveBook, slot: Slot, area: Area) -> None:
    if (found := book.find("table", slot.name)) and found.area != area:
        book.sheet(slot.sheet).tables[slot.name].resize(book.cells(Place(slot.sheet, area)))


def _check_room(book: LiveBook, table: TableContent) -> None:
    for area in table.new_ground:
        if obstacle := book.step("find obstacle", table.slot.sheet, area):
            raise table.slot.in_the_way(table.area, obstacle)


def _as_it_is(book: LiveBook, table: FoundTable) -> _OurColumns:
    slot, body = table.slot, table.area.body
    ours = {name: cells for name, cells in table.columns.items() if name in slot.headers}
    formats = {
        name: book.number_format(Place(slot.sheet, body._replace(left=at, right=at)))
        for at, name in enumerate(table.columns, body.left)
        if name in ours
    }
    return _OurColumns(slot, ours, formats, table.area)


def _replace(
    book: LiveBook, table: TableContent, old: _OurColumns | None, undo: ExitStack
) -> list[str]:
    if old is None:
        _create(book, table, undo)
    else:
        undo.callback(_fill, book, old, table.area.bottom)
    ours = {each.header: each.style.number_format for each in table.layout}
    cells = {name: _cells(column, book.caller.date1904) for name, column in table.columns.items()}
    formats = old.formats if old and table.keeps_look else ours
    return _fill(book, _OurColumns(table.slot, cells, formats, table.area), table.old_bottom)


def _create(book: LiveBook, table: TableContent, undo: ExitStack) -> None:
    slot, top = table.slot, table.area.top
    seed = Place(slot.sheet, table.area._replace(bottom=top + 1))
    undo.callback(book.cells(seed).clear)
    book.write(seed, [list(table.columns), [None] * len(table.columns)])
    book.step("add table", slot.sheet, f"{seed.area}/{slot.name}/{theme.TABLE_STYLE}")
    undo.callback(book.step, "delete table", slot.name)
    book.sheet(slot.sheet).tables[slot.name].show_autofilter = slot.has_filter


def _fill(book: LiveBook, ours: _OurColumns, last_row: int) -> list[str]:
    """Give the table these columns and rows, which ran to `last_row`. Gives all its headers."""
    slot, cells, formats, area = ours
    headers = _match_columns(book, slot, list(cells))
    _resize(book, slot, area)
    if last_row > area.bottom:
        spare = area._replace(top=area.bottom + 1, bottom=last_row)
        book.cells(Place(slot.sheet, spare)).clear_contents()
    names = {at: name for at, name in enumerate(headers, area.left) if name in cells}
    for body in area.body.in_columns(names):
        for at in body.columns:
            # First, because the format decides what Excel makes of a text such as 0700 or =1+1.
            has_text = any(isinstance(cell, str) and cell for cell in cells[names[at]])
            if code := theme.TEXT if has_text else formats[names[at]]:
                book.set_number_format(Place(slot.sheet, body._replace(left=at, right=at)), code)
        rows = list(zip(*(cells[names[at]] for at in body.columns), strict=True))
        rows = rows or [(None,) * len(body.columns)]
        place = Place(slot.sheet, body)
        book.write(place, rows)
        _check_kept(place, rows, book.read(place))
    return headers


def _match_columns(book: LiveBook, slot: Slot, wanted: list[str]) -> list[str]:
    """Add and delete whole columns. Typing over a header would point its formulas at other data."""
    place = book.find("table", slot.name)
    assert place is not None
    (found,) = book.read(place._replace(area=place.area._replace(bottom=place.area.top)))
    headers = [str(each) for each in found]
    for name in [name for name in headers if name in slot.headers and name not in wanted]:
        book.step("delete column", slot.name, name)
        headers.remove(name)
    for before, name in zip([None, *wanted], wanted, strict=False):
        if name not in headers:
            at = headers.index(before) + 1 if before else 0
            book.step("add column", slot.name, f"{at + 1}/{name}")
            headers.insert(at, name)
    return headers


def _check_kept(
    place: Place, written: Sequence[Sequence[Cell]], kept: Sequence[Sequence[Cell]]
) -> None:
    """Whatever Excel may do to a value on the way in, no wrong one stays."""
    for row, pair in enumerate(zip(written, kept, strict=True), place.area.top):
        for column, (one, other) in enumerate(zip(*pair, strict=True), place.area.left):
            if one != other and not _is_as_good(one, other):
                raise WorkbookError(
                    f"Excel changed {quoted(one)} to {quoted(other)} in "
                    f"{place.sheet}!{cell_name(row, column)}, so the refresh was undone."
                )


def _is_as_good(written: Cell, kept: Cell) -> bool:
    if isinstance(written, float) and isinstance(kept, float):
        return math.isclose(written, kept, rel_tol=1e-14, abs_tol=1e-300)
    return written in (None, "") and kept in (None, "")


def _cells(column: Column, date1904: bool) -> Sequence[Cell]:
    if isinstance(column, Labels):
        return column.tolist()
    values = to_serials(column, date1904) if column.dtype.kind == "M" else column
    return [None if value != value else value for value in values.tolist()]
