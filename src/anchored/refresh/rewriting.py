"""Putting a publication into a closed workbook, and keeping all that depends on it right."""

from collections.abc import Iterator, Sequence

from anchored.publish import Publication
from anchored.refresh.book_tables import BookTables
from anchored.refresh.carrying.in_file import FileCarrier
from anchored.refresh.carrying.moves import KEPT, ON_PUBLICATION
from anchored.refresh.contents import Contents, refreshed_contents
from anchored.refresh.ownership import CHANGES, PUBLICATION
from anchored.refresh.table_writer import write_tables
from anchored.xlsx.addresses import WHOLE_SHEET, Area, runs
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Styles
from anchored.xlsx.edit.workbook_part import add_sheet, drop_calculation_chain, recalculate_on_load
from anchored.xlsx.formulas.linkage import Linkage, Place
from anchored.xlsx.read.book import Book


def rewrite(
    editor: Editor, book: Book, linkage: Linkage, publication: Publication, inputs: Sequence[Place]
) -> Contents:
    """`inputs` keep their saved results, which the next refresh needs."""
    tables = BookTables(book, linkage)
    around = tables.surroundings(inputs)
    contents = refreshed_contents(publication, tables.found, tables.sheets_in_use(), around)
    for written, reword in tables.sites:
        if written in contents.carrying.texts:
            reword(contents.carrying.texts[written])
    _forget_stale_results(editor, book, linkage, contents, inputs)
    _write_sheets(editor, book, linkage, tables, contents)
    return contents


def _forget_stale_results(
    editor: Editor, book: Book, linkage: Linkage, contents: Contents, inputs: Sequence[Place]
) -> None:
    rewritten: dict[str, list[Area]] = {}
    for name, area in _rewritten(contents):
        sheet = book.sheet(name)
        rewritten.setdefault(sheet.name if sheet else name, []).append(area)
    sheets = (sheet for sheet in book.sheets if sheet.name in rewritten)
    if has_moved_formulas := sum(linkage.loosen(s, rewritten[s.name]) for s in sheets) > 0:
        drop_calculation_chain(editor, book)
    places = [(name, area) for name, areas in rewritten.items() for area in areas]
    is_needed = linkage.forget_stale(places, inputs) or has_moved_formulas
    if is_needed and not _would_doubt_inputs(book, inputs):
        recalculate_on_load(editor, book)


def _rewritten(contents: Contents) -> Iterator[Place]:
    for table in contents.tables:
        yield from ((table.slot.sheet, area) for area in (table.old_area, table.area) if area)
    carrying, table = contents.carrying, contents.tables[0]
    for filling in carrying.fillings:
        yield from ((filling.sheet, area) for area in (filling.old, filling.new))
    going = ((old, new) for old, new in carrying.typed.items() if old != new)
    last = max(table.area.bottom, (table.old_area or table.area).bottom)
    for run in runs(s.column for pair in going for s in pair if s.sheet == ON_PUBLICATION):
        yield PUBLICATION.sheet, Area(table.area.top + 1, run.start, last, run[-1])
    if carrying.moves.headers:
        yield KEPT, WHOLE_SHEET


def _would_doubt_inputs(book: Book, inputs: Sequence[Place]) -> bool:
    """In a workbook that asks to be recalculated, results that are all 0 are read as missing."""
    sheets = [book.cells(sheet) for sheet in book.sheets if sheet.name in dict(inputs)]
    return any(cells.without_placeholder_results() is not cells for cells in sheets)


def _write_sheets(
    editor: Editor, book: Book, linkage: Linkage, tables: BookTables, contents: Contents
) -> None:
    names = [PUBLICATION.sheet, CHANGES.sheet, *([KEPT] if contents.carrying.moves.headers else [])]
    sheets = {
        name.lower(): linkage.worksheet(sheet)
        if (sheet := book.sheet(name))
        else Worksheet(editor, add_sheet(editor, book, name))
        for name in names
    }
    for table in contents.tables:
        tables.check_name_is_free(table.slot)
        if sheet := book.sheet(table.slot.sheet):
            tables.check_room(table, sheet, sheets[sheet.name.lower()])
    styles, usual = Styles(editor, book), tables.column_styles.get(PUBLICATION.name, {})
    carrier = FileCarrier(contents.carrying, contents.tables[0], sheets, usual, tables.odd_styles)
    carrier.carry(styles)
    for name in (ON_PUBLICATION, CHANGES.sheet.lower()):
        here = [each for each in contents.tables if each.slot.sheet.lower() == name]
        inherited = [(each, tables.inherited(each.slot)) for each in here]
        write_tables(sheets[name], styles, inherited, carrier.placed[name], book.date1904)
    linkage.save_sheets(but_for=sheets)
