"""The `anchored` command. Only the module of the command that runs is imported."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from anchored import __version__
from anchored.base.errors import AnchoredError
from anchored.base.files import cause_of
from anchored.base.wording import naming_flags

BAD_INPUT = 2
INTERRUPTED = 130

# Each is a module here, with `configure(parser)` and `run(arguments)`, which may give a status.
COMMANDS = {
    "demo": "write a synthetic desk, with its preview, workbook and audit",
    "panel": "show how your files are read, and write them as one table",
    "publish": "publish anchored estimates from your models and consensus",
    "preview": "list the coming reports, or write a page on each company",
    "record": "add today's values to a ledger, and publish from all that it knows",
    "review": "score what a ledger published against what was reported",
    "ledger": "list a ledger's records, show what one published, or withdraw one",
    "params": "list, show or add coefficient sets",
    "refresh": "fill the Publication sheet of a closed workbook",
    "export": "write an audited workbook that needs no add-in",
    "verify": "check that an audited workbook or a ledger has not been edited",
    "portable": "write a workbook with the functions as LAMBDA names",
    "addin": "build, install, uninstall or check the Excel add-in",
    "fit": "fit a new coefficient set on your own history",
    "backtest": "score coefficient sets against consensus",
    "forecast": "write model forecasts, or compare ways to make them",
    "market": "test how much of the gap the market has priced in",
}


def run_and_exit() -> NoReturn:
    """The process's entry point."""
    gc.set_threshold(200_000)  # Garbage collection took a fifth of a short run, so it runs rarely.
    # glibc returns each freed block to the system until it has seen a large one freed.
    bytes(30 << 20)
    # No matrix here is wide enough for BLAS' threads, which spin on the cores that we use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = main()
    gc.freeze()  # Python would otherwise walk every imported module once more as it exits.
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="anchored", description="Analyst consensus, moved by a fixed and versioned rule."
    )
    parser.add_argument("--version", action="version", version=f"anchored {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if words[:1] == [name]:
            module = import_module(f"anchored.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return _run(parser.parse_args(words or ["--help"]))


def _run(arguments: argparse.Namespace) -> int:
    from anchored.cli.terminal import showing_progress

    try:
        with showing_progress(), naming_flags():
            status: int = arguments.run(arguments) or 0
            sys.stdout.flush()
            return status
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except AnchoredError as error:
        print(f"anchored: {error}", file=sys.stderr)
    except OSError as error:
        print(f"anchored: {error.filename or 'stopped'}: {cause_of(error)}.", file=sys.stderr)
    except MemoryError:
        print("anchored: there is not enough memory for this input.", file=sys.stderr)
    except KeyboardInterrupt:
        return INTERRUPTED
    return BAD_INPUT
