"""`anchored panel`."""

import argparse
import sys
from pathlib import Path

from anchored.base.wording import counted
from anchored.cli import options
from anchored.cli.terminal import note, printable
from anchored.panel.describe import describe_tables, what_did_not_join
from anchored.panel.joining.join import as_known
from anchored.panel.known.as_of import on_clock, resolve_as_of
from anchored.panel.layouts.tables.long import long_table
from anchored.panel.model import Panel
from anchored.panel.write import TABLE_SUFFIXES, print_csv, write_table

_MOST_LINES = 200


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_out(parser, "FILE", "write the long layout: .csv, .tsv or .parquet")
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    out: Path | None = arguments.out
    options.check_out(arguments, out, TABLE_SUFFIXES)
    panel = options.panel_from(arguments)
    report = "\n".join(map(printable, _report(panel)))
    if out is not None:
        write_table(long_table(panel), out, bool(panel.zoned), overwrite=arguments.overwrite)
        note(f"{report}\nWrote {out}.")
    elif sys.stdout.isatty():
        print(report)
    else:
        note(report)
        print_csv(long_table(panel), bool(panel.zoned))


def _report(panel: Panel) -> list[str]:
    today = as_known(panel, on_clock(resolve_as_of("now", panel.zoned)))
    joins = list(today.joins[:_MOST_LINES])
    if more := len(today.joins) - len(joins):
        joins.append(f"There are {more:,} more.")
    lines = describe_tables(panel)
    for title, told in (("Joined:", joins), ("Not joined:", what_did_not_join(today, _MOST_LINES))):
        lines += [title, *(f"  {each}" for each in told)] if told else []
    subjects = counted(len(panel.keys.subject.compact().texts), "ticker")
    return [*lines, f"In all, {counted(len(panel), 'value')} for {subjects}."]
