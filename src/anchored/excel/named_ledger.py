"""The ledger or desk file that a workbook names, in a formula or in its settings.

A desk file can arrive with a stranger's workbook, so what it names is guarded too.
"""

from pathlib import Path

from anchored.base.errors import AnchoredError, quoted
from anchored.panel.choices.desk import is_desk_file
from anchored.panel.settings.paths import is_on_forbidden_network, located

LEDGER_SUFFIX = ".ledger"
# `anchored record` takes any name, and these are usual for SQLite. Other databases are refused.
_LEDGER_SUFFIXES = (LEDGER_SUFFIX, ".db", ".sqlite", ".sqlite3")


def ledger_or_desk(written: str, folder: Path | None) -> Path:
    """`folder` is the workbook's, if it has one."""
    written = written.strip().strip('"')  # Windows' "Copy as path" adds the quotes.
    _check_network("A workbook", written, folder)
    if Path(written).suffix.lower() not in (*_LEDGER_SUFFIXES, ".toml") or "\0" in written:
        raise AnchoredError(
            f"{quoted(written, 200)} is neither a {LEDGER_SUFFIX} file nor a .toml desk file."
        )
    path = located(written, folder)
    if is_desk_file(path):
        _check_desk(path)
    return path


def _check_desk(path: Path) -> None:
    from anchored.panel.choices.schema import DeskFile, validated

    document = validated(path, DeskFile, "desk file")
    ledger = document.get("ledger", "")
    inputs = (each.get(part, "") for each in document["inputs"] for part in ("path", "layout"))
    for written in (ledger, *document.get("params", ()), *inputs):
        _check_network(f"In Excel, {path.name}", written, path.parent)
    if ledger and Path(ledger).suffix.lower() not in _LEDGER_SUFFIXES:
        raise AnchoredError(
            f"{path.name} names {quoted(ledger, 200)}, but Excel opens a ledger only if its name "
            f"ends in {', '.join(_LEDGER_SUFFIXES)}. Rename it."
        )


def _check_network(who: str, written: str, folder: Path | None) -> None:
    if is_on_forbidden_network(written, folder):
        raise AnchoredError(
            f"{quoted(written, 100)} is on a network. {who} may name a file there only by a "
            "relative path, by a drive letter, or inside the team folder ANCHORED_PARAMS."
        )
