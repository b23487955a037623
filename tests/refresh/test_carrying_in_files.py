"""What only a file shows of the user's things following their rows, and LibreOffice's proof."""

import random
import re
from datetime import date, timedelta

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.worksheet.formula import ArrayFormula

from tests.refresh import books
from tests.refresh.books import MONDAY, TUESDAY, key, row, surprise
from tests.refresh.refreshing import refresh
from tests.refresh.test_carrying import Desk
from tests.support import libreoffice
from tests.xlsx import conformance

IDS = " ".join(f'{name}="{{00000000-0000-0000-0000-000000000001}}"' for name in ("id", "personId"))
THREADS = "http://schemas.microsoft.com/office/spreadsheetml/2018/threadedcomments"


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
