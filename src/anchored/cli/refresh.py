"""`anchored refresh`"""

import argparse

from anchored.cli import options
from anchored.cli.terminal import note
from anchored.refresh.closed import refresh


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The named cells Anchored_AsOf, Anchored_Params and Anchored_Fields hold the settings, "
        "and the options override them. With no as-of in either place, it is now."
    )
    options.add_path(parser, "book", "a closed .xlsx or .xlsm workbook", "BOOK")
    options.add_as_of(parser)
    purpose = "read this file instead of the workbook's own data; repeat for more"
    options.add_path(parser, "--panel", purpose, action="append", default=[])
    options.add_params(parser)
    options.add_fields(parser)
    options.add_out(parser, "COPY", "write a refreshed copy, and leave BOOK as it is")
    options.add_overwrite(parser)
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    reading = options.read_options(arguments)
    refreshed = refresh(
        arguments.book,
        options.given_settings(arguments),
        arguments.panel,
        reading,
        arguments.out,
        overwrite=arguments.overwrite,
    )
    note(str(refreshed))
