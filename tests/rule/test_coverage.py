"""Which set a row gets: its metric, the length of its period, its horizon and its model."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from anchored import ParameterError, publish_anchored, read_panel
from anchored.base.columns import Labels
from anchored.panel.known.point_in_time import read_at
from anchored.publish import match_sets, publish
from anchored.rule.sets.coverage import set_for_metric
from anchored.rule.sets.parameters import NO_SET
from anchored.rule.sets.scope import Scope
from tests.support.panels import LONG_HEADER, ROUND

NOW = datetime(2026, 4, 15)
NEXT = replace(
    ROUND,
    version="next-v1",
    metrics=("eps", "revenue"),
    limits=ROUND.limits._replace(max_consensus_age_days=60),
    scope=Scope("quarter", "next", model="own"),
)
LATER = replace(NEXT, version="later-v1", scope=Scope("quarter", "later", max_days_ahead=200))
YEARS = replace(NEXT, version="years-v1", scope=Scope("year"))


def estimates(period, metric="eps", days_old=1):
    yield "A", metric, period, "model", NOW - timedelta(1), 2.2
    yield "A", metric, period, "consensus", NOW - timedelta(days_old), 2.0


def actual(period, metric="eps", days_old=5):
    return "A", metric, period, "actual", NOW - timedelta(days_old), 2.1


def published(*rows, sets=NEXT):
    return publish_anchored(pd.DataFrame(rows, columns=LONG_HEADER), NOW, sets)


def eligible(*rows):
    result = published(*rows)
    return [f"{row.metric} {row.period}" for row in result[result.eligible].itertuples()]


def test_only_the_next_quarter_is_covered_and_the_rest_say_why():
    periods = ["2019Q1", "2026", "2026H1", "2026Q1", "2026Q2", "2029Q1", "spring"]
    result = published(*(row for period in periods for row in estimates(period)))
    assert result.period[result.eligible].tolist() == ["2026Q1"]
    assert set(result.eligibility_reason[~result.eligible]) == {"no_parameters"}
    assert result.consensus_gap.tolist() == pytest.approx([0.1] * 7)
    assert dict(zip(result.period, result.explanation, strict=True)) == {
        "2019Q1": "the period is past, and next-v1 is for reports to come; add its actual",
        "2026": "next-v1 covers only quarters, and this is a year; fit a set with: "
        "anchored fit --period year",
        "2026H1": "next-v1 covers only quarters, and this is a half-year; fit a set with: "
        "anchored fit --period half",
        "2026Q1": "",
        "2026Q2": "next-v1 covers only the next report, which is 2026Q1 until that has an actual; "
        "fit a set with: anchored fit --horizon later",
        "2029Q1": "next-v1 covers only the next report, and this period ends too far ahead; "
        "fit a set with: anchored fit --horizon later",
        "spring": "next-v1 needs to know the period; write it as 2026Q1 or as its last day",
    }


@pytest.mark.parametrize(
    ("as_of", "covered"),
    [
        ("2026-03-21 23:59", False),
        ("2026-03-22", True),
        ("2026-10-28 23:59", True),
        ("2026-10-29", False),
    ],
)
def test_the_period_ends_at_most_100_days_ahead_and_120_behind(as_of, covered):
    row = pd.DataFrame({"subject": ["A"], "period": "2026-06-30", "model": 2.2, "consensus": 2})
    assert publish_anchored(row, as_of, NEXT).eligible.tolist() == [covered]


@pytest.mark.parametrize(
    ("period", "covered"),
    [
        ("2024Q3", False),
        ("2025Q1", True),
        ("2027Q2", True),
        ("2027Q4", False),
        ("CY2027Q1", False),
        ("", True),
    ],
)
def test_a_fiscal_label_is_passed_over_only_when_surely_outside(period, covered):
    assert published(*estimates(period)).eligible.tolist() == [covered]


def test_an_actual_hands_on_to_the_following_quarter_once_it_is_known():
    both = [*estimates("2026Q1"), *estimates("2026Q2")]
    assert eligible(*both, actual("2026Q1")) == ["eps 2026Q2"]
    assert eligible(*both, actual("2026Q1", days_old=0)) == ["eps 2026Q1"]


def test_a_quarter_without_a_current_consensus_holds_up_nothing():
    result = published(*estimates("2025Q4", days_old=60.5), *estimates("2026Q1"))
    assert result.eligibility_reason.tolist() == ["stale_consensus", "eligible"]
    assert eligible(*estimates("2025Q4", days_old=60), *estimates("2026Q1")) == ["eps 2025Q4"]


def test_a_quarter_before_a_reported_one_is_past():
    rows = [*estimates("2025Q3"), actual("2025Q4", "revenue"), *estimates("2026Q1")]
    assert eligible(*rows) == ["eps 2026Q1"]


def test_the_next_report_is_the_companys_and_each_metric_waits_for_its_own_actual():
    assert eligible(*estimates("2026Q1"), *estimates("2026Q2", "revenue")) == ["eps 2026Q1"]
    rows = [*estimates("2026Q1"), *estimates("2026Q2"), *estimates("2026Q2", "revenue")]
    assert eligible(*rows, actual("2026Q1", "revenue")) == ["eps 2026Q1", "revenue 2026Q2"]


def test_sets_with_different_scopes_share_a_metric():
    periods = ["2026", "2026-03-31", "2026-09-30", "2026-12-31"]
    rows = [row for period in periods for row in estimates(period)]
    result = published(*rows, sets=[NEXT, LATER, YEARS])
    assert result.parameters_version.tolist() == ["years-v1", "next-v1", "later-v1", ""]
    assert "later-v1 covers only periods that end within 200 days" in result.explanation[3]
    with pytest.raises(ParameterError, match="next-v1 and round-v1 both cover eps"):
        published(*rows, sets=[NEXT, ROUND])


def test_a_set_without_a_scope_covers_all():
    rows = [row for period in ("2019Q1", "2029", "spring") for row in estimates(period)]
    assert published(*rows, sets=ROUND).eligible.all()


@pytest.mark.parametrize(
    ("listed", "metric", "chosen"),
    [
        (["sales"], "revenue", 0),
        (["sales", "revenue"], "revenue", 1),
        (["diluted eps"], "eps", 0),
        (["eps"], "eps (gaap)", 0),
        (["eps", "gaap eps"], "eps (gaap)", 1),
        (["ebitda"], "ebitda (adjusted)", 0),
        (["gaap eps", "adjusted eps"], "eps", 1),
        (["gaap eps"], "eps", NO_SET),
        (["adjusted eps"], "eps (gaap)", NO_SET),
        (["revenue"], "sales tax", NO_SET),
    ],
)
def test_a_set_covers_the_usual_names_of_its_metric_and_the_nearest_name_wins(
    listed, metric, chosen
):
    sets = [replace(ROUND, metrics=(name,)) for name in listed]
    assert set_for_metric(Labels.of([metric]), sets).tolist() == [chosen]


def test_a_snapshot_says_which_period_is_next():
    periods = ["next report", "next report +1", "report of 2026-04-28", "report of 2026-07-28"]
    result = published(*(row for period in periods for row in estimates(period)))
    assert result.period[result.eligible].tolist() == ["next report", "report of 2026-04-28"]


def test_a_row_gets_the_set_for_its_kind_of_model():
    kinds = ["", "Seasonal", "learned", "neural"]
    rows = pd.DataFrame({"subject": list("ABCD"), "metric": "eps", "model_kind": kinds})
    result = publish_anchored(rows.assign(model=2.2, consensus=2), NOW)
    assert result.parameters_version.tolist() == ["eps-v2", "eps-seasonal-v2", "eps-learned-v2", ""]
    assert result.expected_surprise[:2].tolist() == pytest.approx([0.0818, 0.04166])
    assert result.explanation[3].endswith("anchored fit --model-kind neural")


@pytest.mark.parametrize(
    ("model", "words"),
    [(1100, "about 1,000;"), (3.9e6, "a million;"), (3e-9, "a billion;"), (9000, "gap is")],
)
def test_a_slip_of_units_is_named(model, words):
    row = pd.DataFrame({"subject": ["A"], "model": model, "consensus": 2})
    assert words in publish_anchored(row, NOW, NEXT).explanation[0]


ENDS = ["2025-09-30", "2025-12-31", "2026-03-31", "2026-06-30", "2026-09-30"]


def observations(days_old):
    return st.lists(
        st.tuples(
            st.sampled_from("AAB"),
            st.sampled_from(["eps", "eps", "revenue"]),
            st.sampled_from(ENDS),
            st.sampled_from(["consensus"] * 7 + ["model", "actual"]),
            st.sampled_from(days_old).map(lambda days: NOW - timedelta(days)),
            st.just(2.0),
        ),
        min_size=1,
        max_size=20,
    )


past, future = observations([0.5, 20, 60, 61, 100]), observations([0, -1, -50])


def plain_horizon(rows, subject, metric, period, now):
    known = [row for row in rows if row[0] == subject and row[4] < now]

    def ahead(end):
        return (date.fromisoformat(end) - now.date()).days

    def is_past(end):
        actuals = [row for row in known if row[3] == "actual"]
        is_out = metric != "eps" and any(row[1:3] == ("eps", end) for row in actuals)
        return ahead(end) < -120 or is_out or any(row[2] > end for row in actuals)

    def awaited(end, seen):
        seen = [row for row in seen if row[2] == end]
        current = any(r[3] == "consensus" and now - r[4] <= timedelta(60) for r in seen)
        return current and not is_past(end) and all(row[3] != "actual" for row in seen)

    own = [row for row in known if row[1] == metric]
    if is_past(period):
        return "past"
    waits = any(awaited(end, known) or awaited(end, own) for end in ENDS if end < period)
    return "later" if waits or ahead(period) > 100 else "next"


@settings(max_examples=150)
@given(past, future, st.randoms())
def test_horizons_match_a_plain_search_at_one_moment_and_at_many(rows, later, random):
    panel = read_panel(pd.DataFrame(rows + later, columns=LONG_HEADER))
    keys = np.arange(panel.key_count)
    names = list(
        zip(*(getattr(panel.keys, part).tolist() for part in LONG_HEADER[:3]), strict=True)
    )
    own_moments = [NOW + timedelta(random.choice([-60, -20, 0, 1, 40])) for _ in keys]
    for given_as, moments in (NOW, [NOW] * len(keys)), (own_moments, own_moments):
        when = np.array(given_as, "datetime64[us]")
        facts, _ = match_sets(panel, [NEXT], keys, when, read_at(panel, when).model.observation)
        assert facts.horizon.tolist() == [
            plain_horizon(rows + later, *name, now)
            for name, now in zip(names, moments, strict=True)
        ]


@given(past, future, st.randoms())
def test_later_rows_and_row_order_do_not_change_the_next_report(rows, later, random):
    mixed = rows + later
    random.shuffle(mixed)
    assert_frame_equal(published(*mixed), published(*rows))


def test_revenue_is_not_published_once_its_quarters_eps_is_out():
    rows = [
        ("A", "revenue", period, source, "2026-04-01", 100)
        for period in ("2026-03-31", "2026-06-30")
        for source in ("model", "consensus")
    ]
    rows.append(("A", "eps", "2026-03-31", "actual", "2026-04-10", 1))
    result = publish_anchored(pd.DataFrame(rows, columns=LONG_HEADER), "2026-04-15")
    assert result.eligible.tolist() == [False, True]
    assert "past" in result.explanation[0]


def test_a_publication_keeps_the_facts_and_the_set_of_each_row():
    rows = [*estimates("2026-03-31"), *estimates("2026-06-30")]
    publication = publish(read_panel(pd.DataFrame(rows, columns=LONG_HEADER)), NOW, [LATER, NEXT])
    assert publication.facts.days_ahead.tolist() == [-15, 76]
    assert publication.chosen.tolist() == [1, 0]
