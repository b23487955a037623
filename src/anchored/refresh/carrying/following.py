"""Rewording a formula so that it means the same after the rows have moved, or saying why not."""

from collections.abc import Sequence
from typing import NamedTuple

from anchored.refresh.carrying.moves import KEPT, ON_KEPT, ON_PUBLICATION, Moves
from anchored.refresh.ownership import PUBLICATION, Slot
from anchored.xlsx.addresses import Area, Spot
from anchored.xlsx.formulas.references import Name, Range, range_of, references_in
from anchored.xlsx.formulas.sites import Written
from anchored.xlsx.formulas.tokens import Token, function_of, sheet_prefix, tokens

LOOK_UP = "look the values up by ticker, as with XLOOKUP"
_SHEET_NAMES = {ON_PUBLICATION: PUBLICATION.sheet, ON_KEPT: KEPT}
# These use a cell for its place, and not for what it holds.
_BY_PLACE = ("offset", "row", "column")


class HarmError(Exception):
    """What a formula does that no rewording can keep right, and the way on."""


class Reshaping(NamedTuple):
    """One of our tables, before and after."""

    slot: Slot
    # In lower case.
    sheet: str
    old: Area
    new: Area
    old_headers: list[str]
    new_headers: list[str]
    # The columns whose cells line up with its rows, if those are not just its own.
    apart: set[int] | None = None

    def is_meant_by(self, name: Name, own_sheet: str | None) -> bool:
        """A column without a table's name is one of the table that the formula is in."""
        return name.name == self.slot.name.lower() if name.name else own_sheet == self.sheet

    def lines_up_with(self, area: Area) -> bool:
        if area.bottom <= self.old.top or area.top > self.old.bottom:
            return False
        if self.apart is None:
            return area.overlaps(self.old)
        return any(column not in self.apart for column in area.columns)

    def is_spanned_by(self, area: Area) -> bool:
        return area.top <= self.old.top + 1 and area.bottom >= self.old.bottom

    def stretched(self, area: Area) -> Area:
        """For an area that spans the table. One that has room to spare is left as it is."""
        is_exact = area.bottom == self.old.bottom
        is_whole = (area.left, area.right) == (self.old.left, self.old.right)
        return area._replace(
            bottom=self.new.bottom if is_exact else max(area.bottom, self.new.bottom),
            right=self.new.right if is_whole else area.right,
        )


def followed(formula: Written, tables: Sequence[Reshaping], moves: Moves) -> str:
    """The formula as it must read in the cell that it moves to. Raises HarmError."""
    spot = formula.spot and moves.destination(formula.spot)
    home = spot.sheet if spot and not formula.is_filled else formula.sheet
    found = list(tokens(formula.text))
    pieces, position = [], 0
    for at, token in enumerate(found):
        written = token[0]
        if cells := range_of(token):
            sheet = cells.sheet or formula.sheet or ""
            is_anchor = _is_anchor(found, at) and cells.area.top == cells.area.bottom
            new_sheet, area = _new_place(formula, sheet, cells, is_anchor, tables, moves)
            written = _prefix(token, formula, sheet, new_sheet, home)
            written += token["range"] if area == cells.area else str(cells.over(area))
        elif token["columns"] and not token["table"] and home != formula.sheet:
            written = PUBLICATION.name + written  # Outside its table, a column needs the name.
        pieces += [formula.text[position : token.start()], written]
        position = token.end()
    text = "".join([*pieces, formula.text[position:]])
    for table in tables:
        _check_columns(text, spot.sheet if spot else formula.sheet, table)
    return text


def _check_columns(text: str, own_sheet: str | None, table: Reshaping) -> None:
    """Raises HarmError where other fields would break a formula, or feed it another column."""
    if table.old_headers == table.new_headers:
        return
    found = references_in(text)
    gone = {h.lower() for h in table.old_headers} - {h.lower() for h in table.new_headers}
    way_on = "Change it first, or keep the fields"
    for name in found.names:
        if table.is_meant_by(name, own_sheet) and (used := gone.intersection(name.columns)):
            raise HarmError(
                f"uses the column {min(used)} of {table.slot.name}, which these fields leave out. "
                + way_on
            )
    for cells in found.ranges:
        area, at = cells.area, cells.area.left - table.old.left
        is_on_table = (cells.sheet or own_sheet) == table.sheet and area.overlaps(table.old)
        if is_on_table and area.left == area.right:
            old, new = table.old_headers[at], table.new_headers[at : at + 1] or ["nothing"]
            if new[0] != old:
                raise HarmError(
                    f"reads {old} by its address, where these fields would put {new[0]}. {way_on}"
                )


def _is_anchor(found: Sequence[Token], at: int) -> bool:
    """As the H2 of H2:INDEX(...) or of OFFSET(H2, ...) is."""
    after = found[at + 1 : at + 3]
    is_start = len(after) == 2 and after[0]["sign"] == ":" and bool(after[1]["call"])
    return is_start or (at > 0 and function_of(found[at - 1]) in _BY_PLACE)


def _prefix(token: Token, formula: Written, sheet: str, new_sheet: str, home: str | None) -> str:
    """`home` is the sheet that the formula moves to."""
    if (sheet, formula.sheet) == (new_sheet, home) or new_sheet not in _SHEET_NAMES:
        return sheet_prefix(token)
    # A sparkline always names its sheet.
    return "" if new_sheet == home and not formula.sparkline_row else f"{_SHEET_NAMES[new_sheet]}!"


def _new_place(
    formula: Written,
    sheet: str,
    cells: Range,
    is_anchor: bool,
    tables: Sequence[Reshaping],
    moves: Moves,
) -> tuple[str, Area]:
    area = cells.area
    is_relative = not all(each.is_row_fixed for each in cells.corners)
    table = next((t for t in tables if t.sheet == sheet and t.lines_up_with(area)), None)
    # In a name or a rule, a range of all the rows means them even without "$".
    is_all = table and not formula.cell and area.top < area.bottom and table.is_spanned_by(area)
    if not cells.corners[0].row or (formula.is_filled and is_relative and not is_all):
        return sheet, area
    own_row = formula.cell[0] if formula.cell else formula.sparkline_row
    is_own_row = (
        formula.sheet == sheet and area.top == area.bottom == own_row and not formula.is_filled
    )
    if is_anchor and not (is_own_row and is_relative):
        return sheet, area
    # Where the table has one row, A2:U2 is all of it, unless it is read from that row.
    is_one_row = len(cells.corners) == 1 or (is_own_row and (is_relative or not formula.cell))
    if table and table.is_spanned_by(area) and not is_one_row:
        return sheet, table.stretched(area)
    if (table and sheet == ON_PUBLICATION) or (sheet == ON_KEPT and area.top == area.bottom):
        return _moved(sheet, area, is_own_row, moves)
    return sheet, area


def _moved(sheet: str, area: Area, is_own_row: bool, moves: Moves) -> tuple[str, Area]:
    """Some of the rows, which must stay together."""
    rows = moves.rows_in(sheet, area)
    if not rows:
        return sheet, area
    if sheet == ON_KEPT and (field := moves.dropped_fields.get(area.left)):
        raise HarmError(f"reads {field}, which the fields now leave out. Change it or delete it")
    corners = [moves.with_its_row(Spot(sheet, row, area.left)) for row in rows]
    for row, corner in zip(rows, corners, strict=True):
        if corner is None or (corner.sheet == ON_KEPT != sheet and not is_own_row):
            key = moves.key_name(sheet, row)
            raise HarmError(
                f"reads the row of {key}, which is leaving the publication. Delete it, or {LOOK_UP}"
            )
    first, end = corners[0], moves.with_its_row(Spot(sheet, rows[0], area.right))
    assert first is not None
    assert end is not None
    shifts = {corner.row - row for row, corner in zip(rows, corners, strict=True) if corner}
    is_inside = len(rows) == len(area.rows)
    if len(shifts) > 1 or (shifts != {0} and not is_inside):
        raise HarmError(
            f"reads {area}, which is only some rows of the publication, and other rows are "
            f"coming between them or before them. Take in the whole column, or {LOOK_UP}"
        )
    shift = shifts.pop()
    return first.sheet, Area(area.top + shift, first.column, area.bottom + shift, end.column)
