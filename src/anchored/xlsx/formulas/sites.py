"""The formulas that are in no cell: those of names, charts, table columns and pivot tables."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

from anchored.xlsx.addresses import Area, Position, Spot
from anchored.xlsx.edit.book_editor import BookEditor
from anchored.xlsx.edit.chart_series import chart_formulas
from anchored.xlsx.edit.pivots import Pivot
from anchored.xlsx.formulas.references import on_sheet
from anchored.xlsx.markup import Node


class Written(NamedTuple):
    """A formula, without "=", wherever it is."""

    # Such as "Model!B2" or "the name Weights".
    where: str
    text: str
    # In lower case: the sheet that a bare address in it means.
    sheet: str | None = None
    # None for a name, a chart, a pivot or a rule.
    cell: Position | None = None
    # It serves many rows, so an address without "$" is relative to each.
    is_filled: bool = False
    # The height of an array formula that cannot spill further.
    array_rows: int = 0
    # The row in which a sparkline is drawn.
    sparkline_row: int = 0

    @property
    def spot(self) -> Spot | None:
        return Spot(self.sheet, *self.cell) if self.sheet and self.cell else None


# A formula, and how to give it a new text.
Site: TypeAlias = tuple[Written, Callable[[str], object]]
_BETWEEN = ",\t"


def of_cell(sheet: str, area: Area, text: str, can_spill: bool) -> Written:
    """`area` is the cell, or all that its array formula fills."""
    where, cell = f"{sheet}!{area.first_cell}", (area.top, area.left)
    is_fixed = area.bottom > area.top and not can_spill
    return Written(where, text, sheet.lower(), cell, array_rows=len(area.rows) if is_fixed else 0)


def of_name(name: str, text: str) -> Written:
    # An address without "$" moves with whichever cell uses the name.
    return Written(f"the name {name}", text, is_filled=True)


def sites_outside_cells(editor: BookEditor, pivots: Iterable[Pivot]) -> Iterator[Site]:
    for name in editor.xml(editor.book.part).descendants("definedName"):
        yield of_name(name.get("name"), name.text), partial(setattr, name, "text")
    for nodes in chart_formulas(editor):
        # As Excel shows it, which also says that the labels and the values are paired.
        text = f"SERIES({_BETWEEN.join(each.text for each in nodes)})"
        yield Written("a chart", text), partial(_set_series, nodes)
    for table in editor.book.tables:
        root = editor.xml(table.part)
        where, sheet = f"the table {table.name}", table.sheet.name.lower()
        for node in root.descendants("calculatedColumnFormula"):
            yield Written(where, node.text, sheet, is_filled=True), partial(setattr, node, "text")
        for node in root.descendants("totalsRowFormula"):
            totals = Written(f"the totals of {where}", node.text, sheet)
            yield totals, partial(setattr, node, "text")
    for pivot in pivots:
        for source in pivot.ranges(editor):
            text = on_sheet(source.get("sheet"), source.get("ref"))
            yield Written(f"a pivot table on {pivot.sheet}", text), partial(_set_source, source)


def _set_series(nodes: list[Node], text: str) -> None:
    for node, own in zip(nodes, text.removeprefix("SERIES(")[:-1].split(_BETWEEN), strict=True):
        if own != node.text:
            node.text = own


def _set_source(source: Node, text: str) -> None:
    source.set("ref", text.rpartition("!")[2])
