import numpy as np
import pandas as pd
import pytest

from anchored import PanelError, load_parameters, publish_anchored, read_panel
from anchored.research.history.events import read_events
from anchored.research.history.facts import read_facts
from anchored.research.history.series import periods_per_year, random_walk
from anchored.rule.gate import REASON_NAMES
from tests.research.simulated_history import long_panel, panel_of, simulate

HISTORY = panel_of("""
    A 2024Q1 model     2024-03-01 1.2
    A 2024Q1 consensus 2024-04-01 1.0
    A 2024Q1 consensus 2024-04-15 1.1
    A 2024Q1 consensus 2024-04-20 9
    A 2024Q1 actual    2024-06-01 7
    A 2024Q1 actual    2024-04-20 1.3
    A 2024Q1 actual    2024-04-20 1.3
    A 2024Q2 consensus 2024-07-01 1.0
    B 2024Q1 model     2024-04-01 1.0
    B 2024Q1 consensus 2024-04-01 1.0
    B 2024Q1 actual    2024-04-20 1.0
    B 2024Q1 actual    2024-04-20 2.0
""")


def test_an_event_is_a_first_actual_with_what_was_known_strictly_before_it():
    events = read_events(read_panel(HISTORY))
    assert events.keys.period.tolist() == ["2024Q1", "2024Q1"]
    assert (events.actual[0], events.inputs.consensus[0]) == (1.3, 1.1)
    assert events.announced[0] == np.datetime64("2024-04-20")


def test_a_lead_reads_earlier():
    assert read_events(read_panel(HISTORY), lead_days=5).inputs.consensus[0] == 1.0
    with pytest.raises(PanelError, match="not -1"):
        read_events(read_panel(HISTORY), lead_days=-1)


def test_first_actuals_in_conflict_are_refused():
    reasons = read_events(read_panel(HISTORY)).estimate([load_parameters("eps-v1")]).reason
    assert [REASON_NAMES[code] for code in reasons] == ["eligible", "conflicting_input"]


def test_an_undated_value_is_never_read_into_history():
    live = pd.DataFrame({"subject": ["A"], "period": "2024Q1", "model": 1.3, "consensus": 1.3})
    inputs = read_events(read_panel([HISTORY, live], metric="eps")).inputs
    assert (inputs.model[0], inputs.consensus[0]) == (1.2, 1.1)


@pytest.mark.parametrize("lead", [0, 10, 25])
def test_each_event_gets_what_a_publication_would_have_said(lead):
    panel = read_panel(long_panel(simulate(firms=6, quarters=2)))
    events = read_events(panel, lead)
    estimates = events.estimate([load_parameters("eps-v1")])
    for row in range(len(events)):
        published = publish_anchored(panel, events.as_of[row], "eps-v1").set_index(
            ["subject", "period"]
        )
        expected = published.loc[events.keys.subject.at(row), events.keys.period.at(row)]
        assert REASON_NAMES[estimates.reason[row]] == expected["eligibility_reason"]
        np.testing.assert_equal(estimates.anchored_level[row], expected["anchored_level"])


def test_the_random_walk_is_the_last_actual_known_for_a_period_of_that_length():
    panel = read_panel(
        panel_of("""
        A 2023   actual 2024-01-20 40
        A 2023Q4 actual 2024-01-20 10
        A 2024   actual 2025-01-20 50
        A 2024Q1 actual 2024-04-20 11
        A 2024Q2 actual 2024-07-20 12
        B 2024Q2 actual 2024-07-21 99
        """)
    )
    nan = np.nan
    np.testing.assert_equal(random_walk(read_events(panel)), [nan, nan, 40, 10, 11, nan])
    np.testing.assert_equal(random_walk(read_events(panel, 100)), [nan, nan, 40, nan, 10, nan])
    assert periods_per_year(read_events(panel)).tolist() == [1, 4, 1, 4, 4, 4]


@pytest.mark.parametrize(
    ("next_day", "count"), [("2024-04-25", 4), ("2024-07-25", 2), ("2025-01-15", 1)]
)
def test_periods_named_by_date_take_their_length_from_the_announcements(next_day, count):
    panel = panel_of(f"A 2023-12 actual 2024-01-20 1\nA 2024-12 actual {next_day} 1")
    assert periods_per_year(read_events(read_panel(panel))).tolist() == [count, count]


FACTS = pd.DataFrame(
    [
        ["a ", "2024-01-01", 10, 500, "Banks"],
        ["A", "2024-02-01", 11, None, "Banks"],
        ["B", "2024-01-01", 20, 1, "Mines"],
        ["B", "2024-01-01", 21, 1, "Mines"],
        ["Other", "2024-01-15", 99, 9, "Mines"],
    ],
    columns=["Ticker", "Date", "Price", "Book Value", "Sector"],
)


@pytest.mark.parametrize(
    ("name", "firm", "day", "expected"),
    [
        ("price", 0, "2024-01-01", np.nan),
        ("price", 0, "2024-02-01", 10),
        ("price", 0, "2024-02-02", 11),
        ("price", 0, "2024-06-01", np.nan),
        ("book_value", 0, "2024-02-02", 500),
        ("price", 1, "2024-02-02", np.nan),
        ("book_value", 1, "2024-02-02", 1),
        ("market_cap", 0, "2024-02-02", np.nan),
    ],
)
def test_a_fact_is_the_latest_recent_one_from_strictly_before(name, firm, day, expected):
    facts = read_facts(FACTS, read_panel(HISTORY))
    assert facts.names == ("price", "book_value")
    found = facts.before(name, np.array([firm]), np.array([day], "datetime64[us]"), 90)
    np.testing.assert_equal(found, [expected])


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        (FACTS.assign(Ticker="Z US Equity"), "shares no ticker"),
        (FACTS.assign(Date="2024-01-01T00:00Z"), "but those in your estimates have none"),
        (FACTS[["Ticker", "Date", "Sector"]], "holds no facts"),
    ],
)
def test_facts_that_cannot_serve_the_panel_are_refused(facts, message):
    with pytest.raises(PanelError, match=message):
        read_facts(facts, read_panel(HISTORY))


def test_facts_on_two_sheets_are_refused_with_advice_that_works(tmp_path):
    facts = pd.DataFrame({"subject": ["A"], "date": ["2025-01-02"], "price": [10.0]})
    with pd.ExcelWriter(path := tmp_path / "facts.xlsx") as book:
        for sheet in ("One", "Two"):
            facts.to_excel(book, sheet_name=sheet, index=False)
    with pytest.raises(PanelError, match=r"'One', 'Two'\. Save one in a file of its own"):
        read_facts(path, read_panel(HISTORY))
