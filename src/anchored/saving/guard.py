"""A result replaces only a file that Anchored wrote and that nobody has changed since.

A CSV file has no room for a mark, so the hash of each result is noted in the user's Anchored
folder, under the result's path.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from anchored.base import files
from anchored.base.errors import AnchoredError
from anchored.base.wording import option

# More than one, so that a run that is killed or overtaken leaves a file that is still known.
_HASHES_KEPT = 4


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> str:
    if path.suffix.lower() not in suffixes:
        raise AnchoredError(f"{path}: the name must end in one of {', '.join(suffixes)}.")
    return path.suffix.lower()


def check_target(
    target: Path,
    inputs: Iterable[Path] = (),
    *,
    suffixes: tuple[str, ...] | None = None,
    overwrite: bool = False,
) -> None:
    """Refuse, before any long work, a file that cannot or must not be replaced."""
    if suffixes is not None:
        check_suffix(target, suffixes)
    files.check_not_an_input(target, inputs)
    files.check_writable(target)
    if overwrite or not target.exists() or not target.stat().st_size:
        return
    noted = _noted_hashes(target)
    if noted and files.file_hash(target) in noted:
        return

    from anchored.saving.recognition import has_the_form_of_a_result, is_unsaved_workbook

    if is_unsaved_workbook(target) or (not noted and has_the_form_of_a_result(target)):
        return
    cause = (
        "it has been changed since Anchored wrote it, and the changes would be lost"
        if noted
        else "a file of that name exists, and it may hold your own work"
    )
    raise AnchoredError(
        f"{target} was not written: {cause}. Choose another name, or give "
        f"{option('overwrite', True)} to replace it."
    )


@contextmanager
def saving(
    target: Path, *, overwrite: bool = False, last_check: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """`files.replacing`, for a result. It looks at the old file at the last moment."""

    def check_and_note() -> None:
        last_check()
        check_target(target, overwrite=overwrite)
        _note(target, Path(draft.name))

    with files.replacing(target, check_and_note) as draft:
        yield draft


def _note(target: Path, draft: Path) -> None:
    hashes = [files.file_hash(draft), *_noted_hashes(target)][:_HASHES_KEPT]
    note = _note_path(target)
    try:
        note.parent.mkdir(parents=True, exist_ok=True)
        with files.replacing(note) as stream:
            stream.write("\n".join(hashes).encode())
    except (AnchoredError, OSError):
        # A job with no home folder can still publish. An outdated note would stop its next run.
        with suppress(OSError):
            note.unlink()


def _noted_hashes(target: Path) -> list[str]:
    try:
        return _note_path(target).read_text(errors="replace").split()
    except OSError:
        return []


def _note_path(target: Path) -> Path:
    place = os.fsencode(os.path.normcase(os.path.realpath(target)))
    return files.home_folder() / "written" / hashlib.sha256(place).hexdigest()[:32]
