"""`anchored backtest`."""

import argparse
from pathlib import Path

from anchored.cli.options import (
    add_overwrite,
    add_panel,
    add_params,
    panel_files,
    panel_from,
    read_options,
)
from anchored.cli.reports import days, print_paragraph, print_report_table
from anchored.cli.terminal import note
from anchored.panel.settings.cells import Settings
from anchored.panel.settings.files import settings_for
from anchored.panel.write import TABLE_SUFFIXES
from anchored.research.backtest import Backtest, backtest
from anchored.research.history.facts import read_facts
from anchored.research.scoring.backtest_tables import describe_scope, report_tables
from anchored.research.scoring.walk_forward import REFIT_MONTHS
from anchored.saving.guard import check_target


def configure(parser: argparse.ArgumentParser) -> None:
    add_panel(parser)
    add_params(parser)
    parser.add_argument("--out", metavar="REPORT.xlsx", type=Path, help="write a scorecard")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    parser.add_argument(
        "--events", metavar="FILE", type=Path, help="write each event, as CSV, TSV or Parquet"
    )
    add_overwrite(parser)

    events = parser.add_argument_group("choosing the events")
    events.add_argument(
        "--walk-forward",
        action="store_true",
        help="refit as time advances; the sets give only their metrics and limits",
    )
    events.add_argument(
        "--refit", choices=REFIT_MONTHS, help="walk forward at this pace (default: quarter)"
    )
    events.add_argument(
        "--lead-days",
        metavar="DAYS",
        type=days,
        action="extend",
        help="read each event this long before its actual; 0,30,90 compares several (default: 0)",
    )
    events.add_argument("--from", dest="start", metavar="DATE", help="the first day to score")
    events.add_argument("--through", metavar="DATE", help="the last day to score")

    prices = parser.add_argument_group("scoring against price")
    prices.add_argument(
        "--facts", metavar="FILE", type=Path, help="a table of ticker, date, price and market_cap"
    )
    prices.add_argument(
        "--min-price", metavar="PRICE", type=float, default=0, help="leave out prices below this"
    )
    prices.add_argument(
        "--priced",
        metavar="METRIC",
        action="append",
        help="a metric that price deflates; repeat for more (default: those per share)",
    )


def run(arguments: argparse.Namespace) -> int:
    inputs = list(filter(None, [*panel_files(arguments), arguments.facts]))
    for target, suffixes in ((arguments.out, (".xlsx",)), (arguments.events, TABLE_SUFFIXES)):
        if target:
            check_target(target, inputs, suffixes=suffixes, overwrite=arguments.overwrite)

    panel = panel_from(arguments)
    result = backtest(
        panel,
        settings_for(arguments.panel, Settings("now", arguments.params, ())).params,
        facts=arguments.facts and read_facts(arguments.facts, panel, read_options(arguments)),
        lead_days=arguments.lead_days or 0,
        walk_forward=arguments.refit or arguments.walk_forward,
        start=arguments.start,
        through=arguments.through,
        min_price=arguments.min_price,
        priced=arguments.priced,
    )
    if arguments.out:
        from anchored.research.scorecard import write_scorecard

        write_scorecard(result, arguments.out, overwrite=arguments.overwrite)
    if arguments.events:
        result.save_events(arguments.events, overwrite=arguments.overwrite)
    if arguments.json:
        print(result.to_json())
    else:
        _print_report(result, briefly=bool(arguments.out))
    for target in filter(None, (arguments.out, arguments.events)):
        note(f"Wrote {target}.")
    return 0


def _print_report(result: Backtest, *, briefly: bool) -> None:
    for paragraph in (*result.summary, describe_scope(result)):
        print_paragraph(paragraph)
    for name, table in report_tables(result).items():
        repeats_the_headline = name in result.by and len(table.rows) == 1
        if name in ("headline", "model_alone") or not (
            briefly or repeats_the_headline or name == "run"
        ):
            print_report_table(table)
