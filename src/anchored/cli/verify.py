"""`anchored verify`"""

import argparse

from anchored.cli import options
from anchored.ledger.verify import verify_ledger
from anchored.panel.choices.desk import is_ledger
from anchored.reports.audit.verify import verify_audit

DIFFERENCE_FOUND = 1


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser, "audit", "an audit or a ledger")
    parser.add_argument("--digest", metavar="HEX", help="the digest that export or record printed")


def run(arguments: argparse.Namespace) -> int:
    if arguments.audit.is_file() and is_ledger(arguments.audit):
        checked = verify_ledger(arguments.audit, arguments.digest)
        print(*checked.lines, sep="\n")
        return 0 if checked.passed else DIFFERENCE_FOUND
    found = verify_audit(arguments.audit, arguments.digest)
    print(*found.lines(), sep="\n")
    return 0 if found else DIFFERENCE_FOUND
