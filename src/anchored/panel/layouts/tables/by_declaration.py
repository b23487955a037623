"""A header row, read by a declared layout."""

import re
from collections.abc import Sequence

from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.declared import DeclaredLayout, DeclaredSeries
from anchored.panel.layouts.headers import SIDE_NAMES, VALUES, fold, named_columns
from anchored.panel.layouts.tables.plan import ColumnSet, Plan
from anchored.panel.model import Origin

# A user may add these to a vendor's file, under any of their usual headers.
_ADDED = ("subject", "period", "period_end", "timestamp", "report_date", "currency")
_ADDED_TO_ONE_SERIES = ("metric", "model", "model_date")
_DATE = re.compile(r"dates?[0-9]{0,3}")


def plan_by_declaration(
    layout: DeclaredLayout, texts: Sequence[str], options: ReadOptions, origin: Origin
) -> Plan | None:
    """With those of the layout's series that have values here."""
    position = {fold(text): at for at, text in reversed(list(enumerate(texts))) if text}
    given = {n: position[fold(h)] for n, h in options.columns.items() if fold(h) in position}
    found = []
    for series in layout.series or [DeclaredSeries({})]:
        columns = {
            name: position[header]
            for name, headers in {**layout.columns, **series.columns}.items()
            if (header := next((fold(e) for e in headers if fold(e) in position), None))
        }
        if {*columns, *(() if layout.series else given)} & {*VALUES, "value"}:
            found.append((series, columns))
    ignored = {position[fold(each)] for each in layout.ignore if fold(each) in position}
    claimed = ignored | {at for _, columns in found for at in columns.values()}
    sets = []
    for series, columns in found:
        addable = _ADDED + _ADDED_TO_ONE_SERIES if len(found) == 1 else _ADDED
        wanted = [name for name in addable if name not in (*columns, *given)]
        columns |= named_columns(texts, wanted, options.columns, origin, claimed)
        columns |= {name: at for name, at in given.items() if name not in SIDE_NAMES}
        if series.metric:
            columns.pop("metric", None)
        metric = series.metric if len(found) > 1 else options.metric or series.metric
        sets.append(ColumnSet(columns, metric=metric, period_length=series.period_length))
    plan = Plan(layout.name, sets, layout, layout.assumes, ignored)
    return _with_dates_beside(plan, date_columns(texts)) if sets else None


def date_columns(texts: Sequence[str]) -> list[int]:
    return [at for at, text in enumerate(texts) if _DATE.fullmatch(fold(text))]


def _with_dates_beside(plan: Plan, dates: list[int]) -> Plan:
    """Where Date is repeated, each dates the value next to it."""
    values = sorted(at for each in plan.sets for n, at in each.columns.items() if n in VALUES)
    if len(dates) < 2 or not values:
        return plan
    if dates_lead := dates[0] < values[0]:
        date_of = {min((v for v in values if v > at), default=-1): at for at in dates}
    else:
        date_of = {max((v for v in values if v < at), default=-1): at for at in reversed(dates)}
    sets = []
    for each in plan.sets:
        columns = {name: at for name, at in each.columns.items() if at not in dates}
        for name, at in each.columns.items():
            if name in VALUES and at in date_of:
                columns.setdefault(f"{name}_date", date_of[at])
        is_dated = "timestamp" in columns or {"actual", "report_date"} <= columns.keys()
        if "consensus" in columns and not is_dated:
            # Left undated, it would count as live. It shares the Date of the fields it came with.
            before = [at for at in dates if at <= columns["consensus"]]
            after = dates[len(before) :]
            shared = before[-1] if before and (dates_lead or not after) else after[0]
            columns.setdefault("consensus_date", shared)
        sets.append(each._replace(columns=columns))
    return plan._replace(sets=sets, assumed=[*plan.assumed, "Each Date dates the value beside it."])
