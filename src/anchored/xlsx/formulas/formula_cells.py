"""The formulas of one sheet: finding them, rewording them, and removing their saved results."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from anchored.xlsx.addresses import Area, RowSweep, parse_area
from anchored.xlsx.edit.sheet.loose_cells import without_result_type
from anchored.xlsx.edit.sheet.sheet_data import SheetData, Span
from anchored.xlsx.formulas.references import shifted
from anchored.xlsx.markup import IN_TAG, PREFIX, attributes_of, element, text_of, with_prefix
from anchored.xlsx.text import escape

_RESULT = re.compile(rf"<({PREFIX}(?:v|is))(?=[\s/>]){IN_TAG}(?:(?<=/)>|>.*?</\1\s*>)", re.DOTALL)
# Those of conditional formats, validations and sparklines, which come after the cells.
_RULE = re.compile(
    rf"(?P<sparkline>sparkline>\s*)?<{PREFIX}(?:f|formula[12]?)>(?P<text>[^<]+)"
    rf"(?(sparkline)</{PREFIX}f>\s*<{PREFIX}sqref>[A-Z]+(?P<row>[0-9]{{1,7}}))"
)


class FormulaCell(NamedTuple):
    # The cell or, for an array formula or a data table, all the cells that it fills.
    area: Area
    # A cell that shares a formula has the text of the first cell, and its distance from that.
    written: str
    shift: tuple[int, int]
    # normal, shared, array or dataTable
    kind: str
    # All the cells that this text serves.
    group: Area
    cell: Span
    # Where its element lies in the XML, and the text in that.
    element_at: range
    text_at: range

    @property
    def text(self) -> str:
        return shifted(self.written, *self.shift) if any(self.shift) else self.written


class SheetFormulas:
    """Edits gather until `edited` is asked for. Raises ValueError where the XML is broken."""

    def __init__(self, xml: str) -> None:
        self._data = data = SheetData(xml)
        tag = re.escape(data.prefix) + "f"
        self._formula = re.compile(
            rf"<{tag}(?=[\s/>])({IN_TAG})(?:(?<=/)>|>(.*?)</{tag}\s*>)", re.S
        )
        # By where it starts, where each replaced piece ends and what replaces it.
        self._edits: dict[int, tuple[int, str]] = {}

    @cached_property
    def cells(self) -> list[FormulaCell]:
        found: list[FormulaCell] = []
        firsts: dict[str | None, FormulaCell] = {}
        for row, cell, formula in self._formula_elements():
            attributes = attributes_of(formula[1]) if formula[1] else {}
            kind, text = attributes.get("t", "normal"), text_of(formula[2] or "")
            here = Area.of_cell(row, cell.number)
            group = (parse_area(attributes["ref"]) if "ref" in attributes else None) or here
            area = group if kind in ("array", "dataTable") else here
            element_at, text_at = range(*formula.span()), range(*formula.span(2))
            each = FormulaCell(area, text, (0, 0), kind, group, cell, element_at, text_at)
            if kind == "dataTable":
                each = each._replace(written=_data_table_inputs(area), text_at=range(0))
            elif kind == "shared" and text:
                firsts[attributes.get("si")] = each
            elif kind == "shared" and (first := firsts.get(attributes.get("si"))):
                shift = row - first.area.top, cell.number - first.area.left
                each = each._replace(written=first.written, shift=shift, group=first.group)
            found.append(each)
        return found

    def reword(self, cell: FormulaCell, text: str) -> None:
        if cell.kind == "shared":
            self.unshare([cell])
            self._write_whole(cell, text)
        elif cell.text_at:
            self._edits[cell.text_at.start] = cell.text_at.stop, escape(text)

    def unshare(self, cells: Iterable[FormulaCell]) -> None:
        """Give these cells, and all that share a formula with them, texts of their own."""
        for cell in cells:
            for member in self._sharing.pop((cell.group, cell.written), []):
                self._write_whole(member, member.text)

    def can_spill(self, cell: FormulaCell) -> bool:
        return "cm" in attributes_of(self._data.opening(cell.cell))

    def rules(self) -> Iterator[tuple[str, int, Callable[[str], None]]]:
        """Each formula after the cells, the row of its sparkline or 0, and how to reword it."""
        for rule in _RULE.finditer(self._data.xml, self._data.end):
            yield text_of(rule["text"]), int(rule["row"] or 0), partial(self._reword_rule, rule)

    def forget_results(self, cells: Collection[FormulaCell]) -> None:
        """A spreadsheet then has to calculate these cells, and no reader sees a stale number."""
        for cell in cells:
            self._forget(cell.cell)
        if arrays := [cell.area for cell in cells if not cell.area.is_one_cell]:
            for span in self._cells_in(arrays):
                self._forget(span)

    @property
    def has_edits(self) -> bool:
        return bool(self._edits)

    def edited(self) -> str:
        """The sheet's XML as it now stands."""
        pieces, position = [], 0
        for start, (end, replacement) in sorted(self._edits.items()):
            pieces += [self._data.xml[position:start], replacement]
            position = end
        return "".join([*pieces, self._data.xml[position:]])

    @cached_property
    def _sharing(self) -> dict[tuple[Area, str], list[FormulaCell]]:
        groups = defaultdict(list)
        for cell in self.cells:
            if cell.kind == "shared":
                groups[cell.group, cell.written].append(cell)
        return groups

    def _write_whole(self, cell: FormulaCell, text: str) -> None:
        xml = with_prefix(element("f", escape(text)), self._data.prefix)
        self._edits[cell.element_at.start] = cell.element_at.stop, xml

    def _reword_rule(self, rule: re.Match[str], text: str) -> None:
        self._edits[rule.start("text")] = rule.end("text"), escape(text)

    def _formula_elements(self) -> Iterator[tuple[int, Span, re.Match[str]]]:
        data = self._data
        for row in data.rows() if self._formula.search(data.xml, data.start, data.end) else ():
            for formula in self._formula.finditer(data.xml, row.content_start, row.content_end):
                yield row.number, data.cell_around(row, formula.start()), formula

    def _cells_in(self, areas: list[Area]) -> Iterator[Span]:
        sweep = RowSweep(areas)
        for row in self._data.rows():
            crossing = [areas[at] for at in sweep.positions_on(row.number)]
            for cell in self._data.cells(row) if crossing else ():
                if any(area.left <= cell.number <= area.right for area in crossing):
                    yield cell

    def _forget(self, cell: Span) -> None:
        for result in _RESULT.finditer(self._data.xml, cell.content_start, cell.content_end):
            self._edits[result.start()] = result.end(), ""
            opening = without_result_type(self._data.opening(cell))
            self._edits[cell.start] = cell.content_start, opening


def _data_table_inputs(area: Area) -> str:
    """A what-if table reads the row above it and the column to its left."""
    return str(area._replace(top=max(area.top - 1, 1), left=max(area.left - 1, 1)))
