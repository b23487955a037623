"""A sheet's extensions, which hold its sparklines and the rules of Excel's later kinds."""

import re
from collections.abc import Sequence

from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.markup import Node, element, parse, with_prefix

# In the order in which Excel writes them, before any other extension.
EXTENSION_LISTS = ("conditionalFormattings", "dataValidations", "sparklineGroups")
_NAMESPACES = {
    "xmlns:x14": "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main",
    "xmlns:xm": "http://schemas.microsoft.com/office/excel/2006/main",
}


def copy_to_extension(node: Node, holders: Sequence[Node], sheet: Worksheet) -> Node:
    """`holders` are the elements around the node on its own sheet, from the `ext` inwards."""
    extension, *lists = holders
    parent = _extension(sheet, extension.get("uri"))
    for holder in lists:
        alike = (each for each in parent.children() if _emptied(each) == _emptied(holder))
        parent = next(alike, None) or _add(parent, _emptied(holder))
    copy = _add(parent, node.portable())
    # The parts of a format are in the sheet's own namespace.
    for look in copy.descendants("dxf"):
        look.content = [with_prefix(each.portable(), sheet.root.prefix) for each in look.children()]
    listing = sheet.ensure("extLst")
    listing.content = [*sorted(listing.children(), key=_rank)]
    return copy


def _extension(sheet: Worksheet, uri: str) -> Node:
    listing = sheet.ensure("extLst")
    existing = (each for each in listing.children() if each.get("uri").lower() == uri.lower())
    extension = next(existing, None) or listing.add(element("ext", uri=uri))
    for name, namespace in _NAMESPACES.items():
        extension.set(name, namespace)
    return extension


def _emptied(holder: Node) -> str:
    """A group of sparklines keeps its kind, its colours and its axes."""
    if holder.tag != "sparklineGroup":
        return element(holder.tag)
    group = Node(holder.opening)
    group.content = [each for each in holder.children() if each.tag != "sparklines"]
    return group.portable()


def _add(parent: Node, xml: str) -> Node:
    xml = re.sub(r"(</?)x14:(f|sqref)\b", r"\1xm:\2", with_prefix(xml, "x14:"))
    parent.content.append(node := parse(xml).children()[0])
    return node


def _rank(extension: Node) -> int:
    ranks = (at for at, tag in enumerate(EXTENSION_LISTS) if extension.child(tag))
    return next(ranks, len(EXTENSION_LISTS))
