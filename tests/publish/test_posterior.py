"""The posterior's place in a publication. Its arithmetic is tested with the rule."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from anchored import ParameterError, load_parameters, publish_anchored, read_panel
from anchored.publish import publish
from anchored.rule.fields import ALWAYS, DEFAULT_FIELDS, POSTERIOR_FIELDS
from tests.excel.cases import OMITTED
from tests.excel.harness.formulas import call
from tests.support.panels import LONG_HEADER

NOW = datetime(2026, 4, 15)


def history(reports, subject="A", metric="eps"):
    """Quarters from (actual, consensus), oldest first. The last is 2025Q4."""
    rows = []
    for back, (actual, consensus) in enumerate(reversed(reports), 1):
        period, announced = str(pd.Period("2026Q1") - back), NOW - timedelta(91 * back - 15)
        rows += [
            (subject, metric, period, "consensus", announced - timedelta(2), consensus),
            (subject, metric, period, "actual", announced, actual),
        ]
    return rows


def today(model, consensus, subject="A", metric="eps", period="2026Q1"):
    values = {"model": model, "consensus": consensus}
    yesterday = NOW - timedelta(1)
    return [(subject, metric, period, source, yesterday, v) for source, v in values.items()]


def frame(*parts):
    return pd.DataFrame([row for part in parts for row in part], columns=LONG_HEADER)


def published(*parts, fields="posterior", **options):
    return publish_anchored(frame(*parts), NOW, fields=fields, **options)


def test_the_fields_come_only_when_asked_for():
    assert publish(read_panel(frame(today(2.2, 2))), NOW).record is None
    both = published(today(2.2, 2), fields="default, posterior")
    assert list(both) == [*ALWAYS, *DEFAULT_FIELDS, *POSTERIOR_FIELDS]


def test_without_history_the_median_is_the_rules_number():
    row = published(today(2.2, 2)).iloc[0]
    assert (row.history_count, row.posterior_level) == (0, pytest.approx(2.1636))


def test_it_needs_a_sound_consensus_and_a_set_but_no_model():
    result = published(
        today(None, 2), today(9, 2, "B"), today(2, 0, "C"), today(2, 2, "D", period="2026")
    )
    assert not result.eligible.any()
    assert result.posterior_surprise[:2].tolist() == pytest.approx([0.0318, 0.0318])
    assert result[list(POSTERIOR_FIELDS)][2:].isna().all(axis=None)


def test_sets_without_constants_stop_or_are_named():
    with pytest.raises(ParameterError, match=r"\[posterior\] table.* none in eps-v1 or revenue-v1"):
        published(today(2.2, 2), params="eps-v1,revenue-v1")
    panel = read_panel(frame(today(2.2, 2), today(2, 2, metric="revenue")))
    mixed = publish(panel, NOW, "eps-v1,revenue-v2", "beat_probability")
    assert np.isnan(mixed.columns["beat_probability"]).tolist() == [True, False]
    assert str(mixed.summary) == (
        "2 published, 0 refused. No posterior in 1 row, as eps-v1 has no [posterior] table"
    )


def test_the_constants_are_part_of_the_hash():
    shipped = load_parameters("eps-v2")
    assert replace(shipped, posterior=shipped.posterior._replace(tick=0)).sha256 != shipped.sha256


def test_a_file_without_levels_rounds_the_range_and_the_chance(anchored_cli, tmp_path):
    parts = history([(1.93, 1.87), (2.04, 2.01)]), today(2.17, 2.09)
    steps = {"posterior_surprise": 200, "surprise_low": 200, "beat_probability": 100}
    rounded, exact = (published(*parts, fields=steps, exact=each).iloc[0] for each in (False, True))
    for name, per_unit in steps.items():
        assert rounded[name] == round(exact[name] * per_unit) / per_unit != exact[name]
    frame(*parts).to_csv(panel := tmp_path / "panel.csv", index=False)
    _, out, _ = anchored_cli("publish", panel, "--as-of", NOW, "--fields", "history_count")
    assert out.endswith(",eps-v2,2\n")


def test_a_range_that_would_give_away_consensus_is_left_out_of_a_file_without_levels():
    parts = (
        today(0.42, 0.4),
        today(0.42, 0.4, metric="revenue"),
        history([(0.4, 0.38)], "B") + today(0.42, 0.4, "B"),
        history([(0.4, 0.38)] * 2, "C") + today(0.42, 0.4, "C"),
    )
    fields = ["posterior_surprise", "surprise_low", "surprise_high", "beat_probability"]
    feed = published(*parts, fields=fields)
    assert feed[fields].count(axis=1).tolist() == [1, 4, 1, 4]
    assert feed.attrs["summary"]["ranges_withheld"] == 2
    assert published(*parts, fields=fields, exact=True)[fields].notna().all(axis=None)


cents = st.integers(-150, 300).map(lambda count: count / 100)
reports = st.lists(st.tuples(cents, cents), max_size=14)
later = st.lists(
    st.tuples(
        st.sampled_from("AB"),
        st.just("eps"),
        st.sampled_from(["2024Q4", "2025Q3", "2025Q4", "2026Q1", "2026Q2"]),
        st.sampled_from(["model", "consensus", "actual"]),
        st.sampled_from([0, 1, 30]).map(lambda days: NOW + timedelta(days)),
        cents,
    )
)


@given(reports, st.none() | cents, cents, later, st.randoms())
def test_nothing_looks_ahead_and_the_range_holds_the_median(past, model, consensus, later, random):
    known = history(past) + today(model, consensus)
    mixed = known + later
    random.shuffle(mixed)
    result = published(known)
    assert_frame_equal(published(mixed), result, check_exact=True)
    row = result.iloc[0]
    if consensus:
        assert row.level_low <= row.posterior_level <= row.level_high
        assert row.surprise_low <= row.posterior_surprise <= row.surprise_high
        assert 0 <= row.beat_probability <= 1


@given(reports, reports, cents, cents)
def test_a_row_is_the_same_alone_and_among_others(past, others, model, consensus):
    own = history(past) + today(model, consensus)
    rest = history(others, "B") + today(1, 1, "B") + history(others, metric="revenue")
    assert_frame_equal(published(own, rest)[:1], published(own), rtol=1e-12)


@given(reports, st.none() | cents, cents, st.sampled_from(["default,posterior", "surprise_low"]))
def test_the_spilled_table_is_the_exact_batch(past, model, consensus, fields):
    rows = history(past) + today(model, consensus) + today(1.0, 1.0, period="2026Q2")
    cells = [LONG_HEADER, *([*row[:4], row[4].date(), row[5]] for row in rows)]
    headers, *spilled = call("ANCHORED_PUBLISH", cells, NOW.date(), OMITTED, fields)
    batch = published(rows, fields=fields, exact=True)
    assert headers == list(batch)
    for name in batch.select_dtypes(float):
        in_cells = [row[headers.index(name)] for row in spilled]
        numbers = [each if isinstance(each, float) else np.nan for each in in_cells]
        np.testing.assert_array_equal(numbers, batch[name])
