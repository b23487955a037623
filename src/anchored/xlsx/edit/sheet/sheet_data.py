"""The rows of a sheet: clearing some areas, writing others, and keeping every other cell."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import count, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from anchored.xlsx.addresses import (
    Area,
    Position,
    RowSweep,
    cell_name,
    column_letters,
    column_number,
)
from anchored.xlsx.edit.sheet.cell_xml import Block, cells_by_row
from anchored.xlsx.edit.sheet.loose_cells import LooseCell, Placements
from anchored.xlsx.markup import IN_TAG, PREFIX, attributes_of, with_attribute, with_prefix

_SHEET_DATA = re.compile(rf"<({PREFIX})sheetData\s*(/?)>")
_ADDRESS = re.compile(r"""\sr\s*=\s*["']([A-Za-z]*)([0-9]+)""")
_SHARED_ID = re.compile(r"""\ssi\s*=\s*["']([0-9]{1,9})["']""")
_SETTING = re.compile(
    r"""(?:customHeight|customFormat|hidden|collapsed|outlineLevel)\s*=\s*["'][1-9t]"""
)
_MOST_LISTED = 256
_FEWEST_SKIPPED = 2
_ROW_LOOK = ("ht", "customHeight", "s", "customFormat")
# As `cells_by_row` writes it.
_CELL_START = re.compile(r'(?<=[<:])c r="([A-Z]+)([0-9]+)"(?: s="[0-9]+")?')
# A row's start tag, and the column and XML of each cell that stays.
_Kept: TypeAlias = tuple[str, list[tuple[int, str]]]
_Columns: TypeAlias = tuple[tuple[int, int], ...]
_Search: TypeAlias = Callable[[str, int, int], re.Match[str] | None]


class Span(NamedTuple):
    """Where a row or a cell lies in a sheet's XML."""

    # The row's number, or the cell's column.
    number: int
    start: int
    content_start: int
    content_end: int
    end: int


class SheetData:
    """The `sheetData` of a sheet's XML. Raises ValueError where it is broken."""

    def __init__(self, xml: str) -> None:
        opening = _SHEET_DATA.search(xml)
        if opening is None:
            raise ValueError("it has no cells")
        self.xml, self.prefix = xml, opening[1]
        self.start = self.end = opening.end()
        if not opening[2]:
            self.end = xml.rindex(f"</{self.prefix}sheetData")
        self._openings = {
            tag: re.compile(rf"<{re.escape(self.prefix)}{tag}(?=[\s/>]){IN_TAG}>")
            for tag in ("row", "c")
        }

    @property
    def frame(self) -> str:
        """The sheet without its rows."""
        return self.xml[: self.start] + self.xml[self.end :]

    def rows(self) -> Iterator[Span]:
        return self._spans("row", self.start, self.end)

    def cells(self, row: Span) -> Iterator[Span]:
        return self._spans("c", row.content_start, row.content_end)

    def cell_around(self, row: Span, position: int) -> Span:
        start = self.xml.rindex(f"<{self.prefix}c", row.content_start, position)
        cell = next(self._spans("c", start, row.content_end), None)
        if cell is None or not _ADDRESS.search(self.opening(cell)):
            # It has to be counted from the start of its row.
            cell = next((each for each in self.cells(row) if each.end > position), None)
        if cell is None or cell.start > position:
            raise ValueError("a formula lies outside any cell")
        return cell

    def opening(self, span: Span) -> str:
        return self.xml[span.start : span.content_start]

    def lifted(
        self, rows: Container[int], passed_over: Sequence[Area]
    ) -> Iterator[tuple[int, dict[str, str], dict[int, LooseCell]]]:
        """Each of these rows, with its height and format, and its cells by column."""
        for row in self.rows():
            if row.number in rows:
                opening = self.opening(row)
                settings = attributes_of(opening) if _SETTING.search(opening) else {}
                cells = {
                    cell.number: LooseCell(
                        self._without_prefix(self.opening(cell)),
                        self._without_prefix(self.xml[cell.content_start : cell.end]),
                    )
                    for cell in self._cells_beyond(row, passed_over)
                }
                yield row.number, {n: settings[n] for n in _ROW_LOOK if n in settings}, cells

    def rewritten(
        self, cleared: Sequence[Area], blocks: Sequence[Block], date1904: bool, placed: Placements
    ) -> tuple[Area, Iterator[str]]:
        """The area in use and the XML of each row, with the blocks in place of what was there."""
        kept = dict(self._kept_rows([*cleared, *(block.area for block in blocks)], cleared))
        self._put_down(placed, kept)
        blocks = [block for block in blocks if block.area.bottom >= block.top]
        areas = [block.area for block in blocks]
        areas += [Area(row, c[0][0], row, c[-1][0]) for row, (_, c) in kept.items() if c]
        tops, lefts, bottoms, rights = zip(*areas or [Area(1, 1, 1, 1)], strict=True)
        used = Area(min(tops), min(lefts), max(bottoms), max(rights))
        return used, self._merged(kept, blocks, date1904, placed.styles)

    def _without_prefix(self, xml: str) -> str:
        return xml.replace(f"<{self.prefix}", "<").replace(f"</{self.prefix}", "</")

    def _put_down(self, placed: Placements, kept: dict[int, _Kept]) -> None:
        arriving: dict[int, dict[int, str]] = defaultdict(dict)
        for (row, column), cell in placed.cells.items():
            arriving[row][column] = with_prefix(cell.at(row, column), self.prefix) if cell else ""
        for row in {*arriving, *placed.row_settings}:
            opening, cells = kept.get(row) or (f'<{self.prefix}row r="{row}">', [])
            for name in _ROW_LOOK if row in placed.row_settings else ():
                opening = with_attribute(opening, name, placed.row_settings[row].get(name))
            cells = sorted(each for each in (dict(cells) | arriving[row]).items() if each[1])
            if cells or _SETTING.search(opening):
                kept[row] = opening, cells
            else:
                kept.pop(row, None)

    def _merged(
        self,
        kept: dict[int, _Kept],
        blocks: Sequence[Block],
        date1904: bool,
        styles: Mapping[Position, int],
    ) -> Iterator[str]:
        kept_xml = "".join(xml for _, cells in kept.values() for _, xml in cells)
        shared_ids = count(max(map(int, _SHARED_ID.findall(kept_xml)), default=-1) + 1)
        areas = [block.area for block in blocks]
        written = [cells_by_row(block, date1904, shared_ids) for block in blocks]
        if self.prefix:
            written = [map(partial(with_prefix, prefix=self.prefix), rows) for rows in written]
        start, end = f'<{self.prefix}row r="', f"</{self.prefix}row>"
        restyled = {row for row, _ in styles}
        # Between two of these, the same blocks are being written and no row is kept.
        edges = {edge for area in areas for edge in (area.top, area.bottom + 1)}
        edges |= {edge for row in [*kept, *restyled] for edge in (row, row + 1)}
        sweep = RowSweep(areas)
        for first, after in pairwise(sorted(edges)):
            opening, cells = kept.get(first, ("", []))
            parts: list[tuple[int, Iterable[str]]] = [(column, [xml]) for column, xml in cells]
            parts += [(areas[at].left, written[at]) for at in sweep.positions_on(first)]
            if not (parts or opening):
                continue
            in_order = [each for _, each in sorted(parts, key=itemgetter(0))]
            for number, *pieces in zip(range(first, after), *in_order, strict=False):
                content = "".join(pieces)
                if number in restyled:
                    content = _CELL_START.sub(partial(_restyled, styles), content)
                yield f"{opening}{content}{end}" if opening else f'{start}{number}">{content}{end}'

    def _kept_rows(
        self, replaced: Sequence[Area], shown: Sequence[Area]
    ) -> Iterator[tuple[int, _Kept]]:
        """Each row that has a cell or a setting to keep."""
        for row, areas in self._rows_worth_reading(replaced):
            cells = [
                (cell.number, self._addressed(row, cell)) for cell in self._cells_beyond(row, areas)
            ]
            opening = self.opening(row)
            # A filter hid this row for what it held before.
            if "hidden" in opening and any(area.top < row.number <= area.bottom for area in shown):
                opening = with_attribute(opening, "hidden", None)
            if cells or _SETTING.search(opening):
                opening = with_attribute(with_attribute(opening, "spans", None), "r", row.number)
                yield row.number, (opening[:-1].removesuffix("/") + ">", cells)

    def _rows_worth_reading(self, replaced: Sequence[Area]) -> Iterator[tuple[Span, list[Area]]]:
        """Each with the areas on it. One search passes over rows that hold only replaced cells."""
        sweep = RowSweep(replaced)
        rows, row_start = self.rows(), f'<{self.prefix}row r="'
        while row := next(rows, None):
            on_row = [replaced[at] for at in sweep.positions_on(row.number)]
            yield row, on_row
            areas = [area for area in on_row if row.number < area.bottom]
            last = min((area.bottom for area in areas), default=0)
            if last - row.number < _FEWEST_SKIPPED:
                continue
            columns = tuple((area.left, area.right) for area in areas)
            found = _anything_else(self.prefix, columns)(self.xml, row.end, self.end)
            limit = found.start() + len(row_start) if found else self.end
            # The last of these rows or, before that, the one with something else in it.
            start = self.xml.find(f'{row_start}{last}"', row.end, limit)
            start = self.xml.rfind(row_start, row.end, limit) if start < 0 else start
            if start > row.end and next(self._spans("row", start, self.end)).number <= last:
                rows = self._spans("row", start, self.end)

    def _addressed(self, row: Span, cell: Span) -> str:
        """A cell may leave its address to be counted from its neighbours, which change."""
        opening = with_attribute(self.opening(cell), "r", cell_name(row.number, cell.number))
        return opening + self.xml[cell.content_start : cell.end]

    def _cells_beyond(self, row: Span, areas: Sequence[Area]) -> Iterator[Span]:
        """Those in none of the areas' columns. One search spares reading most rows cell by cell."""
        search = _cell_beside(self.prefix, tuple((area.left, area.right) for area in areas))
        position, limit = row.content_start, row.content_end
        while found := search(self.xml, position, limit):
            cell = self.cell_around(row, found.end())
            if not any(area.left <= cell.number <= area.right for area in areas):
                yield cell
            position = cell.end

    def _spans(self, tag: str, position: int, limit: int) -> Iterator[Span]:
        xml, search, closing = self.xml, self._openings[tag].search, f"</{self.prefix}{tag}"
        number = 0
        while opening := search(xml, position, limit):
            content_end = position = opening.end()
            if xml[position - 2] != "/":
                content_end = xml.index(closing, position, limit)
                position = xml.index(">", content_end) + 1
            if address := _ADDRESS.search(opening[0]):
                number = column_number(address[1]) if tag == "c" else int(address[2])
            else:
                number += 1
            yield Span(number, opening.start(), opening.end(), content_end, position)


@cache
def _cell_beside(prefix: str, columns: _Columns) -> _Search:
    """A search for any cell that is not plainly in these runs of columns."""
    return re.compile(f"<{re.escape(prefix)}{_other_cell(columns)}").search


@cache
def _anything_else(prefix: str, columns: _Columns) -> _Search:
    """The same, or for a row with a setting or without its number first."""
    other_row = rf'row(?:(?! r=")|(?=[^>]*?{_SETTING.pattern}))'
    return re.compile(f"<{re.escape(prefix)}(?:{_other_cell(columns)}|{other_row})").search


def _other_cell(columns: _Columns) -> str:
    listed = (at for left, right in columns for at in range(left, min(right, _MOST_LISTED) + 1))
    return rf'c(?! r="(?:{"|".join(map(column_letters, listed))})[0-9])(?=[\s/>])'


def _restyled(styles: Mapping[Position, int], start: re.Match[str]) -> str:
    style = styles.get((int(start[2]), column_number(start[1])))
    return start[0] if style is None else f'c r="{start[1]}{start[2]}" s="{style}"'
