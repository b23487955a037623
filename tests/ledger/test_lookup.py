"""Published fields by ticker."""

from datetime import datetime

import pandas as pd
import pytest

from anchored import AnchoredError
from anchored.ledger.lookup import published_in
from anchored.ledger.withdraw import withdraw
from tests.ledger.desks import paste, recorded


@pytest.fixture
def ledger(ledger):
    def day(as_of, consensus, **first):
        rows = [
            paste(model=2.4, consensus=consensus, period_end="2024-12-31", **first),
            paste(period="2025Q2", consensus=3.0),
            paste(ticker="BA US", consensus=5.0),
            paste(ticker="BA LN", consensus=6.0),
            paste(ticker="700 HK", metric="revenue", consensus=7.0),
        ]
        recorded(ledger, as_of, pd.concat(rows))

    day("2024-12-01", 1.6)
    day("2025-01-10", 2.0)
    day("2025-01-30", 2.2, actual=2.3)
    return ledger


@pytest.mark.parametrize(
    ("subject", "metric", "period", "expected"),
    [
        ("ACME", "eps", "2025Q1", 2.0),
        (" acme us equity", "Diluted EPS", "1Q25E", 2.0),
        ("NASDAQ:ACME", "EPS (non-GAAP)", 45657.0, 2.0),
        ("ACME.O", "EPS", "2024-12-31", 2.0),
        ("ACME", "eps", "Mar-25", 3.0),
        ("ACME", "eps", None, 3.0),
        ("ACME", "GAAP EPS", "2025Q1", None),
        ("ACME", "eps", 2025.0, None),
        ("BA.L", "eps", "2025Q1", 6.0),
        ("BA", "eps", "2025Q1", None),
        ("0700.HK", "Net sales", "2025Q1", 7.0),
        ("700 JP", "revenue", "2025Q1", None),
        ("", "eps", "2025Q1", None),
    ],
)
def test_spellings_join_only_where_they_are_sure(ledger, subject, metric, period, expected):
    assert published_in(ledger).cell(subject, metric, period, "consensus") == expected


def test_each_date_has_its_own_publication(ledger):
    days = [datetime(2024, 11, 30), datetime(2024, 12, 1), datetime(2025, 1, 10), None]
    fields, cell = ["Consensus", "prior", "eligibility reason"], published_in(ledger).cell
    assert [[cell("ACME", "eps", "2025Q1", field, day) for field in fields] for day in days] == [
        [None, None, None],
        [1.6, None, "eligible"],
        *[[2.0, 1.6, "stale_model"]] * 2,
    ]
    assert published_in(ledger).cell("ACME", "eps", "2025Q1", "as_of") == datetime(2025, 1, 10)


def test_a_new_record_and_a_withdrawal_show_at_once(ledger):
    def latest():
        return published_in(ledger).cell("ACME", "eps", "2025Q2", "consensus")

    assert latest() == 3.0
    made = recorded(ledger, "2025-02-01", period="2025Q2", consensus=30.0)
    assert latest() == 30.0
    withdraw(ledger, made.number)
    assert latest() == 3.0


def test_slips_are_named(ledger):
    with pytest.raises(AnchoredError, match="no field 'concensus'"):
        published_in(ledger).cell("ACME", "eps", "2025Q1", "concensus")
    with pytest.raises(AnchoredError, match="rolling period"):
        published_in(ledger).cell("ACME", "eps", "FQ1", "consensus")
    with pytest.raises(AnchoredError, match="no ledger at"):
        published_in(ledger.with_name("other"))
