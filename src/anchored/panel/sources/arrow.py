"""Between Arrow's arrays and ours. All goes by buffers, as Arrow's converters import pandas."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from anchored.base.columns import MOMENT, NOT_A_TIME, Column, Flags, Labels
from anchored.panel.parse.cells import Cells
from anchored.panel.sources.grid import Expected


def cells_of(column: pa.ChunkedArray, kind: Expected) -> Cells:
    if not len(column):
        return Cells.of([])
    types = pa.types
    if types.is_dictionary(column.type) and not _is_text(column.type.value_type):
        column = column.cast(column.type.value_type)
    if types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    if types.is_timestamp(column.type):
        stamps = _values(column, f"datetime64[{column.type.unit}]", NOT_A_TIME)
        return Cells(moments=stamps.astype(MOMENT, copy=False), zone=column.type.tz)
    if types.is_decimal(column.type) or types.is_float32(column.type):
        # By its digits, so that a 32-bit 0.45 stays 0.45.
        column = column.cast(pa.string()).cast(pa.float64())
    if types.is_floating(column.type) or (types.is_integer(column.type) and kind != Expected.NAME):
        return Cells(numbers=_values(column.cast(pa.float64(), safe=False), np.float64, np.nan))
    if types.is_nested(column.type) or types.is_null(column.type):
        return Cells.of([None] * len(column) if kind == Expected.ANYTHING else column.to_pylist())
    if not types.is_dictionary(column.type):
        column = column.dictionary_encode()
    encoded = column.combine_chunks()
    distinct = encoded.dictionary.to_pylist()
    if not _is_text(encoded.type.value_type):
        distinct = Cells.of(distinct).as_text().tolist()
    indices = pa.chunked_array([encoded.indices.cast(pa.int32())])
    codes = _values(indices, np.int32, len(distinct))
    return Cells(Labels(codes, [*distinct, ""] if encoded.null_count else distinct))


def to_arrow(column: Column, zoned: bool = False) -> pa.Array:
    """Empty texts, NaN and NaT become nulls."""
    if isinstance(column, Labels):
        joined = "".join(column.texts)
        sized = column.texts if joined.isascii() else [text.encode() for text in column.texts]
        lengths = np.fromiter(map(len, sized), np.int64, len(sized))
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined.encode())]
        texts = pa.Array.from_buffers(pa.large_string(), len(lengths), buffers)
        codes = _array(pa.int32(), column.codes.astype(np.int32), lengths[column.codes] > 0)
        return texts.take(codes)
    if column.dtype.kind == "b":
        return pa.Array.from_buffers(pa.bool_(), len(column), [None, _bits(column)])
    if column.dtype.kind == "M":
        stamps = column.astype(MOMENT, copy=False).view(np.int64)
        return _array(pa.timestamp("us", "UTC" if zoned else None), stamps, ~np.isnat(column))
    return _array(pa.from_numpy_dtype(column.dtype), column, ~np.isnan(column))


def _is_text(kind: pa.DataType) -> bool:
    return bool(kind in (pa.string(), pa.large_string(), pa.string_view()))


def _values(column: pa.ChunkedArray, dtype: DTypeLike, blank: Any) -> NDArray[Any]:
    parts = [np.empty(0, dtype)]
    for chunk in filter(len, column.chunks):
        validity, data = chunk.buffers()
        values = np.frombuffer(data, dtype, chunk.offset + len(chunk))[chunk.offset :]
        if chunk.null_count:
            present = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
            values = values.copy()
            values[present[chunk.offset : chunk.offset + len(chunk)] == 0] = blank
        parts.append(values)
    return parts[1] if len(parts) == 2 else np.concatenate(parts)


def _array(kind: pa.DataType, values: NDArray[Any], present: Flags) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(kind, len(values), [_bits(present), data])


def _bits(flags: Flags) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
