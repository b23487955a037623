from datetime import datetime, timedelta
from pathlib import Path

import pytest

import anchored
from anchored.base.errors import AnchoredError, ParameterError
from anchored.panel.settings.named_cells import read_settings, sets_named_in
from anchored.reports.template import write_template
from anchored.rule.sets.catalog import SHIPPED_FOLDER
from tests.refresh import books
from tests.refresh.books import MONDAY, table
from tests.refresh.refreshing import refresh, refused

FOLDER = Path("desk").absolute()


def with_settings(path, **cells):
    return books.make(path, add=lambda book: books.add_settings(book, **cells))


@pytest.mark.parametrize("as_of", [datetime(2025, 4, 15), 45762, 20250415, "15-Apr-2025"])
def test_the_cells_hold_the_settings(tmp_path, as_of):
    book = with_settings(
        tmp_path / "b.xlsx", AsOf=as_of, Params="revenue-v1", Fields="Revision; model"
    )
    refresh(book)
    first = table(book)[0]
    assert (first["as_of"], first["eligibility_reason"]) == (datetime(2025, 4, 15), "no_parameters")
    assert list(first)[7:] == ["revision", "model"]


def test_options_override_the_cells_however_bad_those_are(tmp_path):
    book = with_settings(tmp_path / "book.xlsx", AsOf="soon", Params="none", Fields="none")
    words = ["--as-of", MONDAY, "--fields", "model", "--params", "eps-v1"]
    for given, name in ((0, "Anchored_Params"), (2, "Anchored_Fields"), (4, "Anchored_AsOf")):
        assert name in refused(book, None, *words[len(words) - given :])
    refresh(book, None, *words)
    assert books.sheet(book, "Settings")["A1"].value == "soon"


def test_a_blank_as_of_is_now(tmp_path):
    book = with_settings(tmp_path / "book.xlsx", AsOf=" ")
    started = datetime.now() - timedelta(seconds=1)
    refresh(book)
    assert started <= table(book)[0]["as_of"] <= datetime.now()


@pytest.mark.parametrize("cells", [["#N/A"], ["#REF!"], [True], [0.0], [45762.0, 45763.0]])
def test_a_bad_as_of_is_never_taken_for_now(tmp_path, cells):
    panel = anchored.read_panel(books.make(tmp_path / "book.xlsx"))
    with pytest.raises(AnchoredError, match="Anchored_AsOf"):
        read_settings(lambda name: cells if name == "Anchored_AsOf" else [], None).moment(panel)


def test_a_set_file_is_found_beside_the_workbook(tmp_path):
    (tmp_path / "sets").mkdir()
    text = (SHIPPED_FOLDER / "eps-v1.toml").read_text().replace('"eps-v1"', '"desk-v1"')
    (tmp_path / "sets" / "desk.toml").write_text(text)
    book = with_settings(tmp_path / "book.xlsx", Params=r"revenue-v1, sets\desk.toml")
    refresh(book, MONDAY)
    assert books.record(book)["Coefficient sets"] == "revenue-v1, desk-v1"


def test_sets_are_parted_by_cells_commas_and_lines():
    cells = ["a; b.toml", None, 2026.0, "c\nsets/Smith, J/d.TOML , e,"]
    expected = ["a", FOLDER / "b.toml", "2026", "c", FOLDER / "sets/Smith, J/d.TOML", "e"]
    assert sets_named_in(cells, FOLDER) == expected


# These are only ever judged as text. Nothing here opens them.
@pytest.mark.parametrize(
    "path",
    [
        r"\\host\share\set.toml",
        "//host/share/set.toml",
        r"/\host\share\set.toml",
        r"\\?\UNC\host\share\set.toml",
        r"\??\UNC\host\share\set.toml",
        "file://host/share/set.toml",
        "/tmp/../net/host/set.toml",
        r"\\team\share\sets\..\other\set.toml",
        r"\\team\share\sets-old\set.toml",
    ],
)
def test_a_workbook_may_not_point_to_a_network(monkeypatch, path):
    monkeypatch.setenv("ANCHORED_PARAMS", r"\\team\share\sets")
    with pytest.raises(ParameterError, match="is on a network"):
        sets_named_in([path], FOLDER)


def test_a_workbook_may_point_into_the_team_folder(monkeypatch):
    monkeypatch.setenv("ANCHORED_PARAMS", r"\\team\share\sets")
    assert sets_named_in([r"\\Team\share\sets\a.toml"], None) == [Path("//Team/share/sets/a.toml")]


def test_a_path_needs_a_folder_and_its_suffix():
    with pytest.raises(ParameterError, match="relative to the workbook"):
        sets_named_in(["a.toml"], None)
    with pytest.raises(ParameterError, match="neither a version nor"):
        sets_named_in(["sets/a"], FOLDER)


@pytest.fixture
def chosen(tmp_path):
    cells = {"AsOf": datetime(2025, 4, 15), "Params": "eps-v1", "Fields": "expected_surprise"}
    return with_settings(tmp_path / "chosen.xlsx", **cells)


def test_publish_and_export_use_the_workbooks_settings(chosen, tmp_path, anchored_cli):
    for command in ("publish", "export"):
        assert anchored_cli(command, chosen, "--out", tmp_path / f"{command}.xlsx")[0] == 0
        headers, first, *_ = books.sheet(tmp_path / f"{command}.xlsx", "Publication").values
        row = dict(zip(headers, first, strict=True))
        assert (row["as_of"], row["parameters_version"]) == (datetime(2025, 4, 15), "eps-v1")
        assert "expected_surprise" in row
        assert "anchored_level" not in row


def test_python_uses_them_too_and_each_argument_overrides_its_own(chosen):
    frame = anchored.publish_anchored(chosen)
    assert (len(frame), list(frame)[7:]) == (5, ["expected_surprise"])
    frame = anchored.publish_anchored([chosen], MONDAY, fields="anchored_level")
    assert (len(frame), list(frame)[7:]) == (3, ["anchored_level"])
    assert frame["anchored_level"][0] == pytest.approx(2.08332)


def test_workbooks_that_choose_differently_are_named(chosen, tmp_path):
    other = with_settings(tmp_path / "other.xlsx", Params="eps-v1", Fields="model")
    with pytest.raises(AnchoredError, match=r"other\.xlsx choose different fields.* give fields"):
        anchored.publish_anchored([chosen, other])
    assert len(anchored.publish_anchored([chosen, other], fields="model")) == 5


def test_a_desk_file_brings_its_sets_and_another_choice_stops(chosen, tmp_path):
    plain = books.make(tmp_path / "plain.xlsx")
    books.make(tmp_path / "panel.xlsx")
    (desk := tmp_path / "desk.toml").write_text('params = ["revenue-v1"]\ninputs = ["panel.xlsx"]')
    write_template(template := tmp_path / "template.xlsx")
    for book in (plain, template):
        refresh(book, MONDAY, "--panel", desk)
        assert books.record(book)["Coefficient sets"] == "revenue-v1"
    assert "choose different coefficient sets" in refused(chosen, MONDAY, "--panel", desk)
    refresh(chosen, MONDAY, "--panel", desk, "--params", "eps-v1")
