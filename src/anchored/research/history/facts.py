"""Dated numbers about each firm, such as its price, read as they were known at any moment."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from anchored.base.columns import DAY, Floats, Integers, Moments
from anchored.base.errors import PanelError
from anchored.panel.choices.options import ReadOptions
from anchored.panel.known.timeline import NONE, Values, pick
from anchored.panel.layouts.headers import Layout
from anchored.panel.model import Origin, Panel
from anchored.panel.sources.opening import TableSource
from anchored.research.history.side_tables import read_table

_LAYOUT = Layout(("subject", "timestamp"), ("price", "market_cap", "time"))


@dataclass(frozen=True, eq=False)
class Facts:
    """The facts of one panel's firms, which are numbered as in `panel.keys.subject`."""

    origin: Origin
    columns: dict[str, Values]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def before(
        self, name: str, firm: Integers, moment: Moments, max_age_days: float = np.inf
    ) -> Floats:
        """Each firm's latest value from strictly before a moment. A blank cell is no value.

        NaN where there is none, or where it is too old or in conflict with another.
        """
        column = self.columns.get(name)
        if column is None or not len(column.value):
            return np.full(np.broadcast(firm, moment).shape, np.nan)
        rows = column.latest(firm, moment)
        is_recent = (moment - column.stamp[rows]) / DAY <= max_age_days
        return pick(column.value, np.where(is_recent, rows, NONE))


FactsSource: TypeAlias = "TableSource | Facts"


def read_facts(source: FactsSource, panel: Panel, options: ReadOptions | None = None) -> Facts:
    """Read `subject`, `timestamp` and every column of numbers, for the firms of a panel."""
    if isinstance(source, Facts):
        return source
    table = read_table(source, _LAYOUT, options, other_numbers=True)
    if table.timestamp is None or not len(table.row):
        raise PanelError(f"{table.origin} holds no facts. It needs a column such as price.")
    if panel.zoned is not None and table.zoned != panel.zoned:
        estimates = "your estimates"
        with_zone, without = (table.origin, estimates) if table.zoned else (estimates, table.origin)
        raise PanelError(
            f"The times in {with_zone} have a zone, but those in {without} have none. "
            "Give every time a zone, or remove them all."
        )
    firm = table.firms_in(panel)
    columns = {}
    for name, values in table.numbers.items():
        rows = (firm != NONE) & ~np.isnan(values)
        columns[name] = Values.of(firm[rows], table.timestamp[rows], values[rows])
    return Facts(table.origin, columns)
