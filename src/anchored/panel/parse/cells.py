"""A column of raw cells, the one form that files, DataFrames and ranges are all parsed from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Self
from unicodedata import normalize

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, Labels, Moments
from anchored.base.errors import PanelError, quoted
from anchored.xlsx.read.stored import UNCALCULATED

EXCEL_ERRORS = frozenset(
    {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#SPILL!", "#CALC!"}
    | {"#FIELD!", "#BLOCKED!", "#CONNECT!", "#UNKNOWN!", "#PYTHON!", "#TIMEOUT!", "#EXTERNAL!"}
)
NO_DATA = frozenset(
    {"", "#N/A", "#N/A N/A", "#N/A FIELD NOT APPLICABLE", "#NA", "@NA", "<NA>", "NA", "N/A", "N.A."}
    | {"NM", "N/M", "N.M.", "NAN", "NAT", "NONE", "NULL", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}
    | {"."}  # SAS and Stata
)
_STILL_LOADING = ("#N/A REQUESTING", "RETRIEVING", "LOADING", "#GETTING_DATA", "#BUSY!", "#PEND")
# Invisible marks go, and the full-width characters of East Asian keyboards become plain ones.
_TO_PLAIN = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff")) | {
    wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)
}
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LONGEST_VALUE = 200


class CellError(PanelError):
    """A cell cannot be read. Whoever knows where the column lies adds its address."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


@dataclass(frozen=True, eq=False)
class Cells:
    """Either moments, or text and numbers. A cell is blank in at least one of those two.

    Booleans, errors and any dates outside a column of dates are text.
    """

    text: Labels | None = None
    numbers: Floats | None = None
    moments: Moments | None = None
    # Where there is one, `moments` are UTC instants.
    zone: str | None = None

    @property
    def zoned(self) -> bool:
        return self.zone is not None

    @classmethod
    def of(cls, values: Iterable[object]) -> Self:
        """From Python values. None and NaN are blank."""
        plain = [value if type(value) in (float, str) else _plain(value) for value in values]
        kinds = set(map(type, plain))
        if str not in kinds:
            return cls(numbers=np.array(plain, np.float64))
        text = Labels.of([value if isinstance(value, str) else "" for value in plain])
        if float not in kinds:
            return cls(text)
        return cls(text, np.array([np.nan if type(each) is str else each for each in plain]))

    def __len__(self) -> int:
        return len(
            next(part for part in (self.text, self.numbers, self.moments) if part is not None)
        )

    def __getitem__(self, rows: Integers | Flags | slice) -> "Cells":
        return Cells(
            None if self.text is None else self.text[rows],
            None if self.numbers is None else self.numbers[rows],
            None if self.moments is None else self.moments[rows],
            self.zone,
        )

    def on_wall_clock(self) -> "Cells":
        """With each moment as the clock in its own zone showed it."""
        if self.moments is None or self.zone is None:
            return self
        import pandas as pd

        local = pd.DatetimeIndex(self.moments, tz="UTC").tz_convert(self.zone).tz_localize(None)
        return Cells(moments=local.to_numpy())

    def text_part(self) -> Labels:
        return Labels.repeat("", len(self)) if self.text is None else self.text

    def as_text(self) -> Labels:
        """Every cell as text: the number 700 is "700", and a date is in ISO form."""
        if self.moments is not None:
            distinct, codes = np.unique(self.moments, return_inverse=True)
            written = np.datetime_as_string(distinct, "s").tolist()
            return Labels(codes, [e.removesuffix("T00:00:00").removeprefix("NaT") for e in written])
        if self.numbers is None:
            return self.text_part()
        numbers, codes = np.unique(self.numbers, return_inverse=True)
        texts = [repr(each).removesuffix(".0").removeprefix("nan") for each in numbers.tolist()]
        if self.text is None:
            return Labels(codes, texts)
        codes = np.where(np.isnan(self.numbers), self.text.codes, codes + len(self.text.texts))
        return Labels(codes, [*self.text.texts, *texts])


def tidy(text: str) -> str:
    """One form for texts that look the same, without outer or doubled spaces."""
    return " ".join(
        (text if text.isascii() else normalize("NFC", text.translate(_TO_PLAIN))).split()
    )


def tidied(text: Labels) -> Labels:
    """The texts that are in use, tidy. Most need no work, and one look at them all shows it."""
    text = text.compact()
    joined = "|".join(["", *text.texts, ""])
    if joined.isascii() and joined.isprintable() and not any(map(joined.count, ("  ", " |", "| "))):
        return text
    return Labels(text.codes, list(map(tidy, text.texts)))


def shapes_of(texts: Sequence[str]) -> Iterator[tuple[str, Integers]]:
    """Each form that these tidy texts take, with 0 for every digit, and the texts that take it.

    A million dates or numbers have only a few forms, so each form is matched once.
    """
    written = "\n".join(texts).encode(errors="replace").translate(_DIGITS_TO_ZERO)
    shapes = Labels.of(written.decode().split("\n") if texts else [])
    in_order = np.argsort(shapes.codes, kind="stable")
    groups = np.split(in_order, np.cumsum(np.bincount(shapes.codes))[:-1])
    for shape, members in zip(shapes.texts, groups, strict=False):
        # A text too long to be a value gets a form that nothing matches.
        yield shape if len(shape) < _LONGEST_VALUE else "?", members


def first_cell(text: Labels, members: Integers | Sequence[int]) -> int:
    """The position of the first cell that holds any of these texts."""
    return int(np.isin(text.codes, members).argmax())


def unreadable(text: Labels, members: Integers | Sequence[int], wanted: str) -> CellError:
    """The error for the first cell with any of these texts, where `wanted` was expected."""
    position = first_cell(text, members)
    written = text.at(position)
    if written == UNCALCULATED:
        problem = "the formula has no saved value. Open the workbook, recalculate and save it."
    elif is_loading(written):
        problem = f"{quoted(written)}: the vendor's add-in is still loading. Wait, then save again."
    elif written.strip().upper() in EXCEL_ERRORS:
        problem = f"it holds the error {written.strip()}, where {wanted} is needed."
    elif set(written.strip()) == {"#"}:
        problem = f"it was saved as {quoted(written)}. Widen the column in Excel and save again."
    else:
        problem = f"{quoted(written)} is not {wanted}."
    return CellError(position, problem)


def is_loading(text: str) -> bool:
    return text.lstrip().upper().startswith(_STILL_LOADING)


def _plain(value: object) -> float | str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if value is None or (isinstance(value, Decimal) and value.is_nan()):
        return np.nan
    if isinstance(value, int | np.integer):
        return float(value) if abs(int(value)) < 2**53 else str(value)
    if isinstance(value, float | np.floating | Decimal):
        return float(str(value))  # By its digits, so that a 32-bit 0.45 stays 0.45.
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
