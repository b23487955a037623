"""The chart of the largest expected beats and misses, and the table that it is drawn from."""

from collections.abc import Sequence

import numpy as np
from openpyxl.chart import BarChart
from openpyxl.chart.axis import ChartLines
from openpyxl.chart.data_source import (
    AxDataSource,
    NumData,
    NumDataSource,
    NumFmt,
    NumRef,
    NumVal,
    StrData,
    StrRef,
    StrVal,
)
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor

from anchored.base.columns import Floats, Integers, Labels
from anchored.reports.audit.content import Content, NamedColumns
from anchored.reports.audit.shape import KEY, LARGEST, WORKINGS
from anchored.rule.rounding import CONTRIBUTIONS
from anchored.sheets import theme
from anchored.sheets.pages import Look, Page, PageCells, cell
from anchored.xlsx.addresses import Area

EACH_SIDE = 10
HEADER_ROW = 29

_WIDTHS = (8, 36, 18, 14, 17, 20)
_TERMS = {"Customary beat": theme.SILVER, "Gap term": theme.NAVY, "Revision term": theme.AMBER}
CHART_AREA = Area(top=4, left=1, bottom=HEADER_ROW - 2, right=len(_WIDTHS))


def largest_lines(reworked: NamedColumns) -> Integers:
    """From the largest beat down to the largest miss."""
    surprise: Floats = reworked["expected_surprise"]
    falling = np.argsort(-surprise, kind="stable")
    beats, misses = falling[surprise[falling] > 0], falling[surprise[falling] < 0]
    return np.concatenate([beats[:EACH_SIDE], misses[-EACH_SIDE:]]) + 1


def largest_page(content: Content) -> Page:
    reworked, lines = content.reworked, content.charted_lines
    page = Page(LARGEST, _WIDTHS)
    subtitle = f"Up to {EACH_SIDE} of each, as a share of consensus. The terms sum to the surprise."
    page.add_title("Largest expected beats and misses", subtitle)
    chart = chart_of(content)
    if chart is None:
        page.add(cell("No row is expected to beat or miss consensus.", Look()))
        return page
    page.next_row = HEADER_ROW
    numeric = (*_TERMS, "Expected surprise")
    page.add_heading("Line", "Subject, metric and period", *numeric, numeric=numeric)

    looked_up = content.shape.cells_on(WORKINGS, f"$A{HEADER_ROW + 1}")
    joined = '&" "&'.join(looked_up[name] for name in KEY)
    terms = {name: reworked[name][lines - 1] for name in CONTRIBUTIONS}
    total = reworked["expected_surprise"][lines - 1]
    page.add(
        PageCells(lines.astype(np.float64), Look("0", colour=theme.GREY, align="left")),
        PageCells(Labels.of(_labels(content)), Look(), f"TRIM({joined})"),
        *(PageCells(terms[name], Look(theme.PERCENT), looked_up[name]) for name in terms),
        PageCells(total, Look(theme.PERCENT, bold=True), looked_up["expected_surprise"]),
    )
    page.draw = lambda sheet: sheet.add_chart(chart)
    return page


def _labels(content: Content) -> list[str]:
    """As TRIM gives them."""
    parts = [content.reworked[name][content.charted_lines - 1].tolist() for name in KEY]
    return [" ".join(filter(None, " ".join(key).split(" "))) for key in zip(*parts, strict=True)]


def chart_of(content: Content) -> BarChart | None:
    labels = _labels(content)
    if not labels:
        return None

    def down(column: str) -> str:
        return f"{LARGEST}!${column}${HEADER_ROW + 1}:${column}${HEADER_ROW + len(labels)}"

    chart = BarChart(barDir="bar", grouping="stacked", overlap=100, gapWidth=45, varyColors=False)
    for at, (term, field, column) in enumerate(zip(_TERMS, CONTRIBUTIONS, "CDE", strict=True)):
        name, categories, numbers = f"{LARGEST}!${column}${HEADER_ROW}", down("B"), down(column)
        values = content.reworked[field][content.charted_lines - 1]
        # The saved values are what a preview draws.
        points = [NumVal(point, v=repr(value)) for point, value in enumerate(values.tolist())]
        chart.series.append(
            Series(
                idx=at,
                order=at,
                tx=SeriesLabel(_texts(name, [term])),
                cat=AxDataSource(strRef=_texts(categories, labels)),
                val=NumDataSource(NumRef(numbers, NumData(theme.PERCENT, len(points), points))),
                spPr=GraphicalProperties(solidFill=_TERMS[term]),
                invertIfNegative=False,
            )
        )
    faint = GraphicalProperties(ln=LineProperties(solidFill=theme.FAINT))
    chart.x_axis.scaling.orientation, chart.x_axis.tickLblPos = "maxMin", "low"
    chart.x_axis.tickLblSkip = 1
    chart.y_axis.numFmt = NumFmt("0.0%", sourceLinked=False)
    chart.y_axis.majorGridlines = ChartLines(faint)
    chart.y_axis.spPr = chart.graphical_properties = faint
    chart.x_axis.delete = chart.y_axis.delete = chart.roundedCorners = False
    chart.legend.position, chart.legend.overlay = "b", False
    chart.anchor = TwoCellAnchor(
        editAs="twoCell",
        _from=AnchorMarker(row=CHART_AREA.top - 1),
        to=AnchorMarker(col=CHART_AREA.right, row=CHART_AREA.bottom),
    )
    return chart


def _texts(reference: str, texts: Sequence[str]) -> StrRef:
    shown = ("".join(filter(str.isprintable, text)) for text in texts)
    return StrRef(reference, StrData(len(texts), [StrVal(at, v=v) for at, v in enumerate(shown)]))
