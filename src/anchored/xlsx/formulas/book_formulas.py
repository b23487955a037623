"""Everything in a workbook that has a formula, kept right when some cells are rewritten."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial

from anchored.base import progress
from anchored.xlsx.addresses import Place
from anchored.xlsx.edit.book_editor import BookEditor
from anchored.xlsx.edit.chart_series import chart_references, forget_values
from anchored.xlsx.edit.pivots import Pivot, pivots_of
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.formulas.dependents import Reader, reached_readers, sheets_within_reach
from anchored.xlsx.formulas.formula_cells import FormulaCell, SheetFormulas
from anchored.xlsx.formulas.sites import Site, Written, of_cell, sites_outside_cells
from anchored.xlsx.read.book import Book, Sheet
from anchored.xlsx.read.gists import gist


class BookFormulas:
    """Its edits go to `editor`. A reader that wants none simply never saves that."""

    def __init__(self, book: Book) -> None:
        self.book, self.editor = book, BookEditor(book)
        # The sheets that have been opened. Most never are.
        self._sheets: dict[Sheet, SheetFormulas] = {}

    @cached_property
    def pivots(self) -> list[Pivot]:
        return list(pivots_of(self.book))

    def on_sheet(self, sheet: Sheet) -> list[FormulaCell]:
        with self.book.package.reading_sheet(sheet.part):
            if sheet not in self._sheets and sheet.kind == "worksheet":
                self._sheets[sheet] = SheetFormulas(self.editor.text(sheet.part))
            return self._sheets[sheet].cells if sheet in self._sheets else []

    def depends_on(self, place: Place, functions: Collection[str]) -> bool:
        """Whether a cell of `place` depends on one of these functions, named in lower case."""
        cells = self._cells_within_reach(functions)
        reached = reached_readers(self.book, _readers(cells), functions=functions)
        return any(_lies_in(*cells[number], [place]) for number in reached)

    def forget_stale(self, rewritten: Sequence[Place], spared: Sequence[Place]) -> bool:
        """Remove each saved result that depends on the rewritten cells, but for those `spared`.

        True if any cell depends on them.
        """
        nearby = self._cells_within_reach(sheet for sheet, _ in rewritten)
        cells = [each for each in nearby if not _lies_in(*each, rewritten)]
        if cells:
            progress.report(f"Tracing {len(cells):,} formulas")
        charts = list(chart_references(self.editor))
        readers = _readers(cells)
        readers += [Reader(each.source, each.sheet.lower(), each.area) for each in self.pivots]
        readers += [Reader(formula) for formula, _ in charts]
        reached = reached_readers(self.book, readers, rewritten) if readers else set()

        for number, pivot in enumerate(self.pivots, len(cells)):
            if number in reached:
                pivot.refresh_on_load(self.editor)
        for number, (_, holder) in enumerate(charts, len(cells) + len(self.pivots)):
            if number in reached:
                forget_values(holder)
        dependents = [cells[number] for number in reached if number < len(cells)]
        stale = defaultdict(list)
        for sheet, cell in dependents:
            if not _lies_in(sheet, cell, spared):
                stale[sheet].append(cell)
        for sheet, stale_cells in stale.items():
            with self.book.package.reading_sheet(sheet.part):
                self._sheets[sheet].forget_results(stale_cells)
        return bool(dependents)

    def sites(self, sheets: Collection[str], mentions: Callable[[str], bool]) -> Iterator[Site]:
        """Every formula on these sheets, named in lower case, and any that `mentions` them."""
        for sheet, cell in self._cells_within_reach(sheets):
            name, formulas = sheet.name.lower(), self._sheets[sheet]
            if (name in sheets or mentions(cell.written)) and cell.kind != "dataTable":
                can_spill = not cell.area.is_one_cell and formulas.can_spill(cell)
                written = of_cell(sheet.name, cell.area, cell.text, can_spill)
                yield written, partial(formulas.reword, cell)
        for sheet, formulas in self._sheets.items():
            for text, row, reword in formulas.rules():
                if (name := sheet.name.lower()) in sheets or mentions(text):
                    where = f"a {'sparkline' if row else 'rule'} on {sheet.name}"
                    yield Written(where, text, name, is_filled=not row, sparkline_row=row), reword
        others = sites_outside_cells(self.editor, self.pivots)
        yield from ((w, reword) for w, reword in others if w.sheet in sheets or mentions(w.text))

    def loosen(self, places: Sequence[Place]) -> bool:
        """Ready any formulas in these places to be moved: unshared, and with no saved result."""
        sheets = dict.fromkeys(filter(None, (self.book.sheet(name) for name, _ in places)))
        found = {s: [c for c in self.on_sheet(s) if _lies_in(s, c, places)] for s in sheets}
        for sheet, cells in found.items():
            if cells:
                self._sheets[sheet].unshare(cells)
                self._sheets[sheet].forget_results(cells)
        return any(found.values())

    def worksheet(self, sheet: Sheet) -> Worksheet:
        """The sheet with the edits to its formulas so far."""
        formulas = self._sheets.get(sheet)
        return Worksheet(self.editor, sheet.part, formulas.edited() if formulas else None)

    def save_sheets(self, but_for: Collection[str]) -> None:
        """Hand each edited sheet to the editor, but for those named here in lower case."""
        for sheet, formulas in self._sheets.items():
            if sheet.name.lower() not in but_for and formulas.has_edits:
                self.editor.replace(sheet.part, formulas.edited().encode())

    @cached_property
    def _gists(self) -> dict[str, set[str]]:
        sheets = (sheet for sheet in self.book.sheets if sheet.kind == "worksheet")
        found = {sheet.name.lower(): {*self.book.gists(sheet)} for sheet in sheets}
        for pivot in self.pivots:
            found.setdefault(pivot.sheet.lower(), set()).add(gist(pivot.source))
        return {name: gists for name, gists in found.items() if gists}

    def _cells_within_reach(self, words: Iterable[str]) -> list[tuple[Sheet, FormulaCell]]:
        names = sheets_within_reach(self.book, self._gists, words)
        sheets = [sheet for sheet in self.book.sheets if sheet.name.lower() in names]
        return [(sheet, cell) for sheet in sheets for cell in self.on_sheet(sheet)]


def _readers(cells: Iterable[tuple[Sheet, FormulaCell]]) -> list[Reader]:
    return [
        Reader(cell.written, sheet.name.lower(), cell.area, cell.shift) for sheet, cell in cells
    ]


def _lies_in(sheet: Sheet, cell: FormulaCell, places: Iterable[Place]) -> bool:
    return any(
        area.overlaps(cell.area) and name.lower() == sheet.name.lower() for name, area in places
    )
