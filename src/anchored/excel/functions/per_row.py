"""The five functions that answer row by row. Each row goes through the batch's own `estimate`.

A cell has no period, so naming a set vouches for its scope. For that reason none is ever assumed.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from anchored.base.columns import Column, Integers, Labels
from anchored.base.errors import ParameterError, quoted
from anchored.excel import wire
from anchored.excel.caller import Caller
from anchored.excel.functions.arguments import NO_FAULT, Arguments
from anchored.excel.functions.date_arguments import dated
from anchored.excel.functions.sets import NO_SET_GIVEN, sets_named
from anchored.excel.wire import Value, WireCell, WireCells
from anchored.panel.parse.cells import CellError
from anchored.rule.estimate import Estimates, estimate
from anchored.rule.explain import explain
from anchored.rule.gate import REASON_NAMES
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.signals import Inputs, relative_change


class _Worked(NamedTuple):
    arguments: Arguments
    inputs: Inputs
    estimates: Estimates
    sets: list[ParameterSet]
    chosen: Integers


def consensus_gap(values: dict[str, Value], _: Caller) -> Value:
    arguments = Arguments(values)
    return _numbers(arguments, relative_change(*arguments.numbers("model", "consensus")))


def anchored_surprise(values: dict[str, Value], caller: Caller) -> Value:
    worked = _work(values, caller)
    return _numbers(worked.arguments, worked.estimates.expected_surprise)


def anchored_level(values: dict[str, Value], caller: Caller) -> Value:
    worked = _work(values, caller)
    return _numbers(worked.arguments, worked.estimates.anchored_level)


def eligibility(values: dict[str, Value], caller: Caller) -> Value:
    arguments, _, estimates, _, _ = _work(values, caller)
    if arguments.size == 1 and not arguments.faults:
        return REASON_NAMES[estimates.reason.item()]
    return _result(arguments, Labels(_each_row(arguments, estimates.reason), REASON_NAMES))


def anchored_explain(values: dict[str, Value], caller: Caller) -> Value:
    """Five cells for each key: across, or downwards where the keys run across."""
    arguments, inputs, estimates, sets, chosen = _work(values, caller)
    terms = (
        estimates.contribution_customary_beat,
        estimates.contribution_gap,
        estimates.contribution_revision,
    )
    versions = Labels(_each_row(arguments, chosen - NO_SET), ["", *(s.version for s in sets)])
    words = explain(inputs, estimates, sets, chosen)
    texts = [*words.texts, *(fault.why for fault in arguments.faults), "params names no set"]
    codes = np.where(versions.codes == 0, len(texts) - 1, words.codes)
    if (fault := arguments.fault_of_row) is not None:
        codes = np.where(fault == NO_FAULT, codes, len(words.texts) + fault)
    blocks = [_with_faults(arguments, _each_row(arguments, term)) for term in terms]
    blocks += [wire.block_of(versions), wire.block_of(Labels(codes, texts))]
    table = wire.joined_blocks(blocks, (arguments.size, len(blocks)))
    return table.transposed() if arguments.shape[0] == 1 < arguments.shape[1] else table


def _work(values: dict[str, Value], caller: Caller) -> _Worked:
    arguments = Arguments(values)
    if wire.is_omitted(values["params"]):
        arguments.refuse(True, NO_SET_GIVEN)
    model, consensus, prior = arguments.numbers("model", "consensus", "prior_consensus")
    sets: list[ParameterSet] = []
    (chosen,) = arguments.read(partial(_parse_sets, sets, caller), "params")
    inputs = dated(Inputs(model, consensus, prior), arguments, sets, chosen, caller.date1904)
    return _Worked(arguments, inputs, estimate(inputs, sets, chosen), sets, chosen)


def _parse_sets(sets: list[ParameterSet], caller: Caller, cells: list[WireCell]) -> Integers:
    """Each cell's position in `sets`, to which its set is added."""
    sets.clear()
    chosen = []
    for position, cell in enumerate(cells):
        try:
            named = sets_named((cell,), caller)
        except ParameterError as error:
            raise CellError(position, str(error)) from None
        if len(named) > 1:
            raise CellError(position, f"{quoted(cell)} names several sets. Name one for each row.")
        chosen.append(len(sets) if named else NO_SET)
        sets += named
    return np.array(chosen)


def _each_row(arguments: Arguments, values: Any) -> Any:
    return np.broadcast_to(values, arguments.size)


def _numbers(arguments: Arguments, values: Any) -> Value:
    if arguments.size == 1 and not arguments.faults:
        return number if math.isfinite(number := float(values.item())) else wire.NOT_AVAILABLE
    return _result(arguments, _each_row(arguments, values))


def _result(arguments: Arguments, column: Column) -> Value:
    block = _with_faults(arguments, column).laid_out(arguments.shape)
    return block.cell(0) if arguments.size == 1 else block


def _with_faults(arguments: Arguments, column: Column) -> WireCells:
    block = wire.block_of(column)
    if (fault := arguments.fault_of_row) is not None:
        rows = np.flatnonzero(fault != NO_FAULT)
        block.kinds[rows] = wire.CellKind.ERROR.value
        block.numbers[rows] = np.array([each.error for each in arguments.faults])[fault[rows]]
    return block
