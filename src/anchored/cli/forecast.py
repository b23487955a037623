"""`anchored forecast`."""

import argparse

from anchored.base.errors import AnchoredError, listed
from anchored.base.wording import counted, option
from anchored.cli import options
from anchored.cli.reports import panel_and_facts, print_report
from anchored.cli.terminal import note
from anchored.panel.write import TABLE_SUFFIXES
from anchored.research.forecast.compare import report
from anchored.research.forecast.compare.grid import FURTHER_CHOICES
from anchored.research.forecast.compare.run import compare_forecasts
from anchored.research.forecast.method import (
    FIRST_REPORTED,
    ROLLING,
    TARGETS,
    TRAINING_YEARS,
    WINDOW_KINDS,
)
from anchored.research.forecast.run import METHODS, card_path, forecast


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument(
        "--method",
        choices=METHODS,
        help="; ".join(f"{name} {method.help}" for name, method in METHODS.items()),
    )
    task.add_argument(
        "--compare", action="store_true", help="score many kinds of model against consensus"
    )
    parser.add_argument(
        "--from", dest="start", metavar="DATE", required=True, help="the first day to forecast on"
    )
    purpose = "a CSV, TSV or Parquet file of forecasts, or with --compare a workbook"
    options.add_out(parser, "FILE", purpose)
    purpose = "a table of ticker, date and any columns of numbers to learn from"
    options.add_path(parser, "--facts", purpose)
    parser.add_argument("--seed", type=int, default=0, help="for the trees (default: 0)")
    options.add_overwrite(parser)

    training = parser.add_argument_group("for the methods learned and direct")
    training.add_argument(
        "--window",
        choices=WINDOW_KINDS,
        help=f"train on the last {TRAINING_YEARS} years, or on all (default: {ROLLING})",
    )
    training.add_argument(
        "--target", choices=TARGETS, help=f"the actual to forecast (default: {FIRST_REPORTED})"
    )

    comparing = parser.add_argument_group("for --compare")
    comparing.add_argument(
        "--on", metavar="METRIC", help="the metric (default: the one with the most consensus)"
    )
    comparing.add_argument(
        "--vary",
        metavar="CHOICES",
        type=lambda text: text.split(","),
        action="extend",
        help=f"also vary any of {','.join(FURTHER_CHOICES)}",
    )


def run(arguments: argparse.Namespace) -> None:
    task, foreign = "--method", ("on", "vary")
    if arguments.compare:
        task, foreign = "--compare", ("window", "target")
    for name in foreign:
        if getattr(arguments, name):
            raise AnchoredError(f"{option(name)} does not go with {task}. Leave it out.")
    (_compare if arguments.compare else _forecast)(arguments)


def _forecast(arguments: argparse.Namespace) -> None:
    out = arguments.out
    if out is None:
        raise AnchoredError("Name a file for the forecasts, as in --out forecasts.csv.")
    options.check_out(arguments, out, TABLE_SUFFIXES, arguments.facts)
    options.check_out(arguments, card_path(out), None, arguments.facts)
    panel, facts = panel_and_facts(arguments)
    made = forecast(
        panel,
        arguments.method,
        arguments.start,
        facts=facts,
        seed=arguments.seed,
        window=arguments.window or ROLLING,
        target=arguments.target or FIRST_REPORTED,
    )
    made.save(out, overwrite=arguments.overwrite)

    for text in made.notes:
        note(text)
    note(
        f"Wrote {counted(len(made), 'forecast')} to {out}, and the model card to {card_path(out)}."
    )
    if lacking := made.metrics_without_a_set:
        of_metrics = f" of {listed(lacking, 3)}" if all(lacking) else " that name no metric"
        note(
            f"No default set is for {made.kind} forecasts{of_metrics}, so publish "
            f"refuses them. Give --model {out} to backtest to score them as they stand, and to "
            "fit to make a set that publishes them."
        )
    else:
        note(f"To use them, give --model {out} to publish, backtest or fit.")


def _compare(arguments: argparse.Namespace) -> None:
    out = arguments.out
    options.check_out(arguments, out, (".xlsx",), arguments.facts)
    panel, facts = panel_and_facts(arguments)
    result = compare_forecasts(
        panel,
        arguments.start,
        facts=facts,
        on=arguments.on,
        vary=arguments.vary or (),
        seed=arguments.seed,
    )
    tables = [report.grid_table(result), report.choices_table(result)]
    print_report([result.summary, report.describe_scope(result)], tables)
    if out:
        result.save(out, overwrite=arguments.overwrite)
        note(f"Wrote {out}.")
