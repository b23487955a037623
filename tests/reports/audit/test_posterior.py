"""An audit with the posterior shows the reports that it used, and redoes its sums."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchored.reports.audit.verify import verify_audit
from anchored.rule.fields import POSTERIOR_FIELDS
from tests.reports.audit.audits import (
    SMALL,
    edited,
    engine_table,
    export,
    forged,
    labelled,
    past_reports,
    posterior_sets,
    put,
    recalculated,
    season_with_history,
    table,
)
from tests.reports.engines import PyOpenVba, without_results
from tests.support import libreoffice
from tests.xlsx import conformance

NO_LEVELS = "posterior_surprise,surprise_low,surprise_high,beat_probability,history_count"
KINDS = [("default,posterior", False), (NO_LEVELS, False), (NO_LEVELS, True)]
# BEAT has a quarter missing, and a split before its oldest report. MISS has one report.
ROWS = [
    *SMALL,
    *past_reports("BEAT", "eps", [(2.1, 2.0), None, (1.9, 2.0), (9.2, 8.8)]),
    *past_reports("MISS", "eps", [(5.0, 5.5)]),
]


def exported(folder, rows=ROWS, fields="default,posterior", **choices):
    return export(folder, rows, params=posterior_sets(folder), fields=fields, **choices)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return exported(tmp_path_factory.mktemp("small"))


def assert_is_the_batch(redone, publication):
    batch = publication.all_columns
    for name in redone.keys() & POSTERIOR_FIELDS:
        size = np.abs(batch["consensus"]) if "level" in name else 1
        found, expected = np.array(redone[name], float), batch[name]
        assert np.array_equal(np.isnan(found), np.isnan(expected)), name
        assert not (np.abs(found - expected) > 1e-11 * np.fmax(size, np.abs(expected))).any(), name


def test_the_history_is_shown_with_its_sources_and_is_right_by_hand(small):
    history = table(small[0], "History")
    assert history["subject"] == ["BEAT"] * 3 + ["MISS"]
    assert history["past_period"] == ["2024Q4", "2024Q2", "2024Q1", "2024Q4"]
    assert history["announced"][0] == datetime(2025, 1, 27, 16, 5)
    assert history["past_actual_row"] == [14, 16, 18, 20]
    assert history["past_weight"] == pytest.approx([1, 0.8, 0.64, 1])
    # Consensus is a quarter of what it was, which is rescaled but for a factor of 1.25.
    assert history["past_surprise"] == pytest.approx([0.1, -0.1, 0.4 / 4 * 1.25, -0.5])
    posterior = table(small[0], "Posterior")
    assert posterior["history_count"] == [3, 0, 1, 0]
    # With no history it is the rule's number, or the customary beat where the model is refused.
    assert posterior["posterior_surprise"][1::2] == pytest.approx([0.065, 0.02])
    conformance.check(small[0])


def test_there_is_no_such_sheet_unless_a_field_of_the_posterior_is_chosen(tmp_path):
    path, *_ = exported(tmp_path, fields=None)
    assert not {"History", "Posterior"} & set(openpyxl.load_workbook(path).sheetnames)


def test_a_file_without_levels_states_no_range_or_chance_that_is_not_published(tmp_path):
    path, *_ = exported(tmp_path, fields="posterior_surprise")
    inputs = table(path, "Inputs")
    assert None not in inputs["stated_median"]
    assert {*inputs["stated_low"], *inputs["stated_high"], *inputs["stated_chance"]} == {None}
    assert recalculated(PyOpenVba, path).value("About", "B4").startswith("PASS")


def test_a_report_at_as_of_is_not_in_the_history(tmp_path):
    counts = []
    for as_of in ("2025-01-27T16:05", "2025-01-27T16:05:00.000001"):
        rows = [*ROWS, ("BEAT", "eps", "2025Q1", "consensus", "2025-01-20", 2.0)]
        sets = [posterior_sets(tmp_path)[0]]
        sets[0].write_text(sets[0].read_text().replace(', horizon = "next"', ""))
        path, _, digest = export(tmp_path, rows, as_of, sets, "posterior")
        assert verify_audit(path, digest).findings == []
        counts.append("2024Q4" in table(path, "History")["past_period"])
    assert counts == [False, True]


@settings(max_examples=9)
@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from(KINDS))
def test_the_formulas_give_the_batch(tmp_path_factory, seed, companies, kind):
    fields, exact = kind
    rows = season_with_history(seed, companies)
    path, publication, digest = exported(tmp_path_factory.mktemp("any"), rows, fields, exact=exact)
    engine = recalculated(PyOpenVba, path)
    assert_is_the_batch(engine_table(engine, path, "Posterior"), publication)
    assert engine.value("About", "B4").startswith("PASS")
    assert verify_audit(path, digest).findings == []


@pytest.mark.libreoffice
def test_libreoffice_redoes_the_posterior_and_what_it_saves_verifies(tmp_path):
    audits = [
        exported(tmp_path, season_with_history(seed, 200), fields, exact=exact, name=f"s{seed}")
        for seed, (fields, exact) in enumerate(KINDS)
    ]
    audits.append(exported(tmp_path, SMALL, name="no_history"))
    audits.append(exported(tmp_path, SMALL, as_of="2025-01-01", name="empty"))
    bare = [without_results(path, path.with_stem(f"bare_{path.stem}")) for path, *_ in audits]
    for (_, publication, digest), saved in zip(
        audits, libreoffice.convert(bare, tmp_path / "saved"), strict=True
    ):
        assert_is_the_batch(table(saved, "Posterior"), publication)
        assert labelled(saved, "About")["Verdict"].startswith("PASS")
        assert verify_audit(saved, digest).findings == []


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("History!F3", 2.5),
        ("History!E2", datetime(2025, 4, 15)),
        ("History!A5", 2),
        ("History!A2", 1e300),
        ("History!G2", None),
        ("Posterior!H2", 12),
    ],
)
def test_an_edit_is_named_and_not_blamed_on_the_publication(small, place, value):
    changed = edited(small[0], put(place, value))
    assert [each.place for each in verify_audit(changed).findings] == [place]
    assert recalculated(PyOpenVba, changed).value("About", "B4").startswith("FAIL")


def test_a_forger_who_seals_anew_cannot_change_a_chance(small, tmp_path, monkeypatch):
    chance = small[1].all_columns["beat_probability"] + [0.01, 0, 0, 0]
    path = forged(small[1], tmp_path / "forged.xlsx", monkeypatch, beat_probability=chance)
    (found,) = verify_audit(path).findings
    assert found.problem.startswith("the value is not what the inputs give")


def test_nor_use_a_report_from_the_future(small, tmp_path, monkeypatch):
    record = small[1].record
    reports = record.reports._replace(announced=record.reports.announced + np.timedelta64(80, "D"))
    publication = replace(small[1], record=record._replace(reports=reports))
    path = forged(publication, tmp_path / "forged.xlsx", monkeypatch)
    assert {each.problem for each in verify_audit(path).findings} == {
        "the stated figures fail the check 'history'"
    }


@pytest.mark.parametrize(
    ("field", "change"),
    [("posterior_surprise", [0, 0.02, 0, 0]), ("surprise_low", [0.03, 0, 0, 0])],
)
def test_nor_state_results_that_do_not_fit(tmp_path, monkeypatch, field, change):
    _, publication, _ = exported(tmp_path, fields=NO_LEVELS)
    changes = {field: publication.all_columns[field] + change}
    path = forged(publication, tmp_path / "forged.xlsx", monkeypatch, **changes)
    (found,) = verify_audit(path).findings
    assert found.problem == "the stated figures fail the check 'posterior_fits'"
    assert recalculated(PyOpenVba, path).value("About", "B4").startswith("FAIL")
