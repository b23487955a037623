import pandas as pd
import pytest

import anchored
from tests.reports.preview.desks import AS_OF, dated, due, history, paste


def listed(*frames, **options):
    return anchored.preview(list(frames), AS_OF, **options)


def test_reports_come_by_date_and_then_by_the_gap_in_usual_surprises():
    found = listed(
        paste(
            ("WILD", 1.20, 1.0, due("2026-04-16")),
            ("STEADY", 0.94, 1.0, due("2026-04-16")),
            ("TODAY", 1.01, 1.0, due("2026-04-15")),
            ("UNDATED", 1.40, 1.0),
        ),
        history("WILD", [0.1, -0.2, 0.3, -0.4, 0.5]),
        history("STEADY", [0.02, 0.02, -0.01, 0.03]),
    ).set_index("subject")
    assert list(found.index) == ["TODAY", "STEADY", "WILD", "UNDATED"]
    assert found.times_usual["STEADY"] == pytest.approx(-0.06 / 0.02)
    assert found.times_usual["WILD"] == pytest.approx(0.20 / 0.30)
    # eps-v2 starts from a spread of 0.0777 of consensus plus 0.50.
    assert found.times_usual["UNDATED"] == pytest.approx(0.40 / (0.0777 * 1.5))
    assert found.loc["STEADY", ["beats", "past_reports"]].tolist() == [3, 4]


def test_a_company_that_always_meets_consensus_has_a_usual_surprise_of_a_cent():
    found = listed(paste(("EXACT", 1.03, 1.0)), history("EXACT", [0] * 6))
    assert found.times_usual.item() == pytest.approx(3)


def test_a_slip_of_units_does_not_top_the_list():
    found = listed(paste(("CENTS", 104, 1.0), ("SOUND", 1.01, 1.0)))
    assert found.subject.tolist() == ["SOUND", "CENTS"]
    assert found.times_usual.notna().tolist() == [True, False]


def test_the_models_pick_companies_from_a_file_of_the_whole_market():
    found = listed(
        paste(("MINE", 1.1, 1.0), ("OTHER", None, 1.0), ("LAPSED", None, 1.0)),
        dated(
            ("LAPSED", "2025Q3", "model", "2025-09-01", 1.0),
            ("OTHER", "2026Q1", "model", AS_OF, 1.0),
        ),
    )
    assert found.subject.tolist() == ["MINE", "LAPSED"]
    assert "Left out, as you have no model: 'OTHER'." in found.attrs["summary"]


def test_every_number_is_the_publications():
    frames = [paste(("A", 1.1, 1.0), ("B", -0.7, -0.8), ("C", 9, 1)), history("A", [0.03] * 7)]
    found = listed(*frames).set_index("subject").sort_index()
    batch = anchored.publish_anchored(frames, AS_OF, fields="default,posterior")
    shared = [name for name in found if name in batch]
    assert {"anchored_level", "level_low", "beat_probability"} < set(shared)
    pd.testing.assert_frame_equal(found[shared], batch.set_index("subject")[shared])


def test_days_keeps_the_reports_that_may_fall_within_them():
    found = listed(
        paste(
            ("LAST DAY", 1.1, 1.0, due("2026-04-22")),
            ("TOO LATE", 1.1, 1.0, due("2026-04-23")),
            ("OVERDUE", 1.1, 1.0, due("2026-04-14")),
            ("ENDED", 1.1, 1.0, {"period": "2026-03-31"}),
            ("NOT ENDED", 1.1, 1.0, {"period": "2026-05-31"}),
        ),
        days=7,
    )
    assert found.subject.tolist() == ["LAST DAY", "ENDED"]
    assert "has passed: 'OVERDUE'" in found.attrs["summary"]
    assert "2 more companies report later" in found.attrs["summary"]
    with pytest.raises(anchored.AnchoredError, match="days cannot be negative"):
        listed(paste(("A", 1, 1)), days=-1)


def test_the_report_date_is_the_last_that_was_known():
    snapshots = {"2026-04-01": "2026-04-28", "2026-04-10": "2026-04-21", AS_OF: "2026-05-05"}
    rows = [("A", 1.1, 1.0, {"as of": seen} | due(day)) for seen, day in snapshots.items()]
    assert listed(paste(*rows)).report_date.tolist() == [pd.Timestamp("2026-04-21")]


def test_an_undated_estimate_that_came_later_is_not_said_to_be_known():
    undated = dated(
        ("A", "2026Q1", "consensus", None, 1.0), ("B", "2026Q1", "consensus", None, 1.3)
    )
    found = listed(undated.assign(known_after=["2026-04-10", "2026-04-20"]))
    assert found.subject.tolist() == ["A"]
    assert "1 estimate has no date, and was taken as known" in found.attrs["summary"]
    assert "1 value was not read" in found.attrs["summary"]


def test_only_the_next_report_is_listed():
    periods = ("2026Q1", "2026Q2", "2026")
    found = listed(
        paste(
            *((name, 1.1, 1.0, {"period": each}) for name in ("A", "EARLY") for each in periods),
            ("YEARLY", 1.1, 1.0, {"period": "2026"}),
            ("FAR", 1.1, 1.0, {"period": "2029Q1"}),
        ),
        dated(("EARLY", "2026Q1", "actual", "2026-04-10", 1.0)),
    )
    assert dict(zip(found.subject, found.period, strict=True)) == {
        "A": "2026Q1",
        "EARLY": "2026Q2",
        "YEARLY": "2026",
    }
    assert "1 company has only periods" in found.attrs["summary"]


def test_a_set_without_a_posterior_still_ranks():
    frames = paste(("A", 1.1, 1.0), ("B", 1.2, 1.0)), history("A", [0.05] * 4)
    found = listed(*frames, params="eps-v1")
    assert found.subject.tolist() == ["A", "B"]
    assert found.times_usual[0] == pytest.approx(2)
    assert found.beat_probability.isna().all()


def test_the_command_prints_the_list(anchored_cli, tmp_path):
    paste(("A", 1.1, 1.0, due("2026-04-16")), ("B", 104, 1.0)).to_csv(
        tmp_path / "p.csv", index=False
    )
    status, out, err = anchored_cli("preview", tmp_path / "p.csv", "--as-of", AS_OF)
    assert status == 0
    assert "Thu 16 Apr A EPS 1.00 1.10 +10.0% +0.9* 1.08" in " ".join(out.split())
    assert "B EPS is not anchored: model and consensus differ by a factor of about 100" in out
    assert err.startswith("2 reports to come. 1 has no date")


def test_a_desk_files_ledger_supplies_the_past_and_is_left_as_it_was(tmp_path):
    desk, today = tmp_path / "desk.toml", tmp_path / "today.csv"
    desk.write_text('ledger = "desk.ledger"\ninputs = ["today.csv"]')
    paste(("A", 1.1, 0.8, due("2026-04-20"))).to_csv(today, index=False)
    anchored.record(desk, as_of="2026-03-10")
    before = (tmp_path / "desk.ledger").read_bytes()
    paste(("A", 1.1, 1.0, due("2026-04-23"))).to_csv(today, index=False)
    (row,) = anchored.preview(desk, AS_OF).itertuples()
    assert (row.consensus, row.report_date) == (1, pd.Timestamp("2026-04-23"))
    assert row.revision == pytest.approx(0.25)
    assert (tmp_path / "desk.ledger").read_bytes() == before


def test_an_input_is_never_the_target_even_behind_a_ledger(tmp_path):
    desk, today = tmp_path / "desk.toml", tmp_path / "today.xlsx"
    desk.write_text('ledger = "desk.ledger"\ninputs = ["today.xlsx"]')
    paste(("A", 1.1, 1.0)).to_excel(today, index=False)
    anchored.record(desk, as_of="2026-04-10")
    before = today.read_bytes()
    with pytest.raises(anchored.AnchoredError, match=r"today\.xlsx"):
        anchored.preview(desk, AS_OF, out=today, overwrite=True)
    assert today.read_bytes() == before


def test_the_printed_list_names_periods_and_years_that_differ(anchored_cli, tmp_path):
    rows = (
        ("A", 1.1, 1.0, due("2026-04-16")),
        ("B", 4.1, 4.0, {"period": "2026"} | due("2027-01-29")),
    )
    paste(*rows).to_csv(tmp_path / "p.csv", index=False)
    printed = " ".join(anchored_cli("preview", tmp_path / "p.csv", "--as-of", AS_OF)[1].split())
    assert "16 Apr A 1Q26 EPS" in printed
    assert "29 Jan 2027 B FY 26 EPS" in printed
