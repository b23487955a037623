"""Synthetic earnings histories in which analysts' errors can be learnt."""

from unittest import mock

import numpy as np
import pandas as pd

from anchored.research.forecast.learned import trees

KEY = ["subject", "metric", "period"]
LEADS = (70, 35, 2)

# For tests of what the trees are given, not of how well they learn.
few_trees = mock.patch.multiple(
    trees, TREE_COUNTS=(3, 6, 9, 12), SETTINGS=trees.SETTINGS | {"learning_rate": 0.5}
)


def announcements(firms=50, quarters=16, seed=0):
    """One row a key, from 2019Q1. Each firm beats consensus by a share of its own, plus noise."""
    random = np.random.default_rng(seed)
    firm, quarter = np.divmod(np.arange(firms * quarters), quarters)
    level = np.where(firm % 7, 1, -1) * random.uniform(0.5, 4, firms)[firm]
    consensus = level * random.uniform(0.9, 1.1, len(firm))
    surprise = random.normal(0.03, 0.06, firms)[firm] + random.normal(0, 0.02, len(firm))
    ends = (np.datetime64("2019-04") + np.timedelta64(3, "M") * quarter).astype("datetime64[D]")
    return pd.DataFrame(
        {
            "subject": [f"F{each:03}" for each in firm],
            "metric": "eps",
            "period": [f"{2019 + each // 4}Q{each % 4 + 1}" for each in quarter],
            "announced": pd.to_datetime(ends + random.integers(15, 45, len(firm)).astype("m8[D]")),
            "consensus": consensus,
            "actual": consensus + abs(consensus) * surprise,
        }
    )


def rows_of(events, source, value, days_before):
    stamp = events["announced"] - pd.Timedelta(days=days_before)
    return events[KEY].assign(source=source, timestamp=stamp, value=value)


def history(events, leads=LEADS):
    """Consensus starts high and is walked down, by a thousandth of itself a day."""
    consensus = events["consensus"]
    parts = [
        rows_of(events, "consensus", consensus + abs(consensus) * (lead - leads[-1]) / 1000, lead)
        for lead in leads
    ]
    return pd.concat([*parts, rows_of(events, "actual", events["actual"], 0)], ignore_index=True)


def scored(forecasts, events, lead=LEADS[-1]):
    """Each event beside the forecast, `value`, that was stamped `lead` days before it."""
    stamped = events.assign(timestamp=events["announced"] - pd.Timedelta(days=lead))
    return stamped.merge(forecasts.to_frame(), on=[*KEY, "timestamp"])


def card_table(forecasts, heading):
    """The rows of the model card's first table under a heading, each with its cells by header."""
    table = forecasts.card.split(f"## {heading}")[1].split("\n\n")[1]
    headers, _, *rows = (line[2:-2].split(" | ") for line in table.splitlines())
    return [dict(zip(headers, row, strict=True)) for row in rows]


def mean_error(rows, forecast):
    return (abs(rows["actual"] - forecast) / abs(rows["consensus"])).mean()


def estimates(events, analysts=6, seed=0):
    """Each analyst estimates each key twice. A0 errs least, and the last most."""
    random = np.random.default_rng(seed)
    parts = []
    for analyst in range(analysts):
        for earliest in (90, 40):
            miss = random.normal(0, 0.01 * (1 + analyst) ** 1.5, len(events))
            days = pd.to_timedelta(random.integers(earliest - 39, earliest, len(events)), "D")
            rows = rows_of(events, "analyst", events["actual"] * (1 + miss), 0)
            rows["timestamp"] -= days
            rows.insert(0, "analyst", f"A{analyst}")
            parts.append(rows)
    return pd.concat([*parts, rows_of(events, "actual", events["actual"], 0)], ignore_index=True)


def uncovered(firms=60, quarters=20, seed=0):
    """Firms without consensus: a level and a season each, and noise that the walk triples."""
    events = announcements(firms, quarters, seed)
    random = np.random.default_rng(seed)
    firm, quarter = np.divmod(np.arange(len(events)), quarters)
    season = random.uniform(0.7, 1.3, (firms, 4))[firm, quarter % 4]
    level = random.uniform(0.5, 4, firms)[firm]
    return events.assign(actual=level * season * random.normal(1, 0.1, len(firm)))
