"""A grid and its plan in; the table's observations out."""

from dataclasses import replace

from anchored.panel.choices.options import SCALES, ReadOptions
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.declared import LONG
from anchored.panel.layouts.headers import KINDS, Header, fold
from anchored.panel.layouts.observations import Observations
from anchored.panel.layouts.tables.long import read_long
from anchored.panel.layouts.tables.plan import Plan
from anchored.panel.layouts.tables.unused_columns import check_unused_columns
from anchored.panel.layouts.tables.wide.read import read_wide
from anchored.panel.parse.cells import tidy
from anchored.panel.parse.units import stated_currency, stated_scale
from anchored.panel.sources.grid import Expected, Grid


def read_planned(grid: Grid, plan: Plan, options: ReadOptions) -> Observations:
    if plan.name != LONG:
        plan, options = _with_titled_units(plan, options)
    ignored = set(map(fold, options.ignore))
    headers = {at: text for at, text in enumerate(plan.texts) if fold(text)}
    judged = {
        at: text
        for at, text in headers.items()
        if at not in plan.ignored and fold(text) not in ignored
    }
    wanted = dict.fromkeys(judged, Expected.ANYTHING) | {
        at: KINDS.get(name, Expected.NUMBER)
        for each in plan.sets
        for name, at in each.columns.items()
    }
    body = Body(grid, Header(plan.row, plan.texts, plan.sets[0].columns), options, wanted)
    found = read_long(body, plan) if plan.name == LONG else read_wide(body, plan)
    used = plan.positions - body.given_back
    reads_actuals = plan.name == LONG or "actual" in plan.names
    to_judge = {at: text for at, text in judged.items() if at not in used}
    check_unused_columns(body, to_judge, found, reads_actuals=reads_actuals)
    unused = tuple(tidy(text) for at, text in headers.items() if at not in used)
    return replace(found, reading=found.reading._replace(unused_columns=unused))


def _with_titled_units(plan: Plan, options: ReadOptions) -> tuple[Plan, ReadOptions]:
    """A title such as "EUR millions" speaks for the columns that do not speak for themselves."""
    scale = stated_scale(plan.titles)
    units = next((word for word, size in SCALES.items() if size == scale), None)
    if not units or options.units:
        # Without a unit beside it, a currency's sign may be that of a price or a ticker.
        return plan, options
    has_currency = plan.names & {"currency", "units"} or any(
        stated_currency([each.metric or ""]) for each in plan.sets
    )
    currency = None if has_currency else stated_currency(plan.titles)
    note = f"By the title, amounts are in {' '.join(filter(None, (currency, units)))}."
    return (
        plan._replace(assumed=[*plan.assumed, note]),
        replace(options, units=units, currency=options.currency or currency),
    )
