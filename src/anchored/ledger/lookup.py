"""Any published field by ticker, quickly enough for a worksheet function."""

from bisect import bisect_right
from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from anchored.base.columns import Column, Labels
from anchored.base.errors import AnchoredError, quoted
from anchored.ledger.publications import PUBLISHED_ROWS, last_rows
from anchored.panel.known.as_of import resolve_as_of
from anchored.panel.parse.cells import Cells, tidy
from anchored.panel.parse.listings import listing_of
from anchored.panel.parse.period_columns import parse_period_labels
from anchored.panel.parse.period_places import QUARTER, period_position
from anchored.panel.parse.periods import is_rolling
from anchored.panel.recorded.contents import is_zoned, recorded_desk, standing
from anchored.panel.recorded.database import reading
from anchored.rule.fields import FIELDS, choose_fields
from anchored.rule.sets.metric_names import GAAP, USUAL_METRICS, usual_metric
from anchored.rule.sets.parameters import metric_name

_SHORT_FIELDS = {"prior": "prior_consensus", "street": "consensus", "anchored": "anchored_level"}
_REMEMBERED = 1 << 14


class _Row(NamedTuple):
    record: int
    position: int
    subject: str
    period: str
    year_offset: float
    is_next: bool


def published_in(ledger: Path) -> "Published":
    """The ledger as it is now. What has been read is kept until the file changes."""
    found = ledger.stat() if ledger.is_file() else None
    return _published(ledger, found and (found.st_ino, found.st_mtime_ns, found.st_size))


@lru_cache(maxsize=4)
def _published(ledger: Path, _file_stamp: object) -> "Published":
    return Published(ledger)


class Published:
    """One state of a ledger. Records never change, so its parts can be read as they are needed."""

    def __init__(self, path: Path) -> None:
        with reading(path) as database:
            records = database.records()
        self.path, self.zoned, self.records = path, is_zoned(records), standing(records)
        self.desk = recorded_desk(records)
        self.records_by = lru_cache(_REMEMBERED)(self._records_by)
        self.rows = lru_cache(8)(self._rows)
        self.column = lru_cache(2048)(self._column)
        self.row = lru_cache(_REMEMBERED)(self._row)

    def cell(
        self, subject: Any, metric: Any, period: Any, field: Any, as_of: datetime | None = None
    ) -> object:
        """What was last published at or before `as_of`, or None.

        A period that has reported keeps its last row. A blank period is the next report.
        Without `as_of`, the latest record counts.
        """
        name = _field(_text(field))
        count = self.records_by(as_of) if as_of else len(self.records)
        row = self.row(count, _text(subject), _text(metric), _text(period))
        if row is None or (column := self.column(row.record, name)) is None:
            return None
        if isinstance(column, Labels):
            return column.at(row.position)
        value = column[row.position].item()
        return value if value == value else None

    def _records_by(self, as_of: datetime) -> int:
        # A cell cannot hold a zone, so its time is taken as this computer's.
        when = as_of.astimezone() if self.zoned else resolve_as_of(as_of, zoned=False)
        return bisect_right(self.records, when, key=lambda each: each.as_of)

    def _column(self, record: int, name: str) -> Column | None:
        with reading(self.path) as database:
            return database.table(PUBLISHED_ROWS, record, [name]).get(name)

    def _rows(self, count: int) -> dict[tuple[str, str], list[_Row]]:
        """By ticker and metric, the newest first."""
        rows = defaultdict(list)
        names = ("subject", "metric", "period", "year_offset", "is_next")
        with reading(self.path) as database:
            for record, positions in last_rows(database, self.records[:count]):
                table = database.table(PUBLISHED_ROWS, record.number, names)
                is_latest = record is self.records[count - 1]
                columns: list[list[Any]] = [table[name][positions].tolist() for name in names]
                for at, subject, metric, period, offset, is_next in zip(
                    positions.tolist(), *columns, strict=True
                ):
                    row = _Row(record.number, at, subject, period, offset, is_next and is_latest)
                    rows[_listing(subject).ticker, metric].append(row)
        return dict(rows)

    def _row(self, count: int, subject: str, metric: str, period: str) -> _Row | None:
        subject = self.desk.subjects.get(subject.upper(), subject)
        metric = self.desk.metrics.get(metric_name(metric), metric_name(metric))
        label, listing, index = _period(period), _listing(subject), self.rows(count)
        rows = next(filter(None, (index.get((listing.ticker, e)) for e in _metrics(metric))), [])
        countries = {_listing(each.subject).country for each in rows}
        if len((countries | {listing.country}) - {""}) > 1:
            rows = [each for each in rows if _listing(each.subject).country == listing.country]
        if not label:
            rows = [each for each in rows if each.is_next]
            return rows[0] if len(rows) == 1 else None
        return next((each for each in rows if _is_period(label, each)), None)


_listing = lru_cache(_REMEMBERED)(listing_of)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if cell == cell else ""
    return "" if cell is None else tidy(str(cell))


@lru_cache(_REMEMBERED)
def _field(written: str) -> str:
    name = "_".join(written.lower().split())
    name = _SHORT_FIELDS.get(name, name)
    if name not in FIELDS:
        choose_fields([name])
        raise AnchoredError("Name one field, such as consensus or anchored_level.")
    return name


def _metrics(name: str) -> list[str]:
    """The names under which it may be published. GAAP is never given for the Street's figure."""
    family, basis = usual_metric(name)
    if family not in USUAL_METRICS:
        return [name]
    return [f"{family} ({basis})"] * bool(basis) + [family] * (basis != GAAP)


@lru_cache(_REMEMBERED)
def _period(written: str) -> str:
    if is_rolling(written):
        raise AnchoredError(
            f"{quoted(written)} is a rolling period. Name the period itself, such as 2025Q1, or "
            "leave it blank for the next report."
        )
    return written and parse_period_labels(Cells.of([written])).at(0)


def _is_period(label: str, row: _Row) -> bool:
    """A date and a fiscal label are one period where the year-end is known."""
    if label == row.period:
        return True
    places = [
        (each.end_month + (row.year_offset if each.is_fiscal else 0), each.months or QUARTER)
        for each in map(period_position, (label, row.period))
        if each and (each.is_fiscal or each.is_dated)
    ]
    return len(places) == 2 and places[0] == places[1]
