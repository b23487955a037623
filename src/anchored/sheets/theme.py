"""How our tables look, in a file and in running Excel alike. A header is its field's name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Column, Labels, Table
from anchored.rule.fields import FIELDS, FieldKind
from anchored.rule.gate import REASON_NAMES, Reason
from anchored.xlsx.addresses import column_letters
from anchored.xlsx.edit.styles import Style

# The house colours, as RRGGBB.
NAVY = "1F3552"
WHITE = "FFFFFF"
GREY = "5F6B7A"
PALE = "EEF2F7"
# For charts: gridlines, a rival's series, and one that stands out.
FAINT, SILVER, AMBER = "DDE2E9", "A9B6C8", "E0A030"
TYPEFACE = "Calibri"
GREEN, PALE_GREEN = "1E7145", "E3F2E8"
RED, PALE_RED = "9C2B1B", "FCE9E4"
# Modellers expect a cell that they may type in to be blue on yellow.
INPUT_BLUE, PALE_YELLOW = "0000FF", "FFF9E0"

# The subject, the metric and the period stay in view.
KEY_COLUMNS = 3
TABLE_STYLE = "TableStyleLight1"
HEADER = Style(bold=True, colour=WHITE, fill=NAVY, align="left")
REFUSED = Style(colour=RED, fill=PALE_RED)

TEXT = "@"
PERCENT = "0.00%"
SIGNED_PERCENT = "+0.0%;-0.0%;0.0%"
LEVEL = "#,##0.000"
# Without it, LibreOffice shows a styled TRUE as 1.
FLAG = '"TRUE";"TRUE";"FALSE"'
COUNT = "#,##0"
MOMENT = "yyyy-mm-dd hh:mm"
UTC_MOMENT = 'yyyy-mm-dd hh:mm "UTC"'

_ELIGIBLE = REASON_NAMES[Reason.ELIGIBLE]
NUMBER_FORMATS = {
    FieldKind.RATIO: PERCENT,
    FieldKind.PROBABILITY: "0%",
    FieldKind.LEVEL: LEVEL,
    FieldKind.COUNT: COUNT,
}
# Numbers and their headers stand clear of the filter button, and of any text in the next column.
_INDENT = 2
_TEXTS_MEASURED = 100
_BUTTON_WIDTH, _MARGIN, _WIDEST = 4, 2, 60


class ColumnLayout(NamedTuple):
    header: str
    style: Style
    # In characters: what the header and the values need, and what the values alone need.
    width: float
    value_width: float

    @property
    def header_style(self) -> Style:
        return HEADER._replace(align=self.style.align or "left", indent=self.style.indent)


def lay_out(table: Table, zoned: bool = False) -> list[ColumnLayout]:
    """`zoned` says that the moments are UTC instants."""
    layouts = []
    for name, values in table.items():
        style = column_style(name, values, zoned)
        needed = min(_longest(values, style.number_format) + _MARGIN + style.indent, _WIDEST)
        layouts.append(ColumnLayout(name, style, max(needed, len(name) + _BUTTON_WIDTH), needed))
    return layouts


def column_style(name: str, values: Column, zoned: bool = False) -> Style:
    if isinstance(values, Labels):
        return Style(TEXT)  # So that 0700 stays text when someone edits the cell.
    if values.dtype.kind == "M":
        return Style(UTC_MOMENT if zoned else MOMENT, align="left")
    if values.dtype.kind == "b":
        return Style(FLAG, align="left")
    if name in FIELDS:
        number_format = NUMBER_FORMATS.get(FIELDS[name].kind, LEVEL)
    else:
        number_format = PERCENT if "surprise" in name else LEVEL  # As in the list of changes.
    return Style(number_format, align="right", indent=_INDENT)


def refusal_test(reason_column: int, first_row: int) -> str:
    """The formula of the conditional format that gives a refused row the style REFUSED.

    It uses no function or separator, so it reads the same in every language of Excel.
    """
    reason = f"${column_letters(reason_column)}{first_row}"
    return f'({reason}<>"")*({reason}<>"{_ELIGIBLE}")'


def is_refusal_test(formula: str) -> bool:
    """Whether a formula is `refusal_test`, wherever its table has since been moved."""
    return re.sub(r"\$[A-Z]+[0-9]+", "$A1", formula.lstrip("=")) == refusal_test(1, 1)


def widest_text(texts: Iterable[str]) -> float:
    return max(map(_text_width, sorted(texts, key=len)[-_TEXTS_MEASURED:]), default=0)


def _longest(values: Column, number_format: str) -> float:
    if isinstance(values, Labels):
        # Every text that the column could hold, so that tomorrow's reasons fit too.
        return widest_text(values.texts)
    if values.dtype.kind == "b":
        return len("FALSE")
    if values.dtype.kind == "M":
        return len(number_format.replace('"', ""))
    largest = float(np.abs(values[np.isfinite(values)]).max(initial=0))
    return len(f"-{largest:.2%}" if number_format == PERCENT else f"-{largest:,.3f}")


def _text_width(text: str) -> float:
    # Capitals are wider than the digit that widths are counted in, and CJK is twice as wide.
    if not text.isascii():
        return (len(text) + len(text.encode(errors="replace"))) / 2 + 1
    return len(text) * (1.25 if text.isupper() else 1)
