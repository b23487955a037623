"""Keys join where they surely mean the same, and never otherwise."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from anchored import PanelError, publish_anchored, read_panel
from tests.support.panels import LONG_HEADER, ROUND

AS_OF = "2026-04-15"


def row(source, subject="NAR", metric="eps", period="2026Q1", value=2.0, at="2026-04-01", **more):
    return dict(zip(LONG_HEADER, (subject, metric, period, source, at, value), strict=True)) | more


def published(*rows):
    return publish_anchored(pd.DataFrame(rows), AS_OF, ROUND)


def notes_of(result):
    return " ".join(result.attrs["summary"].get("notes", ()))


def desk_with(tmp_path, rows, lines):
    pd.DataFrame(rows).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "desk.toml").write_text(f'inputs = ["*.csv"]\n{lines}', "utf-8")
    return tmp_path / "desk.toml"


SAME = {
    "subject": "NAR: nar|NAR US Equity|NAR UW|NAR.O|NASDAQ:NAR|NAR-US|$NAR|NAR Equity",
    "metric": "eps: Diluted EPS|EPS (non-GAAP)|Adj. EPS|Earnings per share",
    "period": "2026-03-31: 20260331|31mar2026|3/31/2026|Mar-26|2026-03|46112|2026-03-28",
}


@pytest.mark.parametrize(
    ("part", "one", "other"),
    [(p, e.split(": ")[0], other) for p, e in SAME.items() for other in e.split(": ")[1].split("|")]
    + [("metric", "revenue", each) for each in ("Net sales", "Total Revenue", "SAL", "Revenues")]
    + [("subject", "BRK.B", "BRK/B UN"), ("subject", "0700.HK", "700 HK Equity")]
    + [("period", "2026-03-31", "report of 2026-04-28")],
)
def test_spellings_join(part, one, other):
    result = published(row("model", value=2.2, **{part: one}), row("consensus", **{part: other}))
    assert result.consensus_gap.tolist() == pytest.approx([0.1])


@pytest.mark.parametrize(
    ("part", "one", "other"),
    [
        ("subject", "BA US", "BA LN"),
        ("subject", "BRK.A", "BRK.B"),
        ("subject", "0700", "700"),
        ("metric", "GAAP EPS", "Adjusted EPS"),
        ("metric", "GAAP EPS", "EPS"),
        ("metric", "Basic EPS", "EPS"),
        ("period", "2026Q1", "2026-03-31"),
        ("period", "2026Q1", "CY2026Q1"),
        ("period", "2026-03-07", "2026-03-31"),
        ("period", "quarter to 2026-03-31", "year to 2026-03-31"),
        ("period", "2026-03-31", "year to 2026-03-31"),
        ("period", "2025-12-31", "report of 2026-04-28"),
        ("currency", "USD", "EUR"),
        ("currency", "GBP", "GBp"),
        ("value", "$2.20", "€2.00"),
        ("basis", "GAAP", "adjusted"),
    ],
)
def test_what_differs_stays_apart(part, one, other):
    result = published(row("model", **{part: one}), row("consensus", **{part: other}))
    assert len(result) == 2
    assert result.consensus_gap.isna().all()


def test_a_dollar_sign_may_be_any_dollar():
    tables = [[row("model", value="$2.20")], [row("consensus", currency="CAD")]]
    assert len(publish_anchored(list(map(pd.DataFrame, tables)), AS_OF)) == 1


def test_two_labels_in_one_source_are_two_bases():
    result = published(
        row("model", metric="Diluted EPS", value=1.5),
        row("model", metric="Adj. EPS", value=2.2),
        row("consensus", metric="EPS"),
    )
    assert result.set_index("metric").model.to_dict() == {"eps": 2.2, "eps (gaap)": 1.5}


@pytest.mark.parametrize(
    "shows_year_end",
    [
        row("actual", period="2025Q4", period_end="2025-09-27"),
        row("actual", period="2025-09-30", period_length="ANN", metric="revenue"),
    ],
)
def test_a_date_joins_a_label_once_any_input_shows_the_year_end(shows_year_end):
    rows = row("model", period="2026Q2", value=2.2), row("consensus", period="2026-03-31")
    result = published(*rows, shows_year_end)
    assert (result.period.tolist(), result.consensus.tolist()) == (["2026Q2"], [2])


@pytest.mark.parametrize(
    ("year_end", "period"),
    [("9", "2026Q2"), ('"December"', "2026Q1"), ('"FY2025 ends 2026-03"', "2025Q4")],
)
def test_the_desk_file_gives_the_year_end(tmp_path, year_end, period):
    rows = [row("model", period=period), row("consensus", "NAR UW", period="2026-03-31")]
    desk = desk_with(tmp_path, rows, f'[year_ends]\n"NAR US Equity" = {year_end}')
    assert publish_anchored(desk, AS_OF).eligible.tolist() == [True]


@pytest.mark.parametrize(
    ("actual", "others", "table"),
    [
        (row("actual", period="2026-03-31"), [], "year_ends"),
        (row("actual", metric="EPS excl. items"), [], "metrics"),
        (row("actual", "NAR Corp"), [], "subjects"),
        (row("actual", "NAR US"), [row("actual", "NAR LN", period="2025Q1")], "subjects"),
    ],
)
def test_a_near_miss_with_an_actual_holds_the_row_back_until_its_line_is_added(
    tmp_path, actual, others, table
):
    rows = [row("model"), row("consensus"), actual, *others]
    result = published(*rows)
    assert (len(result), result.attrs["summary"]["held_back"]) == (0, 1)
    assert f"[{table}]" in notes_of(result)
    line = notes_of(result).rpartition(": ")[2]
    summary = publish_anchored(desk_with(tmp_path, rows, f"[{table}]\n{line}"), AS_OF).attrs[
        "summary"
    ]
    assert (summary["published"], summary.get("held_back")) == (0, None)


def test_a_near_miss_is_settled_as_different_by_an_alias_to_itself(tmp_path):
    rows = [row("model"), row("consensus"), row("actual", metric="eps, segment")]
    desk = desk_with(tmp_path, rows, '[metrics]\n"EPS, segment" = "eps, segment"')
    assert publish_anchored(desk, AS_OF).eligible.tolist() == [True]


def test_a_report_that_moved_by_a_day_is_not_published_again():
    expected = [row(each, period="report of 2026-04-09") for each in ("model", "consensus")]
    made = [row("actual", period="report of 2026-04-10", at="2026-04-10")]
    assert publish_anchored([pd.DataFrame(expected), pd.DataFrame(made)], AS_OF).empty


def test_a_snapshot_joins_the_next_report_only_where_that_is_sure():
    models = [row("model", period=each) for each in ("2026Q1", "2026Q2")]
    snapshot = row("consensus", period="", value=1.9)
    unsure = published(*models, snapshot)
    assert unsure.consensus_gap.isna().all()
    assert 'period = "2026Q1"' in notes_of(unsure)
    sure = published(*models, snapshot, row("actual", period="2025Q4", at="2026-02-01"))
    assert sure.set_index("period").consensus.dropna().to_dict() == {"2026Q1": 1.9}
    outdated = published(*models, snapshot, row("actual", period="2026Q1", at="2026-04-10"))
    assert outdated.consensus_gap.isna().all()


@pytest.mark.parametrize(
    ("model", "consensus", "levels"),
    [
        ({"value": "7.41B"}, {"value": "7,250.0M"}, [7.41e9, 7.25e9]),
        (
            {"value": 7_410_000, "units": "$000s"},
            {"value": 7250, "units": "millions"},
            [7410, 7250],
        ),
        ({"value": 7410, "units": "millions"}, {"value": 7.25e9}, [7.41e9, 7.25e9]),
        ({"value": 7410, "units": "millions"}, {"value": 7250}, [7410, 7250]),
        ({"value": 7410, "metric": "Revenue ($m)"}, {"value": 7.25, "units": "bn"}, [7.41, 7.25]),
    ],
)
def test_stated_units_join_in_the_streets_unit(model, consensus, levels):
    revenue = {"metric": "revenue"}
    result = published(row("model", **revenue | model), row("consensus", **revenue | consensus))
    assert result[["model", "consensus"]].to_numpy().tolist() == [levels]


def test_a_unit_never_scales_eps():
    result = published(
        row("model", units="millions", value=2.2), row("consensus", units="thousands")
    )
    assert result.model.tolist() == [2.2]


def test_consensus_is_the_mean_of_each_analysts_latest_estimate():
    estimates = [
        ("too old", "2025-12-30", 9.0),
        ("at the limit", "2025-12-31", 1.0),
        ("revised", "2026-02-01", 3.0),
        ("revised", "2026-04-02", 2.0),
        ("twice", "2026-04-03", 2.5),
        ("twice", "2026-04-03", 3.5),
        ("too late", "2026-04-15", 9.0),
    ]
    rows = [row("analyst", value=value, at=at, analyst=name) for name, at, value in estimates]
    (result,) = published(*rows, row("model")).itertuples()
    # Thirty days earlier, the first three stood.
    assert (result.consensus, result.prior_consensus) == (2.0, pytest.approx(13 / 3))
    assert result.consensus_date == pd.Timestamp("2026-04-03")
    assert published(*rows, row("consensus", value=5.0)).consensus.tolist() == [5]


def test_a_desk_file_gives_each_input_its_options_and_names_the_sets(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a [1].csv").write_text("Code;EPS\nNarlo;2,2\n")
    (tmp_path / "in" / "~$a.csv").write_text("Excel's own")
    (tmp_path / "b.csv").write_text("ticker,period,profit\nNAR,1Q26,2\n")
    (tmp_path / "desk.toml").write_text(
        """params = "eps-v1"
        inputs = [
            { path = "in/*.csv", source = "model", columns = { subject = "Code" } },
            { path = 'in\\a [1].csv', period = "1Q26" },
            { path = "b.csv", metric = "profit", columns = { consensus = "profit" } },
        ]
        subjects = { narlo = "NAR" }
        metrics = { Profit = "eps" }"""
    )
    for panel in (tmp_path / "desk.toml", read_panel(tmp_path / "desk.toml")):
        (result,) = publish_anchored(panel, AS_OF).itertuples()
        assert (result.subject, result.period, result.model) == ("NAR", "2026Q1", 2.2)
        assert (result.consensus, result.parameters_version) == (2, "eps-v1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "inputs: missing"),
        ('inputs = ["none/*.csv"]', "no table or workbook at"),
        ('inputs = ["desk.toml"]', "cannot list another"),
        ('inputs = [{ path = "a.csv", sheets = "x" }]', "inputs.0.sheets: unknown key"),
        ('inputs = [{ path = "a.csv", units = "x" }]', "desk.toml: units is ones or"),
        ('inputs = ["a.csv"]\n[year_ends]\nNAR = 13', "year-end of NAR"),
        ('inputs = ["C:\\Users\\a.csv"]', "write / in place of"),
        ("[coefficients]", "is a coefficient set"),
    ],
)
def test_a_bad_desk_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "desk.toml").write_text(text)
    with pytest.raises(PanelError, match=message):
        read_panel(tmp_path / "desk.toml")


def rows_at(days):
    return st.lists(
        st.builds(
            row,
            source=st.sampled_from(["model", "consensus", "consensus", "actual", "analyst"]),
            subject=st.sampled_from(["BA", "BA", "ba", "BA US", "BA LN"]),
            metric=st.sampled_from(["eps", "Diluted EPS", "Adj EPS", "GAAP EPS", "Sales"]),
            period=st.sampled_from(
                [
                    "2026Q1",
                    "2026-03-31",
                    "2026-03",
                    "year to 2025-12-31",
                    "report of 2026-04-28",
                    "",
                ]
            ),
            value=st.sampled_from([2.0, 2.1, 2100.0]),
            at=st.sampled_from(days),
            analyst=st.just("one"),
            currency=st.sampled_from(["", "", "USD", "EUR"]),
            units=st.sampled_from(["", "millions", "billions"]),
        ),
        min_size=1,
        max_size=10,
    ).map(lambda rows: [*rows, row("model", "Z", "sales", units="millions")])


@given(rows_at(["2026-03-01", "2026-04-14"]), rows_at([AS_OF, "2026-05-01"]), st.randoms())
def test_later_rows_and_row_order_decide_no_join(rows, later, random):
    mixed = rows + later
    random.shuffle(mixed)
    assert_frame_equal(published(*mixed), published(*rows), check_exact=True)


def test_a_folder_of_folders_says_how_to_read_them(tmp_path):
    (tmp_path / "retail").mkdir()
    rows = pd.DataFrame({"ticker": ["A"], "model": [1.1]})
    rows.to_excel(tmp_path / "retail" / "mine.xlsx", index=False)
    with pytest.raises(PanelError, match="To read the folders in it") as refusal:
        read_panel(tmp_path)
    pattern = str(refusal.value).split('"')[1]
    assert read_panel(pattern).to_frame()["value"].tolist() == [1.1]


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("2026-03-21", "2026-03-31"),
        ("CY2026Q1", "2026-02-28"),
        ("CY2026Q1", "report of 2026-04-10"),
        ("2025-12-31", "report of 2026-04-02"),
    ],
)
def test_each_line_of_a_near_miss_between_periods_settles_it(tmp_path, mine, theirs):
    rows = [row("model", period=mine), row("consensus", period=mine), row("actual", period=theirs)]
    result = published(*rows)
    assert (len(result), result.attrs["summary"]["held_back"]) == (0, 1)
    apart, joined = re.findall(r'"[^"]+" = "[^"]+"', notes_of(result))
    for line, periods in ((apart, [mine]), (joined, [])):
        result = publish_anchored(desk_with(tmp_path, rows, f"[periods]\n{line}"), AS_OF, ROUND)
        assert (result.period.tolist(), notes_of(result)) == (periods, "")


def test_an_actual_of_another_basis_and_another_label_holds_back():
    actual = row("actual", metric="GAAP EPS", period="2026-03-31")
    assert published(row("model"), row("consensus"), actual).attrs["summary"]["held_back"] == 1


def test_a_snapshot_does_not_join_a_quarter_that_has_just_begun():
    result = published(row("model", period="2026-06-30"), row("consensus", period=""))
    assert not result.eligible.any()
    assert "may be for 2026-06-30" in notes_of(result)


def test_the_summary_names_a_model_that_holds_no_forecast(tmp_path):
    for name, mark in (("NAR", "A"), ("QVX", "E")):
        text = f"Line,3Q25A,4Q25A,1Q26{mark}\nRevenue,120.5,130.5,135.5\nEPS,1.05,1.15,1.25\n"
        (tmp_path / f"{name}.csv").write_text(text)
    assert (
        notes_of(publish_anchored(tmp_path, AS_OF)) == "Only past results were found in 'NAR.csv'."
    )
