"""The series of charts, each with a copy of the values that it last showed."""

from collections.abc import Iterator

from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.markup import Node

_CHART_TYPES = (
    "application/vnd.openxmlformats-officedocument.drawingml.chart+xml",
    "application/vnd.ms-office.chartex+xml",
)
_HOLDERS = ("numRef", "strRef", "multiLvlStrRef", "numDim", "strDim", "datalabelsRange")
_COPIES = ("numCache", "strCache", "multiLvlStrCache", "lvl", "dlblRangeCache")


def chart_references(editor: Editor) -> Iterator[tuple[str, Node]]:
    """The formula of each name, set of labels and set of values, and the element that holds it."""
    for part in editor.parts_typed(*_CHART_TYPES):
        for holder in editor.xml(part).descendants(*_HOLDERS):
            if formula := holder.child("f"):
                yield formula.text, holder


def forget_values(holder: Node) -> None:
    """A spreadsheet then draws from the cells, and no preview shows the old values."""
    holder.remove(*(each for each in holder.children() if each.tag in _COPIES))


def chart_formulas(editor: Editor) -> Iterator[list[Node]]:
    """Those of each series together: its name, its labels and its values. Others come alone."""
    for part in editor.parts_typed(*_CHART_TYPES):
        chart = editor.xml(part)
        series = [list(each.descendants("f")) for each in chart.descendants("ser", "data")]
        listed = {formula for formulas in series for formula in formulas}
        yield from filter(None, series)
        yield from ([each] for each in chart.descendants("f") if each not in listed)
