"""A file without levels holds no exact ratio."""

import io
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from anchored import publish_anchored
from anchored.rule.fields import DEFAULT_FIELDS, is_level
from anchored.rule.rounding import CONTRIBUTIONS
from tests.support.panels import AS_OF, ROUND, published

NO_LEVELS = [name for name in DEFAULT_FIELDS if not is_level(name)]
SIGNALS = ["expected_surprise", "consensus_gap", "revision"]


def wide(*rows, metric="eps"):
    frame = pd.DataFrame(rows, columns=["model", "consensus", "prior_consensus"])
    return frame.assign(subject=[f"S{row:03}" for row in range(len(rows))], metric=metric)


def test_ratios_are_rounded_to_a_hundredth_of_the_widest_gap():
    # Exactly: gap 1.7606%, revision 1.4286%, and 1% + 0.8803% + 0.2857% = 2.1660%.
    row = published(wide((2.89, 2.84, 2.80)), fields=NO_LEVELS).iloc[0]
    assert row[SIGNALS].tolist() == [0.02, 0.02, 0.015]
    assert row[list(CONTRIBUTIONS)].tolist() == [0.01, 0.01, 0.0]
    # 0.39% + 0.1364 * 1.7606% = 0.6301%
    revenue = wide((2.89, 2.84, None), metric="revenue")
    feed = publish_anchored(revenue, AS_OF, "revenue-v1", "expected_surprise")
    assert feed.expected_surprise.tolist() == [0.006]


@pytest.mark.parametrize(
    "options",
    [{"fields": "expected_surprise", "exact": True}, {"fields": "expected_surprise,model"}],
)
def test_a_level_or_exact_keeps_every_digit(options):
    result = published(wide((2.89, 2.84, None)), **options)
    assert result.expected_surprise.tolist() == pytest.approx([0.01 + 0.5 * 5 / 284], abs=1e-15)


def test_an_explanation_names_the_limit_and_not_the_ratio():
    rows = wide((4.61, 2.84, None), (2.84, 2.84, 1.93), (2890, 2.84, None))
    assert published(rows, fields="explanation").explanation.tolist() == [
        "gap is wider than the limit of 50%",
        "revision is wider than the limit of 40%",
        "model and consensus differ by a factor of about 1,000; check their units",
    ]
    assert published(rows).explanation[0] == "gap is 62.3%; the limit is 50%"


def test_a_row_without_a_set_is_rounded_too():
    result = published(wide((2.89, 2.84, None), metric="stores"), fields=NO_LEVELS)
    assert result.consensus_gap.tolist() == [0.02]


@pytest.mark.parametrize(("max_gap", "surprise"), [(1e9, 0.01), (0, 0.01)])
def test_a_set_with_an_extreme_limit_still_gives_a_number(max_gap, surprise):
    extreme = replace(ROUND, limits=ROUND.limits._replace(max_gap=max_gap))
    result = publish_anchored(wide((2, 2, None)), AS_OF, extreme, NO_LEVELS)
    assert result.expected_surprise.tolist() == [surprise]


def test_the_command_rounds_what_it_prints_and_writes(anchored_cli, tmp_path):
    wide((2.89, 2.84, None)).to_csv(panel := tmp_path / "panel.csv", index=False)
    words = "publish", panel, "--as-of", AS_OF, "--params", "eps-v1", "--fields", "consensus_gap"
    assert anchored_cli(*words)[1].splitlines()[1].endswith(",0.02")
    exact = pd.read_csv(io.StringIO(anchored_cli(*words, "--exact")[1]))
    assert exact.consensus_gap.tolist() == pytest.approx([5 / 284])
    for name, read in (
        ("feed.xlsx", partial(pd.read_excel, engine="openpyxl")),
        ("feed.parquet", pd.read_parquet),
    ):
        anchored_cli(*words, "--out", tmp_path / name)
        assert read(tmp_path / name).consensus_gap.tolist() == [0.02]


cents = st.integers(60, 140).map(lambda count: count / 100)
rows = st.lists(st.tuples(cents, cents, st.none() | cents), min_size=1, max_size=20)


@given(rows)
def test_rounded_ratios_are_near_multiples_of_the_step_and_sum(rows):
    rounded = published(wide(*rows), fields=NO_LEVELS)
    exact = published(wide(*rows), fields=NO_LEVELS, exact=True)
    for name in (*SIGNALS, *CONTRIBUTIONS):
        assert rounded[name].isna().equals(exact[name].isna())
        assert all(value == round(value * 200) / 200 for value in rounded[name].dropna())
        allowed = 0.0025 if name in SIGNALS else 0.005
        assert ((rounded[name] - exact[name]).dropna().abs() <= allowed + 1e-12).all()
    total = rounded[list(CONTRIBUTIONS)].sum(axis=1, skipna=False)
    assert total.tolist() == pytest.approx(
        rounded.expected_surprise.tolist(), abs=1e-15, nan_ok=True
    )


@given(rows, st.sampled_from([0.1, 3, 7, 1000]))
def test_the_file_is_the_same_in_any_unit(rows, factor):
    scaled = [[value and value * factor for value in row] for row in rows]
    assert_frame_equal(
        published(wide(*scaled), fields=NO_LEVELS),
        published(wide(*rows), fields=NO_LEVELS),
        check_exact=True,
    )
