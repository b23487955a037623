"""Which of a publication's rows are each company's coming report, and on what day it is due."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

import numpy as np

from anchored.base.columns import NOT_A_TIME, Flags, Labels, Moments
from anchored.base.errors import listed
from anchored.base.wording import counted
from anchored.panel.known.as_of import on_clock
from anchored.panel.parse.period_places import period_position
from anchored.publish import Publication
from anchored.rule.sets.scope import LATER, NEXT, PAST, PERIODS

_LENGTHS = (*PERIODS, "")


class Scheduled(NamedTuple):
    """One company's report. Its rows are positions in the publication."""

    day: date | None
    # One for each metric.
    rows: list[int]
    # Of the periods that follow: quarters in order, then halves, then years.
    later_rows: list[int]


class _Row(NamedTuple):
    position: int
    subject: str
    metric: str
    period: str
    # Its place in `_LENGTHS`.
    length: int
    horizon: str
    has_consensus: bool
    # Periods of one kind can be put in order, by the month in which they end.
    kind: str
    end_month: int


def due_reports(publication: Publication, days: int | None) -> tuple[list[Scheduled], list[str]]:
    """Those within so many days, and sentences on the companies that are left out."""
    subjects = publication.panel.keys.subject[publication.row_keys]
    today, is_covered = publication.as_of.date(), _covered(publication)
    due, overdue, beyond = [], [], 0
    for each in _scheduled_reports(publication):
        if not is_covered[first := each.rows[0]]:
            continue
        # A report without a date cannot come before its period ends.
        wait = (each.day - today).days if each.day else publication.facts.days_ahead[first]
        if each.day and wait < 0:
            overdue.append(subjects.at(first))
        elif days is not None and wait > days:
            beyond += 1
        else:
            due.append(each)

    notes = []
    if uncovered := subjects[~is_covered].compact().texts:
        notes.append(f"Left out, as you have no model: {listed(uncovered, 6)}.")
    if overdue:
        notes.append(
            f"Left out, as the report date has passed: {listed(overdue)}. "
            "Add the actual, or correct the date."
        )
    if beyond:
        notes.append(f"{counted(beyond, 'more company reports', 'more companies report')} later.")
    if idle := len(np.unique(subjects.codes[is_covered])) - len(due) - len(overdue) - beyond:
        has = counted(idle, "company has", "companies have")
        notes.append(f"{has} only periods that are long past or far ahead.")
    return due, notes


def _covered(publication: Publication) -> Flags:
    """By row. A vendor's file may hold the whole market, and the user's models pick from it."""
    subjects = publication.panel.keys.subject.codes
    modelled = subjects[~np.isnan(publication.reads.model.value)]
    return np.isin(subjects[publication.row_keys], modelled) | (not len(modelled))


def _scheduled_reports(publication: Publication) -> Iterator[Scheduled]:
    """A company with only past or distant periods has none."""
    days = _report_days(publication).tolist()
    for _, of_company in groupby(_rows(publication), lambda row: row.subject):
        rows = sorted(
            (row for row in of_company if row.horizon != PAST),
            key=lambda row: (row.length, row.end_month, row.period),
        )
        candidates = [row for row in rows if row.horizon != LATER]
        if not candidates:
            continue
        first = min(candidates, key=lambda row: (row.length, not row.has_consensus))
        by_metric = {row.metric: row for row in candidates if row.period == first.period}
        for row in candidates:
            # A file may name the same report in another way.
            if row.horizon == NEXT and row.length == first.length and row.kind != first.kind:
                by_metric.setdefault(row.metric, row)
        coming = [row.position for row in by_metric.values()]
        later = [
            row.position
            for row in rows
            if row.position not in coming
            and (row.kind != first.kind or row.end_month >= first.end_month)
        ]
        position = period_position(first.period)
        named = position.day if position and position.kind == "report" else None
        yield Scheduled(days[first.position] or named, coming, later)


def _rows(publication: Publication) -> Iterator[_Row]:
    keys, facts = publication.panel.keys.take(publication.row_keys), publication.facts
    has_consensus = ~np.isnan(np.asarray(publication.all_columns["consensus"]))
    columns = (keys.subject, keys.metric, keys.period, facts.period, facts.horizon, has_consensus)
    found = zip(*(column.tolist() for column in columns), strict=True)
    for at, (subject, metric, period, length, horizon, is_estimated) in enumerate(found):
        place = period_position(period)
        yield _Row(
            position=at,
            subject=subject,
            metric=metric,
            period=period,
            length=_LENGTHS.index(length),
            horizon=horizon,
            has_consensus=is_estimated,
            kind=place.kind if place else "",
            end_month=place.end_month if place else 0,
        )


def _report_days(publication: Publication) -> Moments:
    """For each row, the day that was last given for its company and period before the as-of."""
    panel = publication.panel
    report, count = Labels.number_rows([panel.keys.subject, panel.keys.period])
    days = np.full(count, np.datetime64("NaT", "D"))
    if (given := panel.array("report_date")) is not None:
        rows = np.flatnonzero(panel.known_at(on_clock(publication.as_of)) & ~np.isnat(given))
        stamp, newest = panel.timestamp, np.full(count, NOT_A_TIME)
        np.fmax.at(newest, report[panel.key[rows]], stamp[rows])
        rows = rows[stamp[rows] == newest[report[panel.key[rows]]]]
        # Of two dates given at once, the earlier has probably been put off.
        np.fmax.at(days, report[panel.key[rows]], given[rows].astype(days.dtype))
    return days[report[publication.row_keys]]
