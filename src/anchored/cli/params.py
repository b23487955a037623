"""`anchored params`."""

import argparse
from pathlib import Path

import tomli_w

from anchored.base.errors import ParameterError
from anchored.cli.terminal import note, print_table
from anchored.rule.sets import catalog
from anchored.rule.sets.plausible import check_fractions


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="list the shipped sets, your own and the team's")
    show = actions.add_parser("show", help="print a set as TOML, with its hash")
    show.add_argument("set", metavar="SET", help="a version or a file")
    add = actions.add_parser("add", help="keep a copy of a file, so that its version finds it")
    add.add_argument("file", metavar="FILE", type=Path)


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "list":
        _list()
    elif arguments.action == "show":
        shown = catalog.load_parameters(arguments.set)
        print(f"# SHA-256 {shown.sha256}\n{tomli_w.dumps(shown.to_document())}", end="")
    else:
        added = catalog.add_to_user_folder(arguments.file)
        note(f"{added.version} can now be named by its version. SHA-256 {added.sha256}")


def _list() -> None:
    rows, scopes, faults = [], [], []
    for entry in (known := catalog.entries()):
        try:
            found = catalog.check_version_unchanged(entry.load(), str(entry.path), known)
            check_fractions(found, str(entry.path))
        except ParameterError as error:
            faults.append(str(error))
            continue
        metrics = ", ".join(found.metrics or ["all"])
        rows.append(
            [found.version, metrics, str(found.fitted_through), entry.place, found.sha256[:12]]
        )
        is_default = found.version in catalog.DEFAULT_VERSIONS
        if found.scope.stated():
            scopes.append([found.version, str(found.scope), "yes" * is_default])
    print_table(["version", "metrics", "fitted through", "from", "SHA-256"], rows)
    print()
    print_table(["version", "covers only", "default"], scopes)
    for fault in dict.fromkeys(faults):
        note(fault)
