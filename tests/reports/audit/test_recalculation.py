"""With the saved results taken out, other programs must get the batch's reasons and numbers."""

from datetime import datetime

import pytest

from anchored.reports.audit.verify import verify_audit
from anchored.rule.gate import REASON_NAMES
from tests.excel.cases import EXAMPLE_TOML
from tests.reports.audit.audits import (
    SMALL,
    edited,
    engine_table,
    export,
    export_dense,
    labelled,
    put,
    recalculated,
    set_file,
    sort_rows,
    table,
)
from tests.reports.engines import ENGINES, IronCalc, PyOpenVba, without_results
from tests.support import libreoffice

NUMBERS = ("consensus_gap", "revision", "contribution_gap", "expected_surprise", "anchored_level")
SURPRISE = "expected_surprise"
WIDE = ("subject", "model", "consensus", "prior_consensus")


def assert_is_the_batch(workings, publication):
    batch = publication.all_columns
    assert workings["eligibility_reason"] == batch["eligibility_reason"].tolist()
    # Rounded terms and their sum are each written to 12 decimals.
    share = 1e-13 if publication.rounding is None else 2e-12
    for name in workings.keys() & NUMBERS:
        # A level near zero is the small difference of two larger numbers.
        sizes = batch["consensus"].tolist() if name == "anchored_level" else [1] * len(publication)
        for found, expected, size in zip(workings[name], batch[name].tolist(), sizes, strict=True):
            if expected != expected:
                assert found is None
            else:
                assert abs(found - expected) <= share * max(abs(size), abs(expected))


@pytest.mark.parametrize(("fields", "exact"), [(None, False), (SURPRISE, False), (SURPRISE, True)])
@pytest.mark.parametrize("engine_type", ENGINES)
def test_formula_engines_redo_a_dense_panel(engine_type, fields, exact, tmp_path):
    path, publication, _ = export_dense(
        tmp_path, seed=3 if fields else 4, keys=80, fields=fields, exact=exact
    )
    assert set(publication.all_columns["eligibility_reason"].tolist()) == set(REASON_NAMES)
    engine = recalculated(engine_type, path)
    workings = engine_table(engine, path, "Workings")
    assert_is_the_batch(workings, publication)
    assert engine.value("About", "B4").startswith("PASS")


def odd_audits(folder):
    """Each is unusual in some way that its formulas must follow."""
    every_metric = set_file(folder, EXAMPLE_TOML.replace('metrics = ["eps"]', ""), "all.toml")
    tokyo = [(*row[:4], "2020-12-30T00:00Z", row[5]) for row in SMALL[:2]]
    no_metric = [(row[0], "", "", *row[3:]) for row in SMALL]
    choices = {
        "empty": {"as_of": "2025-01-01"},
        "one_row": {"rows": SMALL[:3]},
        "all_refused": {"as_of": "2026-01-01"},
        "live": {"rows": [("A", 1.1, 1, 0.9), ("B", "", 1, "")], "headers": WIDE},
        "no_metric": {"rows": no_metric},
        "no_metric_two_sets": {"rows": no_metric, "params": ["eps-v1", "revenue-v1"]},
        "every_metric": {"params": every_metric},
        "zoned": {"rows": tokyo, "as_of": "2021-01-01T09:00+09:00"},
        "no_fields": {"fields": []},
        "one_level": {"fields": "anchored_level,explanation"},
        "ratios_and_dates": {"fields": "revision,consensus_gap,model_date"},
    }
    return [export(folder, name=name, **choice) for name, choice in choices.items()]


def test_unusual_audits_pass_their_checks(tmp_path):
    for path, publication, digest in odd_audits(tmp_path):
        engine = recalculated(PyOpenVba, path)
        assert engine.value("About", "B4") == labelled(path, "About")["Verdict"], path.stem
        reasons = publication.all_columns["eligibility_reason"].tolist()
        assert engine_table(engine, path, "Workings")["eligibility_reason"] == reasons
        assert verify_audit(path, digest).findings == []


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return export(tmp_path_factory.mktemp("small"))[0]


def failed_checks(path, engine_type=PyOpenVba):
    engine = recalculated(engine_type, path)
    results = {
        engine.value("Checks", f"A{r}"): engine.value("Checks", f"D{r}") for r in range(5, 16)
    }
    failed = [check for check, result in results.items() if result != "pass"]
    assert engine.value("About", "B4").startswith("FAIL" if failed else "PASS")
    return failed


@pytest.mark.parametrize(
    ("change", "failed"),
    [
        (put("Publication!A2", "beat"), ["key"]),
        (put("Publication!D2", datetime(2025, 4, 15, 0, 1)), ["key"]),
        (put("Publication!E5", True), ["gate"]),
        (put("Publication!H2", 0.0550001), ["surprise"]),
        (put("Publication!H2", None), ["surprise"]),
        (put("Publication!H2", "0.055"), ["surprise"]),
        (put("Publication!H5", 0), ["surprise"]),
        (put("Publication!I3", "#N/A"), ["level"]),
        (put("Publication!K2", 0.026), ["contributions"]),
        (put("Publication!N4", 0), ["signals"]),
        (put("Publication!P2", 2.21), ["values"]),
        (put("Publication!A6", "NEW"), ["rows"]),
        (put("Inputs!F2", datetime(2025, 4, 15)), ["no look ahead", "dates"]),
        (put("Inputs!P2", datetime(2025, 3, 16)), ["no look ahead", "dates"]),
        (put("Coefficients!C7", datetime(2025, 4, 15)), ["out of sample"]),
        (put("Coefficients!C9", 0.3), ["surprise", "level", "contributions"]),
        (put("Coefficients!C11", 46), ["gate", "surprise", "level", "contributions"]),
        (put("RowChecks!G3", None), ["gate"]),
    ],
)
def test_the_checks_in_the_sheet_notice_an_edit(small, change, failed):
    assert failed_checks(edited(small, change)) == failed


def test_the_checks_follow_a_sorted_publication(small):
    assert failed_checks(edited(small, sort_rows("Publication")), IronCalc) == []


@pytest.mark.libreoffice
def test_libreoffice_redoes_dense_panels_and_what_it_saves_verifies(tmp_path):
    fields = [None, None, None, None, "expected_surprise", "expected_surprise,consensus_gap"]
    audits = [export_dense(tmp_path, seed, 500, chosen) for seed, chosen in enumerate(fields)]
    audits += odd_audits(tmp_path)
    bare = [without_results(path, path.with_stem(f"bare_{path.stem}")) for path, *_ in audits]
    saved = libreoffice.convert([*bare, *(path for path, *_ in audits)], tmp_path / "saved")
    for (_, publication, digest), redone, resaved in zip(
        audits, saved, saved[len(audits) :], strict=False
    ):
        assert_is_the_batch(table(redone, "Workings"), publication)
        assert labelled(redone, "About")["Verdict"].startswith("PASS")
        assert verify_audit(redone, digest).findings == []
        assert verify_audit(resaved, digest).findings == []


@pytest.mark.libreoffice
def test_an_audit_that_is_sorted_and_recalculated_passes(tmp_path):
    path, _, digest = export(tmp_path)
    books = [
        edited(path, sort_rows(s)).rename(tmp_path / f"{s}.xlsx") for s in ("Publication", "Inputs")
    ]
    for saved in libreoffice.convert(books, tmp_path / "saved"):
        assert table(saved, "RowChecks")[f"{saved.stem.lower()}_row"] == [5, 4, 3, 2]
        assert labelled(saved, "About")["Verdict"].startswith("PASS")
        assert verify_audit(saved, digest).findings == []
