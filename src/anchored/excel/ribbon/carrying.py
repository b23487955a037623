"""Moving the user's cells with their rows in an open workbook, by way of a spare sheet.

A copy takes a cell's format, comment, link and rules along. Its formula is entered afterwards.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack

from anchored.excel.ribbon.live import LiveBook
from anchored.excel.ribbon.surroundings import LiveSurroundings
from anchored.refresh.carrying.moves import KEPT_HEADER_ROW, KEPT_TITLE, ON_KEPT, ON_PUBLICATION
from anchored.refresh.carrying.plan import Carrying
from anchored.refresh.carrying.users_columns import Filling
from anchored.refresh.changes import KEY_HEADERS
from anchored.refresh.ownership import PUBLICATION
from anchored.sheets.theme import HEADER, TEXT
from anchored.xlsx.addresses import Area, Place, Spot, parse_area, runs


class LiveCarrier:
    """Each change puts its reverse on `undo`. `afterwards` is run whatever the outcome."""

    def __init__(
        self,
        book: LiveBook,
        carrying: Carrying,
        surroundings: LiveSurroundings,
        undo: ExitStack,
        afterwards: ExitStack,
    ) -> None:
        self._book, self._carrying, self._moves = book, carrying, carrying.moves
        self._sites, self._sheets = surroundings.sites, surroundings.around.sheets
        self._undo, self._afterwards = undo, afterwards

    def carry(self) -> None:
        going = dict(self._going())
        moved = {w: going[spot] for w, _ in self._sites if (spot := w.spot) and spot in going}
        # These are undone last, when the cells are back in their places.
        for written, reword in self._sites:
            if written in moved or written in self._carrying.texts or self._is_filled(written.spot):
                self._undo.callback(reword, written.text)
        for filling in self._carrying.fillings:
            self._extend(filling)
        if going or self._moves.headers:
            self._move(going)
        for written, reword in self._sites:
            text = self._carrying.text_of(written)
            if written in moved and written.spot in self._carrying.typed:
                self._enter(moved[written].place, text)
            elif text != written.text:
                reword(text)
        self._clear_what_excel_filled()
        for filling in self._carrying.fillings:
            self._fill(filling)

    def _clear_what_excel_filled(self) -> None:
        """Excel may spread a formula over a column of a table that is otherwise empty."""
        typed = self._carrying.typed
        spots = (typed[w.spot] for w, _ in self._sites if w.spot in typed and w.spot)
        columns = {spot.column for spot in spots if spot.sheet == ON_PUBLICATION}
        for table in (each for each in self._carrying.tables if each.sheet == ON_PUBLICATION):
            cells = {
                Spot(ON_PUBLICATION, row, column)
                for column in columns.intersection(table.new.columns)
                for row in table.new.body.rows
            }
            for place in _places(cells.difference(typed.values())):
                self._book.cells(place).clear_contents()

    def _is_filled(self, spot: Spot | None) -> bool:
        return spot is not None and any(
            each.sheet == spot.sheet and each.old.overlaps(spot.place.area)
            for each in self._carrying.fillings
        )

    def _going(self) -> Iterator[tuple[Spot, Spot]]:
        cells = [Spot(ON_PUBLICATION, *each) for each in self._carrying.cells]
        if self._moves.from_sheet(ON_KEPT):
            kept = (Spot(ON_KEPT, *each) for each in self._sheets[ON_KEPT].marked)
            cells += [*self._carrying.typed, *(s for s in kept if s.row > KEPT_HEADER_ROW)]
        for old in cells:
            if (new := self._moves.destination(old)) and (new != old or old.sheet == ON_KEPT):
                yield old, new

    def _move(self, going: Mapping[Spot, Spot]) -> None:
        book, spare = self._book, f"Anchored {secrets.token_hex(3)}"
        book.step("add sheet", spare)
        self._afterwards.callback(book.sheet(spare).delete)
        # Publication's cells wait at their own addresses, and those of Kept below them.
        below = max((old.row for old in going if old.sheet == ON_PUBLICATION), default=0)

        def waiting(place: Place) -> Place:
            return Place(spare, place.area.shifted(below if place.sheet.lower() == ON_KEPT else 0))

        blocks = list(_blocks(going))
        taken = [source for source, _ in blocks if source.sheet == ON_PUBLICATION]
        kept = book.used(ON_KEPT) if self._moves.headers else None
        if kept:  # A cell that has only a rule does not count as used.
            right = max([kept.area.right, *(old.column for old in going if old.sheet == ON_KEPT)])
            kept = kept._replace(area=kept.area._replace(left=1, right=right))
        for place in [*taken, *filter(None, [kept])]:
            self._copy(place, waiting(place))
            self._undo.callback(self._copy, waiting(place), place)
        if kept:
            book.cells(kept).clear()
            self._undo.callback(lambda: book.cells(book.used(ON_KEPT) or kept).clear())
        self._vacate(old for old in going if old.sheet == ON_PUBLICATION)
        arrivals = [new for new in going.values() if new.sheet == ON_PUBLICATION]
        self._undo.callback(self._vacate, arrivals, is_marked=True)
        for source, target in blocks:
            self._copy(waiting(source), target)
        # A cell that went for its format alone must not take our value or a filled formula along.
        for place in _places(new for old, new in going.items() if old not in self._carrying.typed):
            book.cells(place).value = None
        if kept:
            self._write_kept()

    def _vacate(self, spots: Iterable[Spot], is_marked: bool = False) -> None:
        """Leave cells empty, and looking as the rest of their column does."""
        marked = self._sheets[ON_PUBLICATION].marked
        odd, plain = defaultdict(list), []
        for spot in spots:
            if is_marked or (spot.row, spot.column) in marked:
                odd[spot.column].append(spot.row)
            else:
                plain.append(spot)
        for place in _places(plain):
            self._book.cells(place).clear_contents()
        rows = self._moves.from_sheet(ON_PUBLICATION)
        for column, found in odd.items():
            usual = (r for r in rows if (r, column) not in marked and r not in found)
            example = next(usual, None)
            for run in runs(found):
                place = Place(ON_PUBLICATION, Area(run.start, column, run[-1], column))
                self._book.cells(place).clear()
                if example:
                    self._copy(Spot(ON_PUBLICATION, example, column).place, place)
                    self._book.cells(place).clear_contents()

    def _extend(self, filling: Filling) -> None:
        """Give new rows the column's format, if a row shows it."""
        old, new = filling.old, filling.new
        if new.bottom > old.bottom:
            added = Place(filling.sheet, new._replace(top=old.bottom + 1))
            self._undo.callback(self._book.cells(added).clear)
            marked = self._sheets[filling.sheet].marked
            if example := next((row for row in old.rows if (row, old.left) not in marked), None):
                self._copy(Spot(filling.sheet, example, old.left).place, added)

    def _fill(self, filling: Filling) -> None:
        old, new = filling.old, filling.new
        for run in runs(self._carrying.rows_to_fill(filling)):
            place = Place(filling.sheet, new._replace(top=run.start, bottom=run[-1]))
            self._enter(place, self._carrying.filled_text(filling, run.start))
        if old.bottom > new.bottom:
            spare = Place(filling.sheet, old._replace(top=new.bottom + 1))
            self._book.cells(spare).clear_contents()

    def _write_kept(self) -> None:
        book, headers = self._book, self._moves.headers
        texts = [(1, 1, KEPT_TITLE), *((KEPT_HEADER_ROW, *each) for each in headers.items())]
        for row, column, text in [*texts, *self._moves.kept_key_cells()]:
            place = Spot(ON_KEPT, row, column).place
            book.set_number_format(place, TEXT)
            book.write(place, [[text]])
        top = book.cells(
            Place(ON_KEPT, Area(KEPT_HEADER_ROW, min(headers), KEPT_HEADER_ROW, max(headers)))
        )
        top.font.bold, top.font.color, top.color = True, f"#{HEADER.colour}", f"#{HEADER.fill}"
        marks = book.records("list marks", *Spot(ON_KEPT, 1, 1).place)
        commented = {
            area.left for kind, at, _ in marks if kind == "comment" and (area := parse_area(at))
        }
        for column, header in headers.items():
            here, there = (Spot(on, 1, column).place for on in (ON_KEPT, ON_PUBLICATION))
            book.cells(here).column_width = book.cells(there).column_width
            is_ours = header in PUBLICATION.headers and header not in KEY_HEADERS
            if is_ours and column not in {1, *commented}:
                book.step("hide", *here)

    def _copy(self, source: Place, target: Place) -> None:
        self._book.step("copy", source.sheet, f"{source.area}/{target.sheet}/{target.area}")

    def _enter(self, place: Place, text: str) -> None:
        self._book.step("reword cell", place.sheet, f"{place.area}/={text}")


def _places(cells: Iterable[Spot]) -> list[Place]:
    """The cells, with neighbours joined."""
    return [place for place, _ in _blocks({each: each for each in cells})]


def _blocks(going: Mapping[Spot, Spot]) -> Iterator[tuple[Place, Place]]:
    """Each source and target. Neighbours that go the same way are joined: along rows, then down."""
    by_row: dict[tuple[Spot, str, int], list[int]] = defaultdict(list)
    for old, new in going.items():
        way = Spot(new.sheet, new.row - old.row, new.column - old.column)
        by_row[way, old.sheet, old.row].append(old.column)
    by_run: dict[tuple[Spot, str, range], list[int]] = defaultdict(list)
    for (way, sheet, row), columns in by_row.items():
        for run in runs(columns):
            by_run[way, sheet, run].append(row)
    for (way, sheet, across), rows in by_run.items():
        for down in runs(rows):
            area = Area(down.start, across.start, down[-1], across[-1])
            yield Place(sheet, area), Place(way.sheet, area.shifted(way.row, way.column))
