"""A review's figures."""

import os
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from anchored.base.columns import Column, Flags, Integers, Labels
from anchored.base.files import user_path
from anchored.base.json_text import json_text
from anchored.panel.model import Keys
from anchored.research import measures
from anchored.research.scoring.outcomes import Outcomes
from anchored.research.scoring.scores import Score
from anchored.rule.gate import RATIO_DECIMALS

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
RIVALS = ("consensus", "model", "anchored")
TIE = "tie"


@dataclass(frozen=True)
class Tally:
    """One group's scored events."""

    events: int
    # By rival. Errors are over |consensus|.
    mean_error: dict[str, float]
    median_error: dict[str, float]
    # The events on which each rival was closest, and the ties.
    closest: dict[str, int]
    ranges: int
    range_coverage: float

    @classmethod
    def of(cls, rows: Outcomes) -> "Tally":
        def by_rival(measure: Any) -> dict[str, float]:
            return {e: measure(rows.actual, rows.forecast(e), rows.consensus) for e in RIVALS}

        names = closest(rows).tolist()
        return cls(
            events=len(rows.key),
            mean_error=by_rival(measures.mean_abs_surprise_error),
            median_error=by_rival(measures.median_abs_surprise_error),
            closest={name: names.count(name) for name in (*RIVALS, TIE)},
            ranges=int(np.isfinite(rows.level_low).sum()),
            range_coverage=measures.range_coverage(rows.actual, rows.level_low, rows.level_high),
        )


def closest(rows: Outcomes) -> Labels:
    """The rival that came closest, or TIE. It is empty where consensus had no rival."""
    levels = [rows.forecast(each) for each in RIVALS]
    errors = measures.abs_surprise_errors(rows.actual, levels, rows.consensus).round(RATIO_DECIMALS)
    is_best: Flags = errors == np.fmin.reduce(errors)
    codes = np.where(is_best.sum(axis=0) > 1, len(RIVALS), is_best.argmax(axis=0))
    has_rival = np.isfinite(errors).sum(axis=0) > 1
    return Labels(np.where(has_rival, codes, len(RIVALS) + 1), [*RIVALS, TIE, ""])


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    ledger: Path
    # That of the ledger's last record.
    digest: str
    zoned: bool
    # The verdicts, and then what qualifies them, in paragraphs.
    summary: list[str]
    notes: list[str]
    # Of the events scored, and of the others by cause.
    counts: dict[str, Any]
    # Each period that was published and has since reported, refused ones too.
    _columns: dict[str, Column]
    # The scored events alone, and the backtest's measures of them, or None where there are none.
    scored: Outcomes
    score: Score | None
    # The panel's, which name the firms and metrics of the scored events.
    _keys: Keys
    files: list[Path]

    def __repr__(self) -> str:
        return "\n\n".join(textwrap.fill(each, 100) for each in (*self.summary, *self.notes))

    @cached_property
    def overall(self) -> Tally:
        return Tally.of(self.scored)

    @property
    def events(self) -> int:
        return self.overall.events

    @property
    def mean_error(self) -> dict[str, float]:
        return self.overall.mean_error

    @cached_property
    def by_company(self) -> dict[str, Tally]:
        return self._tallies(self.scored.firm, self._keys.subject)

    @cached_property
    def by_metric(self) -> dict[str, Tally]:
        return self._tallies(self.scored.metric, self._keys.metric)

    def to_frame(self) -> "pd.DataFrame":
        """A row for each period that was published and has since reported."""
        from anchored.panel.sources.frames import to_frame

        return to_frame(self._columns, self.zoned)

    def to_json(self) -> str:
        document = {
            "format": FORMAT,
            **vars(self.overall),
            **self.counts,
            "verdict": self.score and self.score.verdict,
            "uncertainty": self.score and self.score.uncertainty,
            "summary": [*self.summary, *self.notes],
            "digest": self.digest,
            "by": {"metric": self.by_metric, "company": self.by_company},
        }
        return json_text(document)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it as a workbook."""
        from anchored.reports.review.workbook import write_review

        write_review(self, user_path(path), overwrite=overwrite)

    def _tallies(self, codes: Integers, names: Labels) -> dict[str, Tally]:
        return {names.texts[int(code)]: Tally.of(rows) for code, rows in self.scored.split(codes)}
