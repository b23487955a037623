"""Withdrawing a mistaken record, by adding one that says so."""

from pathlib import Path

from anchored.base.errors import PanelError
from anchored.ledger.publications import numbered
from anchored.panel.known.as_of import resolve_as_of
from anchored.panel.recorded.contents import is_zoned, standing
from anchored.panel.recorded.database import Record, reading, writing


def withdraw(ledger: Path, number: int) -> Record:
    """The history is then as if that record had never been made. It stays in the file."""
    with reading(ledger):
        pass  # Writing would make a ledger of a mistyped name.
    with writing(ledger) as database:
        records = database.records()
        if numbered(records, number) not in standing(records):
            raise PanelError(f"Record {number} is withdrawn already.")
        now = resolve_as_of("now", is_zoned(records))
        return database.append(Record.after(records, now, withdraws=number), {})
