"""Everything in a workbook that has a formula, kept right when some cells are rewritten."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TypeAlias

from anchored.base import progress
from anchored.xlsx.addresses import Area, cell_name
from anchored.xlsx.edit.charts import chart_series
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.edit.pivots import Pivot, pivots_of
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.formulas.dependents import Reader, reached_readers, sheets_within_reach
from anchored.xlsx.formulas.formula_cells import FormulaCell, SheetFormulas
from anchored.xlsx.formulas.sites import Site, Written, sites_outside_cells
from anchored.xlsx.read.book import Book, Sheet
from anchored.xlsx.read.gists import gist

# A sheet's name, and an area on it.
Place: TypeAlias = tuple[str, Area]


class Linkage:
    def __init__(self, editor: Editor, book: Book) -> None:
        self._editor, self._book = editor, book
        # The sheets that have been opened. Most never are.
        self._sheets: dict[Sheet, SheetFormulas] = {}

    @cached_property
    def pivots(self) -> list[Pivot]:
        return list(pivots_of(self._book))

    def formulas_on(self, sheet: Sheet) -> list[FormulaCell]:
        with self._reading(sheet):
            if sheet not in self._sheets and sheet.kind == "worksheet":
                self._sheets[sheet] = SheetFormulas(self._editor.text(sheet.part))
            return self._sheets[sheet].cells if sheet in self._sheets else []

    def depends_on(self, place: Place, functions: Collection[str]) -> bool:
        """Whether a cell of `place` depends on one of these functions, named in lower case."""
        cells = self._cells_within_reach(functions)
        reached = reached_readers(self._book, _readers(cells), functions=functions)
        return any(_lies_in(*cells[number], [place]) for number in reached)

    def forget_stale(self, rewritten: Sequence[Place], spared: Sequence[Place]) -> bool:
        """Remove each saved result that depends on the rewritten cells, but for those `spared`.

        True if any cell depends on them.
        """
        nearby = self._cells_within_reach(sheet for sheet, _ in rewritten)
        cells = [each for each in nearby if not _lies_in(*each, rewritten)]
        if cells:
            progress.report(f"Tracing {len(cells):,} formulas")
        series = list(chart_series(self._editor))
        readers = _readers(cells)
        readers += [Reader(each.source, each.sheet.lower(), each.area) for each in self.pivots]
        readers += [Reader(each.formula.text) for each in series]
        reached = reached_readers(self._book, readers, rewritten) if readers else set()

        stale: dict[Sheet, list[FormulaCell]] = {}
        for number in reached:
            if number >= len(cells) + len(self.pivots):
                series[number - len(cells) - len(self.pivots)].forget_values()
            elif number >= len(cells):
                self.pivots[number - len(cells)].refresh_on_load(self._editor)
            elif not _lies_in(*cells[number], spared):
                stale.setdefault(cells[number][0], []).append(cells[number][1])
        for sheet, stale_cells in stale.items():
            with self._reading(sheet):
                self._sheets[sheet].forget_results(stale_cells)
        return any(number < len(cells) for number in reached)

    def sites(self, sheets: Collection[str], mentions: Callable[[str], bool]) -> Iterator[Site]:
        """Every formula on these sheets, named in lower case, and any that `mentions` them."""
        for sheet, cell in self._cells_within_reach(sheets):
            name, formulas = sheet.name.lower(), self._sheets[sheet]
            if (name in sheets or mentions(cell.written)) and cell.kind != "dataTable":
                top, left, bottom, _ = cell.area
                is_fixed = bottom > top and not formulas.can_spill(cell)
                where, height = f"{sheet.name}!{cell_name(top, left)}", bottom - top + 1
                written = Written(where, cell.text, name, (top, left), False, height * is_fixed)
                yield written, partial(formulas.reword, cell)
        for sheet, formulas in self._sheets.items():
            for text, is_sparkline, reword in formulas.rules():
                if (name := sheet.name.lower()) in sheets or mentions(text):
                    where = f"a {'sparkline' if is_sparkline else 'rule'} on {sheet.name}"
                    yield Written(where, text, name, is_filled=not is_sparkline), reword
        for written, reword in sites_outside_cells(self._editor, self._book, self.pivots):
            if written.sheet in sheets or mentions(written.text):
                yield written, reword

    def loosen(self, sheet: Sheet, areas: Sequence[Area]) -> bool:
        """Ready any formulas in these areas to be moved: unshared, and with no saved result."""
        cells = [c for c in self.formulas_on(sheet) if any(map(c.area.overlaps, areas))]
        if cells:
            self._sheets[sheet].unshare(cells)
            self._sheets[sheet].forget_results(cells)
        return bool(cells)

    def worksheet(self, sheet: Sheet) -> Worksheet:
        """The sheet with the edits to its formulas so far."""
        formulas = self._sheets.get(sheet)
        xml = (formulas.edited() or formulas.xml) if formulas else None
        return Worksheet(self._editor, sheet.part, xml)

    def save_sheets(self, but_for: Collection[str]) -> None:
        """Hand each edited sheet to the editor, but for those named here in lower case."""
        for sheet, formulas in self._sheets.items():
            if sheet.name.lower() not in but_for and (xml := formulas.edited()) is not None:
                self._editor.replace(sheet.part, xml.encode())

    @cached_property
    def _gists(self) -> dict[str, set[str]]:
        sheets = (sheet for sheet in self._book.sheets if sheet.kind == "worksheet")
        found = {sheet.name.lower(): {*self._book.gists(sheet)} for sheet in sheets}
        for pivot in self.pivots:
            found.setdefault(pivot.sheet.lower(), set()).add(gist(pivot.source))
        return {name: gists for name, gists in found.items() if gists}

    def _cells_within_reach(self, words: Iterable[str]) -> list[tuple[Sheet, FormulaCell]]:
        names = sheets_within_reach(self._book, self._gists, words)
        sheets = [sheet for sheet in self._book.sheets if sheet.name.lower() in names]
        return [(sheet, cell) for sheet in sheets for cell in self.formulas_on(sheet)]

    @contextmanager
    def _reading(self, sheet: Sheet) -> Iterator[None]:
        try:
            yield
        except (ValueError, OverflowError) as error:
            fault = f"cannot be read as a sheet ({error})"
            raise self._book.package.damaged(sheet.part, fault) from error


def _readers(cells: Iterable[tuple[Sheet, FormulaCell]]) -> list[Reader]:
    return [
        Reader(cell.written, sheet.name.lower(), cell.area, cell.shift) for sheet, cell in cells
    ]


def _lies_in(sheet: Sheet, cell: FormulaCell, places: Iterable[Place]) -> bool:
    return any(name == sheet.name and area.overlaps(cell.area) for name, area in places)
