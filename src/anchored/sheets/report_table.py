"""Tables of figures, which the terminal and a workbook can both show."""

import math
from typing import NamedTuple


class FigureStyle(NamedTuple):
    python: str
    excel: str


COUNT = FigureStyle(",.0f", "#,##0")
NUMBER = FigureStyle(",.4f", "#,##0.0000")
POINTS = FigureStyle(".3f", "0.000")
SHARE = FigureStyle(".1%", "0.0%")
PERCENT = FigureStyle(".2%", "0.00%")
FINE_PERCENT = FigureStyle(".3%", "0.000%")


class Figure(NamedTuple):
    value: float
    style: FigureStyle

    def __str__(self) -> str:
        return format(self.value, f"z{self.style.python}") if math.isfinite(self.value) else "-"


Row = list[str | Figure]


class ReportTable(NamedTuple):
    title: str
    headers: list[str]
    rows: list[Row]
    note: str = ""

    @property
    def numeric(self) -> list[str]:
        cells = zip(self.headers, self.rows[0], strict=True)
        return [header for header, cell in cells if isinstance(cell, Figure)]


def label(name: str) -> str:
    return name.replace("_", " ").capitalize()
