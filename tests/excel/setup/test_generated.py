"""The files that are made by a script: the function reference and the analyst's model."""

import re
import zipfile

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from anchored.excel.ribbon.buttons import BUTTONS
from docs.scripts import build_functions
from tests.excel.cases import Error
from tests.excel.harness.interpreted import from_vba
from tests.excel.harness.matching import about
from tests.excel.harness.stand_in import evaluated
from workbooks.build_model import MODEL, build


def test_the_reference_is_current():
    written = build_functions.PAGE.read_text("utf-8")
    assert written == build_functions.current_page(), "run docs/scripts/build_functions.py"


def test_the_guides_first_formulas_give_what_it_says(excel):
    guide = build_functions.PAGE.read_text("utf-8")
    shown = re.findall(r"(?m)^=(.*\)) +(\S+)$", guide)
    assert len(shown) == 3
    for formula, result in shown:
        value = from_vba(evaluated(excel, formula))
        assert (value.text if isinstance(value, Error) else str(value)) == result


def _cells(path, **options):
    book = openpyxl.load_workbook(path, **options)
    return {
        (sheet.title, cell.coordinate): cell.value
        for sheet in book
        for row in sheet
        for cell in row
        if cell.value is not None
    }


def test_the_model_is_current(tmp_path):
    def described(path):
        written = _cells(path).items()
        formulas = {at: vars(v) if isinstance(v, ArrayFormula) else v for at, v in written}
        return formulas, _cells(path, data_only=True)

    build(tmp_path / "fresh.xlsx")
    assert described(MODEL) == described(tmp_path / "fresh.xlsx"), "run workbooks/build_model.py"
    with zipfile.ZipFile(MODEL) as parts:
        assert "xl/metadata.xml" in parts.namelist(), "without it, Excel would not spill"


def test_the_models_saved_results_are_what_its_formulas_give(excel):
    saved = openpyxl.load_workbook(MODEL, data_only=True)
    excel.open(MODEL)
    spills = {at: each for at, each in _cells(MODEL).items() if isinstance(each, ArrayFormula)}
    assert len(spills) == 7
    for (sheet, _), formula in spills.items():
        rows = from_vba(evaluated(excel, formula.text[1:].replace("Model!", "")))
        shown = [[cell.text if isinstance(cell, Error) else cell for cell in row] for row in rows]
        kept = [["" if c.value is None else c.value for c in r] for r in saved[sheet][formula.ref]]
        assert shown == about(kept), formula.text
    # 12.4 * 98 * 0.142 * 0.79 / 118 = 1.155263, against a consensus of 1.08.
    assert saved["Model"]["D36"].value == pytest.approx(1.08 * 1.0318 + 0.5 * 0.075263, abs=1e-6)


def test_the_guide_lists_every_button():
    guide = build_functions.PAGE.with_name("excel.md").read_text("utf-8")
    for button in BUTTONS:
        assert f"| {button.label} | `{button.macro}` | `{button.action}` |" in guide
