"""Rows that name no period are for the next report, and join it where that is sure."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from anchored.base.columns import DAY, Labels
from anchored.panel.joining.assemble import renamed
from anchored.panel.joining.holdings import (
    HAS_ACTUAL,
    holdings,
    keys_by_subject,
    with_any,
    with_several,
)
from anchored.panel.known.next_report import MAX_DAYS_AHEAD, MAX_DAYS_BEHIND, places_of
from anchored.panel.model import LIVE, NearMiss, Panel, Source
from anchored.panel.parse.period_places import NEXT_REPORT, QUARTER, period_position

_UNNAMED = ("", NEXT_REPORT)
_EARLY_DAYS = np.timedelta64(60, "D")


def needs_a_moment(panel: Panel) -> bool:
    """Whether it has rows without a period, whose joins depend on which report is next."""
    labels = panel.keys.period.texts
    return len(labels) > 1 and any(each in labels for each in _UNNAMED)


def join_next_reports(panel: Panel, moment: np.datetime64 | None) -> Panel:
    if not needs_a_moment(panel):
        return panel
    if moment is None:
        return replace(panel)
    period = panel.keys.period
    wanted = with_any(panel, period.where(_UNNAMED.__contains__))
    joiner = _Joiner(panel, moment)
    for _, keys in keys_by_subject(panel, wanted & with_several(panel, period.codes)):
        for _, of_metric in groupby(keys, panel.keys.metric.codes.__getitem__):
            joiner.join(list(of_metric))
    rolls = period.where(NEXT_REPORT.__eq__)[panel.key]
    panel = replace(panel, further={**panel.further, "rolls": rolls})
    panel = panel.noting(joiner.joins, joiner.near_misses.values(), joiner.held_back)
    return renamed(panel, period=Labels.of(joiner.labels))


class _Joiner:
    def __init__(self, panel: Panel, moment: np.datetime64) -> None:
        self.panel, self.labels, self.held = panel, panel.keys.period.tolist(), holdings(panel)
        self.held_back = np.zeros(panel.key_count, np.bool_)
        self.joins: list[str] = []
        self.near_misses: dict[str, NearMiss] = {}
        places = places_of(panel)
        earliest, latest = places.earliest_end, places.latest_end
        today = moment.astype("datetime64[D]")
        self.is_near = earliest <= today + MAX_DAYS_AHEAD * DAY
        self.is_near &= latest >= today - MAX_DAYS_BEHIND * DAY
        # So early in a quarter, the next report is more likely that of the quarter before.
        self.is_early = earliest > today + _EARLY_DAYS
        # Of each key: when its newest value was stamped, and when its newest dated actual was.
        self.newest, self.announced = np.zeros((2, panel.key_count), np.int64)
        np.maximum.at(self.newest, panel.key, panel.timestamp.view(np.int64))
        dated = panel.is_from(Source.ACTUAL) & (panel.timestamp != LIVE)
        np.maximum.at(self.announced, panel.key[dated], panel.timestamp.view(np.int64)[dated])

    def join(self, keys: list[int]) -> None:
        """`keys` are those of one subject and metric."""
        unnamed = [key for key in keys if self.labels[key] in _UNNAMED]
        months = {
            key: position.end_month
            for key in keys
            if (position := period_position(self.labels[key]))
            and (position.months or QUARTER) == QUARTER
        }
        last = max((m for key, m in months.items() if self.held[key] & HAS_ACTUAL), default=-1)
        coming = sorted(
            (k for k in months if months[k] > last and self.is_near[k]), key=months.__getitem__
        )
        if not coming:
            for key in unnamed[1:]:
                self.labels[key] = self.labels[unnamed[0]]
            return
        target = coming[0]
        # With several quarters open, only the last actual shows which of them is next.
        is_sure = months[target] - last == QUARTER or (
            len(coming) == 1 and not self.is_early[target]
        )
        for key in unnamed:
            has_actual = bool(self.held[key] & HAS_ACTUAL)
            is_outdated = self.newest[key] < self.announced[keys].max()
            if is_outdated or (self.held[key] & self.held[target] and not has_actual):
                continue
            if is_sure and not has_actual:
                self.joins.append(
                    f"{self._name(key)} without a period joined {self.labels[target]}."
                )
                self.labels[key] = self.labels[target]
            else:
                self.held_back[coming[: 1 if is_sure else None]] |= has_actual
                self._missed(key, target, has_actual)

    def _missed(self, key: int, target: int, holds_back: bool) -> None:
        label = self.labels[target]
        miss = NearMiss(
            f"{self._name(key)} has values without a period, which may be for {label}",
            f'Give that input its period in a desk file, as in: period = "{label}"',
            holds_back,
        )
        self.near_misses.setdefault(self.panel.keys.subject.at(key), miss)

    def _name(self, key: int) -> str:
        return f"{self.panel.keys.subject.at(key)} {self.panel.keys.metric.at(key)}".strip()
