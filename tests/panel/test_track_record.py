import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anchored import read_panel
from anchored.base.columns import DAY
from anchored.panel.known.track_record import track_record
from anchored.panel.model import LIVE, Source
from anchored.panel.parse.period_places import NEXT_YEAR
from tests.support.panels import LONG_HEADER

TODAY = np.datetime64("2025-04-15", "us")
OPEN = ("A", "eps", "2025Q1", "consensus", "2025-04-10", 1.0)


def report(period, announced, actual, consensus, subject="A", metric="eps"):
    eve = str(np.datetime64(announced) - DAY)
    return [
        (subject, metric, period, "consensus", eve, consensus),
        (subject, metric, period, "actual", announced, actual),
    ]


def panel_of(rows):
    return read_panel(pd.DataFrame([OPEN, *rows], columns=LONG_HEADER))


def key_of(panel, period="2025Q1"):
    keys = list(zip(*(labels.tolist() for labels in panel.keys), strict=True))
    return keys.index(("A", "eps", period))


def pairs(past, row=0):
    present = past.present[row]
    return list(zip(past.actual[row, present], past.consensus[row, present], strict=True))


def history(rows, period="2025Q1", as_of=TODAY):
    panel = panel_of(rows)
    return pairs(track_record(panel, np.array([key_of(panel, period)]), as_of).past)


def test_only_the_same_company_metric_and_length_of_period_count():
    rows = [
        *report("2024Q4", "2025-01-20", 1.4, 1.3),
        *report("2024Q1", "2024-04-20", 1.1, 1.0),
        *report("2024", "2025-01-20", 5.0, 4.9),
        *report("2024Q4", "2025-01-20", 2.0, 2.1, subject="B"),
        *report("2024Q4", "2025-01-20", 900, 890, metric="revenue"),
        ("A", "eps", "2025", "consensus", "2025-04-10", 5.5),
    ]
    assert history(rows) == [(1.4, 1.3), (1.1, 1.0)]
    assert history(rows, period="2025") == [(5.0, 4.9)]


def test_a_snapshots_next_year_gets_no_quarters():
    rows = [
        *report("2024-12-31", "2025-01-20", 1.4, 1.3),
        ("A", "eps", NEXT_YEAR, "consensus", "2025-04-10", 5.5),
    ]
    assert history(rows, period=NEXT_YEAR) == []
    assert history(rows) == [(1.4, 1.3)]


def test_it_reads_the_first_actual_and_the_consensus_just_before_and_says_where():
    panel = panel_of(
        ("A", "eps", "2024Q4", *row)
        for row in [
            ("consensus", "2024-12-01", 1.2),
            ("consensus", "2025-01-19", 1.3),
            ("consensus", "2025-01-20", 1.4),
            ("actual", "2025-03-01", 0.9),
            ("actual", "2025-01-20", 1.4),
        ]
    )
    record = track_record(panel, np.array([key_of(panel)]), TODAY)
    assert pairs(record.past) == [(1.4, 1.3)]
    [[position]], reports = record.report, record.reports
    assert panel.row[reports.actual_observation[position]] == panel.row[-1]
    assert panel.value[reports.consensus_observation[position]] == 1.3
    assert reports.announced[position] == np.datetime64("2025-01-20")
    assert reports.consensus_date[position] == np.datetime64("2025-01-19")
    assert reports.key[position] == key_of(panel, "2024Q4")


@pytest.mark.parametrize(
    "rows",
    [
        [("actual", "2025-01-20", 1.4)],
        [("consensus", "2025-01-19", 0.0), ("actual", "2025-01-20", 1.4)],
        [("consensus", "2024-09-21", 1.3), ("actual", "2025-01-20", 1.4)],
        [("consensus", "2025-04-14", 1.3), ("actual", "2025-04-15", 1.4)],
        [("consensus", "2025-01-19", 1.3), *(("actual", "2025-01-20", x) for x in (1.4, 1.5))],
        [*(("consensus", "2025-01-19", x) for x in (1.2, 1.3)), ("actual", "2025-01-20", 1.4)],
    ],
    ids=["no consensus", "zero", "stale", "at as_of", "two actuals", "two consensus values"],
)
def test_an_unusable_report_is_left_out(rows):
    assert history([("A", "eps", "2024Q4", *row) for row in rows]) == []


@pytest.mark.parametrize("undated", ["consensus", "actual"])
def test_an_undated_value_is_no_history(undated):
    panel = panel_of(report("2024Q4", "2025-01-20", 1.4, 1.3))
    panel.timestamp[1:][panel.source[1:] == Source[undated.upper()]] = LIVE
    assert pairs(track_record(panel, np.array([key_of(panel)]), TODAY).past) == []


def test_the_latest_twelve_are_kept():
    rows = []
    for n in range(16):
        announced = str(np.datetime64("2020-04-20") + 91 * n * DAY)
        rows += report(f"{2020 + n // 4}Q{n % 4 + 1}", announced, actual=n, consensus=1)
    assert [actual for actual, _ in history(rows)] == list(range(15, 3, -1))


observations = st.lists(
    st.tuples(
        st.sampled_from("AAB"),
        st.just("eps"),
        st.sampled_from(["2024Q2", "2024Q3", "2024Q4"]),
        st.sampled_from(["consensus", "actual"]),
        st.integers(1, 9).map("2025-03-0{}".format),
        st.sampled_from([1.0, 1.1, 1.2]),
    ),
    min_size=10,
    max_size=30,
)


@given(observations)
def test_each_moment_sees_what_a_file_cut_off_at_that_moment_holds(rows):
    days = [f"2025-03-0{day}" for day in (4, 7, 9)]
    panel = panel_of(rows)
    past = track_record(panel, np.full(3, key_of(panel)), np.array(days, "datetime64[us]")).past
    for row, day in enumerate(days):
        assert pairs(past, row) == history([each for each in rows if each[4] < day])
