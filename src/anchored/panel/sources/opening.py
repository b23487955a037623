"""Opening whatever a user gives as a table."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from anchored.base import progress
from anchored.base.errors import PanelError
from anchored.base.files import user_path
from anchored.panel.choices.options import ReadOptions
from anchored.panel.sources.grid import Grid
from anchored.panel.write import PARQUET_SUFFIXES

if TYPE_CHECKING:
    import pandas as pd

    from anchored.xlsx.read.book import Book

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Grid"

WORKBOOKS = (".xlsx", ".xlsm", ".xltx", ".xltm")
BINARY_WORKBOOKS = (".xls", ".xlsb")
JSON_FILES = (".json", ".jsonl", ".ndjson")
_OTHER_SPREADSHEETS = (".ods", ".numbers")


class Opened(NamedTuple):
    # In a workbook that marks no sheet as its panel, one for each visible sheet.
    grids: list[Grid]
    book: "Book | None" = None


def open_source(source: TableSource, options: ReadOptions) -> Opened:
    # Each reader is imported as it is needed: between them they cost most of a second.
    if isinstance(source, Grid):
        return Opened([source])
    if isinstance(source, str | os.PathLike):
        try:
            return _open_file(user_path(source), options)
        except OSError as error:
            raise PanelError(f"{source} cannot be read: {error.strerror}.") from error
    import pandas as pd

    from anchored.panel.sources.frames import FrameGrid

    if not isinstance(source, pd.DataFrame):
        raise PanelError(f"A table is a file's path or a DataFrame, not {type(source).__name__}.")
    return Opened([FrameGrid(source)])


def _open_file(path: Path, options: ReadOptions) -> Opened:
    progress.report(f"Reading {path}")
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        from anchored.panel.sources.sheets import sheets_to_try
        from anchored.xlsx.read.book import Book

        book = Book.open(path)
        return Opened(sheets_to_try(book, options.sheet), book)
    if suffix in BINARY_WORKBOOKS:
        from anchored.panel.sources.calamine import calamine_grids

        return Opened(calamine_grids(path, options.sheet))
    if suffix in _OTHER_SPREADSHEETS:
        raise PanelError(f"{path} is in the {suffix} format. Save it as .xlsx or CSV.")
    if suffix in JSON_FILES:
        from anchored.panel.sources.json_records import JsonGrid

        return Opened([JsonGrid(path)])
    if suffix in PARQUET_SUFFIXES:
        from anchored.panel.sources.parquet import ParquetGrid

        path.stat()
        return Opened([ParquetGrid(path)])
    from anchored.panel.sources.delimited import DelimitedGrid

    return Opened([DelimitedGrid(path, options.encoding)])
