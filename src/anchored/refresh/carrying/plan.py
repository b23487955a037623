"""All that a refresh does to the user's cells and formulas, and what Changes says about it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from anchored.base.errors import WorkbookError
from anchored.refresh.carrying.following import Reshaping
from anchored.refresh.carrying.moves import (
    KEPT,
    KEPT_HEADER_ROW,
    ON_KEPT,
    ON_PUBLICATION,
    Moves,
    plan_moves,
)
from anchored.refresh.carrying.rewording import reword
from anchored.refresh.carrying.surroundings import Surroundings
from anchored.refresh.carrying.users_columns import Filling, UsersColumns, users_columns
from anchored.refresh.changes import KEY_HEADERS, Change, Key, Notice
from anchored.refresh.ownership import CHANGES, PUBLICATION, FoundTable, Slot
from anchored.xlsx.addresses import Position, Spot, cell_name
from anchored.xlsx.formulas.references import shifted
from anchored.xlsx.formulas.sites import Written


class Carrying(NamedTuple):
    moves: Moves
    # The user's cells in the rows of the publication, and their comments, links and formats.
    cells: set[Position]
    # Where the values and formulas among those, and those of Kept, go from and to.
    typed: dict[Spot, Spot]
    # The new text of each formula that has one.
    texts: dict[Written, str]
    fillings: list[Filling]
    tables: list[Reshaping]
    notices: list[Notice]

    def text_of(self, formula: Written) -> str:
        return self.texts.get(formula, formula.text)

    def rows_to_fill(self, filling: Filling) -> list[int]:
        typed, column = set(self.typed.values()), filling.new.left
        return [row for row in filling.new.rows if (filling.sheet, row, column) not in typed]

    def filled_text(self, filling: Filling, row: int) -> str:
        return shifted(self.text_of(filling.formula), row - filling.new.top)


def plan_carrying(
    found: Mapping[Slot, FoundTable],
    tables: Sequence[Reshaping],
    new_keys: Sequence[Key],
    around: Surroundings,
) -> Carrying:
    """Raises WorkbookError where something of the user's would go wrong."""
    moves, cells, typed, shapes = Moves(), set[Position](), [], []
    fillings: list[Filling] = []
    for table in tables:
        old = found[table.slot]
        columns = users_columns(old, table.new, around.sheets[table.sheet], around.formulas)
        fillings += columns.fillings.values()
        if table.slot is CHANGES:
            _check_nothing_is_beside(old, columns)
        elif around.formulas or any(columns) or ON_KEPT in around.sheets:
            moves = plan_moves(old, table.new, new_keys, columns, around.sheets)
            cells, table = columns.cells, table._replace(apart=columns.apart)
            typed = _typed_cells(columns, moves, around)
        shapes.append(table)

    filled = {Spot(each.sheet, row, each.old.left) for each in fillings for row in each.rows}
    loose = [each for each in around.formulas if each.spot not in filled]
    reworded = reword([*(each.formula for each in fillings), *loose], shapes, moves, around)
    notices = [
        *(_edited(each, reworded.texts[each]) for each in reworded.edited),
        *map(_to_check, reworded.doubtful),
        *_of_moves(moves),
    ]
    going = {old: new for old in typed if (new := moves.destination(old))}
    return Carrying(moves, cells, going, reworded.texts, fillings, shapes, notices)


def _typed_cells(columns: UsersColumns, moves: Moves, around: Surroundings) -> list[Spot]:
    kept = around.sheets[ON_KEPT].values if moves.from_sheet(ON_KEPT) else {}
    keys = {c for (row, c), v in kept.items() if row == KEPT_HEADER_ROW and v in KEY_HEADERS}
    return [
        *(Spot(ON_PUBLICATION, *cell) for cell in columns.typed),
        *(Spot(ON_KEPT, row, c) for row, c in kept if row > KEPT_HEADER_ROW and c not in keys),
    ]


def _check_nothing_is_beside(table: FoundTable, columns: UsersColumns) -> None:
    for cell in sorted(columns.typed)[:1]:
        raise WorkbookError(
            f"{table.sheet}!{cell_name(*cell)} is beside the list of changes, which each refresh "
            "replaces, so it would end up beside another ticker. Move it beside that ticker on "
            f"{PUBLICATION.sheet}, where it stays with its row."
        )


def _edited(formula: Written, text: str) -> Notice:
    said = f"It was ={formula.text} and is now ={text}"
    return Notice(Change.FORMULA_EDITED, (formula.where, "", ""), said)


def _to_check(formula: Written) -> Notice:
    said = f"It picks a row by its number, and rows have moved: ={formula.text}"
    return Notice(Change.FORMULA_TO_CHECK, (formula.where, "", ""), said)


def _of_moves(moves: Moves) -> list[Notice]:
    kept = moves.between(ON_PUBLICATION, ON_KEPT).values()
    back = moves.between(ON_KEPT, ON_PUBLICATION).values()
    return [
        *(Notice(Change.NOTES_KEPT, key, f"Your cells are on the sheet {KEPT}") for key in kept),
        *(Notice(Change.NOTES_RETURNED, key, "Your cells are back beside it") for key in back),
    ]
