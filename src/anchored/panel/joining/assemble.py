"""Observations from any number of tables, as one panel with its keys as they were written."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from anchored.base.blocks import look_up
from anchored.base.columns import (
    MOST_COMBINATIONS,
    Integers,
    Labels,
    any_in_group,
    number_combinations,
    starts_run,
)
from anchored.base.errors import PanelError
from anchored.panel.layouts.observations import Observations, end_to_end
from anchored.panel.model import Desk, Keys, Panel
from anchored.panel.parse.names import subject_identity
from anchored.panel.sources.grid import check_size


def assemble(tables: Sequence[Observations], desk: Desk) -> Panel:
    sizes = list(map(len, tables))
    check_size(sum(sizes), "Your input")
    whole = end_to_end(tables)
    subject, metric = whole.subject, whole.metric
    if desk.subjects:
        subject = subject.mapped(lambda name: desk.subjects.get(subject_identity(name), name))
    if desk.metrics:
        metric = metric.mapped(lambda name: desk.metrics.get(name, name))
    key, keys = number_keys(Keys(subject, metric, whole.period))
    return Panel(
        keys=keys,
        key=key,
        source=whole.source,
        timestamp=whole.timestamp,
        value=whole.value,
        row=whole.row,
        origins=tuple(table.origin for table in tables),
        readings=tuple(table.reading for table in tables),
        origin_starts=tuple(accumulate(sizes[:-1], initial=0)),
        zoned=one_clock(tables),
        further=whole.further,
        desk=desk,
    )


def tables_of(panel: Panel) -> list[Observations]:
    """A panel taken apart again, so that it can be joined with more."""
    panel = panel if panel.as_written is None else panel.as_written
    whole = Observations(
        **panel.keys.take(panel.key)._asdict(),
        source=panel.source,
        timestamp=panel.timestamp,
        value=panel.value,
        row=panel.row,
        origin=panel.origins[0],
        zoned=panel.zoned,
        reading=panel.readings[0],
        further=panel.further,
    )
    return [
        replace(whole[rows], origin=origin, reading=reading)
        for origin, reading, rows in zip(
            panel.origins, panel.readings, panel.origin_rows, strict=True
        )
    ]


def renamed(panel: Panel, **parts: Labels) -> Panel:
    """With other names for its keys, one for each. Keys that then have the same names are one."""
    names = panel.keys._replace(**parts)
    key, keys = number_keys(Keys._make(each.compact() for each in names))
    held_back = panel.held_back
    if held_back is not None:
        held_back = any_in_group(key, held_back, len(keys.subject))
    return replace(panel, keys=keys, key=look_up(key, panel.key), held_back=held_back)


def number_keys(names: Keys) -> tuple[Integers, Keys]:
    """Each row's key, numbered in sorted order, and those keys."""
    ranks = [
        _ranks(names.subject.texts, by_upper_case=True),
        _ranks(names.metric.texts),
        _ranks(names.period.texts),
    ]
    shape = [max(len(each.texts), 1) for each in ranks]
    if math.prod(shape) >= MOST_COMBINATIONS:
        raise PanelError("Tickers, metrics and periods nearly all differ. Check those columns.")
    key, found = number_combinations(names, ranks)
    codes = zip(np.unravel_index(found, shape), ranks, strict=True)
    return key, Keys._make(Labels(each, rank.texts) for each, rank in codes)


def one_clock(tables: Sequence[Observations]) -> bool | None:
    clocks = {table.zoned: table.origin for table in tables if table.zoned is not None}
    if len(clocks) > 1:
        raise PanelError(
            f"The times in {clocks[True]} have a zone, but those in {clocks[False]} have none. "
            "Give every time a zone, or remove them all."
        )
    return next(iter(clocks), None)


def _ranks(texts: Sequence[str], *, by_upper_case: bool = False) -> Labels:
    """A sorted code for each text."""
    written = np.fromiter(texts, object, len(texts))
    order = np.array(sorted(range(len(texts)), key=texts.__getitem__), np.intp)
    if by_upper_case and not (joined := "".join(texts)).isupper() and joined != joined.upper():
        upper = np.fromiter(map(subject_identity, written[order]), object, len(texts))
        order = order[np.argsort(upper, kind="stable")]
    in_order = written[order]
    is_new = starts_run(in_order)
    codes = np.empty(len(texts), np.int32)
    codes[order] = np.cumsum(is_new) - 1
    return Labels(codes, in_order[is_new].tolist())
