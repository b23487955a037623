"""Writing a zip. zipfile cannot copy an entry without unpacking it and packing it again."""

import struct
import zipfile
from collections.abc import Iterable, Sequence
from typing import BinaryIO, NamedTuple

from isal import isal_zlib

from anchored.base.errors import WorkbookError
from anchored.xlsx.package import MAX_PART_BYTES

# Past these a zip needs its 64-bit form, which no workbook that Excel can open comes near.
_MAX_ENTRIES = 0xFFFE
_MAX_BYTES = 0xFFFF_FFFE
_VERSION = 20
_UTF8_NAME = 0x800
# 1 January 1980, as Excel stamps its parts. The same content then makes the same file.
_TIME, _DATE = 0, 0x21


class Packed(NamedTuple):
    method: int
    checksum: int
    size: int
    pieces: Sequence[bytes | memoryview]


def pack(chunks: Iterable[bytes]) -> Packed:
    deflater = isal_zlib.compressobj(2, isal_zlib.DEFLATED, -15)
    pieces, checksum, size = [], 0, 0
    for chunk in chunks:
        checksum, size = isal_zlib.crc32(chunk, checksum), size + len(chunk)
        if size > MAX_PART_BYTES:
            raise WorkbookError("A sheet would pass the limit of 2 GB for one part of a workbook.")
        pieces.append(deflater.compress(chunk))
    return Packed(zipfile.ZIP_DEFLATED, checksum, size, [*pieces, deflater.flush()])


def write_archive(stream: BinaryIO, entries: Sequence[tuple[str, Packed]]) -> None:
    index, offset = bytearray(), 0
    for name, entry in entries:
        encoded, length = name.encode(), sum(map(len, entry.pieces))
        end = offset + 30 + len(encoded) + length
        if end > _MAX_BYTES or len(entries) > _MAX_ENTRIES:
            raise WorkbookError("The workbook would pass the limit of 4 GB or of 65,534 parts.")
        described = struct.pack(
            "<5H3I2H",
            _VERSION,
            0 if name.isascii() else _UTF8_NAME,
            entry.method,
            _TIME,
            _DATE,
            entry.checksum,
            length,
            entry.size,
            len(encoded),
            0,  # The length of an extra field.
        )
        stream.write(b"PK\x03\x04" + described + encoded)
        stream.writelines(entry.pieces)
        index += struct.pack("<4sH26s3H2I", b"PK\x01\x02", _VERSION, described, 0, 0, 0, 0, offset)
        index += encoded
        offset = end
    total = len(entries)
    stream.write(index)
    stream.write(struct.pack("<4s4H2IH", b"PK\x05\x06", 0, 0, total, total, len(index), offset, 0))
