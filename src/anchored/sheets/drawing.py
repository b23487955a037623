"""Native charts in the house style."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from openpyxl import chart as native
from openpyxl.chart import data_source as source
from openpyxl.chart.axis import ChartLines, NumericAxis
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series as NativeSeries
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import (
    CharacterProperties,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
)
from openpyxl.utils import absolute_coordinate, quote_sheetname
from openpyxl.worksheet.worksheet import Worksheet

from anchored.sheets import theme
from anchored.sheets.charts import CHARTS_A_ROW, CellRange, Chart, ChartGrid, ChartSeries
from anchored.xlsx.text import only_printable

# In a drawing's units: a column's width counts digits of 7 pixels.
_DIGIT, _LINE_WIDTH = 7 * 9525, 19050
_DIGITS_BETWEEN_CHARTS = 1.5


def draw(sheet: Worksheet, grid: ChartGrid, widths: Sequence[float]) -> None:
    edges = [0, *accumulate(widths)]

    def corner(digits: float, top: int) -> AnchorMarker:
        column = bisect_right(edges, digits) - 1
        return AnchorMarker(column, int((digits - edges[column]) * _DIGIT), top - 1)

    for at, chart in enumerate(grid.charts):
        down, across = divmod(at, CHARTS_A_ROW)
        in_row = min(len(grid.charts) - down * CHARTS_A_ROW, CHARTS_A_ROW)
        top, step = grid.top + down * (grid.rows + 1), (edges[-1] + _DIGITS_BETWEEN_CHARTS) / in_row
        drawn = _native(chart)
        drawn.anchor = TwoCellAnchor(
            _from=corner(across * step, top),
            to=corner((across + 1) * step - _DIGITS_BETWEEN_CHARTS, top + grid.rows),
        )
        sheet.add_chart(drawn)


def _native(chart: Chart) -> native.BarChart | native.LineChart | native.ScatterChart:
    bars = native.BarChart(gapWidth=70, varyColors=False)
    if chart.stacked:
        bars.grouping, bars.overlap = "stacked", 100
    lines = (
        native.ScatterChart(scatterStyle="lineMarker", varyColors=False)
        if chart.x_format
        else native.LineChart(varyColors=False)
    )
    for series in chart.series:
        (bars if series.mark == "bars" else lines).series.append(_series(chart, series))
    drawn = bars if bars.series else lines
    if bars.series and lines.series:
        drawn += lines

    font = CharacterProperties(sz=1100, b=True, solidFill=theme.NAVY)
    heading = Paragraph(r=[RegularTextRun(font, only_printable(chart.title))])
    drawn.title = Title(Text(rich=RichText(p=[heading])), overlay=False)
    has_legend = chart.legend and len(chart.series) > 1
    drawn.legend = native.legend.Legend("b", overlay=False) if has_legend else None
    small = ParagraphProperties(defRPr=CharacterProperties(sz=900, solidFill=theme.GREY))
    labels = RichText(p=[Paragraph(small, r=[])])
    if drawn.legend:
        drawn.legend.txPr = labels
    drawn.roundedCorners = False
    faint = LineProperties(solidFill=theme.FAINT)
    drawn.graphical_properties = GraphicalProperties(solidFill=theme.WHITE, ln=faint)
    for axis, number_format, limits, step in (
        (drawn.x_axis, chart.x_format, chart.x_limits, chart.x_step),
        (drawn.y_axis, chart.y_format, chart.y_limits, chart.y_step),
    ):
        axis.delete, axis.tickLblPos, axis.number_format = False, "low", number_format
        axis.txPr, axis.majorTickMark = labels, "none"
        axis.scaling.min, axis.scaling.max = limits
        if isinstance(axis, NumericAxis):
            axis.majorUnit = step
    drawn.x_axis.axPos, drawn.x_axis.majorGridlines = "b", None
    drawn.x_axis.spPr = GraphicalProperties(ln=LineProperties(solidFill=theme.SILVER))
    drawn.y_axis.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    drawn.y_axis.majorGridlines = ChartLines(GraphicalProperties(ln=faint))
    return drawn


def _series(chart: Chart, series: ChartSeries) -> NativeSeries:
    drawn = NativeSeries(tx=SeriesLabel(v=only_printable(series.name)))
    values = source.NumDataSource(_numbers(series.values))
    if chart.x_format:
        drawn.xVal, drawn.yVal = source.AxDataSource(numRef=_numbers(chart.x)), values
    else:
        drawn.cat, drawn.val = source.AxDataSource(strRef=_texts(chart.x)), values
    solid = GraphicalProperties(solidFill=series.colour, ln=LineProperties(noFill=True))
    if series.mark == "bars":
        drawn.spPr, drawn.invertIfNegative = solid, False
    elif series.mark == "line":
        drawn.spPr = GraphicalProperties(ln=LineProperties(_LINE_WIDTH, solidFill=series.colour))
        drawn.marker, drawn.smooth = Marker("none"), False
    else:
        drawn.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
        drawn.marker, drawn.smooth = Marker("circle", 7, solid), False
    return drawn


def _numbers(cells: CellRange) -> source.NumRef:
    points = [
        source.NumVal(at, v=repr(value))
        for at, value in enumerate(cells.values)
        if not isinstance(value, str) and math.isfinite(value)
    ]
    saved = source.NumData(ptCount=len(cells.values), pt=points)
    return source.NumRef(_reference(cells), saved)


def _texts(cells: CellRange) -> source.StrRef:
    texts = (each if isinstance(each, str) else f"{each:.15g}" for each in cells.values)
    points = [source.StrVal(at, v=only_printable(text)) for at, text in enumerate(texts)]
    return source.StrRef(_reference(cells), source.StrData(len(points), points))


def _reference(cells: CellRange) -> str:
    return f"{quote_sheetname(cells.sheet)}!{absolute_coordinate(str(cells.area))}"
