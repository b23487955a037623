"""The rule on bare numbers, for Python users who have values and no panel."""

from typing import Any

import numpy as np
import pandas as pd

from anchored.base.columns import Labels, Table
from anchored.base.errors import PanelError
from anchored.panel.parse.numbers import parse_numbers
from anchored.panel.sources.frames import cells_of_series, to_frame
from anchored.panel.sources.grid import Expected
from anchored.rule.estimate import estimate
from anchored.rule.explain import explain
from anchored.rule.gate import REASON_NAMES
from anchored.rule.sets.catalog import SetName, load_parameters
from anchored.rule.signals import Inputs, relative_change


class ConsensusGap:
    """(model - consensus) / |consensus|. There is nothing to fit."""

    def predict(self, model: Any, consensus: Any) -> "pd.Series[float]":
        """The gap, or NaN where a value is missing or consensus is zero."""
        index, values = _aligned(model=model, consensus=consensus)
        gap = relative_change(values["model"], values["consensus"])
        return pd.Series(gap, index, name="consensus_gap")


class AnchoredEstimate:
    """The gate and the rule under one coefficient set, named by version or path."""

    def __init__(self, parameters: SetName) -> None:
        self.parameters = load_parameters(parameters)

    def __repr__(self) -> str:
        return f"AnchoredEstimate({self.parameters.version!r})"

    def predict(self, model: Any, consensus: Any, prior_consensus: Any = None) -> pd.DataFrame:
        """One row a value. Each argument is a number, a sequence or a Series of live values."""
        index, values = _aligned(model=model, consensus=consensus, prior_consensus=prior_consensus)
        inputs, sets = Inputs(**values), [self.parameters]
        estimates = estimate(inputs, sets)
        table: Table = {
            "eligible": estimates.eligible,
            "eligibility_reason": Labels(estimates.reason, REASON_NAMES),
            "parameters_version": Labels.repeat(self.parameters.version, len(index)),
            **estimates.numbers(),
            "explanation": explain(inputs, estimates, sets),
        }
        return to_frame(table).set_axis(index)


def _aligned(**arguments: Any) -> tuple["pd.Index[Any]", dict[str, Any]]:
    """Series line up by their index, sequences by position, and a single value broadcasts."""
    try:
        many = any(np.ndim(value) for value in arguments.values())
        frame = pd.DataFrame(arguments, index=None if many else [0])
    except ValueError as error:
        raise PanelError(f"{', '.join(arguments)} do not line up: {error}.") from error
    values = {}
    for name in arguments:
        try:
            values[name] = parse_numbers(cells_of_series(frame[name], Expected.NUMBER))
        except PanelError as error:
            raise PanelError(f"{name}: {error}") from None
    return frame.index, values
