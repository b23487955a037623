"""`anchored portable`"""

import argparse

from anchored.cli import options
from anchored.cli.terminal import note
from anchored.reports.portable import write_portable


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_out(parser, "FILE.xlsx", "the workbook", required=True)
    options.add_params(parser)
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    sets = write_portable(arguments.out, arguments.params, overwrite=arguments.overwrite)
    note(f"Wrote {arguments.out}, with the sets {', '.join(each.version for each in sets)}.")
