"""Cell addresses. Rows and columns count from 1."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

_CORNER = r"\$?([A-Za-z]{1,3})?\$?([0-9]{1,7})?"
_AREA = re.compile(f"{_CORNER}(:{_CORNER})?")


class Area(NamedTuple):
    """A rectangle of cells, its last row and column included."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{cell_name(self.top, self.left)}:{cell_name(self.bottom, self.right)}"

    @classmethod
    def of_cell(cls, row: int, column: int) -> "Area":
        return cls(row, column, row, column)

    @property
    def rows(self) -> range:
        return range(self.top, self.bottom + 1)

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    @property
    def body(self) -> "Area":
        """A table without its header."""
        return self._replace(top=self.top + 1)

    @property
    def is_one_cell(self) -> bool:
        return (self.top, self.left) == (self.bottom, self.right)

    @property
    def first_cell(self) -> str:
        return cell_name(self.top, self.left)

    def in_columns(self, columns: Iterable[int]) -> list["Area"]:
        """Its rows in these columns, with neighbours joined."""
        return [self._replace(left=run.start, right=run[-1]) for run in runs(columns)]

    def shifted(self, down: int, across: int = 0) -> "Area":
        return Area(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def overlaps(self, other: "Area") -> bool:
        rows_meet = self.top <= other.bottom and other.top <= self.bottom
        return rows_meet and self.left <= other.right and other.left <= self.right


class Place(NamedTuple):
    """An area of a workbook."""

    sheet: str
    area: Area


class Spot(NamedTuple):
    """One cell of a workbook. The sheet's name is in lower case."""

    sheet: str
    row: int
    column: int

    @property
    def place(self) -> Place:
        return Place(self.sheet, Area.of_cell(self.row, self.column))


# A row and a column.
Position: TypeAlias = tuple[int, int]

WHOLE_SHEET = Area(1, 1, MAX_ROWS, MAX_COLUMNS)


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def unquoted(sheet: str) -> str:
    """A sheet's name, from the form that it has in a reference."""
    return sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet


def parse_area(reference: str) -> Area | None:
    """The area of `B2`, `$A$1:$F$9`, `A:F` or `2:9`. None for anything else."""
    match = _AREA.fullmatch(reference)
    if match is None:
        return None
    left, top, has_end, right, bottom = match.groups()
    if not has_end:
        right, bottom = left, top
    is_complete = (left or top) if has_end else (left and top)
    if not is_complete or bool(left) != bool(right) or bool(top) != bool(bottom):
        return None
    rows = sorted((int(top), int(bottom))) if top else (1, MAX_ROWS)
    columns = sorted((column_number(left), column_number(right))) if left else (1, MAX_COLUMNS)
    if rows[0] < 1 or rows[1] > MAX_ROWS or columns[1] > MAX_COLUMNS:
        return None
    return Area(rows[0], columns[0], rows[1], columns[1])


def runs(numbers: Iterable[int]) -> list[range]:
    """Rows or columns in order, with neighbours joined."""
    found: list[range] = []
    for number in sorted(set(numbers)):
        start = found.pop().start if found and found[-1].stop == number else number
        found.append(range(start, number + 1))
    return found


class RowSweep:
    """Finds the areas on each row, quickly where the rows are asked for from the top down."""

    def __init__(self, areas: Sequence[Area]) -> None:
        self._areas = areas
        self._by_top = sorted(range(len(areas)), key=lambda at: areas[at].top)
        self._row = self._reached = 0
        self._current: list[int] = []

    def positions_on(self, row: int) -> list[int]:
        """The positions of the areas that lie on a row, in order."""
        if row < self._row:
            self._reached, self._current = 0, []
        self._row, areas, by_top = row, self._areas, self._by_top
        while self._reached < len(by_top) and areas[by_top[self._reached]].top <= row:
            self._current.append(by_top[self._reached])
            self._reached += 1
        self._current = [at for at in self._current if areas[at].bottom >= row]
        return sorted(self._current)
