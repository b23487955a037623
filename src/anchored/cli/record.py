"""`anchored record`."""

import argparse
from pathlib import Path

from anchored.cli import options
from anchored.cli.terminal import printable
from anchored.ledger.record import record_with


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    parser.add_argument(
        "--ledger", metavar="FILE", type=Path, help="made if need be (default: the desk file's)"
    )
    parser.add_argument(
        "--as-of", metavar="WHEN", help="an earlier date or time, which back-dates the record"
    )
    options.add_params(parser)


def run(arguments: argparse.Namespace) -> int:
    recorded = record_with(
        arguments.panel,
        arguments.ledger,
        arguments.as_of,
        arguments.params,
        options.read_options(arguments),
        arguments.model,
    )
    print(*map(printable, str(recorded).splitlines()), sep="\n")
    return 0
