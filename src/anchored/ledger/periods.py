"""A live value without a period is for the report that is next when it is recorded.

It is kept under that report's name. Left without one, this quarter's pastes would pass for the
next quarter's history.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import date

import numpy as np

from anchored.base.columns import Integers, Labels
from anchored.panel.joining.assemble import assemble
from anchored.panel.joining.join import as_known, joined
from anchored.panel.joining.periods.company import MOVED_DAYS
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import LIVE, Desk, Panel, Source
from anchored.panel.parse.period_places import NEXT_REPORT, REPORT_PREFIX, period_position
from anchored.panel.recorded.as_observations import history
from anchored.panel.recorded.contents import Contents

_POSITION = "position_in_offer"


def with_periods_named(
    offered: Observations, contents: Contents, desk: Desk, moment: np.datetime64
) -> Observations:
    """By the period that a row surely joins, or else by its company's report date."""
    is_unnamed = offered.period.where(("", NEXT_REPORT).__contains__) & (offered.timestamp == LIVE)
    if not is_unnamed.any():
        return offered
    position = np.where(is_unnamed, np.arange(len(offered)), np.nan)
    marked = replace(offered, further={**offered.further, _POSITION: position})
    earlier = history(contents)
    # Yesterday's paste is under its period already, and would keep today's from joining it.
    is_pasted = np.isin(earlier.source, offered.source[is_unnamed])
    is_pasted |= earlier.period.where(lambda each: each.startswith(REPORT_PREFIX))
    earlier = earlier[~is_pasted | np.isin(earlier.source, [Source.ACTUAL, Source.REPORTED])]
    panel = as_known(joined(assemble([earlier, marked], desk)), moment)

    positions = np.asarray(panel.array(_POSITION))
    rows = np.flatnonzero(~np.isnan(positions))
    keys, days = panel.keys.take(panel.key[rows]), _report_days(panel, rows)
    labels, named = offered.period.tolist(), _reports_named(contents)
    for row, at in enumerate(positions[rows].astype(int).tolist()):
        if period_position(period := keys.period.at(row)):
            labels[at] = period
        elif day := days.get(keys.subject.at(row)):
            # A report that moves by a few days keeps its name, and so its history.
            same = (e for e in named[offered.subject.at(at)] if abs((e - day).days) <= MOVED_DAYS)
            labels[at] = f"{REPORT_PREFIX}{next(same, day)}"
    return replace(offered, period=Labels.of(labels))


def _report_days(panel: Panel, rows: Integers) -> dict[str, date]:
    """Of each subject for which these rows give just one."""
    if (dates := panel.array("report_date")) is None:
        return {}
    rows = rows[~np.isnat(dates[rows])]
    subjects, found = panel.keys.subject[panel.key[rows]].tolist(), defaultdict(set)
    for subject, day in zip(subjects, dates[rows].astype("datetime64[D]").tolist(), strict=True):
        found[subject].add(day)
    return {subject: days.pop() for subject, days in found.items() if len(days) == 1}


def _reports_named(contents: Contents) -> dict[str, list[date]]:
    """By subject as it was written, the days that name its reports so far."""
    keys, named = contents.keys, defaultdict(list)
    for subject, period in zip(keys["subject"].tolist(), keys["period"].tolist(), strict=True):
        if (place := period_position(period)) and place.kind == "report" and place.day:
            named[subject].append(place.day)
    return named
