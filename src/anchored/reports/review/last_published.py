"""The last row that a ledger published before each actual, exactly as it was stored."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from anchored.base import progress
from anchored.base.columns import (
    MOMENT,
    NOT_A_TIME,
    Flags,
    Integers,
    Labels,
    Moments,
    Table,
    stacked,
)
from anchored.ledger.publications import PUBLISHED_ROWS
from anchored.panel.known.as_of import on_clock
from anchored.panel.model import Panel, Source
from anchored.panel.recorded.as_observations import LEDGER_KEY
from anchored.panel.recorded.database import Database, Record
from anchored.research.history.events import Events
from anchored.rule.posterior.update import Posterior

_NONE = -1
_RULE_NUMBERS = ("consensus", "model", "expected_surprise", "anchored_level", "customary_beat")
# What a review reads, so that it is there where no record has it, or nothing was published.
_NO_ROWS: Table = {
    **dict.fromkeys(("event", "record"), np.arange(0)),
    **dict.fromkeys(("back_dated", "withdrawn"), np.zeros(0, np.bool_)),
    **dict.fromkeys(("eligibility_reason", "parameters_version"), Labels.of([])),
    **dict.fromkeys((*_RULE_NUMBERS, *Posterior._fields, "scale"), np.empty(0)),
    "as_of": np.empty(0, MOMENT),
}


def last_published(
    database: Database, records: Sequence[Record], panel: Panel, events: Events, key_count: int
) -> dict[str, Any]:
    """The stored columns, in the order of the events, of which those never published have no row.

    Beside them stand each row's `event`, `record`, `back_dated`, `withdrawn` and `customary_beat`.
    """
    event_of_key = np.full(panel.key_count + 1, _NONE)
    event_of_key[events.key] = np.arange(len(events))
    event_of = event_of_key[_joined_keys(panel, key_count)]
    # NaT once an event has its row. The entry at the end is that of _NONE.
    awaited = np.append(events.announced, NOT_A_TIME)
    found = [_NO_ROWS]
    for record, withdrawn in _newest_first(records):
        progress.report(f"Reading record {record.number:,}")
        table: dict[str, Any] = database.table(PUBLISHED_ROWS, record.number, ["key"])
        event = event_of[table["key"]]
        rows = np.flatnonzero(_stood_at(awaited[event], record, withdrawn))
        if not len(rows):
            continue
        table = dict[str, Any](database.table(PUBLISHED_ROWS, record.number))
        # Rows that were apart then may be one period now. The fullest is the one to score.
        rows = rows[np.lexsort((np.isnan(table["consensus"][rows]), ~table["eligible"][rows]))]
        rows = rows[np.unique(event[rows], return_index=True)[1]]
        awaited[event[rows]] = NOT_A_TIME
        table = {name: column[rows] for name, column in table.items()}
        beats = {e["version"]: e["coefficients"]["customary_beat"] for e in record.details["sets"]}
        versions = table["parameters_version"].tolist()
        table["customary_beat"] = np.array([beats.get(each, np.nan) for each in versions])
        table["event"], table["record"] = event[rows], np.full(len(rows), record.number)
        table["back_dated"] = np.full(len(rows), record.back_dated)
        table["withdrawn"] = np.full(len(rows), withdrawn is not None)
        found.append(table)
    whole: dict[str, Any] = stacked(found)
    order = np.argsort(whole["event"])
    return {name: column[order] for name, column in whole.items()}


def _joined_keys(panel: Panel, key_count: int) -> Integers:
    """The panel's key for each of the ledger's. Names may have joined since they were published."""
    written = np.asarray(panel.array(LEDGER_KEY)).astype(np.intp)
    joined = np.full(max(key_count, written.max(initial=0) + 1) + 1, _NONE)
    joined[written] = panel.key
    # Where currencies split a key, its published row is that of consensus.
    is_consensus = panel.is_from(Source.CONSENSUS)
    joined[written[is_consensus]] = panel.key[is_consensus]
    return joined


def _newest_first(records: Sequence[Record]) -> Iterator[tuple[Record, datetime | None]]:
    """Each record that published, with the time of its withdrawal."""
    withdrawals = {each.withdraws: each.as_of for each in records}
    published = [each for each in records if each.withdraws is None]
    for record in sorted(published, key=lambda each: (each.as_of, each.number), reverse=True):
        yield record, withdrawals.get(record.number)


def _stood_at(announced: Moments, record: Record, withdrawn: datetime | None) -> Flags:
    """A forecast cannot be taken back once its actual is out. A back-dated one never stood."""
    is_before = on_clock(record.as_of) <= announced
    if withdrawn is None:
        return is_before
    return is_before & (announced <= on_clock(withdrawn)) & (not record.back_dated)
