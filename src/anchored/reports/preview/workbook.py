"""The preview as a workbook, from Python, the command and Excel alike."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchored.base import progress
from anchored.base.files import user_path
from anchored.base.wording import counted
from anchored.panel.known.as_of import When
from anchored.panel.read import PanelSource, read_panel
from anchored.panel.settings.files import settings_for
from anchored.panel.settings.named_cells import Settings
from anchored.reports.preview.coming import Preview, check_days, preview_with
from anchored.reports.preview.company_page import company_page
from anchored.reports.preview.list_page import LIST_SHEET, list_page
from anchored.reports.words import as_of_title
from anchored.rule.sets.catalog import SetNames
from anchored.saving.guard import check_target
from anchored.sheets.pages import SUFFIXES, save_pages
from anchored.sheets.sheet_names import sheet_names

if TYPE_CHECKING:
    import pandas as pd

# Excel is slow to open more. The list still has every company.
MAX_COMPANY_PAGES = 500


def preview(
    panel: PanelSource,
    as_of: When | None = None,
    params: SetNames = None,
    *,
    days: int | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> "pd.DataFrame":
    """List the coming reports by date, with the model that is furthest from the Street first.

    `days` keeps those that are due within so many days. `out` names a workbook to write, with the
    list and a page for each company. The other arguments are those of `publish_anchored`. What was
    left out is told in the result's `attrs["summary"]`.
    """
    from anchored.panel.sources.frames import to_frame

    check_days(days)
    target = None if out is None else user_path(out)
    if target is not None:
        check_target(target, [], suffixes=SUFFIXES, overwrite=overwrite)
    settings = settings_for(panel, Settings(as_of, params, fields=()))
    found = preview_with(read_panel(panel, **reading), settings, days)
    if target is not None:
        write_preview(found, target, overwrite=overwrite)
    frame = to_frame(found.table())
    frame.attrs["summary"] = found.summary
    return frame


def write_preview(found: Preview, out: Path, *, overwrite: bool = False, notice: str = "") -> None:
    """`notice` stands under the title of every page."""
    with_page = {report.subject for report in found.boldest_first[:MAX_COMPANY_PAGES]}
    reports = [report for report in found.reports if report.subject in with_page]
    sheet_of = sheet_names([report.subject for report in reports], taken=[LIST_SHEET])
    as_of = as_of_title(found.publication.as_of)
    progress.report(f"Writing {counted(len(reports) + 1, 'sheet')} to {out}")
    pages = [
        list_page(found, sheet_of, notice),
        *(company_page(sheet_of[each.subject], each, as_of, notice) for each in reports),
    ]
    save_pages(out, f"Earnings preview, {as_of}", pages, overwrite=overwrite, inputs=found.inputs)
