"""The numbers of a table with a column for each source, and the rows that count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from anchored.base.columns import Flags, Floats
from anchored.base.errors import listed
from anchored.base.wording import counted
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.declared import DeclaredLayout
from anchored.panel.layouts.headers import VALUES
from anchored.panel.layouts.tables.plan import ColumnSet
from anchored.panel.model import Reading
from anchored.panel.parse.names import TOTALS
from anchored.panel.parse.periods import is_marked_actual, length_of

RESULTS = frozenset({"actual", "has_reported"})
_NUMBERS = (*VALUES, "value", "has_reported")
_ACTUAL_MARKS = {"a", "act", "actual", "actuals", "reported"}
_ESTIMATE_MARKS = {"e", "est", "estimate", "estimates", "estimated", "f", "forecast", "consensus"}
# Besides totals, these are tickers.
_TICKERS = ("SUM", "MEAN")


@dataclass
class Notes:
    """What becomes the table's `Reading`, gathered over its sets of columns."""

    layout: str
    assumed: list[str]
    unread: list[str] = field(default_factory=list)
    cells_without_value: int = 0

    def reading(self) -> Reading:
        assumed, unread = tuple(dict.fromkeys(self.assumed)), tuple(dict.fromkeys(self.unread))
        return Reading(self.layout, assumed, (), unread, self.cells_without_value)


def parse_values(body: Body, sets: Sequence[ColumnSet]) -> dict[int, Floats]:
    """Every column of values by its position. They settle their decimal mark together."""
    positions = sorted({e.columns[name] for e in sets for name in _NUMBERS if name in e.columns})
    return dict(zip(positions, body.numbers_at(positions), strict=True))


def wide_values(
    rows: Body, parsed: Mapping[int, Floats], layout: DeclaredLayout | None, notes: Notes
) -> dict[str, Floats]:
    """By our name for the column, with both of the RESULTS or neither.

    Rows without any value, totals and rows of no period are dropped from `rows`.
    """
    values = {name: parsed[rows.columns[name]] for name in _NUMBERS if name in rows}
    if layout and layout.no_value:
        values = {n: np.where(np.isin(e, layout.no_value), np.nan, e) for n, e in values.items()}
    blank = {name: np.isnan(each) for name, each in values.items()}
    kept = ~np.logical_and.reduce(list(blank.values()))
    is_listed = kept.copy()
    if "subject" in rows:
        is_listed[~kept] = ~rows.reads("subject", [""], ~kept)
        if (is_total := _is_total(rows, kept)).any():
            totals = rows.texts("subject")[is_total].compact().texts
            notes.assumed.append(f"Rows named {listed(totals)} are totals.")
            kept, is_listed = kept & ~is_total, is_listed & ~is_total
    if layout and layout.lengths and "period_length" in rows:
        # Such as long-term growth, which a vendor keeps among its periods.
        codes, lengths = rows.texts("period_length"), layout.lengths
        unknown = kept & codes.where(lambda code: bool(code) and not length_of(code, lengths))
        if unknown.any():
            notes.unread.append(
                f"{counted(int(unknown.sum()), 'row')} of no quarter, half or year "
                f"({listed(codes[unknown].compact().texts, 3)}) went unread."
            )
            kept &= ~unknown
    for name in blank.keys() - RESULTS:
        notes.cells_without_value += int(np.count_nonzero(blank[name] & is_listed))
    if not kept.all():
        rows.keep(kept)
        values = {name: each[kept] for name, each in values.items()}
    if values.keys() & RESULTS:
        for name in ("actual", "has_reported"):
            values.setdefault(name, np.broadcast_to(np.nan, len(rows)))
    return values


def marked_as_actual(rows: Body) -> Flags:
    """The rows with a period such as 1Q26A, or with Actual in a column of such marks."""
    is_marked = np.zeros(len(rows), np.bool_)
    for name in ("period", "year"):
        if name in rows:
            is_marked |= rows.texts(name).where(is_marked_actual)
    if "mark" in rows:
        marks = rows.texts("mark").mapped(lambda mark: mark.lower().rstrip("."))
        found = set(marks.texts) - {""}
        # An A without any E may stand for active, or for a class of share.
        if (
            RESULTS.isdisjoint(rows.columns)
            and found <= _ACTUAL_MARKS | _ESTIMATE_MARKS
            and found != {"a"}
        ):
            is_marked |= marks.where(_ACTUAL_MARKS.__contains__)
        else:
            rows.give_back("mark")
    return is_marked


def _is_total(rows: Body, has_value: Flags) -> Flags:
    is_total = rows.reads("subject", TOTALS)
    if not is_total.any():
        return is_total
    names = rows.texts("subject")
    is_total &= ~names.where(_TICKERS.__contains__)
    # Total is a company too, so it counts as a sum only at the foot of the table.
    is_above_foot = np.arange(len(names)) < np.flatnonzero(has_value & ~is_total).max(initial=0)
    is_total &= ~(names.where(lambda name: name.lower() == "total") & is_above_foot)
    return is_total
