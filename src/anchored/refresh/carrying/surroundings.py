"""What the user has put around our tables, as a closed file and running Excel both report it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from anchored.panel.settings.named_cells import Cell
from anchored.refresh.ownership import FoundTable
from anchored.xlsx.addresses import Area, Position
from anchored.xlsx.formulas.sites import Written


class SheetContent(NamedTuple):
    # Every cell with a value or a formula, but for ours in the rows of our tables.
    values: Mapping[Position, Cell] = {}
    # The cells with a comment, a link, a rule or a format that their column lacks.
    marked: Collection[Position] = ()
    # Other tables, pivot tables and the refresh's own inputs.
    objects: Sequence[Area] = ()
    arrays: Sequence[Area] = ()
    merged: Sequence[Area] = ()


class Surroundings(NamedTuple):
    # By the lower-case name of each of our sheets that exists.
    sheets: Mapping[str, SheetContent]
    # All on those sheets, and all others that hold one of `words_for`.
    formulas: Sequence[Written]
    # By lower-case name: the formula of each defined name, and the rows of data in each table.
    names: Mapping[str, str]
    table_rows: Mapping[str, int]
    # Running Excel rewords formulas itself when a table gains or loses a column.
    shifts_columns: bool = False


def cells_under(
    area: Area, is_rule: bool, table: FoundTable | None, used: Area
) -> Iterator[Position]:
    """The cells that a comment, link or rule marks out. A rule for every row marks none."""
    if is_rule and table and area.top <= table.area.top + 1 <= table.area.bottom <= area.bottom:
        return iter(())
    rows = range(area.top, min(area.bottom, used.bottom) + 1)
    return product(rows, range(area.left, max(min(area.right, used.right), area.left) + 1))


def words_for(sheets: Collection[str], names: Mapping[str, str]) -> set[str]:
    """A formula that refers to these sheets, or to the tables named after them, holds one."""
    words = set(sheets)
    while more := {n for n, text in names.items() if n not in words and holds_any(text, words)}:
        words |= more
    return words


def holds_any(formula: str, words: Collection[str]) -> bool:
    text = formula.lower()
    return any(word in text for word in words)
