import openpyxl
import pytest

HEADER = "subject,metric,period,source,timestamp,value"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(name, *figures):
    book = openpyxl.Workbook()
    book.active.append(["", "1Q26E", "2Q26E"])
    book.active.append(["Diluted EPS", *figures])
    book.save(name)


def test_an_unfinished_model_is_named_and_does_not_hold_up_the_others(anchored_cli):
    model("ACME.xlsx", 1.1, 1.2)
    model("BETA.xlsx")
    status, out, err = anchored_cli("panel", "ACME.xlsx", "BETA.xlsx")
    rows = [HEADER, "ACME,eps,2026Q1,model,,1.1", "ACME,eps,2026Q2,model,,1.2"]
    assert (status, out.splitlines()) == (0, rows)
    assert "BETA.xlsx has periods across its columns, but gives no figures." in err
    assert anchored_cli("panel", "BETA.xlsx")[0] == 2


def test_a_shipped_layout_is_chosen_by_name_where_a_header_is_missing(anchored_cli, tmp_path):
    (tmp_path / "a.csv").write_text("symbol,period,estimate,actual\nACME,2026-03-31,1.0,1.1\n")
    status, out, err = anchored_cli("panel", "a.csv", "--layout", "FinnHub")
    values = [line.split(",")[:6] for line in out.splitlines()[1:]]
    key = ["ACME", "eps", "2026-03-31"]
    assert (status, values) == (0, [[*key, "consensus", "", "1.0"], [*key, "actual", "", "1.1"]])
    assert "finnhub" in err


def test_an_unknown_layout_is_refused_with_the_known_ones(anchored_cli, tmp_path):
    (tmp_path / "a.csv").write_text("ticker,consensus\nACME,1\n")
    status, _, err = anchored_cli("panel", "a.csv", "--layout", "finhub")
    assert status == 2
    assert "There is no layout 'finhub'" in err
    assert "finnhub" in err


def test_a_column_is_named_by_its_header(anchored_cli, tmp_path):
    (tmp_path / "a.csv").write_text("Code,metric,period,consensus\nACME,eps,2026Q1,1\n")
    _, out, _ = anchored_cli("panel", "a.csv", "--column", "Subject=Code")
    assert out.splitlines() == [HEADER, "ACME,eps,2026Q1,consensus,,1.0"]
