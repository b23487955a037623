"""Any file as sheets whose cells are looked up by row."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from anchored.base.columns import Integers, Labels
from anchored.base.errors import PanelError, listed, quoted
from anchored.panel.choices.options import ReadOptions
from anchored.panel.parse.cells import CellError, Cells, tidy
from anchored.panel.parse.numbers import parse_numbers
from anchored.panel.sources.opening import BINARY_WORKBOOKS, WORKBOOKS
from anchored.xlsx.addresses import cell_name
from anchored.xlsx.read.book import Book
from anchored.xlsx.read.scan import SheetCells

# No model is this long, and a long table is not worth searching to its end.
MAX_MODEL_ROWS = 5_000

_PROPERTIES = "docProps/core.xml"
_SAVED = re.compile(rb":modified[^>]*>(2[0-9]{3})-(0[1-9]|1[0-2])")
_WRITTEN_NUMBER = re.compile(
    r"\s*[-+(\N{MINUS SIGN}]?[$€£¥]?\s*[-(]?"
    r"(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?"
    r"|\d{1,3}(?:[\s']\d{3})+(?:[.,]\d+)?|\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]\d\d)?"
    r"\s*[$€£¥]?\)?\s*",
    re.ASCII,
)


class ModelSheet:
    def __init__(self, book: "ModelBook", name: str, cells: SheetCells) -> None:
        self.book, self.name, self.cells = book, name, cells
        self.has_formulas = bool(cells.formula.any())
        order = np.lexsort((cells.column, cells.row))
        # The positions of the cells, row by row, and where each row starts among them.
        self._order = order[cells.row[order] <= MAX_MODEL_ROWS]
        rows = cells.row[self._order]
        self._starts = np.searchsorted(rows, np.arange(rows.max(initial=0) + 2)).tolist()
        self._positions: dict[int, dict[int, int]] = {}
        self._numbers: dict[int, dict[int, float]] = {}

    @cached_property
    def texts(self) -> dict[int, dict[int, str]]:
        """By row and column, in the sheet's order."""
        found = self._order[self.cells.text.codes[self._order] != 0]
        rows, columns = self.cells.row[found].tolist(), self.cells.column[found].tolist()
        texts: dict[int, dict[int, str]] = {}
        for row, column, text in zip(rows, columns, self.cells.text[found].tolist(), strict=True):
            if text.strip():
                texts.setdefault(row, {})[column] = text
        return texts

    def texts_in(self, row: int) -> dict[int, str]:
        return self.texts.get(row, {})

    def stored_numbers(self, row: int) -> dict[int, float]:
        """By column, without the numbers that are written as text."""
        found = self._in_row(row)
        found = found[~np.isnan(self.cells.number[found])]
        columns, numbers = self.cells.column[found].tolist(), self.cells.number[found].tolist()
        return dict(zip(columns, numbers, strict=True))

    def numbers(self, row: int) -> dict[int, float]:
        if row not in self._numbers:
            self._numbers[row] = self.stored_numbers(row) | {
                column: self._written_numbers[text]
                for column, text in self.texts_in(row).items()
                if _is_number(text) and not math.isnan(self._written_numbers[text])
            }
        return self._numbers[row]

    def last_column(self, row: int) -> int:
        return next(reversed(self._positions_in(row)), 0)

    def is_formula(self, row: int, column: int) -> bool:
        return bool(self.cells.formula[self._positions_in(row)[column]])

    def number_format(self, row: int, column: int) -> str:
        formats = self.book.xlsx.number_formats if self.book.xlsx else []
        style = self.cells.style[self._positions_in(row)[column]]
        return formats[style] if style < len(formats) else ""

    def address(self, row: int, column: int) -> str:
        return f"{self.name}!{cell_name(row, column)}".removeprefix("!")

    def _in_row(self, row: int) -> Integers:
        is_inside = 0 < row < len(self._starts) - 1
        return self._order[slice(*self._starts[row : row + 2]) if is_inside else slice(0)]

    def _positions_in(self, row: int) -> dict[int, int]:
        if row not in self._positions:
            found = self._in_row(row)
            columns = self.cells.column[found].tolist()
            self._positions[row] = dict(zip(columns, found.tolist(), strict=True))
        return self._positions[row]

    @cached_property
    def _written_numbers(self) -> dict[str, float]:
        """Parsed together, since one sheet has one decimal mark."""
        places = {
            text: (row, column)
            for row, texts in self.texts.items()
            for column, text in texts.items()
            if _is_number(text)
        }
        try:
            numbers = parse_numbers(
                Cells(Labels.of(places)), self.book.options.decimal, self.book.usual_decimal
            )
        except CellError as error:
            row, column = list(places.values())[error.position]
            raise PanelError(f"{self.book.path}, {self.address(row, column)}: {error}") from error
        return dict(zip(places, numbers.tolist(), strict=True))


class ModelBook:
    """A CSV file is a book of one sheet without a name."""

    def __init__(self, path: Path, options: ReadOptions, opened: Book | None) -> None:
        self.path, self.options = path, options
        # Only this kind of file gives formats, formulas and the time of its last save.
        self.xlsx: Book | None = None
        self.usual_decimal: str | None = "point"
        self._sheets: dict[str, ModelSheet] = {}
        self._cells: Callable[[str], SheetCells]
        if path.suffix.lower() in WORKBOOKS:
            self.xlsx = xlsx = opened or Book.open(path)
            sheets = {each.name: each for each in xlsx.sheets if each.kind == "worksheet"}
            self.names = list(sheets)
            self.visible = [name for name, each in sheets.items() if not each.hidden]
            self._cells = lambda name: xlsx.cells(sheets[name])
        elif path.suffix.lower() in BINARY_WORKBOOKS:
            from anchored.panel.sources.calamine import BinaryBook

            book = BinaryBook(path)
            self.names, self.visible = book.names, book.visible
            self._cells = lambda name: _cells_of(book.rows(name)[:MAX_MODEL_ROWS])
        else:
            from anchored.panel.sources.delimited import DelimitedGrid

            grid = DelimitedGrid(path, options.encoding)
            self.names = self.visible = [""]
            self.usual_decimal = grid.usual_decimal
            self._cells = lambda _: _cells_of(grid.first_rows(MAX_MODEL_ROWS))
        self.date1904 = self.xlsx is not None and self.xlsx.date1904

    @cached_property
    def saved_month(self) -> int | None:
        """As year * 12 + month - 1."""
        if self.xlsx is None or _PROPERTIES not in self.xlsx.package:
            return None
        month = _SAVED.search(self.xlsx.package.read(_PROPERTIES))
        return int(month[1]) * 12 + int(month[2]) - 1 if month else None

    def find(self, name: str) -> str | None:
        """A sheet's name as the book spells it."""
        wanted = name.strip().lower()
        return next((each for each in self.names if each.strip().lower() == wanted), None)

    def name_of(self, wanted: str) -> str:
        """Of a sheet that the user named. A CSV file's one sheet answers to any name."""
        name = "" if self.names == [""] else self.find(wanted)
        if name is None:
            raise PanelError(
                f"{self.path} has no sheet {quoted(wanted)}. Its sheets are {listed(self.names)}."
            )
        return name

    def sheet(self, name: str) -> ModelSheet:
        if name not in self._sheets:
            self._sheets[name] = ModelSheet(self, name, self._cells(name))
        return self._sheets[name]


def _is_number(text: str) -> bool:
    plain = text if text.isascii() else tidy(text)
    return _WRITTEN_NUMBER.fullmatch(plain) is not None and ("(" in text) == (")" in text)


def _cells_of(rows: Sequence[Sequence[object]]) -> SheetCells:
    filled = [
        (row, column, value)
        for row, values in enumerate(rows, 1)
        for column, value in enumerate(values, 1)
        if value != ""
    ]
    values = Cells.of(value for _, _, value in filled)
    text = Labels.of(["", *values.text_part().tolist()])
    return SheetCells(
        row=np.array([row for row, _, _ in filled], np.int32),
        column=np.array([column for _, column, _ in filled], np.int32),
        style=np.zeros(len(filled), np.int32),
        formula=np.zeros(len(filled), np.bool_),
        number=np.full(len(filled), np.nan) if values.numbers is None else values.numbers,
        text=text[1:],
    )
