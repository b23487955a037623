"""The date arguments of a per-row call, read as the wide layout reads its date columns."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial
from typing import Any

import numpy as np

from anchored.base.columns import DAY, Floats, Integers
from anchored.base.errors import PanelError
from anchored.excel.functions.arguments import Arguments
from anchored.excel.wire import WireCell, is_omitted
from anchored.panel.known.as_of import earliest_day, resolve_as_of
from anchored.panel.parse.cells import CellError, Cells
from anchored.panel.parse.dates import parse_dates
from anchored.rule.sets.parameters import ParameterSet
from anchored.rule.signals import Inputs

_NAMES = ("as_of", "model_date", "consensus_date")
_EPOCH = date(1970, 1, 1)
_MICROSECOND = np.timedelta64(1, "us")
_MICROSECONDS_A_DAY = float(DAY / _MICROSECOND)


def dated(
    live: Inputs,
    arguments: Arguments,
    sets: Sequence[ParameterSet],
    chosen: Integers,
    date1904: bool,
) -> Inputs:
    """A date that is blank, or not before as_of, hides its value. An omitted one leaves it live."""
    given = [name for name in _NAMES if not is_omitted(arguments.values[name])]
    if not given:
        return live
    parsed = arguments.read(partial(_parse, date1904), *_NAMES)
    (as_of, as_of_day), *stamps = (each.T for each in parsed)
    _refuse_in_sample(arguments, as_of_day, sets, chosen)
    changed: dict[str, Any] = {}
    for name, (moment, _) in zip(("model", "consensus"), stamps, strict=True):
        if f"{name}_date" in given:
            age = (as_of - moment) / _MICROSECONDS_A_DAY
            if np.count_nonzero(unplaced := np.isnan(age) & ~np.isnan(moment)):
                arguments.refuse(unplaced, f"{name}_date needs as_of.")
            changed[name] = np.where(age > 0, getattr(live, name), np.nan)
            changed[f"{name}_age"] = age
    return live._replace(**changed)


def check_not_the_clock(as_of: WireCell) -> None:
    """Excel would not know to calculate the cell again as the clock moves on."""
    if (word := str(as_of).strip().upper()) in ("NOW", "TODAY"):
        raise PanelError(f"as_of must be one date. For {word.lower()}, write {word}().")


def _parse(date1904: bool, cells: list[WireCell]) -> Floats:
    # A sheet of one-cell formulas repeats a few serials, and parsing would be most of each call.
    if len(cells) == len(_NAMES) and str not in map(type, cells):
        with suppress(CellError):
            return np.array([_parse_serial(date1904, cell) for cell in cells])
    return _parse_together(date1904, cells)


@lru_cache(maxsize=10_000, typed=True)
def _parse_serial(date1904: bool, cell: WireCell) -> tuple[float, ...]:
    return tuple(_parse_together(date1904, [cell])[0].tolist())


def _parse_together(date1904: bool, cells: list[WireCell]) -> Floats:
    """Each cell's microseconds on the panel's clock, and the ordinal of its earliest day."""
    moments, zoned = parse_dates(Cells.of(cells), date1904=date1904)
    microseconds = (moments - np.datetime64(_EPOCH)) / _MICROSECOND
    days = np.floor(microseconds / _MICROSECONDS_A_DAY) + _EPOCH.toordinal()
    for position in np.flatnonzero(~np.isnat(moments)).tolist() if zoned else ():
        days[position] = earliest_day(resolve_as_of(str(cells[position]))).toordinal()
    return np.column_stack([microseconds, days])


def _refuse_in_sample(
    arguments: Arguments, day: Any, sets: Sequence[ParameterSet], chosen: Integers
) -> None:
    for position, each in enumerate(sets):
        inside = (day <= each.fitted_through.toordinal()) & (chosen == position)
        if np.count_nonzero(inside):
            for one in np.unique(np.broadcast_to(day, inside.shape)[inside]):
                try:
                    each.check_out_of_sample(date.fromordinal(int(one)))
                except PanelError as error:
                    arguments.refuse(inside & (day == one), str(error))
