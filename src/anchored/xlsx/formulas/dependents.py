"""Which formulas a change reaches: directly, or through cells, names, tables and pivots.

Where a formula's text cannot settle what it reads, as with OFFSET, it counts as reached.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from anchored.xlsx.addresses import MAX_COLUMNS, MAX_ROWS, WHOLE_SHEET, Area, Place
from anchored.xlsx.formulas.area_index import AreaIndex
from anchored.xlsx.formulas.references import Name, Range, References, references_in
from anchored.xlsx.formulas.tokens import tokens
from anchored.xlsx.read.book import Book, ListTable
from anchored.xlsx.read.gists import gist


class Reader(NamedTuple):
    """Anything that has a formula: a cell, a pivot table, a series of a chart."""

    formula: str
    # The sheet that it is on, in lower case, and the cells that it fills, if any.
    sheet: str | None = None
    fills: Area | None = None
    # How far the formula has been copied from the cell that it was written for.
    shift: tuple[int, int] = (0, 0)


def sheets_within_reach(
    book: Book, gists: Mapping[str, Collection[str]], words: Iterable[str]
) -> set[str]:
    """A first sieve, by a search of the gists of each sheet. It spares reading most sheets.

    `gists` is by lower-case sheet name. `words` name the sheets or functions that change.
    """
    users = [*gists.items(), *((n.name.lower(), [gist(n.formula)]) for n in book.defined_names)]
    users += [(table.name.lower(), [gist(table.sheet.name)]) for table in book.tables]
    reached = {word.lower() for word in words}
    reached |= {name for name, own in users if any(map(_may_read_any_sheet, own))}
    texts, waiting = [(name, "\n".join(own)) for name, own in users], list(reached)
    while waiting:
        # A formula doubles the apostrophe in a sheet's name.
        word = max(gist(waiting.pop()).split("'"), key=len)
        found = {name for name, text in texts if name not in reached and word in text}
        waiting += found
        reached |= found
    return reached & gists.keys()


def _may_read_any_sheet(formula: str) -> bool:
    """Through text, a run of sheets, or a reference to whichever sheet is calculating."""
    sheets = (token["sheet"] for token in tokens(formula)) if "!" in formula else ()
    return "indirect(" in formula or any(each == "" or ":" in (each or "") for each in sheets)


def reached_readers(
    book: Book,
    readers: Sequence[Reader],
    changed: Iterable[Place] = (),
    functions: Collection[str] = (),
) -> set[int]:
    """The positions of the readers that depend on the changed areas, or on these functions."""
    graph = _Graph(book, len(readers))
    names = [Reader(each.formula, graph.scope_of(each.scope)) for each in book.defined_names]
    everyone, waiting = [*readers, *names], []
    for number, reader in enumerate(everyone):
        found = graph.add(number, reader, is_name=number >= len(readers))
        if not found.functions.isdisjoint(functions):
            waiting.append(number)
    waiting += [each for sheet, area in changed for each in graph.areas[sheet.lower()].take(area)]
    reached = set()
    while waiting:
        if (number := waiting.pop()) not in reached:
            reached.add(number)
            waiting += graph.users_of_name.pop(number, [])
            _, sheet, fills, _ = everyone[number]
            waiting += graph.areas[sheet].take(fills) if sheet and fills else []
    return {number for number in reached if number < len(readers)}


class _Graph:
    """Who reads each area and each name. Names are numbered on from `first_name`."""

    def __init__(self, book: Book, first_name: int) -> None:
        self.areas: dict[str, AreaIndex] = defaultdict(AreaIndex)
        self.users_of_name: dict[int, list[int]] = defaultdict(list)
        self._book = book
        self._sheets = [sheet.name.lower() for sheet in book.sheets]
        self._tables = {table.name.lower(): table for table in book.tables}
        self._names = {
            (self.scope_of(each.scope), each.name.lower()): (number, each.formula)
            for number, each in enumerate(book.defined_names, first_name)
        }
        self._parsed = lru_cache(4096)(references_in)
        self._table_area = cache(_table_area)
        self._texts_on = cache(self._read_texts)
        self._targets = cache(self._spelled_targets)

    def scope_of(self, position: int | None) -> str | None:
        return None if position is None or position >= len(self._sheets) else self._sheets[position]

    def add(self, number: int, reader: Reader, is_name: bool) -> References:
        found = self._parsed(reader.formula)
        places = []
        for cells in found.ranges:
            area = _anywhere(cells) if is_name else cells.shifted(*reader.shift).area
            places += [(sheet, area) for sheet in self._sheets_of(cells.sheet or reader.sheet)]
        names = found.names
        if "indirect" in found.functions:
            spelled_places, spelled_names = self._indirect(found, reader.sheet)
            places, names = places + spelled_places, names + spelled_names
        for name in names:
            if defined := self._definition(name, reader.sheet):
                self.users_of_name[defined[0]].append(number)
            elif table := self._tables.get(name.name):
                places.append((table.sheet.name.lower(), self._table_area(table, name.columns)))
            elif not name.name and reader.sheet:
                places.append((reader.sheet, WHOLE_SHEET))
        if found.joins_ends or "offset" in found.functions:
            places += [(sheet, WHOLE_SHEET) for sheet in self._sheets_read(found, reader.sheet)]
        for sheet, area in places:
            self.areas[sheet].add(area, number)
        return found

    def _sheets_of(self, written: str | None) -> list[str]:
        if written is None:
            return self._sheets
        if ":" not in written:
            return [written]
        ends = [self._sheets.index(end) for end in written.split(":") if end in self._sheets]
        return self._sheets[min(ends) : max(ends) + 1] if ends else []

    def _definition(self, name: Name, own_sheet: str | None) -> tuple[int, str] | None:
        local = self._names.get((name.sheet or own_sheet, name.name))
        return local or self._names.get((None, name.name))

    def _sheets_read(self, found: References, own_sheet: str | None) -> set[str]:
        """The sheets that a formula points to, itself or through names."""
        sheets, seen, waiting = set(), set(), [found]
        while waiting:
            found = waiting.pop()
            for cells in found.ranges:
                sheets.update(self._sheets_of(cells.sheet or own_sheet))
            for name in found.names:
                if table := self._tables.get(name.name):
                    sheets.add(table.sheet.name.lower())
                elif (defined := self._definition(name, own_sheet)) and defined not in seen:
                    seen.add(defined)
                    waiting.append(self._parsed(defined[1]))
        return sheets

    def _indirect(
        self, found: References, own_sheet: str | None
    ) -> tuple[list[tuple[str, Area]], list[Name]]:
        """INDIRECT may reach what is spelled in its formula, or in a text on a sheet it reads."""
        targets = set(self._targets(tuple(found.literals)))
        for sheet in self._sheets_read(found, own_sheet):
            targets |= self._texts_on(sheet)
        sheets = targets.intersection(self._sheets)
        if own_sheet and not any("!" in literal for literal in found.literals):
            sheets.add(own_sheet)
        return [(sheet, WHOLE_SHEET) for sheet in sheets], [Name(None, each) for each in targets]

    def _spelled_targets(self, texts: Iterable[str]) -> set[str]:
        """The sheets, tables and names that these texts could begin a reference to."""
        known = {*self._sheets, *self._tables, *(name for _, name in self._names)}
        return known.intersection(map(_beginning, texts))

    def _read_texts(self, name: str) -> set[str]:
        sheet = self._book.sheet(name)
        if sheet is None or sheet.kind != "worksheet":
            return set()
        return self._spelled_targets(self._book.cells(sheet).text.compact().texts)


def _table_area(table: ListTable, columns: tuple[str, ...]) -> Area:
    # One row more, for any totals.
    area = table.area._replace(bottom=min(table.area.bottom + 1, MAX_ROWS))
    numbers = {name.lower(): at for at, name in enumerate(table.column_names, area.left)}
    if not columns or not numbers.keys() >= set(columns):
        return area
    named = [numbers[name] for name in columns]
    return area._replace(left=min(named), right=max(named))


def _anywhere(cells: Range) -> Area:
    """A name's reference without "$" moves with the cell that uses it."""
    area = cells.area
    if not all(corner.is_row_fixed for corner in cells.corners):
        area = area._replace(top=1, bottom=MAX_ROWS)
    if not all(corner.is_column_fixed for corner in cells.corners):
        area = area._replace(left=1, right=MAX_COLUMNS)
    return area


def _beginning(text: str) -> str:
    return text.lower().partition("!")[0].partition("[")[0].strip("='").replace("''", "'")
