"""Where each row of the publication goes, and with it whatever the user has put in that row.

The cells of a key that leaves wait on the sheet Kept, in the same columns, until it returns.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from anchored.base.errors import WorkbookError
from anchored.refresh.carrying.surroundings import SheetContent
from anchored.refresh.carrying.users_columns import UsersColumns
from anchored.refresh.changes import KEY_HEADERS, Key, identity
from anchored.refresh.ownership import CHANGES, PUBLICATION, FoundTable
from anchored.xlsx.addresses import Area, Spot, cell_name
from anchored.xlsx.read.stored import UNCALCULATED

KEPT = "Kept"
KEPT_TITLE = "Your cells beside rows that have left Publication. They go back if the row returns."
# The title is in A1.
KEPT_HEADER_ROW = 2
_NO_HEADER = ("", None, UNCALCULATED)

ON_PUBLICATION, ON_KEPT = PUBLICATION.sheet.lower(), KEPT.lower()
OUR_SHEETS = (ON_PUBLICATION, CHANGES.sheet.lower(), ON_KEPT)


@dataclass
class Moves:
    """Each row is a sheet's name in lower case, and a number."""

    # Where each row of the old table and of Kept goes. None if it leaves with nothing to keep.
    rows: dict[tuple[str, int], tuple[str, int] | None] = field(default_factory=dict)
    keys: dict[tuple[str, int], Key] = field(default_factory=dict)
    # The columns of Publication whose cells stay where they are.
    staying: Collection[int] = ()
    # Where each column of Kept goes, as Publication's may have changed since it was written.
    kept_columns: dict[int, int] = field(default_factory=dict)
    # By column: the headers that Kept is to have. Empty if it stays as it is.
    headers: dict[int, str] = field(default_factory=dict)
    # The columns of Kept that stood for fields that are no longer published.
    dropped_fields: dict[int, str] = field(default_factory=dict)

    @property
    def is_still(self) -> bool:
        return all(old == new for old, new in self.rows.items())

    def destination(self, cell: Spot) -> Spot | None:
        is_staying = cell.sheet == ON_PUBLICATION and cell.column in self.staying
        if is_staying or (cell.sheet, cell.row) not in self.rows:
            return cell
        return self.with_its_row(cell)

    def with_its_row(self, cell: Spot) -> Spot | None:
        row = self.rows[cell.sheet, cell.row]
        columns = self.kept_columns if cell.sheet == ON_KEPT else {}
        return row and Spot(*row, columns.get(cell.column, cell.column))

    def from_sheet(self, sheet: str) -> list[int]:
        return [row for name, row in self.rows if name == sheet]

    def rows_in(self, sheet: str, area: Area) -> list[int]:
        rows = range(area.top, min(area.bottom, self._last_row) + 1)
        return [row for row in rows if (sheet, row) in self.rows]

    @cached_property
    def _last_row(self) -> int:
        return max((row for _, row in self.rows), default=0)

    def between(self, source: str, target: str) -> dict[int, Key]:
        """The keys that go from one sheet to another, by their new rows."""
        going = ((old, new) for old, new in self.rows.items() if new)
        return {n[1]: self.keys[o] for o, n in going if (o[0], n[0]) == (source, target)}

    def kept_key_cells(self) -> Iterator[tuple[int, int, str]]:
        """The row, the column and the text of each cell that says whose a row of Kept is."""
        columns = {header: column for column, header in reversed(self.headers.items())}
        keys = self.between(ON_KEPT, ON_KEPT) | self.between(ON_PUBLICATION, ON_KEPT)
        for row, key in keys.items():
            yield from ((row, columns[n], text) for n, text in zip(KEY_HEADERS, key, strict=True))

    def key_name(self, sheet: str, row: int) -> str:
        return " ".join(filter(None, self.keys[sheet, row])) or "a blank row"


def plan_moves(
    table: FoundTable,
    new: Area,
    new_keys: Sequence[Key],
    columns: UsersColumns,
    sheets: Mapping[str, SheetContent],
) -> Moves:
    first = table.area.top + 1
    _check_movable(table, new, columns)
    moves = Moves(staying=columns.apart | columns.spilled)
    free = {identity(key): row for row, key in enumerate(new_keys, first)}
    new_rows, used_rows = dict(free), {row for row, _ in columns.cells}
    leaving = []
    for row, key in enumerate(table.keys, first):
        new_row = free.pop(identity(key), None)
        moves.keys[ON_PUBLICATION, row] = key
        moves.rows[ON_PUBLICATION, row] = (ON_PUBLICATION, new_row) if new_row else None
        if row in used_rows and new_row:
            del new_rows[identity(key)]  # It has cells already, so none can return to it.
        elif row in used_rows:
            leaving.append((ON_PUBLICATION, row))

    kept = sheets.get(ON_KEPT, SheetContent())
    is_ours = kept.values.get((1, 1)) == KEPT_TITLE
    if leaving and kept.values and not is_ours:
        raise WorkbookError(
            f"The sheet {KEPT} is your own, and Anchored needs that name to keep your cells beside "
            f"{moves.key_name(*leaving[0])}, which is leaving. Rename it, and refresh again."
        )
    waiting = _kept_keys(kept) if is_ours else {}
    returning = {r: new_rows.pop(identity(k), None) for r, k in reversed(waiting.items())}
    if leaving or any(returning.values()):
        places = count(KEPT_HEADER_ROW + 1)
        for row, key in waiting.items():
            moves.keys[ON_KEPT, row], back = key, returning[row]
            moves.rows[ON_KEPT, row] = (ON_PUBLICATION, back) if back else (ON_KEPT, next(places))
        moves.rows |= {old: (ON_KEPT, next(places)) for old in leaving}
        _match_columns(moves, table, new, columns, sheets[ON_PUBLICATION], kept)
    _check_merged(moves, sheets[ON_PUBLICATION].merged)
    return moves


def _check_movable(table: FoundTable, new: Area, columns: UsersColumns) -> None:
    """A cell that belongs to no row would come to stand beside one."""
    gets_first_rows = not any(map(any, table.keys)) and new.bottom > table.area.bottom
    strays = [*columns.under, *(sorted(columns.typed) if gets_first_rows else [])]
    if strays:
        raise PUBLICATION.in_the_way(new, f"the cell {cell_name(*strays[0])}")


def _check_merged(moves: Moves, merged: Sequence[Area]) -> None:
    for area in merged:
        cells = [Spot(ON_PUBLICATION, row, area.left) for row in area.rows]
        if len(cells) > 1 and any(moves.destination(cell) != cell for cell in cells):
            raise WorkbookError(
                f"{PUBLICATION.sheet}: the merged cell {area} spans rows that are about to move. "
                "Unmerge it, and refresh again."
            )


def _headers(content: SheetContent, row: int) -> dict[int, str]:
    return {
        c: str(value)
        for (r, c), value in sorted(content.values.items())
        if r == row and value not in _NO_HEADER
    }


def _kept_keys(kept: SheetContent) -> dict[int, Key]:
    at = {header: column for column, header in _headers(kept, KEPT_HEADER_ROW).items()}
    rows = sorted({row for row, _ in [*kept.values, *kept.marked] if row > KEPT_HEADER_ROW})
    if rows and not at.keys() >= set(KEY_HEADERS):
        raise WorkbookError(
            f"{KEPT}: row {KEPT_HEADER_ROW} has lost one of the headers {', '.join(KEY_HEADERS)}. "
            "Restore it, or rename the sheet, and refresh again."
        )
    return {
        row: tuple(str(kept.values.get((row, at[name])) or "") for name in KEY_HEADERS)
        for row in rows
    }


def _match_columns(
    moves: Moves,
    table: FoundTable,
    new: Area,
    columns: UsersColumns,
    publication: SheetContent,
    kept: SheetContent,
) -> None:
    """By header or else by place, and never onto a column that something else fills."""
    moves.headers = _headers(publication, table.area.top)
    ours = {c for c, header in moves.headers.items() if header in PUBLICATION.headers}
    ours &= set(table.area.columns)
    closed = {*ours, *range(table.area.right + 1, new.right + 1), *moves.staying}
    was = _headers(kept, KEPT_HEADER_ROW)
    filled = {column for row, column in kept.values if row > KEPT_HEADER_ROW}
    free: dict[str, list[int]] = {}
    for column, header in sorted(moves.headers.items()):
        free.setdefault(header, []).append(column)
    matched = moves.kept_columns
    for column, header in sorted(was.items()):
        if free.get(header):
            target = free[header].pop(0)
            if target not in closed or column not in filled or header in KEY_HEADERS:
                matched[column] = target
    for column in sorted({*was, *filled, *(c for _, c in kept.marked)} - matched.keys()):
        if was.get(column) in PUBLICATION.headers:
            moves.dropped_fields[column] = was[column]
        left = max((each for each in matched if each < column), default=0)
        wanted = count(column + matched.get(left, 0) - left)
        taken = closed | {*matched.values(), *columns.fillings}
        matched[column] = target = next(each for each in wanted if each not in taken)
        if column in filled and column in was:
            moves.headers.setdefault(target, was[column])
