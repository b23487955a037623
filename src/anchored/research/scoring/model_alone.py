"""A model that no set weighs, scored as it stands: one without consensus, or of a new kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from anchored.base.columns import Flags, Floats
from anchored.base.wording import counted
from anchored.panel.model import LIVE, Panel
from anchored.research.forecast.history import History
from anchored.research.forecast.method import AUDITED
from anchored.research.forecast.occasions import for_keys
from anchored.research.forecast.seasonal import seasonal_walk
from anchored.research.history.events import Events, count_firms, span_of
from anchored.research.scoring.verdict import Gain, gain_of
from anchored.rule.sets.parameters import ParameterSet
from anchored.sheets.report_table import COUNT, PERCENT, SHARE, Figure, ReportTable, Row

_RIVALS = {"consensus": "consensus", "seasonal_walk": "the seasonal walk"}


@dataclass(frozen=True)
class ModelScore:
    # consensus, or seasonal_walk on the events that have none.
    rival: str
    lead_days: float
    events: int
    # The first day and the last.
    announced: tuple[date, date]
    firms: int
    # Of those events, the ones whose model aims at the audited actual and is held to it.
    audited: int
    error: float
    rival_error: float
    error_cut: float
    # None where the events are too few to judge.
    gain: Gain | None

    def __str__(self) -> str:
        rival = _RIVALS[self.rival]
        if self.gain is None:
            finding = f"has too few events to be judged against {rival}"
        elif self.gain.low > 0:
            finding = f"beats {rival}"
        elif self.gain.high < 0:
            finding = f"is worse than {rival}"
        else:
            finding = f"is no better than {rival}: the difference could be chance"
        lead = f"Read {self.lead_days:g} days before, the" if self.lead_days else "The"
        which = "" if self.rival == "consensus" else " without consensus"
        audited = f" The audited actual is the target of {self.audited:,}." if self.audited else ""
        return (
            f"{lead} model alone {finding}. Its mean error is {self.error:.2%} against "
            f"{self.rival_error:.2%}, on {counted(self.events, 'event')}{which}.{audited}"
        )


def has_no_set(events: Events, sets: Sequence[ParameterSet]) -> Flags:
    """Where an event has a model of a kind that none of the sets is for."""
    kinds = {"", *(each.scope.model for each in sets)}
    return events.scope.model.where(lambda kind: None not in kinds and kind not in kinds)


def score_model_alone(
    panel: Panel, events: Events, sets: Sequence[ParameterSet], lead_days: float
) -> list[ModelScore]:
    """Nothing here was fitted, so no gate and no training window applies."""
    read, kind = events.inputs, events.scope.model
    is_walk = kind.where(lambda text: text == "seasonal")
    wanted = np.where(np.isnan(read.consensus), ~is_walk, has_no_set(events, sets))
    is_sound = np.isfinite(read.model) & ~read.model_conflict & ~read.consensus_conflict
    events = events[wanted & is_sound]
    if not len(events):
        return []

    history, consensus = History(panel), events.inputs.consensus
    is_audited = events.scope.model.where(lambda text: text.endswith(f"_{AUDITED}"))
    actual = np.where(is_audited, _audited_actuals(panel, history)[events.key], events.actual)
    walk = seasonal_walk(history, for_keys(history, events.key, events.as_of))
    size = history.usual_size(history.series[events.key], events.as_of)
    rivals = {
        "consensus": (consensus, np.abs(consensus)),
        "seasonal_walk": (np.where(np.isnan(consensus), walk, np.nan), size),
    }
    scores = []
    for name, (rival, scale) in rivals.items():
        rows = np.isfinite(actual + rival) & (scale > 0)
        if not rows.any():
            continue
        ours, theirs = (
            np.minimum(np.abs(actual - forecast)[rows], scale[rows]) / scale[rows]
            for forecast in (events.inputs.model, rival)
        )
        scores.append(
            ModelScore(
                rival=name,
                lead_days=lead_days,
                events=int(rows.sum()),
                announced=span_of(events.announced[rows]),
                firms=count_firms(events.firm[rows]),
                audited=int(is_audited[rows].sum()),
                error=float(ours.mean()),
                rival_error=float(theirs.mean()),
                error_cut=float(1 - ours.sum() / theirs.sum()) if theirs.any() else np.nan,
                gain=gain_of(theirs - ours, events.firm[rows], events.announced[rows]),
            )
        )
    return scores


def _audited_actuals(panel: Panel, history: History) -> Floats:
    """NaN where the audit may still be to come."""
    last_day = panel.timestamp[panel.timestamp != LIVE].max()
    return np.where(history.audited.known <= last_day, history.audited.value, np.nan)


def model_alone_table(scores: Sequence[ModelScore]) -> ReportTable:
    rows: list[Row] = [
        [
            _RIVALS[each.rival].removeprefix("the ").capitalize()
            + (f", {each.lead_days:g} days before" if each.lead_days else ""),
            Figure(each.events, COUNT),
            Figure(each.firms, COUNT),
            Figure(each.rival_error, PERCENT),
            Figure(each.error, PERCENT),
            Figure(each.error_cut, SHARE),
        ]
        for each in scores
    ]
    return ReportTable(
        "The model alone, where no set weighs it",
        ["Against", "Events", "Firms", "Its error", "Model's error", "Cut in error"],
        rows,
        "An error is |actual - forecast| over |consensus| or, where there is none, over the mean "
        "size of the last four actuals. As no gate stops outliers, each counts as 100% at most.",
    )
