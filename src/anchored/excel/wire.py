"""Cells as they cross from VBA to Python and back. `vba/Wire.bas` holds the other half.

COM copies an array of variants cell by cell, and drops the code of an error value. So one cell
crosses as a float, a text, a bool or None, with an int for an error value's code, and a range
crosses as `WireCells`: two flat typed arrays and one text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from anchored.base.columns import Column, Flags, Floats, Integers, Labels
from anchored.base.errors import AnchoredError

# The built add-in carries this number. Raise it with any change to what crosses.
WIRE_FORMAT = 1

_LONGEST_TEXT = 255

OMITTED = 0
VALUE_ERROR, NOT_AVAILABLE = 2015, 2042
_ERROR_TEXTS = {
    2000: "#NULL!",
    2007: "#DIV/0!",
    2015: "#VALUE!",
    2023: "#REF!",
    2029: "#NAME?",
    2036: "#NUM!",
    2042: "#N/A",
    2043: "#GETTING_DATA",
    2045: "#SPILL!",
    2046: "#CONNECT!",
    2047: "#BLOCKED!",
    2048: "#UNKNOWN!",
    2049: "#FIELD!",
    2050: "#CALC!",
    2051: "#BUSY!",
}

WireCell: TypeAlias = float | str | bool | int | None
RangeShape: TypeAlias = tuple[int, int]
ONE_CELL = (1, 1)


def error_text(code: int) -> str:
    return _ERROR_TEXTS.get(code, "#UNKNOWN!")


def plain_cell(cell: WireCell) -> float | str | bool | None:
    """As the panel's readers take a cell: an error value as its text."""
    if type(cell) is not int:
        return cell
    return None if cell == OMITTED else error_text(cell)


class CellKind(IntEnum):
    NUMBER = 0
    BLANK = 1
    TEXT = 2
    FLAG = 3
    ERROR = 4


class RangeStart(NamedTuple):
    """Where a range begins. An array that a formula made is on no sheet."""

    sheet: str = ""
    top: int = 1
    left: int = 1


@dataclass(frozen=True, eq=False)
class WireCells:
    """Cells column by column. Each number is a value, a place in `texts` or an error's code."""

    shape: RangeShape
    kinds: Integers
    numbers: Floats
    texts: Sequence[str] = ()
    corner: RangeStart = RangeStart()  # noqa: RUF009 (a tuple)

    def holds(self, kind: CellKind) -> Flags:
        return np.asarray(self.kinds == kind.value)

    def cell(self, position: int) -> WireCell:
        number = self.numbers.item(position)
        match self.kinds.item(position):
            case CellKind.NUMBER:
                return float(number)
            case CellKind.TEXT:
                return self.texts[int(number)]
            case CellKind.FLAG:
                return bool(number)
            case CellKind.ERROR:
                return int(number)
        return None

    def laid_out(self, shape: RangeShape) -> "WireCells":
        """The same cells, column by column, in another shape of the same size."""
        return WireCells(shape, self.kinds, self.numbers, self.texts)

    def transposed(self) -> "WireCells":
        order = np.arange(self.kinds.size).reshape(self.shape, order="F").ravel()
        return WireCells(self.shape[::-1], self.kinds[order], self.numbers[order], self.texts)

    def distinct(self, where: Integers | slice) -> tuple[list[WireCell], Integers]:
        """The different cells in some positions, and which of them each position holds."""
        positions = np.arange(self.kinds.size)[where]
        numbers = self.numbers[positions]
        if len(self.texts) > 1:
            is_text = self.holds(CellKind.TEXT)[positions]
            first_place = {text: place for place, text in reversed(list(enumerate(self.texts)))}
            places = np.array([first_place[text] for text in self.texts])
            numbers[is_text] = places[numbers[is_text].astype(np.intp)]
        _, same_number = np.unique(numbers, return_inverse=True)
        same_cell = same_number * len(CellKind) + self.kinds[positions]
        _, first, which = np.unique(same_cell, return_index=True, return_inverse=True)
        return [self.cell(position) for position in positions[first].tolist()], which

    def rows(self) -> list[list[Any]]:
        """Every cell as `plain` gives it."""
        cells = self.numbers.astype(object)
        cells[self.holds(CellKind.BLANK)] = None
        rows = self.holds(CellKind.TEXT)
        cells[rows] = np.array(self.texts, object)[self.numbers[rows].astype(np.intp)]
        rows = self.holds(CellKind.FLAG)
        cells[rows] = self.numbers[rows] != 0
        rows = self.holds(CellKind.ERROR)
        cells[rows] = [error_text(int(code)) for code in self.numbers[rows].tolist()]
        return list(cells.reshape(self.shape, order="F").tolist())


Value: TypeAlias = WireCell | WireCells


def is_omitted(value: Value) -> bool:
    return type(value) is int and value == OMITTED


def is_not_available(value: Value) -> bool:
    return type(value) is int and value == NOT_AVAILABLE


def passed_errors(value: Value) -> list[int]:
    """The error values in an argument that pass through it. #N/A only means missing."""
    if type(value) is WireCells:
        codes = np.unique(value.numbers[value.holds(CellKind.ERROR)]).astype(int).tolist()
        return [code for code in codes if code != NOT_AVAILABLE]
    return [value] if type(value) is int and value not in (OMITTED, NOT_AVAILABLE) else []


def block_of(column: Column) -> WireCells:
    """A column of text, flags or numbers as cells. A number that is not finite is #N/A."""
    shape = (len(column), 1)
    if isinstance(column, Labels):
        kinds = np.full(len(column), CellKind.TEXT.value, np.uint8)
        return WireCells(shape, kinds, column.codes.astype(np.float64), column.texts)
    numbers = column.astype(np.float64)
    kind = CellKind.FLAG if column.dtype == np.bool_ else CellKind.NUMBER
    kinds = np.full(len(column), kind.value, np.uint8)
    empty = ~np.isfinite(numbers)
    kinds[empty], numbers[empty] = CellKind.ERROR.value, NOT_AVAILABLE
    return WireCells(shape, kinds, numbers)


def block_of_cells(*cells: float | str | int) -> WireCells:
    kind_of = {float: CellKind.NUMBER, str: CellKind.TEXT, bool: CellKind.FLAG, int: CellKind.ERROR}
    kinds = np.array([kind_of[type(cell)] for cell in cells], np.uint8)
    places: dict[str, int] = {}
    numbers = [places.setdefault(e, len(places)) if isinstance(e, str) else e for e in cells]
    return WireCells((len(cells), 1), kinds, np.array(numbers, np.float64), list(places))


def joined_blocks(blocks: Sequence[WireCells], shape: RangeShape) -> WireCells:
    """The cells of several blocks, one block after another, laid column by column into `shape`."""
    texts: list[str] = []
    numbers = []
    for block in blocks:
        numbers.append(
            np.where(block.holds(CellKind.TEXT), block.numbers + len(texts), block.numbers)
        )
        texts += block.texts
    kinds = np.concatenate([block.kinds for block in blocks])
    return WireCells(shape, kinds, np.concatenate(numbers), texts)


def received(argument: Any) -> Value:
    """An argument as pywin32 delivers it. A range of one cell is that cell."""
    if type(argument) is not tuple:
        return argument  # type: ignore[no-any-return]
    rows, columns, kinds, numbers, text, text_count, *corner = argument
    texts = text.split("\0")
    if len(texts) != text_count:
        raise AnchoredError("A cell holds a null character. Remove it with CLEAN.")
    block = WireCells(
        (rows, columns),
        np.frombuffer(kinds, np.uint8),
        np.fromiter(numbers, np.float64, len(numbers)),
        texts,
        RangeStart(*corner),
    )
    return block.cell(0) if block.shape == ONE_CELL else block


def sent(result: Value, as_doubles: Callable[[list[float]], object]) -> object:
    """A result as pywin32 takes it. `as_doubles` marks a list as a typed array."""
    if not isinstance(result, WireCells):
        return result
    numbers = as_doubles(result.numbers.tolist())
    return [*result.shape, result.kinds.tobytes(), numbers, "\0".join(map(_cut, result.texts))]


def _cut(text: str) -> str:
    """One text of over 255 UTF-16 units turns a whole array into #VALUE! (xlwings issue 456)."""
    if len(text) <= _LONGEST_TEXT // 2:
        return text
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) <= 2 * _LONGEST_TEXT:
        return text
    return units[: 2 * (_LONGEST_TEXT - 3)].decode("utf-16-le", "ignore") + "..."
