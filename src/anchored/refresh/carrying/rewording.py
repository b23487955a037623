"""Going through all the user's formulas: which are edited, which need a look, and which stop us."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from anchored.base.errors import WorkbookError
from anchored.base.wording import counted
from anchored.refresh.carrying.following import LOOK_UP, HarmError, Reshaping, followed
from anchored.refresh.carrying.moves import ON_PUBLICATION, Moves
from anchored.refresh.carrying.surroundings import Surroundings
from anchored.xlsx.formulas.pairing import Vector, row_use
from anchored.xlsx.formulas.references import name_of, range_of, references_in, shifted
from anchored.xlsx.formulas.sites import Written
from anchored.xlsx.formulas.tokens import Token, function_of, tokens

_MOST_NAMED = 8


class Rewordings(NamedTuple):
    # The new text of each formula that has one.
    texts: dict[Written, str]
    # Those that did more than move with their own row.
    edited: list[Written]
    # Those that pick a row by its number, which another key may now have.
    doubtful: list[Written]


def reword(
    formulas: Sequence[Written], tables: Sequence[Reshaping], moves: Moves, around: Surroundings
) -> Rewordings:
    """Raises WorkbookError, naming every formula that cannot be kept right."""
    found, harms = Rewordings({}, [], []), {}
    is_moving = not moves.is_still
    # The publication, if its rows change.
    table = next((each for each in tables if each.sheet == ON_PUBLICATION), None)
    table = table if table and (is_moving or table.old.bottom != table.new.bottom) else None
    mirrors = _mirrors(formulas, table) if table else {}
    for each in formulas:
        try:
            if table and each in mirrors:
                _check_mirror(mirrors[each], table)
            elif table and _check_row_use(each, table, around) and is_moving:
                found.doubtful.append(each)
            text = followed(
                each._replace(is_filled=True) if each in mirrors else each, tables, moves
            )
        except HarmError as harm:
            # Excel's own names, such as the print area, hold no result.
            if "_xlnm." not in each.where:
                harms[each.where] = str(harm)
            continue
        if text != each.text:
            found.texts[each] = text
            if not _only_moved(each, text, moves):
                found.edited.append(each)
    if harms:
        raise _refusal(harms)
    return found


def _refusal(harms: Mapping[str, str]) -> WorkbookError:
    (where, harm), *others = harms.items()
    message = f"The formula in {where} {harm}."
    if others:
        places = ", ".join(place for place, _ in others[:_MOST_NAMED])
        more = " and more" if len(others) > _MOST_NAMED else ""
        message += f" {counted(len(others), 'other formula')} would go wrong too: {places}{more}."
    return WorkbookError(message)


def _only_moved(formula: Written, text: str, moves: Moves) -> bool:
    home = formula.spot and moves.destination(formula.spot)
    if home is None or formula.cell is None or formula.is_filled:
        return False
    return home.sheet != formula.sheet or text == shifted(formula.text, home.row - formula.cell[0])


def _check_row_use(formula: Written, table: Reshaping, around: Surroundings) -> bool:
    """Whether it picks a row by its number."""
    vector_of = partial(_vector, formula.sheet, table, around.table_rows)
    use = row_use(formula.text, vector_of, around.names)
    if use.is_paired:
        raise HarmError(
            "pairs the rows of the publication with a list of yours by position, and those rows "
            f"are changing. Put that list beside the table, or {LOOK_UP}"
        )
    is_resized = table.old.bottom != table.new.bottom and formula.array_rows <= max(
        table.old.bottom - table.old.top + 1, table.new.bottom - table.new.top - 1
    )
    if is_resized and Vector(True, formula.array_rows) in use.result:
        raise HarmError(
            "is an array with a row for each row of the publication, and their number is "
            "changing. Enter it in one cell, so that it spills"
        )
    return use.is_by_number or _points_by_text_or_offset(formula, table)


def _vector(
    own_sheet: str | None, table: Reshaping, table_rows: Mapping[str, int], token: Token
) -> Vector | None:
    if cells := range_of(token):
        area, is_on_its_sheet = cells.area, (cells.sheet or own_sheet) == table.sheet
        height = len(area.rows)
        if is_on_its_sheet and table.lines_up_with(area):
            # A part of the table follows its rows, and so stays paired as it is.
            return Vector(True, height) if height > 1 and table.is_spanned_by(area) else None
        # A row elsewhere can be turned to pair with the table. Its header row is not for that.
        length = height if height > 1 or is_on_its_sheet else len(area.columns)
        return Vector(False, length) if length > 1 else None
    name, parts = name_of(token), (token["columns"] or "").lower()
    if name is None or any(mark in parts for mark in ("@", "#this row", "#headers", "#totals")):
        return None
    is_table = table.is_meant_by(name, own_sheet)
    rows = table_rows.get(table.slot.name.lower() if is_table else name.name, 0) + ("#all" in parts)
    return Vector(is_table, rows) if rows > 1 else None


def _points_by_text_or_offset(formula: Written, table: Reshaping) -> bool:
    """As INDIRECT("Publication!H3") and OFFSET(Publication!H1, 2, 0) do."""
    found = list(tokens(formula.text))
    for at, token in enumerate(found):
        function, following = function_of(token), found[at + 1 : at + 7]
        if function == "indirect" and following and following[0]["literal"]:
            ranges = references_in(following[0]["literal"]).ranges
        elif function == "offset" and _is_fixed_step(following):
            ranges = references_in(following[0][0]).ranges
        else:
            continue
        if any((cells.sheet or formula.sheet) == table.sheet for cells in ranges):
            return True
    return False


def _is_fixed_step(arguments: Sequence[Token]) -> bool:
    """OFFSET(H1, 2, 0) has no height, and so is one cell. OFFSET(H2, 0, 0, n) is a whole list."""
    return len(arguments) == 6 and bool(arguments[2]["number"]) and arguments[5]["sign"] != ","


def _mirrors(formulas: Collection[Written], table: Reshaping) -> dict[Written, int]:
    """Columns that show the table row for row and run on past its end, with the last row shown.

    They mean "whatever is in that row", and so are left alone.
    """
    shown: dict[tuple[str | None, int, int], dict[int, Written]] = defaultdict(dict)
    for each in formulas:
        if each.cell and each.sheet != table.sheet:
            for cells in references_in(each.text).ranges:
                if cells.sheet == table.sheet and cells.area.top == cells.area.bottom:
                    row = cells.area.top
                    shown[each.sheet, each.cell[1], row - each.cell[0]][row] = each
    rows = range(table.old.top + 1, table.old.bottom + 2)
    whole = (column for column in shown.values() if all(row in column for row in rows))
    return {each: last for column in whole if (last := max(column)) for each in column.values()}


def _check_mirror(last_row: int, table: Reshaping) -> None:
    if last_row <= table.new.bottom:
        raise HarmError(
            f"is one of a column that shows the publication down to its row {last_row:,}, but it "
            f"will now end in row {table.new.bottom:,}. Fill that column down past the end"
        )
