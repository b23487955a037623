"""One source in; its observations out, in whichever layout it has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from anchored.base.errors import PanelError, listed
from anchored.base.wording import option
from anchored.panel.choices.options import ReadOptions
from anchored.panel.layouts.declared import ACROSS, MODEL, load_layout
from anchored.panel.layouts.observations import Observations
from anchored.panel.layouts.tables.plan import LONG, WIDE, Plan
from anchored.panel.layouts.tables.read import read_planned
from anchored.panel.layouts.tables.recognise import no_table, recognise
from anchored.panel.model import Desk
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
    planned: list[tuple[Grid, Plan]] = []
    failures: list[PanelError] = []
    for grid in [] if _is_said_to_be_across(options) else grids:
        try:
            if plan := recognise(grid, options):
                planned.append((grid, plan))
        except PanelError as error:
            failures.append(error)
    sure = [(grid, plan) for grid, plan in planned if plan.is_sure]
    origin = grids[0].origin
    # A model's other sheets can have a few headers that we know, such as Ticker and EPS.
    is_across = all(e.period and "metric" not in e.columns for _, p in planned for e in p.sets)
    may_be_model = not sure and (is_across or origin.sheet) and options.layout not in (LONG, WIDE)
    if (
        may_be_model
        and origin.path
        and origin.path.suffix.lower() not in JSON_FILES + PARQUET_SUFFIXES
    ):
        from anchored.panel.layouts.across.read import across_tables

        try:
            if tables := across_tables(origin.path, options, book):
                return SourceTables(tables)
        except PanelError as error:
            if not planned:
                raise UnreadModelError(error) from None
    if not planned:
        raise failures[0] if failures else _nothing_found(grids, options)
    planned = sure or planned
    _check_each_is_another_source(planned)
    tables = [read_planned(grid, plan, options) for grid, plan in planned]
    unread = [each.origin.sheet for each in grids if all(each is not e for e, _ in planned)]
    return SourceTables(
        [_naming_model_sheet(tables[0], unread), *tables[1:]],
        [text for _, plan in planned for text in plan.texts],
    )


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
    return (
        options.layout not in (None, LONG, WIDE)
        and load_layout(options.layout or "").shape == ACROSS
    )


def _check_each_is_another_source(planned: list[tuple[Grid, Plan]]) -> None:
    """Sheets of different sources or metrics are read together. Two of a kind are not."""
    sources = [
        kind
        for _, plan in planned
        for kind in {
            (name, each.metric)
            for each in plan.sets
            for name in ("model", "consensus", "actual")
            if plan.name == LONG or name in each.columns
        }
    ]
    of_any_metric = {name for name, metric in sources if metric is None}
    is_twice = any(metric and name in of_any_metric for name, metric in sources)
    if len(planned) > 1 and (is_twice or len(set(sources)) < len(sources)):
        raise PanelError(
            f"{planned[0][0].origin.name} has a table on each of the sheets "
            f"{listed(grid.origin.sheet for grid, _ in planned)}. "
            f"Choose one with {option('sheet')}."
        )


def _nothing_found(grids: list[Grid], options: ReadOptions) -> PanelError:
    if _is_said_to_be_across(options):
        return PanelError(f"{grids[0].origin.name} has no sheet with periods across its columns.")
    error = no_table(grids[0], options)
    if len(grids) == 1:
        return error
    others = listed(grid.origin.sheet for grid in grids[1:])
    return PanelError(f"{error} No other sheet has the columns either: {others}.")
