"""anchored addin build | install | uninstall | doctor"""

import argparse
import sys

from anchored.base.errors import AnchoredError
from anchored.cli.options import add_out, add_overwrite, add_path
from anchored.cli.terminal import note
from anchored.excel.setup import build, doctor, install
from anchored.excel.setup.support import support_report
from anchored.saving.guard import check_target, saving

NEEDS_MENDING = 1


def configure(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(metavar="STEP", required=True)
    for name, step, purpose in (
        ("build", _build, "write the add-in for this Python, without installing it"),
        ("install", _install, "put the add-in where Excel loads it at start-up"),
        ("uninstall", _uninstall, "remove the add-in, and keep your coefficient sets"),
        ("doctor", _doctor, "check the installation, in Excel too, and say how to mend it"),
    ):
        steps.add_parser(name, help=purpose, description=purpose).set_defaults(step=step)
    add_out(steps.choices["build"], "FILE", "the .xlam file to write", required=True)
    add_overwrite(steps.choices["build"])
    purpose = "also write the findings to a text file that holds no workbook data, to send to us"
    add_path(steps.choices["doctor"], "--report", purpose)
    add_overwrite(steps.choices["doctor"])


def run(arguments: argparse.Namespace) -> int:
    return arguments.step(arguments) or 0


def _build(arguments: argparse.Namespace) -> None:
    if arguments.out.suffix.lower() != ".xlam":
        raise AnchoredError(f"{arguments.out} was not written: an add-in's name ends in .xlam.")
    python = install.this_python(sys.platform)
    with saving(arguments.out, overwrite=arguments.overwrite) as stream:
        stream.write(build.addin_bytes(python))
    note(f"Wrote {arguments.out}. It starts {python.executable}, so it is for this computer.")


def _install(_: argparse.Namespace) -> None:
    for path in install.install(sys.platform):
        note(f"Wrote {path}")
    note("Restart Excel, and look for the Anchored tab. `anchored addin doctor` checks it.")


def _uninstall(_: argparse.Namespace) -> None:
    removed = install.uninstall(sys.platform)
    note("\n".join(f"Removed {path}" for path in removed) or "The add-in is not installed.")


def _doctor(arguments: argparse.Namespace) -> int:
    if arguments.report:
        check_target(arguments.report, overwrite=arguments.overwrite)
    findings = []
    for finding in doctor.examine(sys.platform):
        print(finding, flush=True)
        findings.append(finding)
    if arguments.report:
        with saving(arguments.report, overwrite=arguments.overwrite) as stream:
            stream.write(support_report(findings).encode())
        note(f"Wrote {arguments.report}")
    return 0 if all(finding.passed for finding in findings) else NEEDS_MENDING
