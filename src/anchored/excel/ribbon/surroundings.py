"""What the user has put around our tables in an open workbook, as `Rows.bas` reports it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from anchored.excel.ribbon.live import FIELD_MARK, LiveBook
from anchored.panel.settings.named_cells import AS_OF, FIELDS, PARAMS, Cell
from anchored.panel.sources.sheets import PANEL_RANGE
from anchored.refresh.carrying.moves import ON_KEPT, ON_PUBLICATION, OUR_SHEETS
from anchored.refresh.carrying.surroundings import (
    SheetContent,
    Surroundings,
    cells_under,
    holds_any,
    words_for,
)
from anchored.refresh.ownership import PUBLICATION, FoundTable, Slot, our_cells
from anchored.sheets.theme import is_refusal_test
from anchored.xlsx.addresses import Area, Place, Position, parse_area
from anchored.xlsx.formulas.sites import Site, Written, of_cell, of_name

# Excel keeps these right, and they hold no result.
_EXCELS_NAMES = ("print_area", "print_titles", "_filterdatabase")


class LiveSurroundings:
    def __init__(self, book: LiveBook, found: Mapping[Slot, FoundTable]) -> None:
        self._book, self._found = book, found
        self._arrays: list[Place] = []
        defined = [(name, text[1:]) for name, text in book.records("list names")]
        names = {name.rpartition("!")[2].lower(): text for name, text in defined}
        words = words_for(OUR_SHEETS, names)
        self.sites = [*self._cell_formulas(words)]
        self.sites += [s for s in self._other_formulas(defined) if holds_any(s[0].text, words)]

        tables = [(name, Place(on, _areas(at)[0])) for name, on, at in book.records("list tables")]
        self._objects = [place for _, place in tables]
        inputs = (name for name in (AS_OF, PARAMS, FIELDS, PANEL_RANGE) if name.lower() in names)
        self._objects += filter(None, (book.find("name", name) for name in inputs))
        self.around = Surroundings(
            {name: self._content(used) for name in OUR_SHEETS if (used := book.used(name))},
            [written for written, _ in self.sites],
            names,
            {name.lower(): len(area.body.rows) for name, (_, area) in tables if name},
            shifts_columns=True,
        )

    def _rewording(self, step: str, target: object, address: str = "") -> Callable[[str], str]:
        return lambda text: self._book.step(step, str(target), f"{address}={text}")

    def _cell_formulas(self, words: set[str]) -> Iterator[Site]:
        asked = "/".join(OUR_SHEETS), FIELD_MARK.join(words)
        for sheet, address, kind, text in self._book.records("list formulas", *asked):
            (area,) = _areas(address)
            if not area.is_one_cell:
                self._arrays.append(Place(sheet, area))
            written = of_cell(sheet, area, text[1:], can_spill=kind != "fixed")
            yield written, self._rewording("reword cell", sheet, f"{area.first_cell}/")

    def _other_formulas(self, defined: list[tuple[str, str]]) -> Iterator[Site]:
        for number, (name, text) in enumerate(defined, 1):
            if not name.lower().endswith(_EXCELS_NAMES):
                yield of_name(name, text), self._rewording("reword name", number)
        for number, (text,) in enumerate(self._book.records("list series"), 1):
            yield Written("a chart", text[1:]), self._rewording("reword series", number)

    def _content(self, used: Place) -> SheetContent:
        name = used.sheet.lower()
        values = dict(self._values(used))
        # A formula that shows nothing is there all the same.
        values |= {
            w.cell: values.get(w.cell, "") for w, _ in self.sites if w.cell and w.sheet == name
        }
        objects = [area for sheet, area in self._objects if sheet == used.sheet]
        arrays = [area for sheet, area in self._arrays if sheet == used.sheet]
        table = self._found.get(PUBLICATION) if name == ON_PUBLICATION else None
        if table is None and name != ON_KEPT:
            return SheetContent(values, (), objects, arrays)
        marked, merged = set(self._odd_formats(used, table)), set()
        for kind, address, formula in self._book.records("list marks", *used):
            for area in [] if is_refusal_test(formula) else _areas(address):
                marked.update(cells_under(area, kind == "rule", table, used.area))
                if kind == "merge":
                    merged.add(area)
        return SheetContent(values, marked, objects, arrays, sorted(merged))

    def _values(self, used: Place) -> Iterator[tuple[Position, Cell]]:
        """The rows of our tables are read only where they are not ours."""
        ours = our_cells(self._found, used.sheet.lower())
        edges = {edge for area in [used.area, *ours] for edge in (area.top, area.bottom + 1)}
        for first, after in pairwise(sorted(edges)):
            band = used.area._replace(top=first, bottom=after - 1)
            taken = {column for area in ours if first in area.rows for column in area.columns}
            for area in band.in_columns(set(band.columns) - taken):
                for row, cells in enumerate(self._book.read(Place(used.sheet, area)), first):
                    found = zip(area.columns, cells, strict=True)
                    yield from (((row, c), cell) for c, cell in found if cell not in (None, ""))

    def _odd_formats(self, used: Place, table: FoundTable | None) -> Iterator[Position]:
        area = used.area
        if table:
            area = area._replace(top=table.area.top + 1, bottom=table.area.bottom)
        for number, unused, *looks in self._book.records("list formats", used.sheet, area):
            column, counts, usual = int(number), Counter(looks), unused
            if table and column in table.area.columns:
                usual = max(counts, key=lambda look: (counts[look], look == unused))
            yield from ((row, column) for row, look in enumerate(looks, area.top) if look != usual)


def _areas(address: str) -> list[Area]:
    return [area for each in address.replace(";", ",").split(",") if (area := parse_area(each))]
