"""A small sample's coefficients: a starting set, moved by the weight of the sample's evidence."""

import numpy as np

from anchored.base.columns import Floats
from anchored.research.fitting import coefficients
from anchored.research.history.events import Events, count_firms
from anchored.research.stats.median import median_regression
from anchored.rule.sets.parameters import Coefficients
from anchored.rule.signals import signals

# Resampling fewer than this says nothing reliable about how sure a median is.
FEWEST_EVENTS = 20
# How far a desk's true value usually lies from its start. The beat's is a share of the desk's
# typical surprise, so that it suits EPS and revenue alike.
GAP_WEIGHT_SPREAD = 0.15
BEAT_SPREAD = 0.25
# The errors only set a weight, and each is the largest of three, so rough ones serve.
SMALL_RESAMPLES = 60


def shrink_toward(start: Coefficients, events: Events) -> coefficients.Fit:
    """The gap weight moves first, and then the beat that goes with it. The revision's stays."""
    gap, revision = np.nan_to_num(signals(events.inputs))
    surprise = events.surprise - start.revision_weight * revision
    ones = np.ones(len(events))
    errors: dict[str, float] = {}
    weights = dict.fromkeys(start._fields, 0.0)

    def moved(name: str, spread: float, target: Floats, *columns: Floats) -> float:
        """The coefficient of the last column, weighed against its start."""
        design = np.column_stack(columns)
        solution = median_regression(target, design)
        groupings = (events.firm, coefficients.seasons_of(events.announced), events.key)
        error = max(
            coefficients.resampled_errors(target, design, solution, each, SMALL_RESAMPLES)[-1]
            for each in groupings
        )
        weight = spread**2 / (spread**2 + error**2) if error else 1.0
        errors[name], weights[name] = coefficients.rounded(error), coefficients.rounded(weight)
        return coefficients.rounded(weight * solution[-1] + (1 - weight) * getattr(start, name))

    gap_weight = start.gap_weight
    if coefficients.varies(gap).sum() >= FEWEST_EVENTS / 2:
        gap_weight = moved("gap_weight", GAP_WEIGHT_SPREAD, surprise, ones, gap)
    typical = float(np.median(np.abs(events.surprise)))
    beat = moved("customary_beat", BEAT_SPREAD * typical, surprise - gap_weight * gap, ones)
    return coefficients.Fit(
        coefficients=start._replace(customary_beat=beat, gap_weight=gap_weight),
        standard_errors=errors,
        dropped={},
        events=len(events),
        firms=count_firms(events.firm),
        evidence_weights=weights,
    )
