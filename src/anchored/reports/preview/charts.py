"""A company's charts. The figures behind each go on a page that is kept out of print."""

import math
from collections.abc import Sequence

import numpy as np

from anchored.base.columns import MOMENT, Labels
from anchored.reports.preview import words
from anchored.reports.preview.cells import NUMBER, SIGNED_PERCENT
from anchored.reports.preview.figures import MetricPreview, PublishedRow
from anchored.reports.preview.looking_back import PATH_DAYS
from anchored.rule.sets.metric_names import usual_metric
from anchored.sheets import theme
from anchored.sheets.charts import Chart, Series
from anchored.sheets.pages import LABEL, Look, Page, PageCells, Placed, cell

# Against a smaller EPS, a surprise of a few cents would dwarf the others as a percentage.
_SMALL_EPS = 0.25
_DAY_FORMAT = "d mmm"


def surprises_chart(page: Page, metric: MetricPreview) -> Chart:
    """The past surprises, and beside them the one that the model expects."""
    row = metric.row
    reports = [
        (words.period_name(e.period, short=True), e.consensus, e.actual) for e in metric.past
    ]
    if row.eligible:
        reports.append(("Model", row.consensus, row.model))
    names, streets, results = zip(*reports, strict=True)
    street, result = np.array(streets), np.array(results)
    per_share = usual_metric(row.metric).family == "eps" and np.abs(street).min() < _SMALL_EPS
    surprise = (result - street) / (1 if per_share else np.abs(street))
    is_past = np.arange(len(street)) < len(metric.past)
    shown = "+0.00;-0.00;0.00" if per_share else SIGNED_PERCENT
    bars = {
        "Beat": (is_past & (surprise >= 0), theme.NAVY),
        "Miss": (is_past & (surprise < 0), theme.RED),
        "Expected": (~is_past, theme.AMBER),
    }
    title = f"{words.metric_name(row.metric)} surprises{', per share' * bool(per_share)}"
    level = _level_look(float(street[-1]))
    columns = {
        "Period": PageCells(Labels.of(names)),
        "Street": PageCells(street, level),
        "Actual": PageCells(np.where(is_past, result, np.nan), level),
    } | {
        name: PageCells(np.where(rows, surprise, np.nan), NUMBER._replace(number_format=shown))
        for name, (rows, _) in bars.items()
    }
    table = _add_figures(page, title, columns)
    series = table.series({name: colour for name, (_, colour) in bars.items()})
    if not per_share and np.abs(surprise).max() > 0.06:
        shown = "+0%;-0%;0%"
    return Chart(title, table.labels, series, y_format=shown, stacked=True, legend=False)


def path_chart(page: Page, metric: MetricPreview) -> Chart:
    row = metric.row
    days, levels = zip(*metric.path, strict=True)
    level = _level_look(levels[-1])
    columns = {
        "Date": PageCells(np.array(days, MOMENT), Look(_DAY_FORMAT, align="left")),
        "Street": PageCells(np.array(levels), level),
    }
    if row.eligible:
        columns["Model now"] = PageCells(np.full(len(days), row.model), level)
        levels += (row.model,)
    title = f"{words.metric_name(row.metric)} consensus"
    table = _add_figures(page, title, columns)
    series = table.series({"Street": theme.NAVY, "Model now": theme.AMBER}, "line")
    first, *_, last = map(float, table.labels.values)
    days_apart = 15 if last - first > PATH_DAYS / 3 else 5
    # So that the last mark is the as-of.
    first = last - math.ceil(round((last - first) / days_apart, 6)) * days_apart
    low, high, step = _axis_around(levels)
    return Chart(
        title,
        table.labels,
        series,
        y_format=words.Precision.of(levels[-1]).showing(step).number_format,
        x_format=_DAY_FORMAT,
        x_limits=(first, last),
        y_limits=(low, high),
        x_step=days_apart,
        y_step=step,
    )


def periods_chart(page: Page, metric: MetricPreview, later: Sequence[PublishedRow]) -> Chart:
    """The last results, and then the forecasts."""
    rows, unknown = [metric.row, *later], [np.nan] * len(metric.results)
    periods = [period for period, _ in metric.results] + [row.period for row in rows]
    # A slip of units would flatten every other bar.
    models = [np.nan if abs(e.consensus_gap) >= words.WIDEST_GAP else e.model for e in rows]
    bars = {
        "Actual": ([actual for _, actual in metric.results] + [np.nan] * len(rows), theme.SILVER),
        "Street": (unknown + [row.consensus for row in rows], theme.NAVY),
        "Model": (unknown + models, theme.AMBER),
    }
    bars = {name: each for name, each in bars.items() if not np.isnan(each[0]).all()}
    levels = np.array([values for values, _ in bars.values()])
    size = float(np.nanmax(np.abs(levels)))
    level = _level_look(size)
    columns = {
        "Period": PageCells(Labels.of(words.period_name(each, short=True) for each in periods)),
        **{name: PageCells(values, level) for name, values in zip(bars, levels, strict=True)},
    }
    title = f"{words.metric_name(metric.row.metric)} by period"
    table = _add_figures(page, title, columns)
    series = [
        Series(name, table.column(name), colour, "dots" if name == "Street" else "bars")
        for name, (_, colour) in bars.items()
    ]
    # Bars that do not start at zero would overstate the gap.
    limits = (0 if np.nanmin(levels) > 0 else None, 0 if np.nanmax(levels) < 0 else None)
    shown = words.Precision.of(size).showing(size / 20).number_format if size else "0"
    return Chart(title, table.labels, series, shown, y_limits=limits, stacked=True)


def range_chart(page: Page, metric: MetricPreview) -> Chart:
    row = metric.row
    levels = {"Street": row.consensus, "Anchored": row.anchored_level, "Model": row.model}
    level = _level_look(row.consensus)
    columns = {
        "Whose": PageCells(Labels.of(levels)),
        "Estimate": PageCells(np.array(list(levels.values())), level),
        "Low": PageCells(np.full(len(levels), row.level_low), level),
        "High": PageCells(np.full(len(levels), row.level_high), level),
    }
    title = f"{words.metric_name(row.metric)} and its 80% range"
    table = _add_figures(page, title, columns)
    series = table.series({"Estimate": theme.NAVY}, "dots")
    series += table.series({"Low": theme.RED, "High": theme.GREEN}, "line")
    low, high, step = _axis_around([*levels.values(), row.level_low, row.level_high])
    shown = words.Precision.of(row.consensus).showing(step).number_format
    return Chart(title, table.labels, series, shown, y_limits=(low, high), y_step=step)


def _level_look(size: float) -> Look:
    return NUMBER._replace(number_format=words.Precision.of(size).number_format)


def _add_figures(page: Page, title: str, columns: dict[str, PageCells]) -> Placed:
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
