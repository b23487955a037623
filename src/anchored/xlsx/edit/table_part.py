"""The part that makes a range an Excel table."""

from collections.abc import Sequence

from anchored.xlsx.addresses import Area
from anchored.xlsx.edit.editor import SPREADSHEET_TYPE
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.markup import MAIN, Node, element, link, next_number

_ORDER = ("autoFilter", "sortState", "tableColumns", "tableStyleInfo", "extLst")


def add_table(sheet: Worksheet, name: str, has_filter: bool = True) -> Node:
    """A table that is yet to be given its shape."""
    editor = sheet.editor
    others = editor.parts_typed(SPREADSHEET_TYPE.format("table"))
    # Single cells that are mapped to XML draw their ids from the same series.
    mapped = map(editor.xml, editor.parts_typed(SPREADSHEET_TYPE.format("tableSingleCells")))
    cells = [cell for each in mapped for cell in each.children("singleXmlCell")]
    number = next_number([*map(editor.xml, others), *cells], "id")
    inner = "<autoFilter/>" if has_filter else ""
    xml = element("table", inner, xmlns=MAIN, id=number, name=name, displayName=name)
    part, link_id = editor.add(sheet.part, "table", "xl/tables/table{}.xml", xml)
    listing = sheet.ensure("tableParts")
    listing.add(element("tablePart", **link(sheet.root, link_id)))
    listing.recount()
    return editor.xml(part)


def shape_table(table: Node, area: Area, headers: Sequence[str], style: str) -> None:
    """`area` holds the header and at least one row. A filter and a sort are cleared.

    A column that stays keeps its id, by which slicers know it.
    """
    table.set("ref", area)
    table.set("insertRow", None)
    table.remove(*table.children("sortState"))
    for auto_filter in table.children("autoFilter"):
        auto_filter.set("ref", area)
        auto_filter.remove(*(each for each in auto_filter.children() if _selects_rows(each)))

    listing = table.ensure("tableColumns", _ORDER)
    columns = {each.get("name"): each for each in listing.children()}
    for header in headers:
        if header not in columns:
            number = next_number(listing.children(), "id")
            columns[header] = listing.add(element("tableColumn", id=number, name=header))
    if list(columns) != list(headers):
        for auto_filter in table.children("autoFilter"):
            auto_filter.content = []  # What is left in it names columns by position.
    listing.content = [columns[header] for header in headers]
    listing.recount()
    # LibreOffice saves a table without its style.
    if table.child("tableStyleInfo") is None:
        table.add(element("tableStyleInfo", name=style, showRowStripes=1), _ORDER)


def _selects_rows(setting: Node) -> bool:
    # A filterColumn with nothing inside only hides its button.
    return setting.tag != "filterColumn" or bool(setting.children())
