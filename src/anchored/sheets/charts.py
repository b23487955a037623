"""What a native chart shows. `drawing` turns it into the workbook's own chart."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from anchored.sheets import theme
from anchored.xlsx.addresses import Area

CHARTS_A_ROW = 2

Mark = Literal["bars", "line", "dots"]


class CellRange(NamedTuple):
    """Cells in one row or one column. Previews draw a chart from the `values` saved in it."""

    sheet: str
    area: Area
    # A date is its serial, and an empty cell is NaN.
    values: Sequence[str | float]


class ChartSeries(NamedTuple):
    name: str
    values: CellRange
    colour: str = theme.NAVY
    mark: Mark = "bars"


class Chart(NamedTuple):
    """Series against names, or, with an `x_format`, lines and dots against numbers or dates."""

    title: str
    x: CellRange
    series: Sequence[ChartSeries]
    y_format: str = "0.0%"
    x_format: str | None = None
    # The ends of an axis, where they are not left to Excel.
    x_limits: tuple[float | None, float | None] = (None, None)
    y_limits: tuple[float | None, float | None] = (None, None)
    # From one mark of an axis of numbers to the next.
    x_step: float | None = None
    y_step: float | None = None
    # Bars share one place, so series that take turns look like one series in several colours.
    stacked: bool = False
    # A lone series never has one.
    legend: bool = True


class ChartGrid(NamedTuple):
    """Charts in pairs, each `rows` tall with a blank row below. A lone one has the whole width."""

    top: int
    rows: int
    charts: list[Chart]
