"""A comparison as tables, and as a workbook with a chart."""

import os
from importlib.metadata import version
from statistics import fmean

import numpy as np

from anchored import __version__
from anchored.base.files import user_path
from anchored.base.wording import counted
from anchored.research.forecast.calendar import day_text
from anchored.research.forecast.compare import grid
from anchored.research.forecast.compare.grid import APPROACHES, LEARNERS, Specification
from anchored.research.forecast.compare.run import Comparison
from anchored.research.forecast.method import TRAINING_YEARS
from anchored.research.history.events import count_firms
from anchored.sheets.charts import Chart
from anchored.sheets.pages import Page, save_pages
from anchored.sheets.report_page import add_report_table, add_verdict, report_widths
from anchored.sheets.report_table import COUNT, POINTS, Figure, ReportTable, Row
from anchored.sheets.theme import AMBER, NAVY, SILVER

_TITLE = "Forecasts compared"
_COLOURS = (SILVER, AMBER, NAVY)
_TEXT_WIDTH = 100


def describe_scope(result: Comparison) -> str:
    scored = result.scored
    return (
        f"{counted(len(scored.key), 'forecast')} of {result.metric or 'your metric'} for "
        f"{counted(len(np.unique(scored.key)), 'report')} by "
        f"{counted(count_firms(scored.firm), 'firm')}, made from {day_text(scored.stamp.min())} "
        f"to {day_text(scored.stamp.max())}."
    )


def grid_table(result: Comparison) -> ReportTable:
    usual = result.results[0].specification
    found = {each.specification: each.superiority for each in result.results}
    rows: list[Row] = [
        [
            f"{learner.capitalize()}, {loss} loss",
            *(
                Figure(found[usual._replace(approach=each, learner=learner, loss=loss)], POINTS)
                for each in APPROACHES
            ),
        ]
        for learner, loss in LEARNERS
    ]
    scale = "price, annualised" if result.by_price else "the mean size of the last four actuals"
    return ReportTable(
        "Superiority over consensus",
        ["Learner", *map(str.capitalize, APPROACHES)],
        rows,
        f"Consensus' absolute error less the forecast's, in percentage points of {scale}. Above 0 "
        "is better than consensus. A direct model forecasts the actual, and an indirect one "
        f"consensus' error. The window is {usual.window}, refitted {usual.refit} and not tuned.",
    )


def choices_table(result: Comparison) -> ReportTable:
    rows: list[Row] = []
    for name in ("approach", "learner", "loss", *result.varied):
        by_option: dict[str, list[float]] = {}
        for each in result.results:
            # A line is never tuned, so it would count for one kind of validation alone.
            if name != "validation" or each.specification.learner != "linear":
                by_option.setdefault(getattr(each.specification, name), []).append(each.superiority)
        rows += [
            [
                f"{name.capitalize()}: {option}",
                Figure(len(values), COUNT),
                Figure(sum(each < 0 for each in values), COUNT),
                Figure(fmean(values), POINTS),
            ]
            for option, values in by_option.items()
        ]
    return ReportTable("By choice", ["Choice", "Models", "Lose", "Mean superiority"], rows)


def write_comparison(
    result: Comparison, path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    main, choices = grid_table(result), choices_table(result)
    front = Page("Comparison", report_widths([main, choices])[: len(main.headers)], one_page=True)
    add_verdict(front, _TITLE, describe_scope(result), [result.summary])
    placed = add_report_table(front, main)
    bars = placed.series(dict(zip(main.headers[1:], _COLOURS, strict=True)))
    front.add_charts(Chart("Superiority, in points", placed.labels, bars, "0.0#"), rows=18)
    add_report_table(front, choices)

    every = _every_table(result)
    listing = Page("Every model", report_widths([every]))
    add_report_table(listing, every)
    method = Page("Specification", [_TEXT_WIDTH])
    for heading, text in _specification(result).items():
        method.add_heading(heading)
        method.add_paragraph(text)
    pages = [front, listing, method]
    save_pages(user_path(path), _TITLE, pages, overwrite=overwrite, inputs=result.request.files)


def _every_table(result: Comparison) -> ReportTable:
    rows: list[Row] = [
        [*each.specification, Figure(each.superiority, POINTS), Figure(each.standard_error, POINTS)]
        for each in sorted(result.results, key=lambda each: -each.superiority)
    ]
    headers = [*map(str.capitalize, Specification._fields), "Superiority", "Standard error"]
    return ReportTable("Every model, the best first", headers, rows, "Clustered by firm and year.")


def _specification(result: Comparison) -> dict[str, str]:
    request = result.request
    files = ", ".join(each.without_folder for each in request.panel.origins)
    facts = f", and these facts: {', '.join(request.facts.names)}" if request.facts else ""
    shapes = "; ".join(
        f"{each['max_leaf_nodes']} leaves of {each['min_samples_leaf']} rows or more"
        for each in grid.TREE_SHAPES
    )
    return {
        "Made by": f"Anchored {__version__} with scikit-learn {version('scikit-learn')} and the "
        f"seed {request.seed}, from {files}.",
        "Rows": "Each report's last consensus and a few earlier ones, where the firm has an "
        "earlier actual. The target is the first-reported actual. Amounts are divided by "
        f"{'price' if result.by_price else 'the mean size of the last four actuals'}, and an error "
        "counts as 100% of that at most.",
        "Features without consensus": "The last actual, the one of a year before the period, the "
        f"days to the period's end{facts}.",
        "Features from consensus": "Its level, its last error and its revision in a quarter.",
        "Learners": "A line. A lasso, with a penalty of "
        f"{' or '.join(map(str, grid.PENALTIES))} times the target's standard deviation. Up to "
        f"{grid.TREES['max_iter']} boosted trees at a rate of {grid.TREES['learning_rate']}: "
        f"{shapes}. Without validation, the first setting is used.",
        "Window and refit": f"The first fit is on {day_text(request.start)}. Each is on the "
        f"actuals announced before it: all of them, or those of a rolling {TRAINING_YEARS} years.",
        "Validation": f"{grid.VALIDATION_SHARE:.0%} of the training rows choose the setting: those "
        "announced last, or a shuffled sample.",
    }
