"""The figures of docs/accuracy.md on the market test.

    python -m benchmarks.market [DATA_FOLDER]

The real histories are not ours to pass on. Without their folder, only the drift is simulated.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from anchored import forecast, market_test, read_panel
from anchored.research.market.report import describe_scope, weight_verdict
from tests.research.market import markets

RUNS = 200


def score_history(folder):
    panel, facts, returns = (folder / f"sp500_{name}.csv" for name in ("eps", "facts", "returns"))
    learned = forecast(panel, "learned", "2016-01-01").to_frame()
    for name, model in (("seasonal", None), ("learned", learned)):
        test = market_test(read_panel(panel, model=model), facts, returns)
        print(f"S&P 500, {name} model: {describe_scope(test)} {weight_verdict(test)}")
        print(f"  calibration {test.overall.calibration_slope.value:.3f}")


def score_simulation(folder):
    """Its values are already divided by price. Each year is announced on 15 February."""
    rows = pd.read_csv(folder / "simulation.csv").query("horizon == 1")
    keys = pd.DataFrame({"subject": "F" + rows["firm"].astype(str), "period": 2000 + rows["year"]})
    announced = pd.to_datetime((keys["period"] + 1).astype(str) + "-02-15")
    before = announced - pd.Timedelta(days=30)
    panel = [
        keys.assign(source="consensus", timestamp=before, value=rows["af"]),
        keys.assign(source="model", timestamp=before, value=rows["chapter_forecast"]),
        keys.assign(source="actual", timestamp=announced, value=rows["eps"]),
    ]
    facts = keys[["subject"]].assign(timestamp=before, price=1)
    for market in ("return_a", "return_b"):
        test = market_test(panel, facts, keys.assign(**{"return": rows[market]}))
        for name, found in (("untrimmed", test.untrimmed), ("trimmed", test.overall)):
            print(
                f"Simulation, {market}, {name}: weight {found.weight_on_consensus.value:.3f}, "
                f"calibration {found.calibration_slope.value:.3f}, "
                f"corrected {found.corrected_weight.value:.3f}"
            )


def score_drift():
    """Companies load on a common factor, and in the last case their gaps follow that loading."""
    for name, planted, tied in (("none", 0, 0), ("5%", 0.05, 0), ("none, gaps tied", 0, 0.1)):
        spreads = []
        for seed in range(RUNS):
            random = np.random.default_rng([seed, 1])
            events, loading = markets.market(firms=100, seed=seed), random.normal(size=100)
            events["model"] += tied * loading[markets.firm_of(events)]
            returns = markets.quiet_days(events, 0.015, seed=[seed, 2])
            returns += np.outer(loading, random.normal(0, 0.005, returns.shape[1]))
            markets.plant(returns, events, planted / 2 * markets.side_of(events), range(2, 61))
            panel, facts, _ = markets.tables(events)
            daily = markets.daily_table(returns)
            test = market_test(panel, facts.drop(columns="market_cap"), daily=daily)
            spreads.append(test.drift.overall.spans["next_year"])
        found = np.mean([each.value for each in spreads])
        held = np.mean([each.low < planted < each.high for each in spreads])
        print(f"Drift planted: {name}. Found: {found:.2%}. Intervals that hold it: {held:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    if folder := parser.parse_args().folder:
        score_history(folder)
        score_simulation(folder)
    score_drift()


if __name__ == "__main__":
    main()
