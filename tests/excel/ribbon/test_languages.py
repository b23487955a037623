"""The Refresh button in an Excel that answers with German number formats and error texts."""

import pytest
from xlwings.mac_dict import properties

from anchored.excel.ribbon import live
from anchored.excel.ribbon.live import LiveBook
from anchored.xlsx.addresses import Area, Place
from tests.excel.cases import AS_OF, SET
from tests.excel.harness.german import answer_as_a_mac, speak_german
from tests.excel.harness.interpreted import serial
from tests.excel.harness.matching import about
from tests.excel.harness.stand_in import book_of

PANEL = [
    ["subject", "metric", "period", "model", "consensus", "prior_consensus"],
    [7203, "eps", 2025, 1.1, 1.0, "=NA()"],
    [5930, "eps", 2025, 0.9, 1.0, None],
]


@pytest.fixture(params=["Windows", "Mac"])
def book(request, excel, monkeypatch):
    book = book_of(excel)
    panel = book.sheets[0]
    panel.name = "Panel"
    panel.range("A1").value = PANEL
    panel.range("A3").number_format = "000000"
    settings = book.sheets.add("Settings", before=panel)
    settings.range("A1").value = [[serial(AS_OF)], [SET]]
    for row, name in enumerate(("AsOf", "Params"), 1):
        book.api.Names.Add(f"Anchored_{name}", f"=Settings!$A${row}")
    speak_german(monkeypatch)
    if request.param == "Mac":
        answer_as_a_mac(monkeypatch)
        monkeypatch.setattr(live, "_ON_MAC", True)
    assert panel.range("A2").number_format == "Standard"
    return book


def published(book, header):
    sheet = book.sheets["Publication"]
    column = sheet.range("A1:Z1").value.index(header) + 1
    return sheet.range((2, column), (3, column))


def format_in_english(cells):
    return cells.api.target.vba_get("NumberFormat")


def test_a_refresh_gives_the_same_values_and_formats(excel, book):
    for _ in range(2):
        outcome = excel.act("refresh")
        assert outcome.startswith("done"), outcome
        assert published(book, "subject").value == ["005930", "7203"]
        assert published(book, "period").value == ["2025", "2025"]
        assert published(book, "anchored_level").value == about([0.995, 1.045])
        assert format_in_english(published(book, "expected_surprise")) == "0.00%"
        assert format_in_english(published(book, "as_of")).startswith("yyyy-mm-dd")


def test_an_error_is_named_as_in_a_file(excel, book):
    book.sheets["Panel"].range("D3").formula = "=SQRT(-1)"
    assert "cell D3: it holds the error #NUM!" in excel.act("refresh")


def test_an_error_is_told_from_a_blank_and_from_text(book):
    book.sheets["Panel"].range("H5").value = [[1.5, None, "=1/0"], ["=NA()", "#NV", True]]
    cells = LiveBook(book).read(Place("Panel", Area(5, 8, 6, 10)))
    assert cells == [[1.5, None, "#DIV/0!"], ["#N/A", "#NV", True]]
    assert LiveBook(book).read(Place("Panel", Area(6, 8, 6, 8))) == [["#N/A"]]
    assert "value2" in dict(properties), "Excel's AppleScript dictionary has the word"
