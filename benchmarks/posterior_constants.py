"""Refit the posterior's constants of each shipped set, and say whether they are the shipped ones.

    python benchmarks/posterior_constants.py DATA_FOLDER

docs/accuracy.md describes the files.
"""

import sys
from pathlib import Path

import pandas as pd
import tomli_w

from anchored import read_panel
from anchored.research.fitting.posterior import fit_posterior, starting_constants
from anchored.research.history.events import end_of, read_events
from anchored.research.history.pricing import is_per_share
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.sets.catalog import entries
from anchored.rule.sets.parameters import ParameterSet

# The kind of model that each file holds.
FILES = {
    "eps_2012_2019.csv": "seasonal",
    "sp500_eps.csv": "seasonal",
    "revenue.csv": "seasonal",
    "crowd_2019.csv": "own",
}


def refit(shipped: ParameterSet, data: Path) -> PosteriorConstants:
    """On every file's reports. A file's model is used only if it is of the set's kind."""
    frames = []
    for name, kind in FILES.items():
        frame = pd.read_csv(data / name, dtype=str, keep_default_na=False)
        fits = (frame.source != "model") | (kind == shipped.scope.model)
        frame = frame[fits & frame.metric.isin(shipped.metrics or ())]
        # Each vendor's history of a company stays apart from the others'.
        frames.append(frame.assign(subject=f"{Path(name).stem}_" + frame.subject))
    events = read_events(read_panel(pd.concat(frames)))
    events = events[events.announced < end_of(shipped.fitted_through)]
    start = starting_constants(per_share=is_per_share(events.keys.metric.at(0)))
    return fit_posterior(events, shipped, start)


def main(data: Path) -> int:
    different = 0
    for shipped in (entry.load() for entry in entries() if entry.place == "shipped"):
        # The learned set is fitted whole, by shipped_sets.py.
        if shipped.posterior and shipped.scope.model != "learned":
            constants = refit(shipped, data)
            different += constants != shipped.posterior
            verdict = "as shipped" if constants == shipped.posterior else "NOT as shipped"
            print(f"# {shipped.version}: {verdict}")
            print(tomli_w.dumps({"posterior": constants._asdict()}))
    return int(bool(different))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
