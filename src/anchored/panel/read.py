"""Files, DataFrames and ranges in; one validated panel out."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np

from anchored.base.columns import Labels
from anchored.base.errors import PanelError, listed, quoted
from anchored.panel.choices.desk import desk_inputs, files_named, is_desk_file, is_ledger
from anchored.panel.choices.options import ReadOptions
from anchored.panel.joining.assemble import assemble, tables_of
from anchored.panel.joining.join import joined
from anchored.panel.joining.official_tickers import with_official_tickers
from anchored.panel.layouts.choose import SourceTables, UnreadModelError, read_source
from anchored.panel.layouts.headers import NAMES, check_column_names, fold
from anchored.panel.layouts.observations import Observations, no_observations
from anchored.panel.layouts.pastes import dated_by_file_names
from anchored.panel.model import Desk, Origin, Panel, Reading, Source
from anchored.panel.settings.files import files_with_settings
from anchored.panel.sources.opening import TableSource

OneSource: TypeAlias = "TableSource | Panel"
PanelSource: TypeAlias = "OneSource | Sequence[OneSource]"


def read_panel(
    path: PanelSource,
    *more: OneSource,
    model: "OneSource | None" = None,
    columns: Mapping[str, str] | None = None,
    ignore: str | Sequence[str] = (),
    cells: Mapping[str, str] | None = None,
    layout: "str | os.PathLike[str] | None" = None,
    sheet: str | None = None,
    subject: str | None = None,
    metric: str | None = None,
    period: str | None = None,
    period_length: str | None = None,
    source: str | None = None,
    units: str | None = None,
    currency: str | None = None,
    model_kind: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Panel:
    """Read and validate a panel once, to publish it at any number of dates.

    `path` is a file, a folder, a pattern such as "models/*.xlsx", a desk file, a ledger, a
    DataFrame, or a list of those. The model rows of `model` replace the panel's own. `columns`
    maps our names to your headers, as in `{"subject": "RIC"}`, and `ignore` names columns that do
    not matter. The options from `subject` to `model_kind` are for a table that lacks them.
    """
    given = locals()
    options = ReadOptions.of(**{each.name: given[each.name] for each in fields(ReadOptions)})
    sources = [*listed_sources(path), *more]
    panel = read_sources(sources, options, model)
    books = tuple(each for each in files_with_settings(sources) if not isinstance(each, Path))
    return panel if books == panel.settings_books else replace(panel, settings_books=books)


def read_with_options(
    panel: PanelSource, model: "OneSource | None" = None, **reading: Any
) -> tuple[Panel, ReadOptions]:
    """As `read_panel`, with the options for any tables that are read beside it."""
    return read_panel(panel, model=model, **reading), ReadOptions.of(**reading)


def listed_sources(panel: PanelSource) -> list[OneSource]:
    return list(panel) if isinstance(panel, list | tuple) else [cast("OneSource", panel)]


def read_sources(
    sources: Sequence[OneSource], options: ReadOptions, model: "OneSource | None" = None
) -> Panel:
    if len(sources) == 1 and isinstance(sources[0], Panel) and model is None:
        return sources[0]
    tables, desk = read_tables(sources, options, model)
    # The ledger's history would bring back the model that is being replaced.
    return joined(assemble(tables, desk if model is None else desk._replace(ledger=None)))


def read_tables(
    sources: Sequence[OneSource], options: ReadOptions, model: "OneSource | None" = None
) -> tuple[list[Observations], Desk]:
    """With their names as written, before any alias or join."""
    tables, desk = _read_tables(sources, options)
    if model is not None:
        tables = [table[table.source != Source.MODEL] for table in tables]
        forecasts, _ = _read_tables([model], ReadOptions(metric=options.metric, source="model"))
        tables += [table[table.source == Source.MODEL] for table in forecasts]
        if not any(np.any(table.source == Source.MODEL) for table in forecasts):
            raise PanelError(f"{forecasts[0].origin} has no model rows.")
    tables = _of_kind(tables, options.model_kind)
    return with_official_tickers(dated_by_file_names(tables)), desk


def _read_tables(
    sources: Sequence[OneSource], options: ReadOptions
) -> tuple[list[Observations], Desk]:
    check_column_names(options.columns)
    desks: list[Desk] = []
    inputs = list(_each_input(sources, replace(options, source=None, model_kind=None), desks))
    if not inputs:
        raise PanelError("No file or table was given.")
    if len(desks) > 1:
        raise PanelError(f"{desks[0].path} and {desks[1].path} are both desk files. Give one.")
    found = _read_each(inputs, options.source)
    _check_given(options, [header for each in found for header in each.headers])
    desks += [each.desk for each in found if each.desk is not None]
    return [table for each in found for table in each.tables], desks[0] if desks else Desk()


def _each_input(
    sources: Sequence[OneSource], options: ReadOptions, desks: list[Desk]
) -> Iterator[tuple[OneSource, ReadOptions]]:
    """Each with its options. The desk files that are met are added to `desks`."""
    for source in sources:
        if not isinstance(source, str | os.PathLike):
            desks += [source.desk] if isinstance(source, Panel) and source.desk.path else []
            yield source, options
            continue
        for path in files_named(source):
            if is_desk_file(path):
                desk, inputs = desk_inputs(path)
                desks.append(desk)
                yield from ((each, own.over(options)) for each, own in inputs.items())
            else:
                yield path, options


def _read_each(
    inputs: Sequence[tuple[OneSource, ReadOptions]], whose: str | None
) -> list[SourceTables]:
    """`whose` is for the files that do not say whose their numbers are or, if all do, for all.

    So it can name a paste as consensus, and leave the models beside it as they are.
    """

    def read(at: int, source: str | None) -> SourceTables:
        given, own = inputs[at]
        return _read_one(
            given, replace(own, source=own.source or source), is_alone=len(inputs) == 1
        )

    every = range(len(inputs))
    if whose not in (None, "analyst") and len(inputs) > 1:
        found: dict[int, SourceTables] = {}
        for at in every:
            with suppress(PanelError):
                found[at] = read(at, None)
        if len(found) < len(inputs):
            return [found[at] if at in found else read(at, whose) for at in every]
    return [read(at, whose) for at in every]


def _read_one(source: OneSource, options: ReadOptions, *, is_alone: bool) -> SourceTables:
    if isinstance(source, Panel):
        return SourceTables(tables_of(source), desk=source.desk if any(source.desk) else None)
    path = source if isinstance(source, Path) and source.is_file() else None
    stamp = (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    try:
        found = _read_ledger(path) if path and is_ledger(path) else read_source(source, options)
    except UnreadModelError as error:
        if is_alone:
            raise
        # One unfinished model must not hold up the other nineteen. The summary names it.
        reading = Reading("model", unread=(str(error),))
        found = SourceTables([no_observations(Origin(str(path), path=path), reading)])
    tables = [replace(each, origin=each.origin._replace(stamp=stamp)) for each in found.tables]
    return found._replace(tables=_of_kind(tables, options.model_kind))


def _of_kind(tables: list[Observations], kind: str | None) -> list[Observations]:
    """With their model declared to be of this kind, unless one of them states a kind."""
    stated = (each.further.get("model_kind") for each in tables)
    if not kind or any(isinstance(each, Labels) and any(each.texts) for each in stated):
        return tables
    kinds = (Labels((each.source == Source.MODEL).astype(np.int8), ["", kind]) for each in tables)
    return [
        replace(each, further={**each.further, "model_kind": column})
        for each, column in zip(tables, kinds, strict=True)
    ]


def _read_ledger(path: Path) -> SourceTables:
    from anchored.panel.recorded.as_observations import read_ledger

    table, desk = read_ledger(path)
    return SourceTables([table], desk=desk)


def _check_given(options: ReadOptions, headers: Sequence[str]) -> None:
    """Each column that the user named must be in at least one table."""
    folded = set(map(fold, headers))
    for name, header in options.columns.items():
        if headers and fold(header) not in folded and NAMES.index(name) < NAMES.index("price"):
            raise PanelError(
                f"There is no column {quoted(header)} for {name}. "
                f"The headers are {listed(filter(None, headers))}."
            )
