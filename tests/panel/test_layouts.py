"""Vendors' layouts. Every file here is an invented look-alike."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from anchored import PanelError, publish_anchored, read_panel, record
from anchored.panel.choices.schema import LayoutFile
from anchored.panel.layouts.declared import SHIPPED_FOLDER, shipped_layouts
from anchored.panel.sources import json_records

AS_OF = "2026-04-15"
NONE = "-2.4245362661989844e-14"

# By layout: a file's name, its text, and its values as subject|metric|period|source|stamp|value.
CASES = {
    "bloomberg_earnings": (
        "a.csv",
        "year/period,announcement_date,announcement_time,earnings_eps,comparable_eps,estimate_eps,"
        f"ticker\n2026:Q1,2026-04-28,Bef-mkt,{NONE},{NONE},1.2,NAR UN\n"
        "2025:A,2026-01-28,Aft-mkt,3.9,4.1,4,NAR UN\n"
        f"2025:S1,2025-07-28,08:30,{NONE},{NONE},2,NAR UN\n",
        """NAR UN|eps|2026Q1|consensus||1.2
        NAR UN|eps|2025|consensus|2026-01-27 00:00|4.0
        NAR UN|eps|2025|actual|2026-01-28 16:00|4.1
        NAR UN|eps|2025H1|consensus|2025-07-27 00:00|2.0
        NAR UN|eps|2025H1|has_reported|2025-07-28 08:30|nan""",
    ),
    "bloomberg_estimates": (
        "a.csv",
        "NAR US Equity,,,QVX LN Equity,,\nDate,BEST_EPS,,Dates,BEST_EPS,BEST_SALES\n"
        "2026-03-31,1.1,,2026-03-30,#N/A N/A,700\n",
        """NAR US Equity|eps|next report|consensus|2026-03-31 00:00|1.1
        QVX LN Equity|revenue|next report|consensus|2026-03-30 00:00|700.0""",
    ),
    "zacks_calendar": (
        "a.csv",
        '"Symbol","Company","Market Cap(M)","Time","Estimate","Reported","Date"\n'
        '"NAR","Narlo","1,200","amc","-0.20","-0.18", 13/02/2026\n'
        '"QVX","Quivex","NA","--","0.40","--", 01/05/2026\n',
        """NAR|eps|report of 2026-02-13|consensus|2026-02-12 00:00|-0.2
        NAR|eps|report of 2026-02-13|actual|2026-02-13 16:00|-0.18
        QVX|eps|report of 2026-05-01|consensus||0.4""",
    ),
    "yfinance_dates": (
        "NAR.csv",
        "Earnings Date,EPS Estimate,Reported EPS,Surprise(%)\n"
        "2026-01-29 20:00:00-05:00,1.1,1.2,9\n2025-10-30 16:00:00-04:00,,1,\n",
        """NAR|eps|report of 2026-01-29|consensus|2026-01-28 00:00|1.1
        NAR|eps|report of 2026-01-29|actual|2026-01-29 20:00|1.2
        NAR|eps|report of 2025-10-30|actual|2025-10-30 16:00|1.0""",
    ),
    "yfinance_estimate": (
        "a.csv",
        "ticker,period,avg,yearAgoEps\nNAR,0q,1.1,1\nNAR,+1q,1.2,1\nNAR,0y,4.5,4\n",
        """NAR|eps|next report|consensus||1.1
        NAR|eps|next report +1|consensus||1.2
        NAR|eps|next full year|consensus||4.5""",
    ),
    "yfinance_revenue": (
        "NAR.csv",
        "period,avg,yearAgoRevenue\n+1y,900,800\n",
        "NAR|revenue|next full year +1|consensus||900.0",
    ),
    "yfinance_eps_trend": (
        "NAR.csv",
        "period,current,7daysAgo,30daysAgo\n0q,1.1,1.05,1\n",
        """NAR|eps|next report|consensus||1.1
        NAR|eps|next report|prior_consensus||1.0""",
    ),
    "yfinance_trend": (
        "a.csv",
        "ticker,0q_current,0q_30daysAgo,0q_end,0y_current,0y_30daysAgo,0y_end\n"
        "NAR,1.1,1,2026-12-31,4.4,0.0,2026-12-31\n",
        """NAR|eps|2026-12-31|consensus||1.1
        NAR|eps|2026-12-31|prior_consensus||1.0
        NAR|eps|year to 2026-12-31|consensus||4.4""",
    ),
    "fmp_surprises": (
        "a.csv",
        ",date,symbol,actualEarningResult,estimatedEarning\n0,2026-02-03,NAR,1.2,1.1\n",
        """NAR|eps|report of 2026-02-03|consensus|2026-02-02 00:00|1.1
        NAR|eps|report of 2026-02-03|actual|2026-02-03 00:00|1.2""",
    ),
    "fmp_calendar": (
        "a.json",
        '[{"date": "2026-02-03", "symbol": "NAR", "eps": 1.2, "epsEstimated": null, "time": "bmo",'
        '"revenue": null, "revenueEstimated": 90, "fiscalDateEnding": "2025-12-31"}]',
        """NAR|eps|2025-12-31|actual|2026-02-03 07:00|1.2
        NAR|revenue|2025-12-31|consensus||90.0""",
    ),
    "finnhub": (
        "a.csv",
        "actual,estimate,period,quarter,surprisePercent,symbol,year\n1.2,1.1,2025-12-31,1,9,NAR,2026\n",
        """NAR|eps|2026Q1|consensus||1.1
        NAR|eps|2026Q1|actual||1.2""",
    ),
    "alpha_vantage_earnings": (
        "a.json",
        '{"symbol": "NAR", "annualEarnings": [{"fiscalDateEnding": "2025-08-31", "reportedEPS": '
        '"4.1"}], "quarterlyEarnings": [{"fiscalDateEnding": "2025-08-31", "reportedDate": '
        '"2025-09-23", "reportedEPS": "1.2", "estimatedEPS": "None", "reportTime": "amc"}]}',
        """NAR|eps|year to 2025-08-31|actual||4.1
        NAR|eps|2025-08-31|actual|2025-09-23 16:00|1.2""",
    ),
    "alpha_vantage_calendar": (
        "a.csv",
        "symbol,name,reportDate,fiscalDateEnding,estimate,currency\n"
        "NAR,Narlo,2026-04-28,2026-03-31,1.1,USD\nNAR,Narlo,2026-07-28,2026-06-30,,USD\n",
        "NAR|eps|2026-03-31|consensus||1.1",
    ),
    "alpha_vantage_estimates": (
        "a.json",
        '{"symbol": "NAR", "estimates": [{"date": "2026-05-31", "horizon": "next fiscal quarter", '
        '"eps_estimate_average": "1.1", "eps_estimate_average_30_days_ago": "1.0", '
        '"revenue_estimate_average": "0.00"}]}',
        """NAR|eps|2026-05-31|consensus||1.1
        NAR|eps|2026-05-31|prior_consensus||1.0""",
    ),
    "eodhd_trend": (
        "a.json",
        '{"General": {"Code": "NAR"}, "Earnings": {"Trend": {"2026-12-31": {"date": "2026-12-31", '
        '"period": "0y", "earningsEstimateAvg": "-0.4", "revenueEstimateAvg": "12.00"}}}}',
        """NAR|eps|year to 2026-12-31|consensus||-0.4
        NAR|revenue|year to 2026-12-31|consensus||12.0""",
    ),
    "dolthub": (
        "a.csv",
        "date,act_symbol,period,period_end_date,consensus,count\n"
        "2025-11-03,NAR,Current Quarter,2025-12-31,1.1,8\n"
        "2025-11-03,NAR,Current Year,2025-12-31,4.4,9\n",
        """NAR|eps|2025-12-31|consensus|2025-11-03 00:00|1.1
        NAR|eps|year to 2025-12-31|consensus|2025-11-03 00:00|4.4""",
    ),
    "ibes_detail": (
        "a.csv",
        "TICKER,ACTDATS,ANALYS,FPI,MEASURE,VALUE,ANNDATS,REVDATS,FPEDATS,ANNDATS_ACT,ACTUAL\n"
        "NAR,20251103,7,6,EPS,1.1,20251101,20260301,20251231,20260205,1.3\n"
        "NAR,20251101,8.0,6.0,EPS,1.2,20251104,20260301,20251231.0,20260205.0,1.3\n"
        "NAR,20251103,7,1,SAL,90,20251103,20260301,20261231,NA,NA\n"
        "NAR,20251103,7,0,EPS,12,20251103,20260301,,,\n",
        """NAR|eps|2025-12-31|analyst|2025-11-03 00:00|1.1
        NAR|eps|2025-12-31|analyst|2025-11-04 00:00|1.2
        NAR|eps|2025-12-31|actual|2026-02-05 00:00|1.3
        NAR|revenue|year to 2026-12-31|analyst|2025-11-03 00:00|90.0""",
    ),
    "ibes_summary": (
        "a.csv",
        "TICKER,STATPERS,MEASURE,FISCALP,FPI,MEANEST,FPEDATS,ACTUAL,ANNDATS_ACT,model\n"
        "NAR,20251016,EPS,ANN,1,4.1,20251231,,,4.2\nNAR,20251016,EPS,QTR,6,1.1,20251231,1.2,20260205,\n",
        """NAR|eps|year to 2025-12-31|model|2025-10-16 00:00|4.2
        NAR|eps|year to 2025-12-31|consensus|2025-10-16 00:00|4.1
        NAR|eps|2025-12-31|consensus|2025-10-16 00:00|1.1
        NAR|eps|2025-12-31|actual|2026-02-05 00:00|1.2""",
    ),
    "lseg": (
        "a.csv",
        "Instrument,Date,Earnings Per Share - Actual,Date.1,Earnings Per Share - Mean,"
        "Financial Period Absolute\n"
        "NAR.N,2026-01-28T16:05:00Z,1.02,2026-01-09T00:00:00Z,1.12,FY2025Q4\n",
        """NAR.N|eps|2025Q4|consensus|2026-01-09 00:00|1.12
        NAR.N|eps|2025Q4|actual|2026-01-28 16:05|1.02""",
    ),
    "ibes_actuals": (
        "a.csv",
        "ticker,oftic,pends,measure,pdicity,anndats,anntims,actdats,value,curr_act\n"
        "NAR,NAR,31DEC2025,SAL,ANN,28JAN2026,16:30:00,29JAN2026,900,USD\n"
        "NAR,NAR,31MAR2026,EPS,QTR,.,.,.,.,USD\n",
        "NAR|revenue|year to 2025-12-31|actual|2026-01-28 16:30|900.0",
    ),
    "ibes_surprise": (
        "a.csv",
        "TICKER,MEASURE,FISCALP,PYEAR,PMON,anndats,actual,surpmean\n"
        "NAR,EPS,QTR,2025,9,20251028,1.2,1.1\n",
        """NAR|eps|2025-09|consensus|2025-10-27 00:00|1.1
        NAR|eps|2025-09|actual|2025-10-28 00:00|1.2""",
    ),
    "nasdaq_calendar": (
        "a.csv",
        "date,eps,time,symbol,fiscalQuarterEnding,epsForecast,noOfEsts\n"
        "2026-01-28,$0.10,time-pre-market,NAR,Dec/2025,($0.05),5\n",
        """NAR|eps|2025-12|consensus|2026-01-27 00:00|-0.05
        NAR|eps|2025-12|actual|2026-01-28 07:00|0.1""",
    ),
    "fmp_estimates": (
        "a.csv",
        "symbol,date,revenueLow,revenueAvg,epsAvg,numAnalystsEps\nNAR,2026-03-31,80,90,1.1,4\n",
        """NAR|eps|2026-03-31|consensus||1.1
        NAR|revenue|2026-03-31|consensus||90.0""",
    ),
    "eodhd_earnings": (
        "a.csv",
        "code,report_date,date,before_after_market,actual,estimate\n"
        "NAR.US,2026-01-28,2025-12-31,AfterMarket,1.2,1.1\n",
        """NAR.US|eps|2025-12-31|consensus|2026-01-27 00:00|1.1
        NAR.US|eps|2025-12-31|actual|2026-01-28 16:00|1.2""",
    ),
    "factset": (
        "a.csv",
        "requestId,metric,periodicity,fiscalPeriod,fiscalYear,fiscalEndDate,estimateDate,mean\n"
        "NAR-US,SALES,ANN,4,2026,2026-12-31,2026-04-10,90\n",
        "NAR-US|revenue|year to 2026-12-31|consensus|2026-04-10 00:00|90.0",
    ),
    "zacks_estimates": (
        "a.csv",
        "ticker,per_end_date,per_type,obs_date,eps_mean_est\nNAR,2026-03-31,Q,2026-04-01,1.1\n",
        "NAR|eps|2026-03-31|consensus|2026-04-01 00:00|1.1",
    ),
}
BY_MEANING = {
    "metrics over periods": (
        "street.csv",
        ",EPS,,Growth,Sales\nTicker,4Q25A,1Q26E,1Q26E,1Q26E\nNAR,1,1.1,0.1,90\n",
        """NAR|eps|2025Q4|actual||1.0
        NAR|eps|2026Q1|consensus||1.1
        NAR|revenue|2026Q1|consensus||90.0""",
    ),
    "sources over metrics, beside a merged ticker": (
        "a.csv",
        "Ticker,Period,Model,,Consensus,\n,,EPS,Sales,EPS,Sales\nNAR,1Q26,1.2,95,1.1,90\n",
        """NAR|eps|2026Q1|model||1.2
        NAR|revenue|2026Q1|model||95.0
        NAR|eps|2026Q1|consensus||1.1
        NAR|revenue|2026Q1|consensus||90.0""",
    ),
    "a metric and a period in each header": (
        "street.csv",
        "Ticker,EPS Q1 2026,EPS FY1,EPS # Est,EPS TTM\nNAR,1.1,5,7,4\n",
        """NAR|eps|2026Q1|consensus||1.1
        NAR|eps|next full year|consensus||5.0""",
    ),
    "results added to a paste": (
        "street.csv",
        "Ticker,Period,EPS,Revenue ($m),Reported EPS\nNAR,4Q25,1,90,1.1\n",
        """NAR|eps|2025Q4|consensus||1.0
        NAR|eps|2025Q4|actual||1.1
        NAR|revenue|2025Q4|consensus||90.0
        NAR|revenue|2025Q4|has_reported||nan""",
    ),
    "results added to my own numbers": (
        "mine.csv",
        "Ticker,Period,EPS,Actual\nNAR,4Q25,1,1.1\n",
        """NAR|eps|2025Q4|model||1.0
        NAR|eps|2025Q4|actual||1.1""",
    ),
    "an estimate added to results": (
        "actuals.csv",
        "Ticker,Period,EPS,EPS Estimate\nNAR,4Q25,1.1,1\n",
        """NAR|eps|2025Q4|consensus||1.0
        NAR|eps|2025Q4|actual||1.1""",
    ),
    "a period marked as actual": (
        "street.csv",
        "Ticker,Period,EPS\nNAR,4Q25A,1\nNAR,1Q26E,1.1\n",
        """NAR|eps|2025Q4|actual||1.0
        NAR|eps|2026Q1|consensus||1.1""",
    ),
    "a column of marks": (
        "a.csv",
        "Ticker,Metric,Period,A/E,Model,Street\nNAR,EPS,4Q25,Actual,1,0.9\nNAR,EPS,1Q26,Est.,,1.1\n",
        """NAR|eps|2025Q4|model||1.0
        NAR|eps|2025Q4|consensus||0.9
        NAR|eps|2025Q4|has_reported||nan
        NAR|eps|2026Q1|consensus||1.1""",
    ),
    "a plain EPS beside its estimate": (
        "NAR.csv",
        "Fiscal Quarter End,Date Reported,Earnings Per Share*,Consensus EPS* Forecast\n"
        "Dec 2025,01/29/2026,1.2,1.1\n",
        """NAR|eps|2025-12|consensus|2026-01-28 00:00|1.1
        NAR|eps|2025-12|actual|2026-01-29 00:00|1.2""",
    ),
    "a plain date that ends the period": (
        "a.csv",
        "ticker,date,report date,estimate,actual\nNAR,2025-12-31,2026-02-03,1.1,1.2\n",
        """NAR|eps|2025-12-31|consensus|2026-02-02 00:00|1.1
        NAR|eps|2025-12-31|actual|2026-02-03 00:00|1.2""",
    ),
    "announcements": (
        "a.csv",
        "Symbol,Earnings Date,Time,Revenue Estimate,Revenue Actual,epsEstimated,epsActual\n"
        "NAR,2026-02-03,After Close,90,91,1.1,1.2\n",
        """NAR|eps|report of 2026-02-03|consensus|2026-02-02 00:00|1.1
        NAR|eps|report of 2026-02-03|actual|2026-02-03 16:00|1.2
        NAR|revenue|report of 2026-02-03|consensus|2026-02-02 00:00|90.0
        NAR|revenue|report of 2026-02-03|actual|2026-02-03 16:00|91.0""",
    ),
    "a plain date": (
        "a.csv",
        "ticker,date,period_ending,estimate,reported\nNAR,2026-02-03,2025-12-31,1.1,1.2\n",
        """NAR|eps|2025-12-31|consensus|2026-02-02 00:00|1.1
        NAR|eps|2025-12-31|actual|2026-02-03 00:00|1.2""",
    ),
    "snapshots are no announcements": (
        "a.csv",
        "ticker,metric,period,date,consensus,actual\n"
        "NAR,eps,4Q25,2025-11-03,1,1.2\nNAR,eps,4Q25,2025-12-03,1.1,1.2\n",
        """NAR|eps|2025Q4|consensus|2025-11-03 00:00|1.0
        NAR|eps|2025Q4|consensus|2025-12-03 00:00|1.1
        NAR|eps|2025Q4|actual||1.2""",
    ),
    "actuals alone": (
        "a.csv",
        "ticker,metric,period,date,actual\nNAR,eps,4Q25,2026-02-03,1.2\n",
        "NAR|eps|2025Q4|actual|2026-02-03 00:00|1.2",
    ),
    "a column for each metric": (
        "street.csv",
        "Ticker,Period,EPS,Revenue ($m),Earnings Date\nNAR,1Q26,1.1,90,TBD\n",
        """NAR|eps|2026Q1|consensus||1.1
        NAR|revenue|2026Q1|consensus||90.0""",
    ),
    "a column for each period": (
        "my numbers.csv",
        "Ticker,Metric,4Q25A,1Q26E\nNAR,EPS,1,1.1\n",
        """NAR|eps|2025Q4|actual||1.0
        NAR|eps|2026Q1|model||1.1""",
    ),
    "one date for tickers side by side": (
        "a.csv",
        "Start Date,2026-03-01\n,NAR US Equity,QVX US Equity\n"
        "Dates,BEST_EPS,BEST_EPS\n2026-03-31,1,2\n",
        """NAR US Equity|eps|next report|consensus|2026-03-31 00:00|1.0
        QVX US Equity|eps|next report|consensus|2026-03-31 00:00|2.0""",
    ),
}
EVERY_CASE = CASES | BY_MEANING


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def values_of(panel):
    table = panel.to_frame()
    table["timestamp"] = table.timestamp.dt.strftime("%Y-%m-%d %H:%M").fillna("")
    return sorted("|".join(map(str, row)) for row in table.iloc[:, :6].itertuples(index=False))


@pytest.mark.parametrize("case", EVERY_CASE)
def test_a_file_is_read_as_it_is(tmp_path, case):
    name, text, expected = EVERY_CASE[case]
    panel = read_panel(written(tmp_path, name, text))
    assert values_of(panel) == sorted(map(str.strip, expected.splitlines()))
    assert case not in CASES or panel.readings[0].layout == case


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("case", EVERY_CASE)
def test_the_long_layout_gives_the_same_publication(tmp_path, anchored_cli, case, suffix):
    path, out = written(tmp_path, *EVERY_CASE[case][:2]), tmp_path / f"long{suffix}"
    assert anchored_cli("panel", path, "--out", out)[0] == 0
    assert values_of(read_panel(out)) == values_of(read_panel(path))
    assert_frame_equal(publish_anchored(out, AS_OF), publish_anchored(path, AS_OF))


def test_every_shipped_layout_is_valid_tried_and_documented():
    manual = (Path(__file__).parents[2] / "docs/reference/reading/layouts.md").read_text("utf-8")
    for path in SHIPPED_FOLDER.rglob("*.toml"):
        LayoutFile.model_validate(tomllib.loads(path.read_text("utf-8")))
        assert f"`{path.stem}`" in manual
    assert {name for name, each in shipped_layouts().items() if each.shape != "across"} == {*CASES}


@pytest.mark.parametrize("name", ["mine", "long", "wide", "model", "ledger"])
def test_a_users_own_layout(tmp_path, name):
    layout = written(
        tmp_path,
        f"{name}.toml",
        'shape = "snapshots"\nmetric = "eps"\nno_value = [-99]\n[columns]\nsubject = "Code"\n'
        'timestamp = "Stand"\nperiod_end = "Ende"\nperiod_length = "Art"\nconsensus = "Mittel"\n'
        '[lengths]\nyear = ["J"]\nquarter = ["V"]',
    )
    table = (
        "Code,Stand,Ende,Art,Mittel\nNAR,2026-04-01,2026-12-31,J,4\nNAR,2026-04-01,2026-03-31,V,-99"
    )
    panel = read_panel(written(tmp_path, "a.csv", table), layout=layout)
    assert values_of(panel) == ["NAR|eps|year to 2026-12-31|consensus|2026-04-01 00:00|4.0"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('shape = "rows"', "shape: Input should be"),
        ('shape = "snapshots"\n[columns]\nmean = "M"', "columns.mean.*choose from"),
        ('shape = "snapshots"\n[columns]\nsubject = "M"', "names no column of values"),
        ("shape = ", "not valid TOML"),
        ("#" * 2**20 + "\n", "limit of 1 MB"),
        ('shape = "snapshots"\n[columns]\nconsensus = "M"', "not in the layout 'mine'"),
    ],
    ids=range(6),
)
def test_a_bad_layout_names_its_fault(tmp_path, text, message):
    table = written(tmp_path, "a.csv", "ticker,mean\nA,1\n")
    with pytest.raises(PanelError, match=message):
        read_panel(table, layout=written(tmp_path, "mine.toml", text))


@pytest.mark.parametrize(
    ("name", "text", "message", "options"),
    [
        ("trend.csv", CASES["yfinance_dates"][1], "which company", {"subject": "NAR"}),
        ("a.csv", "Ticker,EPS,Reported EPS\nNAR,1,2\n", "whose numbers", {"source": "model"}),
        ("a.csv", "Ticker,Period,Estimate\nNAR,1Q26,1\n", "whose numbers", {"source": "model"}),
    ],
)
def test_what_a_file_leaves_open_is_asked_for(tmp_path, name, text, message, options):
    with pytest.raises(PanelError, match=f"{message}.*{next(iter(options))}="):
        read_panel(written(tmp_path, name, text))
    assert set(read_panel(tmp_path / name, **options).to_frame().subject) == {"NAR"}


def test_a_history_without_periods_gives_no_revision(tmp_path):
    history = "date,ticker,best_eps\n2026-02-27,NAR UN,1\n2026-03-31,NAR UN,2\n"
    model = pd.DataFrame({"ticker": ["NAR"], "metric": "eps", "period": "1Q26", "model": 2.2})
    result = publish_anchored([written(tmp_path, "a.csv", history), model], AS_OF)
    assert result[["period", "consensus", "model"]].to_numpy().tolist() == [["2026Q1", 2, 2.2]]
    assert result.revision.isna().all()


def test_a_models_sheet_and_the_streets_are_read_together(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for sheet, value in (("Mine", 2.2), ("Street", 2.0)):
            table = pd.DataFrame({"Ticker": ["NAR"], "Period": "1Q26", "EPS": value})
            table.to_excel(book, sheet_name=sheet, index=False)
    gap = publish_anchored(tmp_path / "a.xlsx", AS_OF).consensus_gap
    assert gap.tolist() == pytest.approx([0.1])


def test_two_columns_of_one_figure_stop_the_run(tmp_path):
    text = ",Now,Then\nTicker,1Q26,1Q26\nNAR,1.1,1\n"
    with pytest.raises(PanelError, match="two columns that seem to hold the same figure"):
        read_panel(written(tmp_path, "street.csv", text))


def test_a_frame_with_two_levels_of_headers():
    frame = pd.DataFrame({("Ticker", ""): ["NAR"], ("Street EPS", "1Q26"): 1.1})
    assert values_of(read_panel(frame)) == ["NAR|eps|2026Q1|consensus||1.1"]


def test_a_vendors_zoned_frame_reads_as_its_csv_does():
    late = pd.DatetimeIndex(["2026-01-29 20:00"], tz="America/New_York", name="Earnings Date")
    panel = read_panel(
        pd.DataFrame({"EPS Estimate": None, "Reported EPS": 1.2}, late), subject="NAR"
    )
    assert values_of(panel) == ["NAR|eps|report of 2026-01-29|actual|2026-01-29 20:00|1.2"]
    assert panel.zoned is False


def test_one_metric_settles_the_decimal_mark_of_another(tmp_path):
    text = "Ticker\tPeriod\tEPS\tRevenue\nNAR\t1Q26\t0.08\t9,920\n"
    assert read_panel(written(tmp_path, "street.txt", text)).value.tolist() == [0.08, 9920]


def test_a_source_is_for_the_files_that_need_it(tmp_path):
    model = written(tmp_path, "NAR.csv", ",1Q26E,2Q26E,3Q26E\nEPS,2.2,2.3,2.4\n")
    paste = written(tmp_path, "paste.csv", "Ticker,Period,EPS\nNAR,1Q26,2\n")
    sources = read_panel(model, paste, source="consensus").to_frame().source
    assert sources.tolist() == ["model", "model", "model", "consensus"]
    assert set(read_panel(model, model, source="consensus").to_frame().source) == {"consensus"}


def test_a_coming_report_is_not_read_before_the_last_one_was_made(tmp_path):
    text = "Earnings Date,EPS Estimate,Reported EPS\n2026-05-05,1.3,\n2026-02-09,1.1,1.2\n"
    panel = read_panel(written(tmp_path, "NAR.csv", text))
    for source in (panel, panel.to_frame()):
        early = publish_anchored(source, "2026-02-09")
        assert (early.consensus.tolist(), early.attrs["summary"]["values_not_read"]) == ([1.1], 2)
        assert publish_anchored(source, "2026-02-10").consensus.tolist() == [1.3]
    recorded = record(tmp_path / "NAR.csv", tmp_path / "a.ledger", "2026-02-09")
    assert recorded.to_frame().consensus.tolist() == [1.1]


@pytest.mark.parametrize("spelling", ["nar", "NAR "])
def test_a_company_has_reported_however_its_ticker_is_typed(tmp_path, spelling):
    text = (
        f"Symbol,Earnings Date,EPS Estimate,Reported EPS\n{spelling},2026-05-05,1.3,\n"
        f"NAR,2026-02-09,1.1,1.2\n{spelling},2025-11-09,1,\n"
    )
    panel = read_panel(written(tmp_path, "a.csv", text))
    assert publish_anchored(panel, "2026-02-09").consensus.tolist() == [1.1]
    assert publish_anchored(panel, "2026-02-10").consensus.tolist() == [1.3]


@pytest.mark.parametrize("header", ["Actual EPS", "Actual (adj)"])
def test_an_unused_column_of_actuals_stops_the_run(header):
    table = pd.DataFrame({"ticker": ["NAR"], "metric": "eps", "model": 2.2, "consensus": 2})
    assert len(read_panel(table.assign(**{"Last year's actual": 1.5, "Status": "A"}))) == 2
    with pytest.raises(PanelError, match="looks like the actual"):
        read_panel(table.assign(**{header: 2.1}))


def test_years_in_a_header_may_be_numbers(tmp_path):
    rows = [[None, "EPS", None], ["Ticker", 2026, 2027], ["NAR", 8, 9]]
    pd.DataFrame(rows).to_excel(tmp_path / "street.xlsx", header=False, index=False)
    expected = ["NAR|eps|2026|consensus||8.0", "NAR|eps|2027|consensus||9.0"]
    assert values_of(read_panel(tmp_path / "street.xlsx")) == expected


def test_sheets_named_for_their_metrics_are_read_together(tmp_path):
    with pd.ExcelWriter(tmp_path / "street.xlsx") as book:
        for sheet, value in (("EPS", 2), ("Revenue", 90)):
            table = pd.DataFrame({"Ticker": ["NAR"], "1Q26": value})
            table.to_excel(book, sheet_name=sheet, index=False)
    expected = ["NAR|eps|2026Q1|consensus||2.0", "NAR|revenue|2026Q1|consensus||90.0"]
    assert values_of(read_panel(tmp_path / "street.xlsx")) == expected


def test_a_model_sheet_beside_a_table_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "NAR.xlsx") as book:
        pd.DataFrame({"1Q26E": 2.2, "2Q26E": 2.3}, ["EPS"]).to_excel(book, sheet_name="Model")
        table = pd.DataFrame({"Ticker": ["NAR"], "Model": 2.2, "Street": 2})
        table.to_excel(book, sheet_name="Gap", index=False)
    assert "the sheet 'Model' was not" in read_panel(tmp_path / "NAR.xlsx").readings[0].unread[0]


def test_a_second_header_with_other_years_stops_the_run(tmp_path):
    text = "Ticker,Metric,2025,2026\nQVX,EPS,2,3\n\nTicker,Metric,2026,2027\nNAR,EPS,4,5\n"
    with pytest.raises(PanelError, match=r"line 4.*a second header"):
        read_panel(written(tmp_path, "street.csv", text))


@pytest.mark.parametrize(
    ("name", "subject", "source"),
    [
        ("NAR model", "NAR", "model"),
        ("NAR Street", "NAR", "consensus"),
        ("NAR actuals", "NAR", "actual"),
        ("State Street", "State Street", "model"),
    ],
)
def test_periods_across_take_their_source_from_the_name(tmp_path, name, subject, source):
    text = f"Company,1Q26,2Q26,3Q26\nEPS,2.2,2.3,{NONE}\n"
    assert values_of(read_panel(written(tmp_path, f"{name}.csv", text))) == [
        f"{subject}|eps|2026Q1|{source}||2.2",
        f"{subject}|eps|2026Q2|{source}||2.3",
    ]


def test_a_coming_report_may_move_between_pastes(tmp_path):
    for day, row in (("2026-03-01", "2026-04-28,1.9,"), ("2026-04-10", "2026-04-30,2,")):
        text = f"Earnings Date,EPS Estimate,Reported EPS\n{row}\n2026-01-29,1,1.1\n"
        written(tmp_path, f"NAR {day}.csv", text)
    result = publish_anchored(tmp_path, AS_OF)[["period", "consensus", "prior_consensus"]]
    assert result.to_numpy().tolist() == [["report of 2026-04-30", 2, 1.9]]


def test_a_report_that_joined_a_quarter_beside_its_year_is_written_as_that_quarter(tmp_path):
    for case in ("dolthub", "yfinance_dates"):
        written(tmp_path, *CASES[case][:2])
    panel = read_panel(tmp_path)
    assert_frame_equal(publish_anchored(panel.to_frame(), AS_OF), publish_anchored(panel, AS_OF))
    assert publish_anchored(panel, AS_OF).period.tolist() == ["year to 2025-12-31"]


@pytest.mark.parametrize(
    "lines", ['layout = "\\u0000.toml"', 'layout = "long"', '[subjects]\nNAR = " "']
)
def test_an_odd_desk_file_gets_our_own_error(tmp_path, lines):
    written(tmp_path, "a.csv", "ticker,metric,model\nNAR,eps,2\n")
    with pytest.raises(PanelError):
        read_panel(written(tmp_path, "d.toml", f'[[inputs]]\npath = "a.csv"\n{lines}'))


@pytest.mark.parametrize("period", ["0000", "9999", "9999Q4"])
def test_a_placeholder_for_a_period_is_refused_in_its_row(tmp_path, period):
    text = f"ticker,metric,period,model,consensus\nNAR,eps,{period},2.2,2\n"
    result = publish_anchored(written(tmp_path, "a.csv", text), AS_OF)
    assert result.eligibility_reason.tolist() == ["no_parameters"]


@pytest.mark.parametrize(
    "text",
    [
        "Instrument,Date,Earnings Per Share - Mean,Revenue - Mean,Date,Earnings Per Share - Actual"
        "\nNAR.N,2026-01-09,1.1,90,2026-01-28,1.2\n",
        "Instrument,Revenue - Mean,Earnings Per Share - Mean,Date,Earnings Per Share - Actual,Date"
        "\nNAR.N,90,1.1,2026-01-09,1.2,2026-01-28\n",
    ],
    ids=["before", "after"],
)
def test_a_consensus_without_a_date_of_its_own_shares_its_neighbours(tmp_path, text):
    values = values_of(read_panel(written(tmp_path, "a.csv", text)))
    assert values[-1] == "NAR.N|revenue|next report|consensus|2026-01-09 00:00|90.0"


def test_repeated_dates_do_not_date_analysts_estimates(tmp_path):
    text = (
        "TICKER,ANALYS,VALUE,ANNDATS,FPEDATS,Date,Date\n"
        "NAR,7,1.1,20251101,20251231,20251105,20251106\n"
    )
    panel = read_panel(written(tmp_path, "a.csv", text))
    assert values_of(panel) == ["NAR|eps|2025-12-31|analyst|2025-11-01 00:00|1.1"]


@pytest.mark.parametrize(
    ("metric", "model"),
    [("revenue from operations", 2200), ("corporate sales", 2200), ("tax rate", 220)],
)
def test_a_unit_applies_to_amounts_and_not_to_rates(metric, model):
    key = {"ticker": ["NAR"], "metric": metric, "period": "1Q26"}
    mine = pd.DataFrame(key | {"model": 220, "units": "crores"})
    street = pd.DataFrame(key | {"consensus": 2000, "units": "millions"})
    assert publish_anchored([mine, street], AS_OF).model.tolist() == [model]


def test_a_title_states_the_unit(tmp_path):
    written(tmp_path, "mine.csv", "Ticker,Period,Revenue (EUR m)\nNAR,1Q26,2200\n")
    written(tmp_path, "street.csv", "In EUR billions\nTicker,Period,Revenue\nNAR,1Q26,2\n")
    assert publish_anchored(tmp_path, AS_OF).model.tolist() == [2.2]


def test_pastes_take_their_days_from_their_names(tmp_path):
    for day, value in (("2026-03-10", 1.8), ("2026-04-10", 2.0), ("2026-04-20", 2.5)):
        last = written(tmp_path, f"street {day}.csv", f"Ticker,Period,EPS\nNAR,1Q26,{value}\n")
    result = publish_anchored(tmp_path, AS_OF)
    assert [*result.consensus, *result.prior_consensus] == [2.0, 1.8]
    assert publish_anchored(last, AS_OF).consensus.tolist() == [2.5]


@pytest.mark.parametrize(("mine", "consensus"), [(["NAR"], 2), (["NAR", "NAR1"], 9)])
def test_a_vendors_code_is_not_taken_for_another_companys_ticker(tmp_path, mine, consensus):
    text = (
        "ticker,oftic,statpers,fpedats,fiscalp,meanest\n"
        "NAR,NRX,20260410,20260331,QTR,9\nNAR1,NAR,20260410,20260331,QTR,2\n"
    )
    model = pd.DataFrame({"ticker": mine, "metric": "eps", "period": "2026-03-31", "model": 2.2})
    result = publish_anchored([written(tmp_path, "a.csv", text), model], AS_OF)
    assert result.set_index("subject").consensus["NAR"] == consensus


def test_an_actual_without_a_metric_holds_its_period_back(tmp_path):
    written(tmp_path, "a.csv", "Ticker,Metric,Period,Model,Street\nNAR,EPS,1Q26,2.2,2\n")
    written(tmp_path, "b.csv", "Ticker,Period,Actual\nNAR,1Q26,2.1\n")
    summary = publish_anchored(tmp_path, AS_OF).attrs["summary"]
    assert summary["held_back"] == 1
    line = summary["notes"][0].rpartition(": ")[2]
    desk = written(tmp_path, "d.toml", f'[[inputs]]\npath = "*.csv"\n{line}')
    summary = publish_anchored(desk, AS_OF).attrs["summary"]
    assert (summary["published"], summary["already_reported"], "held_back" in summary) == (0, 1, 0)


def test_json_past_its_limits_is_refused(tmp_path, monkeypatch):
    with pytest.raises(PanelError, match="not valid JSON"):
        read_panel(written(tmp_path, "a.json", "[" * 100_000))
    with pytest.raises(PanelError, match="2,001 fields"):
        read_panel(written(tmp_path, "a.json", json.dumps([{n: 1} for n in range(2001)])))
    monkeypatch.setattr(json_records, "MAX_BYTES", 1)
    with pytest.raises(PanelError, match="limit of 200 MB"):
        read_panel(written(tmp_path, "a.json", "[]"))


@pytest.mark.parametrize("case", EVERY_CASE)
@settings(max_examples=12)
@given(st.data())
def test_a_mangled_file_gives_a_panel_or_our_own_error(tmp_path, case, data):
    name, text, _ = EVERY_CASE[case]
    start, length = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
    inserted = data.draw(
        st.sampled_from(["", ",", "\n", "0", "x", '"', "Date", "-", "1e999", "{}"])
    )
    with suppress(PanelError):
        panel = read_panel(
            written(tmp_path, name, text[:start] + inserted + text[start + length :])
        )
        assert len(publish_anchored(panel, AS_OF)) <= panel.key_count
