"""Record, Preview and Review. Each does what its command does."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from anchored.base.errors import AnchoredError, listed
from anchored.excel.ribbon.click import Click, folder_for
from anchored.excel.ribbon.inputs import settings_of
from anchored.excel.ribbon.sources import WeekSource, find_source
from anchored.ledger.record import record
from anchored.panel.model import Desk
from anchored.panel.read import read_panel
from anchored.panel.settings.named_cells import LEDGER, Settings
from anchored.panel.settings.paths import is_inside, plain_path
from anchored.panel.sources.sheets import PANEL_SHEET

# Beside the desk file or a model, a report could fit a pattern among the desk file's inputs.
REPORTS_FOLDER = "reports"


def record_today(click: Click) -> str:
    book = click.workbook()
    source = find_source(book)
    ledger = source.ledger()
    if source.desk:
        # A record cannot be edited, and would pass yesterday's paste off as today's.
        if unsaved := source.unsaved_inputs():
            raise AnchoredError(
                f"Save {listed(unsaved)}, and click Record again. A desk file reads saved files."
            )
        if not is_inside(ledger, source.desk.parent):
            raise _elsewhere(ledger, source.desk.name, source.desk.parent)
        recorded = record(source.desk)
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
    if source.desk:
        # The desk file chooses the sets, as it does for Record.
        as_of = settings_of(book, Settings(params=(), fields=()))
        panel, settings = read_panel(source.desk), as_of._replace(params=None)
    else:
        settings = settings_of(book, Settings(fields=()))
        if source.grid is None:
            panel = read_panel(source.recorded_ledger())
        else:
            ledger = source.ledger() if source.named_ledger or book.caller.location else None
            panel = replace(read_panel(source.grid), desk=Desk(ledger=ledger))
    found = preview_with(panel, settings)
    paragraphs = [found.summary, *_on_unsaved(source)]
    if found.reports:
        target = _new_path(click, source, f"preview {found.publication.as_of:%Y-%m-%d}")
        write_preview(found, target)
        paragraphs.insert(0, click.show(target))
    return "\n\n".join(paragraphs)


def review_reports(click: Click) -> str:
    from anchored.reports.review.run import review

    source = find_source(click.workbook())
    ledger = source.recorded_ledger()
    found = review(source.desk or ledger) if source.grid is None else review(ledger, source.grid)
    paragraphs = [*found.summary, *found.notes, *_on_unsaved(source)]
    if found.events:
        target = _new_path(click, source, f"review {date.today()}")
        found.save(target)
        paragraphs.insert(0, click.show(target))
    return "\n\n".join(paragraphs)


def _elsewhere(ledger: Path, named_by: str, folder: Path) -> AnchoredError:
    return AnchoredError(
        f"Nothing was recorded in {ledger}. {named_by} may record only in {folder}, so that a "
        "file from a stranger cannot add to your ledger. Move the ledger there, or record from a "
        "desk file that lies beside it."
    )


def _new_path(click: Click, source: WeekSource, title: str) -> Path:
    if desk := source.desk:
        return click.new_path_in(desk.parent / REPORTS_FOLDER, f"{desk.stem} {title}")
    return click.new_path(title, beside=source.book)


def _on_unsaved(source: WeekSource) -> list[str]:
    unsaved = source.unsaved_inputs()
    return [f"Unsaved changes in {listed(unsaved)} were not read."] if unsaved else []
