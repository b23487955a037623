"""The names that the audit's formulas use."""

from anchored.reports.audit.pages.about import AS_OF_ROW
from anchored.reports.audit.pages.checks import check_names
from anchored.reports.audit.shape import (
    ABOUT,
    COEFFICIENTS,
    FIRST_SET_COLUMN,
    HISTORY,
    Shape,
    range_name,
)
from anchored.xlsx.addresses import column_letters


def audit_names(shape: Shape) -> dict[str, str]:
    names = {"as_of": f"{ABOUT}!$B${AS_OF_ROW}", **check_names(shape)}
    left = column_letters(FIRST_SET_COLUMN)
    right = column_letters(FIRST_SET_COLUMN + len(shape.set_numbers) - 1)
    for name, top in shape.format.row_of.items():
        bottom = shape.last_metric_row if name == "covered_metrics" else top
        if name != "sha256":  # Excel would read that name as a cell's address.
            names[name] = f"{COEFFICIENTS}!${left}${top}:${right}${bottom}"
    for sheet, declared in shape.sheets.items():
        # Whole columns outlast any sort or deletion. On the other sheets, the first cell is line 1.
        # History's names take in an empty row, for the lines that have no report.
        bottom = shape.reports + 2 if sheet == HISTORY else max(shape.rows, 1) + 1
        first, last = ("", "") if declared.sortable else ("$2", f"${bottom}")
        for at, column in enumerate(shape.columns(sheet), 1):
            letters = column_letters(at)
            names[range_name(sheet, column)] = f"{sheet}!${letters}{first}:${letters}{last}"
    return names
