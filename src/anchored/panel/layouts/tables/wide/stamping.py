"""When each value of a table with a column for each source became known."""

from collections.abc import Collection, Mapping

import numpy as np

from anchored.base.columns import DAY, MOMENT, NOT_A_TIME, Flags, Floats, Integers, Labels, Moments
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.headers import DATES
from anchored.panel.layouts.tables.keys import RowFacts
from anchored.panel.model import LIVE
from anchored.panel.parse.cells import Cells
from anchored.panel.parse.names import subject_identity

# A report comes within so many days of its period's end.
_LATEST_REPORT_DAYS = 120


def is_report_a_stamp(rows: Body) -> bool:
    return ("actual" in rows or "has_reported" in rows) and "actual_date" not in rows


def stamping_columns(rows: Body, values: Collection[str]) -> list[str]:
    """A row's one date stands for whichever of its values has no date of its own."""
    wanted = {f"{name}_date" for name in values}
    estimates = [name for name in ("model", "consensus") if name in values]
    if not estimates or any(f"{name}_date" not in rows for name in estimates):
        wanted |= {"entered", "timestamp"}
    if is_report_a_stamp(rows):
        wanted.add("report_date")
    return [name for name in DATES if name in wanted]


def is_one_report_a_row(facts: RowFacts, dates: Moments, actuals: Floats) -> bool:
    """As against several snapshots of one period, which repeat its actual."""
    if any(facts.period.texts):
        return not varies_within_a_key(facts, dates)
    return facts.numbered()[1] == len(dates) or varies_within_a_key(facts, actuals)


def are_period_ends(facts: RowFacts, dates: Moments, reports: Moments) -> bool:
    """Whether each report has one date, which is the end of a month shortly before it."""
    days = dates.astype("datetime64[D]")
    is_month_end = (days + DAY).astype("datetime64[M]") != days.astype("datetime64[M]")
    wait = (reports - dates) / DAY
    if not np.all(is_month_end & (days == dates) & ~(wait <= 0) & ~(wait > _LATEST_REPORT_DAYS)):
        return False
    by_report = facts._replace(period=Cells(moments=reports).as_text())
    return not varies_within_a_key(by_report, dates)


def has_reported(
    values: Mapping[str, Floats], dates: Mapping[str, Moments], subject: Labels
) -> Flags:
    if "actual" not in values:
        return np.zeros(len(subject), np.bool_)
    is_reported = ~np.isnan(values["actual"]) | ~np.isnan(values["has_reported"])
    if "report_date" in dates:
        # A company that has reported since has surely made this report too.
        days = dates["report_date"]
        is_reported |= days < latest_report(subject, days, is_reported)
    return np.asarray(is_reported)


def latest_report(subject: Labels, days: Moments, is_reported: Flags) -> Moments:
    """For each row, when its company last reported. NaT where it never has."""
    company = Labels.of(map(subject_identity, subject.texts))[subject.codes]
    latest = np.full(len(company.texts), NOT_A_TIME)
    ticks = days.view(np.int64)[is_reported]
    np.maximum.at(latest.view(np.int64), company.codes[is_reported], ticks)
    return latest[company.codes]


def stamps_of(
    values: Collection[str], dates: Mapping[str, Moments], is_before_report: Flags
) -> dict[str, Moments]:
    """For each column of values. The rows `is_before_report` get the eve of their report."""
    count = len(is_before_report)
    row_date = dates.get("timestamp", np.broadcast_to(LIVE, count))
    if "entered" in dates:
        row_date = np.fmax(dates.get("timestamp", NOT_A_TIME), dates["entered"])
    announced = dates.get("report_date", np.broadcast_to(NOT_A_TIME, count))
    if is_before_report.any():
        eve = (announced.astype("datetime64[D]") - DAY).astype(MOMENT)
        row_date = np.where(is_before_report & ~np.isnat(eve), eve, row_date)
    stamps = {name: dates.get(f"{name}_date", row_date) for name in values}
    stamps["prior_consensus"] = dates.get(
        "prior_consensus_date", dates.get("consensus_date", row_date)
    )
    announced = dates.get("actual_date", announced)
    stamps["actual"] = stamps["has_reported"] = np.where(np.isnat(announced), LIVE, announced)
    return stamps


def varies_within_a_key(facts: RowFacts, values: Floats | Moments) -> bool:
    """Blanks are equal."""
    key, first = _keys_and_first_rows(facts)
    bits = values.view(np.int64)
    return bool((bits != bits[first][key]).any())


def repeats(facts: RowFacts, values: Floats, stamps: Moments) -> Flags:
    """A history repeats a period's actual on each of its rows, and one is enough."""
    key, first = _keys_and_first_rows(facts)
    is_repeat = np.asarray((values == values[first][key]) & (stamps == stamps[first][key]))
    is_repeat[first] = False
    return is_repeat


def _keys_and_first_rows(facts: RowFacts) -> tuple[Integers, Integers]:
    """A number for each row's key, and the first row of each key."""
    key, count = facts.numbered()
    first = np.empty(count, np.intp)
    first[key[::-1]] = np.arange(len(key))[::-1]
    return key, first
