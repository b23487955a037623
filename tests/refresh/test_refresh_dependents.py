"""Whatever reads the publication shows the new numbers, and nothing else is touched."""

import re
from datetime import date, datetime, time, timedelta

import pytest

from anchored.xlsx.edit.editor import Editor
from tests.refresh import books
from tests.refresh.books import MONDAY, TUESDAY, WEDNESDAY, surprise, table
from tests.refresh.refreshing import refresh, refused
from tests.support import libreoffice
from tests.xlsx import conformance

STALE = 987654
AAA = surprise(2.4, 2.0)
TOTAL = AAA + surprise(1.0, 1.25) + surprise(3.3, 3.0) + surprise(5.0, 5.0)

# By cell: a formula that reads Monday's publication, and its result on Tuesday.
READERS = {
    "A1": ("Publication!H2", AAA),
    "A2": ("A1*2", AAA * 2),
    "A3": ("Far!A1+0", AAA * 2),
    "A4": ("SUM('Publication'!H:H)", TOTAL),
    "A5": ("SUM(Anchored_Publication[expected_surprise])", TOTAL),
    "A6": ("Alias", AAA),
    "A7": ('INDIRECT("Publication!H2")', AAA),
    "A8": ("INDIRECT(Words!A1&Words!A2)", AAA),
    "A9": ("OFFSET(Publication!$X$1,1,-16)", AAA),
    "A10": ("SUM(Publication:Changes!H2)", AAA),
    "A11": ("SUM(Publication!H2:H4)", TOTAL),
    "A12": ("SUM(Surprises)", TOTAL),
    "A13": ("Publication!H6", surprise(5.0, 5.0)),
    "A14": ("Changes!B5", "1 surprise moved, 2 new, 4 formulas edited"),
    "A15": ("C2", surprise(1.0, 1.25) * 10),
    "A16": ("SUM(Mine[copy])", AAA),
    "A17": ("Publication!W1", AAA),
    "A18": ("E3+0", 5.0 * surprise(5.0, 5.0)),
}
BYSTANDERS = {
    "B1": "Panel!F2",
    "B2": "B1+E1",
    "B3": "SUM(Mine[own])",
    "B4": '"Publication!H2"',
    "B5": "Publication!Z99",
    "B6": "Unrelated",
    "B7": 'INDIRECT("Panel!F"&Panel!F2)',
}


def _add_model(book):
    sheet = book.add_worksheet("Reader")
    for address, (formula, _) in READERS.items():
        sheet.write_formula(address, formula, None, STALE)
    for address, formula in BYSTANDERS.items():
        sheet.write_formula(address, formula, None, 7)
    sheet.write_array_formula("C1:C2", "{=Publication!H2:H3*10}", None, STALE)
    sheet.write("C2", STALE)
    for number in (1, 2, 3):
        sheet.write_formula(f"E{number}", "SHARED", None, STALE if number == 3 else 7)
    sheet.add_table("G1:H2", {"name": "Mine", "columns": [{"header": "own"}, {"header": "copy"}]})
    sheet.write_formula("H2", "A1", None, STALE)
    sheet.data_validation("J1", {"validate": "list", "source": "=Publication!$A$2:$A$4"})
    for source in ("=Publication!$H$2:$H$4", "=Reader!$A$1:$A$2", "=Reader!$B$1:$B$2"):
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": source, "values_data": [STALE if "$B" not in source else 7]})
        sheet.insert_chart("L1", chart)
    far = book.add_worksheet("Far")
    far.write_formula("A1", "Reader!A2", None, STALE)
    far.write_formula("B3", "Publication!H6", None, STALE)
    book.add_worksheet("Words").write_column("A1", ["Publication!", "H2"])
    book.add_worksheet("Publication").write_formula("W1", "H2", None, STALE)
    book.add_worksheet("Changes")
    books.add_features(book)
    book.define_name("First", "=Publication!$H$2")
    book.define_name("Alias", "=First")
    book.define_name("Surprises", "=Publication!$H$2:$H$4")
    book.define_name("Unrelated", "=Reader!$B$1")


def on_monday(path, add):
    """A workbook with the user's own formulas, saved by Excel after Monday's refresh."""
    plain = books.make(path.with_name("plain.xlsx"))
    refresh(plain, MONDAY)

    def add_all(book):
        add(book)
        for name in ("Publication", "Changes"):
            target = book.get_worksheet_by_name(name) or book.add_worksheet(name)
            source = books.sheet(plain, name)
            for each in source.tables.values():
                headers, *rows = ([cell.value for cell in cells] for cells in source[each.ref])
                columns = [{"header": header} for header in headers]
                target.add_table(each.ref, {"name": each.name, "columns": columns, "data": rows})

    return books.make(path, add=add_all)


@pytest.fixture
def model(tmp_path):
    path = on_monday(tmp_path / "model.xlsx", _add_model)
    # Filled down, only its third cell reaches one that reads the publication.
    first = '<f t="shared" ref="E1:E3" si="0">Far!B1*5</f>'
    for shared in (first, *['<f t="shared" si="0"/>'] * 2):
        books.replace(path, "xl/worksheets/sheet2.xml", "<f>SHARED</f>", shared)
    return path


def test_each_stale_result_is_removed_and_no_other(model):
    before = model.read_bytes()
    refresh(model, TUESDAY)
    assert [name for name, part in conformance.parts(model).items() if b"987654" in part] == []
    results = books.sheet(model, "Reader", data_only=True)
    assert {results[at].value for at in [*BYSTANDERS, "E1", "E2"]} == {7}
    untouched = set(conformance.parts(before)) - books.changed_parts(before, model)
    assert {
        "xl/charts/chart3.xml",
        "xl/worksheets/sheet4.xml",
        "xl/worksheets/sheet7.xml",
    } < untouched
    assert b'fullCalcOnLoad="1"' in conformance.parts(model)["xl/workbook.xml"]


def test_ranges_that_span_the_table_follow_it_and_other_formulas_stay(model):
    refresh(model, TUESDAY)
    book = books.load(model)
    expected = {at: formula for at, (formula, _) in READERS.items()} | BYSTANDERS
    expected["A11"] = "SUM(Publication!H2:H6)"
    assert {at: book["Reader"][at].value[1:] for at in expected} == expected
    assert book.defined_names["Surprises"].value == "Publication!$H$2:$H$6"
    assert book["Reader"].data_validations.dataValidation[0].formula1.endswith("$A$6")
    assert "$H$2:$H$6<" in conformance.parts(model)["xl/charts/chart1.xml"].decode()


@pytest.mark.libreoffice
def test_libreoffice_shows_the_new_numbers(model, tmp_path):
    refresh(model, TUESDAY)
    (saved,) = libreoffice.convert([model], tmp_path / "saved")
    results = books.sheet(saved, "Reader", data_only=True)
    expected = {at: result for at, (_, result) in READERS.items()}
    assert {at: results[at].value for at in READERS} == pytest.approx(expected)


@pytest.mark.libreoffice
def test_it_works_on_after_libreoffice_has_saved(tmp_path):
    book = books.make(tmp_path / "book.xlsx", add=books.add_features)
    refresh(book, MONDAY)
    for turn, (day, changes) in enumerate(
        [(MONDAY, "none"), (TUESDAY, "1 surprise moved, 2 new"), (WEDNESDAY, "3 reported")]
    ):
        (book,) = libreoffice.convert([book], tmp_path / str(turn))
        refresh(book, day)
        assert books.record(book)["Changes"] == changes
        assert len(books.sheet(book, "Publication").conditional_formatting) == 1
    assert [(each["subject"], each["eligible"]) for each in table(book)] == [
        ("AAA", True),
        ("EEE", True),
    ]


def reading(tmp_path, formula):
    def add(book):
        book.add_worksheet("Reader").write_formula("B2", formula, None, STALE)

    return on_monday(tmp_path / "book.xlsx", add)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("SUM(Anchored_Publication[[model]:[consensus]])", "uses the column consensus"),
        ("Publication!H2", "reads expected_surprise by its address"),
    ],
)
def test_other_fields_never_break_a_formula_or_feed_it_another_column(tmp_path, formula, message):
    said = refused(reading(tmp_path, formula), TUESDAY, "--fields", "revision,model")
    assert f"Reader!B2 {message}" in said


def add_pivot(path, source):
    cache, owner = "xl/pivotCache/pivotCacheDefinition1.xml", "xl/pivotTables/pivotTable1.xml"
    location = '<location ref="F1:G5" firstHeaderRow="1" firstDataRow="1" firstDataCol="1"/>'
    pivot = f'<pivotTableDefinition xmlns="{conformance.MAIN}">{location}</pivotTableDefinition>'
    books.add_part(path, owner, "pivotTable", pivot, "xl/worksheets/sheet2.xml")
    source = f'<cacheSource type="worksheet"><worksheetSource {source}/></cacheSource>'
    definition = f'<pivotCacheDefinition xmlns="{conformance.MAIN}">{source}</pivotCacheDefinition>'
    books.add_part(path, cache, "pivotCacheDefinition", definition, owner)
    return cache


@pytest.mark.parametrize(
    ("source", "after", "is_reached"),
    [
        ('name="Anchored_Publication"', 'name="Anchored_Publication"', True),
        ('ref="A1:U4" sheet="Publication"', 'ref="A1:U6" sheet="Publication"', True),
        ('ref="A1:U4" sheet="Panel"', 'ref="A1:U4" sheet="Panel"', False),
    ],
)
def test_a_pivot_of_the_publication_refreshes_when_opened(tmp_path, source, after, is_reached):
    book = reading(tmp_path, 'GETPIVOTDATA("x",F1)')
    cache = add_pivot(book, source)
    refresh(book, TUESDAY)
    parts = conformance.parts(book)
    assert after.encode() in parts[cache]
    assert (b'refreshOnLoad="1"' in parts[cache]) == is_reached
    assert (b"987654" in parts["xl/worksheets/sheet2.xml"]) != is_reached


def test_a_what_if_table_forgets_its_results(tmp_path):
    def add(book):
        sheet = book.add_worksheet("Reader")
        sheet.write_formula("B1", "Publication!H2*D1", None, STALE)
        sheet.write_column("A2", [1, 2])
        sheet.write_column("B2", [STALE, STALE])

    book = on_monday(tmp_path / "book.xlsx", add)
    what_if = '<f t="dataTable" ref="B2:B3" dt2D="0" dtr="0" r1="D1"/>'
    books.replace(book, "xl/worksheets/sheet2.xml", '<c r="B2">', rf"\g<0>{what_if}")
    refresh(book, TUESDAY)
    part = conformance.parts(book)["xl/worksheets/sheet2.xml"].decode()
    assert (re.findall("<v>(.*?)</v>", part), what_if in part) == (["1", "2"], True)


def test_formulas_in_the_panel_and_the_settings_keep_their_results(tmp_path):
    def add(book):
        panel = book.get_worksheet_by_name("Panel")
        panel.write_formula("F2", "2.2+0*Publication!H2", None, 2.2)
        panel.write("G1", "lookup")
        panel.write_formula("G2", "Publication!H2", None, STALE)
        books.add_settings(
            book,
            AsOf=("Publication!D2+1", 45762),
            Params=('"eps-"&"v1"', "eps-v1"),
            Fields=('IF(Publication!E2,"","model")', "expected_surprise"),
        )

    book = on_monday(tmp_path / "book.xlsx", add)
    refresh(book, MONDAY, "--panel", tmp_path / "plain.xlsx")
    for _ in range(2):
        refresh(book)
    assert table(book)[0]["as_of"] == datetime(2025, 4, 15)
    assert books.sheet(book, "Panel", data_only=True)["G2"].value is None


def test_a_panel_whose_only_formula_gives_zero_stays_readable(tmp_path):
    def add(book):
        book.get_worksheet_by_name("Panel").write_formula("F3", "1-1", None, 0)
        book.add_worksheet("Reader").write_formula("A1", "Publication!H2", None, STALE)

    book = on_monday(tmp_path / "book.xlsx", add)
    for _ in range(2):
        refresh(book, TUESDAY)
    assert table(book)[0]["eligibility_reason"] == "zero_consensus"


@pytest.mark.parametrize(("formula", "days"), [("TODAY()", 0), ("today() - 1", 1)])
def test_an_as_of_of_today_is_today_and_not_the_day_of_the_last_save(tmp_path, formula, days):
    book = books.make(
        tmp_path / "b.xlsx", add=lambda b: books.add_settings(b, AsOf=(formula, 45762))
    )
    started = date.today()
    refresh(book)
    possible = {datetime.combine(day - timedelta(days), time()) for day in (started, date.today())}
    assert table(book)[0]["as_of"] in possible


def test_an_as_of_that_hangs_on_the_clock_is_refused(tmp_path):
    def add(book):
        books.add_settings(book, AsOf=("WORKDAY(Clock!A1,-1)", 45762))
        book.add_worksheet("Clock").write_formula("A1", "INT(NOW())", None, 45763)

    book = books.make(tmp_path / "book.xlsx", add=add)
    assert "depends on TODAY() or NOW()" in refused(book)
    refresh(book, MONDAY)


def test_a_setting_that_was_never_calculated_is_named(tmp_path):
    book = books.make(tmp_path / "book.xlsx", add=lambda book: books.add_settings(book, AsOf=None))
    books.put(book, "Settings", A1="=DATE(2025,4,15)")
    assert "Anchored_AsOf (Settings!A1) is a formula with no saved value" in refused(book)


def test_a_sheet_of_formulas_that_read_nothing_of_ours_is_never_opened(tmp_path, monkeypatch):
    def add(book):
        book.get_worksheet_by_name("Panel").write_formula("F2", "SUM(Raw!A1:A2*Raw!B1)", None, 2.2)
        book.add_worksheet("Raw").write_formula("A1", '_xll.VENDOR("AAA","EPS")', None, 2.2)

    book, opened, text = on_monday(tmp_path / "book.xlsx", add), set(), Editor.text
    monkeypatch.setattr(Editor, "text", lambda *given: opened.add(given[1]) or text(*given))
    refresh(book, TUESDAY)
    assert {name[-10:] for name in opened if "/sheet" in name} == {"sheet3.xml", "sheet4.xml"}
