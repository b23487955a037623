"""ANCHORED_GET: what a ledger has published, by ticker. Each cell is the ledger's own lookup."""

import math
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from anchored.base.columns import MOMENT
from anchored.base.errors import AnchoredError
from anchored.excel import wire
from anchored.excel.caller import Caller
from anchored.excel.functions.date_arguments import check_not_the_clock
from anchored.excel.functions.sets import FRESH_SECONDS
from anchored.excel.named_ledger import ledger_or_desk
from anchored.excel.wire import Value, WireCell, WireCells
from anchored.panel.known.as_of import resolve_as_of
from anchored.xlsx.serials import from_serials, to_serials

if TYPE_CHECKING:
    from anchored.ledger.lookup import Published

# A whole column fits. A whole column against a row of periods is surely a slip.
MAX_CELLS = 1 << 20
# From 1980 on. Other numbers, such as 2026 and 20261, are years and quarters.
_SERIALS_1904 = range(27_759, 78_000)
_ASKED = ("subject", "metric", "period", "field", "as_of")


def anchored_get(values: dict[str, Value], caller: Caller) -> Value:
    for name in ("ledger", "subject", "metric", "field"):
        if wire.is_omitted(values[name]):
            raise AnchoredError(f"{name} is required.")
    try:
        published = _opened(values["ledger"], caller)
    except AnchoredError as error:
        if _wants_the_cause(values["field"]):
            return str(error)
        raise
    asked = [values[name] for name in _ASKED]
    look_up = partial(_cell, published, caller)
    if WireCells not in map(type, asked):
        return look_up(*asked)
    arrays = _broadcast(asked)
    # TRUE, 1 and an error's code would be one key to an untyped cache.
    once = lru_cache(None, typed=True)(look_up)
    cells = map(once, *(each.ravel("F").tolist() for each in arrays))
    return wire.block_of_cells(*cells).laid_out(arrays[0].shape)


def _opened(ledger: Value, caller: Caller) -> "Published":
    from anchored.ledger.lookup import published_in

    if not isinstance(ledger, str):
        raise AnchoredError("ledger must be one path, of a ledger or of a desk file.")
    return published_in(_path(ledger, caller, monotonic() // FRESH_SECONDS))


@lru_cache(maxsize=64)
def _path(written: str, caller: Caller, _second: float) -> Path:
    """A desk file is read once for a burst of cells."""
    from anchored.ledger.publications import ledger_named

    return ledger_named(ledger_or_desk(written, caller.folder))


def _broadcast(values: list[Value]) -> tuple[Any, ...]:
    """As Excel does it: a column of tickers and a row of periods make a table."""
    shapes = [each.shape for each in values if isinstance(each, WireCells)]
    try:
        size = math.prod(np.broadcast_shapes(*shapes))
    except ValueError:
        raise AnchoredError("Give ranges of one shape, or a column and a row.") from None
    if size > MAX_CELLS:
        raise AnchoredError(f"The result would have {size:,} cells. Give the ranges an end.")
    return np.broadcast_arrays(*map(_as_array, values))


def _as_array(value: Value) -> Any:
    if not isinstance(value, WireCells):
        return np.array(value, object)
    cells, which = value.distinct(slice(None))
    return np.array(cells, object)[which].reshape(value.shape, order="F")


def _cell(published: "Published", caller: Caller, *asked: Any) -> float | str | bool | int:
    """An int is an error value. The field `explanation` gives its cause in its place."""
    subject, metric, period, field, as_of = asked
    wants_the_cause = _wants_the_cause(field)
    if codes := [code for each in asked for code in wire.passed_errors(each)]:
        return f"An argument is {wire.error_text(codes[0])}." if wants_the_cause else codes[0]
    # A blank date must not give the latest record, which may be that row's future.
    if wire.is_not_available(period) or any(map(_is_missing, (subject, field, as_of))):
        return "An argument is blank or #N/A." if wants_the_cause else wire.NOT_AVAILABLE
    try:
        when = None if wire.is_omitted(as_of) else _moment(as_of, caller.date1904)
        metric, period = ("" if type(each) is int else each for each in (metric, period))
        found = published.cell(subject, metric, _period(period, caller), field, when)
    except AnchoredError as error:
        return str(error) if wants_the_cause else wire.VALUE_ERROR
    if found is None and wants_the_cause:
        return f"{published.path.name} has no such ticker, metric and period at that as-of."
    return _as_cell(found, caller)


@lru_cache(maxsize=10_000, typed=True)
def _moment(cell: float | str, date1904: bool) -> datetime:
    check_not_the_clock(cell)
    return resolve_as_of(cell, date1904=date1904)


def _is_missing(cell: WireCell) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or wire.is_not_available(cell)


def _wants_the_cause(field: Value) -> bool:
    return isinstance(field, str) and field.strip().lower() == "explanation"


def _period(cell: WireCell, caller: Caller) -> WireCell:
    """The ledger reads a serial in the 1900 system."""
    if caller.date1904 and type(cell) is float and int(cell) in _SERIALS_1904:
        return float(to_serials(from_serials(np.array(cell), date1904=True)))
    return cell


def _as_cell(found: Any, caller: Caller) -> float | str | bool | int:
    if isinstance(found, datetime):
        return float(to_serials(np.array(found, MOMENT), caller.date1904))
    if isinstance(found, str | bool):
        return found
    return wire.NOT_AVAILABLE if found is None else float(found)
