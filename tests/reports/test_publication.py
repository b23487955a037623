import pytest

from anchored import read_panel
from anchored.base.errors import WorkbookError
from anchored.publish import publish
from anchored.reports.publication import write_publication
from anchored.xlsx.edit.sheet import cell_xml
from tests.refresh import books
from tests.support import libreoffice
from tests.xlsx import conformance


@pytest.fixture
def publication(tmp_path):
    panel = read_panel(books.make(tmp_path / "panel.xlsx"))
    return publish(panel, books.MONDAY, "eps-v1,revenue-v1", fields="expected_surprise")


def test_a_publication_alone_is_one_formatted_table(publication, tmp_path):
    write_publication(publication, out := tmp_path / "out.xlsx")
    conformance.check(out)
    (sheet,) = books.load(out)
    assert (sheet.dimensions, sheet.freeze_panes) == ("A1:H4", "D2")
    surprises = [each["expected_surprise"] for each in books.table(out)]
    assert surprises == pytest.approx([0.04166, 0.01238, None])


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        (None, "anchored_level consensus expected_surprise model consensus_gap"),
        ("explanation,model_date,revision", "model_date revision"),
        (
            "default,level_low",
            "anchored_level consensus expected_surprise model consensus_gap level_low",
        ),
    ],
)
def test_results_come_first_and_details_are_folded_away(fields, shown, tmp_path):
    publication = publish(read_panel(books.make(tmp_path / "p.xlsx")), books.MONDAY, fields=fields)
    write_publication(publication, out := tmp_path / "out.xlsx")
    (sheet,) = books.load(out)
    visible = [c.value for c in sheet[1] if not sheet.column_dimensions[c.column_letter].hidden]
    assert " ".join(visible) == f"subject metric period {shown} eligibility_reason explanation"
    assert {cell.value for cell in sheet[1]} == set(publication.columns)
    assert sheet.oddHeader.left.text == "As of 2025-04-14 00:00, with eps-v2"
    assert (sheet.print_title_rows, sheet.page_setup.fitToWidth) == ("$1:$1", 1)


def test_one_past_excels_rows_is_refused(publication, tmp_path, monkeypatch):
    monkeypatch.setattr(cell_xml, "MAX_ROWS", 3)
    with pytest.raises(WorkbookError, match="needs 4 rows"):
        write_publication(publication, tmp_path / "out.xlsx")
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.libreoffice
def test_libreoffice_shows_it_as_formatted(publication, tmp_path):
    write_publication(publication, out := tmp_path / "out.xlsx")
    (page,) = libreoffice.convert([out], tmp_path, to="html")
    assert all(
        f">{text}<" in page.read_text() for text in ("4.17%", "expected_surprise", "eligible")
    )
