"""Writing a publication as a workbook that can be checked with nothing installed."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from anchored.base import progress
from anchored.base.columns import row_count
from anchored.base.errors import WorkbookError, quoted
from anchored.base.files import user_path
from anchored.panel.known.as_of import When
from anchored.panel.model import paths_of
from anchored.panel.read import PanelSource, read_panel
from anchored.panel.settings.files import settings_for
from anchored.panel.settings.named_cells import Settings
from anchored.publish import Publication, publish_with
from anchored.reports.audit.content import Content
from anchored.reports.audit.evidence import evidence_of
from anchored.reports.audit.formats import FORMATS
from anchored.reports.audit.pages.about import TITLE, about_page
from anchored.reports.audit.pages.account import account_of
from anchored.reports.audit.pages.defined_names import audit_names
from anchored.reports.audit.pages.largest import largest_lines
from anchored.reports.audit.reworking import disagreements, failed_flags
from anchored.reports.audit.seal import digest_of, marks_of, seal_page
from anchored.reports.audit.shape import ABOUT, KEY, LINE, READS, SEAL, Shape
from anchored.reports.audit.sheet_values import SheetValues
from anchored.rule.sets.catalog import SetNames
from anchored.rule.summary import Summary
from anchored.saving.guard import check_target
from anchored.sheets.pages import SUFFIXES, WorkbookName, save_pages
from anchored.xlsx.addresses import Area
from anchored.xlsx.edit.sheet.cell_xml import check_fits

# A ratio to anything smaller could pass the largest number that Excel holds.
_SMALLEST = 1e-200


class ExportedAudit(NamedTuple):
    path: Path
    # For `verify_audit`. Send it by another route than the file.
    digest: str
    summary: Summary

    def __repr__(self) -> str:
        return f"Wrote {self.path}: {self.summary}.\nIts digest is {self.digest}."


def export_audit(
    panel: PanelSource,
    out: str | PathLike[str],
    as_of: When | None = None,
    params: SetNames = None,
    fields: str | Iterable[str] | None = None,
    *,
    exact: bool = False,
    overwrite: bool = False,
    **reading: Any,
) -> ExportedAudit:
    """Write a publication to `out`, as a workbook that a client can check with nothing installed.

    The other arguments are those of `publish_anchored`. Without `overwrite`, only a file that
    Anchored wrote and that nobody has edited is replaced.
    """
    target = user_path(out)
    check_target(target, suffixes=SUFFIXES, overwrite=overwrite)
    settings = settings_for(panel, Settings(as_of, params, fields))
    publication = publish_with(read_panel(panel, **reading), settings)
    return write_audit(publication, target, exact=exact, overwrite=overwrite)


def write_audit(
    publication: Publication, out: Path, *, exact: bool = False, overwrite: bool = False
) -> ExportedAudit:
    check_target(out, paths_of(publication.panel.origins), suffixes=SUFFIXES, overwrite=overwrite)
    _check_size(publication)
    progress.report(f"Writing the audit of {len(publication):,} rows")
    publication = publication.for_sharing(exact)
    content = _content_of(publication)
    _check_that_excel_can_follow(publication, content)

    shape = content.shape
    pages = content.pages()
    values = {name: SheetValues.of_page(page) for name, page in pages.items()}
    pages[SEAL] = seal_page(shape, {name: marks_of(each) for name, each in values.items()})
    digest = digest_of({**values, SEAL: SheetValues.of_page(pages[SEAL])})
    pages[ABOUT] = about_page(content._replace(account=content.account._replace(digest=digest)))
    names = {name: WorkbookName(cells) for name, cells in audit_names(shape).items()}
    save_pages(out, TITLE, list(pages.values()), overwrite=overwrite, names=names)
    return ExportedAudit(out, digest, publication.summary)


def _check_size(publication: Publication) -> None:
    check_fits(Area(1, 1, len(publication) + 1, len(publication.columns) + 1))
    if publication.record is not None:
        reports = int(np.nansum(np.asarray(publication.all_columns["history_count"])))
        check_fits(Area(1, 1, reports + 2, 1))


def _content_of(publication: Publication) -> Content:
    newest, evidence = FORMATS[max(FORMATS)], evidence_of(publication)
    reworked = newest.rework(evidence)
    charted, lines = largest_lines(reworked), evidence.inputs[LINE]
    stated = evidence.inputs | evidence.history
    addresses = [column for name, column in stated.items() if name.endswith("_cell")]
    shape = Shape(
        format=newest,
        rows=len(publication),
        fields=publication.fields,
        set_numbers=tuple(tuple(newest.numbers_of(each).values()) for each in publication.sets),
        metrics=max(len(each.metrics or [""]) for each in publication.sets),
        charted=len(charted),
        zoned=publication.zoned,
        rounded=publication.rounding is not None,
        has_cells=any(column.where(bool).any() for column in addresses),
        has_posterior=bool(evidence.history),
        reports=row_count(evidence.history) if evidence.history else 0,
    )
    return Content(
        shape=shape,
        evidence=evidence,
        reworked=reworked,
        published={**publication.columns, LINE: lines},
        charted_lines=charted,
        rows=dict.fromkeys(shape.sheets, lines + 1),
        account=account_of(publication),
    )


def _check_that_excel_can_follow(publication: Publication, content: Content) -> None:
    """An audit that would fail its own checks is never written."""
    sizes = np.abs([np.asarray(publication.all_columns[name]) for name in READS])
    lost = ((sizes > 0) & (sizes < _SMALLEST)).any(axis=0)
    published = {
        name: SheetValues.of_column(values) for name, values in publication.columns.items()
    }
    for _, rows in (*disagreements(content, published), *failed_flags(content)):
        lost |= rows
    if lost.any():
        key = " ".join(published[name].text[lost.argmax()] for name in KEY).strip()
        raise WorkbookError(
            f"Excel could not redo the row of {quoted(key)}: its result turns on a digit past the "
            f"15 that Excel keeps, or on a value smaller than {_SMALLEST:g}. Round its values."
        )
