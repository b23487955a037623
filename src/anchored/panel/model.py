"""The validated panel. Code that holds one trusts it."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from anchored.base.columns import Column, Flags, Floats, Integers, Labels, Moments
from anchored.base.files import file_hash
from anchored.xlsx.addresses import cell_name

if TYPE_CHECKING:
    import pandas as pd

    from anchored.xlsx.read.book import Book

MAX_OBSERVATIONS = 50_000_000
LEDGER_LAYOUT = "ledger"

# The stamp of a value that the user vouches for at any as_of. It outranks every dated value.
LIVE = np.datetime64(np.iinfo(np.int64).max, "us")


class Source(IntEnum):
    MODEL = 0
    CONSENSUS = 1
    # With the stamp LIVE it has no date: its key is reported, and research cannot use it.
    ACTUAL = 2
    # A wide row's prior consensus. It carries the stamp of the consensus beside it.
    STATED_PRIOR = 3
    # A wide row's value beside a blank date. It is never read, but its key gets a row.
    UNDATED = 4
    # One analyst's estimate.
    ANALYST = 5
    # The period has reported, but the file lacks the figure. The value means nothing.
    REPORTED = 6


class Origin(NamedTuple):
    """A table that observations came from. `path` is None for a DataFrame or a range."""

    name: str
    sheet: str | None = None
    path: Path | None = None
    # The file's time of change in nanoseconds and its size, from just before it was read.
    stamp: tuple[int, int] | None = None

    @property
    def without_folder(self) -> str:
        """For a file that goes to others, whose business the folders are not."""
        return str(self._replace(name=re.split(r"[\\/]", self.name)[-1]))

    @property
    def sha256(self) -> str | None:
        """Of the file as it is now."""
        return file_hash(self.path) if self.path and self.path.is_file() else None

    def __str__(self) -> str:
        return self.name if self.sheet is None else f"{self.name}, sheet {self.sheet}"


def paths_of(origins: Iterable[Origin]) -> list[Path]:
    """The files that were read, which no result may replace."""
    return [each.path for each in origins if each.path]


class Reading(NamedTuple):
    """How one table was read."""

    layout: str
    assumed: tuple[str, ...] = ()
    unused_columns: tuple[str, ...] = ()
    # Sentences on what was left unread, each with the way to have it read.
    unread: tuple[str, ...] = ()
    cells_without_value: int = 0


class Keys(NamedTuple):
    """One entry a key, sorted. Equal labels have equal codes, and codes sort as their texts do."""

    subject: Labels
    metric: Labels
    period: Labels

    def take(self, keys: Integers) -> "Keys":
        return Keys(self.subject[keys], self.metric[keys], self.period[keys])

    def name(self, key: int) -> str:
        """Such as AAPL eps 2026Q1."""
        return " ".join(filter(None, (each.at(key) for each in self)))


class Desk(NamedTuple):
    """What a desk file says beyond its inputs."""

    path: Path | None = None
    # From a subject in upper case, or a metric in lower case, to the name that it joins.
    subjects: Mapping[str, str] = {}
    metrics: Mapping[str, str] = {}
    # From a subject and one of its periods, as AAPL 2026-03-28 in upper case, to the period joined.
    periods: Mapping[str, str] = {}
    # By subject in upper case, or * for all others. See `Panel.year_offset`.
    year_offsets: Mapping[str, int] = {}
    params: tuple[str, ...] = ()
    ledger: Path | None = None


class NearMiss(NamedTuple):
    """Two names that may mean the same, and were not joined."""

    what: str
    # A sentence that ends in the desk file's line that settles it.
    remedy: str
    # Whether an actual is among them, so that a key is held back.
    holds_back: bool = False


def toml_line(name: str, value: str | int) -> str:
    return " = ".join(json.dumps(each, ensure_ascii=False) for each in (name, value))


def alias_remedy(table: str, name: str, itself: str, target: str) -> str:
    """The two lines of a desk file, one of which settles a near miss."""
    return (
        f"Under [{table}] in a desk file, write {toml_line(name, itself)} if they differ, and "
        f"otherwise: {toml_line(name, target)}"
    )


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Observations as parallel arrays, in the order in which they were read."""

    keys: Keys
    key: Integers
    source: Integers
    timestamp: Moments
    value: Floats
    # The row of its table, counted from 1 as a spreadsheet does.
    row: Integers
    origins: tuple[Origin, ...]
    readings: tuple[Reading, ...]
    # The first observation of each origin.
    origin_starts: tuple[int, ...]
    # Whether timestamps are UTC instants. None where no value is dated.
    zoned: bool | None
    # By observation, and only those that some table has. Texts: analyst, model_kind, currency.
    # Dates: report_date, period_end. Numbers: scale, analyst_count, analyst_stdev, column.
    # Numbers of a ledger: ledger_key and undated_from, which `recorded.history` describes.
    # A live value with a date under known_after was not yet known at that moment or before.
    # Flags: rolls, for a value that is for whichever report was next when it was stamped.
    further: Mapping[str, Column] = field(default_factory=dict)
    desk: Desk = field(default_factory=Desk)
    # The workbooks with settings that `read_panel` was given, as they were when it read them.
    settings_books: "tuple[Book, ...]" = ()

    # The panel before its keys were joined, where the joins depend on which rows it holds.
    as_written: "Panel | None" = None
    # Sentences on the names that were joined.
    joins: tuple[str, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()
    # By key: an actual may be this key's, so it is not published.
    held_back: Flags | None = None
    # By subject's code: the months from the calendar year's end to that of the fiscal year of the
    # same name, such as -3 for a year that ends in September. NaN where it is not known.
    year_offset: Floats | None = None

    def __len__(self) -> int:
        return len(self.key)

    def __repr__(self) -> str:
        return f"<Panel of {len(self):,} observations on {self.key_count:,} keys>"

    @property
    def key_count(self) -> int:
        return len(self.keys.subject)

    @property
    def cells_without_value(self) -> int:
        return sum(each.cells_without_value for each in self.readings)

    @property
    def is_of_several_tables(self) -> bool:
        """A ledger is, as it holds those of many days."""
        return len(self.origins) > 1 or self.readings[0].layout == LEDGER_LAYOUT

    @property
    def origin_rows(self) -> list[slice]:
        """The observations of each of `origins`."""
        return [slice(*span) for span in pairwise((*self.origin_starts, len(self)))]

    def is_from(self, *sources: Source) -> Flags:
        """Whether each observation is of one of these sources."""
        # Compared with a plain int, numpy keeps the column's one byte a row.
        flags: list[Flags] = [self.source == each.value for each in sources]
        return reduce(np.logical_or, flags)

    def origin_of(self, observations: Integers) -> Integers:
        """The position in `origins` of each observation's table."""
        return np.searchsorted(self.origin_starts, observations, side="right") - 1

    def texts(self, name: str) -> Labels | None:
        """A further column of text, where some table has it."""
        column = self.further.get(name)
        return column if isinstance(column, Labels) else None

    def array(self, name: str) -> NDArray[Any] | None:
        """A further column of numbers or dates, where some table has it."""
        column = self.further.get(name)
        return None if isinstance(column, Labels) else column

    def known_at(self, moment: np.datetime64) -> Flags:
        """Whether each observation was known strictly before the moment."""
        known = (self.timestamp < moment) | (self.timestamp == LIVE)
        after = self.array("known_after")
        return np.asarray(known if after is None else known & ~(after >= moment))

    def cells(self, observations: Integers) -> Labels:
        """Addresses such as K32. Empty for a value from a table with a row for each key."""
        columns = self.array("column")
        if columns is None:
            return Labels.repeat("", len(observations))
        places = zip(self.row[observations].tolist(), columns[observations].tolist(), strict=True)
        return Labels.of(cell_name(row, int(at)) if at == at else "" for row, at in places)

    def only(self, kept: Flags) -> "Panel":
        """Some of the observations. Every key stays."""
        counts = np.concatenate([[0], np.cumsum(kept)])
        return replace(
            self,
            key=self.key[kept],
            source=self.source[kept],
            timestamp=self.timestamp[kept],
            value=self.value[kept],
            row=self.row[kept],
            further={name: column[kept] for name, column in self.further.items()},
            origin_starts=tuple(counts[list(self.origin_starts)].tolist()),
        )

    def noting(
        self,
        joins: Iterable[str] = (),
        near_misses: Iterable[NearMiss] = (),
        held_back: Flags | None = None,
    ) -> "Panel":
        """With what a step of joining has found, added to what the steps before it found."""
        if self.held_back is not None:
            held_back = self.held_back if held_back is None else self.held_back | held_back
        return replace(
            self,
            joins=(*self.joins, *joins),
            near_misses=(*self.near_misses, *near_misses),
            held_back=held_back,
        )

    def to_frame(self) -> "pd.DataFrame":
        """The long layout, with no timestamp for a live value."""
        from anchored.panel.layouts.tables.long import long_table
        from anchored.panel.sources.frames import to_frame

        return to_frame(long_table(self), bool(self.zoned))
