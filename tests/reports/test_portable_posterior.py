"""ANCHORED_POSTERIOR as a LAMBDA, against the batch."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from anchored import publish_anchored
from anchored.base.columns import DAY
from anchored.reports.portable import write_portable
from tests.excel.cases import NA, OMITTED, VALUE, column
from tests.reports.engines import ENGINES
from tests.reports.test_portable import calculated
from tests.support.panels import LONG_HEADER

FIELDS = ["posterior_level", "level_low", "level_high", "beat_probability"]
NOTHING = ["#N/A"] * len(FIELDS)
ONE_REPORT = (column(1.1), column(1.0))


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    path = tmp_path_factory.mktemp("portable") / "portable.xlsx"
    write_portable(path, ["eps-v2", "revenue-v2", "eps-v1"])
    return path


def spills(engine, portable, folder, calls):
    result = calculated(engine, portable, folder, [("ANCHORED_POSTERIOR", each) for each in calls])
    return [[result(index, 0, across) for across in range(4)] for index in range(len(calls))]


def batch(model, consensus, actuals, estimates, version):
    metric = version.removesuffix("-v2")
    rows = [("", "model", "2025-04-01", model), ("", "consensus", "2025-04-01", consensus)]
    for n, (actual, estimate) in enumerate(zip(actuals, estimates, strict=True)):
        period, day = f"{2021 + n // 4}Q{n % 4 + 1}", np.datetime64("2021-04-20") + 91 * n * DAY
        rows += [
            (period, "actual", str(day), actual),
            (period, "consensus", str(day - DAY), estimate),
        ]
    rows = [("A", metric, period or "2025Q1", *rest) for period, *rest in rows]
    panel = pd.DataFrame(rows, columns=LONG_HEADER).dropna()
    published = publish_anchored(panel, "2025-04-15", version, FIELDS)
    return published.set_index("period").loc["2025Q1", FIELDS].tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_it_gives_the_batchs_numbers(engine, portable, tmp_path):
    draw, companies = Random(0), []
    for version, size, model, count in [
        ("eps-v2", 1.0, 1.1, 14),
        ("eps-v2", -0.3, None, 5),
        ("eps-v2", 2.405, 9.0, 1),
        ("revenue-v2", 7e9, 7.2e9, 14),
    ]:
        estimates = [round(size * draw.choice([0.5, 1, 1.1, 4]), 2) for _ in range(count)]
        actuals = [round(each + size * draw.gauss(0.02, 0.05), 2) for each in estimates]
        if count > 1:
            actuals[-2] = None
        if count == 5:
            estimates[:2] = None, 0.0
        companies.append((model, size, actuals, estimates, version))

    calls = [(m, c, column(*past), column(*street), v) for m, c, past, street, v in companies]
    found = spills(engine, portable, tmp_path, calls)
    assert found == [pytest.approx(batch(*company), rel=1e-12) for company in companies]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_ways_to_give_a_history(engine, portable, tmp_path):
    two = batch(None, 1.0, [0.9, 1.2], [1.0, 1.1], "eps-v2")
    none = batch(None, 1.0, [], [], "eps-v2")
    ways = [
        ([[0.9, 1.2]], [[1.0, 1.1]], two),
        ([[0.9, "", 1.2]], column(1.0, 1.0, 1.1), two),
        (column(0.9, NA, "n/a", 1.2), column(1.0, 1.0, 1.0, 1.1), two),
        (1.2, 1.1, batch(None, 1.0, [1.2], [1.1], "eps-v2")),
        (None, None, none),
        (OMITTED, OMITTED, none),
    ]
    calls = [(None, 1.0, actuals, estimates, "eps-v2") for actuals, estimates, _ in ways]
    assert spills(engine, portable, tmp_path, calls) == [pytest.approx(way[-1]) for way in ways]


@pytest.mark.parametrize("engine", ENGINES)
def test_no_posterior_without_a_sound_consensus_and_a_set(engine, portable, tmp_path):
    calls = [(1.1, consensus, *ONE_REPORT, "eps-v2") for consensus in (None, 0.0, NA)]
    calls += [(1.1, 1.0, *ONE_REPORT, None)]
    assert spills(engine, portable, tmp_path, calls) == [NOTHING] * len(calls)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_wrong_argument_is_named(engine, portable, tmp_path):
    wrong = {
        "model is not a number": ("high", 1.0, *ONE_REPORT, "eps-v2"),
        "one cell each": (1.1, column(1.0, 2.0), *ONE_REPORT, "eps-v2"),
        "differ in length": (1.1, 1.0, column(1.0, 1.1), column(1.0), "eps-v2"),
        "one row or one column": (1.1, 1.0, [[1, 1], [1, 1]], [[1, 1], [1, 1]], "eps-v2"),
        "past_actuals holds": (1.1, 1.0, column("Actual", 1.1), column(1.0, 1.0), "eps-v2"),
        "past_consensus holds": (1.1, 1.0, column(1.0, 1.1), column(VALUE, 1.0), "eps-v2"),
        "without a posterior": (1.1, 1.0, *ONE_REPORT, "eps-v1"),
        "not in this workbook": (1.1, 1.0, *ONE_REPORT, "eps-v9"),
    }
    found = spills(engine, portable, tmp_path, list(wrong.values()))
    for words, (error, cause, *_) in zip(wrong, found, strict=True):
        assert error == "#VALUE!"
        assert words in cause
