"""Record, Preview and Review. Each does what its command does."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from anchored.base.errors import AnchoredError, listed
from anchored.excel.named_ledger import LEDGER_SUFFIX
from anchored.excel.ribbon.click import Click, file_stem, folder_for
from anchored.excel.ribbon.inputs import settings_of
from anchored.excel.ribbon.live import LiveBook
from anchored.excel.ribbon.sources import OwnData, find_source, unsaved_inputs
from anchored.ledger.publications import ledger_named
from anchored.ledger.record import record
from anchored.panel.model import Desk
from anchored.panel.read import read_panel
from anchored.panel.settings.cells import LEDGER, Settings
from anchored.panel.settings.paths import is_inside, plain_path
from anchored.panel.sources.sheets import PANEL_SHEET

# Beside the desk file or a model, a report could fit a pattern among the desk file's inputs.
REPORTS_FOLDER = "reports"


def record_today(click: Click) -> str:
    book = click.workbook()
    source = find_source(book)
    ledger = _ledger(book, source)
    if isinstance(source, Path):
        # A record cannot be edited, and would pass yesterday's paste off as today's.
        if unsaved := unsaved_inputs(source, book):
            raise AnchoredError(
                f"Save {listed(unsaved)}, and click Record again. A desk file reads saved files."
            )
        if not is_inside(ledger, source.parent):
            raise _elsewhere(ledger, source.name, source.parent)
        recorded = record(source)
    else:
        if source.grid is None:
            raise AnchoredError(
                f"{book.name} has no sheet {PANEL_SHEET} to record. To record your models, put "
                f"the path of your desk file in {LEDGER}."
            )
        if plain_path(ledger.parent) != plain_path(folder_for(book)):
            raise _elsewhere(ledger, book.name, folder_for(book))
        # The as-of cell is left out, as it would back-date today's paste.
        sets = settings_of(book, Settings(as_of="now", fields=())).params
        recorded = record(source.grid, ledger, params=sets)
    click.app.calculate()  # For ANCHORED_GET.
    return "This is a new ledger. " * (recorded.number == 1) + str(recorded)


def preview_reports(click: Click) -> str:
    from anchored.reports.preview.coming import preview_with
    from anchored.reports.preview.workbook import write_preview

    book = click.workbook()
    source = find_source(book)
    if isinstance(source, Path):
        # The desk file chooses the sets, as it does for Record.
        as_of = settings_of(book, Settings(params=(), fields=()))
        panel, settings = read_panel(source), as_of._replace(params=None)
    else:
        settings = settings_of(book, Settings(fields=()))
        if source.grid is None:
            panel = read_panel(_recorded_ledger(book, source))
        else:
            ledger = _ledger(book, source) if source.ledger or book.caller.location else None
            panel = replace(read_panel(source.grid), desk=Desk(ledger=ledger))
    found = preview_with(panel, settings)
    paragraphs = [found.summary, *_on_unsaved(book, source)]
    if found.reports:
        target = _new_path(click, book, source, f"preview {found.publication.as_of:%Y-%m-%d}")
        write_preview(found, target)
        paragraphs.insert(0, click.show(target))
    return "\n\n".join(paragraphs)


def review_reports(click: Click) -> str:
    from anchored.reports.review.run import review

    book = click.workbook()
    source = find_source(book)
    ledger = _recorded_ledger(book, source)
    if isinstance(source, Path):
        found = review(source)
    else:
        found = review(ledger) if source.grid is None else review(ledger, source.grid)
    paragraphs = [*found.summary, *found.notes, *_on_unsaved(book, source)]
    if found.events:
        target = _new_path(click, book, source, f"review {date.today()}")
        found.save(target)
        paragraphs.insert(0, click.show(target))
    return "\n\n".join(paragraphs)


def _ledger(book: LiveBook, source: Path | OwnData) -> Path:
    if isinstance(source, Path):
        return ledger_named(source)
    if not (source.ledger or book.caller.location):
        raise AnchoredError(f"Save {book.name} first. Its ledger takes its name and its folder.")
    return source.ledger or folder_for(book) / f"{file_stem(book)}{LEDGER_SUFFIX}"


def _recorded_ledger(book: LiveBook, source: Path | OwnData) -> Path:
    if not (ledger := _ledger(book, source)).is_file():
        raise AnchoredError(f"There is no ledger at {ledger}. Click Record to start one.")
    return ledger


def _elsewhere(ledger: Path, named_by: str, folder: Path) -> AnchoredError:
    return AnchoredError(
        f"Nothing was recorded in {ledger}. {named_by} may record only in {folder}, so that a "
        "file from a stranger cannot add to your ledger. Move the ledger there, or record from a "
        "desk file that lies beside it."
    )


def _new_path(click: Click, book: LiveBook, source: Path | OwnData, title: str) -> Path:
    if isinstance(source, Path):
        return click.new_path_in(source.parent / REPORTS_FOLDER, f"{source.stem} {title}")
    return click.new_path(title, beside=book)


def _on_unsaved(book: LiveBook, source: Path | OwnData) -> list[str]:
    unsaved = unsaved_inputs(source, book) if isinstance(source, Path) else []
    return [f"Unsaved changes in {listed(unsaved)} were not read."] if unsaved else []
