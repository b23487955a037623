"""The options that several commands share."""

import argparse
from itertools import chain
from pathlib import Path
from typing import Any

from anchored.base.errors import AnchoredError, quoted
from anchored.panel.choices.desk import input_files
from anchored.panel.choices.options import CHOICES, ReadOptions
from anchored.panel.model import Panel
from anchored.panel.read import read_sources
from anchored.panel.settings.files import settings_for
from anchored.panel.settings.named_cells import Settings
from anchored.rule.fields import choose_fields
from anchored.rule.sets.catalog import choose_sets
from anchored.saving.guard import check_target

# Whatever else a file leaves unsaid goes in a desk file.
_READING = {
    "layout": ("NAME|FILE", "a vendor's layout, or your own (default: found from the headers)"),
    "sheet": ("NAME", "the sheet to read in a workbook"),
    "subject": ("TICKER", "the ticker of a file that names none"),
    "metric": ("NAME", "the metric of a file that has no metric column"),
    "source": (None, "whose numbers a file holds, where it does not say"),
    "date_order": (None, "how to read a date such as 03/04/2025"),
    "decimal": (None, "the decimal mark of 1,234"),
    "encoding": ("NAME", "the encoding of a text file, such as cp932"),
}


def add_path(
    parser: argparse._ActionsContainer, name: str, purpose: str, metavar: str = "FILE", **more: Any
) -> None:
    parser.add_argument(name, metavar=metavar, type=Path, help=purpose, **more)


def add_repeated(parser: argparse._ActionsContainer, flag: str, metavar: str, purpose: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", help=purpose)


def add_panel(parser: argparse.ArgumentParser) -> None:
    purpose = "your models and consensus: files, folders, a desk file or a ledger"
    add_path(parser, "panel", purpose, nargs="+")
    add_path(parser, "--model", "forecasts to use in place of your files' model")
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading your files")
    purpose = "the header of a column, such as subject=RIC; repeat for more"
    add_repeated(group, "--column", "NAME=HEADER", purpose)
    add_repeated(group, "--ignore", "HEADER", "a column that does not matter; repeat for more")
    for name, (metavar, purpose) in _READING.items():
        flag = "--" + name.replace("_", "-")
        group.add_argument(flag, metavar=metavar, choices=CHOICES.get(name), help=purpose)


def add_as_of(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--as-of",
        metavar="WHEN",
        help="read what was known strictly before this: a date, a date and time, today or now "
        "(default: the workbook's, else now)",
    )


def add_params(parser: argparse.ArgumentParser) -> None:
    purpose = "a set's version or file; repeat for more (default: the shipped v2 sets)"
    add_repeated(parser, "--params", "SET", purpose)


def add_fields(parser: argparse.ArgumentParser) -> None:
    purpose = "the fields to publish; default,posterior adds the range and the chance of a beat"
    parser.add_argument("--fields", metavar="A,B", help=purpose)


def add_out(parser: argparse.ArgumentParser, metavar: str, purpose: str, **more: Any) -> None:
    add_path(parser, "--out", purpose, metavar, **more)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    purpose = "replace the file even if Anchored did not write it, or it has been edited since"
    parser.add_argument("--overwrite", action="store_true", help=purpose)


def add_exact(parser: argparse.ArgumentParser) -> None:
    purpose = "do not round ratios in a file without levels; their digits can give away consensus"
    parser.add_argument("--exact", action="store_true", help=purpose)


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    columns = {}
    for pair in arguments.column or ():
        name, _, header = pair.partition("=")
        if not header:
            raise AnchoredError(
                f"--column takes NAME=HEADER, as in subject=RIC, not {quoted(pair)}."
            )
        columns[name.strip().lower()] = header
    given = {name: getattr(arguments, name) for name in _READING}
    return ReadOptions(columns=columns, ignore=arguments.ignore or (), **given)


def given_settings(arguments: argparse.Namespace) -> Settings:
    """Checked at once, so that a slip is reported before a long file is read."""
    params, fields = arguments.params, arguments.fields
    return Settings(
        arguments.as_of,
        None if params is None else choose_sets(params),
        None if fields is None else choose_fields(fields),
    )


def settings_from(arguments: argparse.Namespace) -> Settings:
    """The options, and the panel's own settings for those that are left out."""
    return settings_for(arguments.panel, given_settings(arguments))


def check_out(
    arguments: argparse.Namespace,
    target: Path | None,
    suffixes: tuple[str, ...] | None,
    *other_inputs: Path | None,
) -> None:
    """Refuse, before anything is read, a target that cannot or must not be written."""
    if target is not None:
        names = filter(None, [*arguments.panel, arguments.model])
        inputs = [*chain(*map(input_files, names)), *filter(None, other_inputs)]
        check_target(target, inputs, suffixes=suffixes, overwrite=arguments.overwrite)


def panel_from(arguments: argparse.Namespace) -> Panel:
    return read_sources(arguments.panel, read_options(arguments), arguments.model)
