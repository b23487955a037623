"""Sorting the user's columns in and beside a table by what becomes of them when rows change."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from anchored.refresh.carrying.surroundings import SheetContent
from anchored.refresh.ownership import FoundTable
from anchored.xlsx.addresses import Area, Position, cell_name, runs
from anchored.xlsx.formulas.references import Range, references_in, shifted
from anchored.xlsx.formulas.sites import Written


class Filling(NamedTuple):
    """A column of one formula. It is entered in each cell that nothing else moves into."""

    # In lower case.
    sheet: str
    old: Area
    new: Area
    # As it reads in the first row.
    formula: Written
    # The old rows that have it. They may run on below the table.
    rows: Collection[int]


class UsersColumns(NamedTuple):
    fillings: dict[int, Filling]
    # The columns of other tables and of totals, which have nothing to do with the rows.
    apart: set[int]
    # The columns that an array formula fills.
    spilled: set[int]
    # All other values and formulas in the rows of the table. They belong to those rows.
    typed: set[Position]
    # Those, and the cells with a comment, a link, a rule or a format of their own.
    cells: set[Position]
    # What stands beside the rows that the table is to grow into.
    under: list[Position]


def users_columns(
    table: FoundTable, new: Area, content: SheetContent, formulas: Iterable[Written]
) -> UsersColumns:
    old, sheet = table.area, table.sheet.lower()
    rows = range(old.top + 1, max(old.bottom, new.bottom) + 1)
    by_column: dict[int, dict[int, Written]] = defaultdict(dict)
    for each in formulas:
        if each.sheet == sheet and each.cell and each.cell[0] > old.top:
            by_column[each.cell[1]][each.cell[0]] = each
    filled = {(row, column) for row, column in content.values if row in rows}

    def columns_of(areas: Iterable[Area]) -> set[int]:
        beside = (area for area in areas if area.top < rows.stop and area.bottom >= rows.start)
        return {c for area in beside for c in area.columns if c not in old.columns}

    spilled = columns_of(content.arrays)
    apart = columns_of(content.objects)
    for block in runs({c for _, c in filled if c not in old.columns} - apart - spilled):
        if _is_summary(table, [cell for cell in filled if cell[1] in block], by_column):
            apart.update(block)
    staying = apart | spilled
    fillings = {
        column: filling
        for column, cells in by_column.items()
        if column not in staying
        and (filling := _filling(table, new, column, cells, content.values))
    }
    loose = {
        (row, column)
        for row, column in filled
        if column not in staying and (column not in fillings or row not in fillings[column].rows)
    }
    marked = {(row, column) for row, column in content.marked if column not in staying}
    cells = {(row, column) for row, column in loose | marked if old.top < row <= old.bottom}
    return UsersColumns(fillings, apart, spilled, loose & cells, cells, sorted(loose - cells))


def _is_summary(
    table: FoundTable, cells: list[Position], formulas: Mapping[int, Mapping[int, Written]]
) -> bool:
    """Labels and totals: each row has a formula, and none is about the row that it stands in."""
    found = [(row, formulas[column][row]) for row, column in cells if row in formulas[column]]
    if {row for row, _ in found} != {row for row, _ in cells}:
        return False
    subjects = dict(enumerate(table.columns.get("subject", []), table.area.top + 1))
    is_of_table = False
    for row, each in found:
        if _reads_own_row(table, each, row) or f'"{subjects.get(row)}"' in each.text:
            return False
        ranges = _on_sheet(table, references_in(each.text).ranges)
        is_of_table |= "anchored_" in each.text.lower() or any(
            cells.area.overlaps(table.area) and cells.area.bottom >= table.area.bottom
            for cells in ranges
        )
    return is_of_table


def _reads_own_row(table: FoundTable, formula: Written, row: int) -> bool:
    own = table.area._replace(top=row, bottom=row)
    return any(mark in formula.text.lower() for mark in ("[@", "[#this row]")) or any(
        cells.area.overlaps(own) and any(not c.is_row_fixed and c.row == row for c in ends)
        for cells in _on_sheet(table, references_in(formula.text).ranges)
        # SUM(H2:H9) is not about row 2, but SUM(H$2:H2) is.
        if cells.area.bottom == row and (ends := cells.corners)
        if cells.area.top == row or ends[0].is_row_fixed
    )


def _on_sheet(table: FoundTable, ranges: Iterable[Range]) -> list[Range]:
    return [cells for cells in ranges if cells.sheet in (None, table.sheet.lower())]


def _filling(
    table: FoundTable,
    new: Area,
    column: int,
    cells: Mapping[int, Written],
    filled: Collection[Position],
) -> Filling | None:
    sheet, body = table.sheet.lower(), table.area.body.rows
    first = body.start
    if not all((row, column) in filled for row in body):
        return None
    texts = {row: shifted(each.text, first - row) for row, each in cells.items()}
    counts = Counter(texts[row] for row in body if row in texts)
    if not counts or max(counts.values()) * 2 <= len(body):
        return None
    ((text, count),) = counts.most_common(1)
    ranges = references_in(text).ranges
    relative = [c for c in ranges if any(end.row and not end.is_row_fixed for end in c.corners)]
    is_beside, has_header = column not in table.area.columns, (table.area.top, column) in filled
    if (
        # Row by row it reads a list elsewhere, so each cell belongs to its own row.
        relative != _on_sheet(table, relative)
        # A cell that was typed over would break a chain from row to row when it moved.
        or (count < len(body) and any(c.area.top != first for c in relative))
        # Beside a table of one row, only a header shows that a formula is meant for a column.
        or (len(body) == 1 and not (has_header and (relative or "[" in text)) and is_beside)
    ):
        return None
    last = table.area.bottom
    while texts.get(last + 1) == text:
        last += 1
    # One that runs on below the table keeps its spare rows.
    bottom = max(last, new.bottom + 1) if last > table.area.bottom else new.bottom
    old = Area(first, column, last, column)
    where = f"{table.sheet}!{cell_name(first, column)} and below"
    formula = Written(where, text, sheet, (first, column), is_filled=True)
    rows = {row for row in old.rows if texts.get(row) == text}
    return Filling(sheet, old, old._replace(bottom=bottom), formula, rows)
