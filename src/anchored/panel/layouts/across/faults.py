"""Figures that a half-filled model shows, though they are no period's revenue or EPS."""

from math import isclose
from statistics import median

from anchored.panel.layouts.across.choose import Series
from anchored.panel.layouts.across.header.columns import Period
from anchored.panel.layouts.across.lines import Entry


def relabel_halves(revenue: Series, every: list[Series]) -> bool:
    """Halves are sometimes labelled Q2 and Q4. It shows in that those two make up the year."""
    entries = revenue.entries
    quarters = [at for at in entries if at.months == 3 and at.family == "fiscal"]
    if not quarters or any((at.end + 1) % 6 for at in quarters):
        return False
    header = revenue.lines[0].header
    if any(each.period.label.endswith(("Q1", "Q3")) for each in header.columns.values()):
        return False
    if not any(
        len(parts := _parts(year, entries)) == 2 and _add_up(parts, entry)
        for year, entry in entries.items()
    ):
        return False

    def half(period: Period) -> Period:
        is_half = period.label.endswith(("Q2", "Q4"))
        return (
            Period.of(period.label.replace("Q2", "H1").replace("Q4", "H2")) if is_half else period
        )

    header.columns = {at: e._replace(period=half(e.period)) for at, e in header.columns.items()}
    for series in every:
        series.entries = {each.head.period: each for each in series.entries.values()}
    return True


def drop_faults(revenue: Series | None, others: list[Series]) -> None:
    if revenue is not None:
        faulty = _stray_revenues(revenue.entries) | _partial_sums(revenue.entries)
        for period in _years_among_dates(revenue.entries):
            for series in (revenue, *others):
                _drop(series, {period: "as the size of a year and not of a quarter"})
        _drop(revenue, faulty)
        for series in others:
            worked_out = {at for at, each in series.entries.items() if each.may_be_worked_out}
            _drop(series, {at: why for at, why in faulty.items() if at in worked_out})
            lacking = worked_out - revenue.entries.keys() - faulty.keys()
            unfilled = [at for at in lacking if _is_half_filled(series.entries[at], revenue)]
            _drop(series, dict.fromkeys(unfilled, "since the column has neither revenue nor costs"))
    for series in others:
        _drop(series, _partial_sums(series.entries))


def _drop(series: Series, reasons: dict[Period, str]) -> None:
    for period in sorted(reasons.keys() & series.entries.keys()):
        series.entries.pop(period).leave_out(reasons[period])


def _is_half_filled(entry: Entry, revenue: Series) -> bool:
    """Whether only the foot of the statement has figures. A company without sales has costs."""
    line = entry.line
    top = next((each.row for each in revenue.lines if each.header is line.header), line.row)
    filled = [bool(line.sheet.numbers(row).get(entry.column)) for row in range(top, line.row)]
    return len(filled) > 5 and any(filled) and not any(filled[: len(filled) // 2])


def _stray_revenues(entries: dict[Period, Entry]) -> dict[Period, str]:
    """Such as a growth rate that is parked in the row, or a year less quarters with no year."""
    return {
        at: "as no possible revenue"
        for at, each in entries.items()
        if (each.value < 0 and each.may_be_worked_out)
        or abs(each.value) < min(1, each.line.size / 1000)
    }


def _years_among_dates(entries: dict[Period, Entry]) -> list[Period]:
    """Under dates alone, a lone year before or after the quarters looks like one of them."""
    dated = sorted(
        (e for e in entries if e.family == "date" and e.months < 12), key=lambda e: e.end
    )
    return [
        at
        for at in (dated[:1] + dated[-1:] if len(dated) > 2 else [])
        if entries[at].value > 2.5 * max(entries[each].value for each in dated if each != at)
    ]


def _partial_sums(entries: dict[Period, Entry]) -> dict[Period, str]:
    """A year that adds up only some of its quarters, or a last quarter that stands for several."""
    faulty = {}
    for year, entry in entries.items():
        parts = _parts(year, entries)
        if parts and len(parts) * parts[0].head.period.months < 12 and _add_up(parts, entry):
            last = max(parts, key=lambda each: each.head.period.end)
            if entry.may_be_worked_out:
                faulty[year] = "as a sum of only part of the year"
            if last.head.period.end == year.end and last.may_be_worked_out:
                others = [abs(e.value) for at, e in entries.items() if at.months < 12 and e != last]
                is_usual = bool(others) and abs(last.value) < 1.5 * median(others)
                if year not in faulty or not is_usual:
                    faulty[last.head.period] = "as the year less only some of its quarters"
    return faulty


def _parts(year: Period, entries: dict[Period, Entry]) -> list[Entry]:
    """The year's quarters or, where it has none, its halves."""
    if year.months != 12:
        return []
    inside = [at for at in entries if at.months < 12 and year.holds(at)]
    shortest = min((at.months for at in inside), default=0)
    return [entries[at] for at in inside if at.months == shortest]


def _add_up(parts: list[Entry], whole: Entry) -> bool:
    return isclose(sum(each.value for each in parts), whole.value, rel_tol=1e-6)
