"""The seasonal random walk: the same period a year ago, moved by the latest yearly change."""

import re
from collections.abc import Sequence

import numpy as np

from anchored.base import progress
from anchored.base.columns import Floats
from anchored.base.errors import PanelError
from anchored.panel.known.timeline import NONE
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.history import History
from anchored.research.forecast.method import Made, Request
from anchored.research.forecast.model_rows import ModelRows
from anchored.research.forecast.occasions import Occasions, after_reports, beside_consensus, open_at

MAX_YEARS_AHEAD = 3
NEEDS = (
    "A firm needs a recent actual and the one of a year before it, so five quarters in a row, "
    "with periods such as 2025Q1, FY2025 or 2025-03."
)
_SPECIFICATION = {
    "Revenue, sales and turnover": "`y[t-4] * y[t-1] / y[t-5]`, where all three are positive",
    "Other metrics": "`y[t-4] + y[t-1] - y[t-5]`; for annual periods, `y[t-1]`",
    "Lags": "written for quarters: a year before the period, the latest, and a year before that",
    "Actuals": "as known before each forecast's timestamp, with the restatements made by then",
    "Training and features": "none: nothing is fitted",
}


def seasonal(request: Request) -> Made:
    """Each firm's next period after every report, and any period beside its consensus."""
    progress.report("Walking each firm's actuals forward")
    history, start = request.history, request.start
    reports = after_reports(history)
    occasions = [
        reports.take(reports.moment >= start),
        open_at(history, start),
        beside_consensus(history, start),
    ]
    rows = [each.rows(seasonal_walk(history, each)) for each in occasions]
    return Made(rows, _SPECIFICATION, notes=firms_left_out(request, rows))


def firms_left_out(request: Request, rows: Sequence[ModelRows]) -> list[str]:
    """A note on the firms with too short a history. Where that is all of them, a refusal."""
    subject = request.panel.keys.subject
    key = np.concatenate([each.key[np.isfinite(each.value)] for each in rows])
    if not len(key):
        raise PanelError(
            f"There is too little history for a forecast from {day_text(request.start)} on. {NEEDS}"
        )
    firms = len(subject.texts)
    lacking = firms - len(np.unique(subject.codes[key]))
    note = f"There is no forecast for {lacking:,} of {firms:,} firms, for want of recent history."
    return [note] if lacking else []


def _grows_in_proportion(metric: str) -> bool:
    return bool(re.search(r"(?<![a-z])(revenues?|sales|turnover)(?![a-z])", metric))


def seasonal_walk(history: History, at: Occasions) -> Floats:
    years = np.ceil((at.month - at.latest_month) / 12)
    base = history.actual_in(at.series, at.month - 12 * years, at.moment)
    last = history.actual_in(at.series, at.latest_month, at.moment)
    before = history.actual_in(at.series, at.latest_month - 12, at.moment)
    between = (history.ending_in(at.series, at.latest_month - n, at.moment) for n in range(1, 12))
    is_annual = np.all([key == NONE for key in between], axis=0)
    with np.errstate(all="ignore"):
        # Last year's change in annual earnings says next to nothing about the next one.
        added = base + years * (last - before) * ~is_annual
        grown = base * (last / before) ** years
    in_proportion = history.keys.metric[at.latest].where(_grows_in_proportion)
    can_grow = in_proportion & (base > 0) & (last > 0) & (before > 0)
    in_reach = (years >= 1) & (years <= MAX_YEARS_AHEAD)
    return np.where(in_reach, np.where(can_grow, grown, added), np.nan)
