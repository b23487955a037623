"""A publication as a ledger stores it, and finding it again."""

import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np

from anchored.base.columns import Column, Floats, Integers, Table
from anchored.base.errors import PanelError, ParameterError
from anchored.base.files import user_path
from anchored.base.wording import option
from anchored.panel.choices.desk import is_desk_file, load_desk
from anchored.panel.known.as_of import resolve_as_of
from anchored.panel.known.point_in_time import NO_OBSERVATION
from anchored.panel.recorded.as_observations import LEDGER_KEY
from anchored.panel.recorded.contents import is_zoned, standing
from anchored.panel.recorded.database import Database, Record, reading
from anchored.publish import Publication
from anchored.rule.fields import FIELDS
from anchored.rule.sets.parameters import ParameterSet
from anchored.rule.sets.scope import NEXT, QUARTERLY

PUBLISHED_ROWS = "publication"


def stored_form(publication: Publication) -> dict[str, Column]:
    """Every field, exact, and what it takes to find a row again under other names or units."""
    panel, keys, facts = publication.panel, publication.row_keys, publication.facts
    consensus = publication.reads.consensus.observation[keys]
    read = np.where(
        consensus == NO_OBSERVATION, publication.reads.model.observation[keys], consensus
    )

    def beside(name: str) -> Floats:
        column = panel.array(name)
        found = np.nan if column is None else column[read]
        return np.where(read == NO_OBSERVATION, np.nan, found).astype(np.float64)

    offsets = panel.year_offset
    if offsets is None:
        offsets = np.full(len(panel.keys.subject.texts), np.nan)
    return {
        **publication.columns,
        "key": np.nan_to_num(beside(LEDGER_KEY), nan=-1).astype(np.int32),
        "scale": beside("scale"),
        "year_offset": offsets[panel.keys.subject.codes[keys]],
        "is_next": facts.horizon.where(NEXT.__eq__) & facts.period.where(QUARTERLY.__eq__),
    }


def is_same(one: Table, other: Table) -> bool:
    return one.keys() == other.keys() and all(
        np.array_equal(column, twin, equal_nan=True)
        if isinstance(column, np.ndarray) and isinstance(twin := other[name], np.ndarray)
        else column.tolist() == other[name].tolist()
        for name, column in one.items()
    )


def check_sets_unchanged(sets: Sequence[ParameterSet], records: Sequence[Record]) -> None:
    chosen = {each.version.lower(): each for each in sets}
    for record in records:
        for stored in record.details.get("sets", ()):
            given = chosen.get(stored["version"].lower())
            if given is not None and given.sha256 != stored["sha256"]:
                raise ParameterError(
                    f"The set {given.version} differs from the one of that name in record "
                    f"{record.number} of the ledger. A version is never edited: give the changed "
                    "set a new version name."
                )


def ledger_named(name: str | os.PathLike[str]) -> Path:
    """The file itself, or the ledger that a desk file names."""
    path = user_path(name)
    if not is_desk_file(path):
        return path
    if (ledger := load_desk(path).ledger) is None:
        raise PanelError(f'{path} names no ledger. Write ledger = "desk.ledger" at its top.')
    return ledger


def numbered(records: Sequence[Record], number: int) -> Record:
    """The record of that number, which must hold a publication."""
    if not 1 <= number <= len(records):
        raise PanelError(f"There is no record {number}. The last is record {len(records)}.")
    if (withdraws := records[number - 1].withdraws) is not None:
        raise PanelError(f"Record {number} only withdraws record {withdraws}.")
    return records[number - 1]


def published_table(ledger: Path, which: str) -> tuple[Record, Table]:
    """By its record's number, or the one that was in force at a date or time."""
    with reading(ledger) as database:
        records = database.records()
        if which.isdecimal() and len(which) < len("20250415"):
            record = numbered(records, int(which))
        else:
            when = resolve_as_of(which, is_zoned(records), option("show"))
            if not (so_far := [each for each in standing(records) if each.as_of <= when]):
                raise PanelError(f"{ledger} has no record as of {shown(when)} or earlier.")
            record = so_far[-1]
        return record, database.table(PUBLISHED_ROWS, record.number, list(FIELDS))


def last_rows(database: Database, records: Sequence[Record]) -> Iterator[tuple[Record, Integers]]:
    """From the last record back, the rows of each whose key no later one published."""
    later = np.empty(0, np.int32)
    for record in records[::-1]:
        key = np.asarray(database.table(PUBLISHED_ROWS, record.number, ["key"])["key"])
        if len(rows := np.flatnonzero(~np.isin(key, later))):
            later = np.concatenate([later, key[rows]])
            yield record, rows


def shown(when: datetime) -> str:
    return when.isoformat(" ", "seconds").removesuffix(" 00:00:00")
