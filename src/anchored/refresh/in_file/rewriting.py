"""Putting a publication into a closed workbook, and keeping all that depends on it right."""

from collections.abc import Iterator, Sequence

from anchored.publish import Publication
from anchored.refresh.carrying.moves import KEPT, ON_PUBLICATION
from anchored.refresh.contents import RefreshContents, refreshed_contents
from anchored.refresh.in_file.carrying import FileCarrier
from anchored.refresh.in_file.stored_table import stored_tables
from anchored.refresh.in_file.surroundings import FileSurroundings
from anchored.refresh.in_file.table_writer import write_tables
from anchored.refresh.ownership import CHANGES, PUBLICATION
from anchored.xlsx.addresses import WHOLE_SHEET, Place
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Styles
from anchored.xlsx.formulas.book_formulas import BookFormulas
from anchored.xlsx.read.book import Book


def rewrite(
    formulas: BookFormulas, publication: Publication, inputs: Sequence[Place]
) -> RefreshContents:
    """`inputs` keep their saved results, which the next refresh needs."""
    found = stored_tables(formulas.book)
    surroundings = FileSurroundings(formulas, found, inputs)
    in_use = surroundings.sheets_in_use()
    contents = refreshed_contents(publication, found, in_use, surroundings.around)
    tables, _, carrying = contents
    for written, reword in surroundings.sites:
        if written in carrying.texts:
            reword(carrying.texts[written])
    _forget_stale_results(formulas, contents, inputs)

    sheets = {name.lower(): _worksheet(formulas, name) for name in contents.sheets}
    for table in tables:
        surroundings.check_room(table, sheets[table.slot.sheet.lower()])
    styles = Styles(formulas.editor)
    placed = FileCarrier(carrying, tables[0], found.get(PUBLICATION), sheets).carry(styles)
    for name in (ON_PUBLICATION, CHANGES.sheet.lower()):
        here = [(each, found.get(each.slot)) for each in tables if each.slot.sheet.lower() == name]
        write_tables(sheets[name], styles, here, placed[name], formulas.book.date1904)
    formulas.save_sheets(but_for=sheets)
    return contents


def _worksheet(formulas: BookFormulas, name: str) -> Worksheet:
    if sheet := formulas.book.sheet(name):
        return formulas.worksheet(sheet)
    return Worksheet(formulas.editor, formulas.editor.add_sheet(name))


def _forget_stale_results(
    formulas: BookFormulas, contents: RefreshContents, inputs: Sequence[Place]
) -> None:
    rewritten = list(_rewritten(contents))
    if has_moved_formulas := formulas.loosen(rewritten):
        formulas.editor.drop_calculation_chain()
    is_needed = formulas.forget_stale(rewritten, inputs) or has_moved_formulas
    if is_needed and not _would_doubt_inputs(formulas.book, inputs):
        formulas.editor.recalculate_on_load()


def _rewritten(contents: RefreshContents) -> Iterator[Place]:
    tables, _, carrying = contents
    for table in tables:
        yield from (Place(table.slot.sheet, area) for area in (table.old_area, table.area) if area)
    for filling in carrying.fillings:
        yield from (Place(filling.sheet, area) for area in (filling.old, filling.new))
    moving = (spot for old, new in carrying.typed.items() if old != new for spot in (old, new))
    table = tables[0]
    rows = table.area.body._replace(bottom=max(table.area.bottom, table.old_bottom))
    for area in rows.in_columns(spot.column for spot in moving if spot.sheet == ON_PUBLICATION):
        yield Place(PUBLICATION.sheet, area)
    if KEPT in contents.sheets:
        yield Place(KEPT, WHOLE_SHEET)


def _would_doubt_inputs(book: Book, inputs: Sequence[Place]) -> bool:
    """In a workbook that asks to be recalculated, results that are all 0 are read as missing."""
    sheets = [book.cells(sheet) for sheet in book.sheets if sheet.name in dict(inputs)]
    return any(cells.without_placeholder_results() is not cells for cells in sheets)
