"""The rules of the xlsx format that Excel enforces and Microsoft's validator does not (ECMA-376).

This shares no code with the writer. `check(path)` fails with every fault that it finds. With
VALIDATE_EVERY_WORKBOOK set, as in .ci/run, it asks the validator too.
"""

import io
import math
import os
import posixpath
import re
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries, rows_from_range

from tests.support import validator

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPREADSHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"
COUNTED = {"numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs"}
COUNTED |= {"tableParts", "tableColumns", "mergeCells", "dataValidations"}
# Where the tests' own workbooks are invalid already: openpyxl's fonts, and bare sketches.
_STAND_INS = re.compile(r"/x:font\[|^/xl/pivot|^/xl/tables/tableSingleCells")


def check(book):
    found = faults(book)
    if os.environ.get("VALIDATE_EVERY_WORKBOOK"):
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "book.xlsx")).write_bytes(_content(book))
            found += [each for each in validator.errors(copy) if not _STAND_INS.search(each)]
    assert not found, "\n".join(found[:20])


def faults(book):
    """`book` is a path, or a file's bytes."""
    return list(_Package(book).faults())


def parts(book):
    """The unpacked content of each part, by name."""
    with _opened(book) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _opened(book):
    return zipfile.ZipFile(io.BytesIO(_content(book)))


def _content(book):
    return book if isinstance(book, bytes) else Path(book).read_bytes()


def _all(element, path):
    return element.findall(path, {None: MAIN})


def _repeated(values):
    return [value for value, times in Counter(values).items() if times > 1]


def _text(item):
    raw = "".join(each.text or "" for each in _all(item, "t") + _all(item, "r/t"))
    return _plain(raw)


def _plain(text):
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)


def _overlap(one, other):
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


class _Package:
    def __init__(self, book):
        with _opened(book) as archive:
            self.names = [name for name in archive.namelist() if not name.endswith("/")]
        self.parts = parts(book)
        self.xml = {
            name: etree.fromstring(self.parts[name])
            for name in self.names
            if name.endswith((".xml", ".rels"))
        }
        (self.main,) = self.related("", "officeDocument")
        styles = self.related(self.main, "styles")
        self.styles = self.xml[styles[0]] if styles else etree.Element("none")
        strings = self.related(self.main, "sharedStrings")
        self.strings = [_text(item) for part in strings for item in self.xml[part]]

    def links(self, owner):
        folder, name = posixpath.split(owner)
        for link in self.xml.get(posixpath.join(folder, "_rels", f"{name}.rels"), []):
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target"))))
            is_inside = link.get("TargetMode") != "External" and link.get("Target")[:1] != "#"
            kind = link.get("Type").rpartition("/")[2]
            yield link.get("Id"), kind, target[1:] if is_inside else None

    def related(self, owner, kind):
        return [target for _, each, target in self.links(owner) if each == kind]

    def faults(self):
        yield from (f"{name} is in the zip twice" for name in _repeated(map(str.lower, self.names)))
        yield from self.content_types()
        for part in ["", *self.names]:
            yield from (f"{part}: {fault}" for fault in self.relationships(part))
        for part, root in self.xml.items():
            yield from (f"{part}: {fault}" for fault in self.counts(root))
        yield from self.workbook()
        yield from self.style_indices()
        for part in self.related(self.main, "worksheet"):
            yield from (f"{part}: {fault}" for fault in self.sheet(part))

    def content_types(self):
        listing = self.xml["[Content_Types].xml"]
        defaults = {each.get("Extension").lower() for each in listing.iterfind("{*}Default")}
        overrides = listing.findall("{*}Override")
        declared = {each.get("PartName")[1:]: each.get("ContentType") for each in overrides}
        if len(declared) < len(overrides):
            yield "a part has two content types"
        yield from (f"{part} has a type but is missing" for part in declared - self.parts.keys())
        for part in self.names:
            if part not in declared and part.rpartition(".")[2].lower() not in defaults:
                yield f"{part} has no content type"

    def relationships(self, part):
        if part in self.xml:
            ids = [link_id for link_id, _, _ in self.links(part)]
            used = self.xml[part].xpath("//@r:id", namespaces={"r": LINKS})
            yield from (f"has no link {link_id}" for link_id in set(used) - {"", *ids})

    def counts(self, root):
        for element in root.iter(f"{{{MAIN}}}*"):
            tag = etree.QName(element).localname
            size = len(element.findall("*"))
            if tag in COUNTED and int(element.get("count", size)) != size:
                yield f"{tag} has a wrong count"

    def workbook(self):
        root = self.xml[self.main]
        sheets = _all(root, "sheets/sheet")
        names = [
            (each.get("name").lower(), each.get("localSheetId"))
            for each in _all(root, ".//definedName")
        ]
        yield from (f"{name} has no sheet" for name, at in names if at and int(at) >= len(sheets))
        tables = [each for each in self.xml.values() if each.tag == f"{{{MAIN}}}table"]
        names += [(table.get("displayName").lower(), None) for table in tables]
        yield from (f"{name} is defined twice" for name, _ in _repeated(names))
        yield from (f"two tables have id {each}" for each in _repeated(t.get("id") for t in tables))
        yield from self.calculation_chain(sheets)

    def calculation_chain(self, sheets):
        targets = {link_id: target for link_id, _, target in self.links(self.main)}
        formulas = {}
        for part in self.related(self.main, "calcChain"):
            for sheet in sheets:
                root = self.xml.get(targets.get(sheet.get(f"{{{LINKS}}}id")), self.xml[part])
                cells = _all(root, "sheetData/row/c[f]")
                formulas[sheet.get("sheetId")] = {cell.get("r") for cell in cells}
                for formula in _all(root, "sheetData/row/c/f[@t='array']"):
                    formulas[sheet.get("sheetId")].update(*rows_from_range(formula.get("ref")))
            sheet_id = None
            for entry in self.xml[part]:
                sheet_id = entry.get("i", sheet_id)
                if entry.get("r") not in formulas.get(sheet_id, ()):
                    yield f"calcChain lists {entry.get('r')} of sheet {sheet_id}, with no formula"

    def style_indices(self):
        formats = [each.get("numFmtId") for each in _all(self.styles, "numFmts/numFmt")]
        yield from (f"two number formats are {each}" for each in _repeated(formats))
        lists = {
            "fontId": "fonts",
            "fillId": "fills",
            "borderId": "borders",
            "xfId": "cellStyleXfs",
        }
        sizes = {name: len(_all(self.styles, f"{tag}/*")) for name, tag in lists.items()}
        for style in _all(self.styles, "cellXfs/xf"):
            for attribute, size in sizes.items():
                if int(style.get(attribute, -1)) >= size:
                    yield f"a style's {attribute} is past its list"
            if int(style.get("numFmtId", 0)) >= 164 and style.get("numFmtId") not in formats:
                yield "a style's number format is missing"

    def sheet(self, part):
        root = self.xml[part]
        rows = [int(row.get("r")) for row in _all(root, "sheetData/row[@r]")]
        if rows != sorted(set(rows)) or (rows and rows[-1] > 1_048_576):
            yield "rows are out of order"
        cells = {coordinate_to_tuple(c.get("r")): c for c in _all(root, "sheetData/row/c[@r]")}
        if list(cells) != sorted(cells) or len(cells) < len(_all(root, "sheetData/row/c[@r]")):
            yield "cells are out of order"
        for (row, _), cell in cells.items():
            if int(cell.getparent().get("r", row)) != row:
                yield f"{cell.get('r')} is in another row"
            yield from (f"{cell.get('r')} {fault}" for fault in self.cell(cell))
        edges = [int(col.get(end)) for col in _all(root, "cols/col") for end in ("min", "max")]
        if edges != sorted(edges):
            yield "column settings are out of order"
        if any(last >= first for last, first in zip(edges[1::2], edges[2::2], strict=False)):
            yield "column settings overlap"
        highlights = len(_all(self.styles, "dxfs/dxf"))
        if any(int(rule.get("dxfId", -1)) >= highlights for rule in _all(root, ".//cfRule")):
            yield "a conditional format's style is missing"
        yield from self.shared_formulas(root)
        yield from self.tables(part, cells)

    def cell(self, cell):
        kind, value = cell.get("t", "n"), cell.findtext(f"{{{MAIN}}}v")
        if (kind == "inlineStr") != bool(_all(cell, "is")):
            yield "has inline text and another type, or the reverse"
        rules = {
            "n": lambda: math.isfinite(float(value)),
            "s": lambda: int(value) < len(self.strings),
            "e": lambda: value.startswith("#"),
        }
        if value and kind in rules and not rules[kind]():
            yield f"of type {kind} holds {value}"
        if (cell.findtext(f"{{{MAIN}}}f") or "").startswith("="):
            yield "has a formula that is stored with its ="

    def shared_formulas(self, root):
        areas = {}
        for formula in _all(root, "sheetData/row/c[@r]/f[@t='shared']"):
            address, group = formula.getparent().get("r"), formula.get("si")
            if formula.get("ref"):
                if group in areas:
                    yield f"two shared formulas are {group}"
                areas[group] = range_boundaries(formula.get("ref"))
            if group not in areas or not _overlap(areas[group], range_boundaries(address)):
                yield f"{address} shares a formula that does not reach it"

    def tables(self, part, cells):
        root = self.xml[part]
        listed = {each.get(f"{{{LINKS}}}id") for each in _all(root, "tableParts/tablePart")}
        if listed != {link_id for link_id, kind, _ in self.links(part) if kind == "table"}:
            yield "the tables that it lists are not those that it links to"
        taken = [range_boundaries(each.get("ref")) for each in _all(root, "mergeCells/mergeCell")]
        taken += [range_boundaries(each.get("ref")) for each in _all(root, "autoFilter")]
        for target in self.related(part, "table"):
            table = self.xml[target]
            area = range_boundaries(table.get("ref"))
            if any(_overlap(area, other) for other in taken):
                yield f"{target} overlaps a table, a filter or merged cells"
            taken.append(area)
            yield from (f"{target} {fault}" for fault in self.table(table, area, cells))

    def table(self, table, area, cells):
        left, top, right, bottom = area
        columns = _all(table, "tableColumns/tableColumn")
        names = [_plain(column.get("name")) for column in columns]
        if len(names) != right - left + 1:
            yield "is not as wide as its columns"
        if _repeated(map(str.lower, names)) or _repeated(column.get("id") for column in columns):
            yield "has a column twice"
        filtered = (left, top, right, bottom - int(table.get("totalsRowCount", 0)))
        if any(range_boundaries(each.get("ref")) != filtered for each in _all(table, "autoFilter")):
            yield "has a filter on another range"
        if table.get("headerRowCount") != "0":
            if bottom == top:
                yield "has no row under its header"
            headers = [self.shown(cells.get((top, at))) for at in range(left, right + 1)]
            if headers != names:
                yield f"names its columns {names}, but its cells say {headers}"

    def shown(self, cell):
        if cell is not None and cell.get("t") == "s":
            return self.strings[int(cell.findtext(f"{{{MAIN}}}v"))]
        return None if cell is None else "".join(map(_text, _all(cell, "is"))) or None
