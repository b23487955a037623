"""What a sheet attaches to its cells by their addresses: rules, links, merges and sparklines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from anchored.xlsx.addresses import Area, parse_area
from anchored.xlsx.edit.sheet.extensions import EXTENSION_LISTS, copy_to_extension
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.formulas.references import shifted
from anchored.xlsx.markup import Node, link, next_number

_RULES = ("conditionalFormatting", "dataValidation")
_LISTS = {"dataValidation": "dataValidations", "hyperlink": "hyperlinks", "mergeCell": "mergeCells"}
_ATTACHMENTS = (*_RULES, *_LISTS, "sparkline")
_NEVER_EMPTY = (*_LISTS.values(), *EXTENSION_LISTS, "sparklines", "ext", "extLst")


class Attachment(NamedTuple):
    sheet: Worksheet
    # The elements around it, from the sheet's root inwards.
    holders: tuple[Node, ...]
    node: Node
    areas: list[Area]

    @property
    def is_rule(self) -> bool:
        """A rule can cover several areas. A link, a merge and a sparkline have one."""
        return self.node.tag in _RULES

    @property
    def formulas(self) -> list[Node]:
        found = self.node.descendants("formula", "formula1", "formula2", "f")
        return [each for each in found if not each.children()]


def attachments_of(sheet: Worksheet) -> list[Attachment]:
    return list(_below(sheet, (sheet.root,)))


def move_attachment(
    attachment: Attachment, pieces_of: Callable[[Area], Iterable[tuple[Worksheet, Area]]]
) -> None:
    """`pieces_of` says on which sheets, and where, the cells of an area are to be."""
    sheet, holders, node, areas = attachment
    pieces = [piece for area in areas for piece in pieces_of(area)]
    if pieces == [(sheet, area) for area in areas]:
        return
    by_sheet: dict[Worksheet, list[Area]] = defaultdict(list)
    for target, area in pieces:
        by_sheet[target].append(area)
    groups = [(target, _joined(found)) for target, found in by_sheet.items()]
    if not attachment.is_rule:
        groups = [(target, [area]) for target, area in pieces]
    staying = next((group for group in groups if group[0] is sheet), None)
    for group in groups:
        if group is not staying and not _only_adds_looks(node):
            _place(attachment._replace(node=_copy(attachment, group[0])), group[1])
    if staying:
        _place(attachment, staying[1])
    else:
        holders[-1].remove(node)


def tidy_lists(sheet: Worksheet) -> None:
    """Each has a count, and none may be empty."""

    def tidy(parent: Node) -> None:
        for child in parent.children():
            tidy(child)
            is_empty = child.tag in _NEVER_EMPTY and not child.children()
            if is_empty or (child.tag == "sparklineGroup" and child.child("sparklines") is None):
                parent.remove(child)
            elif child.tag in ("dataValidations", "mergeCells"):
                child.recount()

    tidy(sheet.root)


def _below(sheet: Worksheet, holders: tuple[Node, ...]) -> Iterator[Attachment]:
    for node in holders[-1].children():
        if node.tag in _ATTACHMENTS:
            own = node.child("sqref")
            written = own.text if own else node.get("sqref") or node.get("ref")
            if areas := [area for each in written.split() if (area := parse_area(each))]:
                yield Attachment(sheet, holders, node, areas)
        else:
            yield from _below(sheet, (*holders, node))


def _joined(areas: Iterable[Area]) -> list[Area]:
    rows: dict[tuple[int, int], list[range]] = defaultdict(list)
    for area in sorted(areas):
        found = rows[area.left, area.right]
        is_next = found and found[-1].stop == area.top
        found.append(range(found.pop().start if is_next else area.top, area.bottom + 1))
    return sorted(
        Area(run.start, left, run[-1], right)
        for (left, right), found in rows.items()
        for run in found
    )


def _place(attachment: Attachment, areas: Sequence[Area]) -> None:
    node, was = attachment.node, attachment.areas[0]
    # A rule's formula is written for its first cell. A sparkline's is followed with the others.
    if node.tag != "sparkline" and (areas[0].top, areas[0].left) != (was.top, was.left):
        for formula in attachment.formulas:
            formula.text = shifted(formula.text, areas[0].top - was.top, areas[0].left - was.left)
    written = " ".join(area.first_cell if area.is_one_cell else str(area) for area in areas)
    if own := node.child("sqref"):
        own.text = written
    else:
        node.set("sqref" if attachment.is_rule else "ref", written)


def _only_adds_looks(node: Node) -> bool:
    """A data bar is a plain rule, and an extension without a priority that says how it is drawn."""
    rules = node.children("cfRule")
    return bool(rules and node.child("sqref")) and not any(each.get("priority") for each in rules)


def _copy(attachment: Attachment, target: Worksheet) -> Node:
    source, holders, node, _ = attachment
    if extension := list(dropwhile(lambda each: each.tag != "ext", holders)):
        copy = copy_to_extension(node, extension, target)
    elif node.tag in _LISTS:
        copy = target.ensure(_LISTS[node.tag]).add(node.portable())
    else:
        copy = target.add(node.portable())
    for rule in copy.children("cfRule"):
        rule.set("priority", next_number(target.root.descendants("cfRule"), "priority"))
    if address := source.editor.link_of(source.part, node).target:
        link_id = target.editor.add_link(target.part, "hyperlink", address, is_external=True)
        for name, value in link(target.root, link_id).items():
            copy.set(name, value)
    return copy
