"""The arguments of one per-row call, read into arrays. A bad cell spoils only its own rows."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Floats, Integers
from anchored.base.errors import AnchoredError
from anchored.excel import wire
from anchored.excel.wire import Value, WireCell, WireCells
from anchored.panel.parse.cells import CellError, Cells
from anchored.panel.parse.numbers import LARGEST, parse_numbers

NO_FAULT = -1
# Each different bad cell costs another pass. Past this many, the range is surely the wrong one.
MOST_BAD_CELLS = 50
_EVERY_ROW = slice(None)

# Gives one entry for each cell, or raises CellError at a bad one.
Parser: TypeAlias = Callable[[list[WireCell]], NDArray[Any]]


class Fault(NamedTuple):
    error: int
    why: str


class _Part(NamedTuple):
    """Some rows of one argument, and the place of each in a list of different cells."""

    name: str
    rows: Integers | slice
    places: Integers | int


class Arguments:
    """One cell reads as a scalar and a range as a flat array, so that they broadcast together."""

    def __init__(self, values: dict[str, Value]) -> None:
        self.values = values
        ranges = {name: each.shape for name, each in values.items() if type(each) is WireCells}
        self.shape = _one_shape(ranges) if ranges else wire.ONE_CELL
        self.size = self.shape[0] * self.shape[1]
        self.faults: list[Fault] = []
        # Each row's first fault. It is made when needed, as most calls have none.
        self.fault_of_row: Integers | None = None
        for name, value in values.items():
            for code in wire.passed_errors(value):
                holds_it = not isinstance(value, WireCells) or (
                    value.holds(wire.CellKind.ERROR) & (value.numbers == code)
                )
                self.refuse(holds_it, f"{name} is {wire.error_text(code)}", code)

    def refuse(self, where: Any, why: str, error: int = wire.VALUE_ERROR) -> None:
        """Give this fault to the flagged rows that have none yet."""
        if self.fault_of_row is None:
            self.fault_of_row = np.full(self.size, NO_FAULT)
        self.fault_of_row[where & (self.fault_of_row == NO_FAULT)] = len(self.faults)
        self.faults.append(Fault(error, why))

    def numbers(self, *names: str) -> list[Any]:
        """Plain numbers are taken as they are, and the panel's parser gets all else."""
        numbers: dict[str, Any] = {}
        others: dict[str, Integers | slice] = {}
        for name in names:
            value = self.values[name]
            if type(value) is WireCells:
                is_plain = value.holds(wire.CellKind.NUMBER) & (np.abs(value.numbers) <= LARGEST)
                numbers[name] = np.where(is_plain, value.numbers, np.nan)
                if len(rows := np.flatnonzero(~is_plain & ~value.holds(wire.CellKind.BLANK))):
                    others[name] = rows
            elif type(value) is float and abs(value) <= LARGEST:
                numbers[name] = np.float64(value)
            elif value is None or type(value) is int:
                numbers[name] = np.float64(np.nan)
            else:
                numbers[name], others[name] = np.empty(1), _EVERY_ROW
        if others:
            for name, parsed in zip(others, self._read(others, _parse_numbers), strict=True):
                numbers[name][others[name]] = parsed
        return list(numbers.values())

    def read(self, parse: Parser, *names: str) -> list[Any]:
        return self._read(dict.fromkeys(names, _EVERY_ROW), parse)

    def _read(self, rows_of: dict[str, Integers | slice], parse: Parser) -> list[Any]:
        """All at once, as in a panel, where one cell can settle how another is read."""
        cells: list[WireCell] = []
        parts = []
        for name, rows in rows_of.items():
            value = self.values[name]
            found, places = value.distinct(rows) if isinstance(value, WireCells) else ([value], 0)
            parts.append(_Part(name, rows, places + len(cells)))
            cells += [None if type(cell) is int else cell for cell in found]
        for _ in range(MOST_BAD_CELLS + 1):
            try:
                parsed = parse(cells)
                return [parsed[part.places] for part in parts]
            except CellError as error:
                cells[error.position] = None
                self._refuse_cell(parts, error)
        raise AnchoredError(f"Over {MOST_BAD_CELLS} different cells are bad. {self.faults[-1].why}")

    def _refuse_cell(self, parts: Sequence[_Part], error: CellError) -> None:
        for part in parts:
            holds_it = np.zeros(self.size, np.bool_)
            holds_it[part.rows] = part.places == error.position
            if holds_it.any():
                self.refuse(holds_it, f"{part.name}: {error}")


def _parse_numbers(cells: list[WireCell]) -> Floats:
    return parse_numbers(Cells.of(cells))


def _one_shape(ranges: dict[str, wire.RangeShape]) -> wire.RangeShape:
    (first, shape), *others = ranges.items()
    for name, other in others:
        if other != shape:
            raise AnchoredError(
                f"{first} is {shape[0]} by {shape[1]} cells, but {name} is {other[0]} by "
                f"{other[1]}. Give ranges of one shape, or a single cell."
            )
    return shape
