"""What the commands of research share: leads and facts in, and paragraphs and tables out."""

import argparse
import shutil
import textwrap
from collections.abc import Iterable

from anchored.cli import options
from anchored.cli.terminal import print_table, printable
from anchored.panel.model import Panel
from anchored.research.history.facts import Facts, read_facts
from anchored.sheets.report_table import ReportTable


def days(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


def panel_and_facts(arguments: argparse.Namespace) -> tuple[Panel, Facts | None]:
    panel, reading = options.panel_from(arguments), options.read_options(arguments)
    return panel, arguments.facts and read_facts(arguments.facts, panel, reading)


def print_report(paragraphs: Iterable[str], tables: Iterable[ReportTable]) -> None:
    for paragraph in paragraphs:
        print_paragraph(paragraph)
    for table in tables:
        print_report_table(table)


def print_report_table(table: ReportTable) -> None:
    rows = [list(map(str, row)) for row in table.rows]
    print_table(table.headers, rows, title=table.title, numeric=table.numeric)
    print_paragraph(table.note)


def print_paragraph(text: str) -> None:
    """The text, if any, and a blank line."""
    width = min(shutil.get_terminal_size().columns, 100)
    print(*textwrap.wrap(printable(text), width), "", sep="\n")
