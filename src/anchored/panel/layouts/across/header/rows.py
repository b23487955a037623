"""Finding the rows that head a block of periods, and the captions in them."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from anchored.panel.layouts.across.header.captions import (
    SERIALS,
    YEARS,
    Caption,
    number_caption,
    text_caption,
    written_days,
)
from anchored.panel.layouts.across.model_book import ModelSheet

# By column.
Captions: TypeAlias = dict[int, Caption]

_OTHER_DATES = re.compile(
    r"(?i)report|fil(?:ing|ed)|releas|announc|earnings|call|start|begin|updat"
)
_NAMES_METRIC = re.compile(r"(?i)\b(?:eps|revenues?|sales)\b")
_PERIOD_END = re.compile(r"(?i)\bend")
_MAY_NAME_TIME = re.compile(r"(?i)\d|^\s*FY")
# Valuations run their years on for centuries.
_LAST_YEAR = 2500
# More rows of dates than this are a table with periods down.
_MOST_HEADER_ROWS = 6


def find_header_rows(sheet: ModelSheet) -> Iterator[dict[int, Captions]]:
    """Each header by row, from the top down, with the rows of marks and lengths beside it."""
    timed = {row: found for row in _possible_rows(sheet) if (found := _time_captions(sheet, row))}
    groups: list[list[int]] = []
    for row in timed:
        if groups and _are_one_header(sheet, timed, groups[-1][-1], row):
            groups[-1].append(row)
        else:
            groups.append([row])
    for rows in (each for each in groups if len(each) <= _MOST_HEADER_ROWS):
        captions = {row: timed[row] for row in rows}
        first = first_column(captions)
        for row in range(rows[0] - 2, rows[-1] + 3):
            if row not in captions and (found := _side_captions(sheet, row, first)):
                captions[row] = found
        yield dict(sorted(captions.items()))


def first_column(header: dict[int, Captions]) -> int:
    return min(at for captions in header.values() for at in captions if captions[at].names_time)


def _are_one_header(sheet: ModelSheet, timed: dict[int, Captions], upper: int, lower: int) -> bool:
    """A blank row may lie between two rows of a header, and beside dates a count of days too."""
    between = range(upper + 1, lower)
    if len(between) > 2:
        return False
    has_dates = any(any(each.day for each in timed[row].values()) for row in (upper, lower))
    longest_year = 371
    return all(
        not sheet.numbers(row)
        or (
            has_dates
            and all(n.is_integer() and n <= longest_year for n in sheet.numbers(row).values())
        )
        for row in between
    )


def _possible_rows(sheet: ModelSheet) -> list[int]:
    number, row = sheet.cells.number, sheet.cells.row
    is_year = (number >= YEARS.start) & (number < _LAST_YEAR)
    is_serial = (number >= SERIALS.start) & (number < SERIALS.stop)
    fitting = np.bincount(row, (is_year | is_serial) & (number == np.floor(number)))
    numbers = np.bincount(row, ~np.isnan(number))
    rows = set(np.flatnonzero((fitting > 0) & (fitting * 2 >= numbers)).tolist())
    rows |= {
        at
        for at, texts in sheet.texts.items()
        if len(texts) > 1 and any(map(_MAY_NAME_TIME.search, texts.values()))
    }
    return sorted(rows)


def _captions(sheet: ModelSheet, row: int, numbers: dict[int, float]) -> Captions:
    texts = sheet.texts_in(row)
    found = {at: caption for at, text in texts.items() if (caption := text_caption(text))}
    for at, number in numbers.items():
        if int(number) in YEARS or int(number) in SERIALS:
            caption = number_caption(number, sheet.number_format(row, at), sheet.book.date1904)
            found |= {at: caption} if caption else {}
    if len(numbers) > 2 and not numbers.keys() & found.keys():
        found |= _unformatted_dates(numbers, sheet.book.date1904)
    if parts := [at for at, caption in found.items() if caption.part]:
        # Among Q1 to Q4, "Year" or "Total" is the whole year.
        years = [at for at in found if at > min(parts) and found[at].months == 12]
        found |= {at: found[at]._replace(part="FY") for at in years}
    return found


def _unformatted_dates(numbers: dict[int, float], date1904: bool) -> Captions:
    """Serials that have lost their date format still show by all being the ends of months."""
    found = {}
    for at, number in numbers.items():
        caption = number_caption(number, "d", date1904)
        if not (caption and caption.day and (caption.day + timedelta(1)).day == 1):
            return {}
        found[at] = caption
    return found if len(set(found.values())) > 2 else {}


def _time_captions(sheet: ModelSheet, row: int) -> Captions:
    """The row's captions, where it names periods and is no row of figures."""
    texts, numbers = sheet.texts_in(row), sheet.stored_numbers(row)
    found = _captions(sheet, row, numbers)
    timed = sorted(at for at, caption in found.items() if caption.names_time)
    if not timed:
        return {}
    label = " ".join(text for at, text in texts.items() if at < timed[0])
    unexplained = [at for at in (*texts, *numbers) if timed[0] < at < timed[-1] and at not in found]
    if len(unexplained) * 2 > len(timed):
        return {}
    dates = sum(bool(found[at].day or found[at].written_day) for at in timed)
    if max(dates, len(timed) - dates) < 2:
        return {}
    if dates and _NAMES_METRIC.search(label) and len(timed) < 4:
        return {}  # One observation of a table with periods down.
    if dates == len(timed) and _OTHER_DATES.search(label) and not _PERIOD_END.search(label):
        return {}
    if all(found[at].period.isdigit() for at in timed):
        is_bare = all(at in numbers or texts[at].strip().isdigit() for at in timed)
        others = [each for at, each in numbers.items() if at not in found and each < YEARS.stop]
        years = [int(found[at].period) for at in timed]
        if len(others) > len(timed) or (is_bare and not _run_on(years)):
            return {}
    written = [at for at in timed if found[at].written_day]
    if written:
        order = sheet.book.options.date_order
        days = written_days(tuple(found[at].written_day for at in written), order)
        found |= {at: found[at]._replace(day=day) for at, day in zip(written, days, strict=True)}
    found = dict.fromkeys(texts if dates < len(timed) else [], Caption(is_unknown=True)) | found
    return {at: found[at] for at in sorted(found) if at >= timed[0]}


def _run_on(years: list[int]) -> bool:
    """Years follow one another, as sales of 2,010 and 2,036 do not."""
    steps = [abs(later - earlier) for earlier, later in pairwise(years)]
    return 1 in steps and sum(step > 1 for step in steps) * 3 <= len(steps)


def _side_captions(sheet: ModelSheet, row: int, first: int) -> Captions:
    """A row of marks or lengths, or of one year over its quarters, or of quarters as 1 to 4."""
    texts = sheet.texts_in(row)
    numbers = {at: each for at, each in sheet.stored_numbers(row).items() if at >= first}
    label = " ".join(text for at, text in texts.items() if at < first)
    if re.fullmatch(r"(?i)\s*(?:fiscal )?(?:quarter|qtr|q)\W*", label):
        digits = {at: f"{each:g}" for at, each in numbers.items()} | texts
        quarters = {at: text_caption(f"Q{each}") for at, each in digits.items() if at >= first}
        if any(quarters.values()):
            return {at: each or Caption(part="FY") for at, each in sorted(quarters.items())}
    found = {at: text_caption(text) for at, text in texts.items() if at >= first}
    if numbers and not found and len(set(numbers.values())) == 1:
        found = {at: number_caption(each, "", date1904=False) for at, each in numbers.items()}
    elif numbers or any(re.fullmatch(r"[-\d.,()% ]*\d[%) ]*", texts[at]) for at in found):
        return {}
    return {at: caption for at, caption in found.items() if caption}
