"""One company's period labels, placed in time, and those of them that surely name one period."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

from anchored.panel.parse.period_places import (
    DRIFT_DAYS,
    QUARTER,
    YEAR,
    PeriodPosition,
    last_day,
    period_position,
)

# A report that comes within so many days of a quarter's end is that quarter's.
SURE_REPORT_DAYS = 75
# An announcement may move by so many days from the one on which it was expected.
MOVED_DAYS = 14
FISCAL, CALENDAR, REPORT = "fiscal", "calendar", "report"

# The month in which a period ends, and its length in months.
_Span = tuple[int, int]


def form_of(label: str) -> str:
    """Two labels of one form never name one period. Empty for a label with no place in time."""
    position = period_position(label)
    if position is None:
        return ""
    if not position.is_dated:
        return FISCAL if position.is_fiscal else REPORT if position.kind == REPORT else CALENDAR
    is_last_day = position.day == last_day(position.end_month)
    end = "month" if position.day is None else "last day" if is_last_day else "other day"
    return end if position.months is None else f"{end} and length"


class CompanyPeriods:
    """`offset` is the company's `Panel.year_offset`, where that is known."""

    def __init__(self, subject: str, labels: Iterable[str], offset: int | None) -> None:
        self.subject, self.labels, self.offset = subject, set(labels), offset
        self.positions = {e: found for e in self.labels if (found := period_position(e))}

    def end_month(self, position: PeriodPosition) -> int:
        return position.end_month + ((self.offset or 0) if position.is_fiscal else 0)

    def joined_names(self, reported: Collection[str]) -> dict[str, str]:
        """The label that each of its labels joins, or that label itself."""
        name_of = {label: label for label in self.labels}
        quarter_ending = {}
        for (end, months), labels in self._spellings().items():
            name = min(labels, key=self._preference)
            name_of |= dict.fromkeys(labels, name)
            if months == QUARTER:
                quarter_ending[end] = name
        days = {e: p.day for e, p in self.positions.items() if p.kind == REPORT and p.day}
        claims = defaultdict(list)
        for label, day in days.items():
            if label not in reported:
                near = [each for each in days if _is_near(days[each], day, MOVED_DAYS)]
                name_of[label] = min((each for each in near if each in reported), default=max(near))
            for end in _months_surely_reported(day) if name_of[label] == label else ():
                if end in quarter_ending:
                    claims[quarter_ending[end]].append(label)
        quarter_of = {reports[0]: name for name, reports in claims.items() if len(reports) == 1}
        return {label: quarter_of.get(name, name) for label, name in name_of.items()}

    def _spellings(self) -> dict[_Span, list[str]]:
        """The labels of each period. Odd days count only if they agree, near the month's end."""
        by_span = defaultdict(list)
        for label, months in self._lengths().items():
            by_span[self.end_month(self.positions[label]), months].append(label)
        for (end, _), labels in by_span.items():
            odd = {self.positions[each].day for each in labels} - {None, last_day(end)}
            if len(odd) > 1 or any(e and not _is_near(e, last_day(end), DRIFT_DAYS) for e in odd):
                labels[:] = [each for each in labels if self.positions[each].day not in odd]
        return {span: labels for span, labels in by_span.items() if labels}

    def _lengths(self) -> dict[str, int]:
        """Of each label whose end is known. A bare date ends a quarter, unless a year ends too."""
        placed = {
            label: position
            for label, position in self.positions.items()
            if position.is_dated or (position.is_fiscal and self.offset is not None)
        }
        longer = {self.end_month(e) for e in placed.values() if (e.months or QUARTER) > QUARTER}
        bare = {each.end_month for each in placed.values() if each.months is None}
        is_quarterly = len({each % 6 for each in bare}) > 1
        is_yearly = len(bare) > 1 and len({each % 12 for each in bare}) == 1
        lengths = {}
        for label, position in placed.items():
            if position.months:
                lengths[label] = position.months
            elif is_quarterly or position.end_month not in longer:
                lengths[label] = QUARTER
            elif is_yearly:
                lengths[label] = YEAR
        return lengths

    def _preference(self, label: str) -> tuple[bool, bool, bool, str]:
        position = self.positions[label]
        return not position.is_fiscal, position.months is None, position.day is None, label


def _months_surely_reported(day: date) -> list[int]:
    month = day.year * 12 + day.month - 1
    return [
        e for e in range(month - 3, month + 1) if 0 < (day - last_day(e)).days <= SURE_REPORT_DAYS
    ]


def _is_near(one: date, other: date, days: int) -> bool:
    return abs((one - other).days) <= days
