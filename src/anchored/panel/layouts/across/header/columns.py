"""The period of each column, from the captions above it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from anchored.panel.layouts.across.header.captions import Caption
from anchored.panel.layouts.across.header.period_ends import lengths_by_spacing, may_end_period
from anchored.panel.layouts.across.header.rows import Captions, find_header_rows, first_column
from anchored.panel.layouts.across.model_book import ModelSheet
from anchored.panel.parse.period_places import month_ending, period_position

_PLACE_IN_YEAR = {"Q1": 1, "Q2": 2, "H1": 3, "Q3": 4, "Q4": 5, "H2": 6, "FY": 7}
# A fiscal year ends up to 11 months before the December of its name, or up to 3 after it.
LABEL_SHIFTS = range(-11, 4)


class Period(NamedTuple):
    label: str
    months: int
    # The month in which it ends, counted as if a fiscal year were the calendar's.
    end: int
    # fiscal, calendar or date. Only the ends of one family can be compared.
    family: str

    @staticmethod
    @cache
    def of(label: str) -> "Period":
        position = period_position(label)
        assert position is not None
        assert position.months is not None
        family = "calendar" if label.startswith("CY") else "fiscal"
        return Period(label, position.months, position.end_month, family)

    def holds(self, other: "Period") -> bool:
        is_shorter = other.family == self.family and other.months < self.months
        return is_shorter and self.end - self.months < other.end <= self.end


class PeriodColumn(NamedTuple):
    period: Period
    mark: str = ""
    day: date | None = None


@dataclass(eq=False)
class PeriodHeader:
    sheet: ModelSheet
    top: int
    bottom: int
    first_column: int
    columns: dict[int, PeriodColumn]
    # Columns whose label breaks the order of its neighbours'.
    mistyped: dict[int, str] = field(default_factory=dict)
    # The months from a fiscal label's place on the calendar to its true end.
    shift: int | None = None

    def has_cells_in(self, row: int) -> bool:
        """Whether the row has any cell under the periods, or to their right."""
        return self.sheet.last_column(row) >= self.first_column


def find_headers(sheet: ModelSheet) -> list[PeriodHeader]:
    headers: list[PeriodHeader] = []
    for rows in find_header_rows(sheet):
        columns, first = _columns(rows.values()), first_column(rows)
        is_beside = bool(headers) and first > max(headers[-1].columns, default=1 << 14)
        is_dates = all(each.period.family == "date" for each in columns.values())
        # Dates that are no periods' ends are a line of the block above, such as filing dates.
        if is_beside or (is_dates and len(columns) < 2):
            continue
        timed = [row for row, each in rows.items() if any(c.names_time for c in each.values())]
        header = PeriodHeader(sheet, min(rows), max(timed), first, columns)
        if _spans_unknown_columns(header):
            header.columns = {}
        _drop_mistyped(header)
        header.shift = _shift(header.columns.values())
        headers.append(header)
    return headers


def _columns(rows: Iterable[Captions]) -> dict[int, PeriodColumn]:
    # A year that stands once outranks the calendar year that is repeated over each quarter.
    lines = sorted(rows, key=lambda line: -len({each.period for each in line.values()}))
    # Of two rows of dates, the shorter or later one is that of the reports.
    days = [[each.day for each in line.values() if each.day] for line in lines]
    ends = min(days, key=lambda each: (-len(each), each))
    above: dict[int, list[Caption]] = {}
    for line, own in zip(lines, days, strict=True):
        for at, caption in line.items():
            above.setdefault(at, []).append(caption if own is ends else caption._replace(day=None))
    merged = {at: _merged(above[at]) for at in sorted(above)}
    joined = _parts_with_years(merged)
    known = {at: each for at, each in merged.items() if not (each.is_other or each.is_unknown)}
    spacing = lengths_by_spacing({at: each.day for at, each in known.items() if each.day})
    carried = _carried_lengths(merged) if 3 not in spacing.values() else {}
    columns = {}
    for at, caption in merged.items():
        label = joined.get(at, "" if caption.part else caption.period)
        is_year = bool(label) and Period.of(label).months == 12 and not caption.part
        months = _length_of_part(caption.part) or carried.get(at) or spacing.get(at)
        if caption.months and (caption.months != 12 or not spacing.get(at)):
            months = caption.months
        if is_year and months not in (None, 12) and not _is_year_in_one_row(at, lines):
            label = ""
        is_year_over_unknown = is_year and caption.is_unknown and not _is_year_in_one_row(at, lines)
        if caption.is_other or months == 9 or is_year_over_unknown:
            continue
        if label:
            columns[at] = PeriodColumn(Period.of(label), caption.mark, caption.day)
        elif caption.day and months and not caption.is_unknown:
            period = Period(caption.day.isoformat(), months, month_ending(caption.day), "date")
            columns[at] = PeriodColumn(period, caption.mark, caption.day)
    return _without_repeats_under_others(columns, merged)


def _merged(captions: list[Caption]) -> Caption:
    if len(captions) == 1:
        return captions[0]
    periods = [each.period for each in captions if each.period]
    days = [each.day for each in captions if each.day]
    period = min(periods, key=lambda each: Period.of(each).months, default="")
    part = next((each.part for each in captions if each.part), "")
    return Caption(
        period=period,
        part="" if period and Period.of(period).months < 12 else part,
        day=min(days, default=None),
        months=min((each.months for each in captions if each.months), default=0),
        mark=max(each.mark for each in captions),
        is_other=any(each.is_other for each in captions),
        is_unknown=any(each.is_unknown for each in captions),
    )


def _length_of_part(part: str) -> int:
    return {"Q": 3, "H": 6, "F": 12}[part[0]] if part else 0


def _is_year_in_one_row(at: int, lines: list[Captions]) -> bool:
    """Whether the column's year stands in a row of quarters' labels, and so means the year."""
    return any(
        at in line
        and line[at].period
        and any(each.period and Period.of(each.period).months < 12 for each in line.values())
        for line in lines
    )


def _parts_with_years(captions: Captions) -> dict[int, str]:
    """Q1 to Q4 take the one year that stands over any of them."""
    parts = {at: each.part for at, each in captions.items() if each.part in _PLACE_IN_YEAR}
    labels = {}
    for columns in _runs_of_one_year(parts):
        years = {captions[at].period for at in columns if parts[at] != "FY"} - {""}
        years = years or {captions[at].period for at in columns} - {""}
        for at in columns:
            if parts[at] == "FY" and captions[at].period:
                labels[at] = captions[at].period
            elif len(years) == 1:
                labels[at] = min(years) + parts[at].replace("FY", "")
    return labels


def _runs_of_one_year(parts: dict[int, str]) -> Iterator[list[int]]:
    places = [_PLACE_IN_YEAR[part] for part in parts.values()]
    quarters = [int(part[1]) for part in parts.values() if part[0] == "Q"]
    steps = [(later - earlier) % 4 for earlier, later in pairwise(quarters)]
    direction = -1 if steps.count(3) > steps.count(1) else 1
    run: list[int] = []
    for index, at in enumerate(parts):
        if run and (places[index] - places[index - 1]) * direction <= 0:
            yield run
            run = []
        run.append(at)
    yield run


def _carried_lengths(captions: Captions) -> dict[int, int]:
    """A caption such as "Three months ended" holds for the columns to its right as well."""
    carried, months = {}, 0
    for at, caption in captions.items():
        is_labelled = caption.part or (caption.period and Period.of(caption.period).months < 12)
        months = 0 if is_labelled else caption.months or months
        carried[at] = months
    return carried


def _without_repeats_under_others(
    columns: dict[int, PeriodColumn], captions: Captions
) -> dict[int, PeriodColumn]:
    """A caption such as "Prior" also covers the columns after it that repeat a period."""
    counts = Counter(each.period for each in columns.values())
    seen = {each.period for each in captions.values() if each.is_other}
    is_covered = False
    for at, caption in captions.items():
        repeats = at in columns and counts[columns[at].period] > 1 and caption.period not in seen
        is_covered = caption.is_other or (is_covered and repeats)
        if is_covered:
            columns.pop(at, None)
    return columns


def _spans_unknown_columns(header: PeriodHeader) -> bool:
    """Whether each year stands over several columns, whose own captions were not understood."""
    if any(each.period.months != 12 for each in header.columns.values()):
        return False
    below = header.bottom + 1
    filled = {*header.sheet.texts_in(below), *header.sheet.numbers(below)}
    return all(
        later - earlier > 2 and earlier + 1 in filled for earlier, later in pairwise(header.columns)
    )


def _drop_mistyped(header: PeriodHeader) -> None:
    for months in (3, 6, 12):
        series = {
            at: each.period
            for at, each in header.columns.items()
            if each.period.months == months and each.period.family != "date"
        }
        ends = [each.end for each in series.values()]
        steps = [later - earlier for earlier, later in pairwise(ends)]
        step = max(months, -months, key=steps.count)
        if steps.count(step) * 2 <= len(steps):
            continue
        for index, at in enumerate(series):
            around = steps[max(index - 1, 0) : index + 1]
            if step in around:
                continue
            is_in_order = all(0 < each / step <= 4 for each in around)
            if not is_in_order and (0 not in around or not header.columns[at].mark):
                header.mistyped[at] = header.columns.pop(at).period.label


def _shift(columns: Collection[PeriodColumn]) -> int | None:
    """By the dates over the fiscal labels, where most agree on when the year ends."""
    shifts = [
        month_ending(each.day) - each.period.end
        for each in columns
        if each.day and each.period.family == "fiscal" and may_end_period(each.day)
    ]
    counts = Counter(shift for shift in shifts if shift in LABEL_SHIFTS).most_common(2)
    dated = sum(each.day is not None for each in columns)
    is_clear = len(counts) == 1 or (len(counts) == 2 and counts[0][1] > counts[1][1])
    if is_clear and counts[0][1] > 1 and len(shifts) * 3 >= dated * 2:
        return counts[0][0]
    return None
