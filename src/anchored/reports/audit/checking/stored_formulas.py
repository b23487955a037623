"""The formulas on a sheet, in a form that does not depend on the program that saved them."""

import re
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Integers
from anchored.xlsx.addresses import MAX_ROWS
from anchored.xlsx.edit.sheet.sheet_data import SheetData
from anchored.xlsx.formulas.references import range_of
from anchored.xlsx.formulas.tokens import Token, sheet_of, tokens
from anchored.xlsx.markup import IN_TAG, attributes_of, decode
from anchored.xlsx.read.book import Book, Sheet
from anchored.xlsx.text import unescape

_RELATIVE_ROW = re.compile(r"(?<![$0-9])[0-9]+")


class Formula(NamedTuple):
    # Equal for formulas that do the same from their own cells.
    meaning: tuple[str, ...]
    # As it was written, in pieces between the numbers of its own row.
    pieces: tuple[str, ...]

    def on_row(self, row: int) -> str:
        return str(row).join(self.pieces)


class StoredFormulas(NamedTuple):
    """The cell at position `i` has the formula `parsed[codes[i]]`, or none where that is -1."""

    codes: Integers
    parsed: list[Formula]

    def have(self, meaning: tuple[str, ...], cells: Integers | slice = slice(None)) -> Flags:
        """Whether each of these cells has a formula with this meaning."""
        is_alike = [each.meaning == meaning for each in self.parsed]
        return np.asarray(np.array([*is_alike, False])[self.codes[cells]])


def parse_formula(text: str, row: int = 0, column: int = 0) -> Formula:
    """The formula of the cell at this row and column or, without them, that of a name."""
    found = list(tokens(text))
    meaning: list[str] = []
    for token in found:
        # LibreOffice saves TRUE as TRUE().
        if token["sign"] == ")" and meaning[-1:] in (["TRUE("], ["FALSE("]):
            meaning[-1] = meaning[-1].removesuffix("(")
        else:
            meaning.append(_meaning(token, row, column))
    ranges = (token.span("range") for token in found if token["range"])
    moving = [each for start, end in ranges for each in _RELATIVE_ROW.finditer(text, start, end)]
    # Filling down changes other relative rows too, and then no later row can be told from this.
    if any(each[0] != str(row) for each in moving):
        return Formula(tuple(meaning), ())
    starts, ends = [0, *(each.end() for each in moving)], [*(each.start() for each in moving), None]
    return Formula(tuple(meaning), tuple(text[a:b] for a, b in zip(starts, ends, strict=True)))


def _meaning(token: Token, row: int, column: int) -> str:
    if cells := range_of(token):
        corners = cells.corners
        if [(each.row, each.is_row_fixed) for each in corners] == [(1, True), (MAX_ROWS, True)]:
            corners = tuple(each._replace(row=0, is_row_fixed=False) for each in corners)
        # As if copied to one and the same cell. A range of one cell is that cell.
        ends = dict.fromkeys(str(each.shifted(-row, -column)) for each in corners)
        return f"{cells.sheet}!{':'.join(ends)}"
    if token["literal"] is not None:
        return token[0]
    if token["sheet"]:
        return f"{sheet_of(token)}!{token.string[token.end('sheet') + 1 : token.end()].upper()}"
    return repr(float(token[0])) if token["number"] else token[0].upper()


def read_formulas(book: Book, sheet: Sheet) -> StoredFormulas:
    cells = book.cells(sheet)
    rows, columns = cells.row[cells.formula].tolist(), cells.column[cells.formula].tolist()
    try:
        found, parsed = _parsed(book.package.read(sheet.part), rows, columns) if rows else ([], [])
    except ValueError as error:
        raise book.package.damaged(sheet.part, "has formulas that cannot be read") from error
    codes = np.full(len(cells), -1)
    codes[cells.formula] = found
    return StoredFormulas(codes, parsed)


def _parsed(content: bytes, rows: list[int], columns: list[int]) -> tuple[list[int], list[Formula]]:
    data = SheetData(decode(content))
    element = rf"<{re.escape(data.prefix)}f(?=[\s/>])({IN_TAG})>(?:(?<=/>)|([^<]*)</)"
    written = re.compile(element).findall(data.xml, data.start, data.end)
    parsed: list[Formula] = []
    # These three hold positions in `parsed`.
    codes: list[int] = []
    groups: dict[str, int] = {}
    above: dict[int, int] = {}
    group_of: dict[str, str | None] = {}
    for (opening, raw), row, column in zip(written, rows, columns, strict=True):
        if opening not in group_of:
            group_of[opening] = attributes_of(opening).get("si")
        group = group_of[opening]
        if not raw and group in groups:
            codes.append(groups[group])
            continue
        text = unescape(raw)
        # Most formulas are the one above them, filled down, which spares parsing them.
        if column not in above or not text or parsed[above[column]].on_row(row) != text:
            above[column] = len(parsed)
            parsed.append(parse_formula(text, row, column))
        if group is not None:
            groups[group] = above[column]
        codes.append(above[column])
    return codes, parsed
