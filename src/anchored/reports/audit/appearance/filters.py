"""Which hidden rows a filter accounts for. Any other was hidden by hand."""

import operator
from collections.abc import Callable
from xml.etree.ElementTree import Element

from anchored.reports.audit.appearance.elements import child, is_set, number, tag
from anchored.reports.audit.appearance.stored_sheet import StoredSheet
from anchored.xlsx.addresses import parse_area
from anchored.xlsx.read.scan import SheetCells
from anchored.xlsx.read.stored import UNCALCULATED

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}


def filtered_out(stored: StoredSheet, cells: SheetCells) -> set[int] | None:
    """The hidden rows that the sheet's filter may have hidden, or None where no filter is on."""
    autofilter = child(stored.root, "autoFilter")
    area = parse_area(autofilter.get("ref", ""))
    tests = [(each, test) for each in autofilter.iterfind("{*}filterColumn") for test in each]
    if area is None or not tests:
        return None
    body = {row for row in stored.rows if area.top < row <= area.bottom}
    hidden = {row for row in body if is_set(stored.rows[row].get("hidden"))}
    excluded: set[int] = set()
    for filtered, test in tests:
        column = area.left + int(number(filtered.get("colId")))
        in_column = cells.values(area._replace(left=column, right=column))
        values = {row: in_column.get((row, column), "") for row in body}
        # A filter treats equal values alike, unless it goes by colour.
        let_through = set() if tag(test) == "colorFilter" else {values[r] for r in body - hidden}
        let_through.discard(UNCALCULATED)
        let_through |= {each.get("val", "") for each in test.iterfind("{*}filter")}
        let_through |= {""} if is_set(test.get("blank")) else set()
        excluded |= {
            row
            for row in hidden
            if values[row] not in let_through and not _surely_meets(test, values[row])
        }
    return excluded


def _surely_meets(test: Element, value: float | str) -> bool:
    meets = all if is_set(test.get("and")) else any
    results = [_compares(each, value) for each in test.iterfind("{*}customFilter")]
    return bool(results) and meets(results)


def _compares(condition: Element, value: float | str) -> bool:
    comparison, limit = condition.get("operator", "equal"), condition.get("val", "")
    if value == UNCALCULATED:
        return False
    if isinstance(value, str):
        is_plain = not {"*", "?", "~"} & set(limit) and limit.strip() != ""
        is_equal = value.casefold() == limit.casefold()
        return is_plain and comparison == ("equal" if is_equal else "notEqual")
    try:
        return _COMPARISONS[comparison](value, float(limit))
    except (KeyError, ValueError):
        return False
