"""CSV and TSV files, as Excel saves them in any country."""

import csv
import io
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from anchored.base.columns import Labels
from anchored.base.errors import PanelError
from anchored.panel.layouts.headers import count_known
from anchored.panel.model import Origin
from anchored.panel.parse.cells import Cells
from anchored.panel.sources.grid import HEAD_ROWS, Expected, Fetched, Grid
from anchored.panel.sources.text_file import TextFile
from anchored.panel.write import FORMULA_START

_DELIMITERS = ",;\t|"
# Below this, importing Arrow takes longer than it saves.
_ARROW_FROM_CHARACTERS = 1 << 20
# A last line of our own. If it does not come back as a row, an open quote swallowed it.
_END = "\nend"


class DelimitedGrid(Grid):
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.origin = Origin(str(path), path=path)
        self._file = TextFile(path, encoding)
        heads = {each: self._head(each) for each in _DELIMITERS}
        self._delimiter = max(heads, key=lambda each: _likeness(heads[each]))
        self._rows = heads[self._delimiter]
        self.has_commas_between_cells = self._delimiter == ","
        # Where Excel writes numbers as the user's country does, 1.234 may be a thousand and more.
        is_local = self._delimiter == ";" or "16" in self._file.encoding
        self.usual_decimal = None if is_local and self._delimiter != "," else "point"

    def head(self) -> list[list[str]]:
        return [row for row, _, _ in self._rows]

    def first_rows(self, count: int) -> list[list[str]]:
        return [row for row, _, _ in self._head(self._delimiter, count)]

    def body(self, header_row: int, wanted: Mapping[int, Expected]) -> Fetched:
        header, line, offset = self._rows[header_row]
        body = None
        if self._file.size >= _ARROW_FROM_CHARACTERS and not self._file.has_quote_after_space:
            from anchored.panel.sources.regular_lines import read_regular_lines

            count = self._file.line_count - line
            open_lines = partial(self._file.utf8_from, offset)
            if cells := read_regular_lines(open_lines, count, self._delimiter, len(header), wanted):
                body = Fetched(np.arange(line + 1, line + 1 + count, dtype=np.int32), cells)
        body = body or self._read_any_lines(len(header), wanted, line, offset)
        for at, kind in wanted.items():
            if kind == Expected.NAME:
                body.columns[at] = Cells(_unguarded(body.columns[at].text_part()))
        return body

    def address(self, row: int, column: int, header: str) -> str:
        return f"line {row}, column {header}"

    def _head(self, delimiter: str, count: int = HEAD_ROWS) -> list[tuple[list[str], int, int]]:
        """The first rows, each with its last line's number and the offset that follows it."""
        stream = io.StringIO(self._file.head, newline="")
        reader = csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)
        rows = []
        with suppress(csv.Error):  # Reading the body reports it, with its line.
            for row in islice(reader, count):
                rows.append((row, reader.line_num, stream.tell()))
        return rows

    def _read_any_lines(
        self, width: int, wanted: Mapping[int, Expected], lines_before: int, offset: int
    ) -> Fetched:
        """For files whose rows may be short, long, or spread over several lines."""
        stream = io.StringIO(self._file.text[offset:] + _END, newline="")
        reader = csv.reader(stream, delimiter=self._delimiter, skipinitialspace=True)
        cells: list[str] = []
        lines = [lines_before + 1]
        short_rows = []
        last_needed = max(at for at in wanted if wanted[at] != Expected.ANYTHING)
        try:
            for row in reader:
                if len(row) > width and "".join(row[width:]).strip():
                    raise csv.Error(
                        f"it has {len(row)} cells, but the header has {width}. "
                        f"Put quotes around a cell that holds {self._delimiter!r}"
                    )
                if reader.line_num > lines[-1] - lines_before:
                    self._check_holds_no_row(row, width)
                if 1 < len(row) <= last_needed:
                    short_rows.append(len(lines) - 1)
                cells += row if len(row) == width else (row + [""] * width)[:width]
                lines.append(lines_before + reader.line_num + 1)
        except csv.Error as error:
            raise PanelError(f"{self.origin}, line {lines[-1]}: {error}.") from error
        if row != [_END.strip()]:
            raise PanelError(f"{self.origin}, line {lines[-2]}: a quote opens and never closes.")
        if short_rows == [len(lines) - 3] and not self._file.text.endswith(("\n", "\r")):
            raise PanelError(f"{self.origin} is cut short: line {lines[-3]} ends in mid-row.")
        columns = {at: Cells(Labels.of(cells[at:-width:width])) for at in wanted}
        return Fetched(np.array(lines[:-2], np.int32), columns)

    def _check_holds_no_row(self, row: list[str], width: int) -> None:
        """A lone quote, such as a ditto mark, swallows the lines up to the next one."""
        swallowed = [line for cell in row for line in cell.splitlines()[1:]]
        for line in swallowed if not row[-1].endswith(_END) else []:
            cells = line.split(self._delimiter)
            if len(cells) >= max(width - 1, 2) and not any(e.startswith(" ") for e in cells[1:]):
                raise csv.Error("a quote opens here and takes in the next row. Remove the quote")


def _likeness(head: list[tuple[list[str], int, int]]) -> tuple[int, int]:
    known = max((count_known(row) for row, _, _ in head), default=0)
    return known, sum(len(row) for row, _, _ in head)


def _unguarded(names: Labels) -> Labels:
    """Without the wrappings that keep a name text in a spreadsheet: '=1+1 and ="0700"."""

    def unguard(text: str) -> str:
        if text.startswith("'") and FORMULA_START.match(text):
            return text[1:]
        return text[2:-1] if re.fullmatch(r'="[^"]*"', text) else text

    joined = "".join(names.texts)
    guarded = "'" in joined or '="' in joined
    return names.mapped(unguard) if guarded else names
