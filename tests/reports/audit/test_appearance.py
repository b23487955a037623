"""Changes that leave every value as it was, and so the digest too, but not what a reader sees."""

import re
import shutil
import zipfile
from copy import copy
from pathlib import Path

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, GradientFill, PatternFill, Side
from openpyxl.styles.colors import Color
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn, Filters, Top10
from openpyxl.worksheet.table import Table

from anchored.reports.audit.verify import verify_audit
from tests.reports.audit.audits import AWKWARD_TEXTS, SMALL, edited, export, table
from tests.reports.engines import rewritten
from tests.support import libreoffice

FORMAT_1 = Path(__file__).with_name("format1")
PUBLICATION, LARGEST = "sheet3.xml", "sheet2.xml"
CHART, DRAWING, STYLES, WORKBOOK = "chart1.xml", "drawing1.xml", "styles.xml", "workbook.xml"
DRAWINGML = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'
WHITE = f'<a:solidFill {DRAWINGML}><a:srgbClr val="FFFFFF"/></a:solidFill>'
BLACK = PatternFill("solid", fgColor="FF000000")


@pytest.fixture(scope="module", params=["format 1", "latest"])
def audit(request, tmp_path_factory):
    """Each has the rows BEAT, LOSS and MISS, then OLD, which is refused."""
    folder = tmp_path_factory.mktemp("audit")
    if request.param == "latest":
        return export(folder)[0]
    return Path(shutil.copy(FORMAT_1 / "small.xlsx", folder))


def report(changed):
    return [str(each) for each in verify_audit(changed).findings]


def assert_named(found, expected):
    assert found
    assert all(line.startswith(expected) for line in found), found


def styled(place, **styles):
    sheet, address = place.split("!")
    return lambda book: [setattr(book[sheet][address], *each) for each in styles.items()]


def refonted(place, **changes):
    def change(book):
        sheet, address = place.split("!")
        font = copy(book[sheet][address].font)
        for name, value in changes.items():
            setattr(font, name, value)
        book[sheet][address].font = font

    return change


def row(sheet, number, **settings):
    return lambda book: [setattr(book[sheet].row_dimensions[number], *s) for s in settings.items()]


def column(sheet, letter, **settings):
    return lambda book: [
        setattr(book[sheet].column_dimensions[letter], *each) for each in settings.items()
    ]


def highlighted(**style):
    rule = Rule("expression", formula=["TRUE"], dxf=DifferentialStyle(**style))
    return lambda book: book["Publication"].conditional_formatting.add("H2:H3", rule)


def on(sheet, **settings):
    return lambda book: [setattr(book[sheet], *each) for each in settings.items()]


def prompt(book):
    book["Publication"].add_data_validation(
        DataValidation(sqref="H2", prompt="Really -9.99%", showInputMessage=True)
    )


def half_white(book):
    book["Publication"]["F5"] = CellRichText(
        TextBlock(InlineFont(color="FFFFFFFF"), "stale_"), "model"
    )


H2 = "Publication!H2"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (styled(H2, number_format='"-9.99%"'), f"{H2}: the number format was changed"),
        (styled(H2, number_format=";;;"), f"{H2}: the number format"),
        (styled(H2, number_format="0.00%;0.00%"), f"{H2}: the number format"),
        (styled(H2, number_format='0.00"%"'), f"{H2}: the number format"),
        (styled(H2, number_format="[White]0.00%"), f"{H2}: the number format"),
        (styled(H2, number_format="0%"), f"{H2}: the number format"),
        (styled("Publication!E5", number_format='"TRUE";"TRUE";"TRUE"'), "Publication!E5: the num"),
        (styled("Publication!F5", number_format=';;;"eligible"'), "Publication!F5: the number"),
        (styled("About!B7", number_format="yyyy-dd-mm hh:mm:ss"), "About!B7: the number format"),
        (styled("Coefficients!C9", number_format="0"), "Coefficients!C9: the number format"),
        (styled("Workings!A3", number_format="0.0"), "Workings!A3: the number format"),
        (styled("Seal!A1", number_format=';;;"Approved"'), "Seal!A1: the number format"),
        (refonted(H2, color="FFFFFFFF"), f"{H2}: the colour of the text"),
        (refonted(H2, color=Color(theme=0)), f"{H2}: the colour of the text"),
        (refonted(H2, color=Color(indexed=9)), f"{H2}: the colour of the text"),
        (refonted(H2, color=Color("FF000000", tint=1)), f"{H2}: the colour of the text"),
        (refonted(H2, sz=1), f"{H2}: the font was changed"),
        (refonted(H2, sz=200), f"{H2}: the font was changed"),
        (refonted(H2, name="Wingdings"), f"{H2}: the font was changed"),
        (refonted(H2, strike=True), f"{H2}: a style was added (strike-through)"),
        (refonted(H2, vertAlign="superscript"), f"{H2}: a style was added (superscript)"),
        (styled(H2, fill=BLACK), f"{H2}: the fill"),
        (styled(H2, fill=PatternFill("darkGrid")), f"{H2}: the fill"),
        (styled(H2, fill=GradientFill(stop=("000000", "000001"))), f"{H2}: the fill"),
        (styled("Publication!A1", fill=PatternFill()), "Publication!A1: the fill"),
        (styled("About!B1", fill=BLACK), "About!B1: the fill"),
        (
            styled(H2, alignment=Alignment("right", indent=50)),
            f"{H2}: a style was added (an indent",
        ),
        (styled(H2, alignment=Alignment("right", textRotation=90)), f"{H2}: a style was added"),
        (styled(H2, alignment=Alignment("fill")), f"{H2}: the alignment"),
        (styled(H2, border=Border(diagonal=Side("thick"), diagonalUp=True)), f"{H2}: a style"),
        (half_white, "Publication"),
        (highlighted(font=Font(color="FFFFFFFF")), f"{H2}:H3: a conditional format was added"),
        (highlighted(numFmt=NumberFormat(200, '"-9.99%"')), f"{H2}:H3: a conditional format"),
        (row("Publication", 4, hidden=True), "Publication!4:4: the row is hidden"),
        (row("Largest", 32, hidden=True), "Largest!32:32: the row is hidden"),
        (row("Publication", 4, height=0.75), "Publication!4:4: the row is too small"),
        (row("About", 12, height=0.1), "About!12:12: the row is too small"),
        (row("About", 19, height=15), "About!19:19: the row is too low for its text"),
        (row("Publication", 3, outlineLevel=1), "Publication!3:3: the row is grouped"),
        (row("Largest", 3, fill=BLACK), "Largest!3:3: the row is painted"),
        (column("Publication", "F", hidden=True), "Publication!F:F: the column is hidden"),
        (column("Publication", "F", width=0.1), "Publication!F:F: the column is too small"),
        (column("Publication", "F", width=6), "Publication!F:F: the column is too narrow"),
        (column("Coefficients", "C", width=3), "Coefficients!C:C: the column is too narrow"),
        (column("Inputs", "E", outlineLevel=2), "Inputs!E:E: the column is grouped"),
        (on("Checks", sheet_state="hidden"), "Checks: the sheet is hidden"),
        (on("Inputs", sheet_state="veryHidden"), "Inputs: the sheet is hidden"),
        (on("Publication", print_area="A1:V3"), "Publication: a print area"),
        (on("Publication", freeze_panes="A60"), "Publication: its frozen panes"),
        (
            lambda book: setattr(book["About"].oddHeader.center, "text", "Approved"),
            "About: its pri",
        ),
        (lambda book: book["Publication"].merge_cells("H5:I5"), "Publication!H5:I5: cells were"),
        (styled(H2, comment=Comment("Really -9.99%", "")), f"{H2}: a note was added"),
        (styled(H2, hyperlink="#Checks!A1"), f"{H2}: a link was added"),
        (prompt, f"{H2}: a message or a list was added"),
        (
            lambda book: book["Inputs"].add_table(Table(1, "T", "A1:B3")),
            "Inputs: a table was added",
        ),
    ],
)
def test_a_change_that_a_spreadsheet_can_make_is_named(audit, change, expected):
    assert_named(report(edited(audit, change)), expected)


def with_xml(audit, part, pattern, replacement):
    def change(name, xml):
        if not name.endswith(f"/{part}"):
            return xml
        xml, count = re.subn(pattern, replacement, xml, count=1)
        assert count
        return xml

    return rewritten(audit, audit.with_name("changed.xlsx"), change)


AXIS, BARS = "Largest: an axis of the chart", "Largest: the chart's bars"
SAVED, MOVED = "Largest: the chart's saved values", "Largest: the chart was moved"
ODD = "Publication: it holds markup that no spreadsheet writes"
ADDED = "Largest: a picture, a shape or a chart was added"
WHITE_TEXT = f"<txPr><a:p {DRAWINGML}><a:pPr><a:defRPr>{WHITE}</a:defRPr></a:pPr></a:p></txPr>"


@pytest.mark.parametrize(
    ("part", "pattern", "replacement", "expected"),
    [
        (CHART, '<orientation val="minMax"/>', '<orientation val="maxMin"/>', AXIS),
        (CHART, '<orientation val="minMax"/>', r'\g<0><min val="0"/>', AXIS),
        (CHART, '<orientation val="minMax"/>', r'<logBase val="10"/>\g<0>', AXIS),
        (CHART, 'formatCode="0.0%"', 'formatCode="0.0%;0.0%"', AXIS),
        (CHART, '<delete val="0"/>', '<delete val="1"/>', AXIS),
        (CHART, '<delete val="0"/>', "", AXIS),
        (CHART, '<tickLblSkip val="1"/>', '<tickLblSkip val="2"/>', AXIS),
        (CHART, '<crossAx val="10"/>', r'\g<0><crossesAt val="-0.05"/>', AXIS),
        (CHART, "</valAx>", r'<dispUnits><custUnit val="0.1"/></dispUnits>\g<0>', AXIS),
        (CHART, '<crossAx val="100"/>', WHITE_TEXT + r"\g<0>", AXIS),
        (CHART, "<v>0.02</v>", "<v>0.2</v>", SAVED),
        (CHART, "<v>MISS", "<v>BEAT", SAVED),
        (CHART, "<v>Gap term", "<v>Alpha", SAVED),
        (CHART, '<pt idx="2">', '<pt idx="7">', SAVED),
        (CHART, r"\$D\$30:", "$C$30:", "Largest: the chart is drawn from other cells"),
        (CHART, 'val="stacked"', 'val="percentStacked"', BARS),
        (CHART, 'val="1F3552"', 'val="FFFFFF"', BARS),
        (CHART, "<cat>", rf'<dPt><idx val="2"/><spPr>{WHITE}</spPr></dPt>\g<0>', BARS),
        (CHART, "<cat>", r'<dLbls><numFmt formatCode="9.9"/><showVal val="1"/></dLbls>\g<0>', BARS),
        (CHART, "<cat>", r'<trendline><trendlineType val="linear"/></trendline>\g<0>', BARS),
        (
            CHART,
            "<overlay ",
            r'<legendEntry><idx val="1"/></legendEntry>\g<0>',
            "Largest: the chart's l",
        ),
        (CHART, "<plotArea>", r"<title><tx><v>Realised</v></tx></title>\g<0>", "Largest: a title"),
        (CHART, "</chartSpace>", r"<userShapes/>\g<0>", "Largest: the chart was changed"),
        (DRAWING, "<row>27<", "<row>33<", MOVED),
        (DRAWING, "<col>6<", "<col>0<", MOVED),
        (DRAWING, 'name="Chart 1"', r'\g<0> hidden="1"', MOVED),
        (DRAWING, "</wsDr>", r"<absoluteAnchor><pos/><ext/><sp/></absoluteAnchor>\g<0>", ADDED),
        (DRAWING, "<graphicFrame>.*</graphicFrame>", r"<grpSp>\g<0><sp/></grpSp>", ADDED),
        (DRAWING, "<clientData/>", r"<pic/>\g<0>", ADDED),
        (
            STYLES,
            r'<numFmts count="\d+">',
            r'\g<0><numFmt numFmtId="49" formatCode=";;;"/>',
            ("Pub", "Inp"),
        ),
        (STYLES, "(<dxfs.*?)FF1E7145", r"\1FFE3F2E8", ("About!A4:B4", "Checks!D5")),
        (STYLES, '<sz val="11"/>', '<sz val="1"/>', "Workbook: its normal style"),
        ("theme1.xml", 'sysClr val="windowText"', 'srgbClr val="FFFFFF"', "Workbook: its theme"),
        (WORKBOOK, "<workbookPr", r'\g<0> showObjects="none"', "Workbook: it was set to hide"),
        (WORKBOOK, "<calcPr", r'\g<0> fullPrecision="0"', "Workbook: it was set to round"),
        (WORKBOOK, 'showSheetTabs="1"', 'showSheetTabs="0"', "Workbook: its window"),
        (PUBLICATION, "<conditionalFormatting.*</conditionalFormatting>", "", "Publication!A2:V5"),
        (PUBLICATION, 'sqref="A2:V5"', 'sqref="A2:V4"', "Publication!A2:V4: a conditional"),
        (PUBLICATION, '<row r="3"', r"\g<0> ht='0' customHeight='1'", "Publication!3:3"),
        (
            PUBLICATION,
            '<row r="3"',
            r'\g<0> hidden = "&#49;"',
            "Publication!3:3: the row is hidden",
        ),
        (PUBLICATION, 'defaultRowHeight="15"', 'defaultRowHeight="1"', "Publication!2:5: each row"),
        (PUBLICATION, "<sheetFormatPr", r'\g<0> zeroHeight="1"', "Publication!2:5: each row"),
        (PUBLICATION, r'<col width="[\d.]+"', '<col width="0"', "Publication!A:A"),
        (PUBLICATION, "<sheetView ", r'\g<0>showZeros="0" ', "Publication: its zeros are hidden"),
        (PUBLICATION, "<sheetView ", r'\g<0>topLeftCell="A4" ', "Publication: its frozen panes"),
        (PUBLICATION, "<t>MISS</t>", "<r><t>MISS</t></r>", "Publication: part of a cell's text"),
        (PUBLICATION, '<c r="H2".*?</c>', r'<c r="H2"><v>9</v></c>\g<0>', "Publication"),
        (PUBLICATION, '<c (r="H2".*?)</c>', r'<o:c xmlns:o="other" \1</o:c>', ODD),
        (PUBLICATION, '<row r="5"', r"<!-- -->\g<0>", ODD),
        (PUBLICATION, "<autoFilter ", '<autoFilter xmlns="other" ', ODD),
        (PUBLICATION, "</sheetData>", r'\g<0><sheetData><row r="9"/>\g<0>', ODD),
        (STYLES, "<font>", '<font xmlns="other">', "Workbook: it holds markup"),
        (
            WORKBOOK,
            '<sheet ([^>]*)name="Inputs"([^>]*)>',
            r'<sheet \1name="Checks"\2>\g<0>',
            "Checks: the sheet was added",
        ),
        (PUBLICATION, "</worksheet>", r"<picture id='1'/>\g<0>", "Publication: a background"),
        (PUBLICATION, "</worksheet>", r"<oleObjects><a/></oleObjects>\g<0>", "Publication: an obj"),
        (
            PUBLICATION,
            "</worksheet>",
            r"<extLst><ext><sparklineGroups/></ext></extLst>\g<0>",
            "Pub",
        ),
    ],
)
def test_a_change_to_the_xml_is_named(audit, part, pattern, replacement, expected):
    assert_named(report(with_xml(audit, part, pattern, replacement)), expected)


def test_a_second_part_of_one_name_is_named(audit):
    twice = shutil.copy(audit, audit.with_name("twice.xlsx"))
    with zipfile.ZipFile(twice, "a") as archive:
        archive.writestr("xl/STYLES.xml", archive.read("xl/styles.xml"))
    assert report(twice) == ["Workbook: it holds two parts of one name"]


EXCEL_PRINTING = '<printSettings><headerFooter/><pageMargins b="0.75"/><pageSetup/></printSettings>'
EXCEL_LABELS = "".join(
    f'<show{each} val="0"/>' for each in ("LegendKey", "Val", "CatName", "SerName", "BubbleSize")
)
EXCEL_STYLE = (
    '<date1904 val="0"/><lang val="en-GB"/><AlternateContent><Choice Requires="c14">'
    '<style val="102"/></Choice><Fallback><style val="2"/></Fallback></AlternateContent>'
)
EXCEL_AXIS = '<crosses val="autoZero"/><auto val="1"/><lblAlgn val="ctr"/><noMultiLvlLbl val="0"/>'


@pytest.mark.parametrize(
    ("part", "pattern", "replacement"),
    [
        (STYLES, 'formatCode="yyyy-mm-dd hh:mm"', r'formatCode="yyyy\\-mm\\-dd\\ hh:mm"'),
        (STYLES, 'formatCode="yyyy-mm-dd"', r'formatCode="[$-409]YYYY\\-MM\\-DD"'),
        (CHART, "<roundedCorners", EXCEL_STYLE + r"\g<0>"),
        (CHART, "<plotArea>", r'<autoTitleDeleted val="1"/>\g<0><layout/>'),
        (CHART, "<gapWidth", rf"<dLbls>{EXCEL_LABELS}</dLbls>\g<0>"),
        (CHART, "</ser>", r'<extLst><ext uri="{C3}"><uniqueId val="{01}"/></ext></extLst>\g<0>'),
        (CHART, "</catAx>", EXCEL_AXIS + r"\g<0>"),
        (CHART, "</chartSpace>", EXCEL_PRINTING + r"\g<0>"),
        (CHART, "<v>0.02</v>", "<v>2.0000000000000004E-2</v>"),
        (PUBLICATION, '<row r="3"', r'\g<0> spans="1:22" ht="14.4"'),
        (
            PUBLICATION,
            "</worksheet>",
            r'<extLst><ext uri="{64}"><PLV Mode="0"/></ext></extLst>\g<0>',
        ),
        (PUBLICATION, "<sheetView ", r'\g<0>zoomScale="70" '),
        (PUBLICATION, 'topLeftCell="D2"', 'topLeftCell="K4"'),
        (LARGEST, "<sheetView ", r'\g<0>topLeftCell="A20" '),
        (WORKBOOK, 'state="hidden"', 'state="visible"'),
    ],
)
def test_what_excel_rewrites_when_it_saves_is_no_change(audit, part, pattern, replacement):
    assert report(with_xml(audit, part, pattern, replacement)) == []


def filtered(hidden_rows, sheet="Publication", position=5, **test):
    def change(book):
        book[sheet].auto_filter.ref = book[sheet].dimensions
        book[sheet].auto_filter.filterColumn.append(FilterColumn(position, **test))
        for number in hidden_rows:
            book[sheet].row_dimensions[number].hidden = True

    return change


ELIGIBLE = {"filters": Filters(filter=["eligible"])}
BEATS = {"position": 7, "customFilters": CustomFilters(False, [CustomFilter("greaterThan", "0")])}


@pytest.mark.parametrize(
    ("change", "remark"),
    [
        (filtered([5], **ELIGIBLE), "A filter on Publication hides 1 of its 4 rows."),
        (filtered([4, 5], **BEATS), "A filter on Publication hides 2 of its 4 rows."),
        (filtered([2, 4, 5], position=7, top10=Top10(val=1)), "A filter on Publication hides 3"),
        (
            filtered([2, 3, 5], "Workings", 1, filters=Filters(filter=["MISS"])),
            "A filter on Workings hides 3",
        ),
    ],
)
def test_a_filter_passes_and_is_mentioned(anchored_cli, audit, change, remark):
    status, printed, _ = anchored_cli("verify", edited(audit, change))
    assert status == 0
    assert remark in printed


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (filtered([4, 5], **ELIGIBLE), "Publication!4:4: the row is hidden"),
        (filtered([2, 3, 4, 5], **ELIGIBLE), "Publication!2:4: each row is hidden"),
        (filtered([3, 4, 5], **BEATS), "Publication!3:3: the row is hidden"),
        (filtered([5]), "Publication!5:5: the row is hidden"),
        (filtered([1, 5], **ELIGIBLE), "Publication!1:1: the row is hidden"),
        (
            filtered([6], "Checks", 0, filters=Filters(filter=["rows"])),
            "Checks!6:6: the row is hidden",
        ),
    ],
)
def test_a_filter_is_no_cover_for_a_row_hidden_by_hand(audit, change, expected):
    assert report(edited(audit, change)) == [expected]


FILTER_AND_SORT = """
    Dim tests(1) As New com.sun.star.sheet.TableFilterField
    tests(0).Field = 5 : tests(0).StringValue = "eligible"
    tests(0).Operator = com.sun.star.sheet.FilterOperator.EQUAL
    tests(1).Field = 7 : tests(1).IsNumeric = True : tests(1).NumericValue = 0
    tests(1).Operator = com.sun.star.sheet.FilterOperator.GREATER
    Dim order(0) As New com.sun.star.table.TableSortField
    order(0).Field = 1 : order(0).IsAscending = False
    Dim sorting(1) As New com.sun.star.beans.PropertyValue
    sorting(0).Name = "SortFields" : sorting(0).Value = order()
    sorting(1).Name = "ContainsHeader" : sorting(1).Value = True
    cursor = book.Sheets.getByName("Inputs").createCursor()
    cursor.gotoStartOfUsedArea(False) : cursor.gotoEndOfUsedArea(True)
    cursor.sort(sorting())
    table = book.getPropertyValue("UnnamedDatabaseRanges").getByTable(2)
    table.getFilterDescriptor().setFilterFields(tests())
    table.refresh()
"""


@pytest.mark.libreoffice
def test_an_audit_that_libreoffice_sorts_filters_and_saves_passes(audit):
    saved = libreoffice.edit(audit, audit.with_name("filtered.xlsx"), FILTER_AND_SORT)
    found = verify_audit(saved, verify_audit(audit).digest)
    assert found.findings == []
    assert found.remarks == ["A filter on Publication hides 2 of its 4 rows."]
    assert table(saved, "Inputs")["subject"] == ["OLD", "MISS", "LOSS", "BEAT"]


@pytest.mark.libreoffice
def test_the_typefaces_that_libreoffice_gives_other_scripts_are_no_change(tmp_path):
    names = [
        *AWKWARD_TEXTS,
        "Toyota \u30c8\u30e8\u30bf 7203",
        "\u05d8\u05d1\u05e2 TEVA",
        "\u0413\u0410\u0417",
    ]
    path, _, digest = export(tmp_path, [(name, *row[1:]) for name in names for row in SMALL[:2]])
    (saved,) = libreoffice.convert([path], tmp_path / "saved")
    assert verify_audit(saved, digest).findings == []
