"""Every value on a sheet, exactly as stored. Nothing is guessed, rounded or dropped."""

import codecs
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from anchored.base.blocks import THREADS
from anchored.base.columns import Flags, Floats, Integers, Labels
from anchored.xlsx.addresses import MAX_COLUMNS, MAX_ROWS, Area, Position
from anchored.xlsx.package import Package
from anchored.xlsx.read.gists import gists_in, gists_in_rows
from anchored.xlsx.read.plain_rows import NotPlainError, parse_plain_rows
from anchored.xlsx.read.stored import UNCALCULATED, Holds, StoredCells, parse_any_rows

_DATA_START = re.compile(rb"<([\w.-]{1,40}:)?sheetData\s*(/?)>")
_LONGEST_ROW_BYTES = 64 << 20
_FIXED_TEXTS = ("", "FALSE", "TRUE", UNCALCULATED)


@dataclass(frozen=True, eq=False)
class SheetCells:
    """The cells that hold a value or a formula, as parallel arrays.

    A cell has a number or a text. Booleans, errors and ISO dates are text, such as TRUE or #REF!.
    """

    row: Integers
    column: Integers
    style: Integers
    formula: Flags
    number: Floats
    text: Labels
    # Those of its formulas, and the XML that follows the cells.
    gists: set[str] = field(default_factory=set)
    ending: bytes = b""

    def __len__(self) -> int:
        return len(self.row)

    @cached_property
    def is_blank(self) -> Flags:
        """For cells that were kept for their formats."""
        return np.asarray(~self.text.where(bool) & np.isnan(self.number) & ~self.formula)

    def inside(self, area: Area) -> Integers:
        """The positions of the cells in an area."""
        in_columns = (self.column >= area.left) & (self.column <= area.right)
        return np.flatnonzero(in_columns & (self.row >= area.top) & (self.row <= area.bottom))

    def value(self, position: int) -> float | str:
        number = float(self.number[position])
        return self.text.at(position) if np.isnan(number) else number

    def values(self, area: Area) -> dict[Position, float | str]:
        """By row and column, for a small area."""
        return self.values_at(self.inside(area))

    def values_at(self, positions: Integers) -> dict[Position, float | str]:
        found = positions.tolist()
        return {(int(self.row[at]), int(self.column[at])): self.value(at) for at in found}

    def without_placeholder_results(self) -> "SheetCells":
        """Some libraries save 0 as every formula's result, and leave Excel to work it out."""
        if not self.formula.any() or self.number[self.formula].any():
            return self
        codes = np.where(self.formula, _FIXED_TEXTS.index(UNCALCULATED), self.text.codes)
        number = np.where(self.formula, np.nan, self.number)
        return replace(self, number=number, text=Labels(codes, self.text.texts))


def scan_sheet(
    package: Package, part: str, shared_strings: Sequence[str], with_blanks: bool = False
) -> SheetCells:
    with package.reading_sheet(part):
        rows, gists = _Rows(package.chunks(part)), set[str]()
        runs = list(_parsed_runs(rows, with_blanks, gists))
        return _joined(runs, shared_strings, gists | gists_in(rows.ending), rows.ending)


def scan_gists(package: Package, part: str) -> set[str]:
    """Those of `scan_sheet`, without the cost of reading the cells."""
    with package.reading_sheet(part):
        rows = _Rows(package.chunks(part))
        return {each for run in rows for each in gists_in_rows(run)} | gists_in(rows.ending)


def _parsed_runs(
    runs_of_rows: Iterable[bytes], with_blanks: bool, gists: set[str]
) -> Iterator[StoredCells]:
    """Adds to `gists`. A few runs are parsed ahead, so that the sheet is never whole in memory."""
    last_row = 0
    with ThreadPoolExecutor(THREADS) as pool:
        coming = ((rows, pool.submit(parse_plain_rows, rows, with_blanks)) for rows in runs_of_rows)
        waiting = deque(islice(coming, THREADS))
        while waiting:
            waiting.extend(islice(coming, 1))
            rows, plain = waiting.popleft()
            try:
                parsed = plain.result().counted_from(last_row)
            except NotPlainError:
                parsed = parse_any_rows(rows, last_row, with_blanks)
            if parsed.formula.any():
                gists |= gists_in_rows(rows)
            last_row = parsed.last_row
            yield parsed


class _Rows:
    """The content of sheetData in runs of whole rows, without a namespace prefix."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = _as_utf8(chunks)
        # What follows the rows, once they have all been given.
        self.ending = b""

    def __iter__(self) -> Iterator[bytes]:
        chunks, pending = self._chunks, b""
        while not (start := _DATA_START.search(pending)):
            pending = pending[-100:] + _next(chunks)
        prefix, pending = start[1] or b"", pending[start.end() :]
        data_end, row_end = b"</%bsheetData" % prefix, b"</%brow>" % prefix
        is_last = bool(start[2])
        while not is_last:
            end = pending.rfind(row_end)
            end = end + len(row_end) if end >= 0 else 0
            if is_last := data_end in pending[end:]:
                end = pending.index(data_end, end)
            rows, pending = pending[:end], pending[end:]
            if prefix:
                rows = rows.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            if rows:
                yield rows
            if len(pending) > _LONGEST_ROW_BYTES and not is_last:
                raise ValueError("a row is longer than 64 MB")
            pending += b"" if is_last else _next(chunks)
        self.ending = b"".join([pending, *chunks])


def _as_utf8(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (text.encode() for text in codecs.iterdecode(chain([first], chunks), "utf-16"))
    return chain([first], chunks)


def _next(chunks: Iterator[bytes]) -> bytes:
    chunk = next(chunks, None)
    if chunk is None:
        raise ValueError("it ends before its cells do")
    return chunk


def _joined(
    runs: list[StoredCells], shared_strings: Sequence[str], gists: set[str], ending: bytes
) -> SheetCells:
    runs = runs or [parse_any_rows(b"", 0)]
    row, column, style, formula, holds, number = (
        np.concatenate([getattr(run, name) for run in runs])
        for name in ("row", "column", "style", "formula", "holds", "number")
    )
    if ((row < 1) | (row > MAX_ROWS) | (column < 1) | (column > MAX_COLUMNS)).any():
        raise ValueError(f"a cell lies past Excel's {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns")
    if not np.isfinite(number).all():
        raise ValueError("a cell holds no finite number")

    codes = np.zeros(len(row), np.int32)
    is_shared = holds == Holds.SHARED_STRING.value
    shared = number[is_shared]
    if len(shared) and not 0 <= shared.min() <= shared.max() < len(shared_strings):
        raise ValueError("a cell points to a text that is missing")
    codes[is_shared] = shared + len(_FIXED_TEXTS)
    is_boolean = holds == Holds.BOOLEAN.value
    codes[is_boolean] = _FIXED_TEXTS.index("FALSE") + (number[is_boolean] != 0)
    own = Labels.join([run.text for run in runs])
    codes[holds == Holds.TEXT.value] = own.codes + len(_FIXED_TEXTS) + len(shared_strings)
    number[holds != Holds.NUMBER.value] = np.nan
    text = Labels(codes, [*_FIXED_TEXTS, *shared_strings, *own.texts])
    return SheetCells(row, column, style, formula, number, text, gists, ending)
