"""The coefficient sets that a formula names, for a server that runs all day.

Finding a set reads every file in the folders of sets, which may be on a network. So what was found,
or not found, stands for a second: long enough for a burst of cells, and too short to hide an edit.
"""

from time import monotonic
from typing import NamedTuple

from anchored.base.errors import ParameterError
from anchored.excel.caller import Caller
from anchored.panel.settings.named_cells import Cell, sets_named_in
from anchored.rule.sets.catalog import choose_sets
from anchored.rule.sets.parameters import ParameterSet

NO_SET_GIVEN = 'params is required. Name a set, such as "eps-v2".'
FRESH_SECONDS = 1.0
_MOST_REMEMBERED = 1_000


class _Found(NamedTuple):
    until: float
    sets: tuple[ParameterSet, ...]
    failure: str = ""


_remembered: dict[tuple[tuple[Cell, ...], Caller], _Found] = {}


def sets_named(cells: tuple[Cell, ...], caller: Caller) -> tuple[ParameterSet, ...]:
    """The sets that some cells name. Empty, where they name none."""
    found = _remembered.get((cells, caller))
    if found is None or monotonic() > found.until:
        if len(_remembered) > _MOST_REMEMBERED:
            _remembered.clear()
        found = _remembered[cells, caller] = _look_up(cells, caller)
    if found.failure:
        raise ParameterError(found.failure)
    return found.sets


def _look_up(cells: tuple[Cell, ...], caller: Caller) -> _Found:
    try:
        names = sets_named_in(cells, caller.folder)
        sets = choose_sets(names) if names else ()
    except ParameterError as error:
        return _Found(monotonic() + FRESH_SECONDS, (), str(error))
    return _Found(monotonic() + FRESH_SECONDS, sets)
