"""A company's charts. The figures behind each go on a page that is kept out of print."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from anchored.base.columns import MOMENT, Labels
from anchored.reports.preview.cells import NUMBER
from anchored.reports.preview.figures import WIDEST_GAP, MetricPreview, PublishedRow
from anchored.reports.preview.looking_back import PATH_DAYS
from anchored.reports.words import Precision, period_title
from anchored.sheets import theme
from anchored.sheets.charts import Chart
from anchored.sheets.pages import LABEL, Look, Page, PageCells, Placed, cell

# Against a smaller EPS, a surprise of a few cents would dwarf the others as a percentage.
_SMALL_EPS = 0.25
_DAY_FORMAT = "d mmm"


def surprises_chart(metric: MetricPreview, page: Page) -> Chart:
    """The past surprises, and beside them the one that the model expects."""
    row = metric.row
    reports = [(period_title(e.period, short=True), e.consensus, e.actual) for e in metric.past]
    if row.eligible:
        reports.append(("Model", row.consensus, row.model))
    names, streets, results = zip(*reports, strict=True)
    street, result = np.array(streets), np.array(results)
    per_share = row.is_per_share and np.abs(street).min() < _SMALL_EPS
    surprise = (result - street) / (1 if per_share else np.abs(street))
    is_past = np.arange(len(street)) < len(metric.past)
    levels = {"Street": street, "Actual": np.where(is_past, result, np.nan)}
    bars = {
        "Beat": np.where(is_past & (surprise >= 0), surprise, np.nan),
        "Miss": np.where(is_past & (surprise < 0), surprise, np.nan),
        "Expected": np.where(is_past, np.nan, surprise),
    }
    shown = "+0.00;-0.00;0.00" if per_share else theme.SIGNED_PERCENT
    title = f"{row.title} surprises, per share" if per_share else f"{row.title} surprises"
    columns = _names("Period", names) | _levels(levels, streets[-1]) | _numbers(bars, shown)
    table = _add_figures(page, title, columns)
    series = table.series({"Beat": theme.NAVY, "Miss": theme.RED, "Expected": theme.AMBER})
    if not per_share and np.abs(surprise).max() > 0.06:
        shown = "+0%;-0%;0%"
    return Chart(title, table.labels, series, y_format=shown, stacked=True, legend=False)


def path_chart(metric: MetricPreview, page: Page) -> Chart:
    row = metric.row
    days, street = zip(*metric.path, strict=True)
    lines = {"Street": street}
    if row.eligible:
        lines["Model now"] = (row.model,) * len(days)
    title = f"{row.title} consensus"
    dates = PageCells(np.array(days, MOMENT), Look(_DAY_FORMAT, align="left"))
    table = _add_figures(page, title, {"Date": dates} | _levels(lines, street[-1]))
    first, *_, last = map(float, table.labels.values)
    days_apart = 15 if last - first > PATH_DAYS / 3 else 5
    # So that the last mark is the as-of.
    first = last - math.ceil(round((last - first) / days_apart, 6)) * days_apart
    levels = [level for line in lines.values() for level in line]
    low, high, step = _axis_around(levels)
    return Chart(
        title,
        table.labels,
        table.series({"Street": theme.NAVY, "Model now": theme.AMBER}, "line"),
        y_format=Precision.of(levels[-1]).showing(step).number_format,
        x_format=_DAY_FORMAT,
        x_limits=(first, last),
        y_limits=(low, high),
        x_step=days_apart,
        y_step=step,
    )


def periods_chart(metric: MetricPreview, later: Sequence[PublishedRow], page: Page) -> Chart:
    """The last results, and then the forecasts."""
    rows, unknown = [metric.row, *later], [np.nan] * len(metric.results)
    periods = [period for period, _ in metric.results] + [row.period for row in rows]
    # A slip of units would flatten every other bar.
    models = [np.nan if abs(row.consensus_gap) >= WIDEST_GAP else row.model for row in rows]
    bars = {
        "Actual": [actual for _, actual in metric.results] + [np.nan] * len(rows),
        "Street": unknown + [row.consensus for row in rows],
        "Model": unknown + models,
    }
    bars = {name: values for name, values in bars.items() if not np.isnan(values).all()}
    levels = np.array(list(bars.values()))
    size = float(np.nanmax(np.abs(levels)))
    title = f"{metric.row.title} by period"
    names = _names("Period", (period_title(each, short=True) for each in periods))
    table = _add_figures(page, title, names | _levels(bars, size))
    series = [
        *table.series({"Actual": theme.SILVER}),
        *table.series({"Street": theme.NAVY}, "dots"),
        *table.series({"Model": theme.AMBER}),
    ]
    # Bars that do not start at zero would overstate the gap.
    limits = (0 if np.nanmin(levels) > 0 else None, 0 if np.nanmax(levels) < 0 else None)
    shown = Precision.of(size).showing(size / 20).number_format if size else "0"
    return Chart(title, table.labels, series, shown, y_limits=limits, stacked=True)


def range_chart(metric: MetricPreview, page: Page) -> Chart:
    row = metric.row
    estimates = {"Street": row.consensus, "Anchored": row.anchored_level, "Model": row.model}
    levels = {
        "Estimate": list(estimates.values()),
        "Low": [row.level_low] * len(estimates),
        "High": [row.level_high] * len(estimates),
    }
    title = f"{row.title} and its 80% range"
    table = _add_figures(page, title, _names("Whose", estimates) | _levels(levels, row.consensus))
    series = table.series({"Estimate": theme.NAVY}, "dots")
    series += table.series({"Low": theme.RED, "High": theme.GREEN}, "line")
    low, high, step = _axis_around([*estimates.values(), row.level_low, row.level_high])
    shown = Precision.of(row.consensus).showing(step).number_format
    return Chart(title, table.labels, series, shown, y_limits=(low, high), y_step=step)


def _names(header: str, names: Iterable[str]) -> dict[str, PageCells]:
    return {header: PageCells(Labels.of(names))}


def _numbers(columns: Mapping[str, ArrayLike], number_format: str) -> dict[str, PageCells]:
    look = NUMBER._replace(number_format=number_format)
    return {header: PageCells(np.asarray(values), look) for header, values in columns.items()}


def _levels(columns: Mapping[str, ArrayLike], size: float) -> dict[str, PageCells]:
    return _numbers(columns, Precision.of(size).number_format)


def _add_figures(page: Page, title: str, columns: Mapping[str, PageCells]) -> Placed:
    page.add()
    page.add(cell(title, LABEL))
    return page.add_columns(columns)


def _axis_around(levels: Sequence[float]) -> tuple[float, float, float]:
    """Its ends and its step, all round. Left to itself, Excel may start at zero."""
    low, high = min(levels), max(levels)
    least = max(high - low, abs(high) / 50, 0.03) / 4
    power = 10.0 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    return math.floor(low / step - 0.2) * step, math.ceil(high / step + 0.2) * step, step
