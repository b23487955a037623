"""What Record, Preview and Review work on: a desk file, or the workbook's own data and a ledger."""

from pathlib import Path
from typing import NamedTuple

from anchored.base.errors import AnchoredError, WorkbookError
from anchored.excel.named_ledger import LEDGER_SUFFIX, ledger_or_desk
from anchored.excel.ribbon.click import file_stem, folder_for
from anchored.excel.ribbon.inputs import cells_named, panel_grid
from anchored.excel.ribbon.live import LiveBook
from anchored.ledger.publications import ledger_named
from anchored.panel.choices.desk import input_files, is_desk_file
from anchored.panel.settings.named_cells import LEDGER
from anchored.panel.sources.grid import Grid
from anchored.panel.sources.sheets import PANEL_SHEET

USUAL_DESK_FILE = "desk.toml"


class WeekSource(NamedTuple):
    """Either a desk file, or the workbook's own table, the ledger that it names, or both."""

    book: LiveBook
    desk: Path | None = None
    grid: Grid | None = None
    named_ledger: Path | None = None

    def ledger(self) -> Path:
        if self.desk:
            return ledger_named(self.desk)
        book = self.book
        if not (self.named_ledger or book.caller.location):
            raise AnchoredError(
                f"Save {book.name} first. Its ledger takes its name and its folder."
            )
        return self.named_ledger or folder_for(book) / f"{file_stem(book)}{LEDGER_SUFFIX}"

    def recorded_ledger(self) -> Path:
        if not (ledger := self.ledger()).is_file():
            raise AnchoredError(f"There is no ledger at {ledger}. Click Record to start one.")
        return ledger

    def unsaved_inputs(self) -> list[str]:
        """By name alone, since Excel gives an address for a file in a OneDrive folder."""
        if self.desk is None:
            return []
        names = {each.name.lower() for each in input_files(self.desk)}
        opened = (LiveBook(each) for each in self.book.app.books if each.name.lower() in names)
        return [each.name for each in opened if not each.step("is saved")]


def find_source(book: LiveBook) -> WeekSource:
    named = _named(book)
    if named and is_desk_file(named):
        return WeekSource(book, desk=named)
    grid = panel_grid(book)
    if not named and (desk := _desk_nearby(book, must_list_it=grid is not None)):
        return WeekSource(book, desk=desk)
    if not named and grid is None:
        raise WorkbookError(
            f"{book.name} has no sheet {PANEL_SHEET}, and no {USUAL_DESK_FILE} was found near it. "
            "Go to the workbook that holds your data, or put the whole path of your desk file in "
            f"a cell and name that cell {LEDGER}."
        )
    return WeekSource(book, grid=grid, named_ledger=named)


def _named(book: LiveBook) -> Path | None:
    cells = [str(each) for each in cells_named(book, LEDGER) if str(each or "").strip()]
    if len(cells) > 1:
        raise WorkbookError(f"{LEDGER} holds {len(cells):,} values. Point the name at one cell.")
    try:
        return ledger_or_desk(cells[0], book.caller.folder) if cells else None
    except AnchoredError as error:
        raise WorkbookError(f"{LEDGER}: {error}") from error


def _desk_nearby(book: LiveBook, *, must_list_it: bool) -> Path | None:
    if (folder := book.caller.folder) is None:
        return None
    for near in (folder, folder.parent):
        if (near / USUAL_DESK_FILE).is_file():
            desk = ledger_or_desk(USUAL_DESK_FILE, near)
            own = (folder / book.name).resolve()
            if not must_list_it or own in (each.resolve() for each in input_files(desk)):
                return desk
    return None
