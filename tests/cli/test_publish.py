import io
import re
import subprocess
import sys
import tomllib
from functools import partial

import pandas as pd
import pytest
import tomli_w

from anchored.cli.main import COMMANDS
from tests.support.panels import AS_OF, ROUND, long_panel


@pytest.fixture
def panel(tmp_path):
    rows = [("[red]A", "model", "2025-04-10", 4 / 3), ("[red]A", "consensus", "2025-04-01", 1)]
    long_panel(*rows, ("_B", "model", "2025-04-10", 1)).to_csv(tmp_path / "panel.csv", index=False)
    return tmp_path / "panel.csv"


def test_piped_output_is_csv_at_full_precision(anchored_cli, panel):
    status, out, err = anchored_cli("publish", panel, "--as-of", AS_OF, "--fields", "model")
    assert (status, out.splitlines()[1:]) == (
        0,
        [
            "[red]A,eps,2025Q1,2025-04-15,True,eligible,eps-v2,1.3333333333333333",
            "_B,eps,2025Q1,2025-04-15,False,missing_input,eps-v2,1.0",
        ],
    )
    assert err.endswith("1 published, 1 refused (1 missing_input).\n")


def test_a_terminal_gets_a_table(anchored_cli, panel, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "120")
    _, out, _ = anchored_cli("publish", panel, "--as-of", AS_OF)
    assert "[red]A eps 2025Q1 1.333 1.000 +33.33% 1.198 +19.85%" in " ".join(out.split())
    assert "missing_input: no consensus" in out


@pytest.mark.parametrize(
    "fields", ["default", "default,posterior", "revision,model_date,posterior"]
)
def test_the_table_fits_80_columns_without_folding_a_number(
    anchored_cli, tmp_path, monkeypatch, fields
):
    (panel := tmp_path / "wide.csv").write_text(
        "ticker,metric,period,model,consensus\n"
        "BRK.B,revenue,2025-03-31,94250000000,91000000000\n"
        "BRK.B,revenue,2025-06-30,94250000000,91000000\n"
    )
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    _, out, _ = anchored_cli("publish", panel, "--as-of", AS_OF, "--fields", fields)
    lines = re.sub("\x1b.*?m", "", out).splitlines()
    assert max(map(len, lines)) <= 80
    assert all(line.startswith("BRK.B ") for line in lines if re.search(r"[0-9][BM%]", line))
    if fields == "default":
        assert " ".join(lines[3].split()[3:]) == "94.250B 91.000B +3.57% 92.816B +2.00%"


def test_a_terminal_shows_published_rows_first_and_counts_those_without_consensus(
    anchored_cli, tmp_path, monkeypatch
):
    rows = [f"A{number},2025Q1,1," for number in range(250)]
    rows += ["B,2025Q1,,1", "C,2029Q1,1,1", "D,2025Q1,1,1"]
    (panel := tmp_path / "wide.csv").write_text("\n".join(["ticker,period,model,consensus", *rows]))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, out, err = anchored_cli("publish", panel, "--as-of", AS_OF, "--params", "eps-v2")
    assert [line[:1] for line in out.splitlines()[3:7]] == ["D", "C", "B", ""]
    assert "Not shown: 250 rows with no consensus. For all, give --out FILE." in err


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.csv", pd.read_csv),
        ("a.parquet", pd.read_parquet),
        ("a.xlsx", partial(pd.read_excel, engine="openpyxl")),
    ],
)
def test_each_file_holds_what_is_piped(anchored_cli, panel, name, read):
    command = ("publish", panel, "--as-of", AS_OF)
    piped = pd.read_csv(io.StringIO(anchored_cli(*command)[1]))
    assert anchored_cli(*command, "--out", panel.with_name(name))[:2] == (0, "")
    saved = read(panel.with_name(name))
    assert sorted(saved) == sorted(piped)
    assert list(saved) == list(piped) or name == "a.xlsx", "only a workbook puts results first"
    assert saved.eligible.tolist() == [True, False]
    assert saved.anchored_level[0] == pytest.approx(1 + 0.0318 + 0.5 / 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--as-of", "2022-01-05"], "training window"),
        (["--as-of", "soon"], "as_of: 'soon' is not a date"),
        (["--as-of", AS_OF, "--params", "latest"], "no coefficient set 'latest'"),
        (["--as-of", AS_OF, "--out", "out.txt"], "must end in"),
        (["--as-of", AS_OF, "--out", "panel.csv"], "is an input and would be lost"),
        (["--as-of", AS_OF, "--column", "RIC"], "NAME=HEADER"),
    ],
)
def test_bad_input_is_one_message_and_status_2(anchored_cli, panel, monkeypatch, words, message):
    monkeypatch.chdir(panel.parent)
    status, out, err = anchored_cli("publish", panel, *words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_sets_are_added_listed_and_shown(anchored_cli, tmp_path):
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(ROUND.to_document()))
    assert anchored_cli("params", "add", tmp_path / "mine.toml")[0] == 0
    listing = " ".join(anchored_cli("params", "list")[1].split())
    assert f"round-v1 eps 2020-12-31 user {ROUND.sha256[:12]}" in listing
    shown = anchored_cli("params", "show", "round-v1")[1]
    assert ROUND.sha256 in shown
    assert tomllib.loads(shown) == ROUND.to_document()


def imported_by(*words):
    command = [sys.executable, "-X", "importtime", "-m", "anchored", *words]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_a_command_imports_only_what_it_needs(panel):
    assert not imported_by("--help") & {"pandas", "numpy", "pydantic"}
    parquet = panel.with_suffix(".parquet")
    pd.read_csv(panel).to_parquet(parquet)
    modules = imported_by("publish", parquet, "--as-of", AS_OF, "--out", f"{panel}.parquet")
    assert modules & {"pandas", "pyarrow", "pydantic", "openpyxl"} == {"pyarrow"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(anchored_cli, capsys, command):
    with pytest.raises(SystemExit, match="0"):
        anchored_cli(command, "--help")
    assert capsys.readouterr().out.startswith(f"usage: anchored {command}")
