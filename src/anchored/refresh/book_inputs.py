"""The cells of a closed workbook that a refresh reads."""

from collections.abc import Iterator
from contextlib import suppress

from anchored.base.errors import AnchoredError, WorkbookError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.tables.recognise import recognise
from anchored.panel.settings.cells import AS_OF, FIELDS, PARAMS
from anchored.panel.sources.sheets import SheetGrid, locate_panel
from anchored.xlsx.addresses import Area
from anchored.xlsx.formulas.linkage import Place
from anchored.xlsx.read.book import Book, Sheet


def panel_place(book: Book, sheet: str | None) -> tuple[Sheet, Area] | None:
    """Where `find_panel` reads, if anywhere."""
    with suppress(WorkbookError):
        return locate_panel(book, sheet)
    return None


def input_places(book: Book, options: ReadOptions) -> Iterator[Place]:
    """The cells that a refresh reads. Without their saved results, the next one could not."""
    for name in (AS_OF, PARAMS, FIELDS):
        # A setting or a panel that an option overrides may be unusable, and then is no input.
        with suppress(AnchoredError):
            if place := book.find_range(name):
                yield place[0].name, place[1]
    for sheet, area in filter(None, {panel_place(book, each) for each in (None, options.sheet)}):
        plan = None
        with suppress(AnchoredError):
            plan = recognise(SheetGrid(book, sheet, area), options)
        if plan is None:
            yield sheet.name, area
        else:
            for column in (area.left + at for at in plan.positions):
                yield sheet.name, area._replace(left=column, right=column)
