"""The coming reports, by date and then by how far the model stands from the Street."""

import math
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, Column, Labels
from anchored.base.errors import AnchoredError
from anchored.base.wording import counted, option
from anchored.ledger.record import with_history
from anchored.panel.describe import unread_notes
from anchored.panel.known.as_of import on_clock
from anchored.panel.model import LIVE, Panel, Source, paths_of
from anchored.panel.settings.named_cells import Settings
from anchored.publish import Publication, publish
from anchored.reports.preview.figures import (
    MetricPreview,
    PublishedRow,
    metric_previews,
    published_rows,
)
from anchored.reports.preview.schedule import Scheduled, due_reports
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
        return max(self.metrics, key=lambda metric: metric.boldness)


class Preview(NamedTuple):
    publication: Publication
    days: int | None
    reports: list[ComingReport]
    # Sentences on what is left out. They are for the user, not for a client.
    notes: list[str]
    inputs: list[Path]

    @property
    def boldest_first(self) -> list[ComingReport]:
        return _boldest_first(self.reports)

    @property
    def listed_metrics(self) -> list[MetricPreview]:
        return [each for report in self.reports for each in report.listed_metrics]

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


def check_days(days: int | None) -> None:
    if days is not None and days < 0:
        raise AnchoredError(f"{option('days')} cannot be negative. 0 means the as-of's own day.")


def preview_with(panel: Panel, settings: Settings, days: int | None = None) -> Preview:
    """With the history in a desk file's ledger. The settings' fields play no part."""
    sets = choose_sets(settings.params or panel.desk.params or settings.params)
    fields = "default,posterior" if any(each.posterior for each in sets) else "default"
    known = with_history(panel, settings.as_of)
    publication = publish(known, settings.moment(known), sets, fields)
    due, notes = due_reports(publication, days)
    reports = sorted(_boldest_first(_reports(publication, due)), key=lambda e: e.day or date.max)
    if settings.as_of is not None:
        notes += _on_the_as_of(panel, publication)
    # A ledger's panel does not know which files were read, or what they left unread.
    notes += [*unread_notes(panel), *publication.summary.notes]
    inputs = paths_of((*panel.origins, *known.origins))
    return Preview(publication, days, reports, list(dict.fromkeys(notes)), inputs)


def _reports(publication: Publication, due: list[Scheduled]) -> list[ComingReport]:
    metrics = metric_previews(publication, [row for each in due for row in each.rows])
    later = published_rows(publication, [row for each in due for row in each.later_rows])
    return [
        ComingReport(
            day=each.day,
            metrics=sorted((metrics[row] for row in each.rows), key=_reading_order),
            later=[later[row] for row in each.later_rows],
        )
        for each in due
    ]


def _boldest_first(reports: list[ComingReport]) -> list[ComingReport]:
    return sorted(reports, key=lambda report: report.boldest.boldness, reverse=True)


def _reading_order(metric: MetricPreview) -> tuple[bool, bool, str]:
    row = metric.row
    return math.isnan(row.consensus), row.metric not in USUAL_METRICS, row.metric


def _on_the_as_of(files: Panel, publication: Publication) -> Iterator[str]:
    is_estimate = files.is_from(Source.MODEL, Source.CONSENSUS, Source.ANALYST)
    is_live = (files.timestamp == LIVE) & files.known_at(on_clock(publication.as_of))
    if live := int(np.count_nonzero(is_estimate & is_live)):
        have = counted(live, "estimate has no date, and was", "estimates have no date, and were")
        yield f"{have} taken as known at the as-of."
    if later := publication.summary.values_not_read:
        were = counted(later, "value was not read, as it is", "values were not read, as they are")
        yield f"{were} dated at or after the as-of."
