"""One source in; its observations out, in whichever layout it has."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from anchored.base.errors import PanelError, listed
from anchored.base.wording import option
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.declared import ACROSS, LONG, MODEL, WIDE, chosen_layout
from anchored.panel.layouts.observations import Observations
from anchored.panel.layouts.tables.plan import Plan
from anchored.panel.layouts.tables.read import read_planned
from anchored.panel.layouts.tables.recognise import no_table, recognise
from anchored.panel.model import Desk, Origin
from anchored.panel.sources.grid import Grid
from anchored.panel.sources.opening import JSON_FILES, TableSource, open_source
from anchored.panel.write import PARQUET_SUFFIXES


class UnreadModelError(PanelError):
    """A file has periods across its columns, but no figure can be taken from it."""


class SourceTables(NamedTuple):
    tables: list[Observations]
    headers: Sequence[str] = ()
    # The aliases and year-ends that came with them, as a ledger's do.
    desk: Desk | None = None


def read_source(source: TableSource, options: ReadOptions) -> SourceTables:
    grids, book = open_source(source, options)
    origin, is_said_to_be_across = grids[0].origin, _is_said_to_be_across(options)
    plans, failures = _recognised([] if is_said_to_be_across else grids, options)
    if origin.path and options.layout not in (LONG, WIDE) and _may_be_model(origin, plans.values()):
        from anchored.panel.layouts.across.read import across_tables

        try:
            if tables := across_tables(origin.path, options, book):
                return SourceTables(tables)
        except PanelError as error:
            if not plans:
                raise UnreadModelError(error) from None
    if is_said_to_be_across:
        raise PanelError(f"{origin.name} has no sheet with periods across its columns.")
    if not plans:
        raise failures[0] if failures else _nothing_found(grids, options)
    plans = {grid: plan for grid, plan in plans.items() if plan.is_sure} or plans
    if len(plans) > 1 and _has_a_source_twice(plans.values()):
        raise PanelError(
            f"{origin.name} has a table on each of the sheets "
            f"{listed(grid.origin.sheet for grid in plans)}. Choose one with {option('sheet')}."
        )
    first, *others = [read_planned(grid, plan, options) for grid, plan in plans.items()]
    unread = [grid.origin.sheet for grid in grids if grid not in plans]
    headers = [text for plan in plans.values() for text in plan.texts]
    return SourceTables([_naming_model_sheet(first, unread), *others], headers)


def _recognised(
    grids: list[Grid], options: ReadOptions
) -> tuple[dict[Grid, Plan], list[PanelError]]:
    plans, failures = {}, []
    for grid in grids:
        try:
            if plan := recognise(grid, options):
                plans[grid] = plan
        except PanelError as error:
            failures.append(error)
    return plans, failures


def _may_be_model(origin: Origin, plans: Collection[Plan]) -> bool:
    is_data_file = origin.name.lower().endswith(JSON_FILES + PARQUET_SUFFIXES)
    if is_data_file or any(plan.is_sure for plan in plans):
        return False
    # A model's other sheets can have a few headers that we know, such as Ticker and EPS.
    sets = [each for plan in plans for each in plan.sets]
    return bool(origin.sheet) or all(e.period and "metric" not in e.columns for e in sets)


def _naming_model_sheet(table: Observations, unread: Sequence[str | None]) -> Observations:
    """A model's own comparison with the Street is a table, and is read in the model's place."""
    sheet = next((each for each in unread if each and each.strip().lower() == MODEL), None)
    if sheet is None:
        return table
    note = (
        f"The table on the sheet {table.origin.sheet!r} was read, and the sheet {sheet!r} was not. "
        f"To read that one, give {option('layout', MODEL)}."
    )
    return replace(table, reading=table.reading._replace(unread=(*table.reading.unread, note)))


def _is_said_to_be_across(options: ReadOptions) -> bool:
    if options.cells or options.layout == MODEL:
        return True
    layout = chosen_layout(options.layout)
    return layout is not None and layout.shape == ACROSS


def _has_a_source_twice(plans: Collection[Plan]) -> bool:
    """Sheets of different sources or metrics are read together. Two of a kind are not."""
    sources = [
        kind
        for plan in plans
        for kind in {
            (name, each.metric)
            for each in plan.sets
            for name in ("model", "consensus", "actual")
            if plan.name == LONG or name in each.columns
        }
    ]
    of_any_metric = {name for name, metric in sources if metric is None}
    is_twice = any(metric and name in of_any_metric for name, metric in sources)
    return is_twice or len(set(sources)) < len(sources)


def _nothing_found(grids: list[Grid], options: ReadOptions) -> PanelError:
    error = no_table(grids[0], options)
    if len(grids) == 1:
        return error
    others = listed(grid.origin.sheet for grid in grids[1:])
    return PanelError(f"{error} No other sheet has the columns either: {others}.")
