from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from anchored import read_panel
from anchored.base.columns import DAY
from anchored.research.fitting.posterior import fit_posterior, starting_constants
from anchored.research.history.events import read_events
from anchored.rule.posterior.update import posterior
from tests.support.panels import LONG_HEADER, ROUND

START = starting_constants(per_share=False)


def history(firms, *, habit=0.03, noise=0.01, insight=0.0, seed=0, unit=1.0):
    """Each firm beats by its own habit, plus noise, plus half of what the model sees."""
    draw, rows = np.random.default_rng(seed), []
    for firm in range(firms):
        consensus, usual = unit * draw.uniform(50, 900), draw.normal(0.01, habit)
        for n in range(12):
            gap, day = draw.normal(0, insight or 0.01), np.datetime64("2021-04-20") + 91 * n * DAY
            surprise = usual + draw.normal(0, noise) + (gap / 2 if insight else 0)
            key = (f"F{firm}", "eps", f"{2021 + n // 4}Q{n % 4 + 1}")
            rows += [
                (*key, "consensus", str(day - DAY), consensus),
                (*key, "model", str(day - DAY), consensus * (1 + gap)),
                (*key, "actual", str(day), consensus * (1 + surprise)),
            ]
    return read_events(read_panel(pd.DataFrame(rows, columns=LONG_HEADER)))


def fitted(*arguments, **options):
    return fit_posterior(history(*arguments, **options), ROUND, START)


def coverage(constants, events):
    sets = [replace(ROUND, posterior=constants)]
    found = posterior(events.inputs, events.estimate(sets), events.past, sets)
    return np.mean(
        (found.surprise_low <= events.surprise) & (events.surprise <= found.surprise_high)
    )


@pytest.mark.parametrize("noise", [0.002, 0.15])
def test_the_fitted_range_covers_four_in_five_of_other_firms(noise):
    kind = {"habit": noise, "noise": noise, "insight": noise}
    others = history(150, seed=1, **kind)
    assert abs(coverage(START, others) - 0.8) > 0.08
    assert coverage(fitted(150, **kind), others) == pytest.approx(0.8, abs=0.04)


def test_a_record_counts_only_where_habits_last():
    lasting, passing = fitted(150, habit=0.03, noise=0.01), fitted(150, habit=0.0, noise=0.03)
    assert lasting.prior_reports < 1
    assert passing.record_weight / passing.prior_reports < 0.25


def test_a_model_keeps_its_say_only_if_it_knows_what_the_record_does_not():
    assert fitted(150, insight=0.08).model_share > 0.8
    assert fitted(150).model_share < 0.1


def test_thin_evidence_stays_near_the_start():
    assert fitted(3) == START
    assert fitted(150).prior_reports < fitted(5).prior_reports < START.prior_reports


def test_the_unit_does_not_matter():
    assert fitted(30, unit=1e6) == pytest.approx(fitted(30), rel=0.02, abs=0.01)


def test_results_that_always_equal_consensus_teach_nothing():
    events = history(10)
    assert fit_posterior(replace(events, actual=events.inputs.consensus), ROUND, START) == START
