"""Putting the add-in where Excel loads it at start-up. All of it lies in the user's own folders."""

import os
import sys
from importlib.metadata import files
from pathlib import Path
from zipfile import BadZipFile

from pyopenvba import PyOpenVBAError

from anchored.base.errors import AnchoredError
from anchored.base.files import replacing
from anchored.excel.addin import ADDIN_NAME, REINSTALL
from anchored.excel.log import log_path
from anchored.excel.setup import build

WINDOWS, MAC = "win32", "darwin"

_MAC_STARTUP = "Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel"
_MAC_SCRIPTS = "Application Scripts/com.microsoft.Excel"


def this_python(platform: str) -> build.Python:
    """The running Python, spelt so that xlwings' DLL can start it."""
    if platform != WINDOWS:
        return build.Python(sys.executable, sys.prefix)
    # pip, `pip --user` and conda each put the DLLs in another folder, but all record which.
    dlls = [Path(str(each.locate())) for each in files("xlwings") or [] if each.suffix == ".dll"]
    if not dlls or not all(dll.exists() for dll in dlls):
        raise AnchoredError("xlwings' DLLs are missing. Run: pip install --force-reinstall xlwings")
    return build.Python(_for_the_dll(sys.executable), _for_the_dll(str(dlls[0].resolve().parent)))


def _for_the_dll(path: str) -> str:
    if not _dll_can_spell(path):
        import win32api

        path = win32api.GetShortPathName(path)
    if not _dll_can_spell(path):
        raise AnchoredError(
            f"Excel cannot start Python from {path}, which holds '$(' or a character from outside "
            "this computer's code page. Install Anchored in a folder with a plainer name."
        )
    return path


def _dll_can_spell(path: str) -> bool:
    # The DLL takes its command in the system's code page, and expands $(NAME) in it.
    return "$(" not in path and path.encode("mbcs", "replace").decode("mbcs") == path


def addin_path(platform: str) -> Path:
    if platform == WINDOWS:
        return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_NAME)
    if platform == MAC:
        return Path.home() / "Library" / _MAC_STARTUP / ADDIN_NAME
    raise AnchoredError(
        "The add-in needs Excel on Windows or a Mac. Here, `anchored refresh` fills a closed "
        "workbook, and `anchored portable` writes the functions for Excel on the web."
    )


def script_path() -> Path:
    return Path.home() / "Library" / _MAC_SCRIPTS / build.SCRIPT_NAME


def mac_script() -> bytes:
    # Excel for Mac does not see the variables of the user's shell, so they are written in.
    names = ("ANCHORED_HOME", "ANCHORED_PARAMS")
    variables = {name: str(Path(os.environ[name]).absolute()) for name in names if os.getenv(name)}
    return build.applescript_bytes(this_python(MAC), variables, log_path())


def is_current(addin: Path, platform: str) -> bool:
    """Whether this release built the add-in, for this Python."""
    try:
        return build.modules_in(addin) == build.addin_modules(this_python(platform))
    except (PyOpenVBAError, BadZipFile):
        raise AnchoredError(f"{addin} is damaged. {REINSTALL}") from None


def install(platform: str) -> list[Path]:
    contents = {addin_path(platform): build.addin_bytes(this_python(platform))}
    if platform == MAC:
        contents[script_path()] = mac_script()
    log_path().parent.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(content)
    return list(contents)


def uninstall(platform: str) -> list[Path]:
    """Remove what `install` wrote. The user's coefficient sets stay."""
    written = [addin_path(platform), *([script_path()] if platform == MAC else [])]
    found = [path for path in written if path.exists()]
    for path in found:
        try:
            path.unlink()
        except PermissionError as error:
            raise AnchoredError(f"{path} was not removed. Close Excel and try again.") from error
    return found
