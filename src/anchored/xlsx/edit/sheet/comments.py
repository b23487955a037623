"""The comments of a sheet. Each has a text, a box in a drawing and, if it is threaded, replies."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import count

from anchored.xlsx.addresses import Position, Spot, cell_name, parse_area
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.markup import MAIN, PREFIX, Node, element, link
from anchored.xlsx.text import escape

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


def commented_cells(sheet: Worksheet) -> list[Position]:
    return [cell for _, _, cell in _nodes(sheet, "comments", "comment")]


def move_comments(sheets: Mapping[str, Worksheet], destination: Callable[[Spot], Spot]) -> None:
    """`sheets` is by lower-case name."""
    found = [
        (root, node, Spot(name, *cell))
        for name, sheet in sheets.items()
        for kind, tag in (("comments", "comment"), ("threadedComment", "threadedComment"))
        for root, node, cell in _nodes(sheet, kind, tag)
    ]
    arriving: dict[str, list[Spot]] = {name: [] for name in sheets}
    for root, node, old in found:
        new = destination(old)
        if new != old:
            node.set("ref", cell_name(new.row, new.column))
        if new.sheet == old.sheet:
            continue
        (root.child("commentList") or root).remove(node)
        if node.tag == "comment":
            _add_comment(sheets[new.sheet], node, list(root.descendants("author")))
            arriving[new.sheet].append(new)
        else:
            _threads(sheets[new.sheet]).add(node.portable())
    for name, sheet in sheets.items():
        _move_boxes(sheet, partial(_moved_box, name, destination), arriving[name])


def _nodes(sheet: Worksheet, kind: str, tag: str) -> Iterator[tuple[Node, Node, Position]]:
    """Each comment or reply, with the root of its part and its cell."""
    for part in sheet.editor.related(sheet.part, kind):
        root = sheet.editor.xml(part)
        for node in root.descendants(tag):
            if area := parse_area(node.get("ref")):
                yield root, node, (area.top, area.left)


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


def _move_boxes(sheet: Worksheet, moved: Callable[[str], str], arriving: Sequence[Spot]) -> None:
    part = _drawing(sheet, is_needed=bool(arriving))
    if part is None:
        return
    before = sheet.editor.text(part)
    text = _BOX.sub(lambda box: moved(box[0]), before)
    if arriving:
        first = max(map(int, re.findall(r'data="([0-9]+)', before)), default=1) * _IDS_IN_A_DRAWING
        ids = count(max([first, *map(int, re.findall("_x0000_s([0-9]+)", before))]) + 1)
        added = "" if "_x0000_t202" in text else _BOX_TYPE
        added += "".join(_new_box(next(ids), each.row, each.column) for each in arriving)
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
    drawings = (e.filename for e in editor.package.entries if e.filename.lower().endswith(".vml"))
    others = "".join(editor.package.read(name).decode("latin-1") for name in drawings)
    block = max(map(int, re.findall(r'data="(?:[0-9]+,)*([0-9]+)"', others)), default=0) + 1
    layout = f'<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{block}"/></o:shapelayout>'
    xml, name = f"<xml {_NAMESPACES}>{layout}</xml>", "xl/drawings/vmlDrawing{}.vml"
    part, link_id = editor.add(sheet.part, "vmlDrawing", name, xml, _DRAWING_TYPE)
    sheet.add(element("legacyDrawing", **link(sheet.root, link_id)))
    return part


def _moved_box(sheet: str, destination: Callable[[Spot], Spot], box: str) -> str:
    """The box's own row and column count from 0."""
    row, column = (re.search(rf"<{PREFIX}{tag}>\s*([0-9]+)", box) for tag in ("Row", "Column"))
    if not (row and column and re.search("ObjectType=.Note", box)):
        return box
    old = Spot(sheet, int(row[1]) + 1, int(column[1]) + 1)
    new = destination(old)
    if new.sheet != sheet:
        return ""
    down, across = new.row - old.row, new.column - old.column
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
