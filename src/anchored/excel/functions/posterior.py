"""ANCHORED_POSTERIOR: one company's estimate, from two ranges that hold its past reports."""

from typing import Any

import numpy as np

from anchored.base.columns import Floats
from anchored.base.errors import AnchoredError, ParameterError
from anchored.base.wording import counted
from anchored.excel.caller import Caller
from anchored.excel.functions.arguments import Arguments
from anchored.excel.functions.sets import NO_SET_GIVEN, sets_named
from anchored.excel.wire import Value, WireCells, block_of, is_omitted, passed_errors
from anchored.rule.estimate import estimate
from anchored.rule.posterior.past import latest_reports
from anchored.rule.posterior.update import posterior
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.signals import Inputs


def anchored_posterior(values: dict[str, Value], caller: Caller) -> Value:
    for name in ("model", "consensus", "params"):
        if isinstance(values[name], WireCells):
            raise AnchoredError(f"{name} must be one cell. Use one formula for each company.")
    model, consensus = _numbers({name: values[name] for name in ("model", "consensus")})
    actuals, past_consensus = _past(values["past_actuals"], values["past_consensus"])
    sets = _set_with_constants(values["params"], caller)

    inputs, chosen = Inputs(model, consensus, np.full(1, np.nan)), 0 if sets else NO_SET
    past = latest_reports(actuals, past_consensus)
    found = posterior(inputs, estimate(inputs, sets, chosen), past, sets, chosen)
    shown = (found.posterior_level, found.level_low, found.level_high, found.beat_probability)
    return block_of(np.concatenate(shown)).transposed()


def _past(actuals: Value, consensus: Value) -> list[Floats]:
    if is_omitted(actuals) != is_omitted(consensus):
        raise AnchoredError("Give both past_actuals and past_consensus, or neither.")
    given = {"past_actuals": actuals, "past_consensus": consensus}
    columns = {name: _as_column(name, cells) for name, cells in given.items()}
    first, second = (
        len(each.kinds) if isinstance(each, WireCells) else 1 for each in columns.values()
    )
    if first != second:
        raise AnchoredError(
            f"past_actuals has {counted(first, 'cell')}, but past_consensus has {second:,}. "
            "Give one of each for every past report."
        )
    return _numbers(columns)


def _as_column(name: str, cells: Value) -> Value:
    if not isinstance(cells, WireCells):
        return cells
    rows, columns = cells.shape
    if rows > 1 and columns > 1:
        raise AnchoredError(f"{name} must be one row or one column, with the oldest report first.")
    return cells.laid_out((rows * columns, 1))


def _numbers(values: dict[str, Value]) -> list[Floats]:
    """Every cell bears on the one result, so a bad one fails the call."""
    arguments = Arguments(values)
    numbers = arguments.numbers(*values)
    if arguments.faults:
        raise AnchoredError(arguments.faults[0].why)
    return [np.atleast_1d(each) for each in numbers]


def _set_with_constants(params: Any, caller: Caller) -> tuple[ParameterSet, ...]:
    """Empty where the cell is blank or #N/A, as in the other functions."""
    if is_omitted(params):
        raise ParameterError(NO_SET_GIVEN)
    if passed_errors(params):
        raise ParameterError("params holds an error.")
    sets = () if type(params) is int else sets_named((params,), caller)
    if len(sets) > 1:
        raise ParameterError("params names several sets. Name one.")
    if sets and not sets[0].posterior:
        raise ParameterError(
            f'{sets[0].version} has no constants for the posterior. Name a set such as "eps-v2".'
        )
    return sets
