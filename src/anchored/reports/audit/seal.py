"""The digest, which shows that an audit has changed, and the marks, which show where.

A mark is a 16-bit checksum of one cell. Marks and digest rest on values alone, never on the file's
bytes, so a file that is only opened and saved keeps them. Neither holds a copy of any value.
"""

import hashlib
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Flags, Labels
from anchored.base.errors import WorkbookError
from anchored.reports.audit.formats import FORMATS
from anchored.reports.audit.pages.about import DIGEST_ROW
from anchored.reports.audit.pages.largest import HEADER_ROW
from anchored.reports.audit.shape import (
    ABOUT,
    COEFFICIENTS,
    FIRST_SET_COLUMN,
    HISTORY,
    LARGEST,
    PUBLICATION,
    SEAL,
    Particulars,
    Shape,
)
from anchored.reports.audit.sheet_values import SheetValues
from anchored.sheets.pages import Look, Page, PageCells, cell
from anchored.xlsx.read.book import Book, Sheet

Marks: TypeAlias = NDArray[np.uint16]

BLANK = 0
_WIDTH = 3
# A save to 15 digits moves a number by up to this share of its size.
_DRIFT = 1.1e-14
# Numbers that differ only in these last bits share a mark. They span more than twice the drift.
_NOISY_BITS = np.uint64(8)
_CELL_LENGTH = 8000
_STORED = np.dtype(">u2")


class Seal(NamedTuple):
    shape: Shape
    marks: dict[str, Marks]
    # Its own sheet's, for the digest.
    values: SheetValues


def marks_of(values: SheetValues, scale: float = 1.0) -> Marks:
    mixed = np.zeros(values.number.shape, np.uint64)
    has_number, has_text = ~np.isnan(values.number), values.text != ""
    with np.errstate(over="ignore"):
        # Adding 0.0 makes a negative zero a plain one.
        mixed[has_number] = (values.number[has_number] * scale + 0.0).view(np.uint64) >> _NOISY_BITS
    texts = Labels.of(values.text[has_text].tolist())
    checksums = [zlib.crc32(text.encode(errors="surrogatepass")) for text in texts.texts]
    mixed[has_text] = np.array(checksums, np.uint64)[texts.codes]
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    marks = np.asarray(np.maximum(mixed >> np.uint64(48), BLANK + 1), np.uint16)
    marks[~(has_number | has_text)] = BLANK
    return marks


def edited(values: SheetValues, marks: Marks) -> Flags:
    """The cells that no longer have their marks."""
    changed = np.asarray(marks_of(values, 1 - _DRIFT) != marks)
    changed[changed] = marks_of(values.at(changed), 1 + _DRIFT) != marks[changed]
    return changed


def digest_of(sheets: Mapping[str, SheetValues]) -> str:
    """Of every sheet's values, the seal's own among them, with the digest's cell left blank."""
    digest = hashlib.sha256()
    for name, values in sorted(sheets.items()):
        # Published numbers keep all their digits, and a save may round them. Their marks are in
        # the digest, and so are the inputs from which `verify` works them out again.
        has_number = ~np.isnan(values.number)
        numbers = values.number[has_number & (name != PUBLICATION)] + 0.0
        has_text = values.text != ""
        texts = values.text[has_text].tolist()
        digest.update(json.dumps([name, values.number.shape, texts]).encode())
        digest.update(np.packbits([has_number, has_text]).tobytes())
        digest.update(numbers.astype("<f8").tobytes())
    return digest.hexdigest()


def seal_page(shape: Shape, marks_by_sheet: Mapping[str, Marks]) -> Page:
    """The first row holds the shape. Each other has a sheet's name, its width and some marks."""
    page = Page(SEAL, [16, 8, 100], hidden=True)
    stated = {each.name: getattr(shape, each.name) for each in fields(Particulars)}
    header = json.dumps({"format": shape.format.number, **stated})
    page.add(*(cell(text, Look()) for text in ("Anchored audit", "shape", header)))
    for name, marks in marks_by_sheet.items():
        written = marks.astype(_STORED).tobytes().hex()
        pieces = [written[at : at + _CELL_LENGTH] for at in range(0, len(written), _CELL_LENGTH)]
        described = (Labels.repeat(text, len(pieces)) for text in (name, str(marks.shape[1])))
        page.add(*(PageCells(texts, Look()) for texts in (*described, Labels.of(pieces))))
    return page


def read_seal(book: Book, sheet: Sheet) -> Seal | None:
    """None where the sheet is not in the form in which it was written."""
    from pydantic import TypeAdapter

    cells = book.cells(sheet)
    values = SheetValues.of_cells(cells, ~cells.formula, np.union1d(cells.row, [1]), _WIDTH)
    if len(cells) != values.text.size:
        return None
    header = values.text[0, 2]
    pieces: dict[tuple[str, int], list[str]] = {}
    try:
        written_in = TypeAdapter(dict[str, Any]).validate_json(header)["format"]
        if written_in > max(FORMATS):
            raise WorkbookError(
                f"{book.name} is in audit format {written_in}, and this release reads up to "
                f"format {max(FORMATS)}. Upgrade Anchored."
            )
        for name, width, piece in values.text[1:].tolist():
            pieces.setdefault((name, int(width)), []).append(piece)
        marks = {
            name: np.frombuffer(bytes.fromhex("".join(each)), _STORED).reshape(-1, width)
            for (name, width), each in pieces.items()
        }
        stated = asdict(TypeAdapter(Particulars).validate_json(header))
        shape = Shape(format=FORMATS[written_in], **stated)
    except (ValueError, OverflowError, KeyError, TypeError):
        return None
    return Seal(shape, marks, values) if _fits(shape, marks) else None


def _fits(shape: Shape, marks: Mapping[str, Marks]) -> bool:
    """Whether every cell that the shape speaks of is among the marks, so that it can be read."""
    if marks.keys() != shape.sheets.keys() or not set(shape.fields) <= shape.format.fields.keys():
        return False
    numbers = len(shape.format.number_rows)
    least_sizes = {
        **dict.fromkeys(shape.sheets, (1, 1)),
        ABOUT: (DIGEST_ROW, 2),
        LARGEST: (HEADER_ROW + shape.charted if shape.charted else 1, 1),
        COEFFICIENTS: (shape.last_metric_row, FIRST_SET_COLUMN + len(shape.set_numbers) - 1),
    }
    tables = [name for name, sheet in shape.sheets.items() if sheet.sortable or name == HISTORY]
    return (
        all(
            marks[name].shape == (shape.rows_on(name) + 1, len(shape.columns(name)))
            for name in tables
        )
        and all(np.all(np.array(marks[name].shape) >= size) for name, size in least_sizes.items())
        and {len(each) for each in shape.set_numbers} == {numbers}
        and 0 <= shape.charted <= shape.rows
        and shape.metrics > 0
        and (shape.rows > 0 or shape.reports == 0)
        and shape.has_posterior == (HISTORY in marks)
        and not (shape.rounded and shape.has_levels)
    )
