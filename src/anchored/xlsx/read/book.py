"""A workbook's sheets, names, tables and cell values, for reading."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self
from xml.etree.ElementTree import Element

from anchored.base.errors import WorkbookError, quoted
from anchored.xlsx.addresses import Area, parse_area, unquoted
from anchored.xlsx.markup import is_on
from anchored.xlsx.package import Package
from anchored.xlsx.read.scan import SheetCells, scan_gists, scan_sheet
from anchored.xlsx.text import unescape, unescape_controls

# A file holds only the number of a built-in format. These change what a cell means.
_BUILT_IN_DAYS = (14, 15, 16, 22, *range(27, 32), 36, *range(50, 59))
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "17": "mmm-yy"} | {
    str(number): "yyyy-mm-dd" for number in _BUILT_IN_DAYS
}
_PLAIN_STRING = re.compile(rb'<si><t(?: xml:space="preserve")?>([^<]*)</t></si>')


class Sheet(NamedTuple):
    name: str
    part: str
    # "worksheet", "chartsheet" and so on.
    kind: str
    hidden: bool


class DefinedName(NamedTuple):
    name: str
    formula: str
    # The position of the one sheet on which the name holds, or None for the whole workbook.
    scope: int | None


class ListTable(NamedTuple):
    name: str
    sheet: Sheet
    part: str
    # Its header and data, without a totals row.
    area: Area
    column_names: tuple[str, ...]
    has_header: bool
    has_totals: bool


class Book:
    def __init__(self, package: Package) -> None:
        self.package, self.name = package, package.name
        main = package.related("", "officeDocument")
        if not main or not main[0].endswith(".xml"):
            raise WorkbookError(f"{self.name} is not an xlsx or xlsm workbook. Save it as one.")
        self.part = main[0]
        self._root = package.xml(self.part)
        self.date1904 = self._is_on("workbookPr", "date1904")
        self._scanned: dict[tuple[str, bool], SheetCells] = {}

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(Package.open(path))

    @cached_property
    def sheets(self) -> list[Sheet]:
        links = self.package.relationships(self.part)
        found = []
        for element in self._root.iterfind("{*}sheets/{*}sheet"):
            link_id = next((value for key, value in element.items() if key.endswith("}id")), "")
            kind, part = links.get(link_id, ("module", ""))
            name = unescape_controls(element.get("name", ""))
            found.append(Sheet(name, part, kind, element.get("state", "visible") != "visible"))
        return found

    def sheet(self, name: str) -> Sheet | None:
        return next((each for each in self.sheets if each.name.lower() == name.lower()), None)

    @cached_property
    def defined_names(self) -> list[DefinedName]:
        return [
            DefinedName(
                element.get("name", ""), element.text or "", _number(element, "localSheetId")
            )
            for element in self._root.iterfind("{*}definedNames/{*}definedName")
        ]

    @cached_property
    def tables(self) -> list[ListTable]:
        return [self._read_table(sheet, part) for sheet, part in self.parts_on_sheets("table")]

    def parts_on_sheets(self, kind: str) -> Iterator[tuple[Sheet, str]]:
        """The parts of a kind such as "table", each with its sheet."""
        for sheet in self.sheets:
            for part in self.package.related(sheet.part, kind) if sheet.part else []:
                yield sheet, part

    def defined_name(self, name: str) -> DefinedName | None:
        """The workbook's name or, failing that, the one sheet's that has it."""
        found = [each for each in self.defined_names if each.name.lower() == name.lower()]
        found = [each for each in found if each.scope is None] or found
        if len(found) > 1:
            raise WorkbookError(f"{self.name} defines {name} on several sheets. Keep one.")
        return found[0] if found else None

    def find_range(self, name: str) -> tuple[Sheet, Area] | None:
        """Where a table or a defined name lies, or None where the workbook has no such name."""
        defined = self.defined_name(name)
        table_name = defined.formula.removesuffix("[#All]").removesuffix("[]") if defined else name
        for table in self.tables:
            if table.name.lower() == table_name.lower():
                return table.sheet, table.area
        if defined is None:
            return None
        sheet_name, _, reference = defined.formula.rpartition("!")
        sheet, area = self.sheet(unquoted(sheet_name)), parse_area(reference)
        if sheet is None or area is None:
            raise WorkbookError(
                f"{self.name}: the name {name} refers to {quoted(defined.formula)}. "
                "Point it at one fixed range, in Formulas > Name Manager."
            )
        return sheet, area

    def cells(self, sheet: Sheet, with_blanks: bool = False) -> SheetCells:
        """`with_blanks` keeps the cells that have only a format, as empty texts."""
        if (sheet.part, with_blanks) not in self._scanned:
            cells = scan_sheet(self.package, sheet.part, self.shared_strings, with_blanks)
            if self._is_on("calcPr", "fullCalcOnLoad") and not with_blanks:
                cells = cells.without_placeholder_results()
            self._scanned[sheet.part, with_blanks] = cells
        return self._scanned[sheet.part, with_blanks]

    def gists(self, sheet: Sheet) -> set[str]:
        """Those of the formulas in its cells and its rules."""
        scanned = [cells for (part, _), cells in self._scanned.items() if part == sheet.part]
        return scanned[0].gists if scanned else scan_gists(self.package, sheet.part)

    @cached_property
    def shared_strings(self) -> list[str]:
        parts = self.package.related(self.part, "sharedStrings")
        # Some programs link to this part without writing it.
        if not parts or parts[0] not in self.package:
            return []
        if (plain := _plain_strings(self.package.read(parts[0]))) is not None:
            return plain
        root = self.package.xml(parts[0])
        text, run = (root.tag.removesuffix("sst") + tag for tag in "tr")
        # A phonetic guide has a text too, but is no part of the string.
        return [
            unescape_controls(
                (item.findtext(text) or "")
                + "".join([each.findtext(text) or "" for each in item.findall(run)])
            )
            for item in root
        ]

    @cached_property
    def number_formats(self) -> list[str]:
        """By cell style. Of Excel's built-in formats, only dates and percentages are spelt out."""
        parts = self.package.related(self.part, "styles")
        if not parts:
            return []
        styles = self.package.xml(parts[0])
        codes = _BUILT_IN_FORMATS | {
            each.get("numFmtId", ""): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return [
            codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf")
        ]

    def merged_areas(self, sheet: Sheet) -> list[Area]:
        found = re.findall(rb"""mergeCell\s+ref=["']([A-Z0-9:]+)""", self.cells(sheet).ending)
        return [area for each in found if (area := parse_area(each.decode()))]

    def _read_table(self, sheet: Sheet, part: str) -> ListTable:
        table = self.package.xml(part)
        area = parse_area(table.get("ref", ""))
        if area is None:
            raise self.package.damaged(part, "names no range")
        columns = table.iterfind("{*}tableColumns/{*}tableColumn")
        return ListTable(
            table.get("displayName", ""),
            sheet,
            part,
            area._replace(bottom=area.bottom - (_number(table, "totalsRowCount") or 0)),
            column_names=tuple(each.get("name", "") for each in columns),
            has_header=table.get("headerRowCount") != "0",
            has_totals=table.get("totalsRowCount", "0") != "0",
        )

    def _is_on(self, tag: str, attribute: str) -> bool:
        return any(is_on(each.get(attribute)) for each in self._root.iterfind("{*}" + tag))


def _plain_strings(xml: bytes) -> list[str] | None:
    """Several times as fast as an XML parser. None if any string has formats or a rarer form."""
    found = _PLAIN_STRING.findall(xml)
    # Each has four tags. The others are the declaration and the two of the list.
    if xml.count(b"<") != 4 * len(found) + 3 or not xml.rstrip().endswith(b"</sst>") or not found:
        return None
    try:
        joined = b"<".join(found).decode().replace("\r\n", "\n").replace("\r", "\n")
        texts = joined.split("<")
        return list(map(unescape, texts)) if "&" in joined or "_x" in joined else texts
    except (ValueError, OverflowError):
        return None


def _number(element: Element, attribute: str) -> int | None:
    text = element.get(attribute, "")
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None
