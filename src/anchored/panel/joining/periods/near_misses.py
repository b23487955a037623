"""Period labels of one company that may mean the same, and were not joined."""

from collections.abc import Iterator, Mapping

from anchored.panel.joining.holdings import HAS_ACTUAL
from anchored.panel.joining.periods.company import (
    CALENDAR,
    MOVED_DAYS,
    REPORT,
    SURE_REPORT_DAYS,
    CompanyPeriods,
    form_of,
)
from anchored.panel.model import NearMiss, alias_remedy, toml_line
from anchored.panel.parse.period_places import QUARTER, last_day, shown_period

# How far a fiscal period may end from the calendar period of its name, in months.
_OFFSETS = range(-11, 6)
# Later than this after a quarter's end, a report is that of the next quarter.
_LATEST_REPORT_DAYS = 100


def period_misses(
    company: CompanyPeriods, sources: Mapping[str, int]
) -> Iterator[tuple[str, NearMiss]]:
    """Each open period that another may complete, given the `holdings` of each in one metric."""
    positions = company.positions
    placed = [label for label in sorted(sources) if label in positions]
    for label in (each for each in placed if not sources[each] & HAS_ACTUAL):
        others = [e for e in placed if sources[e] & ~sources[label] and _may_be(company, label, e)]
        if others:
            reported = [each for each in others if sources[each] & HAS_ACTUAL]
            month = positions[label].end_month
            other = min(reported or others, key=lambda e: abs(positions[e].end_month - month))
            yield label, _near_miss(company, label, other, holds_back=bool(reported))


def _may_be(company: CompanyPeriods, one: str, other: str) -> bool:
    forms = form_of(one), form_of(other)
    # A report comes second.
    first, second = sorted(
        map(company.positions.__getitem__, (one, other)), key=lambda e: e.kind == REPORT
    )
    lengths = {QUARTER if e.kind == REPORT else e.months for e in (first, second)} - {None}
    if len(lengths) > 1 or forms[0] == forms[1]:
        return False
    if company.offset is None and (first.is_fiscal or second.is_fiscal):
        fiscal, dated = (first, second) if first.is_fiscal else (second, first)
        return dated.end_month - fiscal.end_month in _OFFSETS
    if second.kind == REPORT and second.day:
        days = (second.day - last_day(company.end_month(first))).days
        is_unsure = CALENDAR in forms or not 0 < days <= SURE_REPORT_DAYS
        return is_unsure and -MOVED_DAYS <= days < _LATEST_REPORT_DAYS
    months_apart = abs(company.end_month(first) - company.end_month(second))
    if CALENDAR in forms:
        return months_apart <= 1
    # Had they been joined, they would have one label.
    return months_apart == 0


def _near_miss(company: CompanyPeriods, label: str, other: str, *, holds_back: bool) -> NearMiss:
    positions = company.positions[label], company.positions[other]
    label, other = shown_period(label), shown_period(other)
    what = f"{company.subject} {label} and {other} may be one period"
    if company.offset is None and any(each.is_fiscal for each in positions):
        line = toml_line(company.subject, 12)
        remedy = f"Write the month under [year_ends] in a desk file, as in: {line}"
        return NearMiss(f"{what}, but its year-end is not known", remedy, holds_back)
    lengths = {each.months for each in positions if each.kind != REPORT}
    if None in lengths and positions[0].day == positions[1].day:
        remedy = 'Say which the dates are in a desk file, as in: period_length = "quarter"'
        return NearMiss(f"{what}, but a quarter and a year can end on one date", remedy, holds_back)
    if positions[0].kind == REPORT:
        label, other = other, label
    remedy = alias_remedy("periods", f"{company.subject} {other}", other, label)
    return NearMiss(what, remedy, holds_back)
