"""Pastes and models for a ledger, small enough to work by hand."""

import pandas as pd
from openpyxl import Workbook

from anchored import read_panel, record
from tests.support.panels import ROUND


def paste(**columns):
    """One wide row for ACME's EPS of 2025Q1."""
    return pd.DataFrame([{"ticker": "ACME", "metric": "eps", "period": "2025Q1", **columns}])


def recorded(ledger, as_of, *panels, **columns):
    return record([*panels] or paste(**columns), ledger, as_of, ROUND)


def row(result):
    (found,) = result.to_frame().itertuples()
    return found


def history(ledger, source):
    """Each value of a source with its timestamp, to the minute."""
    rows = read_panel(ledger).to_frame().query("source == @source").sort_values("timestamp")
    return list(zip(rows.timestamp.dt.strftime("%m-%d %H:%M"), rows.value, strict=True))


def write_model(folder, first_quarter="1Q25E", eps=2.4):
    book = Workbook()
    book.active.title = "Model"
    book.active.append(["", "3Q24A", "4Q24A", first_quarter, "2Q25E"])
    book.active.append(["Diluted EPS", 1.81, 1.93, eps, 2.6])
    book.save(path := folder / "ACME.xlsx")
    return path
