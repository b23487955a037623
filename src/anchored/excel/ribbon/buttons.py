"""The ribbon's buttons. One entry in `BUTTONS` makes a button, its macro and its action."""

import platform
from collections.abc import Callable
from typing import NamedTuple

from anchored import __version__
from anchored.excel.automation import xlwings
from anchored.excel.log import log_path
from anchored.excel.ribbon import earnings_week
from anchored.excel.ribbon.click import Click
from anchored.excel.ribbon.inputs import read_inputs
from anchored.excel.ribbon.refresh import refresh
from anchored.publish import publish_with
from anchored.refresh.receipt import as_of_text
from anchored.rule.sets.catalog import entries


class Button(NamedTuple):
    action: str  # What `AnchoredStart` takes.
    macro: str
    group: str
    label: str
    image: str  # The idMso of one of Office's own icons.
    tip: str
    run: Callable[[Click], str]  # Gives the text of the message box.


def _refresh(click: Click) -> str:
    book = click.workbook()
    publication = publish_with(*read_inputs(book))
    changes = refresh(book, publication)
    click.catch_up()
    return (
        f"Refreshed as of {as_of_text(publication.as_of)}.\n\n"
        f"{publication.summary.in_full}\n\nChanges: {changes}."
    )


def _export(click: Click) -> str:
    from anchored.reports.audit.export import write_audit

    book = click.workbook()
    publication = publish_with(*read_inputs(book))
    target = click.new_path(f"audit {publication.as_of:%Y-%m-%d}", beside=book)
    digest = write_audit(publication, target).digest
    return f"{click.show(target)}\n\n{publication.summary.in_full}\n\nIts digest is {digest}"


def _backtest(click: Click) -> str:
    from anchored.research.backtest import backtest

    book = click.workbook()
    panel, settings = read_inputs(book)
    result = backtest(panel, settings.params)
    target = click.new_path("backtest", beside=book)
    result.save(target)
    return "\n\n".join([click.show(target), *result.summary])


def _new_workbook(click: Click) -> str:
    from anchored.reports.template import write_template

    target = click.new_path("Anchored workbook")
    write_template(target)
    return (
        f"{click.show(target)}\n\n"
        "Paste your data into its Panel sheet, then click Refresh publication."
    )


def _about(click: Click) -> str:
    sets = (f"{entry.version} ({entry.place})" for entry in entries())
    return (
        f"Anchored {__version__}\nPython {platform.python_version()}, "
        f"xlwings {xlwings.__version__}, Excel {click.app.version}\n\n"
        f"Log: {log_path()}\n\nCoefficient sets: {', '.join(sets)}"
    )


BUTTONS = (
    Button(
        action="record",
        macro="AnchoredRecord",
        group="Earnings week",
        label="Record",
        image="FileSave",
        tip="Add today's consensus, forecasts and actuals to your ledger, and publish from it.",
        run=earnings_week.record_today,
    ),
    Button(
        action="preview",
        macro="AnchoredPreview",
        group="Earnings week",
        label="Preview",
        image="FilePrintPreview",
        tip="Write the list of coming reports, with a page on each company.",
        run=earnings_week.preview_reports,
    ),
    Button(
        action="review",
        macro="AnchoredReview",
        group="Earnings week",
        label="Review",
        image="ReviewAcceptChange",
        tip="Score what your ledger published before each company reported.",
        run=earnings_week.review_reports,
    ),
    Button(
        action="refresh",
        macro="AnchoredRefresh",
        group="Publish",
        label="Refresh publication",
        image="RefreshAll",
        tip="Fill the Publication and Changes sheets from this workbook's data and settings.",
        run=_refresh,
    ),
    Button(
        action="export",
        macro="AnchoredExport",
        group="Publish",
        label="Export audit",
        image="ExportExcel",
        tip="Write a workbook that shows how each number was reached, and that needs no add-in.",
        run=_export,
    ),
    Button(
        action="backtest",
        macro="AnchoredBacktest",
        group="Research",
        label="Backtest",
        image="ChartInsert",
        tip="Score the chosen sets against consensus, on the actuals in this workbook.",
        run=_backtest,
    ),
    Button(
        action="new",
        macro="AnchoredNewWorkbook",
        group="Start",
        label="New workbook",
        image="FileNew",
        tip="Open an empty template.",
        run=_new_workbook,
    ),
    Button(
        action="about",
        macro="AnchoredAbout",
        group="Start",
        label="About",
        image="Info",
        tip="Show the versions in use, the known coefficient sets and the path of the log.",
        run=_about,
    ),
)
