"""`anchored demo`."""

import argparse
import logging
import sys

from anchored.base import progress
from anchored.cli import options
from anchored.cli.preview import print_preview
from anchored.cli.terminal import note
from anchored.reports.demo import FILES, NEXT_COMMANDS, write_demo


def configure(parser: argparse.ArgumentParser) -> None:
    purpose = "where to write the files (default: anchored-demo)"
    options.add_path(parser, "folder", purpose, "DIR", nargs="?", default="anchored-demo")


def run(arguments: argparse.Namespace) -> None:
    # Its many small steps would bury the result.
    progress.LOGGER.setLevel(logging.WARNING)
    note(f"Writing a synthetic desk to {arguments.folder}\n")
    preview, kept = write_demo(arguments.folder)
    print_preview(preview)
    sys.stdout.flush()
    note(f"\nEvery company and every figure is invented. In {arguments.folder}:")
    for name, purpose in FILES.items():
        note(f"  {name:<16} {purpose}{' (kept as it was)' if name in kept else ''}")
    note("\nNext, in that folder:")
    for command in NEXT_COMMANDS:
        note(f"  anchored {command}")
