"""The cells that name things: subjects, metrics, periods and sources."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np

from anchored.base.blocks import look_up
from anchored.base.columns import Integers, Labels
from anchored.panel.model import Source
from anchored.panel.parse.cells import (
    EXCEL_ERRORS,
    CellError,
    Cells,
    is_loading,
    tidied,
    unreadable,
)
from anchored.rule.sets.parameters import metric_name
from anchored.xlsx.read.stored import UNCALCULATED

# What makes two spellings one subject.
subject_identity = str.upper

LONGEST_NAME = 255
TOTALS = ("total", "totals", "subtotal", "grand total", "sum", "average", "median", "mean")
# In the order of `Source`.
SOURCE_NAMES = (
    "model",
    "consensus",
    "actual",
    "prior_consensus",
    "undated",
    "analyst",
    "has_reported",
)
SOURCES = {name: Source(code) for code, name in enumerate(SOURCE_NAMES)} | {
    "actuals": Source.ACTUAL
}


def as_shown(cells: Cells, positions: Integers, number_formats: Labels) -> Cells:
    """Subjects that a sheet holds as numbers. 5930 in the format 000000 is the ticker 005930."""
    names = cells.as_text()
    shown = []
    for position, number_format in zip(positions.tolist(), number_formats.tolist(), strict=True):
        width = _padded_width(number_format)
        if width is None:
            raise CellError(
                position,
                "Excel has turned this ticker into a date. Format the column as text, and enter "
                "it again.",
            )
        shown.append(names.at(position).zfill(width))
    padded, codes = Labels.of(shown), names.codes.copy()
    codes[positions] = padded.codes + len(names.texts)
    return Cells(Labels(codes, [*names.texts, *padded.texts]))


def is_date_format(number_format: str) -> bool:
    return bool(re.search("(?i)[dmy]", re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", number_format)))


@cache
def _padded_width(number_format: str) -> int | None:
    """None for the format of a date."""
    if is_date_format(number_format):
        return None
    return len(number_format) if re.fullmatch("0{2,20}", number_format) else 0


def whole_number(text: str) -> str:
    """A code or a year that was saved as 6.0 or 2026.0, as it is wherever a column has blanks."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def parse_subjects(cells: Cells) -> Labels:
    subjects = checked_names(cells, "a ticker")
    if "" in subjects.texts:
        raise CellError(
            int(subjects.where("".__eq__).argmax()), "the row has a value but no ticker."
        )
    return subjects


def parse_metrics(cells: Cells) -> Labels:
    return checked_names(cells, "a metric").mapped(metric_name)


def parse_sources(cells: Cells) -> Integers:
    written = tidied(cells.as_text())
    wanted = "a source (model, consensus, actual or analyst)"
    _refuse(written, lambda text: text.lower() not in SOURCES, wanted)
    return look_up(np.array([SOURCES[e.lower()] for e in written.texts], np.int8), written.codes)


def checked_names(cells: Cells, wanted: str) -> Labels:
    names = tidied(cells.as_text())
    joined = "".join(names.texts)
    # One look at all the names shows whether any can be at fault.
    if "#" in joined or "\0" in joined or "..." in joined:
        _refuse(names, _is_fault, wanted)
    if max(map(len, names.texts), default=0) > LONGEST_NAME:
        shorter = f"{wanted} of up to {LONGEST_NAME} characters"
        _refuse(names, lambda text: len(text) > LONGEST_NAME, shorter)
    return names


def _refuse(names: Labels, is_bad: Callable[[str], bool], wanted: str) -> None:
    if bad := [code for code, text in enumerate(names.texts) if is_bad(text)]:
        raise unreadable(names, bad, wanted)


def _is_fault(text: str) -> bool:
    is_error = text.upper() in EXCEL_ERRORS or text.upper().startswith("#N/A ")
    still_loading = is_loading(text) and (text.startswith("#") or text.endswith("..."))
    return is_error or still_loading or text == UNCALCULATED
