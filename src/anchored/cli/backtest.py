"""`anchored backtest`."""

import argparse

from anchored.cli import options
from anchored.cli.reports import days, panel_and_facts, print_report
from anchored.cli.terminal import note
from anchored.panel.settings.files import sets_for
from anchored.panel.write import TABLE_SUFFIXES
from anchored.research.backtest import Backtest, backtest
from anchored.research.scoring.backtest_tables import describe_scope, report_tables
from anchored.research.scoring.walk_forward import REFIT_MONTHS


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_params(parser)
    options.add_out(parser, "REPORT.xlsx", "write a scorecard")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    options.add_path(parser, "--events", "write each event, as CSV, TSV or Parquet")
    options.add_overwrite(parser)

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
    options.add_path(prices, "--facts", "a table of ticker, date, price and market_cap")
    prices.add_argument(
        "--min-price", metavar="PRICE", type=float, default=0, help="leave out prices below this"
    )
    purpose = "a metric that price deflates; repeat for more (default: those per share)"
    options.add_repeated(prices, "--priced", "METRIC", purpose)


def run(arguments: argparse.Namespace) -> None:
    options.check_out(arguments, arguments.out, (".xlsx",), arguments.facts)
    options.check_out(arguments, arguments.events, TABLE_SUFFIXES, arguments.facts)
    panel, facts = panel_and_facts(arguments)
    result = backtest(
        panel,
        sets_for(arguments.panel, arguments.params),
        facts=facts,
        lead_days=arguments.lead_days or 0,
        walk_forward=arguments.refit or arguments.walk_forward,
        start=arguments.start,
        through=arguments.through,
        min_price=arguments.min_price,
        priced=arguments.priced,
    )
    if arguments.out:
        result.save(arguments.out, overwrite=arguments.overwrite)
    if arguments.events:
        result.save_events(arguments.events, overwrite=arguments.overwrite)
    if arguments.json:
        print(result.to_json())
    else:
        _print_report(result, briefly=bool(arguments.out))
    for target in filter(None, (arguments.out, arguments.events)):
        note(f"Wrote {target}.")


def _print_report(result: Backtest, *, briefly: bool) -> None:
    tables = report_tables(result)
    if briefly:
        shown = [name for name in tables if name in ("headline", "model_alone")]
    else:
        # A breakdown into one group would only repeat the headline.
        left_out = ["run", *(way for way, groups in result.by.items() if len(groups) == 1)]
        shown = [name for name in tables if name not in left_out]
    print_report([*result.summary, describe_scope(result)], [tables[name] for name in shown])
