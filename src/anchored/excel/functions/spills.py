"""The two functions that spill a whole table."""

from anchored.base.columns import Column, Labels
from anchored.base.errors import PanelError, ParameterError
from anchored.excel import wire
from anchored.excel.caller import Caller
from anchored.excel.functions.date_arguments import check_not_the_clock
from anchored.excel.functions.sets import NO_SET_GIVEN, sets_named
from anchored.excel.wire import Value, WireCells
from anchored.panel.known.as_of import resolve_as_of
from anchored.panel.model import Origin
from anchored.panel.read import read_panel
from anchored.panel.sources.grid import RangeGrid
from anchored.publish import publish
from anchored.xlsx.serials import to_serials


def anchored_publish(values: dict[str, Value], caller: Caller) -> Value:
    cells = values["panel_range"]
    if not isinstance(cells, WireCells):
        raise PanelError("panel_range must be a range that holds your table and its header row.")
    sheet, top, left = cells.corner
    origin = Origin("panel_range", sheet or None)
    panel = read_panel(RangeGrid(cells.rows(), origin, top, left, caller.date1904))

    when = _filled(values["as_of"])
    if len(when) != 1:
        raise PanelError("as_of must be one date. For today, write TODAY().")
    check_not_the_clock(when[0])
    as_of = resolve_as_of(when[0], panel.zoned, date1904=caller.date1904)
    sets = sets_named(_filled(values["params"]), caller)
    fields = ",".join(map(str, _filled(values["fields"]))) or None
    publication = publish(panel, as_of, sets, fields)

    blocks = []
    for name, column in publication.columns.items():
        blocks += [wire.block_of_cells(name), wire.block_of(_with_serials(column, caller))]
    return wire.joined_blocks(blocks, (len(publication) + 1, len(publication.columns)))


def anchored_params(values: dict[str, Value], caller: Caller) -> Value:
    sets = sets_named(_filled(values["params"]), caller)
    if not sets:
        raise ParameterError(NO_SET_GIVEN)
    described = [each.listing() for each in sets]
    names = wire.block_of_cells(*described[0])
    columns = [wire.block_of_cells(*each.values()) for each in described]
    return wire.joined_blocks([names, *columns], (len(described[0]), len(sets) + 1))


def _filled(value: Value) -> tuple[float | str, ...]:
    """The cells of a setting. An error value is its text, which then names no set or field."""
    rows = value.rows() if isinstance(value, WireCells) else [[wire.plain_cell(value)]]
    return tuple(cell for row in rows for cell in row if cell is not None and str(cell).strip())


def _with_serials(column: Column, caller: Caller) -> Column:
    if isinstance(column, Labels) or column.dtype.kind != "M":
        return column
    return to_serials(column, caller.date1904)
