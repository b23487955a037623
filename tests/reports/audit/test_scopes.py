"""Each row's set is shown with what it was chosen on, and the formulas choose it again."""

import pytest

from anchored.reports.audit.verify import verify_audit
from tests.reports.audit.audits import (
    edited,
    engine_table,
    export,
    labelled,
    put,
    recalculated,
    scoped_set,
    table,
)
from tests.reports.engines import ENGINES, IronCalc, without_results
from tests.support import libreoffice

# As of 2025-04-15: a row's subject, metric and period, and the set that must cover it.
ROWS = [
    ("A", "eps", "2025Q1", "next"),
    ("A", "eps", "2025Q2", "soon"),
    ("A", "eps", "2029Q1", None),
    ("B", "eps", "2019Q1", None),
    ("C", "eps", "FY2025", "yearly"),
    ("D", "sales tax", "2025Q1", None),
    ("E", "sales tax", "FY2025", "yearly"),
    ("F", "eps", "spring", None),
]


@pytest.fixture(scope="module")
def scoped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scoped")
    sets = [
        scoped_set(folder, "seasonal", 'period = "quarter", horizon = "next", model = "seasonal"'),
        scoped_set(folder, "next", 'period = "quarter", horizon = "next", model = "own"'),
        scoped_set(folder, "soon", 'period = "quarter", horizon = "later", max_days_ahead = 200'),
        scoped_set(folder, "yearly", 'period = "year"', metrics=None),
    ]
    rows = [
        (*row[:3], source, "2025-04-10", value)
        for row in ROWS
        for source, value in (("model", 2.2), ("consensus", 2.0))
    ]
    # Without a model, a row fits both sets for the next report, and gets the first.
    rows.append(("G", "eps", "2025Q1", "consensus", "2025-04-10", 2.0))
    return export(folder, rows, params=sets)[0]


def assert_sets_are_right(workings):
    assert workings["parameters_version"] == [*(row[3] for row in ROWS), "seasonal"]
    assert workings["coverage"] == [
        *("covered" if r[3] else "out of scope" for r in ROWS),
        "covered",
    ]


def test_the_facts_and_the_choice_are_shown(scoped):
    inputs = table(scoped, "Inputs")
    assert inputs["horizon"][:4] == ["next", "later", "later", "past"]
    assert inputs["period_length"][3:5] == ["quarter", "year"]
    assert inputs["model_kind"][-2:] == ["own", None]
    assert_sets_are_right(table(scoped, "Workings"))
    assert verify_audit(scoped).findings == []


@pytest.mark.parametrize("engine_type", ENGINES)
def test_formula_engines_choose_the_same_sets(scoped, engine_type):
    engine = recalculated(engine_type, scoped)
    assert_sets_are_right(engine_table(engine, scoped, "Workings"))
    assert engine.value("About", "B4").startswith("PASS")


@pytest.mark.libreoffice
def test_so_does_libreoffice(scoped, tmp_path):
    (saved,) = libreoffice.convert([without_results(scoped, tmp_path / "a.xlsx")], tmp_path / "out")
    assert_sets_are_right(table(saved, "Workings"))
    assert verify_audit(saved).findings == []


def test_a_widened_scope_fails_in_the_sheet_and_loses_the_sets_hash(scoped):
    row = 4 + list(labelled(scoped, "Coefficients"))[2:].index("scope_days_ahead")
    changed = edited(scoped, put(f"Coefficients!E{row}", 9999))
    assert [each.place for each in verify_audit(changed).findings] == [
        f"Coefficients!E{row}",
        "Set soon",
    ]
    assert recalculated(IronCalc, changed).value("About", "B4").startswith("FAIL")


def test_a_metric_without_a_set_is_told_from_a_row_out_of_scope(tmp_path):
    keys = [("A", "eps", "2029Q1"), ("A", "ebit", "2025Q1")]
    rows = [(*key, "consensus", "2025-04-10", 2.0) for key in keys]
    path, *_ = export(tmp_path, rows, params=["eps-v2", "revenue-v2"])
    assert table(path, "Workings")["coverage"] == ["no set for metric", "out of scope"]
    assert verify_audit(path).known_sets == ("eps-v2", "revenue-v2")


@pytest.mark.parametrize("engine_type", ENGINES)
def test_a_set_covers_its_metric_under_another_name(tmp_path, engine_type):
    for_sales = scoped_set(tmp_path, "mine", 'period = "quarter"', metrics='["sales"]')
    names = ["Adjusted EPS", "GAAP EPS", "Revenue"]
    rows = [("A", name, "2025Q1", "consensus", "2025-04-10", 2.0) for name in names]
    path, *_ = export(tmp_path, rows, params=["eps-v2", for_sales])
    assert table(path, "Inputs")["listed_metric"] == ["eps", "eps", "sales"]
    worked = engine_table(recalculated(engine_type, path), path, "Workings")
    assert worked["parameters_version"] == ["eps-v2", "eps-v2", "mine"]
    assert verify_audit(path).findings == []
