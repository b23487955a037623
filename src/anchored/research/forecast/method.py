"""What every method of forecasting is given, and what it hands back."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchored.panel.model import LIVE, Panel, Source, paths_of
from anchored.research.forecast.history import Answers, History
from anchored.research.forecast.model_rows import ModelRows
from anchored.research.history.facts import Facts

ROLLING, EXPANDING = WINDOW_KINDS = ("rolling", "expanding")
# The length of the rolling window.
TRAINING_YEARS = 10
FIRST_REPORTED, AUDITED = TARGETS = ("first-reported", "audited")


class Request(NamedTuple):
    history: History
    # The first moment at which a forecast is stamped.
    start: np.datetime64
    facts: Facts | None = None
    seed: int = 0
    window: str = ROLLING
    target: str = FIRST_REPORTED

    @property
    def panel(self) -> Panel:
        return self.history.panel

    @property
    def answers(self) -> Answers:
        if self.target == AUDITED:
            return self.history.audited
        return Answers(self.history.actual, self.history.announced)

    @property
    def files(self) -> list[Path]:
        return paths_of([*self.panel.origins, *([self.facts.origin] if self.facts else [])])

    def count_unusable(self, source: Source) -> dict[str, int]:
        """A source's observations from the start on that no forecast can use, by what they have."""
        rows = self.panel.is_from(source) & (self.panel.timestamp >= self.start)
        stamp, announced = self.panel.timestamp[rows], self.history.announced[self.panel.key[rows]]
        return {
            "no date": np.sum(stamp == LIVE),
            "a date on or after the actual's": np.sum((stamp >= announced) & (stamp != LIVE)),
        }


class Made(NamedTuple):
    rows: Sequence[ModelRows]
    # For the model card: each choice by its name, and further blocks of Markdown.
    specification: dict[str, str]
    sections: Sequence[str] = ()
    # What was left without a forecast, and why.
    notes: Sequence[str] = ()


class Method(NamedTuple):
    make: Callable[[Request], Made]
    # Follows the method's name in a sentence.
    help: str
    # Those of facts, window and target that it reads.
    options: tuple[str, ...] = ()
