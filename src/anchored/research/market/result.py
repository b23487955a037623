"""The result of a market test."""

import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from anchored.base.files import user_path
from anchored.base.json_text import json_text
from anchored.panel.model import Origin
from anchored.research.market.announcements import by_full_name
from anchored.research.market.drift import DriftTest
from anchored.research.market.report import summary
from anchored.research.market.weights import Interaction, Weights

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1


@dataclass(frozen=True, repr=False)
class MarketTest:
    metric: str
    # What is held against consensus: "model", or "anchored" under `sets`.
    forecast: str
    sets: dict[str, str]
    deflator: str
    trim: float
    lead_days: float
    # The argument that gave the announcement returns: "returns" or "daily".
    returns_from: str
    # The reported periods that were not used, by the first cause that applies.
    left_out: dict[str, int]
    overall: Weights
    untrimmed: Weights
    # By fact, and then by group.
    by: dict[str, dict[str, Weights]]
    # For each of those facts that is not a flag or a code.
    interactions: dict[str, Interaction]
    # None without daily returns.
    drift: DriftTest | None
    origins: list[Origin]

    def __repr__(self) -> str:
        return " ".join(summary(self))

    @property
    def samples(self) -> dict[str, Weights]:
        untrimmed = {"All, untrimmed": self.untrimmed} if self.trim else {}
        return {"All": self.overall, **untrimmed, **by_full_name(self.by)}

    def to_json(self) -> str:
        others = {
            name: each for name, each in vars(self).items() if name not in ("overall", "origins")
        }
        return json_text({"format": FORMAT, **vars(self.overall), **others})

    def to_frame(self) -> "pd.DataFrame":
        """A row for the whole sample and for each group, and a column for each figure."""
        import pandas as pd

        rows = list(map(asdict, self.samples.values()))
        return pd.json_normalize(rows).set_axis(list(self.samples))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the report as a workbook, with charts of the drift."""
        from anchored.research.market.workbook import write_report

        write_report(self, user_path(path), overwrite=overwrite)
