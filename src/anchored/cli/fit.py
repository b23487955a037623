"""`anchored fit`."""

import argparse
import math

from anchored.base.errors import listed
from anchored.base.wording import counted
from anchored.cli import options
from anchored.cli.reports import days, print_paragraph, print_report, print_report_table
from anchored.cli.terminal import note
from anchored.research.fitting.coefficients import Fit
from anchored.research.fitting.provenance import NOT_VALIDATED
from anchored.research.fitting.scoping import FITTED_HORIZONS
from anchored.research.new_set import NewSet, check_new_file, check_new_version, fit_set, fit_sets
from anchored.research.scoring.score_tables import headline_table
from anchored.rule.sets.scope import PERIODS
from anchored.sheets.report_table import NUMBER, SHARE, Figure, ReportTable, Row


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    parser.add_argument(
        "--through", metavar="DATE", required=True, help="the last day of announcements to fit on"
    )
    parser.add_argument("--version", metavar="NAME", required=True, help="a name never used before")
    purpose = "a new .toml file, or a folder to get one set for each metric"
    options.add_out(parser, "FILE", purpose, required=True)
    parser.add_argument(
        "--like",
        metavar="SET",
        help="the set whose metrics and limits to take, and from which a small sample starts "
        "(default: the default set for your data)",
    )
    purpose = "a metric to fit, in place of those of --like; repeat for more"
    options.add_repeated(parser, "--covers", "METRIC", purpose)
    scope = parser.add_argument_group("the scope (default: that of most of your events)")
    scope.add_argument("--period", choices=PERIODS, help="the length of period")
    scope.add_argument("--horizon", choices=FITTED_HORIZONS, help="the next report, or later ones")
    scope.add_argument("--model-kind", metavar="KIND", help="such as own, seasonal or learned")
    scope.add_argument(
        "--lead-days",
        metavar="DAYS",
        type=days,
        action="extend",
        help="read each event this long before its actual; 0,30 pools several (default: 0, or "
        "several for --horizon later)",
    )


def run(arguments: argparse.Namespace) -> None:
    names = ("through", "version", "like", "covers", "lead_days", "period", "horizon", "model_kind")
    given = {name: getattr(arguments, name) for name in names}
    if arguments.out.is_dir() or not arguments.out.suffix:
        many = fit_sets(options.panel_from(arguments), **given)
        written = many.save(arguments.out)
        for each in many.by_metric.values():
            _print(each)
        for metric, why in many.skipped.items():
            note(f"No set for {metric}. {why}")
    else:
        check_new_version(arguments.version)
        check_new_file(arguments.out)
        new, written = fit_set(options.panel_from(arguments), **given), [arguments.out]
        new.save(arguments.out)
        _print(new)
        if new.other_metrics:
            note(
                f"The set does not cover {listed(new.other_metrics)}. To fit each metric, give "
                "--out a folder."
            )
    params = " ".join(f"--params {each}" for each in written)
    note(f"Wrote {counted(len(written), 'set')}. Backtest or publish with {params}")


def _print(new: NewSet) -> None:
    fit, parameters = new.fit, new.parameters
    covered = listed(parameters.metrics) if parameters.metrics else "every metric"
    opening = (
        f"{parameters.version} covers {covered} ({parameters.scope}) after "
        f"{parameters.fitted_through}. It was fitted on {counted(fit.events, 'event')} from "
        f"{counted(fit.firms, 'firm')}."
    )
    print_paragraph(" ".join([opening, *new.notes]))
    print_report_table(_coefficients(fit))
    if (validation := new.validation) is None:
        print_paragraph(NOT_VALIDATED)
        return
    title = (
        f"Validation: fitted on {validation.trained_on:,} events through "
        f"{validation.trained_through}, scored on the later ones"
    )
    headline = headline_table(validation.score, validation.all_events)
    print_report_table(headline._replace(title=title))
    print_report(validation.summary, [])


def _coefficients(fit: Fit) -> ReportTable:
    columns = {
        "Value": (fit.coefficients._asdict(), NUMBER),
        "Standard error": (fit.standard_errors, NUMBER),
    }
    if fit.evidence_weights:
        columns["Weight of your evidence"] = (fit.evidence_weights, SHARE)
    rows: list[Row] = [
        [name, *(Figure(each.get(name, math.nan), style) for each, style in columns.values())]
        for name in fit.coefficients._fields
    ]
    return ReportTable("Coefficients", ["Term", *columns], rows, fit.why_dropped)
