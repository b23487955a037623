"""`anchored market`."""

import argparse

from anchored.cli import options
from anchored.cli.reports import print_report
from anchored.cli.terminal import note
from anchored.research.market.report import describe_scope, report_tables, summary
from anchored.research.market.run import DEFAULT_TRIM, market_test


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_path(parser, "--facts", "ticker, date and price", required=True)
    options.add_path(parser, "--returns", "each announcement's ticker, period and return")
    purpose = "each trading day's ticker, date and return; adds the drift test"
    options.add_path(parser, "--daily", purpose)
    parser.add_argument(
        "--price-limit",
        metavar="SHARE",
        type=float,
        help="extend the announcement window past closes at this daily limit, such as 0.07",
    )
    purpose = "test this set's anchored level (default: test your model itself)"
    options.add_repeated(parser, "--params", "SET", purpose)
    parser.add_argument("--on", metavar="METRIC", help="the metric to test (default: eps)")
    purpose = "a column of the facts to group by; repeat for more (default: market_cap)"
    options.add_repeated(parser, "--by", "FACT", purpose)
    parser.add_argument(
        "--trim",
        metavar="SHARE",
        type=float,
        default=DEFAULT_TRIM,
        help=f"the share cut from each tail in each quarter (default: {DEFAULT_TRIM})",
    )
    purpose = "read each estimate this long before its actual (default: 0)"
    parser.add_argument("--lead-days", metavar="DAYS", type=int, default=0, help=purpose)
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    options.add_out(parser, "REPORT.xlsx", "write a workbook")
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    side_tables = arguments.facts, arguments.returns, arguments.daily
    options.check_out(arguments, arguments.out, (".xlsx",), *side_tables)
    test = market_test(
        options.panel_from(arguments),
        arguments.facts,
        arguments.returns,
        arguments.params,
        daily=arguments.daily,
        price_limit=arguments.price_limit,
        on=arguments.on,
        by=arguments.by,
        trim=arguments.trim,
        lead_days=arguments.lead_days,
        **vars(options.read_options(arguments)),
    )
    if arguments.out:
        test.save(arguments.out, overwrite=arguments.overwrite)
    if arguments.json:
        print(test.to_json())
    else:
        tables = () if arguments.out else report_tables(test).values()
        print_report([*summary(test), describe_scope(test)], tables)
    if arguments.out:
        note(f"Wrote {arguments.out}.")
