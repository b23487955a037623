"""The comments of a sheet. Each has a text, a box in a drawing and, if it is threaded, replies."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TypeAlias

from anchored.xlsx.addresses import cell_name, parse_area
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.markup import MAIN, PREFIX, Node, element, link
from anchored.xlsx.text import escape

# From a sheet, a row and a column to the same.
Destination: TypeAlias = Callable[[Worksheet, int, int], tuple[Worksheet, int, int]]

_THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"
_THREADS_LINK = "http://schemas.microsoft.com/office/2017/10/relationships/threadedComment"
_THREADS_TYPE = "application/vnd.ms-excel.threadedcomments+xml"
_DRAWING_TYPE = "application/vnd.openxmlformats-officedocument.vmlDrawing"
# Excel writes these drawings as markup that is not always XML, so they are edited as text.
_BOX = re.compile(rf"<({PREFIX}shape)\s.*?</\1>", re.DOTALL)
_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:schemas-microsoft-com:{name}"'
    for prefix, name in (("v", "vml"), ("o", "office:office"), ("x", "office:excel"))
)
_BOX_TYPE = (
    f'<v:shapetype {_NAMESPACES} id="_x0000_t202" coordsize="21600,21600" o:spt="202" '
    'path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>'
    '<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>'
)
_IDS_IN_A_DRAWING = 1024


def commented_cells(sheet: Worksheet) -> Iterator[tuple[int, int]]:
    for _, _, row, column in _nodes(sheet, "comments", "comment"):
        yield row, column


def move_comments(sheets: Sequence[Worksheet], destination: Destination) -> None:
    found = [
        (sheet, *each)
        for sheet in sheets
        for kind, tag in (("comments", "comment"), ("threadedComment", "threadedComment"))
        for each in _nodes(sheet, kind, tag)
    ]
    arriving: dict[Worksheet, list[tuple[int, int]]] = {sheet: [] for sheet in sheets}
    for sheet, root, node, row, column in found:
        target, new_row, new_column = destination(sheet, row, column)
        if (new_row, new_column) != (row, column):
            node.set("ref", cell_name(new_row, new_column))
        if target is sheet:
            continue
        (root.child("commentList") or root).remove(node)
        if node.tag == "comment":
            _add_comment(target, node, list(root.descendants("author")))
            arriving[target].append((new_row, new_column))
        else:
            _threads(target).add(node.portable())
    for sheet in sheets:
        _move_boxes(sheet, destination, arriving[sheet])


def _nodes(sheet: Worksheet, kind: str, tag: str) -> Iterator[tuple[Node, Node, int, int]]:
    for part in sheet.editor.related(sheet.part, kind):
        root = sheet.editor.xml(part)
        for node in root.descendants(tag):
            if area := parse_area(node.get("ref")):
                yield root, node, area.top, area.left


def _add_comment(sheet: Worksheet, comment: Node, old_authors: Sequence[Node]) -> None:
    editor, empty = sheet.editor, element("comments", "<authors/><commentList/>", xmlns=MAIN)
    parts = editor.related(sheet.part, "comments")
    root = editor.xml((parts or editor.add(sheet.part, "comments", "xl/comments{}.xml", empty))[0])
    names = {str(at): each.text for at, each in enumerate(old_authors)}
    author = names.get(comment.get("authorId"), "")
    authors = root.ensure("authors", ["authors"])
    if author not in [each.text for each in authors.children()]:
        authors.add(element("author", escape(author)))
    comment.set("authorId", [each.text for each in authors.children()].index(author))
    root.ensure("commentList", ["authors", "commentList"]).add(comment.portable())


def _threads(sheet: Worksheet) -> Node:
    parts = sheet.editor.related(sheet.part, "threadedComment") or sheet.editor.add(
        sheet.part,
        _THREADS_LINK,
        "xl/threadedComments/threadedComment{}.xml",
        element("ThreadedComments", xmlns=_THREADS),
        _THREADS_TYPE,
    )
    return sheet.editor.xml(parts[0])


def _move_boxes(
    sheet: Worksheet, destination: Destination, arriving: Sequence[tuple[int, int]]
) -> None:
    part = _drawing(sheet, is_needed=bool(arriving))
    if part is None:
        return
    before = sheet.editor.text(part)
    text = _BOX.sub(lambda box: _moved_box(box[0], sheet, destination), before)
    if arriving:
        first = max(map(int, re.findall(r'data="([0-9]+)', before)), default=1) * _IDS_IN_A_DRAWING
        ids = count(max([first, *map(int, re.findall("_x0000_s([0-9]+)", before))]) + 1)
        added = "" if "_x0000_t202" in text else _BOX_TYPE
        added += "".join(_new_box(next(ids), row, column) for row, column in arriving)
        text = text.replace("</xml>", f"{added}</xml>")
    if text != before:
        sheet.editor.replace(part, text.encode())


def _drawing(sheet: Worksheet, is_needed: bool) -> str | None:
    editor = sheet.editor
    if pointer := sheet.root.child("legacyDrawing"):
        return editor.link_of(sheet.part, pointer).target or None
    if not is_needed:
        return None
    # Each drawing of a workbook numbers its boxes in a block of its own.
    others = "".join(editor.package.read(name).decode("latin-1") for name in _drawings(sheet))
    block = max(map(int, re.findall(r'data="(?:[0-9]+,)*([0-9]+)"', others)), default=0) + 1
    layout = f'<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{block}"/></o:shapelayout>'
    xml, name = f"<xml {_NAMESPACES}>{layout}</xml>", "xl/drawings/vmlDrawing{}.vml"
    part, link_id = editor.add(sheet.part, "vmlDrawing", name, xml, _DRAWING_TYPE)
    sheet.add(element("legacyDrawing", **link(sheet.root, link_id)))
    return part


def _drawings(sheet: Worksheet) -> list[str]:
    names = (entry.filename for entry in sheet.editor.package.entries)
    return [name for name in names if name.lower().endswith(".vml")]


def _moved_box(box: str, sheet: Worksheet, destination: Destination) -> str:
    """The box's own row and column count from 0."""
    row, column = (re.search(rf"<{PREFIX}{tag}>\s*([0-9]+)", box) for tag in ("Row", "Column"))
    if not (row and column and re.search("ObjectType=.Note", box)):
        return box
    target, new_row, new_column = destination(sheet, int(row[1]) + 1, int(column[1]) + 1)
    if target is not sheet:
        return ""
    down, across = new_row - 1 - int(row[1]), new_column - 1 - int(column[1])
    # An anchor is two corners, each a column and a row with an offset into it.
    for tag, steps in (("Row", [down]), ("Column", [across]), ("Anchor", [across, 0, down, 0] * 2)):
        if (found := re.search(rf"<{PREFIX}{tag}>([0-9,\s]+)", box)) and any(steps):
            numbers = zip(re.findall("[0-9]+", found[1]), steps, strict=False)
            moved = ", ".join(str(max(int(number) + step, 0)) for number, step in numbers)
            box = box[: found.start(1)] + moved + box[found.end(1) :]
    return box


def _new_box(number: int, row: int, column: int) -> str:
    return (
        f'<v:shape {_NAMESPACES} id="_x0000_s{number}" type="#_x0000_t202" fillcolor="#ffffe1" '
        'style="position:absolute;width:144pt;height:75pt;visibility:hidden" o:insetmode="auto">'
        '<v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>'
        f"<x:Anchor>{column}, 15, {row - 1}, 2, {column + 3}, 15, {row + 4}, 2</x:Anchor>"
        f"<x:AutoFill>False</x:AutoFill><x:Row>{row - 1}</x:Row><x:Column>{column - 1}</x:Column>"
        "</x:ClientData></v:shape>"
    )
