"""The options that several commands share."""

import argparse
from pathlib import Path

from anchored.base.errors import AnchoredError, quoted
from anchored.panel.choices.desk import input_files
from anchored.panel.choices.options import CHOICES, ReadOptions
from anchored.panel.model import Panel
from anchored.panel.read import read_sources
from anchored.panel.settings.cells import Settings
from anchored.panel.settings.files import settings_for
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


def add_panel(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "panel",
        metavar="FILE",
        nargs="+",
        type=Path,
        help="your models and consensus: files, folders, a desk file or a ledger",
    )
    parser.add_argument(
        "--model", metavar="FILE", type=Path, help="forecasts to use in place of your files' model"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading your files")
    group.add_argument(
        "--column",
        metavar="NAME=HEADER",
        action="append",
        default=[],
        help="the header of a column, such as subject=RIC; repeat for more",
    )
    group.add_argument(
        "--ignore",
        metavar="HEADER",
        action="append",
        default=[],
        help="a column that does not matter; repeat for more",
    )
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
    parser.add_argument(
        "--params",
        metavar="SET",
        action="append",
        help="a set's version or file; repeat for more (default: the shipped v2 sets)",
    )


def add_fields(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--fields",
        metavar="A,B",
        help="the fields to publish; default,posterior adds the range and the chance of a beat",
    )


def add_out(
    parser: argparse.ArgumentParser, metavar: str, purpose: str, *, required: bool = False
) -> None:
    parser.add_argument("--out", metavar=metavar, type=Path, required=required, help=purpose)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace the file even if Anchored did not write it, or it has been edited since",
    )


def add_exact(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exact",
        action="store_true",
        help="do not round ratios in a file without levels; their digits can give away consensus",
    )


def add_lead_days(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lead-days",
        metavar="DAYS",
        type=int,
        default=0,
        help="read each estimate this long before its actual (default: 0)",
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    columns = {}
    for pair in arguments.column:
        name, _, header = pair.partition("=")
        if not header:
            raise AnchoredError(
                f"--column takes NAME=HEADER, as in subject=RIC, not {quoted(pair)}."
            )
        columns[name.strip().lower()] = header
    given = {name: getattr(arguments, name) for name in _READING}
    return ReadOptions(columns=columns, ignore=arguments.ignore, **given)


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
        inputs = [*panel_files(arguments), *filter(None, other_inputs)]
        check_target(target, inputs, suffixes=suffixes, overwrite=arguments.overwrite)


def panel_from(arguments: argparse.Namespace) -> Panel:
    return read_sources(arguments.panel, read_options(arguments), arguments.model)


def panel_files(arguments: argparse.Namespace) -> list[Path]:
    """Every file that `panel_from` reads."""
    names = [*arguments.panel, *filter(None, [arguments.model])]
    return [path for name in names for path in input_files(name)]
