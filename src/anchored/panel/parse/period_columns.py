"""A row's period, from the columns that tell it: a label, a year, an end date and a length."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, Labels, Moments
from anchored.base.errors import quoted
from anchored.panel.parse.cells import NO_DATA, CellError, Cells, first_cell, tidy
from anchored.panel.parse.date_texts import is_written_date
from anchored.panel.parse.dates import parse_dates
from anchored.panel.parse.names import checked_names, whole_number
from anchored.panel.parse.period_places import LENGTH_PREFIXES, YEAR, period_position
from anchored.panel.parse.periods import (
    canonical_period,
    counted_from_today,
    is_rolling,
    length_of,
    period_label,
)

# Serials from 1980 on. A smaller number, such as 20251, is more likely a year and a quarter.
_SERIALS = range(29_221, 80_000)


class Periods(NamedTuple):
    labels: Labels
    # The end date that stands beside a fiscal label, where the table gives both.
    ends: Moments | None = None


class PeriodRules(NamedTuple):
    # A vendor's own codes for lengths, in upper case.
    lengths: Mapping[str, int] = {}
    # For rows that state no length.
    length: int | None = None
    # A snapshot may count its periods from today, since it is never read as a history.
    is_snapshot: bool = False


def parse_period_labels(
    cells: Cells, date_order: str | None = None, date1904: bool = False
) -> Labels:
    """Each in one spelling: 2025Q1, 2025-03 or 2025-03-31. Any other label is kept."""
    labels = checked_names(cells, "a period").mapped(whole_number)
    texts = list(map(period_label, labels.texts))
    is_day = [
        is_written_date(each) or (bool(re.fullmatch("[0-9]{5}", each)) and int(each) in _SERIALS)
        for each in texts
    ]
    if any(is_day):
        dated = [each if found else "" for each, found in zip(texts, is_day, strict=True)]
        try:
            days, _ = parse_dates(Cells(Labels.of(dated)), date_order, date1904, wall_clock=True)
        except CellError as error:
            raise CellError(first_cell(labels, [error.position]), str(error)) from None
        written = days.astype("datetime64[D]").astype(str).tolist()
        texts = [day if found else t for t, day, found in zip(texts, written, is_day, strict=True)]
    return Labels(labels.codes, texts)


def combine_periods(
    rules: PeriodRules, label: Labels, year: Labels, end: Labels, length: Labels
) -> Periods:
    """Any of the columns may be empty. Each distinct row is worked out once."""
    rows, distinct = Labels.distinct_rows([label, year, end, length])
    combined = [_combined(rules, *parts) for parts in distinct]
    labels = Labels(rows, [text for text, _ in combined])
    if (rolling := labels.where(is_rolling)).any():
        position = int(rolling.argmax())
        raise CellError(
            position,
            f"{quoted(labels.at(position))} is a rolling period. Its meaning changes over "
            "time, which fakes a revision. Name the period itself, such as 2025Q1 or FY2025.",
        )
    ends = np.array([day or "NaT" for _, day in combined], MOMENT)
    return Periods(labels, None if np.isnat(ends).all() else ends[rows])


def _combined(rules: PeriodRules, label: str, year: str, end: str, length: str) -> tuple[str, str]:
    """The period's label, and its end where that is known as well."""
    year, end = ("" if each.upper() in NO_DATA else each for each in (year, end))
    months = length_of(length, rules.lengths) or length_of(label, rules.lengths) or rules.length
    if year and period_position(label) is None and not is_rolling(label):
        label = _with_year(label or (length if length_of(length) else ""), year, months, bool(end))
    position, ending = period_position(label), period_position(end)
    if position and not position.is_dated:
        is_end_known = ending is not None and ending.is_dated and position.is_fiscal
        return label, end if is_end_known else ""
    if position is None and end:
        label, position = end, ending
    if position and position.is_dated and position.months is None:
        return (LENGTH_PREFIXES[months] if months else "") + label, ""
    if rules.is_snapshot and position is None:
        return counted_from_today(label, months), ""
    if position is None and length and length_of(length, rules.lengths):
        return tidy(f"{label} {length}"), ""
    return label, ""


def _with_year(part: str, year: str, months: int | None, has_end: bool) -> str:
    if re.fullmatch(r"(?i)F?[QH]?[1-4]|[1-4][QH]", part):
        return canonical_period(f"{year} {'Q' * part.isdigit()}{part}")
    if months == YEAR or not (part or months or has_end):
        return canonical_period(year)
    return tidy(f"{part} {year}")
