"""`anchored record`."""

import argparse

from anchored.cli import options
from anchored.cli.terminal import printable
from anchored.ledger.record import record


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_path(parser, "--ledger", "made if need be (default: the desk file's)")
    parser.add_argument(
        "--as-of", metavar="WHEN", help="an earlier date or time, which back-dates the record"
    )
    options.add_params(parser)


def run(arguments: argparse.Namespace) -> None:
    given = arguments.panel, arguments.ledger, arguments.as_of, arguments.params
    recorded = record(*given, model=arguments.model, **vars(options.read_options(arguments)))
    print(*map(printable, str(recorded).splitlines()), sep="\n")
