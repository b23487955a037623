"""When each company's fiscal year ends, from the desk file or from any input that shows it."""

import numpy as np

from anchored.base.columns import Floats, Integers
from anchored.panel.joining.subjects import matching_subjects
from anchored.panel.model import Panel
from anchored.panel.parse.period_places import DRIFT_DAYS, YEAR, end_months, period_position

# Companies whose year ends earlier than this month may name it for the year in which it starts.
_NAMED_FOR_ITS_END_FROM = 4


def year_offsets(panel: Panel) -> Floats | None:
    """See `Panel.year_offset`. None where nothing shows any. Inputs that disagree show none."""
    subjects, given = panel.keys.subject.texts, panel.desk.year_offsets
    shown = [_beside_labels(panel), _of_dated_years(panel)]
    if not given and not any(len(subject) for subject, _ in shown):
        return None
    offset = np.full(len(subjects), float(given.get("*", np.nan)))
    for subject, months in reversed(shown):
        offset[subject] = months
        offset[subject[months != offset[subject]]] = np.nan
    for at, stated in zip(matching_subjects(list(given), subjects), given.values(), strict=True):
        if at is not None:
            offset[at] = stated
    return offset


def _beside_labels(panel: Panel) -> tuple[Integers, Floats]:
    ends = panel.array("period_end")
    if ends is None:
        return np.arange(0), np.empty(0)
    rows = np.flatnonzero(~np.isnat(ends))
    closed = (ends[rows] - np.timedelta64(DRIFT_DAYS, "D")).astype("datetime64[M]")
    months = end_months(panel.keys.period.texts)
    key = panel.key[rows]
    offset = closed.astype(np.int64) + 1970 * 12 - months[panel.keys.period.codes[key]]
    return panel.keys.subject.codes[key], offset


def _of_dated_years(panel: Panel) -> tuple[Integers, Floats]:
    positions = map(period_position, panel.keys.period.texts)
    months = [
        e.end_month % 12 + 1 if e and e.is_dated and e.months == YEAR else 0 for e in positions
    ]
    month = np.array(months, np.int64)[panel.keys.period.codes]
    keys = np.flatnonzero(month >= _NAMED_FOR_ITS_END_FROM)
    return panel.keys.subject.codes[keys], month[keys].astype(np.float64) - 12
