"""Daily files become a point-in-time history."""

from dataclasses import replace
from datetime import datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchored import (
    AnchoredError,
    PanelError,
    ParameterError,
    backtest,
    forecast,
    read_panel,
    record,
    review,
    verify_audit,
)
from anchored.ledger.record import with_history
from anchored.ledger.withdraw import withdraw
from anchored.panel.recorded.database import reading
from anchored.rule.sets.parameters import Coefficients
from tests.ledger.desks import history, paste, recorded, row, write_model
from tests.research import simulated_history
from tests.support.panels import ROUND, long_panel, published


def test_a_live_value_is_in_its_own_records_publication_and_no_earlier_one(ledger):
    made = recorded(ledger, "2025-04-10 09:00", model=2.4, consensus=2.0)
    assert row(made).anchored_level == pytest.approx(2.0 * (1 + 0.01 + 0.5 * 0.2))
    assert history(ledger, "consensus") == [("04-10 08:59", 2.0)]
    assert published(ledger, "2025-04-10 09:00").anchored_level[0] == row(made).anchored_level
    assert published(ledger, "2025-04-10 08:59").empty


def test_pastes_give_a_revision_after_thirty_days(ledger):
    recorded(ledger, "2025-03-01", model=2.4, consensus=2.0)
    assert pd.isna(row(recorded(ledger, "2025-03-30", model=2.5, consensus=2.1)).revision)
    assert row(recorded(ledger, "2025-03-31", consensus=2.2)).revision == pytest.approx(0.1)


def test_consensus_seen_again_is_fresh_and_a_model_is_not(ledger, tmp_path):
    files = write_model(tmp_path), paste(consensus=2.0)
    recorded(ledger, "2025-01-01", *files)
    again = recorded(ledger, "2025-04-15", *files)
    found = again.to_frame().iloc[0]
    assert again.new_values == 0
    assert (found.period, found.eligibility_reason) == ("2025Q1", "stale_model")
    assert f"{found.model_date:%m-%d}, {found.consensus_date:%m-%d}" == "12-31, 04-14"
    write_model(tmp_path, eps=2.3)
    assert recorded(ledger, "2025-04-16", *files).to_frame().eligible[0]


def test_a_model_that_returns_to_an_old_figure_is_young_again(ledger):
    for day, model in (("01", 2.4), ("02", 2.5), ("03", 2.4), ("04", 2.4)):
        recorded(ledger, f"2025-04-{day} 09:30", model=model)
    stamped = [("04-01 09:29", 2.4), ("04-02 09:29", 2.5), ("04-03 09:29", 2.4)]
    assert history(ledger, "model") == stamped


def test_a_report_date_that_moves_makes_no_model_younger(ledger):
    recorded(ledger, "2025-04-01 09:30", model=2.4, report_date="2025-04-24")
    recorded(ledger, "2025-04-05 09:30", model=2.4, report_date="2025-04-29")
    assert history(ledger, "model") == [("04-01 09:29", 2.4)]
    assert read_panel(ledger).to_frame().report_date.tolist() == [pd.Timestamp("2025-04-29")]


def test_a_stated_prior_stays_beside_its_consensus(ledger):
    recorded(ledger, "2025-04-01 09:00", model=2.4, consensus=2.0, prior_consensus=1.6)
    made = recorded(ledger, "2025-04-01 15:00", model=2.4, consensus=2.08, prior_consensus=1.6)
    assert row(made).revision == pytest.approx(0.3)


def test_running_twice_adds_no_value(ledger):
    dated = long_panel(("B", "consensus", "2025-04-01", 1.0), ("B", "model", "2025-04-02", 1.1))
    files = dated, paste(model=2.4, consensus=2.0)
    first = recorded(ledger, "2025-04-10 09:00", *files)
    content = ledger.read_bytes()
    second = recorded(ledger, "2025-04-10 09:00", *files)
    assert (second.is_repeat, second.digest, ledger.read_bytes()) == (True, first.digest, content)
    later = recorded(ledger, "2025-04-10 09:05", *files)
    assert (first.new_values, later.new_values, later.number) == (4, 0, 2)
    assert len(read_panel(ledger)) == 4


def test_a_second_record_for_one_as_of_corrects_the_first(ledger):
    recorded(ledger, "2025-04-10", model=2.4, consensus=20.0)
    assert row(recorded(ledger, "2025-04-10", consensus=2.0)).consensus_gap == pytest.approx(0.2)


def test_a_conflict_in_one_file_stays_one_until_it_is_mended(ledger):
    both = pd.concat([paste(model=2.4, consensus=2.0), paste(model=2.4, consensus=2.1)])
    assert row(recorded(ledger, "2025-04-10", both)).eligibility_reason == "conflicting_input"
    assert row(recorded(ledger, "2025-04-11", model=2.4, consensus=2.0)).eligible


def test_a_restatement_is_known_only_from_its_recording(ledger):
    def vendor(old, newest, actual):
        return long_panel(
            ("A", "consensus", "2025-03-01", old),
            ("A", "consensus", "2025-04-01", 1.0),
            ("A", "actual", "2025-04-05", actual),
            ("B", "consensus", "2025-04-01", newest),
        )

    recorded(ledger, "2025-04-10 09:30", vendor(old=0.9, newest=3.0, actual=1.1))
    for day in ("12", "13"):
        made = recorded(ledger, f"2025-04-{day} 09:30", vendor(old=0.8, newest=3.3, actual=1.2))
        assert (made.new_values, row(made).consensus) == (3 * (day == "12"), 3.3)
    assert published(ledger, "2025-04-11").consensus.tolist() == [3.0]
    assert history(ledger, "actual") == [("04-05 00:00", 1.1), ("04-12 09:29", 1.2)]
    assert [value for _, value in history(ledger, "consensus")] == [0.9, 1.0, 3.0, 3.3]


def test_a_value_dated_ahead_waits_and_can_be_corrected(ledger):
    for day, value in (("10", 1.0), ("11", 1.5)):
        made = recorded(ledger, f"2025-04-{day}", long_panel(("A", "model", "2025-04-12", value)))
        assert made.to_frame().empty
    assert history(ledger, "model") == [("04-12 00:00", 1.5)]


def test_a_models_actual_marks_its_period_and_is_no_dated_history(ledger, tmp_path):
    recorded(ledger, "2025-04-10", write_model(tmp_path), paste(consensus=2.0))
    made = recorded(ledger, "2025-04-25", write_model(tmp_path, "1Q25A", 2.31))
    assert made.to_frame().period.tolist() == ["2025Q2"]
    assert history(ledger, "actual") == []
    assert published(ledger, "2025-04-10").period.tolist() == ["2025Q1", "2025Q2"]
    with pytest.raises(PanelError, match="without a date is unusable, and your data has 3"):
        backtest(ledger, ROUND)
    with pytest.raises(PanelError, match="without a date is unusable, and your data has 3"):
        forecast(ledger, "seasonal", "2025-01-01")
    recorded(ledger, "2025-04-28", long_panel(("ACME", "actual", "2025-04-26", 2.2)))
    assert backtest(ledger, ROUND).event_table().actual.tolist() == [2.2]


def test_a_mark_that_is_taken_back_opens_the_period_again(ledger, tmp_path):
    recorded(ledger, "2025-04-10", write_model(tmp_path, "1Q25A"))
    assert "2025Q1" in set(recorded(ledger, "2025-04-11", write_model(tmp_path)).to_frame().period)


def test_a_pasted_actual_is_dated_only_where_the_ledger_saw_it_arrive(ledger):
    old = paste(period="2024Q4", consensus=1.5, actual=1.6)
    recorded(ledger, "2025-04-10 09:30", old, paste(model=2.4, consensus=2.0))
    recorded(ledger, "2025-04-25 09:30", old, paste(model=2.2, consensus=2.2, actual=2.2))
    assert history(ledger, "actual") == [("04-25 09:29", 2.2)]
    events = backtest(ledger, ROUND).event_table()
    assert events[["model", "consensus", "actual"]].to_numpy().tolist() == [[2.4, 2.0, 2.2]]


def test_a_paste_without_a_period_stays_with_the_quarter_that_was_next(ledger, tmp_path):
    def street(value):
        return paste(consensus=value).drop(columns="period")

    recorded(ledger, "2025-04-10", write_model(tmp_path), street(2.0))
    recorded(ledger, "2025-04-11", street(2.1))
    recorded(ledger, "2025-05-20", write_model(tmp_path, "1Q25A"), street(2.5))
    rows = read_panel(ledger).to_frame().query("source == 'consensus'")
    assert rows.period.tolist() == ["2025Q1", "2025Q1", "2025Q2"]


def test_a_withdrawn_record_is_as_if_it_had_never_been_made(ledger):
    def day(model, actual):
        return paste(model=model, consensus=2.0), long_panel(("B", "actual", "2025-04-01", actual))

    recorded(ledger, "2025-04-01 09:30", model=2.4)
    recorded(ledger, "2025-04-02 09:30", *day(model=24.0, actual=11.0))
    recorded(ledger, "2025-04-03 09:30", *day(model=2.4, actual=1.1))
    withdraw(ledger, 2)
    assert history(ledger, "model") == [("04-01 09:29", 2.4)]
    assert history(ledger, "consensus") == [("04-03 09:29", 2.0)]
    assert history(ledger, "actual") == [("04-01 00:00", 1.1)]
    for number, cause in ((2, "withdrawn already"), (4, "only withdraws"), (5, "no record 5")):
        with pytest.raises(PanelError, match=cause):
            withdraw(ledger, number)


_DAYS = st.lists(
    st.tuples(st.sampled_from([1.0, 1.1]), st.sampled_from([1.0, 1.2]), st.booleans()),
    min_size=1,
    max_size=4,
)


@settings(max_examples=25)
@given(days=_DAYS, shuffler=st.randoms(use_true_random=False))
def test_neither_withdrawn_records_nor_the_order_of_recording_leave_a_trace(
    days, shuffler, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("ledgers")
    days = list(enumerate([(1.0, 1.0, False), *days], start=1))

    def add(name, day, live, dated):
        vendor = long_panel(("B", "consensus", "2025-03-01", dated))
        return recorded(folder / name, f"2025-04-0{day}", paste(model=live, consensus=live), vendor)

    for day, (live, dated, is_mistaken) in days:
        if not is_mistaken:
            add("clean", day, live, dated)
    shuffler.shuffle(days)
    for day, (live, dated, is_mistaken) in days:
        made = add("untidy", day, live, dated)
        if is_mistaken:
            withdraw(folder / "untidy", made.number)
    for source in ("model", "consensus"):
        assert history(folder / "untidy", source) == history(folder / "clean", source)


def test_only_a_past_as_of_is_back_dated_and_a_far_one_is_refused(ledger):
    assert not recorded(ledger, None, consensus=2.0).back_dated
    past = recorded(ledger, datetime.now() - timedelta(hours=2), consensus=2.1)
    assert past.back_dated
    assert "back-dated" in str(past)
    assert row(recorded(ledger, None, model=2.2)).consensus == 2.0
    with pytest.raises(PanelError, match="over a day ahead"):
        recorded(ledger, datetime.now() + timedelta(days=2), consensus=2.1)


def test_a_version_with_two_contents_is_refused(ledger):
    recorded(ledger, "2025-04-10", consensus=2.0)
    with reading(ledger) as database:
        (stored,) = database.records()[0].details["sets"]
    assert stored["coefficients"]["gap_weight"] == 0.5
    content, edited = ledger.read_bytes(), replace(ROUND, coefficients=Coefficients(0, 1, 0))
    with pytest.raises(ParameterError, match=r"round-v1 differs from the one .* in record 1"):
        record(paste(consensus=2.1), ledger, "2025-04-11", edited)
    assert ledger.read_bytes() == content


def test_a_ledger_keeps_one_kind_of_clock(ledger):
    zoned = long_panel(("ACME", "model", "2025-04-09T20:00Z", 2.4))
    recorded(ledger, "2025-04-10T09:00-04:00", zoned)
    made = recorded(ledger, "2025-04-11T09:00-04:00", consensus=2.0)
    assert row(made).consensus_date == pd.Timestamp("2025-04-11T12:59:59Z")
    with pytest.raises(PanelError, match="have a zone"):
        recorded(ledger, None, long_panel(("ACME", "model", "2025-04-09", 2.4)))


def test_analysts_units_and_spellings_come_back_as_they_went_in(ledger):
    street = long_panel(*[("ACME US Equity", "analyst", "2025-04-01", v) for v in (2.0, 3.0)])
    street = street.assign(analyst=["Ann", "Bo"], metric="Net sales", units="billions")
    files = [street, paste(metric="revenue", model=2600.0, units="millions")]
    record(files, ledger, "2025-04-10")
    found = published(ledger, "2025-04-10").iloc[0]
    assert (found.subject, found.metric, found.consensus, found.model) == (
        *("ACME", "revenue"),
        *(2.5, 2.6),
    )


@pytest.fixture
def desk(tmp_path):
    write_model(tmp_path)
    street = paste(ticker="Acme Inc", period="2024-12-31", consensus=2.0)
    street.to_csv(tmp_path / "street.csv", index=False)
    (path := tmp_path / "desk.toml").write_text(
        'ledger = "desk.ledger"\ninputs = ["ACME.xlsx", "street.csv"]\nparams = ["eps-v1"]\n'
    )
    return path


def test_a_desk_file_is_the_one_command_and_a_later_alias_mends_the_past(desk, anchored_cli):
    status, out, _ = anchored_cli("record", desk, "--as-of", "2025-01-10")
    assert (status, "0 published" in out, "Digest: " in out) == (0, True, True)
    desk.write_text(desk.read_text() + '[subjects]\n"Acme Inc" = "ACME"\n[year_ends]\nACME = 9\n')
    assert "adds 0 new values" in anchored_cli("record", desk, "--as-of", "2025-01-11")[1]
    found = published(desk.with_name("desk.ledger"), "2025-01-10").iloc[0]
    assert (found.subject, found.period, found.eligible) == ("ACME", "2025Q1", True)

    assert "Back-dated. 1 published" in anchored_cli("ledger", desk)[1]
    assert ",eps-v1," in anchored_cli("ledger", desk, "--show", "2025-01-12")[1]
    assert "Acme Inc" in anchored_cli("ledger", desk, "--show", "1")[1]
    assert "withdraws record 2" in anchored_cli("ledger", desk, "--withdraw", "2")[1]
    assert "Record 1," in anchored_cli("ledger", desk, "--show", "2025-01-12")[2]


def test_a_desks_history_can_be_read_without_recording(desk):
    record(desk, as_of="2024-12-01")
    content = (ledger := desk.with_name("desk.ledger")).read_bytes()
    rows = published(with_history(read_panel(desk), "2025-01-10"), "2025-01-10")
    assert rows.prior_consensus.dropna().tolist() == [2.0]
    assert ledger.read_bytes() == content


def test_a_ledger_among_its_own_inputs_adds_nothing(ledger):
    recorded(ledger, "2025-04-10", model=2.4, consensus=2.0)
    assert recorded(ledger, "2025-04-11", ledger).new_values == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [(None, "Name the ledger"), ("street.csv", "no .csv file"), ("no/such.db", "does not exist")],
)
def test_a_ledger_that_is_wrongly_named(name, cause, tmp_path):
    with pytest.raises(AnchoredError, match=cause):
        record(paste(consensus=2.0), name and tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_report_date_names_a_row_without_a_period_even_as_it_moves(ledger):
    def calendar(**columns):
        return paste(**columns).drop(columns="period")

    recorded(ledger, "2025-04-10", calendar(report_date="2025-04-24", model=2.4, consensus=2.0))
    moved = calendar(report_date="2025-04-26", model=2.4, consensus=2.1)
    assert row(recorded(ledger, "2025-04-11", moved)).period == "report of 2025-04-24"
    made = recorded(ledger, "2025-04-28", calendar(report_date="2025-04-25", actual=2.2))
    assert made.to_frame().empty
    following = calendar(report_date="2025-07-24", model=2.5, consensus=2.6)
    assert pd.isna(row(recorded(ledger, "2025-05-20", following)).prior_consensus)
    assert review(ledger).to_frame()[["consensus", "actual"]].to_numpy().tolist() == [[2.1, 2.2]]


def test_the_message_says_what_the_files_lack(ledger):
    told = str(
        recorded(ledger, "2025-04-10", paste(model="#N/A", consensus=2.0).drop(columns="period"))
    )
    assert "1 cell held no value" in told
    assert "1 row has no period" in told


@pytest.mark.parametrize(
    "command",
    [
        "publish {} --as-of 2025-01-15 --fields default,posterior",
        "preview {} --as-of 2025-01-15",
        "backtest {} --events out.csv",
        "forecast {} --method seasonal --from 2024-09-01 --out out.csv",
        "fit {} --version mine-v1 --through 2024-12-31 --out out.toml",
        "export {} --as-of 2025-01-15 --out out.xlsx",
    ],
)
def test_every_command_reads_a_ledger_as_it_reads_the_file(
    command, tmp_path, anchored_cli, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rows = simulated_history.long_panel(simulated_history.simulate(firms=30, quarters=9))
    rows.to_csv("history.csv", index=False)
    record("history.csv", "history.ledger")

    def outcome(name):
        status, out, messages = anchored_cli(*command.format(name).split())
        assert status == 0, messages
        if command.startswith("export"):  # Its digest covers the name of the file that was read.
            out = str(verify_audit("out.xlsx").passed) + messages
        written = [each.read_text() for each in tmp_path.glob("out.csv")]
        for each in tmp_path.glob("out.*"):
            each.unlink()
        return written or out.replace(name, "")

    assert outcome("history.ledger") == outcome("history.csv")
