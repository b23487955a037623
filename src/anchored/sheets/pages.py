"""The pages of a new workbook: cells, tables, paragraphs and charts, from the top down."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from anchored.base.columns import Column, Floats, Labels
from anchored.saving.guard import check_target, saving
from anchored.sheets import theme
from anchored.sheets.charts import CHARTS_A_ROW, CellRange, Chart, ChartGrid, ChartSeries, Mark
from anchored.xlsx.addresses import Area
from anchored.xlsx.edit.styles import Style
from anchored.xlsx.serials import to_serials

if TYPE_CHECKING:
    from openpyxl.worksheet.worksheet import Worksheet

SUFFIXES = (".xlsx",)

# About what the tallest row that Excel allows can show.
_LONGEST_PARAGRAPH = 1400
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])


class Look(NamedTuple):
    number_format: str = "General"
    bold: bool = False
    colour: str | None = None
    fill: str | None = None
    align: str | None = None
    size: int = 11
    typeface: str = theme.TYPEFACE
    wrap: bool = False
    # With a faint line below.
    ruled: bool = False
    # Halfway up its row, where a cell is otherwise at the top.
    middle: bool = False

    @classmethod
    def of(cls, style: Style) -> "Look":
        return cls(style.number_format, style.bold, style.colour, style.fill, style.align)

    @property
    def side(self) -> str:
        return self.align or ("left" if self.number_format in ("General", theme.TEXT) else "right")


TITLE = Look(bold=True, colour=theme.NAVY, size=18)
SUBTITLE = Look(colour=theme.GREY)
HEADING = Look.of(theme.HEADER)._replace(wrap=True)
LABEL = Look(bold=True, colour=theme.NAVY)
PROSE = Look(align="left", wrap=True)
SECTION = Look(bold=True, colour=theme.NAVY, size=13)
NOTE = Look(colour=theme.GREY, size=10)
CALLOUT = Look(bold=True, fill=theme.PALE)
INPUT = Look(colour=theme.INPUT_BLUE, fill=theme.PALE_YELLOW)
CODE = PROSE._replace(typeface="Consolas", size=10)


class PageCells(NamedTuple):
    """One cell, or a column of them. A formula is the first cell's, and `values` its results."""

    values: Column
    look: Look = PROSE
    formula: str | None = None


def cell(value: str | float, look: Look = PROSE, formula: str | None = None) -> PageCells:
    return PageCells(
        Labels.of([value]) if isinstance(value, str) else np.array([value]), look, formula
    )


def typed(number: float) -> float:
    """A number to the 15 digits that Excel shows and that every spreadsheet saves unchanged."""
    return float(f"{number:.15g}")


def all_typed(numbers: Floats) -> Floats:
    """`typed` of each number. Most take one rounding, since a power of ten to 1e22 is exact."""
    with np.errstate(all="ignore"):
        decimals = np.nan_to_num(14 - np.floor(np.log10(np.abs(numbers))))
        scale = _POWERS_OF_TEN[decimals.clip(0, len(_POWERS_OF_TEN) - 1).astype(np.intp)]
        scaled = numbers * scale
        digits = np.rint(scaled)
        is_sure = (abs(scaled) > 1e14) & (abs(scaled) < 1e15) & (abs(scaled - digits) < 0.5)
    found = np.asarray(digits / scale)
    others = ~is_sure & np.isfinite(numbers) & (numbers != 0)
    found[others] = list(map(typed, numbers[others].tolist()))
    return found


def one_paragraph(text: str) -> str:
    """Free text for a cell: without line ends, which a save may change, and cut if it is long."""
    words = " ".join(text.split())
    return words if len(words) <= _LONGEST_PARAGRAPH else f"{words[:_LONGEST_PARAGRAPH]}..."


@dataclass
class Page:
    """A sheet, written from the top down."""

    name: str
    widths: Sequence[float]
    # By its top row, each run of cells that lie side by side from column A.
    bands: dict[int, Sequence[PageCells]] = field(default_factory=dict)
    next_row: int = 1
    # Where it is not 0, the page is one table, and this many columns stay in view beside the rest.
    key_columns: int = 0
    # With filter buttons on its first row.
    filtered: bool = False
    hidden: bool = False
    # Conditional formats: where, when and how.
    highlights: list[tuple[Area, str, Style]] = field(default_factory=list)
    # The name of the Excel table that a page of one table is.
    table_name: str | None = None
    # By row, the column whose cell runs on to the page's right edge.
    spans: dict[int, int] = field(default_factory=dict)
    # By row and column, the sheet that a click opens.
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    # A row that stays in view, and is printed atop each page.
    heading_row: int | None = None
    charts: list[ChartGrid] = field(default_factory=list)
    # For whatever else openpyxl can do to the sheet.
    draw: "Callable[[Worksheet], None] | None" = None
    # Columns that are folded away, under a + that opens them.
    folded: range = range(0)
    # The workbook opens on this page, and not on its first.
    active: bool = False
    # How it prints: with a line atop each page, on one page, or broken at rows.
    print_heading: str = ""
    one_page: bool = False
    # The rows below these are left out of print.
    printed_rows: int | None = None

    def add(self, *band: PageCells) -> None:
        """Add a row, columns of one length or, with nothing, a blank row."""
        height = len(band[0].values) if band else 1
        if band and height:
            self.bands[self.next_row] = band
        self.next_row += height

    def add_title(self, title: str, subtitle: str) -> None:
        self.add(cell(title, TITLE))
        self.add(cell(subtitle, SUBTITLE))
        self.add()

    def add_heading(self, *texts: str, numeric: Sequence[str] = ()) -> None:
        """A coloured band across the page. The `numeric` texts stand on the right."""
        on_right = HEADING._replace(align="right")
        padded = [*texts, *[""] * (len(self.widths) - len(texts))]
        self.add(*(cell(text, on_right if text in numeric else HEADING) for text in padded))

    def add_section(self, title: str) -> None:
        self.add(cell(title, SECTION))

    def add_paragraph(self, text: str, look: Look = PROSE) -> None:
        self.spans[self.next_row] = 1
        self.add(cell(one_paragraph(text), look._replace(wrap=True)))

    def add_table(self, headers: Sequence[str], bands: Iterable[Sequence[PageCells]]) -> "Placed":
        """Each band is a row or whole columns. A header lines up with the first cell below it."""
        ruled = [[c._replace(look=c.look._replace(ruled=True)) for c in band] for band in bands]
        sides = [each.look.side for each in ruled[0]] if ruled else ["left"] * len(headers)
        top = self.next_row
        self.add(*map(cell, headers, (HEADING._replace(align=side) for side in sides)))
        for band in ruled:
            self.add(*band)
        return Placed(self, headers, top, self.next_row - top - 1)

    def add_columns(self, columns: Mapping[str, PageCells]) -> "Placed":
        """A table of whole columns, by their headers."""
        return self.add_table(list(columns), [list(columns.values())])

    def add_charts(self, *charts: Chart, rows: int = 15) -> None:
        self.leave_room_for_charts(len(charts), rows).extend(charts)

    def leave_room_for_charts(self, count: int, rows: int) -> list[Chart]:
        """Gives the list to put them in, once the cells that they draw on have been added."""
        self.charts.append(grid := ChartGrid(self.next_row, rows, []))
        self.next_row += math.ceil(count / CHARTS_A_ROW) * (rows + 1)
        return grid.charts

    def cells(self, area: Area) -> CellRange:
        """Cells that are already on the page, for a chart on any page."""
        values: list[str | float] = []
        for top, band in self.bands.items():
            rows = slice(max(area.top - top, 0), max(area.bottom + 1 - top, 0))
            for each in band[area.left - 1 : area.right]:
                part = each.values[rows]
                is_dated = not isinstance(part, Labels) and part.dtype.kind == "M"
                values += (to_serials(np.asarray(part)) if is_dated else part).tolist()
        return CellRange(self.name, area, values)

    @property
    def area(self) -> Area:
        return Area(1, 1, max(self.next_row - 1, 1), len(self.widths))


class Placed(NamedTuple):
    """Where a table stands, for the charts that draw on it. `top` is the row of its headers."""

    page: Page
    headers: Sequence[str]
    top: int
    rows: int

    @property
    def labels(self) -> CellRange:
        """Its first column."""
        return self.column(self.headers[0])

    def column(self, header: str) -> CellRange:
        column = self.headers.index(header) + 1
        return self.page.cells(Area(self.top + 1, column, self.top + self.rows, column))

    def row(self, row: int) -> CellRange:
        """Without its label. The headers are row 0."""
        return self.page.cells(Area(self.top + row, 2, self.top + row, len(self.headers)))

    def series(self, colours: Mapping[str, str], mark: Mark = "bars") -> list[ChartSeries]:
        """One for each of these headers that the table has, in the header's colour."""
        return [
            ChartSeries(header, self.column(header), colour, mark)
            for header, colour in colours.items()
            if header in self.headers
        ]


class WorkbookName(NamedTuple):
    formula: str
    comment: str | None = None


def write_pages(
    stream: BinaryIO,
    title: str,
    pages: Sequence[Page],
    names: Mapping[str, WorkbookName] | None = None,
    properties: Mapping[str, int] | None = None,
) -> None:
    """`title` is printed at the foot of each page. `properties` may hold a format's number."""
    from anchored.sheets.workbook import build

    build(title, pages, names or {}, properties or {}).save(stream)


def save_pages(
    path: Path,
    title: str,
    pages: Sequence[Page],
    *,
    overwrite: bool,
    inputs: Iterable[Path] = (),
    names: Mapping[str, WorkbookName] | None = None,
    properties: Mapping[str, int] | None = None,
) -> None:
    """Write a result, but never over one of its `inputs` or, unless told to, the user's work."""
    check_target(path, inputs, suffixes=SUFFIXES, overwrite=overwrite)
    with saving(path, overwrite=overwrite) as stream:
        write_pages(stream, title, pages, names, properties)
