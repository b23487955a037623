"""A review's tables, which the terminal and the workbook both show."""

from collections.abc import Mapping

import numpy as np

from anchored.base.wording import counted
from anchored.reports.review.result import RIVALS, TIE, Review, Tally
from anchored.reports.words import date_title, metric_title
from anchored.research.history.events import count_firms, span_of
from anchored.rule.gate import RATIO_DECIMALS
from anchored.sheets.report_table import COUNT, PERCENT, Figure, FigureStyle, ReportTable, Row

TITLES = {"consensus": "Street", "model": "Model", "anchored": "Anchored", TIE: "Tie", "": ""}
_WHOLE_SHARE = FigureStyle(".0%", "0%")


def describe_scope(review: Review) -> str:
    first, last = map(date_title, span_of(review.scored.announced))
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
    tallies = {metric_title(name): tally for name, tally in review.by_metric.items()}
    note = (
        "The range should hold four actuals in five. It comes from the posterior, the method that "
        "also weighs each company's own record."
    )
    table = _group_table(review, "Metric", tallies)
    return table._replace(note=note) if review.overall.ranges else table


def company_table(review: Review) -> ReportTable:
    note = "A company has too few events to show skill. Read this as a record, not a ranking."
    return _group_table(review, "Company", review.by_company)._replace(note=note)


def _rivals(review: Review) -> list[str]:
    return [each for each in RIVALS if np.isfinite(review.mean_error[each])]


def _group_table(review: Review, group: str, tallies: Mapping[str, Tally]) -> ReportTable:
    rivals = _rivals(review)

    def by_header(name: str, tally: Tally) -> dict[str, str | Figure]:
        row: dict[str, str | Figure] = {group: name, "Events": Figure(tally.events, COUNT)}
        row |= {TITLES[each]: Figure(tally.mean_error[each], PERCENT) for each in rivals}
        if review.overall.ranges:
            row["In the range"] = Figure(tally.range_coverage, _WHOLE_SHARE)
        if len(rivals) > 1:
            errors = {each: round(tally.mean_error[each], RATIO_DECIMALS) for each in rivals}
            best = [each for each, error in errors.items() if error == min(errors.values())]
            row["Closest"] = TITLES[best[0] if len(best) == 1 else TIE]
        return row

    rows = [by_header(name, tally) for name, tally in tallies.items()]
    title = f"Mean error by {group.lower()}"
    return ReportTable(title, list(rows[0]), [list(row.values()) for row in rows])
