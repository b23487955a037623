"""What can be added to a sheet or set on a workbook to cover a value, or to show a false one."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from anchored.reports.audit.appearance.chart import USUAL_TYPEFACES
from anchored.reports.audit.appearance.elements import child, is_set, number, tag
from anchored.reports.audit.appearance.stored_sheet import StoredSheet
from anchored.reports.audit.appearance.styles import BookStyles, has_other_script, is_plain_run
from anchored.reports.audit.checking.differences import CellDifference, Difference
from anchored.reports.audit.pages.about import TITLE
from anchored.reports.audit.shape import SEAL
from anchored.xlsx.addresses import parse_area
from anchored.xlsx.read.book import Book, Sheet
from anchored.xlsx.read.scan import SheetCells

# The parts of a sheet that show nothing, or that are checked elsewhere. Any other is an addition.
_USUAL = {
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr"),
    *("sheetProtection", "protectedRanges", "autoFilter", "sortState", "phoneticPr"),
    *("conditionalFormatting", "printOptions", "pageMargins", "pageSetup", "headerFooter"),
    *("rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors", "drawing"),
}
_ON_CELLS = {
    "mergeCells": "cells were merged",
    "dataValidations": "a message or a list was added",
    "hyperlinks": "a link was added",
}
_ON_SHEET = {
    "legacyDrawing": "a note or a control was added",
    "legacyDrawingHF": "a picture was added to the header or footer",
    "picture": "a background picture was added",
    "tableParts": "a table was added, which brings its own styles",
    "customSheetViews": "a custom view was added",
    "extLst": "a sparkline, a conditional format or another extension was added",
}
# Excel for Mac notes its page layout view in every sheet that it saves.
_HARMLESS_EXTENSION = {"extLst", "ext", "PLV"}
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f]{6}|[0-9]+|[A-Z])')
_MOST_FROZEN = 12


def additions_to_sheet(book: Book, sheet: Sheet, stored: StoredSheet) -> Iterator[Difference]:
    if sheet.hidden and sheet.name != SEAL:
        yield Difference(sheet.name, "the sheet is hidden")
    notes = [
        Difference(f"{sheet.name}!{each.get('ref')}", "a note was added")
        for kind in ("comments", "threadedComment")
        for part in book.package.related(sheet.part, kind)
        for each in book.package.xml(part).iter()
        if each.get("ref")
    ]
    yield from dict.fromkeys(notes)
    for element in stored.root:
        name = tag(element)
        if name in _ON_CELLS:
            for each in element:
                place = f"{sheet.name}!{each.get('ref') or each.get('sqref')}"
                yield Difference(place, _ON_CELLS[name])
        elif (
            name not in _USUAL
            and not _is_empty(element)
            and not (name == "legacyDrawing" and notes)
        ):
            yield Difference(sheet.name, _ON_SHEET.get(name, "an object was added"))
    problems = {
        "part of a cell's text was given its own font": stored.has_text_in_runs,
        "it holds markup that no spreadsheet writes": stored.has_odd_markup
        or _is_jumbled(book, sheet),
        "its printed header or footer was changed": _has_other_print_text(stored.root),
    }
    yield from (Difference(sheet.name, problem) for problem, found in problems.items() if found)
    for view in stored.root.iterfind("{*}sheetViews/*"):
        yield from (Difference(sheet.name, problem) for problem in _view_problems(view))


def texts_in_runs(cells: SheetCells, texts: set[str]) -> Iterator[CellDifference]:
    codes = [code for code, text in enumerate(cells.text.texts) if text in texts] if texts else []
    for at in np.flatnonzero(np.isin(cells.text.codes, codes) & ~cells.formula).tolist():
        problem = "part of the text was given its own font"
        yield CellDifference(int(cells.row[at]), int(cells.column[at]), problem)


def shared_texts_in_runs(book: Book) -> set[str]:
    """The texts of which a part has its own font, and so can be made invisible."""
    parts = book.package.related(book.part, "sharedStrings")
    items = zip(book.package.xml(parts[0]) if parts else [], book.shared_strings, strict=True)
    return {
        text
        for item, text in items
        for part in item
        if tag(part) in ("r", "rPh")
        and not (tag(part) == "r" and has_other_script(text) and is_plain_run(child(part, "rPr")))
    }


def changes_to_workbook(book: Book, styles: BookStyles) -> Iterator[Difference]:
    package = book.package
    root = package.xml(book.part)
    views = root.findall("{*}bookViews/*")
    part_names = Counter(entry.filename.lower() for entry in package.entries)
    problems = {
        "it was switched to the 1904 date system": book.date1904,
        "macros were added": package.related(book.part, "vbaProject"),
        "an external link was added": package.related(book.part, "externalLink"),
        "a picture was placed in a cell": package.related(book.part, "rdRichValue"),
        "it was set to round each number as it is shown": (
            not is_set(child(root, "calcPr").get("fullPrecision", "1"))
        ),
        "it was set to hide its chart": child(root, "workbookPr").get("showObjects", "all")
        != "all",
        "its window or its sheets' tabs are hidden": any(
            view.get("visibility", "visible") != "visible"
            or not is_set(view.get("showSheetTabs", "1"))
            or view.get("tabRatio") == "0"
            for view in views
        ),
        "its normal style was changed, which every width and empty cell follows": (
            not 10 <= styles.base_size <= 12 or any(each.is_painted for each in styles.cells[:1])
        ),
        "its theme was changed, which the chart's text follows": any(
            _is_odd_theme(package.xml(part)) for part in package.related(book.part, "theme")
        ),
        "a task pane or a ribbon was added": any(
            package.related("", kind) for kind in ("webextensiontaskpanes", "extensibility")
        ),
        "it holds markup that no spreadsheet writes": styles.has_foreign_elements
        or len(root.findall(".//{*}sheet")) > len(book.sheets)
        or len(root.findall(".//{*}definedName")) > len(book.defined_names),
        "it holds two parts of one name": max(part_names.values()) > 1,
    }
    yield from (Difference("Workbook", problem) for problem, found in problems.items() if found)
    for name in book.defined_names:
        if name.name.lower() == "_xlnm.print_area":
            place = name.formula.rpartition("!")[0].strip("'") or "Workbook"
            yield Difference(place, "a print area was set, so a print can leave cells out")


def _is_empty(element: Element) -> bool:
    is_bare = not len(element) and set(element.attrib) <= {"count"}
    return is_bare or {tag(each) for each in element.iter()} == _HARMLESS_EXTENSION


def _is_jumbled(book: Book, sheet: Sheet) -> bool:
    """Programs differ in which they show of two cells with one address."""
    cells = book.cells(sheet)
    return bool((np.diff(cells.row.astype(np.int64) << 16 | cells.column) <= 0).any())


def _has_other_print_text(root: Element) -> bool:
    printed = " ".join(each.text or "" for each in root.iterfind("{*}headerFooter/*"))
    return not set(_PRINT_CODE.sub(" ", printed).split()) <= {*TITLE.split(), "Page", "of"}


def _view_problems(view: Element) -> Iterator[str]:
    if not is_set(view.get("showZeros", "1")):
        yield "its zeros are hidden"
    if is_set(view.get("rightToLeft")):
        yield "it was set to read from right to left"
    pane, corner = child(view, "pane"), parse_area(view.get("topLeftCell", "A1"))
    if pane.get("state", "").startswith("frozen") and corner:
        rows, columns = number(pane.get("ySplit")), number(pane.get("xSplit"))
        is_scrolled = (rows > 0 and corner.top > 1) or (columns > 0 and corner.left > 1)
        if is_scrolled or max(rows, columns) > _MOST_FROZEN:
            yield "its frozen panes keep cells out of reach"


def _is_odd_theme(theme: Element) -> bool:
    def colour(name: str) -> str:
        return "".join(each.get("val", "") for each in theme.iterfind(f".//{{*}}{name}/*")).upper()

    typefaces = [each.get("typeface", "") for each in theme.iterfind(".//{*}minorFont/{*}latin")]
    return (
        colour("dk1") not in ("WINDOWTEXT", "000000")
        or colour("lt1") not in ("WINDOW", "FFFFFF")
        or not re.fullmatch(USUAL_TYPEFACES, "".join(typefaces))
    )
