"""`anchored publish`."""

import argparse
import sys
from pathlib import Path

from anchored.base import progress
from anchored.cli import options
from anchored.cli.publication_table import print_publication
from anchored.cli.terminal import note
from anchored.panel.write import TABLE_SUFFIXES, print_csv, write_table
from anchored.publish import Publication, publish_with


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_as_of(parser)
    options.add_params(parser)
    options.add_fields(parser)
    options.add_exact(parser)
    options.add_out(parser, "FILE", "a .csv, .tsv, .parquet or .xlsx file to write")
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    out: Path | None = arguments.out
    settings = options.settings_from(arguments)
    options.check_out(arguments, out, (*TABLE_SUFFIXES, ".xlsx"))
    publication = publish_with(options.panel_from(arguments), settings).for_sharing(arguments.exact)
    if out is not None:
        _save(publication, out, arguments.overwrite)
    elif sys.stdout.isatty():
        print_publication(publication)
    else:
        print_csv(publication.columns, publication.zoned)
    note(publication.summary.in_full)


def _save(publication: Publication, out: Path, overwrite: bool) -> None:
    progress.report(f"Writing {out}")
    if out.suffix.lower() == ".xlsx":
        from anchored.reports.publication import write_publication

        write_publication(publication, out, overwrite=overwrite)
    else:
        write_table(publication.columns, out, publication.zoned, overwrite=overwrite)
