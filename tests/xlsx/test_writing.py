"""Cells, styles and parts, read back by openpyxl and held against the format's rules."""

import io
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from anchored.base.columns import Labels
from anchored.base.errors import WorkbookError
from anchored.xlsx.addresses import MAX_ROWS, Area
from anchored.xlsx.edit.book_editor import BookEditor
from anchored.xlsx.edit.sheet.cell_xml import Block, SheetColumn, one_row
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Style, Styles
from anchored.xlsx.edit.table_part import add_table, shape_table
from anchored.xlsx.markup import parse
from anchored.xlsx.package import Package
from anchored.xlsx.read.book import Book
from tests.xlsx import conformance

SHEET = "xl/worksheets/sheet1.xml"


def skeleton(cells=()):
    book = openpyxl.Workbook()
    for address, value in dict(cells).items():
        book.active[address] = value
        book.active[address].font = Font(italic=True)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


EMPTY = skeleton()


def opened(content):
    book = Book(Package(content, "book.xlsx"))
    return book, BookEditor(book)


def saved(editor):
    editor.save(stream := io.BytesIO())
    conformance.check(stream.getvalue())
    return stream.getvalue()


def filled(*columns, content=EMPTY, top=1):
    _, editor = opened(content)
    Worksheet(editor, SHEET).write([Block(top, 1, columns)])
    return saved(editor)


def sheet_of(content, **options):
    return openpyxl.load_workbook(io.BytesIO(content), **options).active


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=20))
def test_every_float_comes_back_exactly(numbers):
    sheet = sheet_of(filled(SheetColumn(np.array(numbers))))
    assert [cell.value for cell in sheet["A"]] == numbers


@given(st.lists(st.text(min_size=1), min_size=1, max_size=10))
def test_every_text_comes_back_exactly(texts):
    book, _ = opened(filled(SheetColumn(Labels.of(texts))))
    assert book.cells(book.sheets[0]).text.tolist() == texts


def test_each_kind_of_column_and_its_blank():
    _, editor = opened(EMPTY)
    dated = Styles(editor).cell(Style("yyyy-mm-dd hh:mm"))
    columns = [
        SheetColumn(Labels.of(["=1+1", ""])),
        SheetColumn(np.array([np.inf, np.nan])),
        SheetColumn(np.array([True, False])),
        SheetColumn(np.array([7, -2])),
        SheetColumn(np.array(["2025-04-15T08:00", "NaT"], "datetime64[us]"), dated),
    ]
    Worksheet(editor, SHEET).write([Block(1, 1, columns)])
    sheet = sheet_of(saved(editor))
    assert list(sheet.values) == [
        ("=1+1", "#NUM!", True, 7, datetime(2025, 4, 15, 8)),
        (None, None, False, -2, None),
    ]
    assert sheet["A1"].data_type == "s"


def test_a_formula_is_shared_down_its_column_with_its_results():
    numbers = np.arange(5000.0)
    content = filled(
        SheetColumn(numbers),
        SheetColumn(np.where(numbers < 1, np.nan, numbers * 2), formula='IF(A2<1,"",A2*2)'),
        SheetColumn(Labels.repeat("x", 5000), formula='"x"'),
        top=2,
    )
    results = sheet_of(content, data_only=True)
    assert [results[at].value for at in ("B2", "B3", "B5001", "C5001")] == [None, 2, 9998, "x"]
    xml = conformance.parts(content)[SHEET].decode()
    assert '<f t="shared" ref="B2:B5001" si="0">IF(A2&lt;1,' in xml
    assert xml.count('<f t="shared" si="1"/>') == 4999


def test_cells_around_a_block_stay_with_their_style():
    content = skeleton({"A1": "title", "B2": "replaced", "C3": "beside", "A9": "below"})
    pair = SheetColumn(np.array([1, 2]))
    sheet = sheet_of(filled(pair, pair, content=content, top=2))
    found = {cell.coordinate: cell.value for row in sheet for cell in row if cell.value}
    assert found == {
        "A1": "title",
        "A2": 1,
        "B2": 1,
        "A3": 2,
        "B3": 2,
        "C3": "beside",
        "A9": "below",
    }
    assert sheet["C3"].font.i


def test_cells_that_have_no_address_keep_their_place():
    _, editor = opened(EMPTY)
    rows = "<row><c><v>1</v></c><c><v>2</v></c></row><row><c r='A2'/><c><v>4</v></c></row>"
    xml = f'<worksheet xmlns="{conformance.MAIN}"><sheetData>{rows}</sheetData></worksheet>'
    Worksheet(editor, SHEET, xml).write([], cleared=[Area(1, 1, 2, 1)])
    assert list(sheet_of(saved(editor)).values) == [(None, 2), (None, 4)]


def test_limits_are_named():
    with pytest.raises(WorkbookError, match="1,048,576 rows"):
        filled(SheetColumn(np.zeros(2)), top=MAX_ROWS)
    with pytest.raises(WorkbookError, match="32,767 characters"):
        filled(SheetColumn(Labels.of(["\U0001f4c8" * 16_384])))


def test_a_style_is_added_once():
    style = Style("0.000%", bold=True, colour="112233", fill="445566", align="right")
    contents, numbers = [EMPTY], []
    for _ in range(2):
        _, editor = opened(contents[-1])
        styles = Styles(editor)
        numbers.append((styles.cell(style), styles.highlight(style)))
        Worksheet(editor, SHEET).write([one_row(1, 1, ["x"], [numbers[-1][0]])])
        contents.append(saved(editor))
    assert numbers == [(1, 0), (1, 0)]
    assert contents[1] == contents[2]
    cell = sheet_of(contents[2])["A1"]
    assert (cell.number_format, cell.font.b, cell.font.name) == ("0.000%", True, "Calibri")
    assert (cell.font.color.rgb, cell.fill.fgColor.rgb) == ("FF112233", "FF445566")


def test_styles_are_made_for_a_workbook_that_has_none():
    book, editor = opened(EMPTY)
    editor.drop(book.part, "xl/styles.xml")
    book, editor = opened(saved(editor))
    assert "xl/styles.xml" not in book.package
    Worksheet(editor, SHEET).write([one_row(1, 1, ["x"], [Styles(editor).cell(Style("0.0"))])])
    assert sheet_of(saved(editor))["A1"].number_format == "0.0"


def test_one_width_is_split_from_a_run_of_columns():
    _, editor = opened(EMPTY)
    sheet = Worksheet(editor, SHEET)
    sheet.add('<cols><col min="1" max="4" width="5" hidden="1"/></cols>')
    sheet.set_widths({2: 20, 6: 7.5})
    assert [sheet.width(column) for column in range(1, 8)] == [5, 20, 5, 5, None, 7.5, None]
    sheet.write([])
    assert sheet_of(saved(editor)).column_dimensions["B"].hidden


def with_a_table():
    _, editor = opened(EMPTY)
    sheet = Worksheet(editor, editor.add_sheet("New"))
    shape_table(add_table(sheet, "Sales"), Area(1, 1, 2, 2), ["a", "b"], "TableStyleLight1")
    sheet.write([one_row(1, 1, ["a", "b"], [0, 0])])
    return saved(editor)


def test_a_new_sheet_and_table_leave_other_parts_as_they_were_packed():
    before, after = Package(EMPTY, "before"), Package(with_a_table(), "after")
    names = [entry.filename for entry in before.entries]
    changed = {name for name in names if before.packed(name) != after.packed(name)}
    assert changed == {"[Content_Types].xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}
    assert openpyxl.load_workbook(io.BytesIO(after.content))["New"].tables["Sales"].ref == "A1:B2"


def test_markup_gives_back_what_it_read():
    xml = "<?xml version='1.0'?>\r\n<x:a xmlns:x='u' b = 'c>'>"
    xml += "<!-- <d> --><x:e>&amp;<![CDATA[<]]></x:e></x:a>"
    document = parse(xml)
    assert str(document) == xml
    root = document.children()[0]
    assert (root.get("b"), root.child("e").text) == ("c>", "&<")
    root.add("<f><g/></f>", ["f", "e"])
    assert "'c>'><x:f><x:g/></x:f><!--" in str(document)


@pytest.mark.parametrize(
    ("part", "old", "new", "fault"),
    [
        ("xl/tables/table1.xml", 'name="b"', 'name="c"', "its cells say"),
        ("xl/tables/table1.xml", '<autoFilter ref="A1:B2"', '<autoFilter ref="A1:B3"', "filter"),
        ("xl/worksheets/sheet2.xml", '<c r="A1"', '<c r="C1"', "cells are out of order"),
        ("xl/worksheets/sheet2.xml", '"rId1"', '"rId2"', "has no link"),
        ("xl/styles.xml", '<fonts count="1"', '<fonts count="2"', "wrong count"),
    ],
)
def test_the_rules_catch_a_fault(part, old, new, fault):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in conformance.parts(with_a_table()).items():
            broken = content.replace(old.encode(), new.encode())
            archive.writestr(name, broken if name == part else content)
    assert any(fault in each for each in conformance.faults(stream.getvalue()))
