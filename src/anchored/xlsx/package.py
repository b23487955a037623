"""The zip around a workbook: its parts and the relationships between them."""

import io
import posixpath
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError

from isal import isal_zlib

from anchored.base.errors import WorkbookError, quoted

MAX_PART_BYTES = 2 * 1024**3

_CHUNK_BYTES = 1 << 20
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# The start of the names of two streams that only such a file has.
_RIGHTS_MANAGED = "DRMEncrypted".encode("utf-16-le")


class Relationship(NamedTuple):
    # The last word of its type, such as "worksheet".
    kind: str
    # A part's name, or the address of something outside the package.
    target: str


class Package:
    """A workbook's bytes as they were at one moment. Part names ignore letter case."""

    def __init__(self, content: bytes, name: str, path: Path | None = None) -> None:
        self.content, self.name, self.path = content, name, path
        self.folder = path.absolute().parent if path else None
        if not content:
            raise WorkbookError(f"{name} is empty.")
        if content.startswith(COMPOUND_FILE) and _RIGHTS_MANAGED in content:
            raise WorkbookError(
                f"{name} is encrypted by a sensitivity label, so only Excel can open it. "
                "Use the ribbon, or a copy whose label does not encrypt it."
            )
        if content.startswith(COMPOUND_FILE):
            raise WorkbookError(
                f"{name} is password-protected, or in the old .xls format. "
                "Save it as .xlsx without a password."
            )
        try:
            self.entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            if content.startswith(b"PK"):
                raise WorkbookError(f"{name} is cut short or damaged.") from error
            begins = quoted(content[:30].decode(errors="replace"))
            raise WorkbookError(f"{name} is not an xlsx workbook: it begins {begins}.") from error
        self._by_name = {entry.filename.lower(): entry for entry in self.entries}
        for entry in self.entries:
            if entry.file_size > MAX_PART_BYTES:
                raise WorkbookError(
                    f"{name}: {entry.filename} unpacks to {entry.file_size:,} bytes, "
                    "past the limit of 2 GB for one part of a workbook."
                )

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            return cls(path.read_bytes(), str(path), path)
        except OSError as error:
            raise WorkbookError(f"{path} cannot be read: {error.strerror}.") from error

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._by_name

    def entry(self, part: str) -> zipfile.ZipInfo:
        if part not in self:
            raise self.damaged(part, "is missing")
        return self._by_name[part.lower()]

    def packed(self, part: str) -> memoryview:
        """A part as the zip stores it, for copying without unpacking."""
        entry = self.entry(part)
        header = self.content[entry.header_offset : entry.header_offset + 30]
        if len(header) < 30 or not header.startswith(b"PK\x03\x04"):
            raise self.damaged(part, "is not where the zip's index says")
        start = entry.header_offset + 30 + sum(struct.unpack("<HH", header[26:]))
        return memoryview(self.content)[start : start + entry.compress_size]

    def chunks(self, part: str) -> Iterator[bytes]:
        """A part in pieces, checked against its size and checksum."""
        entry = self.entry(part)
        size = checksum = 0
        try:
            for chunk in _unpack(self.packed(part), entry.compress_type):
                size, checksum = size + len(chunk), isal_zlib.crc32(chunk, checksum)
                if size > entry.file_size:
                    break
                yield chunk
        except isal_zlib.error as error:  # type: ignore[misc]
            raise self.damaged(part, "cannot be unpacked") from error
        if (size, checksum) != (entry.file_size, entry.CRC):
            raise self.damaged(part, "fails its checksum")

    def read(self, part: str) -> bytes:
        return b"".join(self.chunks(part))

    def xml(self, part: str) -> ElementTree.Element:
        try:
            return ElementTree.fromstring(self.read(part))
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise self.damaged(part, f"is not well-formed XML ({error})") from error

    def relationships(self, part: str) -> dict[str, Relationship]:
        """By id. The package's own are those of the part ""."""
        listing = relationships_part(part)
        found = {}
        for element in self.xml(listing) if listing in self else []:
            target = element.get("Target", "")
            if element.get("TargetMode") != "External":
                from_root = posixpath.join("/", posixpath.dirname(part), target)
                target = posixpath.normpath(from_root)[1:]
                target = target if target in self else unquote(target)
            kind = element.get("Type", "").rpartition("/")[2]
            found[element.get("Id", "")] = Relationship(kind, target)
        return found

    def related(self, part: str, kind: str) -> list[str]:
        return [each.target for each in self.relationships(part).values() if each.kind == kind]

    def damaged(self, part: str, fault: str) -> WorkbookError:
        return WorkbookError(f"{self.name} is damaged: its part {part} {fault}.")

    @contextmanager
    def reading_sheet(self, part: str) -> Iterator[None]:
        """Turns the errors of our parsers into one that names the part."""
        try:
            yield
        except (ExpatError, ValueError, OverflowError) as error:
            raise self.damaged(part, f"cannot be read as a sheet ({error})") from error


def relationships_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def _unpack(packed: memoryview, method: int) -> Iterator[bytes]:
    # zipfile could do this, but ISA-L inflates a large sheet several times as fast.
    inflater = isal_zlib.decompressobj(-15)
    step = _CHUNK_BYTES if method == zipfile.ZIP_STORED else _CHUNK_BYTES // 8
    for start in range(0, len(packed), step):
        pending = bytes(packed[start : start + step])
        if method == zipfile.ZIP_STORED:
            yield pending
            continue
        while not inflater.eof and (chunk := inflater.decompress(pending, _CHUNK_BYTES)):
            yield chunk
            pending = inflater.unconsumed_tail
