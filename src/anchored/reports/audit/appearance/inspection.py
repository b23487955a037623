"""All that a reader sees of an audit, against what `export` gave it."""

from anchored.base.wording import counted
from anchored.reports.audit.appearance import additions, restyling, rows_and_columns
from anchored.reports.audit.appearance.chart import changed_drawings
from anchored.reports.audit.appearance.filters import filtered_out
from anchored.reports.audit.appearance.stored_sheet import read_stored_sheet
from anchored.reports.audit.appearance.styles import read_styles
from anchored.reports.audit.checking.differences import Difference, by_area
from anchored.reports.audit.checking.read_back import FoundAudit
from anchored.reports.audit.pages.largest import chart_of
from anchored.reports.audit.shape import LARGEST, SEAL


def inspect_appearance(
    audit: FoundAudit, values_are_intact: bool
) -> tuple[list[Difference], list[str]]:
    """The changes, and what a reader should know though it is no change.

    After an edit to a value, sizes and saved values follow that edit, and are passed over.
    """
    book = audit.book
    styles, texts_in_runs = read_styles(book), additions.shared_texts_in_runs(book)
    changes, remarks = list(additions.changes_to_workbook(book, styles)), []
    for name, page in audit.pages.items():
        sheet = audit.sheets[name]
        stored, found = read_stored_sheet(book, sheet), book.cells(sheet)
        filtered = filtered_out(stored, found) if page.key_columns else None
        if filtered is not None:
            rows = counted(page.area.bottom - 1, "row")
            remarks.append(f"A filter on {name} hides {len(filtered):,} of its {rows}.")

        changes += additions.additions_to_sheet(book, sheet, stored)
        changes += rows_and_columns.hidden_lines(stored, styles, page, filtered or set())
        if values_are_intact:
            changes += rows_and_columns.cut_off_lines(stored, page, audit.values[name])
        added_rows = set(audit.found[name].added_rows if name != SEAL else ())
        restyled = restyling.restyled_cells(found, stored, styles, page)
        changes += by_area(name, (each for each in restyled if each.row not in added_rows))
        changes += by_area(name, additions.texts_in_runs(found, texts_in_runs))
        changes += restyling.changed_highlights(stored, styles, page)
        chart = chart_of(audit.content) if name == LARGEST else None
        changes += changed_drawings(book.package, sheet, chart, values_are_intact)
        del stored  # A long sheet's XML is too large to hold beside the next one's.
    return changes, remarks
