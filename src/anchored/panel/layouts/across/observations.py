"""The figures of the chosen rows as observations, with sentences on what was assumed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from anchored.base.columns import MOMENT, Column, Labels
from anchored.panel.choices.options import SCALES
from anchored.panel.layouts.across.choose import Series
from anchored.panel.layouts.across.faults import drop_faults, relabel_halves
from anchored.panel.layouts.across.header.columns import Period
from anchored.panel.layouts.across.lines import Entry
from anchored.panel.layouts.across.notes import NotesAbove
from anchored.panel.layouts.across.reported_periods import Status, statuses
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import LIVE, Origin, Reading
from anchored.panel.parse.names import SOURCES
from anchored.panel.parse.period_places import LENGTH_PREFIXES, last_day
from anchored.panel.parse.units import currency_code
from anchored.rule.sets.metric_names import ADJUSTED, GAAP

_BASES = {"": "", GAAP: "GAAP ", ADJUSTED: "adjusted "}


class _Figure(NamedTuple):
    # With its basis, as in "eps (gaap)".
    metric: str
    source: str
    entry: Entry


def metric_in_words(metric: str) -> str:
    return "EPS" if metric == "eps" else metric


def tables_by_sheet(
    every: list[Series], subject: str, source: str, reading: Reading
) -> list[Observations]:
    """One for each sheet. `source` is whose the estimates are."""
    every = sorted(every, key=lambda each: each.metric != "revenue")
    revenue = every[0] if every[0].metric == "revenue" and every[0].entries else None
    assumed = [_rows_read(each) for each in every if each.entries]
    if revenue and relabel_halves(revenue, every):
        assumed.append("The columns Q2 and Q4 add up to the year, so they are read as halves.")
    drop_faults(revenue, [each for each in every if each is not revenue])
    status = statuses(every)
    by_sheet = _figures_by_sheet(every, status, source)
    assumed += [_history(status, every), *_left_out(every), *reading.assumed]
    reading = reading._replace(assumed=tuple(assumed))

    line = (revenue or every[-1]).lines[0]
    notes, options = NotesAbove(line), line.sheet.book.options
    scale = SCALES.get(options.units or "") or (notes.scale() if revenue else None)
    currency = options.currency or notes.currency(subject)
    return [
        _table(
            subject,
            figures,
            Reading(reading.layout) if index else reading,
            _further(figures, notes.shift(), scale, currency),
        )
        for index, (_, figures) in enumerate(sorted(by_sheet.items()))
    ]


def _figures_by_sheet(
    every: list[Series], status: dict[Period, Status], source: str
) -> dict[str, list[_Figure]]:
    by_sheet: dict[str, list[_Figure]] = {}
    for series in every:
        metric = f"{series.metric} ({series.basis})" if series.basis else series.metric
        for period in sorted(series.entries, key=lambda at: (at.end, at.months)):
            entry = series.entries[period]
            if status[period] is Status.STALE:
                entry.leave_out("since the period is past and the figure is no typed result")
            else:
                whose = "actual" if status[period] is Status.REPORTED else source
                by_sheet.setdefault(entry.line.sheet.name, []).append(_Figure(metric, whose, entry))
    return by_sheet


def _table(
    subject: str, figures: list[_Figure], reading: Reading, further: dict[str, Column]
) -> Observations:
    sheet = figures[0].entry.line.sheet
    return Observations(
        subject=Labels.repeat(subject, len(figures)),
        metric=Labels.of(each.metric for each in figures),
        period=Labels.of(_label(each.entry.head.period) for each in figures),
        source=np.array([SOURCES[each.source] for each in figures], np.int8),
        timestamp=np.full(len(figures), LIVE),
        value=np.array([each.entry.value for each in figures], np.float64),
        row=np.array([each.entry.line.row for each in figures], np.int32),
        origin=Origin(str(sheet.book.path), sheet.name or None, sheet.book.path),
        zoned=None,
        reading=reading,
        further=further,
    )


def _label(period: Period) -> str:
    prefix = LENGTH_PREFIXES[period.months] if period.family == "date" else ""
    return prefix + period.label


def _further(
    figures: list[_Figure], shift: int | None, scale: float | None, currency: str | None
) -> dict[str, Column]:
    further: dict[str, Column] = {"column": np.array([e.entry.column for e in figures], np.float64)}
    periods = [each.entry.head.period for each in figures]
    if shift is not None and any(at.family == "fiscal" for at in periods):
        ends = [last_day(at.end + shift) if at.family == "fiscal" else None for at in periods]
        further["period_end"] = np.array(ends, MOMENT)
    if scale:
        is_revenue = [each.entry.line.metric == "revenue" for each in figures]
        further["scale"] = np.where(is_revenue, scale, np.nan)
    if currency:
        further["currency"] = Labels.repeat(currency_code(currency), len(figures))
    return further


def _rows_read(series: Series) -> str:
    used = dict.fromkeys(each.line for each in series.entries.values())
    name = _BASES[series.basis] + metric_in_words(series.metric)
    rows = " and ".join(str(each) for each in series.lines if each in used)
    return f"{name[0].upper()}{name[1:]} is read from {rows}."


def _history(status: dict[Period, Status], every: list[Series]) -> str:
    reported = [at for at, each in status.items() if each is Status.REPORTED]
    if not reported:
        return "No column is surely a reported result, so all are taken as estimates."
    last = max(reported, key=lambda at: (at.end, -at.months))
    is_marked = any(each.head.mark for series in every for each in series.entries.values())
    reason = "by the header's marks" if is_marked else "since their figures are typed in"
    advice = "" if is_marked else " To say otherwise, mark the periods A or E, as in 1Q25E."
    return f"The periods up to {last.label} are taken as reported, {reason}.{advice}"


def _left_out(every: list[Series]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for line in (each for series in every for each in series.lines):
        for reason, addresses in line.left_out.items():
            by_reason.setdefault(reason, []).extend(addresses)
    for reason, addresses in by_reason.items():
        more = f" and {len(addresses) - 6} more" if len(addresses) > 6 else ""
        yield f"Left out, {reason}: {', '.join(addresses[:6])}{more}."
