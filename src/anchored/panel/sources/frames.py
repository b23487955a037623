"""DataFrames in and out."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from anchored.base.blocks import shared_out
from anchored.base.columns import Column, Labels, Table
from anchored.panel.model import Origin
from anchored.panel.parse.cells import Cells
from anchored.panel.sources.arrow import cells_of
from anchored.panel.sources.grid import HEAD_ROWS, Expected, Fetched, Grid, check_size

# Objects before pandas 3, and its own type for text since.
_TEXT: Any = pd.Series(dtype="str").dtype


class FrameGrid(Grid):
    """Named index levels count as columns, and the header may lie among the first rows."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.origin = Origin("The DataFrame")
        check_size(len(frame), self.origin)
        levels = [each for each in frame.index.names if each is not None and each not in frame]
        self._frame = frame.reset_index(levels) if levels else frame
        self._columns = [each for _, each in self._frame.items()]

    def head(self) -> list[list[str]]:
        # Only text can be a header, and making objects of dates is slow.
        blanks = [""] * min(len(self._frame), HEAD_ROWS)
        texts = [
            each.array[:HEAD_ROWS].tolist() if each.dtype.kind in "OU" else blanks
            for each in self._columns
        ]
        rows = [[_header(each) for each in self._frame.columns], *zip(*texts, strict=True)]
        return [[each if isinstance(each, str) else "" for each in row] for row in rows]

    def body(self, header_row: int, wanted: Mapping[int, Expected]) -> Fetched:
        rows = np.arange(header_row + 1, len(self._frame) + 1, dtype=np.int32)
        below = [each.iloc[header_row:] for each in self._columns] if header_row else self._columns
        cells = shared_out(lambda at: cells_of_series(below[at], wanted[at]), wanted, len(rows))
        return Fetched(rows, dict(zip(wanted, cells, strict=True)))


def to_frame(table: Table, zoned: bool = False) -> pd.DataFrame:
    return pd.DataFrame({name: _array(column, zoned) for name, column in table.items()}, copy=False)


def cells_of_series(series: "pd.Series[Any]", kind: Expected) -> Cells:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.astype("string")
    try:
        if series.dtype != object or pd.api.types.infer_dtype(series) == "string":
            cells = cells_of(pa.table({"cells": pa.array(series)}).column(0), kind)
            # Arrow may share the frame's memory, and a panel must not change when the frame does.
            is_fresh = cells.text is not None and series.dtype != "category"
            return cells if is_fresh else deepcopy(cells)
    except (pa.ArrowException, UnicodeError, TypeError):
        pass  # Arrow has no type for this column, so it is read value by value.
    return Cells.of(series.astype(object).where(series.notna(), None).tolist())


def _header(name: object) -> object:
    """The levels of a header of several rows, as one text."""
    if not isinstance(name, tuple):
        return name
    return " ".join(str(each) for each in name if not str(each).startswith("Unnamed:")).strip()


def _array(column: Column, zoned: bool) -> Any:
    if isinstance(column, Labels):
        return pd.array(list(column.texts), _TEXT).take(column.codes)
    own = column.copy()
    return pd.DatetimeIndex(own, tz="UTC") if zoned and own.dtype.kind == "M" else own
