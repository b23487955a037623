"""Writing a file so that it is always the old one or a whole new one."""

import errno
import hashlib
import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_path

from anchored.base.errors import AnchoredError


def home_folder() -> Path:
    """Where Anchored keeps one user's files."""
    return Path(os.environ.get("ANCHORED_HOME") or user_data_path("Anchored", appauthor=False))


def user_path(name: str | os.PathLike[str]) -> Path:
    """With ~ for the home folder. Excel's marker beside an open workbook begins with one too."""
    path = Path(name)
    return path if path.name.startswith("~$") else Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(target: Path, last_check: Callable[[], None] = lambda: None) -> Iterator[BinaryIO]:
    """Yield a draft that takes the target's place when the block ends without an error.

    `last_check` runs once the draft is safely on disk, and may raise to keep the old file.
    """
    real = Path(os.path.realpath(target))  # A link keeps pointing at the file that it named.
    draft = real.with_name(f".anchored-{os.urandom(6).hex()}.tmp")
    try:
        check_writable(real)
        _remove_abandoned_drafts(real.parent)
        with draft.open("xb") as stream:
            if real.exists():
                _copy_access(real, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        last_check()
        draft.replace(real)
    except OSError as error:
        raise AnchoredError(f"{target} was not written: {cause_of(error)}.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def check_writable(target: Path) -> None:
    """Refuse a target that cannot be replaced, before any long work is spent on it."""
    if not target.parent.is_dir():
        raise AnchoredError(f"{target} was not written: the folder {target.parent} does not exist.")
    if not target.exists():
        return
    if not target.is_file():
        raise AnchoredError(f"{target} was not written: it is a folder or a device, not a file.")
    if not (target.stat().st_mode & stat.S_IWUSR and os.access(target, os.W_OK)):
        raise AnchoredError(f"{target} was not written: it is read-only.")
    # Excel on a Mac and LibreOffice hold no lock on an open file, but each leaves a marker.
    for marker in (f"~${target.name}", f".~lock.{target.name}#"):
        if os.path.lexists(target.with_name(marker)):
            raise AnchoredError(
                f"{target} was not written: it is open in Excel or LibreOffice. "
                f"Close it or, if it is closed, delete the leftover file {marker} beside it."
            )


def check_not_an_input(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write a result over a file that it was made from."""
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise AnchoredError(f"{target} is an input and would be lost. Choose another name.")


def file_hash(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _remove_abandoned_drafts(folder: Path) -> None:
    """A killed run leaves its draft. No live one goes a day without a write."""
    for draft in folder.glob(f".anchored-{'[0-9a-f]' * 12}.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > 86_400:
                draft.unlink()


def _copy_access(old: Path, draft: Path) -> None:
    before = old.stat()
    if hasattr(os, "chown") and (os.geteuid() == 0 or before.st_gid in os.getgroups()):
        # A scheduled job must not take a shared workbook away from its owner or its team.
        os.chown(draft, before.st_uid if os.geteuid() == 0 else -1, before.st_gid)
    draft.chmod(stat.S_IMODE(before.st_mode))


def cause_of(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    if isinstance(error, PermissionError):
        return "it is open in another program, or you may not write there"
    return error.strerror or str(error)
