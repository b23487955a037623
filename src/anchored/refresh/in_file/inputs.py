"""The cells of a closed workbook that a refresh reads."""

from collections.abc import Iterator
from contextlib import suppress

from anchored.base.errors import AnchoredError, WorkbookError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.tables.recognise import recognise
from anchored.panel.settings.named_cells import AS_OF, FIELDS, PARAMS
from anchored.panel.sources.sheets import SheetGrid, locate_panel
from anchored.xlsx.addresses import Area, Place
from anchored.xlsx.read.book import Book, Sheet


def _panel_place(book: Book, sheet: str | None) -> tuple[Sheet, Area] | None:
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
                sheet, area = place
                yield Place(sheet.name, area)
    for sheet, area in filter(None, {_panel_place(book, each) for each in (None, options.sheet)}):
        columns = [area]
        with suppress(AnchoredError):
            if plan := recognise(SheetGrid(book, sheet, area), options):
                columns = area.in_columns(area.left + at for at in plan.positions)
        yield from (Place(sheet.name, each) for each in columns)
