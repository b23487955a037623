"""The coming reports, by date and then by how far the model stands from the Street."""

import math
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, Column, Flags, Labels
from anchored.base.errors import AnchoredError, listed
from anchored.base.wording import counted, option
from anchored.ledger.record import with_history
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.report import unread_notes
from anchored.panel.settings.cells import Settings
from anchored.publish import Publication, publish
from anchored.reports.preview.figures import (
    MetricPreview,
    PublishedRow,
    metric_previews,
    published_rows,
)
from anchored.reports.preview.schedule import Scheduled, scheduled_reports
from anchored.rule.sets.catalog import choose_sets
from anchored.rule.sets.metric_names import USUAL_METRICS


class ComingReport(NamedTuple):
    day: date | None
    # Those with a consensus first, and of them EPS and revenue.
    metrics: list[MetricPreview]
    later: list[PublishedRow]

    @property
    def subject(self) -> str:
        return self.metrics[0].row.subject

    @property
    def period(self) -> str:
        return self.metrics[0].row.period

    @property
    def listed_metrics(self) -> list[MetricPreview]:
        """But for EPS, a model's rows that the Street does not cover would crowd the list."""
        kept = [e for e in self.metrics if e.row.metric == "eps" or not math.isnan(e.row.consensus)]
        return kept or self.metrics[:1]

    @property
    def boldest(self) -> MetricPreview:
        return max(self.metrics, key=boldness)


class Preview(NamedTuple):
    publication: Publication
    days: int | None
    reports: list[ComingReport]
    # Sentences on what is left out. They are for the user, not for a client.
    notes: list[str]
    inputs: list[Path]

    @property
    def summary(self) -> str:
        within = "" if self.days is None else f" within {counted(self.days, 'day')}"
        undated = sum(report.day is None for report in self.reports)
        sentence = f"{counted(len(self.reports), 'report')} to come{within}."
        if undated:
            sentence += (
                f" {counted(undated, 'has', 'have')} no date; a Report Date column beside "
                "consensus gives one."
            )
        return "\n".join([sentence, *self.notes])

    def table(self) -> dict[str, Column]:
        """The list, with a row for each metric of each report."""
        days = [report.day for report in self.reports for _ in report.metrics]
        metrics = [each for report in self.reports for each in report.metrics]
        table: dict[str, Column] = {"report_date": np.array(days, MOMENT)}
        for name, kind in PublishedRow.__annotations__.items():
            values = [getattr(each.row, name) for each in metrics]
            table[name] = Labels.of(values) if kind is str else np.array(values, kind)
        return table | {
            "usual_surprise": np.array([each.usual_surprise for each in metrics], float),
            "times_usual": np.array([each.times_usual for each in metrics], float),
            "beats": np.array([each.beats for each in metrics], int),
            "past_reports": np.array([len(each.past) for each in metrics], int),
        }


def boldness(metric: MetricPreview) -> tuple[bool, float, float]:
    """Sorts a gap that passed the gate above any that did not."""
    times, gap = abs(metric.times_usual), abs(metric.row.consensus_gap)
    return metric.row.eligible, times if times >= 0 else -1, gap if gap >= 0 else -1


def check_days(days: int | None) -> None:
    if days is not None and days < 0:
        raise AnchoredError(f"{option('days')} cannot be negative. 0 means the as-of's own day.")


def preview_with(panel: Panel, settings: Settings, days: int | None = None) -> Preview:
    """With the history in a desk file's ledger. The settings' fields play no part."""
    check_days(days)
    sets = choose_sets(settings.params or panel.desk.params or settings.params)
    fields = "default,posterior" if any(each.posterior for each in sets) else "default"
    known = with_history(panel, settings.as_of)
    publication = publish(known, settings.moment(known), sets, fields)
    today = publication.as_of.date()
    subjects = publication.panel.keys.subject[publication.row_keys]

    is_covered = _covered(publication)
    due, overdue, beyond = [], [], 0
    for each in scheduled_reports(publication):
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

    reports = sorted(_reports(publication, due), key=lambda e: boldness(e.boldest), reverse=True)
    reports.sort(key=lambda report: report.day or date.max)
    idle = len(np.unique(subjects.codes[is_covered])) - len(due) - len(overdue) - beyond
    # A ledger's panel does not know which files were read, or what they left unread.
    notes = [*unread_notes(panel), *publication.summary.notes]
    if settings.as_of is not None:
        notes[:0] = _on_the_as_of(panel, publication)
    notes[:0] = _left_out(overdue, beyond, idle, list(subjects[~is_covered].compact().texts))
    inputs = [origin.path for origin in (*panel.origins, *known.origins) if origin.path]
    return Preview(publication, days, reports, list(dict.fromkeys(notes)), inputs)


def _covered(publication: Publication) -> Flags:
    """By row. A vendor's file may hold the whole market, and the user's models pick from it."""
    subjects = publication.panel.keys.subject.codes
    modelled = subjects[~np.isnan(publication.reads.model.value)]
    return np.isin(subjects[publication.row_keys], modelled) | (not len(modelled))


def _reports(publication: Publication, due: list[Scheduled]) -> list[ComingReport]:
    metrics = iter(metric_previews(publication, [row for each in due for row in each.rows]))
    later = iter(published_rows(publication, [row for each in due for row in each.later_rows]))
    return [
        ComingReport(
            day=each.day,
            metrics=sorted((next(metrics) for _ in each.rows), key=_reading_order),
            later=[next(later) for _ in each.later_rows],
        )
        for each in due
    ]


def _reading_order(metric: MetricPreview) -> tuple[bool, bool, str]:
    row = metric.row
    return math.isnan(row.consensus), row.metric not in USUAL_METRICS, row.metric


def _left_out(overdue: list[str], beyond: int, idle: int, uncovered: list[str]) -> list[str]:
    notes = []
    if uncovered:
        notes.append(f"Left out, as you have no model: {listed(uncovered, 6)}.")
    if overdue:
        notes.append(
            f"Left out, as the report date has passed: {listed(overdue)}. "
            "Add the actual, or correct the date."
        )
    if beyond:
        notes.append(f"{counted(beyond, 'more company reports', 'more companies report')} later.")
    if idle:
        has = counted(idle, "company has", "companies have")
        notes.append(f"{has} only periods that are long past or far ahead.")
    return notes


def _on_the_as_of(files: Panel, publication: Publication) -> Iterator[str]:
    is_estimate = np.isin(files.source, [Source.MODEL, Source.CONSENSUS, Source.ANALYST])
    if live := int(np.count_nonzero(is_estimate & (files.timestamp == LIVE))):
        have = counted(live, "estimate has no date, and was", "estimates have no date, and were")
        yield f"{have} taken as known at the as-of."
    if later := publication.summary.values_not_read:
        were = counted(later, "value was not read, as it is", "values were not read, as they are")
        yield f"{were} dated at or after the as-of."
