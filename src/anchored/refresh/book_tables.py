"""Our tables as a closed workbook has them, and what stands around them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from anchored.base.errors import WorkbookError
from anchored.panel.settings.cells import Cell
from anchored.refresh.carrying.moves import ON_KEPT, ON_PUBLICATION, OUR_SHEETS
from anchored.refresh.carrying.surroundings import (
    Position,
    SheetContent,
    Surroundings,
    cells_under,
    holds_any,
    words_for,
)
from anchored.refresh.contents import TableContent
from anchored.refresh.ownership import PUBLICATION, SLOTS, FoundTable, Slot, in_the_way, new_ground
from anchored.refresh.table_writer import Inherited
from anchored.sheets.theme import is_refusal_test
from anchored.xlsx.addresses import Area, cell_name
from anchored.xlsx.edit.sheet.attachments import attachments_of
from anchored.xlsx.edit.sheet.comments import commented_cells
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.formulas.linkage import Linkage, Place
from anchored.xlsx.formulas.sites import Site, Written
from anchored.xlsx.read.book import Book, ListTable, Sheet

# LibreOffice saves a plain TRUE or FALSE as a formula.
_CONSTANTS = ("TRUE()", "FALSE()")


class BookTables:
    def __init__(self, book: Book, linkage: Linkage) -> None:
        self._book, self._linkage = book, linkage
        self._cells = partial(book.cells, with_blanks=True)
        by_name = {table.name.lower(): table for table in book.tables}
        self._tables = {s.name: by_name[s.name.lower()] for s in SLOTS if s.name.lower() in by_name}
        self.found = {name: self._read(name, table) for name, table in self._tables.items()}
        # By table, then by column: the style that its rows have in common.
        self.column_styles = {name: self._usual_styles(each) for name, each in self._tables.items()}
        # The cells in the rows of the publication that have another.
        self.odd_styles = self._odd_styles()
        self._names = {each.name.lower(): each.formula for each in book.defined_names}
        words = words_for(OUR_SHEETS, self._names)
        sites = linkage.sites(OUR_SHEETS, lambda text: holds_any(text, words))
        self.sites: list[Site] = [site for site in sites if not self._is_ours(site[0])]

    def sheets_in_use(self) -> list[str]:
        sheets = filter(None, (self._book.sheet(slot.sheet) for slot in SLOTS))
        return [sheet.name for sheet in sheets if self._holds_anything(sheet)]

    def surroundings(self, inputs: Sequence[Place]) -> Surroundings:
        sheets = (self._book.sheet(name) for name in OUR_SHEETS)
        return Surroundings(
            {
                s.name.lower(): self._content(s, inputs)
                for s in sheets
                if s and s.kind == "worksheet"
            },
            [written for written, _ in self.sites],
            self._names,
            {each.name.lower(): each.area.bottom - each.area.top for each in self._book.tables},
        )

    def check_name_is_free(self, slot: Slot) -> None:
        if slot.name not in self._tables and self._book.defined_name(slot.name):
            raise WorkbookError(
                f"The name {slot.name} is taken, and Anchored needs it for its table. "
                "Change it in Formulas > Name Manager."
            )

    def check_room(self, content: TableContent, sheet: Sheet, worksheet: Worksheet) -> None:
        """Refuse to write over anything that is not ours."""
        cells = self._cells(sheet)
        for ground in new_ground(content.old_area, content.area):
            for obstacle, area in self._obstacles(sheet, worksheet):
                if area.overlaps(ground):
                    raise in_the_way(content.slot, content.area, f"{obstacle} at {area}")
            inside = cells.inside(ground)
            for at in inside[~cells.is_blank[inside]][:1]:
                address = cell_name(int(cells.row[at]), int(cells.column[at]))
                raise in_the_way(content.slot, content.area, f"the cell {address}")
        ours = content.our_areas(content.old_area) if content.old_area else []
        for cell in self._linkage.formulas_on(sheet):
            if cell.written not in _CONSTANTS and any(map(cell.area.overlaps, ours)):
                address = cell_name(cell.area.top, cell.area.left)
                raise in_the_way(content.slot, content.area, f"your formula in {address}")

    def inherited(self, slot: Slot) -> Inherited:
        table = self._tables.get(slot.name)
        if table is None:
            return Inherited()
        cells, area = self._cells(table.sheet), table.area
        header = cells.inside(area._replace(bottom=area.top))
        headers, usual = list(self.found[slot.name].columns), self.column_styles[slot.name]
        return Inherited(
            table.part,
            dict(zip(headers, cells.style[header].tolist(), strict=False)),
            {name: usual[at] for at, name in enumerate(headers, area.left) if usual.get(at)},
        )

    def _read(self, name: str, table: ListTable) -> FoundTable:
        cells, (top, left, bottom, right) = self._cells(table.sheet), table.area
        inside = cells.inside(table.area)
        inside = inside[~cells.is_blank[inside]]
        root = self._book.package.xml(table.part)
        if root.get("headerRowCount") == "0" or (cells.row[inside] == top).sum() <= right - left:
            raise WorkbookError(
                f"{table.sheet.name}: the table {name} lacks a header. Turn on Table Design > "
                "Header Row, restore the headers, or delete the sheet, and refresh again."
            )
        numbers = cells.number[inside]
        texts = np.array(cells.text.texts, object)[cells.text.codes[inside]]
        grid = np.full((bottom - top + 1, right - left + 1), None, object)
        places = cells.row[inside] - top, cells.column[inside] - left
        grid[places] = np.where(np.isnan(numbers), texts, numbers)
        rows: list[list[Cell]] = grid.tolist()
        has_totals = root.get("totalsRowCount", "0") != "0"
        return FoundTable(table.sheet.name, table.area, rows, has_totals)

    def _usual_styles(self, table: ListTable) -> dict[int, int]:
        """In the table it is the commonest. Beside it, it is one that every row has."""
        cells, area = self._cells(table.sheet), table.area
        in_rows = (cells.row > area.top) & (cells.row <= area.bottom)
        pairs = cells.column[in_rows].astype(np.int64) << 32 | cells.style[in_rows]
        distinct, counts = np.unique(pairs, return_counts=True)
        usual, body = {}, self._our_cells(table.sheet.name.lower())
        ours = {column for each in body for column in range(each.left, each.right + 1)}
        for at in np.argsort(-counts, kind="stable")[::-1].tolist():
            column, style = divmod(int(distinct[at]), 1 << 32)
            height = area.bottom - area.top
            if area.left <= column <= area.right:
                # Of two rows, one of ours has the style that we gave it. That is the lower.
                is_usual = counts[at] * 2 > height or (counts[at] * 2 == height and column in ours)
            else:
                is_usual = counts[at] == height > 1
            if is_usual:
                usual[column] = style
        return usual

    def _odd_styles(self) -> dict[Position, int]:
        table = self._tables.get(PUBLICATION.name)
        if table is None:
            return {}
        cells, usual = self._cells(table.sheet), self.column_styles[PUBLICATION.name]
        by_column = np.zeros(cells.column.max() + 1, np.int32)
        by_column[list(usual)] = list(usual.values())
        in_rows = (cells.row > table.area.top) & (cells.row <= table.area.bottom)
        odd = in_rows & (cells.style != by_column[cells.column])
        positions = zip(cells.row[odd].tolist(), cells.column[odd].tolist(), strict=True)
        return dict(zip(positions, cells.style[odd].tolist(), strict=True))

    def _our_cells(self, sheet: str) -> Iterator[Area]:
        for slot in SLOTS:
            table = self.found.get(slot.name)
            if table and table.sheet.lower() == sheet:
                yield from table.our_body(slot)

    def _is_ours(self, formula: Written) -> bool:
        if formula.cell is None:
            return is_refusal_test(formula.text)
        return formula.text in _CONSTANTS

    def _content(self, sheet: Sheet, inputs: Sequence[Place]) -> SheetContent:
        name, cells = sheet.name.lower(), self._cells(sheet)
        is_theirs = ~cells.is_blank
        for area in self._our_cells(name):
            is_theirs[cells.inside(area)] = False
        values = cells.values_at(np.flatnonzero(is_theirs))
        objects = [area for _, area in self._objects(sheet)]
        objects += [area for on, area in inputs if on == sheet.name]
        arrays = [cell.area for cell in self._linkage.formulas_on(sheet)]
        arrays = [area for area in arrays if not area.is_one_cell]
        if name not in (ON_PUBLICATION, ON_KEPT):
            return SheetContent(values, (), objects, arrays)
        worksheet = self._linkage.worksheet(sheet)
        marked = {*commented_cells(worksheet)}
        if name == ON_KEPT:
            marked |= cells.values_at(np.flatnonzero(cells.style)).keys()
        else:
            marked |= self.odd_styles.keys()
        table = self.found.get(PUBLICATION.name) if name == ON_PUBLICATION else None
        used = Area(1, 1, int(cells.row.max(initial=1)), int(cells.column.max(initial=1)))
        for each in attachments_of(worksheet):
            for area in [] if any(is_refusal_test(f.text) for f in each.formulas) else each.areas:
                marked.update(cells_under(area, each.is_rule, table, used))
        return SheetContent(values, marked, objects, arrays, worksheet.areas_of("mergeCell"))

    def _holds_anything(self, sheet: Sheet) -> bool:
        links = self._book.package.relationships(sheet.part).values()
        return (
            sheet.kind != "worksheet"
            or any(link.kind != "printerSettings" for link in links)
            or not self._cells(sheet).is_blank.all()
        )

    def _objects(self, sheet: Sheet) -> Iterator[tuple[str, Area]]:
        for table in self._book.tables:
            if table.sheet == sheet:
                yield f"the table {table.name}", table.area
        for pivot in self._linkage.pivots:
            if pivot.sheet == sheet.name:
                yield "the pivot table", pivot.area

    def _obstacles(self, sheet: Sheet, worksheet: Worksheet) -> Iterator[tuple[str, Area]]:
        yield from self._objects(sheet)
        for cell in self._linkage.formulas_on(sheet):
            if not cell.area.is_one_cell:
                yield "the array formula", cell.area
        yield from (("the merged cell", area) for area in worksheet.areas_of("mergeCell"))
        yield from (("the filter", area) for area in worksheet.areas_of("autoFilter"))
