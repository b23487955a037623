"""The files that a workbook may name. It may come from a stranger, so a name is judged by its text
alone: even a look at a share hands the user's sign-in to its host."""

import ntpath
import re
from pathlib import Path

from anchored.base.errors import AnchoredError, quoted
from anchored.rule.sets.catalog import team_folder

# A UNC or device path, an address such as https://, or the folder in which a Mac mounts any host.
_REMOTE = re.compile(r"\\\\|\\\?\?\\|[a-z][a-z0-9+.-]+:\\|\\(net|network)\\")


def is_on_forbidden_network(written: str, folder: Path | None) -> bool:
    """The team folder is allowed, and so is a relative path from a `folder` on a share."""
    forms = [written]
    if folder is not None and not _is_remote(str(folder)):
        forms.append(ntpath.join(folder, written))
    team = team_folder()
    return any(_is_remote(each) and not (team and is_inside(each, team)) for each in forms)


def located(written: str, folder: Path | None, error: type[AnchoredError] = AnchoredError) -> Path:
    """`folder` is the workbook's, if it has one."""
    path = Path(written.replace("\\", "/"))  # The workbook may come from Windows.
    if path.is_absolute():
        return path
    if folder is None:
        raise error(
            f"{quoted(written, 200)} is relative to the workbook, which is not in a folder on this "
            "computer. Save it in one, or give the whole path."
        )
    return folder / path


def is_inside(path: str | Path, folder: Path) -> bool:
    return plain_path(path).startswith(plain_path(folder).rstrip("\\") + "\\")


def plain_path(path: str | Path) -> str:
    """One spelling for all that Windows takes for the same path."""
    return ntpath.normcase(ntpath.normpath(path))


def _is_remote(path: str) -> bool:
    return any(_REMOTE.match(form) for form in (ntpath.normcase(path), plain_path(path)))
