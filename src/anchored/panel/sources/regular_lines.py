"""Delimited text in which each line is one full row, read by Arrow."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
from pyarrow import csv

from anchored.base.blocks import shared_out
from anchored.panel.parse.cells import Cells
from anchored.panel.sources.arrow import cells_of
from anchored.panel.sources.grid import Expected

_REPETITIVE = pa.dictionary(pa.int32(), pa.string())
_BLOCK_BYTES, _SAMPLE_BYTES = 1 << 22, 1 << 18


def read_regular_lines(
    open_lines: Callable[[], pa.NativeFile],
    line_count: int,
    delimiter: str,
    width: int,
    wanted: Mapping[int, Expected],
) -> dict[int, Cells] | None:
    """The wanted columns by position. None where some line is not one full row."""

    def read(lines: pa.NativeFile, types: Mapping[int, pa.DataType]) -> pa.Table:
        with lines:
            return csv.read_csv(
                lines,
                csv.ReadOptions(column_names=list(map(str, range(width))), block_size=_BLOCK_BYTES),
                csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
                csv.ConvertOptions(
                    column_types={str(at): types.get(at, pa.string()) for at in wanted},
                    include_columns=list(map(str, wanted)),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )

    def types_of(table: pa.Table) -> dict[int, pa.DataType]:
        return _types(dict(zip(wanted, table.columns, strict=True)), wanted, delimiter)

    try:
        # The first lines show what each column holds, and the rest seldom prove them wrong.
        with open_lines() as lines:
            first = lines.read(_SAMPLE_BYTES).rpartition(b"\n")[0]
        table = read(open_lines(), types_of(read(pa.BufferReader(first), {})))
    except pa.ArrowInvalid:
        try:
            table = read(open_lines(), {})
        except pa.ArrowInvalid:
            return None
        types = types_of(table)
        table = table.cast(pa.schema((str(at), types.get(at, pa.string())) for at in wanted))
    if len(table) != line_count:
        return None
    # Each column's memory is given back once it is converted.
    columns = dict(zip(wanted, table.columns, strict=True))
    del table
    cells = shared_out(lambda at: cells_of(columns.pop(at), wanted[at]), wanted, line_count)
    pa.default_memory_pool().release_unused()
    return dict(zip(wanted, cells, strict=True))


def _types(
    texts: Mapping[int, pa.ChunkedArray], wanted: Mapping[int, Expected], delimiter: str
) -> dict[int, pa.DataType]:
    """Of the columns that Arrow may parse. ISO dates and bare numbers mean one thing only."""
    types = {at: _REPETITIVE for at, each in texts.items() if 4 * len(each.unique()) < len(each)}

    def try_as(kind: pa.DataType, columns: Sequence[int]) -> None:
        with suppress(pa.ArrowInvalid):
            types.update({at: texts[at].cast(kind).type for at in columns})

    try_as(pa.timestamp("us"), [at for at in wanted if wanted[at] == Expected.DATE])
    if delimiter == ",":
        # All or none, because the columns of a table settle their decimal mark together.
        try_as(pa.float64(), [at for at in wanted if wanted[at] == Expected.NUMBER])
    for at in (at for at in wanted if wanted[at] == Expected.ANYTHING):
        # Only measures, since a code such as 007 must stay as it is written.
        if any("." in (each or "") for each in texts[at].slice(0, 100).to_pylist()):
            try_as(pa.float64(), [at])
    return types
