import shlex

import openpyxl
import pandas as pd
import pytest

import anchored
from anchored.rule.gate import REASON_NAMES
from tests.support import libreoffice

AS_OF = "2026-04-15"


def test_the_commands_that_it_prints_run_and_it_overwrites_nothing(
    anchored_cli, tmp_path, monkeypatch
):
    status, out, err = anchored_cli("demo", folder := tmp_path / "a demo")
    assert status == 0
    assert "synthetic" in err
    monkeypatch.chdir(folder)
    commands = [shlex.split(e)[1:] for e in err.splitlines() if e.startswith("  anchored ")]
    assert [anchored_cli(*each)[0] for each in commands] == [0, 0, 0]

    (folder / "season.xlsx").write_text("my edits")
    assert anchored_cli("demo", folder)[:2] == (0, out)
    assert (folder / "season.xlsx").read_text() == "my edits"


def test_every_file_tells_one_story(demo, anchored_cli):
    batch = pd.read_csv(demo / "publication.csv")
    assert batch.eligible.all()
    loss_maker = batch[batch.consensus < 0].iloc[0]
    assert loss_maker.anchored_level == pytest.approx(-0.8 + 0.8 * (0.0318 + 0.5 * 0.1))
    levels = pytest.approx(batch.anchored_level.tolist())

    for name in ("season.xlsx", "audit.xlsx"):
        assert (
            pd.read_excel(demo / name, "Publication", engine="openpyxl").anchored_level.tolist()
            == levels
        )
    assert anchored_cli("verify", demo / "audit.xlsx")[0] == 0
    by_desk, by_panel = (
        anchored.preview(demo / name, AS_OF, days=14).sort_values(["subject", "metric"])
        for name in ("desk.toml", "panel.csv")
    )
    assert by_desk.anchored_level.tolist() == levels
    assert by_desk.beat_probability.tolist() == pytest.approx(by_panel.beat_probability.tolist())


@pytest.mark.libreoffice
def test_the_models_formulas_give_their_saved_values(demo, tmp_path):
    models = sorted(demo.glob("models/*.xlsx"))
    for model in models:
        openpyxl.load_workbook(model).save(tmp_path / model.name)  # This drops the saved values.
    calculated = libreoffice.convert(sorted(tmp_path.iterdir()), tmp_path / "calculated")

    def numbers(path):
        rows = openpyxl.load_workbook(path, data_only=True).active.values
        return [each for row in rows for each in row if isinstance(each, int | float)]

    assert len(calculated) == 12
    for model, again in zip(models, calculated, strict=True):
        assert numbers(again) == pytest.approx(numbers(model))


def test_the_season_workbook_leads_with_results_and_prints_a_page_of_its_panel(demo):
    book = openpyxl.load_workbook(demo / "season.xlsx")
    assert book.active.title == book.sheetnames[0] == "Publication"
    assert book["Panel"].print_area == "'Panel'!$A$1:$F$40"


def test_each_page_of_the_preview_says_that_it_is_synthetic(demo):
    book = openpyxl.load_workbook(demo / "preview.xlsx")
    assert ["Synthetic" in sheet["A2"].value for sheet in book] == [True] * 12


def test_the_refusals_have_a_sample_of_their_own(demo):
    published = anchored.publish_anchored(demo / "refusals.csv", AS_OF)
    assert sorted(published.eligibility_reason) == sorted(REASON_NAMES)


def test_the_demo_stays_out_of_a_folder_with_a_users_own_panel(anchored_cli, tmp_path):
    (tmp_path / "panel.csv").write_text("mine")
    assert anchored_cli("demo", tmp_path)[0] == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
