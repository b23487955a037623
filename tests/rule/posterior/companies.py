"""Round constants, and one company's posterior from plain lists."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from anchored.rule.estimate import estimate
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.posterior.past import latest_reports
from anchored.rule.posterior.update import Posterior, posterior
from anchored.rule.signals import Inputs
from tests.support.panels import ROUND

PER_SHARE = replace(
    ROUND,
    version="cents-v2",
    posterior=PosteriorConstants(
        tick=0.01,
        prior_reports=2.0,
        prior_spread=0.08,
        record_weight=1.2,
        record_lean=0.1,
        model_share=0.25,
        low_width=1.5,
        high_width=2.0,
    ),
)
ANY_UNIT = replace(
    PER_SHARE,
    version="units-v2",
    metrics=("revenue",),
    posterior=PER_SHARE.posterior._replace(tick=0.0, prior_spread=0.02),
)

cents = st.integers(-300, 900).map(lambda count: count / 100)
reports = st.lists(st.tuples(st.none() | cents, st.none() | cents), max_size=20)


def posterior_of(consensus, history=(), model=None, chosen_set=PER_SHARE, **others):
    """`history` holds (actual, consensus), oldest first. None is a blank."""
    model, consensus = np.array([[model], [consensus]], float)
    inputs = Inputs(model, consensus, others.pop("prior", np.array([np.nan])), **others)
    actuals, past_consensus = np.array(history, float).reshape(-1, 2).T
    past = latest_reports(actuals, past_consensus)
    found = posterior(inputs, estimate(inputs, [chosen_set]), past, [chosen_set])
    return Posterior._make(column.item() for column in found)
