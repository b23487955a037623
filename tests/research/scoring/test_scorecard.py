import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from anchored.research.backtest import backtest
from anchored.research.scorecard import write_scorecard
from tests.research.simulated_history import long_panel, simulate, write_set
from tests.support.libreoffice import convert

EVENTS = pd.concat([simulate(), simulate(seed=1).assign(metric="=1+1\ufffe")])


@pytest.fixture
def scorecard(tmp_path):
    rule = write_set(tmp_path / "all.toml", 0.03, 0.5, metrics=None)
    write_scorecard(backtest(long_panel(EVENTS), rule), tmp_path / "scorecard.xlsx")
    return tmp_path / "scorecard.xlsx"


def chart_parts(path):
    with zipfile.ZipFile(path) as package:
        names = sorted(name for name in package.namelist() if re.search(r"charts/chart\d", name))
        return [package.read(name).decode() for name in names]


def test_it_leads_with_the_verdict_and_holds_numbers(scorecard):
    rows = {str(row[0]).strip(): row[1:] for row in openpyxl.load_workbook(scorecard).active.values}
    assert list(rows)[2].startswith("The anchored estimate beats both")
    consensus = rows["Mean error"][rows["Measure"].index("Consensus")]
    assert consensus == pytest.approx(abs(EVENTS["actual"] / EVENTS["consensus"] - 1).mean())


def test_each_series_draws_on_the_column_of_its_name(scorecard):
    book = openpyxl.load_workbook(scorecard)
    by_year = chart_parts(scorecard)[2]
    series = re.findall(r"<tx><v>([^<]+)</v>.*?<val><numRef><f>'(\w+)'!([^<]+)", by_year)
    assert [name for name, _, _ in series] == ["Consensus", "Customary beat", "Anchored"]
    for name, sheet, cells in series:
        (first,), (second,) = book[sheet][cells.replace("$", "")]
        assert first.offset(-1).value == name
        assert [book[sheet].cell(cell.row, 1).value for cell in (first, second)] == ["2023", "2024"]


def test_a_metric_that_looks_like_a_formula_stays_text(scorecard):
    cells = [cell for sheet in openpyxl.load_workbook(scorecard) for row in sheet for cell in row]
    assert "=1+1?" in [cell.value for cell in cells]
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_the_command_never_writes_over_its_panel(anchored_cli, tmp_path):
    panel = tmp_path / "panel.xlsx"
    long_panel(simulate(firms=5)).to_excel(panel, index=False)
    before = panel.read_bytes()
    for target, message in ((panel, "is an input"), (tmp_path / "report.pdf", ".xlsx")):
        status, _, said = anchored_cli("backtest", panel, "--out", target)
        assert (status, message in said) == (2, True)
    assert anchored_cli("backtest", panel, "--out", tmp_path / "report.xlsx")[0] == 0
    assert len(chart_parts(tmp_path / "report.xlsx")) == 4
    assert panel.read_bytes() == before


@pytest.mark.libreoffice
def test_libreoffice_reads_the_charts_and_their_data(scorecard, tmp_path):
    (saved,) = convert([scorecard], tmp_path / "saved")
    charts = chart_parts(saved)
    assert len(charts) == 4
    assert any("<c:v>2024</c:v>" in chart for chart in charts)
