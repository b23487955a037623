"""`anchored preview`."""

import argparse
import math
from collections.abc import Iterator
from pathlib import Path

from anchored.cli import options
from anchored.cli.terminal import note, print_table, printable
from anchored.reports.preview import sentences
from anchored.reports.preview.coming import ComingReport, Preview, check_days, preview_with
from anchored.reports.preview.figures import NOT_MEANINGFUL, WIDEST_GAP
from anchored.reports.preview.workbook import write_preview
from anchored.reports.words import as_of_title, period_title
from anchored.sheets.pages import SUFFIXES

_NAMES = ("due", "ticker", "period", "metric")
_NUMBERS = ("Street", "model", "gap", "times", "anchored", "beat")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_as_of(parser)
    options.add_params(parser)
    parser.add_argument(
        "--days",
        metavar="N",
        type=int,
        help="only the reports that are due within N days (default: each company's next report)",
    )
    options.add_out(parser, "WEEK.xlsx", "write the list, and a page for each company")
    options.add_overwrite(parser)
    parser.set_defaults(fields=())


def run(arguments: argparse.Namespace) -> None:
    out: Path | None = arguments.out
    check_days(arguments.days)
    settings = options.settings_from(arguments)
    options.check_out(arguments, out, SUFFIXES)
    preview = preview_with(options.panel_from(arguments), settings, arguments.days)
    if out is None:
        print_preview(preview)
    else:
        write_preview(preview, out, overwrite=arguments.overwrite)
    note(preview.summary if out is None else f"Wrote {out}: {preview.summary}")


def print_preview(preview: Preview) -> None:
    if not preview.reports:
        return
    title = f"Coming reports, as of {as_of_title(preview.publication.as_of)}"
    periods = {report.period for report in preview.reports}
    if len(periods) == 1:
        title += f": {printable(period_title(*periods))}"
    is_needed = {"due": any(each.day for each in preview.reports), "period": len(periods) > 1}
    headers = [name for name in _NAMES + _NUMBERS if is_needed.get(name, True)]
    year = preview.publication.as_of.year
    # With a column of periods, 80 columns have no room for the weekday.
    day_format = "%d %b" if is_needed["period"] else "%a %d %b"
    rows = (row for each in preview.reports for row in _rows(each, year, day_format))
    texts = ([row[name] for name in headers] for row in rows)
    print_table(headers, texts, title=title, numeric=_NUMBERS)
    print("\ntimes: the gap, as a multiple of the company's usual surprise.")
    metrics = preview.listed_metrics
    if any(not each.has_record and not math.isnan(each.times_usual) for each in metrics):
        print("* With little or no history, a wide default stands in for the usual surprise.")
    for each in metrics:
        if each.needs_explaining:
            print(printable(f"{each.row.subject} {sentences.refusal(each.row)}"))


def _rows(report: ComingReport, year: int, day_format: str) -> Iterator[dict[str, str]]:
    due = format(report.day, day_format) if report.day else "no date"
    if report.day and report.day.year != year:
        due += f" {report.day.year}"
    for metric in report.listed_metrics:
        row, gap, times = metric.row, metric.row.consensus_gap, metric.times_usual
        yield {
            "due": due,
            "ticker": row.subject,
            "period": period_title(row.period, short=True),
            "metric": row.title,
            "Street": row.level_text(row.consensus),
            "model": row.level_text(row.model),
            "gap": NOT_MEANINGFUL if abs(gap) >= WIDEST_GAP else _shown(gap, "+.1%"),
            "times": _shown(times, "+.1f", " " if metric.has_record else "*"),
            "anchored": row.level_text(row.anchored_level) or "refused" * metric.needs_explaining,
            "beat": _shown(row.beat_probability, ".0%"),
        }


def _shown(number: float, form: str, mark: str = "") -> str:
    return "" if math.isnan(number) else format(number, form) + mark
