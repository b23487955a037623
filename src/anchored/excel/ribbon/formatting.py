"""Giving freshly written tables in an open workbook the look that they have in a file."""

from collections.abc import Sequence

from anchored.excel.automation import xlwings
from anchored.excel.log import LOGGER
from anchored.excel.ribbon.live import LiveBook
from anchored.refresh.contents import TableContent, new_widths
from anchored.refresh.ownership import PUBLICATION
from anchored.sheets.theme import HEADER, KEY_COLUMNS, PALE_RED, RED, refusal_test
from anchored.xlsx.addresses import Area, Place, cell_name


def dress_tables(book: LiveBook, tables: Sequence[tuple[TableContent, list[str]]]) -> None:
    """Each table comes with its headers in the order that the sheet has them."""
    for table, headers in tables:
        try:
            if not table.keeps_look:
                _style_header(book, table, len(headers))
                _align(book, table, headers)
            _fit(book, table.slot.sheet, tables)
            _mark(book, table, headers)
        except Exception:
            # A hidden sheet, for one, cannot be selected. The new values are in, and are right.
            LOGGER.warning("%s was not given its look", table.slot.name, exc_info=True)


def _style_header(book: LiveBook, table: TableContent, width: int) -> None:
    top, left, _, _ = table.area
    header = book.cells(Place(table.slot.sheet, Area(top, left, top, left + width - 1)))
    header.font.bold, header.font.color = HEADER.bold, f"#{HEADER.colour}"
    header.color = f"#{HEADER.fill}"


def _align(book: LiveBook, table: TableContent, headers: list[str]) -> None:
    for column, layout in table.layouts(headers).items():
        if not layout.width:
            continue
        # A header lines up with its values.
        area = table.area._replace(left=column, right=column)
        cells = book.cells(Place(table.slot.sheet, area))
        cells.horizontal_alignment = layout.style.align or "general"
        book.step("indent", table.slot.sheet, f"{area}/{layout.style.indent}")


def _fit(book: LiveBook, sheet: str, tables: Sequence[tuple[TableContent, list[str]]]) -> None:
    def top_of(column: int) -> xlwings.Range:
        return book.cells(Place(sheet, Area.of_cell(1, column)))

    here = [(table, headers) for table, headers in tables if table.slot.sheet == sheet]
    for column, width in new_widths(here, lambda at: top_of(at).column_width).items():
        top_of(column).column_width = width


def _mark(book: LiveBook, table: TableContent, headers: list[str]) -> None:
    top, left, _, _ = table.area
    if PUBLICATION.marked_by in headers:
        test = refusal_test(left + headers.index(PUBLICATION.marked_by), top + 1)
        colours = (str(int.from_bytes(bytes.fromhex(each), "little")) for each in (RED, PALE_RED))
        book.step("highlight", table.slot.name, "/".join([test, *colours]))
    if table.slot is PUBLICATION and table.old_area is None:
        book.step("freeze", table.slot.sheet, cell_name(top + 1, left + KEY_COLUMNS))
