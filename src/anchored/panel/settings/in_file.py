"""The settings of a closed workbook. A formula gives the result that it was saved with."""

import re
from datetime import date, timedelta
from functools import partial

from anchored.base.errors import WorkbookError
from anchored.base.wording import option
from anchored.panel.settings.named_cells import AS_OF, Cell, Settings, read_settings
from anchored.xlsx.addresses import Area, Place, cell_name
from anchored.xlsx.formulas.book_formulas import BookFormulas
from anchored.xlsx.read.book import Sheet
from anchored.xlsx.read.stored import UNCALCULATED

_TODAY = re.compile(r"TODAY\(\)([+-][0-9]{1,4})?")


def workbook_settings(formulas: BookFormulas, given: Settings) -> Settings:
    book = formulas.book
    return read_settings(partial(_cells, formulas), book.package.folder, book.date1904, given)


def _cells(formulas: BookFormulas, name: str) -> list[Cell]:
    book = formulas.book
    place = book.find_range(name)
    if place is None:
        return []
    sheet, area = place
    cells = book.cells(sheet)
    is_calculated = cells.formula[cells.inside(area)].any()
    if name == AS_OF and is_calculated and (moment := _from_the_clock(formulas, sheet, area)):
        return [moment]
    values = cells.values(area)
    for (row, column), value in values.items():
        if value == UNCALCULATED:
            raise WorkbookError(
                f"{book.name}: {name} ({sheet.name}!{cell_name(row, column)}) is a formula with no "
                "saved value. Open the workbook, recalculate and save."
            )
    return list(values.values())


def _from_the_clock(formulas: BookFormulas, sheet: Sheet, area: Area) -> str | None:
    """The saved result of TODAY() is the day of the last save, which is not what the user means."""
    formula = "".join(each.text for each in formulas.on_sheet(sheet) if each.area.overlaps(area))
    formula = formula.upper().replace(" ", "")
    if formula == "NOW()":
        return "now"
    if clock := _TODAY.fullmatch(formula):
        return (date.today() + timedelta(int(clock[1] or 0))).isoformat()
    if formulas.depends_on(Place(sheet.name, area), ("today", "now")):
        raise WorkbookError(
            f"{AS_OF} depends on TODAY() or NOW(), so its saved value dates from the last save. "
            f"Give {option('as_of')}, clear the cell, or make it =TODAY() or =TODAY()-1."
        )
    return None
