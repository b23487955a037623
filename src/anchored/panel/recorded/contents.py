"""What a ledger's records have seen. Each key, slot and value is stored once, and has a number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from anchored.base.columns import MOMENT, Column, Integers, Labels, Table, stacked, starts_run
from anchored.panel.model import Desk
from anchored.panel.recorded.database import Database, Record

# A slot is a place for a value: a key's source at one timestamp, which may be LIVE.
KEYS, SLOTS, VALUES, SEEN = "keys", "slots", "values", "seen"
# What a value may carry, of `Panel.further`.
FACTS = (
    *("scale", "currency", "model_kind"),
    *("report_date", "period_end", "analyst_count", "analyst_stdev"),
)
# One more fact: 1 for an actual from an analyst's model.
IN_MODEL = "in_model"

_NO_TEXT, _NO_NUMBER = Labels.of([]), np.empty(0, np.int32)
_NO_KEYS = {"subject": _NO_TEXT, "metric": _NO_TEXT, "period": _NO_TEXT}
_NO_SLOTS = {"key": _NO_NUMBER, "timestamp": np.empty(0, MOMENT), "source": np.empty(0, np.int8)}
_NO_VALUES = {"slot": _NO_NUMBER, "value": np.empty(0)}


@dataclass(frozen=True, eq=False)
class Contents:
    path: Path
    records: Sequence[Record]
    # Each of these parts is that of all the records, end to end.
    keys: Mapping[str, Any]
    slots: Mapping[str, Any]
    values: Mapping[str, Any]
    # By record: the values that it saw, as runs of `count` numbers that start at `first`.
    seen: Mapping[int, Mapping[str, Any]]

    @classmethod
    def read(cls, database: Database) -> Self:
        records = database.records()

        def whole(part: str, empty: Mapping[str, Any]) -> Table:
            return stacked([empty, *(database.table(part, each.number) for each in records)])

        return cls(
            database.path,
            records,
            keys=whole(KEYS, _NO_KEYS),
            slots=whole(SLOTS, _NO_SLOTS),
            values=whole(VALUES, _NO_VALUES),
            seen={each.number: database.table(SEEN, each.number) for each in standing(records)},
        )

    def followed_by(self, record: Record, added: Mapping[str, Table]) -> "Contents":
        return Contents(
            self.path,
            [*self.records, record],
            keys=stacked([self.keys, added[KEYS]]),
            slots=stacked([self.slots, added[SLOTS]]),
            values=stacked([self.values, added[VALUES]]),
            seen={**self.seen, record.number: added[SEEN]},
        )


def recorded_desk(records: Sequence[Record]) -> Desk:
    """The aliases and year-ends of the last desk file that was recorded."""
    with_desk = [each for each in standing(records) if "desk" in each.details]
    last = max(with_desk, key=lambda each: each.number, default=None)
    return Desk(**last.details["desk"]) if last else Desk()


def is_zoned(records: Sequence[Record]) -> bool | None:
    """The first record settles the ledger's clock."""
    return records[0].as_of.tzinfo is not None if records else None


def standing(records: Sequence[Record]) -> list[Record]:
    """Those that are not withdrawn, by as-of and then in the order in which they were made."""
    withdrawn = {each.withdraws for each in records}
    kept = [each for each in records if each.withdraws is None and each.number not in withdrawn]
    return sorted(kept, key=lambda each: each.as_of)


def as_runs(numbers: Integers) -> dict[str, Column]:
    ordered = np.sort(numbers)  # np.unique hashes, which takes several times as long.
    ordered = ordered[starts_run(ordered)]
    starts = np.flatnonzero(np.diff(ordered, prepend=-2) != 1)
    count = np.diff(starts, append=len(ordered))
    return {"first": ordered[starts].astype(np.int32), "count": count.astype(np.int32)}


def in_runs(first: Integers, count: Integers) -> Integers:
    """Every number of every run."""
    shift = np.repeat(first - (np.cumsum(count) - count), count)
    return np.asarray(np.arange(len(shift)) + shift)
