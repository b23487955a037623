"""What every method of forecasting is given, and what it hands back."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from anchored.panel.model import Panel
from anchored.research.forecast.history import Answers, History
from anchored.research.forecast.model_rows import ModelRows
from anchored.research.history.facts import Facts

if TYPE_CHECKING:
    from anchored.research.forecast.learned.correction import Learned

ROLLING, EXPANDING = WINDOWS = ("rolling", "expanding")
FIRST_REPORTED, AUDITED = TARGETS = ("first-reported", "audited")


class Request(NamedTuple):
    panel: Panel
    history: History
    # The first moment at which a forecast is stamped.
    start: np.datetime64
    facts: Facts | None = None
    seed: int = 0
    window: str = ROLLING
    target: str = FIRST_REPORTED

    @property
    def answers(self) -> Answers:
        return self.history.audited if self.target == AUDITED else self.history.first_reported

    @property
    def files(self) -> list[Path]:
        """Those that were read, which no result may replace."""
        origins = [*self.panel.origins, *([self.facts.origin] if self.facts else [])]
        return [each.path for each in origins if each.path]


class Made(NamedTuple):
    rows: Sequence[ModelRows]
    # For the model card: each choice by its name, and further blocks of Markdown.
    specification: dict[str, str]
    sections: Sequence[str] = ()
    # What was left without a forecast, and why.
    notes: Sequence[str] = ()
    learned: Sequence["Learned"] = ()


class Method(NamedTuple):
    make: Callable[[Request], Made]
    # Follows the method's name in a sentence.
    help: str
    # Those of facts, window and target that it reads.
    options: tuple[str, ...] = ()
