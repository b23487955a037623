import re
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from anchored import AnchoredError, PanelError
from anchored.research.forecast.run import forecast
from tests.research.forecast.earnings import (
    KEY,
    announcements,
    card_table,
    few_trees,
    history,
    mean_error,
    rows_of,
    scored,
)

START = "2022-01-01"
EVENTS = announcements(quarters=17)
PANEL = history(EVENTS)


def learn(panel, start=START, **options):
    return forecast(panel, "learned", start, **options)


@pytest.fixture(scope="module")
def made():
    return learn(PANEL)


def test_one_forecast_for_each_consensus_observation_stamped_like_it(made):
    wanted = PANEL[(PANEL["source"] == "consensus") & (PANEL["timestamp"] >= START)]
    found = made.to_frame()
    columns = [*KEY, "timestamp"]
    assert found[columns].values.tolist() == sorted(wanted[columns].values.tolist())
    assert set(found["source"]) == {"model"}


@pytest.mark.parametrize("lead", [2, 70])
def test_it_learns_each_firms_habit_and_the_walk_down(made, lead):
    # The noise alone leaves an error of 0.02 * sqrt(2 / pi), which is 0.016.
    rows = scored(made, EVENTS, lead)
    assert mean_error(rows, rows["consensus"]) > 0.045
    assert 0.014 < mean_error(rows, rows["value"]) < 0.02


def test_each_yearly_window_ends_before_its_forecasts_begin(made):
    def span(text):
        first, last, reports = re.match(r"(\S+) to (\S+): (\d+) reports", text).groups()
        return first, last, int(reports)

    windows = card_table(made, "Training windows")
    assert [each["Used from"] for each in windows] == ["2022-01-01", "2023-01-01"]
    for each in windows:
        trained_from, _, reports = span(each["Trained on"])
        validated_from, validated_to, _ = span(each["Validated on"])
        assert reports == (EVENTS["announced"] < each["Used from"]).sum()
        assert trained_from < validated_from <= validated_to < each["Used from"]
    assert sum(int(each["Forecasts"]) for each in windows) == len(made)


@few_trees
def test_the_order_of_rows_changes_nothing_and_the_seed_does():
    panel = PANEL[PANEL["timestamp"] < "2022-06-01"]
    found = learn(panel).to_frame()
    assert_frame_equal(
        learn(panel.sample(frac=1, random_state=1)).to_frame(), found, check_exact=True
    )
    assert not learn(panel, seed=1).to_frame().equals(found)


def test_a_shuffled_target_gains_nothing_over_the_customary_beat():
    events = announcements(firms=150, quarters=14)
    size = abs(events["consensus"])
    surprise = np.random.default_rng(1).permutation((events["actual"] - events["consensus"]) / size)
    events["actual"] = events["consensus"] + size * surprise
    rows = scored(learn(history(events, leads=[2]), "2021-08-20"), events)
    beat = np.median(surprise[events["announced"] < "2021-08-20"])
    customary = mean_error(rows, rows["consensus"] + abs(rows["consensus"]) * beat)
    assert 0.99 < mean_error(rows, rows["value"]) / customary < 1.02


@few_trees
def test_it_uses_your_model_even_when_stamped_like_consensus():
    events = announcements(quarters=13)
    panel = [history(events, leads=[2]), rows_of(events, "model", events["actual"], 2)]
    rows = scored(learn(panel), events)
    assert mean_error(rows, rows["value"]) < 0.002


@few_trees
def test_it_uses_any_column_of_the_facts_and_the_card_says_so():
    events = announcements(firms=80, quarters=13)
    signal = np.random.default_rng(2).choice([-1, 1], len(events))
    events["actual"] = events["consensus"] + abs(events["consensus"]) * 0.1 * signal
    stamp = events["announced"] - pd.Timedelta(days=2)
    facts = events[["subject"]].assign(timestamp=stamp, price=30.0, **{"<b>|tone": signal})
    made = learn(history(events, leads=[2]), facts=facts)
    rows = scored(made, events)
    # Without the fact no forecast can do better than 0.1. The rest varies with the library's draws.
    assert mean_error(rows, rows["value"]) < 0.05
    assert card_table(made, "Feature importance")[0]["Family"] == r"fact: \<b\>\|tone"


@pytest.mark.parametrize("form", ["{year}-{month:02}", "{year}-{month:02}-28", "P{year}x{month}"])
@few_trees
def test_other_period_labels_serve_as_well(form):
    labels = [form.format(year=each[:4], month=3 * int(each[-1])) for each in EVENTS["period"]]
    events = EVENTS.assign(period=labels)[EVENTS["announced"] < "2022-12-01"]
    rows = scored(learn(history(events, leads=[2])), events)
    assert mean_error(rows, rows["value"]) < 0.02


@few_trees
def test_a_firm_that_reports_in_cents_is_forecast_in_cents():
    events = announcements(quarters=13)
    events["actual"] = events["actual"].where(
        events["subject"] != "F001", events["actual"].round(2)
    )
    rows = scored(learn(history(events, leads=[2])), events)
    assert set(rows["subject"][rows["value"] == rows["value"].round(2)]) == {"F001"}


@few_trees
def test_firms_of_any_size_share_one_model():
    events = announcements(quarters=13)
    size = 10.0 ** (events["subject"].str[1:].astype(int) % 25 - 12)
    events[["consensus", "actual"]] = events[["consensus", "actual"]].mul(size, axis=0)
    rows = scored(learn(history(events, leads=[2])), events)
    assert mean_error(rows, rows["value"]) < 0.025


@few_trees
def test_awkward_keys_get_a_sound_forecast_or_a_note():
    def row(subject, source, day, value, period="2022Q1", metric="eps"):
        return [subject, metric, period, source, pd.Timestamp(day), value]

    odd = [
        row("NEW", "consensus", "2022-04-01", 2),
        row("ZERO", "consensus", "2022-04-01", 0),
        row("HUGE", "consensus", "2021-04-01", 1e99, "2021Q1"),
        row("HUGE", "actual", "2021-04-02", -1e99, "2021Q1"),
        row("HUGE", "consensus", "2022-04-01", 1e99),
        row("TINY", "consensus", "2021-04-01", 1e-20, "2021Q1"),
        row("TINY", "actual", "2021-04-02", 1e99, "2021Q1"),
        row("CLASH", "consensus", "2022-04-01", 1),
        row("CLASH", "consensus", "2022-04-01", 2),
        row("LATE", "actual", "2022-04-01", 1),
        row("LATE", "consensus", "2022-04-01", 1),
        row("NEW", "consensus", "2022-04-01", 500, metric="stores"),
    ]
    live = pd.DataFrame({"subject": ["LIVE"], "metric": "eps", "model": 1.0, "consensus": 1.0})
    usual = history(announcements(quarters=12), leads=[2])
    made = learn([usual, pd.DataFrame(odd, columns=usual.columns), live])
    found = made.to_frame().set_index("subject")["value"]
    assert found.filter(regex="^[^F]").to_dict() == {
        "NEW": pytest.approx(2.06, abs=0.15),
        "ZERO": 0,
        "HUGE": 1e99,
    }
    assert "too little history to learn stores" in made.notes[0]
    assert [note.split(" with ")[1] for note in made.notes[1:]] == [
        "no date: 1.",
        "a date on or after the actual's: 1.",
        "another value under the same timestamp: 1.",
    ]


@few_trees
def test_consensus_that_is_always_right_is_left_alone():
    events = announcements(quarters=13)
    events["actual"] = events["consensus"]
    rows = scored(learn(history(events, leads=[2])), events)
    assert rows["value"].tolist() == rows["consensus"].tolist()


@few_trees
def test_too_little_history_names_the_first_day_that_works():
    panel = history(announcements(quarters=10), leads=[2])
    with pytest.raises(PanelError, match="150 periods from 50 firms") as refusal:
        learn(panel, "2020-01-01")
    earliest = pd.Timestamp(re.search(r"that works is (.{10})", str(refusal.value))[1])
    assert len(learn(panel, earliest))
    with pytest.raises(PanelError, match="too little history"):
        learn(panel, earliest - pd.Timedelta(days=1))


@pytest.mark.parametrize(
    ("panel", "message"),
    [
        (history(announcements(firms=20, quarters=40)), "Bring more history"),
        (PANEL[PANEL["source"] == "consensus"], "0 periods from 0 firms"),
        (PANEL[PANEL["source"] == "actual"], "no consensus for eps"),
        (PANEL[PANEL["timestamp"] < START], "none is dated 2022-01-01 or later"),
    ],
)
def test_refusals(panel, message):
    with pytest.raises(PanelError, match=message):
        learn(panel)


def test_without_the_library_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    with pytest.raises(AnchoredError, match=r"pip install \"anchored-estimates\[learn\]\""):
        learn(PANEL)
    assert len(forecast(PANEL, "seasonal", START))


def test_the_card_holds_the_specification_the_windows_and_the_importance(made):
    assert "| Seed | 0 |" in made.card
    assert re.search(
        r"\| 2023-01-01 \| \d+ \| 2019-04-\d\d to 2022-11-\d\d: 750 reports", made.card
    )
    assert re.search(r"Features \|\n.*\n\| past surprises \| \d", made.card)
