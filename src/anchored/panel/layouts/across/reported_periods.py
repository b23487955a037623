"""Which periods are reported results, and which are the analyst's forecast.

A mark decides. Without one, a period is reported only on strong evidence, since a forecast that
passed for an actual would never be published.
"""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Floats
from anchored.panel.layouts.across.choose import Series
from anchored.panel.layouts.across.header.captions import ACTUAL, ESTIMATE
from anchored.panel.layouts.across.header.columns import LABEL_SHIFTS, Period, PeriodHeader
from anchored.panel.layouts.across.lines import Entry

# By so many months after its end, most periods have been reported, and then all.
_MONTHS_OFTEN_ENOUGH, _MONTHS_TO_REPORT = 2, 4
# The rows taken as the income statement where only one of its ends is known.
_STATEMENT_ROWS = 15
# So many typed figures in a column mean that the balance sheet is filled in too.
_FULL_COLUMN = 20


class Status(Enum):
    REPORTED = auto()
    FORECAST = auto()
    # Past, but its figure is not a typed result: perhaps a forecast that was never replaced.
    STALE = auto()


class _Typing(NamedTuple):
    """By column, how its figures came to be there."""

    # Whether the income statement is typed in, as results are.
    is_typed: Flags
    # Whether it is mostly formulas, as projections are.
    is_projected: Flags
    # The typed figures in the whole column.
    typed_count: Floats


def statuses(every: list[Series]) -> dict[Period, Status]:
    """`every` begins with revenue, where there is one."""
    entries = {at: each for series in reversed(every) for at, each in series.entries.items()}
    found = {at: status for at in entries if (status := _by_marks(at, entries))}
    unmarked = sorted((at for at in entries if at not in found), key=lambda at: at.end)
    found |= dict.fromkeys(_typed_results(unmarked, entries, every), Status.REPORTED)
    last: dict[str, int] = {}
    for at, status in found.items():
        if status is Status.REPORTED:
            last[at.family] = max(at.end, last.get(at.family, 0))
    # Years come first, since a last quarter is often its year less the other three.
    for at in sorted(unmarked, key=lambda at: -at.months):
        if at not in found and at.end > last.get(at.family, 0):
            found[at] = Status.FORECAST
        elif at not in found:
            is_result = _is_typed_figure(entries[at]) or _follows_from_results(at, entries, found)
            found[at] = Status.REPORTED if is_result else Status.STALE
    return found


def _by_marks(period: Period, entries: dict[Period, Entry]) -> Status | None:
    """By its own mark or those of the other columns. None where they do not say."""
    entry = entries[period]
    marks = {at: each.head.mark for at, each in entries.items() if at.family == period.family}
    first_estimate = min((at.end for at in marks if marks[at] == ESTIMATE), default=math.inf)
    if marks[period] == ACTUAL:
        is_past = period.end <= first_estimate or _ended_before(entry, _MONTHS_TO_REPORT)
        return Status.REPORTED if is_past else Status.FORECAST
    if period.end >= first_estimate:
        return Status.FORECAST
    later = [marks[at] for at in marks if at.months == period.months and at.end >= first_estimate]
    if len(later) > 1 and set(later) == {ESTIMATE}:
        # Where every estimate is marked, the columns before them are results.
        return None if _is_unfinished(entry) else Status.REPORTED
    actuals = [at for at in marks if marks[at] == ACTUAL]
    are_actuals_marked = sum(at.months == period.months for at in actuals) > 1
    if are_actuals_marked and all(at.end < period.end for at in actuals):
        return Status.FORECAST
    return None


def _typed_results(
    periods: list[Period], entries: dict[Period, Entry], every: list[Series]
) -> list[Period]:
    headers = {entries[at].line.header for at in periods}
    typings = {header: _typing(header, every) for header in headers}
    projected = [
        at for at in periods if typings[entries[at].line.header].is_projected[entries[at].column]
    ]
    results = []
    for family, months in {(at.family, at.months) for at in periods}:
        is_unbroken, usual = True, 0.0
        for at in (each for each in periods if (each.family, each.months) == (family, months)):
            entry = entries[at]
            typing = typings[entry.line.header]
            count = typing.typed_count[entry.column]
            is_typed = typing.is_typed[entry.column] and not _is_unfinished(entry)
            is_typed = is_typed and (entry.line.metric != "revenue" or _is_short(entry.value))
            # A recent period must be as fully typed as the one before, and unlike a forecast.
            stands_out = count >= _FULL_COLUMN or any(each.end > at.end for each in projected)
            stands_out |= count >= usual * 0.9 > 0 and _ended_before(entry, _MONTHS_OFTEN_ENOUGH)
            is_like_results = is_unbroken and count >= usual * 0.6 and stands_out
            has_formulas = entry.line.sheet.has_formulas
            if is_typed and (
                _ended_before(entry, _MONTHS_TO_REPORT) or (is_like_results and has_formulas)
            ):
                results.append(at)
                is_unbroken, usual = True, count
            elif usual and (months == 12 or at.family == "date" or (at.end + 1) % 12):
                is_unbroken = False  # A last quarter is often worked out, and breaks nothing.
    return results


def _typing(header: PeriodHeader, every: list[Series]) -> _Typing:
    lines = [line for series in every for line in series.lines if line.header is header]
    tops = [each.row for each in lines if each.metric == "revenue"]
    bottoms = [each.row for each in lines if each.metric != "revenue"]
    top = tops[0] if tops else bottoms[0] - _STATEMENT_ROWS
    bottom = min((row for row in bottoms if row > top), default=top + _STATEMENT_ROWS)
    cells = header.sheet.cells
    size = np.abs(np.nan_to_num(cells.number))
    is_figure = (size >= 1) & (cells.row > header.bottom)
    in_statement = is_figure & (cells.row >= top) & (cells.row <= bottom)
    is_typed = is_figure & ~cells.formula & _is_short(size)
    # People forecast in round numbers, and companies do not report in them.
    is_exact = is_typed & (size % np.where(size >= 1000, 50, 5) != 0)

    def by_column(flags: Flags) -> Floats:
        return np.asarray(np.bincount(cells.column, flags), np.float64)

    figures, typed = by_column(in_statement), by_column(is_typed & in_statement)
    exact = by_column(is_exact & in_statement)
    return _Typing(
        is_typed=(exact >= 3) & (exact * 2 >= typed) & (typed >= figures * 0.3),
        is_projected=(figures >= 3) & (by_column(cells.formula & in_statement) >= figures * 0.75),
        typed_count=by_column(is_typed),
    )


def _is_short(size: Floats | float) -> Flags:
    """Whether it has few enough decimals to have been typed, and not pasted from a formula."""
    return np.asarray(np.abs(np.round(size, 4) - size) <= np.abs(size) * 1e-13)


def _is_typed_figure(entry: Entry) -> bool:
    return not entry.is_formula and bool(_is_short(entry.value))


def _follows_from_results(
    period: Period, entries: dict[Period, Entry], found: dict[Period, Status]
) -> bool:
    """Whether it is the sum of reported quarters, or one of those that make up a reported year."""
    years = [period] if period.months == 12 else [at for at in entries if at.holds(period)]
    for year in years:
        for months in (3, 6):
            parts = [at for at in entries if at.months == months and year.holds(at)]
            others = parts if year == period else [year]
            if len(parts) * months == year.months and all(
                found.get(at) is Status.REPORTED for at in others
            ):
                total = sum(entries[at].value for at in parts)
                if abs(total - entries[year].value) <= abs(total) * 1e-3:
                    return True
    return False


def _months_since_end(entry: Entry) -> range | None:
    """From the period's end to the last save, as a range where the year's end is not known."""
    header, period = entry.line.header, entry.head.period
    saved = header.sheet.book.saved_month
    if saved is None:
        return None
    shift = header.shift if period.family == "fiscal" else 0
    shifts = LABEL_SHIFTS if shift is None else [shift]
    return range(saved - period.end - max(shifts), saved - period.end - min(shifts) + 1)


def _is_unfinished(entry: Entry) -> bool:
    months = _months_since_end(entry)
    return months is not None and max(months) <= 0


def _ended_before(entry: Entry, months_before_save: int) -> bool:
    months = _months_since_end(entry)
    return months is not None and min(months) >= months_before_save
