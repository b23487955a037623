"""`anchored export`"""

import argparse

from anchored.cli import options
from anchored.cli.terminal import note
from anchored.publish import publish_with
from anchored.reports.audit.export import write_audit
from anchored.sheets.pages import SUFFIXES


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_panel(parser)
    options.add_as_of(parser)
    options.add_out(parser, "AUDIT.xlsx", "the audit", required=True)
    options.add_params(parser)
    options.add_fields(parser)
    options.add_exact(parser)
    options.add_overwrite(parser)


def run(arguments: argparse.Namespace) -> None:
    options.check_out(arguments, arguments.out, SUFFIXES)
    settings = options.settings_from(arguments)
    publication = publish_with(options.panel_from(arguments), settings)
    audit = write_audit(
        publication, arguments.out, exact=arguments.exact, overwrite=arguments.overwrite
    )
    note(audit.summary.in_full)
    note(f"Wrote {audit.path}. Send its digest by another route, for `anchored verify --digest`:")
    print(audit.digest)
