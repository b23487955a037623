"""Writing our tables on a sheet of a file."""

from collections.abc import Sequence

from anchored.refresh.contents import TableContent, new_widths
from anchored.refresh.in_file.stored_table import StoredTable
from anchored.refresh.ownership import PUBLICATION
from anchored.sheets.theme import KEY_COLUMNS, REFUSED, TABLE_STYLE, is_refusal_test, refusal_test
from anchored.xlsx.addresses import MAX_ROWS
from anchored.xlsx.edit.sheet.cell_xml import Block, SheetColumn, one_row
from anchored.xlsx.edit.sheet.loose_cells import Placements
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Styles
from anchored.xlsx.edit.table_part import add_table, shape_table


def write_tables(
    sheet: Worksheet,
    styles: Styles,
    tables: Sequence[tuple[TableContent, StoredTable | None]],
    placed: Placements,
    date1904: bool,
) -> None:
    """Each table comes with the one that it replaces."""
    contents = [content for content, _ in tables]
    blocks = []
    for content, old in tables:
        if old:
            table = sheet.editor.xml(old.part)
        else:
            table = add_table(sheet, content.slot.name, content.slot.has_filter)
            _set_up(sheet, content)
        shape_table(table, content.area, content.headers, TABLE_STYLE)
        _mark_refusals(sheet, styles, content)
        blocks += _blocks(styles, content, old if content.keeps_look else None)
    sheet.set_widths(new_widths(((each, each.headers) for each in contents), sheet.width))
    cleared = [area for each in contents for area in each.our_areas(each.old_area)]
    sheet.write(blocks, cleared, date1904, placed)


def _set_up(sheet: Worksheet, content: TableContent) -> None:
    if content.slot is PUBLICATION:
        sheet.freeze(content.area.top, KEY_COLUMNS)
    if content.slot.has_filter:
        sheet.allow_numbers_as_text(content.area._replace(bottom=MAX_ROWS))
    sheet.fit_page_width()


def _mark_refusals(sheet: Worksheet, styles: Styles, content: TableContent) -> None:
    if PUBLICATION.marked_by not in content.columns:
        return
    rows = content.area.body
    formula = refusal_test(rows.left + content.headers.index(PUBLICATION.marked_by), rows.top)
    if earlier := sheet.take_highlights(is_refusal_test):
        sheet.highlight(rows, formula, earlier[0].get("dxfId") or None, earlier[0].get("priority"))
    else:
        sheet.highlight(rows, formula, styles.highlight(REFUSED))


def _blocks(styles: Styles, content: TableContent, look_of: StoredTable | None) -> list[Block]:
    def header_style(column: int) -> int:
        header = layouts[column].header
        return (
            look_of.header_styles[header] if look_of else styles.cell(layouts[column].header_style)
        )

    def body(column: int) -> SheetColumn:
        layout, kept = layouts[column], look_of.column_styles.get(column) if look_of else None
        return SheetColumn(content.columns[layout.header], kept or styles.cell(layout.style))

    layouts, blocks = content.layouts(content.headers), []
    for area in content.our_areas(content.area):
        headers = [layouts[column].header for column in area.columns]
        blocks.append(one_row(area.top, area.left, headers, list(map(header_style, area.columns))))
        blocks.append(Block(area.top + 1, area.left, list(map(body, area.columns))))
    return blocks
