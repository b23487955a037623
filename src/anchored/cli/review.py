"""`anchored review`."""

import argparse
from pathlib import Path

from anchored.cli import options
from anchored.cli.reports import print_paragraph, print_report, print_report_table
from anchored.cli.terminal import note
from anchored.reports.review import tables
from anchored.reports.review.result import Review
from anchored.reports.review.run import review
from anchored.sheets.pages import SUFFIXES

_MOST_COMPANIES = 60


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_path(parser, "ledger", "or a desk file that names it", "LEDGER")
    options.add_path(parser, "panel", "actuals that the ledger lacks", nargs="*")
    options.add_out(parser, "REPORT.xlsx", "write a workbook")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options.add_overwrite(parser)
    options.add_reading(parser)
    parser.set_defaults(model=None)


def run(arguments: argparse.Namespace) -> None:
    out: Path | None = arguments.out
    options.check_out(arguments, out, SUFFIXES, arguments.ledger)
    found = review(arguments.ledger, arguments.panel, **vars(options.read_options(arguments)))
    if out is not None:
        found.save(out, overwrite=arguments.overwrite)
    if arguments.json:
        print(found.to_json())
    else:
        _print(found, briefly=out is not None)
    if out is not None:
        note(f"Wrote {out}.")


def _print(review: Review, *, briefly: bool) -> None:
    scope = [tables.describe_scope(review)] if review.events else []
    overall = [tables.overall_table(review)] if review.events else []
    print_report([*scope, *review.summary, *review.notes], overall)
    if briefly or not review.events:
        return
    print_report_table(tables.metric_table(review))
    if len(review.by_company) <= _MOST_COMPANIES:
        print_report_table(tables.company_table(review))
    else:
        print_paragraph("With --out, the workbook has each company and each event.")
