"""All of a sheet but its cells: sizes, panes, highlights, charts and how it prints."""

import math
import textwrap

import numpy as np
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.styleable import StyleableObject
from openpyxl.utils import quote_sheetname
from openpyxl.worksheet.header_footer import HeaderFooterItem
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from anchored.base.columns import Labels
from anchored.sheets import theme
from anchored.sheets.drawing import draw
from anchored.sheets.pages import Look, Page
from anchored.xlsx.addresses import column_letters
from anchored.xlsx.text import only_printable

# The characters that a page holds at a scale that can still be read.
_PORTRAIT_WIDTH, _LANDSCAPE_WIDTH = 125, 270
# In points.
_TALLEST_ROW, _FILTER_BUTTONS, _CALLOUT_MARGIN = 409, 12, 10
_LINE_SPACING, _TWO_LINES = 1.33, 29
# Excel itself fits the rows past these.
_ROWS_MEASURED = 2000
# Excel allows a header or a footer 255 characters in all.
_LONGEST_MARGIN_TEXT = 110
_BLACK = "000000"


def set_up(sheet: Worksheet, page: Page, title: str) -> None:
    _set_sizes(sheet, page)
    for (row, column), name in page.links.items():
        # openpyxl saves no link from an empty cell. The page's own value replaces this one.
        link = Hyperlink("", location=f"{quote_sheetname(name)}!A1")
        sheet.cell(row, column, 0).hyperlink = link
    sheet.sheet_view.showGridLines = False
    sheet.sheet_state = "hidden" if page.hidden else "visible"
    for area, test, style in page.highlights:
        font = Font(bold=style.bold or None, color=_opaque(style.colour or _BLACK))
        fill = PatternFill(bgColor=_opaque(style.fill)) if style.fill else None
        rule = Rule("expression", formula=[test], dxf=DifferentialStyle(font, fill=fill))
        sheet.conditional_formatting.add(str(area), rule)
    _keep_headings_in_view(sheet, page)
    if page.filtered:
        sheet.auto_filter.ref = str(page.area)
    for grid in page.charts:
        draw(sheet, grid, page.widths)
    _set_up_printing(sheet, page, title)
    if page.draw:
        page.draw(sheet)


def dress(target: StyleableObject, look: Look) -> None:
    """Give a cell or a whole column a look."""
    target.number_format = look.number_format
    target.font = Font(look.typeface, look.size, look.bold, color=_opaque(look.colour or _BLACK))
    indent = int(look.side != "center")
    is_banner = not look.ruled and (look.fill is not None or look.size > 11)
    height = "center" if is_banner or look.middle else "top"
    target.alignment = Alignment(look.side, height, wrap_text=look.wrap or None, indent=indent)
    if look.fill:
        target.fill = PatternFill("solid", fgColor=_opaque(look.fill))
    if look.ruled:
        target.border = Border(bottom=Side("thin", _opaque(theme.PALE)))


def _opaque(colour: str) -> Color:
    return Color(f"FF{colour}")


def _set_sizes(sheet: Worksheet, page: Page) -> None:
    for column, width in enumerate(page.widths, 1):
        dimension = sheet.column_dimensions[column_letters(column)]
        dimension.width, dimension.hidden = width, column in page.folded
        dimension.outlineLevel = int(column in page.folded)
        dimension.collapsed = column == page.folded.stop
    for top in page.bands:
        for row, height in _row_heights(page, top).items():
            sheet.row_dimensions[row].height = height
    for row, column in page.spans.items():
        sheet.merged_cells.add(str(page.area._replace(top=row, bottom=row, left=column)))


def _row_heights(page: Page, top: int) -> dict[int, float]:
    """Previews and LibreOffice do not fit a row to its text, so this estimates what each needs."""
    band, span = page.bands[top], page.spans.get(top)
    widths = [*page.widths[: span - 1], sum(page.widths[span - 1 :])] if span else page.widths
    heights = np.zeros(min(len(band[0].values), _ROWS_MEASURED))
    for (values, look, _), width in zip(band, widths, strict=False):
        lines = [1]
        if look.wrap and isinstance(values, Labels):
            # A width counts digits of 11 points. Running text is narrower than digits are.
            room = width * 11 / look.size * (1.08 if look.typeface == theme.TYPEFACE else 0.9) - 2
            texts = values[:_ROWS_MEASURED].tolist()
            lines = [len(textwrap.wrap(text, int(room))) or 1 for text in texts]
        heights = np.maximum(heights, np.array(lines) * max(look.size, 11) * _LINE_SPACING + 3)
    heights += _CALLOUT_MARGIN if span and band[0].look.fill and not band[0].look.middle else 0
    heights += _FILTER_BUTTONS if top == 1 and (page.filtered or page.table_name) else 0
    return {
        row: round(min(height, _TALLEST_ROW), 1)
        for row, height in enumerate(heights.tolist(), top)
        if len(heights) == 1 or height > _TWO_LINES
    }


def _keep_headings_in_view(sheet: Worksheet, page: Page) -> None:
    """On the screen, and on each printed page."""
    if page.key_columns:
        sheet.freeze_panes = f"{column_letters(page.key_columns + 1)}2"
        sheet.print_title_rows = "1:1"
        sheet.print_title_cols = f"A:{column_letters(page.key_columns)}"
        sheet.page_setup.pageOrder = "overThenDown"
    if page.heading_row:
        sheet.freeze_panes = f"A{page.heading_row + 1}"
        sheet.print_title_rows = f"{page.heading_row}:{page.heading_row}"


def _set_up_printing(sheet: Worksheet, page: Page, title: str) -> None:
    width = sum(each for column, each in enumerate(page.widths, 1) if column not in page.folded)
    if page.printed_rows:
        sheet.print_area = str(page.area._replace(bottom=page.printed_rows))
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation = "landscape" if width > _PORTRAIT_WIDTH else "portrait"
    sheet.page_setup.fitToWidth = math.ceil(width / _LANDSCAPE_WIDTH)
    sheet.page_setup.fitToHeight = int(page.one_page)
    sheet.print_options.horizontalCentered = page.one_page or None
    sheet.page_margins = PageMargins(0.5, 0.5, top=0.6, bottom=0.7, header=0.3, footer=0.35)
    sheet.HeaderFooter.oddFooter = footer = HeaderFooterItem()
    footer.left.text, footer.center.text, footer.right.text = _literal(title), "&A", "Page &P of &N"
    if page.print_heading:
        sheet.HeaderFooter.oddHeader = header = HeaderFooterItem()
        header.left.text = _literal(page.print_heading)


def _literal(text: str) -> str:
    """In a header or a footer, & starts a code."""
    return only_printable(text)[:_LONGEST_MARGIN_TEXT].replace("&", "&&")
