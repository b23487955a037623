"""Writing our tables on a sheet of a file."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from anchored.refresh.contents import TableContent
from anchored.refresh.ownership import PUBLICATION
from anchored.sheets.theme import (
    KEY_COLUMNS,
    REFUSED,
    TABLE_STYLE,
    is_refusal_test,
    new_widths,
    refusal_test,
)
from anchored.xlsx.addresses import MAX_ROWS
from anchored.xlsx.edit.sheet.cell_xml import Block, SheetColumn, one_row
from anchored.xlsx.edit.sheet.loose_cells import Placed
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Style, Styles
from anchored.xlsx.edit.table_part import add_table, shape_table


class Inherited(NamedTuple):
    """What a table takes over from the one that it replaces. Each mapping is by header."""

    part: str | None = None
    header_styles: Mapping[str, int] = {}
    cell_styles: Mapping[str, int] = {}


def write_tables(
    sheet: Worksheet,
    styles: Styles,
    tables: Sequence[tuple[TableContent, Inherited]],
    placed: Placed,
    date1904: bool,
) -> None:
    contents = [content for content, _ in tables]
    blocks = []
    for content, inherited in tables:
        slot = content.slot
        if inherited.part is None:
            table = add_table(sheet, slot.name, slot.has_filter)
            _set_up(sheet, content)
        else:
            table = sheet.editor.xml(inherited.part)
        shape_table(table, content.area, content.headers, TABLE_STYLE)
        _mark_refusals(sheet, styles, content)
        blocks += _blocks(styles, content, inherited)
    columns = (
        (content.area.left + content.headers.index(layout.header), layout, content.keeps_look)
        for content in contents
        for layout in content.layout
    )
    sheet.set_widths(new_widths(columns, sheet.width))
    cleared = [area for each in contents if each.old_area for area in each.our_areas(each.old_area)]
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
    rows = content.area._replace(top=content.area.top + 1)
    formula = refusal_test(rows.left + content.headers.index(PUBLICATION.marked_by), rows.top)
    if earlier := sheet.take_highlights(is_refusal_test):
        sheet.highlight(rows, formula, earlier[0].get("dxfId") or None, earlier[0].get("priority"))
    else:
        sheet.highlight(rows, formula, styles.highlight(REFUSED))


def _blocks(styles: Styles, content: TableContent, inherited: Inherited) -> list[Block]:
    def style(old_styles: Mapping[str, int], header: str, ours: Style) -> int:
        is_kept = content.keeps_look and header in old_styles
        return old_styles[header] if is_kept else styles.cell(ours)

    top, left = content.area.top, content.area.left
    layouts, blocks = {each.header: each for each in content.layout}, []
    for area in content.our_areas(content.area):
        headers = content.headers[area.left - left : area.right - left + 1]
        above = [style(inherited.header_styles, h, layouts[h].header_style) for h in headers]
        columns = [
            SheetColumn(content.columns[h], style(inherited.cell_styles, h, layouts[h].style))
            for h in headers
        ]
        blocks += [one_row(top, area.left, headers, above), Block(top + 1, area.left, columns)]
    return blocks
