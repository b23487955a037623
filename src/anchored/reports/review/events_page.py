"""The review's sheet of every event, as it was last published."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np

from anchored.base.columns import Column, Labels, Table, starts_run
from anchored.reports.review.result import RIVALS, Review
from anchored.reports.review.tables import TITLES
from anchored.reports.words import Precision, metric_title, period_title
from anchored.research.history.events import surprise_of
from anchored.research.measures import is_in_range
from anchored.sheets import theme
from anchored.sheets.pages import Look, Page, PageCells
from anchored.xlsx.edit.sheet.cell_xml import check_fits

_ACTUALS = {"undated": "Undated actual", "model": "Actual from the model"}
_SURPRISE = Look(theme.SIGNED_PERCENT)
_DAY = Look("d mmm yyyy", align="left")
_WIDEST = 40


def events_page(review: Review) -> Page:
    columns = {name: each for name, each in _columns(review).items() if _is_filled(each)}
    widths = [_width(name, each) for name, each in columns.items()]
    page = Page("Events", widths, key_columns=theme.KEY_COLUMNS, filtered=True)
    page.add_table(list(columns), _bands(columns))
    check_fits(page.area)
    page.print_heading = "Each event, as it was last published. Low to High is the 80% range."
    return page


def _columns(review: Review) -> dict[str, Column]:
    """Under the headers that a reader sees, by metric and with the latest report first."""
    found = review._columns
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
        "Metric": texts["metric"].mapped(metric_title),
        "Period": texts["period"].mapped(period_title),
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


def _bands(columns: Table) -> Iterator[list[PageCells]]:
    """One for each metric, with the decimals that its smallest figure needs."""
    metrics = np.array(columns["Metric"].tolist())
    for rows in np.split(np.arange(len(metrics)), np.flatnonzero(starts_run(metrics))[1:]):
        sizes = np.abs(np.asarray(columns.get("Actual", np.zeros(len(metrics))))[rows])
        level = Look(Precision.of(min(sizes[sizes > 0], default=0)).number_format)
        yield [PageCells(e[rows], _look(name, e, level)) for name, e in columns.items()]


def _is_filled(column: Column) -> bool:
    return bool((column.where(bool) if isinstance(column, Labels) else ~np.isnan(column)).any())


def _look(name: str, column: Column, level: Look) -> Look:
    if isinstance(column, Labels):
        side = "center" if name in ("Closest", "Range") else "left"
        return Look(theme.TEXT, align=side, wrap=_width(name, column) == _WIDEST)
    if column.dtype.kind == "M":
        return _DAY
    return _SURPRISE if name == "Surprise" else level._replace(bold=name == "Actual")


def _width(name: str, column: Column) -> float:
    if isinstance(column, Labels):
        return min(theme.lay_out({name: column.compact()})[0].width, _WIDEST)
    if column.dtype.kind == "M":
        return 13
    largest = np.abs(column[np.isfinite(column)]).max(initial=0)
    return max(len(f"-{largest:,.1%}" if name == "Surprise" else f"-{largest:,.2f}") + 2, 12)
