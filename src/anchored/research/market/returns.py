"""Announcement returns, matched to the panel's keys."""

from typing import NamedTuple

import numpy as np

from anchored.base.columns import Floats
from anchored.base.errors import PanelError, listed
from anchored.base.wording import option
from anchored.panel.choices.options import ReadOptions
from anchored.panel.known.timeline import NONE, pick, position_in
from anchored.panel.layouts.headers import Layout
from anchored.panel.model import Origin, Panel
from anchored.panel.sources.opening import TableSource
from anchored.research.history.side_tables import read_table

_LAYOUT = Layout(("subject", "return"), ("period", "year", "period_end"))


class Returns(NamedTuple):
    origin: Origin
    # For each of the panel's keys, or NaN.
    of_key: Floats


def read_returns(source: TableSource, panel: Panel, options: ReadOptions | None = None) -> Returns:
    table = read_table(source, _LAYOUT, options)
    if not len(table.row):
        raise PanelError(f"{table.origin} holds no returns.")
    if not any(table.period.texts):
        raise PanelError(
            f"{table.origin} has no column 'period'. It needs subject, period, return. "
            f"Give daily returns with {option('daily')}."
        )
    subjects, periods = panel.keys.subject, panel.keys.period
    code_of = {text: code for code, text in enumerate(periods.texts)}
    period = np.array([code_of.get(text, NONE) for text in table.period.texts])[table.period.codes]
    firm = table.firms_in(panel)
    rows = np.flatnonzero((firm != NONE) & (period != NONE))
    if not len(rows):
        raise PanelError(
            f"{table.origin} shares no period with your estimates. It has "
            f"{listed(table.period.texts, 3)}, and they have {listed(periods.texts, 3)}."
        )

    values = table.numbers["return"][rows]
    places, first, place = np.unique(
        firm[rows] * len(periods.texts) + period[rows], return_index=True, return_inverse=True
    )
    for clash in np.flatnonzero(values != values[first[place]])[:1]:
        raise PanelError(
            f"{table.origin}, rows {table.row[rows[first[place[clash]]]]} and "
            f"{table.row[rows[clash]]}: two different returns for one ticker and period."
        )
    asked = subjects.codes.astype(np.int64) * len(periods.texts) + periods.codes
    return Returns(table.origin, pick(values[first], position_in(places, asked)))
