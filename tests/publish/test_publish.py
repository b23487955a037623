from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import anchored
from anchored import AnchoredError, PanelError, publish_anchored, read_panel
from anchored.rule.fields import ALWAYS, DEFAULT_FIELDS
from tests.support.panels import AS_OF, ROUND, long_panel, published

MOMENT = datetime(2025, 4, 15)
PLAIN = long_panel(
    ("A", "model", "2025-04-10", 2.2),
    ("A", "consensus", "2025-04-01", 2.0),
    ("A", "consensus", "2025-03-01", 1.6),
)


def test_a_publication_has_every_field_of_its_reads():
    result = published(PLAIN)
    assert list(result) == [*ALWAYS, *DEFAULT_FIELDS]
    row = result.iloc[0]
    assert row[list(ALWAYS)].tolist() == [
        "A",
        "eps",
        "2025Q1",
        MOMENT,
        True,
        "eligible",
        "round-v1",
    ]
    numbers = [0.11, 2.22, 0.01, 0.05, 0.05, 0.1, 0.25, 2.2, 2.0, 1.6]
    assert row[list(DEFAULT_FIELDS[:10])].tolist() == pytest.approx(numbers)
    assert [f"{day:%m-%d}" for day in row[list(DEFAULT_FIELDS[10:13])]] == [
        "04-10",
        "04-01",
        "03-01",
    ]


def test_reads_are_strictly_before_their_moment():
    at_the_moment = long_panel(
        ("A", "model", "2025-04-15", 9),
        ("A", "consensus", "2025-03-16", 9),
        ("A", "actual", "2025-04-15", 9),
        ("B", "model", "2025-04-15", 9),
    )
    assert_frame_equal(published([PLAIN, at_the_moment]), published(PLAIN))
    assert published([PLAIN, at_the_moment], "2025-04-15 00:00:01").subject.tolist() == ["B"]


def test_the_summary_counts_each_outcome():
    others = long_panel(
        ("B", "model", "2025-04-10", 1),
        ("B", "consensus", "2025-04-10", "n/a"),
        ("C", "consensus", "2025-04-10", 1),
        ("C", "actual", "2025-04-14", 1),
    )
    assert published([PLAIN, others]).attrs["summary"] == {
        "published": 1,
        "refused": {"missing_input": 1},
        "already_reported": 1,
        "cells_without_value": 1,
        "notes": ("No consensus was found for 'B'.",),
    }


def test_the_training_window_includes_its_last_day():
    with pytest.raises(PanelError, match="training window of eps-v2"):
        publish_anchored(PLAIN, "2022-12-31 23:59")
    assert publish_anchored(PLAIN, "2023-01-01").empty
    with pytest.raises(PanelError, match="training window"):
        publish_anchored(long_panel(), "2023-01-01T08:00+09:00")


def test_each_row_gets_the_set_of_its_metric():
    wide = pd.DataFrame({"subject": "A", "KPI": ["EPS", "Sales", "stores", None]})
    wide = wide.assign(model=1.05, consensus=1)
    result = publish_anchored(wide, AS_OF).set_index("metric")
    versions = {"": "", "eps": "eps-v2", "revenue": "revenue-v2", "stores": ""}
    assert result.parameters_version.to_dict() == versions
    assert result.expected_surprise.dropna().tolist() == pytest.approx([0.0568, 0.0271])
    assert publish_anchored(wide, AS_OF, "eps-v1").eligible.tolist() == [True, True, False, False]


def test_fields_are_chosen_by_name():
    assert list(published(PLAIN, fields="Expected Surprise, subject")) == [
        *ALWAYS,
        DEFAULT_FIELDS[0],
    ]
    with pytest.raises(AnchoredError, match="no field 'surprise'"):
        published(PLAIN, fields=["surprise"])


def test_times_with_a_zone_are_instants():
    panel = long_panel(
        ("A", "model", "2025-04-15T08:59+09:00", 2.2),
        ("A", "model", "2025-04-14T19:00-05:00", 9),
        ("A", "consensus", "2025-04-01T00:00Z", 2.0),
    )
    row = published(panel, "2025-04-15T02:00+02:00").iloc[0]
    assert (row.model, row.as_of) == (2.2, MOMENT.replace(tzinfo=UTC))
    assert published(panel, "now").model.tolist() == [9]


def test_a_mix_of_clocks_says_how_to_mend_it():
    zoned = PLAIN.assign(timestamp=pd.to_datetime(PLAIN.timestamp, utc=True))
    with pytest.raises(PanelError, match="as in 2025-04-15T00:00Z"):
        published(zoned)
    with pytest.raises(PanelError, match="without a zone"):
        published(PLAIN, "2025-04-15T00:00Z")
    with pytest.raises(PanelError, match="Give every time a zone"):
        published([PLAIN, zoned])


def test_model_rows_from_another_table_replace_the_panels_own():
    forecasts = long_panel(("a", "model", "2025-04-02", 1.8), ("A", "actual", "2025-04-02", 1))
    assert published(read_panel(PLAIN, model=forecasts)).model.tolist() == [1.8]


def test_a_panel_does_not_change_with_the_frame_that_it_came_from():
    frame = PLAIN.copy()
    panel = read_panel(frame)
    frame.loc[0, "value"] = 9
    assert published([panel, panel]).model.tolist() == [2.2]


def test_the_rule_on_bare_numbers():
    model = pd.Series({"A": 2.2, "B": None, "C": 9})
    assert anchored.ConsensusGap().predict(-1.8, -2).tolist() == pytest.approx([0.1])
    result = anchored.AnchoredEstimate(ROUND).predict(model, 2.0, 1.6)
    assert result.eligibility_reason.tolist() == ["eligible", "missing_input", "gap_too_wide"]
    assert result.anchored_level["A"] == pytest.approx(2.22)
    with pytest.raises(PanelError, match="do not line up"):
        anchored.ConsensusGap().predict([1, 2], [1, 2, 3])


values = st.sampled_from([-1.0, 0.0, 0.3, 0.45, 1.0, 1.1, 1.4])


def observations(days_old):
    return st.lists(
        st.tuples(
            st.sampled_from(["A", "a", "b", "B ", "C"]),
            st.sampled_from(["model", "consensus"] * 6 + ["actual"]),
            st.sampled_from(days_old).map(lambda days: MOMENT - timedelta(days)),
            values,
        ),
        max_size=25,
    )


past, future = observations([0.5, 1, 30, 30.5, 45, 60, 61, 90, 91]), observations([0, -0.5, -40])


@given(past, future, st.randoms())
def test_later_rows_and_row_order_change_nothing(rows, later, random):
    mixed = rows + later + rows[:3]
    random.shuffle(mixed)
    assert_frame_equal(published(long_panel(*mixed)), published(long_panel(*rows)))


@given(past, future)
def test_reads_match_a_plain_search(rows, later):
    def search(subject, source, before):
        found = [r[2:] for r in rows + later if (r[0].strip().upper(), r[1]) == (subject, source)]
        newest = max((stamp for stamp, _ in found if stamp < before), default=None)
        return sorted({value for stamp, value in found if stamp == newest})

    expected = {}
    for subject in "ABC":
        reads = [search(subject, source, MOMENT) for source in ("model", "consensus")]
        if any(reads) and not search(subject, "actual", MOMENT):
            conflict = all(reads)
            reads.append(search(subject, "consensus", MOMENT - timedelta(30)))
            conflict &= any(len(read) > 1 for read in reads)
            expected[subject] = (*(read[0] if read else None for read in reads), conflict)
    result = published(long_panel(*rows, *later))
    result["conflict"] = result.eligibility_reason == "conflicting_input"
    found = result[["model", "consensus", "prior_consensus", "conflict"]].astype(object)
    found = found.where(found.notna(), None).itertuples(index=False, name=None)
    assert list(zip(result.subject.str.upper(), found, strict=True)) == list(expected.items())


@given(
    st.lists(st.tuples(values, values, st.none() | values, st.integers(-1, 40), st.integers(1, 30)))
)
def test_long_and_wide_forms_of_the_same_facts_agree(keys):
    long, wide = [], []
    for subject, (model, consensus, prior, *ages) in enumerate(keys):
        model_date, consensus_date = (MOMENT - timedelta(age) for age in ages)
        wide.append((subject, "eps", "1Q25", model, consensus, prior, model_date, consensus_date))
        long += [
            (subject, "model", model_date, model),
            (subject, "consensus", consensus_date, consensus),
            (subject, "consensus", MOMENT - timedelta(31), prior),
        ]
    headers = "subject metric period model consensus prior_consensus model_date consensus_date"
    fields = [name for name in DEFAULT_FIELDS if name != "prior_consensus_date"]
    assert_frame_equal(
        published(pd.DataFrame(wide, columns=headers.split()), fields=fields),
        published(long_panel(*long), fields=fields),
    )


def test_a_panel_with_nothing_known_yet_publishes_nothing():
    panel = long_panel(*(("A", "consensus", "2025-05-01", 1),) * 2).assign(period=["", "2025Q1"])
    assert published(panel).empty
