"""`anchored ledger`."""

import argparse
from pathlib import Path

from anchored.base.errors import AnchoredError
from anchored.cli import options
from anchored.cli.terminal import note, print_table
from anchored.ledger.publications import ledger_named, published_table, shown
from anchored.ledger.withdraw import withdraw
from anchored.panel.recorded.database import Record, reading
from anchored.panel.write import TABLE_SUFFIXES, print_csv, write_table
from anchored.saving.guard import check_target


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser, "ledger", "or a desk file that names it", "LEDGER")
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--show", metavar="N|WHEN", help="write what record N published, or the one in force then"
    )
    action.add_argument("--withdraw", metavar="N", type=int, help="withdraw a mistaken record")
    options.add_out(parser, "FILE", "with --show: a .csv, .tsv or .parquet file")
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    ledger = ledger_named(arguments.ledger)
    if arguments.show is not None:
        _show(ledger, arguments.show, arguments.out, arguments.overwrite)
    elif arguments.out is not None:
        raise AnchoredError("--out writes one record's publication. Choose it with --show.")
    elif arguments.withdraw is not None:
        made = withdraw(ledger, arguments.withdraw)
        print(f"Record {made.number:,} withdraws record {made.withdraws:,}.\nDigest: {made.digest}")
    else:
        _list(ledger)


def _show(ledger: Path, which: str, out: Path | None, overwrite: bool) -> None:
    if out is not None:
        check_target(out, [ledger], suffixes=TABLE_SUFFIXES, overwrite=overwrite)
    record, table = published_table(ledger, which)
    zoned = record.as_of.tzinfo is not None
    if out is None:
        print_csv(table, zoned)
    else:
        write_table(table, out, zoned, overwrite=overwrite)
    note(f"Record {record.number:,}, as of {shown(record.as_of)}: {record.details['summary']}.")


def _list(ledger: Path) -> None:
    with reading(ledger) as database:
        records = database.records()
    withdrawn = {each.withdraws for each in records}

    def what(record: Record) -> str:
        if record.withdraws is not None:
            return f"Withdraws record {record.withdraws:,}"
        marks = "Withdrawn. " * (record.number in withdrawn) + "Back-dated. " * record.back_dated
        return f"{marks}{record.details['summary']}"

    rows = [
        [
            str(each.number),
            shown(each.as_of),
            f"{each.made.astimezone():%Y-%m-%d %H:%M}",
            f"{each.details.get('new_values', 0):,}",
            what(each),
        ]
        for each in records
    ]
    headers = ["record", "as of", "made", "new values", "outcome"]
    print_table(headers, rows, numeric=["record", "new values"])
    print(f"Digest: {records[-1].digest}")
