"""One call from a cell, from its arguments to its result. No failure escapes as an exception."""

from collections.abc import Sequence
from typing import Any

from anchored.base.errors import AnchoredError
from anchored.excel.caller import Caller
from anchored.excel.functions.signatures import FUNCTIONS
from anchored.excel.log import LOGGER, log_path
from anchored.excel.wire import VALUE_ERROR, Value, block_of_cells, passed_errors, received

_BY_NAME = {function.name: function for function in FUNCTIONS}


def answer(name: str, arguments: Sequence[Any], caller: Caller) -> Value:
    """`arguments` are as they crossed from VBA, one for each that the function declares."""
    function = _BY_NAME[name]
    values: dict[str, Value] = {}
    try:
        pairs = zip(function.arguments, arguments, strict=True)
        values = {argument.name: received(value) for argument, value in pairs}
        return function.body(values, caller)
    except AnchoredError as error:
        why = str(error)
    except Exception:
        # VBA would take an exception for a lost connection, and call again.
        LOGGER.exception("%s failed", name)
        why = f"Anchored failed unexpectedly. The details are in {log_path()}."
    passed = (code for value in values.values() for code in passed_errors(value))
    code = next(passed, VALUE_ERROR)
    return block_of_cells(code, why).transposed() if function.spills else code
