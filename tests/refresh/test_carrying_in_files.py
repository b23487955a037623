"""What only a file shows of the user's things following their rows, and LibreOffice's proof."""

import random
import re
from datetime import date, timedelta
from xml.etree import ElementTree

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.worksheet.formula import ArrayFormula

from tests.refresh import books
from tests.refresh.books import MONDAY, TUESDAY, key, row, surprise
from tests.refresh.refreshing import refresh
from tests.refresh.test_carrying import SEASON, Desk
from tests.support import libreoffice
from tests.xlsx import conformance

IDS = " ".join(f'{name}="{{00000000-0000-0000-0000-000000000001}}"' for name in ("id", "personId"))
THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"
X14 = "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"
XM = "http://schemas.microsoft.com/office/excel/2006/main"


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "desk.xlsx", live=None)


def part_of(desk, sheet):
    return f"xl/worksheets/sheet{books.load(desk.path).sheetnames.index(sheet) + 1}.xml"


def rules(sheet):
    found = {str(each.sqref): each.rules[0].formula[0] for each in sheet.conditional_formatting}
    return {area: formula for area, formula in found.items() if "eligible" not in formula}


def test_a_rule_a_merge_and_a_height_of_one_row_go_with_it(desk):
    def add(sheet):
        for area, test in (("H2:I2", "$H2>0"), ("W3", "H3>0"), ("J2:J4", "J2>MAX($H$2:$H$4)")):
            sheet.conditional_formatting.add(area, FormulaRule([test], font=Font(b=True)))
        sheet.merge_cells("X2:Y2")
        sheet.row_dimensions[3].height = 40

    desk.edit(add)
    before = rules(desk.sheet())
    desk.refresh(TUESDAY)
    assert rules(desk.sheet()) == {"H4:I4": "$H4>0", "J2:J5": "J2>MAX($H$2:$H$5)"}
    assert rules(desk.sheet("Kept")) == {"W3": "H3>0"}
    assert str(desk.sheet().merged_cells) == "X4:Y4"
    heights = [desk.sheet(name).row_dimensions[3].height for name in ("Publication", "Kept")]
    assert heights == [None, 40]
    desk.refresh(MONDAY)
    assert (rules(desk.sheet()), desk.sheet().row_dimensions[3].height) == (before, 40)


def test_a_comments_box_and_its_thread_go_with_it(desk):
    def add(sheet):
        sheet["A2"].comment, sheet["A3"].comment = Comment("on BBB", "Zoë"), Comment("on CCC", "Al")

    desk.edit(add)
    desk.put("Settings", A1=45762)
    replies = "".join(
        f'<threadedComment {IDS} ref="A{n}"><text>{n}</text></threadedComment>' for n in "23"
    )
    xml = f'<ThreadedComments xmlns="{THREADS}">{replies}</ThreadedComments>'
    books.add_part(
        desk.path, "xl/threads.xml", "threadedComment", xml, part_of(desk, "Publication")
    )
    refresh(desk.path)
    parts = conformance.parts(desk.path)
    boxes = [re.findall(rb":Row>(\d+)<", xml) for name, xml in parts.items() if ".vml" in name]
    threads = [re.findall(rb'"(A\d)"><text>(\d)', xml) for n, xml in parts.items() if "thread" in n]
    assert (boxes, threads) == ([[b"3"], [b"2"]], [[(b"A4", b"2")], [(b"A3", b"3")]])
    assert desk.sheet("Kept")["A3"].comment.author == "Al"


def test_shared_formulas_are_reworded_one_by_one(desk):
    desk.put("Mine", A1="=1", A2="=1", A3="=1")
    first = '<f t="shared" ref="A1:A3" si="0">SUM(Publication!$H$2:$H$4)*B1</f>'
    for shared in (first, *['<f t="shared" si="0"/>'] * 2):
        books.replace(desk.path, part_of(desk, "Mine"), "<f>1</f>", shared)
    refresh(desk.path, TUESDAY)
    assert [cell.value for cell in desk.sheet("Mine")["A"]] == [
        f"=SUM(Publication!$H$2:$H$5)*B{n}" for n in (1, 2, 3)
    ]


def test_a_filled_array_formula_stays_one(desk):
    desk.put(**{f"W{n}": ArrayFormula(f"W{n}", f"=SUM(H{n}:I{n}*2)") for n in (2, 3, 4)})
    desk.refresh(TUESDAY)
    last = desk.sheet()["W5"].value
    assert (last.ref, last.text) == ("W5", "=SUM(H5:I5*2)")


def test_a_chart_follows_its_row_and_stops_it_if_its_labels_are_a_list_of_yours(desk):
    def chart(sheet, values, labels=None):
        drawn = BarChart()
        drawn.add_data(Reference(sheet, range_string=values), from_rows=labels is None)
        if labels:
            drawn.set_categories(Reference(sheet, range_string=labels))
        sheet.add_chart(drawn, "W9")

    desk.put("Settings", A1=45762)
    plain = desk.path.read_bytes()
    desk.edit(lambda sheet: chart(sheet, "Publication!J2:L2"))
    refresh(desk.path)
    assert b"'Publication'!$J$4:$L$4<" in conformance.parts(desk.path)["xl/charts/chart1.xml"]
    desk.path.write_bytes(plain)
    desk.edit(lambda sheet: chart(sheet, "Publication!H2:H4", "Mine!A1:A3"))
    assert "The formula in a chart pairs the rows" in desk.refusal()


def test_a_sparkline_goes_on_drawing_its_row(desk):
    line = "<x14:sparkline><xm:f>Publication!J2:L2</xm:f><xm:sqref>W2</xm:sqref></x14:sparkline>"
    for tag in ("sparklines", "sparklineGroup", "sparklineGroups"):
        line = f"<x14:{tag}>{line}</x14:{tag}>"
    office = "http://schemas.microsoft.com/office"
    spaces = f'xmlns:x14="{office}/spreadsheetml/2009/9/main" xmlns:xm="{office}/excel/2006/main"'
    extension = f'<extLst><ext uri="{{05C60535-1F16-4fd2-B633-F4F36F0B64E0}}" {spaces}>{line}'
    part = part_of(desk, "Publication")
    books.replace(desk.path, part, "(?=</worksheet>)", f"{extension}</ext></extLst>")
    refresh(desk.path, TUESDAY)
    assert b"!J4:L4</xm:f><xm:sqref>W4<" in conformance.parts(desk.path)[part]


def with_extensions(tmp_path, add, rows=SEASON):
    """Monday's workbook, with what XlsxWriter stores for `add` on its sheet Publication."""
    path = books.make(tmp_path / "book.xlsx", rows, lambda book: book.add_worksheet("Mine"))
    refresh(path, MONDAY)
    donor = books.make(
        tmp_path / "donor.xlsx", [], lambda book: add(book.add_worksheet("Publication"))
    )
    xml = conformance.parts(donor)["xl/worksheets/sheet2.xml"].decode()
    books.replace(path, "xl/worksheets/sheet3.xml", "</worksheet>", xml[xml.index("<extLst>") :])
    return path


def extensions(path, sheet):
    number = books.load(path).sheetnames.index(sheet) + 1
    root = ElementTree.fromstring(conformance.parts(path)[f"xl/worksheets/sheet{number}.xml"])
    return root.findall(f"{{{conformance.MAIN}}}extLst/*/*")


def sparklines(path, sheet):
    """Each group's kind and colour, and its lines by cell."""
    return [
        (
            group.get("type"),
            group.find(f"{{{X14}}}colorSeries").get("rgb"),
            {
                line.findtext(f"{{{XM}}}sqref"): line.findtext(f"{{{XM}}}f")
                for line in group.iter(f"{{{X14}}}sparkline")
            },
        )
        for listing in extensions(path, sheet)
        for group in listing
    ]


def test_a_sparkline_waits_for_its_row_and_rejoins_its_group(tmp_path):
    def add(sheet):
        look = {"type": "column", "series_color": "#112233"}
        ranges = ["Publication!J2:L2", "Publication!J3:L3"]
        sheet.add_sparkline("W2", {"location": ["W2", "W3"], "range": ranges, **look})
        sheet.add_sparkline("X3", {"range": "Mine!A1:F1", "series_color": "#445566"})

    path = with_extensions(tmp_path, add)
    before = sparklines(path, "Publication")
    assert "notes kept for 1 row" in refresh(path, TUESDAY)
    assert sparklines(path, "Publication") == [("column", "FF112233", {"W4": "Publication!J4:L4"})]
    assert sparklines(path, "Kept") == [
        (None, "FF445566", {"X3": "Mine!A1:F1"}),
        ("column", "FF112233", {"W3": "Kept!J3:L3"}),
    ]
    refresh(path, MONDAY)
    assert (sparklines(path, "Publication"), sparklines(path, "Kept")) == (before[::-1], [])


def test_a_sparkline_beside_a_table_of_one_row_stays_with_that_row(tmp_path):
    def add(sheet):
        sheet.add_sparkline("W2", {"range": "Publication!J2:L2", "series_color": "#112233"})

    rows = [*key("BBB", 1.1, 1.0), *key("AAA", 1.2, 1.0, TUESDAY)]
    refresh(path := with_extensions(tmp_path, add, rows), TUESDAY)
    assert sparklines(path, "Publication") == [(None, "FF112233", {"W3": "Publication!J3:L3"})]


def test_rules_of_excels_later_kinds_wait_for_their_row_and_return(desk):
    bold = "<x14:dxf><font><b/></font></x14:dxf>"
    rule = f'<x14:cfRule type="expression" priority="9"><xm:f>Mine!$A$1</xm:f>{bold}</x14:cfRule>'
    choices = "<x14:formula1><xm:f>Mine!$A$1:$A$3</xm:f></x14:formula1>"
    lists = {
        "78C0D931-6437-407d-A8EE-F0AAD7539E65": "<x14:conditionalFormattings>"
        f"<x14:conditionalFormatting>{rule}<xm:sqref>W3</xm:sqref></x14:conditionalFormatting>"
        "</x14:conditionalFormattings>",
        "CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF": '<x14:dataValidations count="1">'
        f'<x14:dataValidation type="list">{choices}<xm:sqref>X2:X3</xm:sqref></x14:dataValidation>'
        "</x14:dataValidations>",
    }
    spaces = f'xmlns:x14="{X14}" xmlns:xm="{XM}"'
    added = "".join(f'<ext uri="{{{uri}}}" {spaces}>{xml}</ext>' for uri, xml in lists.items())
    part = part_of(desk, "Publication")
    books.replace(desk.path, part, "(?=</worksheet>)", f"<extLst>{added}</extLst>")

    def found(sheet):
        return [
            (
                each.findtext(f"{{{XM}}}sqref"),
                each.findtext(f".//{{{XM}}}f"),
                each.find(f".//{{{X14}}}dxf//{{{conformance.MAIN}}}b") is not None,
            )
            for listing in extensions(desk.path, sheet)
            for each in listing
        ]

    refresh(desk.path, TUESDAY)
    assert found("Publication") == [("X4", "Mine!$A$1:$A$3", False)]
    assert found("Kept") == [("W3", "Mine!$A$1", True), ("X3", "Mine!$A$1:$A$3", False)]
    refresh(desk.path, MONDAY)
    assert found("Kept") == []
    assert found("Publication") == [
        ("W3", "Mine!$A$1", True),
        ("X2", "Mine!$A$1:$A$3", False),
        ("X3", "Mine!$A$1:$A$3", False),
    ]


@pytest.mark.libreoffice
def test_libreoffice_finds_every_result_true_to_its_meaning_through_a_season(tmp_path):
    """Keys come and go at random, and the days are visited out of order, so they return too."""
    chance, names = random.Random(3), [f"K{number:02}" for number in range(12)]
    days = [(date(2025, 4, 14) + timedelta(n)).isoformat() for n in range(5)]
    lives = {name: sorted(chance.sample(range(6), 2)) for name in names} | {"K05": [0, 5]}
    value = {name: surprise(1 + at / 100, 1) for at, name in enumerate(names)}
    rows = [e for at, n in enumerate(names) for e in key(n, 1 + at / 100, 1, days[lives[n][0]])]
    rows += [row(n, "actual", days[end], 1) for n, (_, end) in lives.items() if end < len(days)]
    book = books.make(tmp_path / "book.xlsx", rows, lambda book: book.add_worksheet("Mine"))
    refresh(book, days[2])
    noted = [each["subject"] for each in books.table(book)]
    last, anchor = len(noted) + 1, noted.index("K05") + 2
    for number, name in enumerate(noted, 2):
        cells = {"W": names.index(name), "X": f'=A{number}&"/{name}"', "Y": f"=H{number}*W{number}"}
        books.put(book, "Publication", **{f"{c}{number}": each for c, each in cells.items()})
    weighted = f"=SUMPRODUCT(Publication!H2:H{last},Publication!W2:W{last})"
    totals = [f"=SUM(Publication!H$2:H{last})", weighted, f"=SUM(Publication!Y2:Y{last})"]
    totals += [f"=Publication!H{anchor}", f"=Publication!W{anchor}"]
    books.put(book, "Mine", **{f"A{n}": each for n, each in enumerate(totals, 1)})

    for turn, day in enumerate([4, 0, 3, 2]):
        refresh(book, days[day])
        (book,) = libreoffice.convert([book], tmp_path / str(turn))
        live = [name for name, (start, end) in lives.items() if start <= day < end]
        weight = {name: names.index(name) for name in live if name in noted}
        shown = books.sheet(book, "Publication", data_only=True).iter_rows(2, values_only=True)
        assert {cells[0]: cells[22:24] for cells in shown if cells[0]} == {
            name: (weight[name], f"{name}/{name}") if name in weight else (None, None)
            for name in live
        }
        total = sum(value[name] * weight[name] for name in weight)
        results = [cell.value for cell in books.sheet(book, "Mine", data_only=True)["A"]]
        assert results == pytest.approx([sum(map(value.get, live)), total, total, value["K05"], 5])
    assert len(noted) > 3
    assert books.sheet(book, "Kept")["A3"].value is None
