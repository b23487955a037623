"""Tables out, as CSV or Parquet."""

import re
import sys
from pathlib import Path
from typing import BinaryIO

import numpy as np

from anchored.base.columns import Column, Labels, Moments, Table, row_count
from anchored.rule.fields import FIELDS, FieldKind
from anchored.saving.guard import check_suffix, saving

# A spreadsheet takes a text that starts so for a formula. An apostrophe before it keeps it text.
FORMULA_START = re.compile(r"'*[=+\-@\t\r]")
DELIMITERS = {".csv": ",", ".tsv": "\t"}
PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (*DELIMITERS, *PARQUET_SUFFIXES)

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_ROWS_AT_ONCE = 20_000


def write_table(table: Table, path: Path, zoned: bool = False, *, overwrite: bool = False) -> None:
    """In the format that the path's suffix names."""
    suffix = check_suffix(path, TABLE_SUFFIXES)
    with saving(path, overwrite=overwrite) as stream:
        if suffix in PARQUET_SUFFIXES:
            write_parquet(table, stream, zoned)
            return
        texts = (each.compact().texts for each in table.values() if isinstance(each, Labels))
        if not all("".join(each).isascii() for each in texts):
            stream.write("\ufeff".encode())  # Without it, Excel garbles accents.
        write_csv(table, stream, zoned, DELIMITERS[suffix])


def write_csv(table: Table, stream: BinaryIO, zoned: bool = False, delimiter: str = ",") -> None:
    """UTF-8, with numbers at full precision and ISO dates."""
    columns = [_as_written(name, column, zoned) for name, column in table.items()]
    stream.write((delimiter.join(table) + "\n").encode())
    for start in range(0, row_count(table), _ROWS_AT_ONCE):
        cells = [_texts(column[start : start + _ROWS_AT_ONCE]) for column in columns]
        lines = map(delimiter.join, zip(*cells, strict=True))
        stream.write(("\n".join(lines) + "\n").encode(errors="replace"))


def print_csv(table: Table, zoned: bool) -> None:
    write_csv(table, sys.stdout.buffer, zoned)
    sys.stdout.buffer.flush()


def write_parquet(table: Table, stream: BinaryIO, zoned: bool = False) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from anchored.panel.sources.arrow import to_arrow

    arrays = [to_arrow(column, zoned) for column in table.values()]
    repetitive = [
        name
        for name, column in table.items()
        if isinstance(column, Labels) and 8 * len(column.texts) < len(column)
    ]
    schema = pa.schema(zip(table, (array.type for array in arrays), strict=True))
    pq.write_table(pa.Table.from_arrays(arrays, schema=schema), stream, use_dictionary=repetitive)


def iso_dates(moments: Moments, zoned: bool) -> Labels:
    """All in one form, the shortest that loses nothing, so that any reader can parse the column."""
    distinct, codes = np.unique(moments, return_inverse=True)
    dated = distinct[~np.isnat(distinct)]
    units = ("s", "us") if zoned else ("D", "s", "us")
    unit = next(each for each in units if (dated.astype(f"datetime64[{each}]") == dated).all())
    written = dated.astype(f"datetime64[{unit}]").astype(str).tolist()
    return Labels(codes, [*(each + "Z" * zoned for each in written), ""])


def _as_written(name: str, column: Column, zoned: bool) -> Column:
    if isinstance(column, Labels):
        return column.mapped(_as_cell)
    if name in FIELDS and FIELDS[name].kind is FieldKind.COUNT:
        counts, codes = np.unique(column, return_inverse=True)
        return Labels(codes, [f"{each:.0f}" if each == each else "" for each in counts.tolist()])
    if column.dtype.kind == "b":
        return Labels(column.astype(np.int8), ["False", "True"])
    return iso_dates(column, zoned) if column.dtype.kind == "M" else column


def _as_cell(text: str) -> str:
    text = "'" + text if FORMULA_START.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _texts(column: Column) -> list[str]:
    if isinstance(column, Labels):
        return column.tolist()
    return [repr(number) if number == number else "" for number in column.tolist()]
