"""What the text of a formula refers to, and that text with its ranges moved."""

import re
from functools import lru_cache
from typing import NamedTuple

from anchored.xlsx.addresses import MAX_COLUMNS, MAX_ROWS, Area, column_letters, column_number
from anchored.xlsx.formulas.tokens import (
    IN_BRACKETS,
    Token,
    sheet_of,
    sheet_prefix,
    tokens,
    with_tokens,
)

_CORNER = re.compile(r"(\$(?=[A-Za-z]))?([A-Za-z]*)(\$?)([0-9]*)")
_TABLE_COLUMN = re.compile(rf"\[(?!#)({IN_BRACKETS}++)\]")


class Corner(NamedTuple):
    # 0 where a range is whole columns, or whole rows.
    row: int
    column: int
    is_row_fixed: bool
    is_column_fixed: bool

    def __str__(self) -> str:
        row = f"{'$' * self.is_row_fixed}{self.row}" if self.row else ""
        return f"{'$' * self.is_column_fixed}{column_letters(self.column)}{row}"

    def shifted(self, rows: int, columns: int) -> "Corner":
        """As when its formula is copied. Past the edge of the sheet, it wraps around."""
        row, column, is_row_fixed, is_column_fixed = self
        if row and not is_row_fixed:
            row = (row + rows - 1) % MAX_ROWS + 1
        if column and not is_column_fixed:
            column = (column + columns - 1) % MAX_COLUMNS + 1
        return Corner(row, column, is_row_fixed, is_column_fixed)


class Range(NamedTuple):
    # In lower case. None where no sheet is named; "first:last" for a run of sheets.
    sheet: str | None
    # One for a single cell, else two.
    corners: tuple[Corner, ...]

    @property
    def area(self) -> Area:
        one, other = self.corners[0], self.corners[-1]
        top, bottom = sorted((one.row or 1, other.row or MAX_ROWS))
        left, right = sorted((one.column or 1, other.column or MAX_COLUMNS))
        return Area(top, left, bottom, right)

    def __str__(self) -> str:
        return ":".join(map(str, self.corners))

    def over(self, area: Area) -> "Range":
        """Another area, with the same "$" signs. Whole rows stay whole."""
        ends = zip(self.corners, ((area.top, area.left), (area.bottom, area.right)), strict=False)
        corners = (c._replace(row=row, column=c.column and column) for c, (row, column) in ends)
        return Range(self.sheet, tuple(corners))

    def shifted(self, rows: int, columns: int) -> "Range":
        if not (rows or columns):
            return self
        return Range(self.sheet, tuple(corner.shifted(rows, columns) for corner in self.corners))


class Name(NamedTuple):
    """A defined name or a table, in lower case. "" is the table that the formula is in."""

    sheet: str | None
    name: str
    # The table's columns that it names. It takes in any that lie between them.
    columns: tuple[str, ...] = ()


class References(NamedTuple):
    ranges: list[Range]
    names: list[Name]
    functions: set[str]
    literals: list[str]
    # Whether it builds a range from two ends, as in A1:INDEX(B:B, 9).
    joins_ends: bool


def references_in(formula: str) -> References:
    """Those to other workbooks are left out. Names of functions are in lower case."""
    found = References([], [], set(), [], False)
    for token in tokens(formula):
        if token["literal"] is not None:
            found.literals.append(token["literal"].replace('""', '"'))
        elif token["sign"] == ":":
            found = found._replace(joins_ends=True)
        elif (sheet_of(token) or "").startswith("["):
            continue
        elif cells := range_of(token):
            found.ranges.append(cells)
        elif name := name_of(token):
            # A call may be one of a name that holds a LAMBDA.
            found.names.append(name)
            if token["call"]:
                found.functions.add(name.name)
    return found


def shifted(formula: str, rows: int, columns: int = 0) -> str:
    """The formula as it reads when copied this far down and to the right."""

    def moved(token: Token) -> str:
        if (old := range_of(token)) and (new := old.shifted(rows, columns)) != old:
            return f"{sheet_prefix(token)}{new}"
        return token[0]

    return with_tokens(formula, moved)


def on_sheet(sheet: str, reference: str) -> str:
    return "'{}'!{}".format(sheet.replace("'", "''"), reference)


def range_of(token: Token) -> Range | None:
    corners = _corners(token["range"]) if token["range"] else ()
    return Range(sheet_of(token), corners) if corners else None


def name_of(token: Token) -> Name | None:
    """For a token that is no range."""
    if token["columns"]:
        columns = _TABLE_COLUMN.findall(token["columns"].lower())
        plain = tuple(re.sub("'(.)", r"\1", column) for column in columns)
        return Name(sheet_of(token), token["table"].lower(), plain)
    word = token["word"] or token["range"]
    return Name(sheet_of(token), word.lower()) if word else None


@lru_cache(4096)
def _corners(written: str) -> tuple[Corner, ...]:
    corners = []
    for end in written.split(":"):
        column_mark, letters, row_mark, digits = _CORNER.findall(end)[0]
        corner = Corner(int(digits or 0), column_number(letters), bool(row_mark), bool(column_mark))
        if corner.row > MAX_ROWS or corner.column > MAX_COLUMNS:
            return ()  # A name such as YTD2025.
        corners.append(corner)
    return tuple(corners)
