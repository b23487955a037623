"""The SQLite file: its schema, transactions and hashes, as in docs/reference/ledger.md.

A year holds millions of values, so each record stores whole columns and not a row for each value.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from isal import isal_zlib

from anchored import __version__
from anchored.base.columns import Column, Labels, Table
from anchored.base.errors import PanelError

FORMAT = 1
MAX_WAIT_SECONDS = 120
# A script may take its as-of from the clock a little before it records.
BACK_DATED_AFTER = timedelta(minutes=10)

_APPLICATION_ID = int.from_bytes(b"Anch")
_SCHEMA = [
    """CREATE TABLE records (
    number INTEGER PRIMARY KEY,
    made TEXT NOT NULL,
    as_of TEXT NOT NULL,
    back_dated INTEGER NOT NULL,
    withdraws INTEGER,
    details TEXT NOT NULL,
    digest TEXT NOT NULL)""",
    """CREATE TABLE columns (
    record INTEGER NOT NULL REFERENCES records,
    part TEXT NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    texts TEXT,
    data BLOB NOT NULL,
    UNIQUE (part, record, name))""",
    *(
        f"CREATE TRIGGER no_{change}_of_{table} BEFORE {change} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'A ledger is only ever added to.'); END"
        for table in ("records", "columns")
        for change in ("update", "delete")
    ),
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
]
# SQLite lets an edit put any type in any column.
_COLUMN_FIELDS = "record, part, name, type, texts, CAST(data AS BLOB)"
# By SQLite's primary result code.
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk failed or is full",
    sqlite3.SQLITE_BUSY: "another program is holding it. Try again when that has finished",
    sqlite3.SQLITE_READONLY: "it or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened",
    sqlite3.SQLITE_NOTADB: "it is not a ledger",
}


class Record(NamedTuple):
    """A row of the table `records`."""

    number: int
    # By the computer's clock, in UTC.
    made: datetime
    # On the ledger's own clock, so with a zone only where its times have one.
    as_of: datetime
    back_dated: bool
    # The record that this one withdraws. A withdrawal holds nothing else.
    withdraws: int | None
    details: dict[str, Any]
    digest: str = ""

    @classmethod
    def after(
        cls, records: Sequence[Self], as_of: datetime, withdraws: int | None = None, **details: Any
    ) -> Self:
        """The next record, made now. It gets its digest when it is appended."""
        return cls(
            number=len(records) + 1,
            made=datetime.now(UTC).replace(microsecond=0),
            as_of=as_of,
            back_dated=datetime.now(as_of.tzinfo) - as_of > BACK_DATED_AFTER,
            withdraws=withdraws,
            details={"anchored": __version__, **details},
        )


class StoredColumn(NamedTuple):
    """A row of the table `columns`."""

    record: int
    part: str
    name: str
    type: str
    texts: str | None
    data: bytes

    def decoded(self) -> Column:
        numbers = np.frombuffer(isal_zlib.decompress(self.data), self.type)
        return numbers if self.texts is None else Labels(numbers, json.loads(self.texts))


class Database:
    """An open ledger, inside one transaction."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path, self._connection = path, connection

    def records(self) -> list[Record]:
        try:
            return [
                Record(
                    number=number,
                    made=datetime.fromisoformat(made),
                    as_of=datetime.fromisoformat(as_of),
                    back_dated=bool(back_dated),
                    withdraws=withdraws,
                    details=json.loads(details),
                    digest=digest,
                )
                for number, made, as_of, back_dated, withdraws, details, digest in self._rows()
            ]
        except (ValueError, TypeError) as error:
            raise PanelError(f"{self.path} is damaged: {error}.") from error

    def table(self, part: str, record: int, names: Sequence[str] = ()) -> dict[str, Column]:
        """The columns of one part of a record: those named, or else all."""
        among = f"AND name IN ({', '.join('?' * len(names))})" * bool(names)
        query = f"SELECT {_COLUMN_FIELDS} FROM columns WHERE part = ? AND record = ? {among}"
        query += " ORDER BY rowid"
        found = map(StoredColumn._make, self._connection.execute(query, [part, record, *names]))
        try:
            return {each.name: each.decoded() for each in found}
        except (isal_zlib.error, ValueError, TypeError) as error:  # type: ignore[misc]
            raise PanelError(f"Record {record} of {self.path} is damaged: {error}.") from error

    def append(self, record: Record, parts: Mapping[str, Table]) -> Record:
        """Store the record, and give it back with its digest."""
        row = [
            record.number,
            record.made.isoformat(),
            record.as_of.isoformat(),
            int(record.back_dated),
            record.withdraws,
            json.dumps(record.details, default=str),
        ]
        columns = [
            _encoded(record.number, part, name, column)
            for part, table in parts.items()
            for name, column in table.items()
        ]
        query = "SELECT digest FROM records ORDER BY number DESC LIMIT 1"
        (previous,) = self._connection.execute(query).fetchone() or [""]
        digest = _digest(previous, row, columns)
        self._connection.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, digest])
        self._connection.executemany("INSERT INTO columns VALUES (?, ?, ?, ?, ?, ?)", columns)
        return record._replace(digest=digest)

    def digests(self) -> Iterator[tuple[str, str]]:
        """Of each record: the digest stored, and the one that the contents so far come to."""
        places: dict[int, list[int]] = {}
        for record, place in self._connection.execute("SELECT record, rowid FROM columns"):
            places.setdefault(record, []).append(place)
        computed, query = "", f"SELECT {_COLUMN_FIELDS} FROM columns WHERE rowid = ?"
        for *row, stored in self._rows():
            found = (self._connection.execute(query, [each]) for each in places.get(row[0], []))
            computed = _digest(computed, row, [StoredColumn(*each.fetchone()) for each in found])
            yield stored, computed

    def _rows(self) -> list[Any]:
        return self._connection.execute("SELECT * FROM records ORDER BY number").fetchall()


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    if not path.is_file():
        raise PanelError(f"There is no ledger at {path}. The command anchored record makes one.")
    # Read-write, where the file allows it, so that SQLite can undo what a killed run left.
    with _transaction(path, mode="rw", begin="BEGIN", failure="cannot be read") as connection:
        if _is_empty(connection, path):
            raise PanelError(f"The ledger {path} holds no record yet.")
        yield Database(path, connection)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """All that the block appends is stored, or none of it. Other writers wait for its end."""
    failure = "was left as it was"
    with _transaction(path, mode="rwc", begin="BEGIN IMMEDIATE", failure=failure) as connection:
        for statement in _SCHEMA if _is_empty(connection, path) else ():
            connection.execute(statement)
        yield Database(path, connection)


@contextmanager
def _transaction(
    path: Path, *, mode: str, begin: str, failure: str
) -> Iterator[sqlite3.Connection]:
    # SQLite refuses a host in an address, so a network share's name goes in the path.
    address = path.absolute().as_uri().replace("file://", "file:////", path.drive.startswith("\\"))
    try:
        with closing(
            sqlite3.connect(
                f"{address}?mode={mode}", timeout=MAX_WAIT_SECONDS, isolation_level=None, uri=True
            )
        ) as connection:
            connection.execute(begin)
            yield connection
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cause = _CAUSES.get(code, f"it is damaged ({error})")
        raise PanelError(f"{path} {failure}: {cause}.") from error


def _is_empty(connection: sqlite3.Connection, path: Path) -> bool:
    """Any other database, and a ledger of a later format, is refused."""
    ((tables,),) = connection.execute("SELECT count(*) FROM sqlite_master")
    ((application,),) = connection.execute("PRAGMA application_id")
    ((version,),) = connection.execute("PRAGMA user_version")
    if not (tables or application or version):
        return True
    if application != _APPLICATION_ID:
        raise PanelError(f"{path} is another program's database, not a ledger.")
    if version != FORMAT:
        raise PanelError(
            f"{path} is a ledger of format {version}, and this version of Anchored reads format "
            f"{FORMAT}. Upgrade Anchored."
        )
    return False


def _encoded(record: int, part: str, name: str, column: Column) -> StoredColumn:
    texts = None
    if isinstance(column, Labels):
        used = column.compact()
        column, texts = used.codes.astype(np.int32), json.dumps(list(used.texts))
    stored = column.astype(column.dtype.newbyteorder("<"), copy=False)
    data = isal_zlib.compress(stored.tobytes())
    return StoredColumn(record, part, name, stored.dtype.str, texts, data)


def _digest(previous: str, row: Sequence[object], columns: Iterable[StoredColumn]) -> str:
    described = [
        [each.part, each.name, each.type, each.texts, hashlib.sha256(each.data).hexdigest()]
        for each in sorted(columns, key=lambda each: (each.part, each.name))
    ]
    return hashlib.sha256(
        json.dumps([previous, *row, described], default=repr).encode()
    ).hexdigest()
