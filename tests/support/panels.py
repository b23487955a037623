"""Small panels and a round coefficient set, for tests whose answers are worked by hand."""

from datetime import date

import pandas as pd

from anchored import publish_anchored
from anchored.rule.sets.parameters import Coefficients, Limits, ParameterSet

AS_OF = "2025-04-15"
LONG_HEADER = ["subject", "metric", "period", "source", "timestamp", "value"]
ROUND = ParameterSet(
    "round-v1", ("eps",), date(2020, 12, 31), Coefficients(0.01, 0.5, 0.2), Limits(30, 90, 0.5, 0.4)
)


def long_panel(*rows):
    """From (subject, source, timestamp, value), all for eps in 2025Q1."""
    return pd.DataFrame([(row[0], "eps", "2025Q1", *row[1:]) for row in rows], columns=LONG_HEADER)


def published(panel, as_of=AS_OF, **options):
    return publish_anchored(panel, as_of, ROUND, **options)
