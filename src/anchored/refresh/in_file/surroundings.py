"""What the user has put around our tables in a closed workbook."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from anchored.base.errors import WorkbookError
from anchored.refresh.carrying.moves import ON_KEPT, ON_PUBLICATION, OUR_SHEETS
from anchored.refresh.carrying.surroundings import (
    SheetContent,
    Surroundings,
    cells_under,
    holds_any,
    words_for,
)
from anchored.refresh.contents import TableContent
from anchored.refresh.in_file.stored_table import StoredTable
from anchored.refresh.ownership import PUBLICATION, SLOTS, Slot, our_cells
from anchored.sheets.theme import is_refusal_test
from anchored.xlsx.addresses import Area, Place, cell_name
from anchored.xlsx.edit.sheet.attachments import Attachment, attachments_of
from anchored.xlsx.edit.sheet.comments import commented_cells
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.formulas.book_formulas import BookFormulas
from anchored.xlsx.formulas.sites import Written
from anchored.xlsx.read.book import Sheet

# LibreOffice saves a plain TRUE or FALSE as a formula.
_CONSTANTS = ("TRUE()", "FALSE()")


class FileSurroundings:
    def __init__(
        self, formulas: BookFormulas, found: Mapping[Slot, StoredTable], inputs: Sequence[Place]
    ) -> None:
        book = formulas.book
        self._book, self._formulas, self._found, self._inputs = book, formulas, found, inputs
        self._cells = partial(book.cells, with_blanks=True)
        names = {each.name.lower(): each.formula for each in book.defined_names}
        words = words_for(OUR_SHEETS, names)
        sites = formulas.sites(OUR_SHEETS, lambda text: holds_any(text, words))
        self.sites = [(written, reword) for written, reword in sites if not _is_ours(written)]
        sheets = filter(None, map(book.sheet, OUR_SHEETS))
        self.around = Surroundings(
            {each.name.lower(): self._content(each) for each in sheets if each.kind == "worksheet"},
            [written for written, _ in self.sites],
            names,
            {each.name.lower(): len(each.area.body.rows) for each in book.tables},
        )

    def sheets_in_use(self) -> list[str]:
        sheets = filter(None, (self._book.sheet(slot.sheet) for slot in SLOTS))
        return [sheet.name for sheet in sheets if self._holds_anything(sheet)]

    def check_room(self, table: TableContent, worksheet: Worksheet) -> None:
        """Refuse to write over anything that is not ours."""
        if table.old_area is None and self._book.defined_name(table.slot.name):
            raise WorkbookError(
                f"The name {table.slot.name} is taken, and Anchored needs it for its table. "
                "Change it in Formulas > Name Manager."
            )
        sheet = self._book.sheet(table.slot.sheet)
        if sheet is None:
            return
        cells = self._cells(sheet)
        for ground in table.new_ground:
            for obstacle, area in self._obstacles(sheet, worksheet):
                if area.overlaps(ground):
                    raise table.slot.in_the_way(table.area, f"{obstacle} at {area}")
            inside = cells.inside(ground)
            for at in inside[~cells.is_blank[inside]][:1]:
                address = cell_name(int(cells.row[at]), int(cells.column[at]))
                raise table.slot.in_the_way(table.area, f"the cell {address}")
        ours = table.our_areas(table.old_area)
        for cell in self._formulas.on_sheet(sheet):
            if cell.written not in _CONSTANTS and any(map(cell.area.overlaps, ours)):
                raise table.slot.in_the_way(table.area, f"your formula in {cell.area.first_cell}")

    def _content(self, sheet: Sheet) -> SheetContent:
        name, cells = sheet.name.lower(), self._cells(sheet)
        is_theirs = ~cells.is_blank
        for area in our_cells(self._found, name):
            is_theirs[cells.inside(area)] = False
        values = cells.values_at(np.flatnonzero(is_theirs))
        objects = [area for _, area in self._objects(sheet)]
        objects += [area for on, area in self._inputs if on == sheet.name]
        if name not in (ON_PUBLICATION, ON_KEPT):
            return SheetContent(values, (), objects, self._arrays(sheet))
        worksheet = self._formulas.worksheet(sheet)
        table = self._found.get(PUBLICATION) if name == ON_PUBLICATION else None
        marked = {*commented_cells(worksheet)}
        if name == ON_KEPT:
            marked.update(cells.values_at(np.flatnonzero(cells.style)))
        elif table:
            marked.update(table.odd_styles)
        used = Area(1, 1, int(cells.row.max(initial=1)), int(cells.column.max(initial=1)))
        for each in users_attachments(worksheet):
            for area in each.areas:
                marked.update(cells_under(area, each.is_rule, table, used))
        merged = worksheet.areas_of("mergeCell")
        return SheetContent(values, marked, objects, self._arrays(sheet), merged)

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
        for pivot in self._formulas.pivots:
            if pivot.sheet == sheet.name:
                yield "the pivot table", pivot.area

    def _arrays(self, sheet: Sheet) -> list[Area]:
        return [cell.area for cell in self._formulas.on_sheet(sheet) if not cell.area.is_one_cell]

    def _obstacles(self, sheet: Sheet, worksheet: Worksheet) -> Iterator[tuple[str, Area]]:
        yield from self._objects(sheet)
        yield from (("the array formula", area) for area in self._arrays(sheet))
        yield from (("the merged cell", area) for area in worksheet.areas_of("mergeCell"))
        yield from (("the filter", area) for area in worksheet.areas_of("autoFilter"))


def users_attachments(sheet: Worksheet) -> list[Attachment]:
    """All but our rule that shows refused rows in red."""
    found = attachments_of(sheet)
    return [each for each in found if not any(is_refusal_test(f.text) for f in each.formulas)]


def _is_ours(formula: Written) -> bool:
    return formula.text in _CONSTANTS if formula.cell else is_refusal_test(formula.text)
