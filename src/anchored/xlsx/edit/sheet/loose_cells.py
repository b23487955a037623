"""Cells that are lifted off a sheet, to be put down elsewhere with all that they hold."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from anchored.xlsx.addresses import Position, cell_name
from anchored.xlsx.markup import IN_TAG, attributes_of, with_attribute
from anchored.xlsx.text import escape

_FORMULA = re.compile(rf"(<f(?=[\s>]){IN_TAG}>).*?</f>", re.DOTALL)


class LooseCell(NamedTuple):
    """Its XML, without a namespace prefix. Its formula must not be a shared one."""

    opening: str = "<c/>"
    # What follows the start tag.
    rest: str = ""

    @classmethod
    def of_text(cls, text: str, style: int) -> "LooseCell":
        content = f'<is><t xml:space="preserve">{escape(text)}</t></is></c>'
        return cls('<c t="inlineStr">', content).with_style(style)

    @property
    def style(self) -> int:
        return int(attributes_of(self.opening).get("s") or 0)

    def emptied(self) -> "LooseCell":
        return LooseCell().with_style(self.style)

    def with_style(self, style: int) -> "LooseCell":
        return self._replace(opening=with_attribute(self.opening, "s", style or None))

    def with_formula(self, text: str) -> "LooseCell":
        """For a cell that has a formula. It keeps its kind, such as an array's, but no result."""
        tag = _FORMULA.search(self.rest)
        content = f"{tag[1] if tag else '<f>'}{escape(text)}</f></c>"
        return LooseCell(without_result_type(self.opening), content)

    def at(self, row: int, column: int) -> str:
        name, rest = cell_name(row, column), self.rest
        if "ref=" in rest and (tag := _FORMULA.match(rest.lstrip())) and "ref=" in tag[1]:
            rest = rest.replace(tag[1], with_attribute(tag[1], "ref", name), 1)
        # The address comes first, where the quick reader looks for it.
        return f'<c r="{name}"{with_attribute(self.opening, "r", None)[2:]}{rest}'


def without_result_type(opening: str) -> str:
    """A cell's start tag without what its result was: its type, and any picture or rich value."""
    return with_attribute(with_attribute(opening, "t", None), "vm", None)


class Placements(NamedTuple):
    """What goes on a sheet besides its blocks."""

    # None takes away the cell that is there.
    cells: dict[Position, LooseCell | None]
    # Those of single cells in the blocks.
    styles: dict[Position, int]
    # By row: its height and format, in place of those that it has.
    row_settings: dict[int, Mapping[str, str]]


NOTHING_PLACED = Placements({}, {}, {})
