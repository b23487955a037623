"""The installed add-in's VBA against xlwings' real DLL and COM server, in a Windows Python."""

from contextlib import closing

import openpyxl
import pytest
from hypothesis import given, settings
from openpyxl.workbook.defined_name import DefinedName

from anchored.ledger.lookup import published_in
from anchored.reports.invented.companies import SAMPLE_AS_OF
from anchored.reports.invented.long_tables import sample_panel
from anchored.reports.template import write_template
from tests.excel.cases import CASES, EXAMPLE_TOML, NA, SET, column
from tests.excel.companies import companies
from tests.excel.harness.matching import about, published
from tests.excel.harness.wine import UnderWine, windows_path
from tests.excel.recorded import APRIL, whole_publication, write_ledger

pytestmark = pytest.mark.wine


def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("wine") / "Zoë O'Neil"
    (home / "params").mkdir(parents=True)
    (home / "params" / "example-v1.toml").write_text(EXAMPLE_TOML)
    return closing(UnderWine(home))


@pytest.fixture(scope="module")
def excel(tmp_path_factory):
    with installed(tmp_path_factory) as session:
        yield session


@pytest.fixture
def own_excel(tmp_path_factory):
    """For a test that leaves it unfit for others."""
    with installed(tmp_path_factory) as session:
        yield session


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_cases(excel, case):
    for function, arguments, expected in case.calls:
        assert excel.call(function, *arguments) == about(expected), function


@given(companies)
@settings(max_examples=20)
def test_the_posterior_in_a_cell_equals_the_batch(excel, company):
    assert excel.call("ANCHORED_POSTERIOR", *company.arguments) == about([company.published()])


def test_a_ledgers_cells_equal_the_batch(excel, tmp_path):
    ledger = windows_path(write_ledger(tmp_path))
    arguments, published = whole_publication(tmp_path, APRIL)
    assert excel.call("ANCHORED_GET", ledger, *arguments) == published
    assert excel.call("ANCHORED_GET", ledger, "0700", "eps", "2026Q1", "prior") == 0.8


def test_the_earnings_week_runs_over_com(own_excel, tmp_path):
    """A desk file's Record, Preview and Review, and a cell that follows the new record."""
    ledger = write_ledger(tmp_path)
    with (tmp_path / "panel.csv").open("a") as panel:
        panel.write("\n0700,eps,2026Q1,actual,2026-04-20,1.05")
        panel.write("\n0700,eps,2026Q2,consensus,2026-04-21,1.3")
    (tmp_path / "desk.toml").write_text('ledger = "desk.ledger"\ninputs = ["panel.csv"]')
    model = openpyxl.Workbook()
    model.active["A1"] = APRIL
    model.defined_names.add(DefinedName("Anchored_AsOf", attr_text="Sheet!$A$1"))
    model.save(tmp_path / "model.xlsx")
    own_excel.open(windows_path(tmp_path / "model.xlsx"))
    assert "3 reports to come" in own_excel.act("preview")
    assert own_excel.act("record").startswith("done: Record 3 of")
    assert own_excel.act("review").startswith("done: Wrote")
    assert len(list(tmp_path.glob("reports/desk *view *.xlsx"))) == 2
    asked = ("0700", "eps", "2026Q2", "consensus")
    published = published_in(ledger).cell(*asked)
    assert own_excel.call("ANCHORED_GET", "desk.toml", *asked) == published == 1.3


def test_tables_and_any_text_cross_both_ways(excel):
    panel = [["subject", "model", "consensus"], ["삼성 é", 1.1, 1.0], ["0700", NA, 1.0]]
    _, *rows = excel.call("ANCHORED_PUBLISH", panel, 45762.0, SET, "anchored_level")
    assert rows == about(
        [
            ["0700", "", "", 45762.0, False, "missing_input", SET, NA],
            ["삼성 é", "", "", 45762.0, True, "eligible", SET, 1.045],
        ]
    )
    assert excel.call("ANCHORED_PARAMS", SET)[3] == ["customary_beat", 0.02]
    assert excel.call("ANCHORED_EXPLAIN", 1.0, 1.0, None, SET) == [[0.02, 0, 0, SET, ""]]


def test_it_reconnects_after_python_is_killed(excel):
    excel.call("CONSENSUS_GAP", 3.0, 2.0)
    first = excel.kill_server()
    assert excel.call("CONSENSUS_GAP", column(3.0, 1.0), 2.0) == column(0.5, -0.5)
    assert excel.kill_server() != first
    assert excel.act("about").startswith("done: Anchored")


def test_python_imports_nothing_from_the_folder_that_excel_is_in(excel, tmp_path):
    for name in ("xlwings", "numpy", "anchored", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    excel.call("CONSENSUS_GAP", 3.0, 2.0)
    excel.kill_server()
    excel.work_in(windows_path(tmp_path))
    assert excel.call("CONSENSUS_GAP", 3.0, 2.0) == 0.5
    assert excel.in_server("__import__('sys').executable").endswith(
        "Neil\\env\\Scripts\\python.exe"
    )
    assert tmp_path.name not in excel.in_server("str(__import__('sys').path)")


def test_refresh_and_export_drive_the_workbook_over_com(excel, tmp_path, anchored_cli):
    closed, clicked = tmp_path / "closed.xlsx", tmp_path / "clicked.xlsx"
    write_template(closed, sample_panel(history=False), SAMPLE_AS_OF)
    excel.open(windows_path(closed))
    excel.call_back_on_recalculation()
    assert excel.act("refresh").startswith("done: Refreshed as of 2026-04-15")
    assert excel.called_back() == [0.5, 0.5]
    assert "not given its look" not in excel.log()
    excel.save(windows_path(clicked))
    assert anchored_cli("refresh", closed)[0] == 0
    assert published(clicked) == about(published(closed))

    digest = excel.act("export").split()[-1]
    audit = tmp_path / "clicked audit 2026-04-15.xlsx"
    assert anchored_cli("verify", audit, "--digest", digest)[0] == 0


def test_python_ends_with_excel_although_a_launcher_stands_between_them(excel):
    excel.call("CONSENSUS_GAP", 3.0, 2.0)
    assert "Python für Windows" in excel.in_server("__import__('sys')._base_executable")
    assert excel.stop_server()
    assert excel.call("CONSENSUS_GAP", 3.0, 2.0) == 0.5


def test_xlwings_alone_ends_an_excel_that_has_no_window(excel):
    """So the next tests can fail."""
    assert excel.beside_a_windowless_excel("-c", "import xlwings") == (0, "", False)


def test_no_command_ends_another_excel(own_excel):
    for *words, expected in (
        ("build", "--out", "A.xlam", 0),
        ("install", 0),
        ("doctor", 1),  # It finds no Excel to start.
        ("uninstall", 0),
    ):
        ran = own_excel.beside_a_windowless_excel("-m", "anchored", "addin", *words)
        status, output, is_running = ran
        assert (status, is_running) == (expected, True), output


def test_doctor_passes_every_step_over_com_and_quits_only_its_own_excel(own_excel):
    status, output, is_running = own_excel.doctor_with_this_as_excel()
    assert (status, is_running) == (0, True), output
    assert "ok      Example model" in output


@pytest.mark.parametrize(
    ("key", "name", "value", "words"),
    [
        (r"Policies\Microsoft\Office\16.0\excel\security", "requireaddinsig", 1, "ask IT"),
        (r"Microsoft\Office\16.0\Excel\Security", "RequireAddinSig", 0, "none that is known"),
        (
            r"Microsoft\Office\16.0\Excel\Resiliency\DisabledItems",
            "1A2B",
            "c:\\xlstart\\anchored.xlam".encode("utf-16-le"),
            "Disabled Items",
        ),
    ],
)
def test_trust_settings_are_read_from_the_registry(excel, key, name, value, words):
    assert words in excel.trust_finding(rf"Software\{key}", name, value)


def test_the_cause_of_a_failed_start_reaches_the_user(own_excel):
    own_excel.messages()  # By its first answer, the stand-in has imported all that it needs.
    packages = own_excel.environment / "Lib" / "site-packages"
    (broken := packages / "numpy.py").write_text("raise ImportError('numpy is broken')")
    assert own_excel.act("about").endswith("ImportError: numpy is broken")
    broken.write_text("raise OSError('numpy is blocked')")
    assert "Python process exited before" in own_excel.act("about")
    assert "OSError: numpy is blocked" in own_excel.log()
    (own_excel.environment / "Scripts" / "python.exe").unlink()
    assert "Could not create Python process" in own_excel.act("about")
