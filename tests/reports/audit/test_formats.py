"""The pinned audits are never built again. A change that fails here needs a new format."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from anchored.reports.audit.formats import FORMATS
from anchored.reports.audit.shape import AuditSheet
from anchored.reports.audit.verify import verify_audit
from anchored.rule.fields import FIELDS
from anchored.rule.sets.catalog import add_to_user_folder
from anchored.sheets.pages import PROSE, Page, cell
from tests.reports.audit.audits import edited, export, labelled, put, scoped_set

HERE = Path(__file__).parent
PINNED = {
    f"{listing.parent.name}/{name}": digest
    for listing in sorted(HERE.glob("format*/digests.json"))
    for name, digest in json.loads(listing.read_text()).items()
}


@pytest.mark.parametrize("name", PINNED)
def test_a_pinned_audit_will_always_verify(name):
    assert verify_audit(HERE / name, PINNED[name]).findings == []


def test_the_newest_format_holds_every_field():
    """An audit with a field that its format lacks would not verify."""
    assert FORMATS[max(FORMATS)].fields == {name: each.kind for name, each in FIELDS.items()}


def test_a_new_format_with_another_sheet_and_step_leaves_the_old_ones_valid(tmp_path, monkeypatch):
    def trial_page(content):
        page = Page("Trial", [30])
        page.add_title("Trial", "A sheet that no release has.")
        page.add(cell(float(content.shape.rows), PROSE, "row_count"))
        return page

    latest = FORMATS[max(FORMATS)]
    trial = replace(
        latest,
        number=latest.number + 1,
        sheets={**latest.sheets, "Trial": AuditSheet(trial_page, "On trial.")},
        steps=lambda shape: {**latest.steps(shape), "twice": "2*{line}"},
        rework=lambda given: {**latest.rework(given), "twice": 2 * given.inputs["line"]},
    )
    monkeypatch.setitem(FORMATS, trial.number, trial)

    path, _, digest = export(tmp_path)
    assert labelled(path, "About")["Trial"] == "On trial."
    assert verify_audit(path, digest).findings == []
    assert verify_audit(edited(path, put("Trial!A4", 4))).findings[0].place == "Trial!A4"
    for name, pinned in PINNED.items():
        assert verify_audit(HERE / name, pinned).findings == []


def test_an_old_set_is_not_held_to_a_later_one_of_its_name(tmp_path):
    add_to_user_folder(scoped_set(tmp_path, "example-v1", 'period = "quarter"'))
    found = verify_audit(HERE / "format1/small.xlsx")
    assert (found.findings, found.unknown_sets) == ([], ("example-v1",))
