"""What some files add to a ledger: the keys, slots and values that it lacks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from anchored.base.columns import Column, Integers, Labels, Table, row_count, stacked, starts_run
from anchored.panel.layouts.declared import MODEL
from anchored.panel.layouts.observations import Observations, end_to_end
from anchored.panel.model import Source
from anchored.panel.recorded.contents import (
    FACTS,
    IN_MODEL,
    KEYS,
    SEEN,
    SLOTS,
    VALUES,
    Contents,
    as_runs,
)
from anchored.panel.recorded.fingerprints import bits_of, fingerprints


def as_one_table(tables: Sequence[Observations]) -> Observations:
    """With the actuals of analysts' models marked."""
    marked = [
        replace(each, further={**each.further, IN_MODEL: np.where(is_actual, 1.0, np.nan)})
        if each.reading.layout == MODEL and (is_actual := each.source == Source.ACTUAL).any()
        else each
        for each in tables
    ]
    return end_to_end(marked)


def additions(contents: Contents, offered: Observations) -> dict[str, Table]:
    """The parts of a record that has seen `offered`, but for its publication."""
    further = offered.further
    names = {"subject": offered.subject, "metric": offered.metric, "period": offered.period}
    key, keys = _numbered(contents.keys, names)

    places: dict[str, Column] = {"key": key, "timestamp": offered.timestamp}
    places["source"] = offered.source.astype(np.int8)
    if isinstance(analyst := further.get("analyst"), Labels):
        codes = np.where(offered.source == Source.ANALYST, analyst.codes.astype(np.int32) + 1, 0)
        places["analyst"] = Labels(codes, ["", *analyst.texts])
    slot, slots = _numbered(contents.slots, places)

    facts = {name: further[name] for name in (*FACTS, IN_MODEL) if name in further}
    value, values = _numbered(contents.values, {"slot": slot, "value": offered.value} | facts)
    return {KEYS: keys, SLOTS: slots, VALUES: values, SEEN: as_runs(value)}


def _numbered(held: Table, offered: Table) -> tuple[Integers, Table]:
    """The number of each offered row, and the rows that must follow `held` to give each one."""
    near = _candidates(held, offered)
    both = stacked([{name: column[near] for name, column in held.items()}, offered])
    first = _first_alike(both)
    is_added = first == np.arange(len(first))
    is_added[: len(near)] = False
    number = (row_count(held) + np.cumsum(is_added) - 1).astype(np.int32)
    number[: len(near)] = near
    return number[first[len(near) :]], {name: column[is_added] for name, column in both.items()}


def _candidates(held: Table, offered: Table) -> Integers:
    """The held rows that may equal an offered one. Sorting all of them would take too long."""
    names = list(offered)[:2]
    if isinstance(offered[names[0]], Labels):
        return np.arange(row_count(held))
    width = row_count(offered).bit_length() + 6
    shift = np.uint64(64 - width)
    is_offered = np.zeros(1 << width, np.bool_)
    is_offered[fingerprints(offered[name] for name in names) >> shift] = True
    hashes = fingerprints(held[name] for name in names) >> shift
    return np.flatnonzero(is_offered.take(hashes.view(np.int64)))


def _first_alike(table: Table) -> Integers:
    """For each row, the first row that equals it."""
    columns = list(map(bits_of, table.values()))
    order = np.lexsort(columns)
    is_first = np.any([starts_run(column[order]) for column in columns], axis=0)
    first = np.empty_like(order)
    first[order] = order[is_first][np.cumsum(is_first) - 1]
    return first
