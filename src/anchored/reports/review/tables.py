"""A review's tables, which the terminal and the workbook both show."""

from collections.abc import Mapping
from itertools import starmap

import numpy as np

from anchored.base.columns import Column, Labels
from anchored.base.wording import counted
from anchored.reports.preview.words import metric_name, period_name
from anchored.reports.review.result import RIVALS, TIE, Review, Tally
from anchored.research.history.events import count_firms, span_of, surprise_of
from anchored.research.measures import is_in_range
from anchored.rule.gate import RATIO_DECIMALS
from anchored.sheets.report_table import COUNT, PERCENT, Figure, FigureStyle, ReportTable, Row

TITLES = {"consensus": "Street", "model": "Model", "anchored": "Anchored", TIE: "Tie", "": ""}
WHOLE_SHARE = FigureStyle(".0%", "0%")

_ACTUALS = {"undated": "Undated actual", "model": "Actual from the model"}


def describe_scope(review: Review) -> str:
    first, last = (f"{day.day} {day:%B %Y}" for day in span_of(review.scored.announced))
    days = f"from {first} to {last}" if first != last else f"on {first}"
    companies = counted(count_firms(review.scored.firm), "company", "companies")
    return (
        f"{counted(review.events, 'event')} of {companies}, reported {days}. An event is one "
        "metric of one report, scored on the last publication before it."
    )


def overall_table(review: Review) -> ReportTable:
    tally, rivals = review.overall, _rivals(review)
    rows: list[Row] = [
        ["Mean error", *(Figure(tally.mean_error[each], PERCENT) for each in rivals)],
        ["Median error", *(Figure(tally.median_error[each], PERCENT) for each in rivals)],
        ["Times closest", *(Figure(tally.closest[each], COUNT) for each in rivals)],
    ]
    note = "An error is the distance from the actual, as a share of consensus."
    if ties := tally.closest[TIE]:
        note += f" {counted(ties, 'event was a tie', 'events were ties')} for closest."
    return ReportTable("Overall", ["", *(TITLES[each] for each in rivals)], rows, note)


def metric_table(review: Review) -> ReportTable:
    tallies = {metric_name(name): tally for name, tally in review.by_metric.items()}
    note = (
        "The range should hold four actuals in five. It comes from the posterior, the method that "
        "also weighs each company's own record."
    )
    table = _group_table(review, "Metric", tallies)
    return table._replace(note=note) if review.overall.ranges else table


def company_table(review: Review) -> ReportTable:
    note = "A company has too few events to show skill. Read this as a record, not a ranking."
    return _group_table(review, "Company", review.by_company)._replace(note=note)


def event_columns(review: Review) -> dict[str, Column]:
    """Under the headers that a reader sees, by metric and with the latest report first."""
    found = review.columns
    metric, announced = np.array(found["metric"].tolist(), str), np.asarray(found["announced"])
    order = np.lexsort((-announced.view(np.int64), metric))
    texts = {name: e[order] for name, e in found.items() if isinstance(e, Labels)}
    numbers = {name: e[order] for name, e in found.items() if not isinstance(e, Labels)}
    actual, low, high = numbers["actual"], numbers["level_low"], numbers["level_high"]
    place = np.select(
        [np.isnan(low + actual), is_in_range(actual, low, high) == 1, actual < low], [0, 1, 2], 3
    )
    remarks = zip(
        numbers["scored"].tolist(),
        texts["eligibility_reason"].tolist(),
        numbers["back_dated"].tolist(),
        texts["actual_from"].tolist(),
        strict=True,
    )
    return {
        "Company": texts["subject"],
        "Metric": texts["metric"].mapped(metric_name),
        "Period": texts["period"].mapped(period_name),
        "Reported": numbers["announced"],
        "Published": numbers["as_of"],
        **{TITLES[each]: numbers[each] for each in RIVALS},
        "Actual": actual,
        "Surprise": surprise_of(actual, numbers["consensus"]),
        "Closest": texts["closest"].mapped(TITLES.__getitem__),
        "Low": low,
        "High": high,
        "Range": Labels(place, ["", "Inside", "Below", "Above"]),
        "Note": Labels.of(starmap(_remark, remarks)),
    }


def _remark(is_scored: bool, reason: str, is_back_dated: bool, actual_from: str) -> str:
    cause = "another unit" if reason == "eligible" else reason.replace("_", " ")
    parts = [f"Not scored: {cause}" * (not is_scored), "Back-dated" * is_back_dated]
    return ". ".join(filter(None, [*parts, _ACTUALS.get(actual_from)]))


def _rivals(review: Review) -> list[str]:
    return [each for each in RIVALS if np.isfinite(review.mean_error[each])]


def _group_table(review: Review, group: str, tallies: Mapping[str, Tally]) -> ReportTable:
    rivals, has_ranges = _rivals(review), bool(review.overall.ranges)

    def row(name: str, tally: Tally) -> Row:
        errors = {each: round(tally.mean_error[each], RATIO_DECIMALS) for each in rivals}
        best = [each for each, error in errors.items() if error == min(errors.values())]
        return [
            name,
            Figure(tally.events, COUNT),
            *(Figure(tally.mean_error[each], PERCENT) for each in rivals),
            *[Figure(tally.range_coverage, WHOLE_SHARE)] * has_ranges,
            *[TITLES[best[0] if len(best) == 1 else TIE]] * (len(rivals) > 1),
        ]

    headers = [group, "Events", *(TITLES[each] for each in rivals)]
    headers += ["In the range"] * has_ranges + ["Closest"] * (len(rivals) > 1)
    rows = [row(name, tally) for name, tally in tallies.items()]
    return ReportTable(f"Mean error by {group.lower()}", headers, rows)
