"""Pages as a workbook.

openpyxl makes the frame: sheets, styles, names, charts and print set-up. It cannot save a formula's
result or all of a number's digits, so our own writer then fills in the cells.
"""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.packaging.custom import IntProperty
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from anchored.base.columns import Labels
from anchored.sheets import theme
from anchored.sheets.pages import Look, Page, WorkbookName
from anchored.sheets.sheet_setup import dress, set_up
from anchored.xlsx.addresses import MAX_ROWS
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.edit.sheet.cell_xml import Block, SheetColumn
from anchored.xlsx.edit.sheet.worksheet import Worksheet as SheetEditor
from anchored.xlsx.edit.table_part import add_table, shape_table
from anchored.xlsx.markup import RELATIONSHIPS
from anchored.xlsx.package import Package
from anchored.xlsx.read.book import Book

_FONT_ORDER = ("b", "i", "sz", "color", "name", "family", "scheme")


def build(
    title: str,
    pages: Sequence[Page],
    names: Mapping[str, WorkbookName],
    properties: Mapping[str, int],
) -> Editor:
    frame = Workbook()
    frame.properties.title, frame.properties.creator = title, "Anchored"
    frame.remove(frame.worksheets[0])
    # Where it is on, a formula that the user adds and whose result is 0 reads as never calculated.
    frame.calculation.fullCalcOnLoad = any(
        each.formula for page in pages for band in page.bands.values() for each in band
    )
    for page in pages:
        set_up(frame.create_sheet(page.name), page, title)
    frame.active = active = next((at for at, page in enumerate(pages) if page.active), 0)
    for at, each in enumerate(frame.worksheets):
        each.sheet_view.tabSelected = at == active
    for name, (formula, comment) in names.items():
        frame.defined_names[name] = DefinedName(name, comment=comment, attr_text=formula)
    for name, number in properties.items():
        frame.custom_doc_props.append(IntProperty(name=name, value=number))
    style_of = cache(partial(_style_number, frame.worksheets[0]))
    blocks = [list(_blocks(page, style_of)) for page in pages]

    _InMemoryWriter(frame, ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED)).save()
    book = Book(Package(saved.getvalue(), title))
    editor = Editor(book.package)
    # openpyxl's order breaks the schema.
    for font in editor.xml("xl/styles.xml").descendants("font"):
        font.content = [each for tag in _FONT_ORDER for each in font.children(tag)]
    for sheet, page, its_blocks in zip(book.sheets, pages, blocks, strict=True):
        _fill(SheetEditor(editor, sheet.part), page, its_blocks)
    return editor


def _fill(sheet: SheetEditor, page: Page, blocks: Sequence[Block]) -> None:
    if not blocks:  # It is to get a table later, whose link needs this prefix.
        sheet.root.set("xmlns:r", RELATIONSHIPS)
    sheet.allow_numbers_as_text(page.area._replace(bottom=MAX_ROWS))
    if page.table_name:
        headers = [each.values.at(0) for each in page.bands[1] if isinstance(each.values, Labels)]
        area = page.area._replace(bottom=max(page.area.bottom, 2))
        shape_table(add_table(sheet, page.table_name), area, headers, theme.TABLE_STYLE)
    sheet.write(blocks)


def _blocks(page: Page, style_of: Callable[[Look], int]) -> Iterator[Block]:
    for top, band in page.bands.items():
        looks = (each.look._replace(ruled=True) if page.key_columns else each.look for each in band)
        columns = [
            SheetColumn(each.values, style_of(look), each.formula)
            for each, look in zip(band, looks, strict=True)
        ]
        yield Block(top, 1, columns)


def _style_number(sheet: Worksheet, look: Look) -> int:
    dress(sample := WriteOnlyCell(sheet), look)
    return sample.style_id


class _InMemoryWriter(ExcelWriter):
    """openpyxl passes each sheet through a temporary file, which a full disk would cut short."""

    def write_worksheet(self, ws: Worksheet) -> None:
        ws._drawing = SpreadsheetDrawing()  # type: ignore[attr-defined]
        ws._drawing.charts = ws._charts  # type: ignore[attr-defined]
        writer = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels  # type: ignore[attr-defined]
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)
