"""Scores as tables."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from anchored.research.scoring.calibration import Calibration
from anchored.research.scoring.outcomes import FORECASTS
from anchored.research.scoring.scores import LARGE_SURPRISE, Score
from anchored.research.scoring.uncertainty import SIZES, ChanceBin, Uncertainty
from anchored.research.scoring.verdict import FEW_CLUSTERS
from anchored.sheets.report_table import (
    COUNT,
    FINE_PERCENT,
    NUMBER,
    PERCENT,
    POINTS,
    SHARE,
    Figure,
    FigureStyle,
    ReportTable,
    Row,
    label,
)


class _Measure(NamedTuple):
    title: str
    name: str
    style: FigureStyle


_HEADLINE = [
    _Measure("Events scored", "events", COUNT),
    _Measure("  Mean error", "mean_abs_surprise_error", PERCENT),
    _Measure("  Median error", "median_abs_surprise_error", PERCENT),
    _Measure("  Cut in error", "error_cut", SHARE),
]
_OVER_ALL = [
    _Measure("All events", "events", COUNT),
    _Measure("  Mean error", "mean_abs_surprise_error", PERCENT),
    _Measure("  Cut in error", "error_cut", SHARE),
]
_SCALE_FREE = [
    _Measure("MAPE", "mape", PERCENT),
    _Measure("MdAPE", "mdape", PERCENT),
    _Measure("Actual above forecast", "share_positive_errors", SHARE),
]
_IN_UNITS = [
    _Measure("Mean |error|", "mean_abs_error", NUMBER),
    _Measure("Median |error|", "median_abs_error", NUMBER),
    _Measure("wMAPE", "wmape", PERCENT),
]
_DIRECTION = [
    _Measure("Calls of a beat or a miss", "calls", COUNT),
    _Measure("  Hit rate", "hit_rate", SHARE),
    _Measure("  Always predict a beat", "always_beat_hit_rate", SHARE),
    _Measure(f"Calls of {LARGE_SURPRISE:.0%} or more", "large_calls", COUNT),
    _Measure("  Hit rate", "large_hit_rate", SHARE),
    _Measure("  Always predict a beat", "large_always_beat_hit_rate", SHARE),
]
_AGAINST_PRICE = [
    _Measure("Events with a price", "priced_events", COUNT),
    _Measure("Mean error / price", "mean_price_error", FINE_PERCENT),
    _Measure("Median error / price", "median_price_error", FINE_PERCENT),
    _Measure("Mean |error| / price", "mean_abs_price_error", FINE_PERCENT),
    _Measure("Median |error| / price", "median_abs_price_error", FINE_PERCENT),
    _Measure("Superiority, points", "superiority", POINTS),
    _Measure("  Standard error", "superiority_standard_error", POINTS),
]
_WAYS = {
    "metric": "Metric",
    "year": "Year",
    "size_quintile": "Size quintile",
    "lead_days": "Lead in days",
}
_WAY_NOTES = {"size_quintile": "1 is the smallest, by market value within each quarter."}
_VERDICTS = {
    "better_than_customary_beat": "Beats both",
    "better_than_consensus": "Better",
    "no_better_than_customary_beat": "Only the beat",
    "no_better_than_consensus": "No clear gain",
    "worse_than_consensus": "Worse",
    "too_few_events": "Too few",
}


def headline_table(scored: Score, all_events: Score) -> ReportTable:
    names = [name for name in _present(scored) if name != "random_walk"]
    rows = _rows(scored, _HEADLINE, names)
    note = "An error is |actual - forecast| / |consensus|. The cut is in consensus' mean error."
    if all_events.events > scored.events:
        rows += _rows(all_events, _OVER_ALL, names)
        note += " Over all events, one that was refused a forecast counts as its consensus."
    return _by_forecast("Error", names, rows, note)


def gain_table(scored: Score) -> ReportTable:
    verdicts = {scored.judged: scored.verdict, "posterior": scored.posterior_verdict}
    rows: list[Row] = [
        [
            f"{label(name)} over {label(rival).lower()}",
            *(Figure(100 * each, POINTS) for each in (gain.value, gain.low, gain.high)),
        ]
        for name, verdict in verdicts.items()
        if verdict
        for rival, gain in verdict.gain_over.items()
    ]
    return ReportTable(
        "Gains",
        ["Comparison", "Points", "95% from", "95% to"],
        rows,
        "In percentage points of |consensus|. A gain counts when its interval is above zero.",
    )


def uncertainty_table(scored: Score, all_events: Score) -> ReportTable:
    samples = {"Events scored": scored}
    if all_events.events > scored.events:
        samples["All events"] = all_events
    columns = {
        name: _uncertainty_figures(each.uncertainty)
        for name, each in samples.items()
        if each.uncertainty
    }
    titles = next(iter(columns.values()), {})
    return ReportTable(
        "The posterior's range and chance of a beat",
        ["Measure", *columns],
        [[title, *(each[title] for each in columns.values())] for title in titles],
        "The range should hold 80%. Pinball loss scores the 10th, 50th and 90th percentiles. Its "
        "cut is against one range for all, and Brier skill is against one rate of beats for all, "
        "both chosen with hindsight. Above 0 is better.",
    )


def accuracy_table(scored: Score, by_metric: Mapping[str, Score]) -> ReportTable:
    names = _present(scored)
    rows = _rows(scored, [*_HEADLINE, *_SCALE_FREE], names)
    for metric, of_metric in by_metric.items():
        rows += _rows(of_metric, _IN_UNITS, names, f", {metric}" if metric else "")
    notes = [
        f"{label(name)} lacks {missing:,} of these events, and is compared on the rest."
        for name in names
        if (missing := scored.events - scored.forecasts[name]["events"])
    ]
    notes.append("MAPE and MdAPE leave out an actual of zero.")
    return _by_forecast("Accuracy", names, rows, " ".join(notes))


def direction_table(scored: Score) -> ReportTable:
    names = [name for name in _present(scored) if name != "consensus"]
    note = "An actual equal to consensus is never a hit."
    return _by_forecast("Direction", names, _rows(scored, _DIRECTION, names), note)


def price_table(scored: Score, left_out: str) -> ReportTable:
    note = "Winsorised at 1. Superiority is annualised, and its error clustered by firm and year."
    if scored.years_with_prices < FEW_CLUSTERS:
        note += " With so few years, that error is only a rough guide."
    names = _present(scored)
    rows = _rows(scored, _AGAINST_PRICE, names) if scored.years_with_prices else []
    return _by_forecast("Against price", names, rows, f"{note} {left_out}".strip())


def breakdown_table(way: str, groups: Mapping[str, Score], overall: Score) -> ReportTable:
    rivals = [name for name in _present(overall) if name != "random_walk"]
    columns = {label(name): (name, "mean_abs_surprise_error", PERCENT) for name in rivals}
    if overall.years_with_prices:
        columns["Superiority"] = (overall.judged, "superiority", POINTS)
    rows: list[Row] = [
        [
            group or "(none)",
            Figure(scored.events, COUNT),
            *(Figure(scored.forecasts[name][of], style) for name, of, style in columns.values()),
            _VERDICTS[scored.verdict.code],
        ]
        for group, scored in groups.items()
    ]
    title, headers = f"Mean error by {_WAYS[way].lower()}", [_WAYS[way], "Events", *columns]
    return ReportTable(title, [*headers, "Verdict"], rows, _WAY_NOTES.get(way, ""))


def calibration_table(found: Calibration, judged: str) -> ReportTable:
    rows: list[Row] = [
        [
            str(number),
            Figure(each.events, COUNT),
            Figure(each.median_expected, PERCENT),
            Figure(each.median_realised, PERCENT),
            Figure(each.share_beating, SHARE),
        ]
        for number, each in enumerate(found.bins, 1)
    ]
    note = "Median surprises, in bins of expected surprise."
    if math.isfinite(found.slope):
        note += (
            f" The median line has a slope of {found.slope:z.2f} (ideally 1) and an intercept of "
            f"{found.intercept:z.2%} (ideally 0)."
        )
    headers = ["Bin", "Events", "Expected", "Realised", "Beat"]
    return ReportTable(f"Calibration: {label(judged).lower()}", headers, rows, note)


def reliability_table(bins: Sequence[ChanceBin]) -> ReportTable:
    rows: list[Row] = [
        [
            str(number),
            Figure(each.events, COUNT),
            Figure(each.mean_chance, SHARE),
            Figure(each.share_beating, SHARE),
        ]
        for number, each in enumerate(bins, 1)
    ]
    note = "In bins of the posterior's chance of a beat. The last two columns should agree."
    return ReportTable("Reliability", ["Bin", "Events", "Chance given", "Beat"], rows, note)


def _uncertainty_figures(found: Uncertainty) -> dict[str, Figure]:
    return {
        "Events with a range": Figure(found.events, COUNT),
        "Actuals inside the 80% range": Figure(found.coverage, SHARE),
        **{
            f"  {label(size)} third by consensus": Figure(found.coverage_by_size[size], SHARE)
            for size in SIZES
        },
        "Median width / |consensus|": Figure(found.median_width, SHARE),
        "Pinball loss / |consensus|": Figure(found.pinball_loss, PERCENT),
        "  Cut against one range": Figure(found.pinball_cut, SHARE),
        "Brier score for a beat": Figure(found.brier_score, POINTS),
        "  Skill against one rate": Figure(found.brier_skill, POINTS),
    }


def _present(scored: Score) -> list[str]:
    return list(filter(scored.has, FORECASTS))


def _by_forecast(title: str, names: list[str], rows: list[Row], note: str) -> ReportTable:
    return ReportTable(title, ["Measure", *map(label, names)], rows, note)


def _rows(scored: Score, measures: list[_Measure], names: list[str], suffix: str = "") -> list[Row]:
    rows: list[Row] = []
    for title, measure, style in measures:
        values = [scored.forecasts[name][measure] for name in names]
        shown = COUNT if style is NUMBER and values[0] >= 1000 else style
        rows.append([title + suffix, *(Figure(value, shown) for value in values)])
    return rows
