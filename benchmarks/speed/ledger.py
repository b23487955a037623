"""The CPU time of a day's record and of a lookup, with a year of daily records in the ledger.

The year is the hardest of its size: every model and every consensus changes every day. Its records
are appended as they would be stored, each with a copy of the first one's publication.

    python benchmarks/speed/ledger.py [--keys 5000] [--days 365]
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from anchored import record
from anchored.ledger.lookup import published_in
from anchored.ledger.publications import PUBLISHED_ROWS
from anchored.panel.recorded.contents import SEEN, VALUES, as_runs
from anchored.panel.recorded.database import writing

FIRST_DAY = datetime(2025, 4, 1, 8)
RANDOM = np.random.default_rng(0)


def paste(keys: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "ticker": [f"T{each // 2}" for each in range(keys)],
            "metric": np.resize(["eps", "revenue"], keys),
            "period": "2026Q1",
            "model": RANDOM.normal(2, 0.05, keys).round(4),
            "consensus": RANDOM.normal(2, 0.05, keys).round(4),
        }
    )


def build_year(ledger: Path, keys: int, days: int) -> None:
    record(paste(keys), ledger, FIRST_DAY)
    with writing(ledger) as database:
        (last,) = database.records()
        slot, published = database.table(VALUES, 1)["slot"], database.table(PUBLISHED_ROWS, 1)
        for day in range(1, days):
            parts = {
                VALUES: {"slot": slot, "value": RANDOM.normal(2, 0.05, len(slot))},
                SEEN: as_runs(np.arange(len(slot)) + day * len(slot)),
                PUBLISHED_ROWS: published,
            }
            following = last._replace(number=day + 1, as_of=FIRST_DAY + timedelta(day))
            last = database.append(following, parts)


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children, on all cores."""

    def so_far() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = so_far()
    work()
    return so_far() - before


def measure(folder: Path, keys: int, days: int) -> None:
    ledger, street = folder / "year.ledger", folder / "paste.csv"
    build_year(ledger, keys, days)
    print(f"{days} records of {keys:,} keys: {ledger.stat().st_size / 1e6:,.0f} MB")

    def command(*words: object) -> float:
        line = [sys.executable, "-m", "anchored", *map(str, words)]
        return cpu_seconds(lambda: subprocess.run(line, check=True, capture_output=True))

    times = []
    for day in range(days, days + 3):
        paste(keys).to_csv(street, index=False)
        as_of = FIRST_DAY + timedelta(day)
        times.append(command("record", street, "--ledger", ledger, "--as-of", as_of))
    print(f"anchored record, start-up included: {statistics.median(times):.2f} s (target: 2 s)")

    def get(*subjects: str) -> None:
        published = published_in(ledger)
        for subject in subjects:
            assert published.cell(subject, "EPS", "1Q26", "consensus") is not None

    def lookup(*subjects: str) -> float:
        return cpu_seconds(lambda: get(*subjects))

    print(f"The first get: {lookup('T0'):.2f} s")
    warm = statistics.median(lookup(f"T{each} US Equity") for each in range(1, min(keys // 2, 200)))
    print(f"A warm get of a new ticker: {warm * 1e3:.3f} ms (target: 2 ms)")
    tickers = [f"T{each}" for each in range(keys // 2)]
    print(f"A warm get of {len(tickers):,} tickers: {lookup(*tickers) * 1e3:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=5000)
    parser.add_argument("--days", type=int, default=365)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        measure(Path(name), arguments.keys, arguments.days)
