import re

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import anchored
from anchored.reports.preview import workbook
from tests.reports.preview.desks import AS_OF, dated, due, history, paste
from tests.support import validator
from tests.xlsx import conformance

AWKWARD_NAMES = [
    *(
        "A/B [C]: D?",
        "A B C D",
        "History",
        "Coming reports",
        "'O'NEIL, R&D'",
        "=1+1",
        "0700",
        "***",
    ),
    *("X_x0041_", "\N{ROCKET}" * 20, "Long " * 50, "Long " * 49 + "too"),
]


@pytest.fixture
def written(tmp_path):
    def write(*frames, **options):
        anchored.preview(list(frames), AS_OF, out=tmp_path / "week.xlsx", **options)
        conformance.check(tmp_path / "week.xlsx")
        return openpyxl.load_workbook(tmp_path / "week.xlsx")

    return write


def text_of(sheet):
    return " ".join(str(value) for row in sheet.values for value in row if value is not None)


def charts_of(sheet):
    """By title and series, the values in the cells that each chart draws."""
    return {
        chart.title.tx.rich.p[0].r[0].t: {
            series.tx.v: [
                cell.value
                for (cell,) in sheet[(series.val or series.yVal).numRef.f.rpartition("!")[2]]
            ]
            for part in chart._charts
            for series in part.series
        }
        for chart in sheet._charts
    }


def full_desk():
    return [
        paste(
            ("A", 1.10, 1.00, due("2026-04-16")),
            ("A", 1.14, 1.20, {"period": "2026Q2"}),
            ("A", 5.00, 4.00, {"period": "2026"}),
        ),
        history("A", [0.5, -0.02, *[0.04] * 11]),
        dated(
            ("A", "2026Q1", "consensus", "2026-03-12", 0.80),
            ("A", "2026Q1", "consensus", "2026-04-07", 0.90),
        ),
    ]


def test_a_companys_page(written):
    page = written(*full_desk())["A"]
    text = text_of(page)
    assert "Q1 2026, due on Thursday 16 April 2026" in text
    assert "The model is 10.0% above the Street on EPS, 2.5 times the usual surprise." in text
    assert "Consensus has risen by 25.0% in 30 days." in text
    assert "beat in 11 of its last 12 reports and missed in 1, with a median beat of 0.04" in text
    rows = {row[0]: row[1:5] for row in page.values}
    assert rows["EPS"] == pytest.approx((1, 1.1, 0.1, 1 + 0.0318 + 0.5 * 0.1))
    assert rows["Q2 2026"][:3] == pytest.approx((1.2, 1.14, -0.05))
    assert rows["FY 2026"][:3] == pytest.approx((4, 5, 0.25))
    assert page.page_setup.fitToHeight == 1

    charts = charts_of(page)
    assert charts["EPS surprises"]["Beat"] == pytest.approx([None, *[0.04] * 11, None])
    assert charts["EPS surprises"]["Miss"][0] == pytest.approx(-0.02)
    assert charts["EPS surprises"]["Expected"][-1] == pytest.approx(0.1)
    # Every fifth day from 16 March.
    assert charts["EPS consensus"]["Street"] == [*[0.8] * 5, 0.9, 1]


def test_nothing_from_the_as_of_on_changes_a_cell_or_a_chart(tmp_path):
    future = dated(
        ("A", "2026Q1", "consensus", AS_OF, 7.0),
        ("A", "2026Q1", "actual", "2026-04-16", 7.0),
        ("A", "2026Q3", "consensus", "2026-04-20", 7.0),
        ("A", "2025Q4", "actual", "2026-05-01", 7.0),
        ("NEW", "2026Q1", "consensus", "2026-05-01", 7.0),
    )

    def parts(name, frames):
        anchored.preview(frames, AS_OF, out=tmp_path / name)
        found = conformance.parts(tmp_path / name)
        return {each: content for each, content in found.items() if each.startswith("xl/")}

    assert parts("then.xlsx", full_desk()) == parts("now.xlsx", [*full_desk(), future])


def test_a_loss_maker_with_no_history(written):
    page = written(paste(("L", -0.72, -0.80), ("L", -0.5, -0.6, {"period": "2026Q2"})))["L"]
    assert "the Street expects a loss of 0.80 and the model a loss of 0.72" in text_of(page)
    assert "With no history on file" in text_of(page)
    assert charts_of(page)["EPS by period"] == {"Street": [-0.8, -0.6], "Model": [-0.72, -0.5]}
    assert charts_of(page)["EPS and its 80% range"]["Estimate"] == pytest.approx(
        [-0.8, -0.8 + 0.8 * (0.0318 + 0.5 * 0.1), -0.72]
    )


def test_models_and_a_paste_without_periods_dates_or_history(written, tmp_path):
    model = "Period,3Q25A,4Q25A,1Q26E,2Q26E\nRevenue,90,95,104,110\nEPS,0.9,0.95,1.1,1.2\n"
    (tmp_path / "ACME model.csv").write_text(model)
    (tmp_path / "paste.csv").write_text("Ticker,BEST_EPS,BEST_SALES\nACME US Equity,1.0,100\n")
    page = written(tmp_path / "ACME model.csv", tmp_path / "paste.csv").worksheets[1]
    assert charts_of(page)["EPS by period"] == {
        "Actual": [0.9, 0.95, None, None],
        "Street": [None, None, 1, None],
        "Model": [None, None, 1.1, 1.2],
    }


def test_with_no_model_at_all_the_chance_of_a_beat_leads(written):
    book = written(paste(("A", None, 1.0), ("B", None, 1.0)), history("B", [0.04] * 12))
    assert re.search(r"Likeliest to beat: B \(EPS, 9.%\), A", text_of(book.worksheets[0]))
    assert "The chance of a beat on EPS is 58%." in text_of(book["A"])


def test_a_record_that_goes_against_the_model_is_explained(written):
    page = written(paste(("A", 0.9, 1.0)), history("A", [0.04] * 12))["A"]
    assert re.search("pulls the median to 1.0[1-4], above the anchored figure", text_of(page))


LEVELS = st.sampled_from([None, 0.0, 0.004, -0.02, 1.0, 1.04, -3.0, 250.0, 7.4e9, 1e-9])
ROWS = st.tuples(
    st.sampled_from("AB"),
    st.sampled_from(["eps", "revenue", "stores"]),
    st.sampled_from(["2026Q1", "2026Q2", "2026", "2026H1", "2026-03-31", "Spring"]),
    LEVELS,
    LEVELS,
)


@settings(max_examples=25)
@given(st.lists(ROWS, max_size=12), st.sampled_from([0.01, -1.0, 7e9]))
def test_any_figures_make_a_sound_workbook(written, rows, past_consensus):
    odd = [
        (name, m, c, {"metric": metric, "period": period}) for name, metric, period, m, c in rows
    ]
    book = written(paste(("C", 1.1, 1.0), *odd), history("A", [0.02] * 5, past_consensus))
    assert not [sheet for sheet in book if re.search(r"\b(nan|inf)\b", text_of(sheet))]


def test_surprises_near_zero_are_charted_per_share(written):
    page = written(paste(("Z", 0.03, 0.02)), history("Z", [0.03] * 4, consensus=0.01))["Z"]
    assert charts_of(page)["EPS surprises, per share"]["Beat"][0] == pytest.approx(0.03)


def test_a_refused_row_says_why_and_is_not_drawn(written):
    book = written(paste(("R", 104, 1.0)), history("R", [0.03] * 4))
    assert all("a factor of about 100" in text_of(sheet) for sheet in book)
    assert charts_of(book["R"])["EPS surprises"]["Expected"] == [None] * 4


def test_any_name_gets_a_sheet_and_a_link_to_it(written):
    book = written(paste(*((name, 1.1, 1.0) for name in AWKWARD_NAMES)))
    names = [each.strip().upper() for each in AWKWARD_NAMES]
    linked = {}
    for row in book.worksheets[0].iter_rows(max_col=2):
        if link := row[0].hyperlink or row[1].hyperlink:
            assert row[0].data_type == "s"
            sheet = link.location.removesuffix("!A1")[1:-1].replace("''", "'")
            linked[row[0].value] = book[sheet]["A1"].value
    assert len(linked) == len(names) == len(book.sheetnames) - 1
    assert all(name == title for name, title in linked.items())


@pytest.mark.validator
def test_awkward_names_pass_the_validator(written, tmp_path):
    periods = [{"period": "2026Q1"}, {"period": "2026Q2"}]
    written(paste(*((name, 1.1, 1.0, each) for name in AWKWARD_NAMES for each in periods)))
    assert validator.errors(tmp_path / "week.xlsx") == []


def test_past_the_limit_the_boldest_have_pages(written, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_COMPANY_PAGES", 1)
    book = written(paste(("MILD", 1.01, 1.0, due(AS_OF)), ("BOLD", 1.2, 1.0)))
    assert book.sheetnames == ["Coming reports", "BOLD"]
    assert "MILD" in text_of(book.worksheets[0])


def test_a_week_without_reports(written):
    book = written(paste(("A", 1.1, 1.0, due("2026-05-01"))), days=7)
    assert "0 reports within 7 days" in text_of(book.worksheets[0])


def test_a_preview_with_the_users_notes_is_kept(written, tmp_path):
    written(paste(("A", 1.1, 1.0)))
    book = written(paste(("A", 1.2, 1.0)))
    book["A"]["K1"] = "my note"
    book.save(tmp_path / "week.xlsx")
    with pytest.raises(anchored.AnchoredError, match="changed since Anchored wrote it"):
        written(paste(("A", 1.3, 1.0)))
    assert written(paste(("A", 1.3, 1.0)), overwrite=True)["A"]["K1"].value is None


def test_the_path_of_single_analysts_on_a_clock_with_a_zone(tmp_path):
    estimates = dated(
        ("A", "2026Q1", "analyst", "2026-04-03T12:00Z", 1.0),
        ("A", "2026Q1", "analyst", "2026-04-12T12:00Z", 1.2),
    ).assign(analyst=["one", "other"])
    anchored.preview(estimates, "2026-04-15T07:30-04:00", out=tmp_path / "week.xlsx")
    page = openpyxl.load_workbook(tmp_path / "week.xlsx")["A"]
    assert "As of 15 April 2026, 07:30 UTC-04:00." in text_of(page)
    assert charts_of(page)["EPS consensus"]["Street"] == pytest.approx([1, 1, 1.1])
