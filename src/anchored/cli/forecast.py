"""`anchored forecast`."""

import argparse
from pathlib import Path

from anchored.base.errors import AnchoredError, listed
from anchored.base.wording import counted, option
from anchored.cli.options import (
    add_out,
    add_overwrite,
    add_panel,
    check_out,
    panel_from,
    read_options,
)
from anchored.cli.reports import print_paragraph, print_report_table
from anchored.cli.terminal import note
from anchored.panel.model import Panel
from anchored.panel.write import TABLE_SUFFIXES
from anchored.research.forecast.compare import report
from anchored.research.forecast.compare.grid import FURTHER_CHOICES
from anchored.research.forecast.compare.run import compare_forecasts
from anchored.research.forecast.method import (
    FIRST_REPORTED,
    ROLLING,
    TARGETS,
    TRAINING_YEARS,
    WINDOWS,
)
from anchored.research.forecast.run import METHODS, card_path, forecast
from anchored.research.history.facts import Facts, read_facts


def configure(parser: argparse.ArgumentParser) -> None:
    add_panel(parser)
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
    add_out(parser, "FILE", "a CSV, TSV or Parquet file of forecasts, or with --compare a workbook")
    parser.add_argument(
        "--facts",
        metavar="FILE",
        type=Path,
        help="a table of ticker, date and any columns of numbers to learn from",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the trees (default: 0)")
    add_overwrite(parser)

    training = parser.add_argument_group("for the methods learned and direct")
    training.add_argument(
        "--window",
        choices=WINDOWS,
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


def run(arguments: argparse.Namespace) -> int:
    task, foreign = "--method", ("on", "vary")
    if arguments.compare:
        task, foreign = "--compare", ("window", "target")
    for name in foreign:
        if getattr(arguments, name):
            raise AnchoredError(f"{option(name)} does not go with {task}. Leave it out.")
    return _compare(arguments) if arguments.compare else _forecast(arguments)


def _forecast(arguments: argparse.Namespace) -> int:
    out = arguments.out
    if out is None:
        raise AnchoredError("Name a file for the forecasts, as in --out forecasts.csv.")
    check_out(arguments, out, TABLE_SUFFIXES, arguments.facts)
    check_out(arguments, card_path(out), None, arguments.facts)
    panel, facts = _read(arguments)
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
    return 0


def _compare(arguments: argparse.Namespace) -> int:
    out = arguments.out
    check_out(arguments, out, (".xlsx",), arguments.facts)
    panel, facts = _read(arguments)
    result = compare_forecasts(
        panel,
        arguments.start,
        facts=facts,
        on=arguments.on,
        vary=arguments.vary or (),
        seed=arguments.seed,
    )
    print_paragraph(result.summary)
    print_paragraph(report.describe_scope(result))
    print_report_table(report.grid_table(result))
    print_report_table(report.choices_table(result))
    if out:
        report.write_comparison(result, out, overwrite=arguments.overwrite)
        note(f"Wrote {out}.")
    return 0


def _read(arguments: argparse.Namespace) -> tuple[Panel, Facts | None]:
    panel = panel_from(arguments)
    return panel, arguments.facts and read_facts(arguments.facts, panel, read_options(arguments))
