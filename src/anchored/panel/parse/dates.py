"""Columns of dates as cells, serials and text. Those of one table share an order and a clock."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from anchored.base.blocks import look_up
from anchored.base.columns import MOMENT, Flags, Labels, Moments
from anchored.base.wording import option
from anchored.panel.parse.cells import CellError, Cells, tidied
from anchored.panel.parse.date_texts import WANTED_DATE, from_numbers, midnight, parse_date_texts

_CALENDAR = np.array(["1900", "10000"], MOMENT)


class Dates(NamedTuple):
    # NaT for a blank. UTC instants where `zoned`.
    moments: Moments
    # None where every cell is blank.
    zoned: bool | None


def parse_dates(
    cells: Cells, date_order: str | None = None, date1904: bool = False, *, wall_clock: bool = False
) -> Dates:
    """`date_order` is dmy, mdy or ymd where the user gave it. Without it the column must decide."""
    (moments,), zoned = parse_date_columns([cells], date_order, date1904, wall_clock=wall_clock)
    return Dates(moments, zoned)


def parse_date_columns(
    columns: Sequence[Cells], date_order: str | None, date1904: bool, *, wall_clock: bool
) -> tuple[list[Moments], bool | None]:
    """Columns of one table, which share an order and a clock. Errors count cells across them.

    With `wall_clock`, a time is taken as it is written, and any zone after it is dropped.
    """
    for index, cells in enumerate(columns):
        if cells.moments is not None:
            _check_in_calendar(cells.moments, index * len(cells))
    if wall_clock:
        columns = [cells.on_wall_clock() for cells in columns]
    ready = [cells.moments for cells in columns if cells.moments is not None]
    if len(ready) == len(columns) and len({cells.zoned for cells in columns}) == 1:
        return ready, None if all(np.isnat(each).all() for each in ready) else columns[0].zoned
    if all(cells.numbers is None and cells.moments is None for cells in columns):
        # Where this fails, the way below finds the first cell at fault.
        with suppress(CellError):
            return _of_texts(
                [cells.text_part() for cells in columns], date_order, date1904, wall_clock
            )
    text = tidied(Labels.join([cells.text_part() for cells in columns]))
    by_text, text_is_zoned = parse_date_texts(text, date_order, date1904, wall_clock)
    parsed = np.split(by_text[text.codes], len(columns))
    has_zone = np.split(text_is_zoned[text.codes], len(columns))
    for index, cells in enumerate(columns):
        if cells.moments is not None:
            parsed[index], has_zone[index][:] = cells.moments, cells.zoned
        if cells.numbers is not None:
            converted = _of_numbers(cells, date_order, date1904, index * len(cells))
            np.copyto(parsed[index], converted, where=~np.isnan(cells.numbers))
    return parsed, _one_clock(np.concatenate(parsed), np.concatenate(has_zone))


def _of_texts(
    columns: Sequence[Labels], date_order: str | None, date1904: bool, wall_clock: bool
) -> tuple[list[Moments], bool | None]:
    """All the work is done on the distinct texts."""
    columns = list(map(tidied, columns))
    distinct = Labels.of([text for each in columns for text in each.texts])
    moments, has_zone = parse_date_texts(distinct, date_order, date1904, wall_clock)
    ends = list(accumulate(len(each.texts) for each in columns))
    of_column = np.split(moments[distinct.codes], ends[:-1])
    parsed = [look_up(own, each.codes) for own, each in zip(of_column, columns, strict=True)]
    return parsed, _one_clock(moments, has_zone)


def _of_numbers(cells: Cells, date_order: str | None, date1904: bool, cells_before: int) -> Moments:
    assert cells.numbers is not None
    is_number, converted = ~np.isnan(cells.numbers), from_numbers(cells.numbers, date1904)
    if (bad := is_number & np.isnat(converted)).any():
        problem = f"{cells.numbers[bad.argmax()]:.15g} is not {WANTED_DATE}."
        raise CellError(cells_before + int(bad.argmax()), problem)
    if not _is_half_converted(cells, converted):
        return converted
    if date_order is None:
        raise CellError(
            cells_before + int(is_number.argmax()),
            "Excel made a date of this cell but left others in the column as text, so it has "
            "probably swapped the day and the month. To swap them back, give "
            f"{option('date_order', 'dmy')} or {option('date_order', 'mdy')}, as the text is "
            "written. If it has not, retype the text.",
        )
    return _swapped(converted)


def _is_half_converted(cells: Cells, converted: Moments) -> bool:
    """Excel turns 02/04/2026 into a date by its own country's order, and leaves 20/03/2026 text."""
    texts = [] if cells.text is None else list(filter(None, tidied(cells.text).texts))
    pairs = [re.match(r"([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.]", each) for each in texts]
    if not pairs or not all(pair and max(map(int, pair.groups())) > 12 for pair in pairs):
        return False
    dated = converted[~np.isnat(converted)]
    swapped = _swapped(dated)
    return not np.isnat(swapped).any() and bool((swapped != dated).any())


def _swapped(moments: Moments) -> Moments:
    """With the day for the month and the month for the day. NaT where that is no date."""
    days, months = moments.astype("datetime64[D]"), moments.astype("datetime64[M]")
    year, month = np.divmod(np.where(np.isnat(months), 0, months.view(np.int64)), 12)
    day = np.where(np.isnat(days), 0, (days - months).view(np.int64))
    return np.asarray(midnight(year + 1970, day + 1, month + 1) + (moments - days))


def _check_in_calendar(moments: Moments, cells_before: int) -> None:
    """Databases export "infinity" as a date, which must not pass for a live value."""
    ticks = moments.view(np.int64)
    first, last = _CALENDAR.view(np.int64)
    if first <= ticks.min(initial=first) and ticks.max(initial=first) < last:
        return
    if (outside := ((ticks < first) | (ticks >= last)) & ~np.isnat(moments)).any():
        position = int(outside.argmax())
        raise CellError(cells_before + position, f"{moments[position]} is not {WANTED_DATE}.")


def _one_clock(moments: Moments, has_zone: Flags) -> bool | None:
    dated = np.flatnonzero(~np.isnat(moments))
    if not len(dated):
        return None
    zoned = bool(has_zone[dated[0]])
    if (differs := has_zone[dated] != zoned).any():
        raise CellError(
            int(dated[differs.argmax()]),
            f"this time has {'no' if zoned else 'a'} zone, but earlier ones have "
            f"{'one' if zoned else 'none'}. Give every time a zone, or remove them all.",
        )
    return zoned
