"""Each event's price and size, as the facts gave them when the event was read."""

import re
from collections.abc import Sequence

import numpy as np

from anchored.base.columns import Floats
from anchored.base.errors import PanelError, listed, quoted
from anchored.panel.model import Panel
from anchored.research.history.events import quarter_of
from anchored.research.history.facts import Facts
from anchored.research.history.unusable import sift
from anchored.research.scoring.outcomes import Outcomes
from anchored.research.stats.ranks import ranks_within
from anchored.rule.sets.parameters import metric_name

# A year, with room for a late announcement. Older facts say little of the firm as it is.
MAX_AGE_DAYS = 400
# For a price that divides an error. A file of month-end prices just serves.
MAX_PRICE_AGE_DAYS = 35


def is_per_share(metric: str) -> bool:
    """Whether price can deflate it. A panel that names no metric is taken to hold EPS."""
    words = set(re.findall("[a-z]+", metric))
    return not metric or bool(words & {"eps", "dps", "bps", "bvps", "cfps", "fcfps", "share"})


def with_prices(
    outcomes: Outcomes, facts: Facts, panel: Panel, min_price: float, priced: Sequence[str] | None
) -> tuple[Outcomes, dict[str, int]]:
    """Add price and market value, and count the scored outcomes without a price, by cause."""
    if not min_price >= 0:
        raise PanelError(f"The minimum price is 0 or more, not {min_price:g}.")
    if not {"price", "market_cap"} & set(facts.names):
        raise PanelError(
            f"The facts have no price or market_cap column. They hold {listed(facts.names)}."
        )
    metrics = panel.keys.metric.texts
    chosen = set(map(metric_name, priced) if priced else filter(is_per_share, metrics))
    for unknown in sorted(chosen - set(metrics)):
        raise PanelError(f"Your files have no metric {quoted(unknown)}, only {listed(metrics)}.")

    price = facts.before("price", outcomes.firm, outcomes.as_of, MAX_PRICE_AGE_DAYS)
    market_cap = facts.before("market_cap", outcomes.firm, outcomes.as_of, MAX_AGE_DAYS)
    causes = {
        "not_per_share": ~np.array([name in chosen for name in metrics])[outcomes.metric],
        "no_recent_price": ~(price > 0),
        "below_min_price": price < min_price,
    }
    usable, counts = sift(outcomes.scored, causes)
    return outcomes._replace(price=np.where(usable, price, np.nan), market_cap=market_cap), counts


def size_quintile(outcomes: Outcomes) -> Floats:
    """From 1, the smallest, to 5 among the events of each calendar quarter. NaN without a size."""
    size = np.where(outcomes.market_cap > 0, outcomes.market_cap, np.nan)
    return 1 + np.floor(5 * ranks_within(size, quarter_of(outcomes.announced)))
