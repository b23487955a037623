"""A publication as a formatted workbook of its own."""

from pathlib import Path

from anchored.base import progress
from anchored.publish import Publication
from anchored.refresh.ownership import PUBLICATION
from anchored.refresh.receipt import as_of_text
from anchored.rule.fields import DEFAULT_FIELDS
from anchored.sheets.pages import save_pages
from anchored.sheets.table_page import MAIN_FIELDS, in_reading_order, table_page


def write_publication(publication: Publication, path: Path, *, overwrite: bool = False) -> None:
    """Refuses at once a publication that is longer than a sheet."""
    results = publication.fields
    if set(DEFAULT_FIELDS) <= set(results):
        results = (*MAIN_FIELDS, *(name for name in results if name not in DEFAULT_FIELDS))
    columns, details = in_reading_order(publication.columns, results)
    page = table_page(PUBLICATION.sheet, columns, publication.zoned)
    page.table_name, page.folded = PUBLICATION.name, details
    versions = ", ".join(publication.versions_used) or "no set"
    page.print_heading = f"As of {as_of_text(publication.as_of)}, with {versions}"
    progress.report(f"Writing {len(publication):,} rows to {path}")
    save_pages(path, "Anchored estimates", [page], overwrite=overwrite)
