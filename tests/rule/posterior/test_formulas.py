"""The formula text against Python, in formula engines that share no code with us."""

import math
import random

import numpy as np
import openpyxl
import pytest
from openpyxl.utils import get_column_letter

from anchored.rule.formulas import STEPS, formula
from anchored.rule.posterior.constants import MAX_REPORTS
from anchored.rule.posterior.formulas import POSTERIOR_STEPS
from anchored.rule.posterior.past import latest_reports
from anchored.rule.posterior.update import Posterior
from tests.reports.engines import ENGINES, without_results
from tests.rule.posterior.companies import ANY_UNIT, PER_SHARE, posterior_of
from tests.support.libreoffice import convert

RULE_STEPS = [step for step in STEPS if not step.endswith("_age")]
FIRST_ROW = 2


def companies():
    draw = random.Random(0)
    yield from ({"consensus": each, "history": [(1.1, 1.0)]} for each in (None, 0.0, 0.29, -0.57))
    yield {"consensus": 1.0, "history": [], "consensus_age": 91.0}
    yield {"consensus": 1.0, "history": [], "consensus_conflict": True}
    yield {"consensus": 1.0, "history": [(0.0, 0.02), (1e9, 1.0)], "model": 1.2}
    for count in range(26):
        chosen_set = draw.choice([PER_SHARE, ANY_UNIT])
        size = draw.choice([0.2, -1, 3]) * (1 if chosen_set is PER_SHARE else 1e9)
        past = [round(size * draw.choice([0.3, 1, 1.1, 4]), 2) for _ in range(count % 14)]
        yield {
            "consensus": round(size * draw.uniform(0.9, 1.1), draw.choice([2, 3])),
            "history": [(round(each + size * draw.gauss(0.03, 0.1), 2), each) for each in past],
            "model": draw.choice([None, size, size * 2]),
            "chosen_set": chosen_set,
        }


def cells_of(company):
    chosen_set = company.get("chosen_set", PER_SHARE)
    past = latest_reports(*np.array(company["history"], float).reshape(-1, 2).T)
    cells = {
        **dict.fromkeys(("model", "prior_consensus")),
        **dict.fromkeys(("model_age", "consensus_age", "prior_consensus_age"), 0),
        **{f"{name}_conflict": False for name in ("model", "consensus", "prior_consensus")},
        "set": 1,
        **chosen_set.coefficients._asdict(),
        **chosen_set.limits._asdict(),
        **chosen_set.posterior._asdict(),
    }
    cells |= {name: company[name] for name in company.keys() - {"history", "chosen_set"}}
    for name, values in past._asdict().items():
        known = dict(enumerate(values[0].tolist()))
        cells |= {f"{name}_{age}": known.get(age) for age in range(MAX_REPORTS)}
    return cells


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """A row for each company under a row of ages, and the column of each name."""
    rows = list(map(cells_of, companies()))
    names = [*rows[0], *RULE_STEPS, *POSTERIOR_STEPS]
    column = {name: get_column_letter(at) for at, name in enumerate(names, 1)}
    workbook = openpyxl.Workbook()
    sheet, oldest = workbook.active, MAX_REPORTS - 1
    for age in range(MAX_REPORTS):
        sheet[f"{column[f'actual_{age}']}1"] = age
    for row, cells in enumerate(rows, FIRST_ROW):
        terms = {name: f"{letter}{row}" for name, letter in column.items()}
        terms["past_age"] = f"{column['actual_0']}1:{column[f'actual_{oldest}']}1"
        for name in ("actual", "consensus"):
            terms[f"past_{name}"] = f"{terms[f'{name}_0']}:{terms[f'{name}_{oldest}']}"
        for name in names:
            value = cells[name] if name in cells else f"={formula(name, terms)}"
            if value is not None:
                sheet[terms[name]] = value
    path = tmp_path_factory.mktemp("posterior") / "posterior.xlsx"
    workbook.save(path)
    return without_results(path, path.with_name("bare.xlsx")), column


def check(value_at, column):
    for row, company in enumerate(companies(), FIRST_ROW):
        for field, expected in zip(Posterior._fields, posterior_of(**company), strict=True):
            found = value_at(f"{column[field]}{row}")
            if math.isnan(expected):
                assert found in ("", None), (company, field)
            else:
                assert found == pytest.approx(expected, rel=1e-10, abs=1e-12), (company, field)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_formulas_give_what_python_gives(book, engine):
    path, column = book
    calculator = engine(path)
    calculator.calculate()
    check(lambda address: calculator.value("Sheet", address), column)


@pytest.mark.libreoffice
def test_libreoffice_agrees(book, tmp_path):
    path, column = book
    sheet = openpyxl.load_workbook(*convert([path], tmp_path), data_only=True).active
    check(lambda address: sheet[address].value, column)
