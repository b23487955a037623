"""Finding coefficient sets: those that ship, the user's own, the team's, or a file by its path."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from anchored.base.errors import ParameterError, listed, quoted
from anchored.base.files import home_folder, replacing, user_path
from anchored.rule.sets.coverage import check_disjoint
from anchored.rule.sets.parameters import ParameterSet
from anchored.rule.sets.plausible import check_fractions

DEFAULT_VERSIONS = (
    "eps-v2",
    "revenue-v2",
    "eps-seasonal-v2",
    "revenue-seasonal-v2",
    "eps-learned-v2",
)
MAX_FILE_BYTES = 1_000_000

SetName: TypeAlias = str | os.PathLike[str] | ParameterSet
SetNames: TypeAlias = SetName | Iterable[SetName] | None

# A wheel carries the sets beside this module. A checkout keeps them at its top.
_PACKAGED = Path(__file__).with_name("shipped")
SHIPPED_FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[4] / "params"


class CatalogEntry(NamedTuple):
    """A file in one of the folders of sets. `place` is shipped, user or team."""

    place: str
    path: Path
    version: str

    def load(self) -> ParameterSet:
        return _shipped_set(self.path) if self.place == "shipped" else _read_set(self.path)


def user_folder() -> Path:
    return home_folder() / "params"


def team_folder() -> Path | None:
    name = os.environ.get("ANCHORED_PARAMS")
    return Path(name) if name else None


def entries() -> list[CatalogEntry]:
    found = list(_shipped_entries())
    for place, folder in {"user": user_folder(), "team": team_folder()}.items():
        for path in sorted(folder.glob("*.toml")) if folder else []:
            try:
                version = _read_document(path).get("version", path.stem)
            except ParameterError:
                version = path.stem  # A broken file troubles only those who ask for it.
            found.append(CatalogEntry(place, path, str(version)))
    return found


def is_path(name: str) -> bool:
    return name.lower().endswith(".toml") or "/" in name or "\\" in name


def load_parameters(version_or_path: SetName) -> ParameterSet:
    """The coefficient set with this version, or the one in this file."""
    (loaded,) = _load_each([version_or_path])
    return loaded


def _load_each(names: Iterable[SetName]) -> Iterator[ParameterSet]:
    """The folders are listed once, as the team's may be slow to reach."""
    known = entries()
    for name in names:
        loaded = _look_up(name, known)
        check_fractions(loaded, f"The set {loaded.version}")
        yield loaded


def _look_up(version_or_path: SetName, known: list[CatalogEntry]) -> ParameterSet:
    if isinstance(version_or_path, ParameterSet):
        return check_version_unchanged(version_or_path, "The set given", known)
    if not isinstance(version_or_path, str | os.PathLike):
        raise ParameterError(f"{quoted(version_or_path)} is not a set's version or path.")
    name = os.fspath(version_or_path).strip()
    if is_path(name) or not isinstance(version_or_path, str):
        return check_version_unchanged(_read_set(user_path(name)), name, known)
    if (found := find_version(name, known)) is None:
        raise ParameterError(_unknown_version(name, known))
    return found


def find_version(version: str, known: list[CatalogEntry] | None = None) -> ParameterSet | None:
    """The known set of this version, if there is one. Its copies must all agree."""
    copies = [entry for entry in known or entries() if entry.version.lower() == version.lower()]
    if not copies:
        return None
    first = copies[0].load()
    for copy in copies[1:]:
        _check_same(copy.load(), str(copy.path), first, f"the {copies[0].place} set")
    return first


def check_version_unchanged(
    candidate: ParameterSet, origin: str, known: list[CatalogEntry]
) -> ParameterSet:
    if (found := find_version(candidate.version, known)) is not None:
        _check_same(candidate, origin, found, "the known set")
    return candidate


def choose_sets(names: SetNames = None) -> tuple[ParameterSet, ...]:
    """The sets of one batch: the defaults where none is named, and no two for one row."""
    if names is None:
        names = ()
    elif isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    chosen: dict[str, ParameterSet] = {}
    wanted = [each for given in names for each in _parted(given)] or DEFAULT_VERSIONS
    for name, loaded in zip(wanted, _load_each(wanted), strict=True):
        earlier = chosen.setdefault(loaded.version.lower(), loaded)
        _check_same(loaded, str(name), earlier, "another chosen set")
    sets = tuple(chosen.values())
    check_disjoint(sets)
    return sets


def add_to_user_folder(path: Path) -> ParameterSet:
    """Keep a copy of a file, so that its version alone finds it. Adding it twice is harmless."""
    added = load_parameters(path)
    target = user_folder() / f"{added.version}.toml"
    if target.exists():
        _check_same(added, str(path), _read_set(target), str(target))
    elif not (SHIPPED_FOLDER / target.name).exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as stream:
            stream.write(path.read_bytes())
    return added


def _parted(name: SetName) -> Sequence[SetName]:
    """No version holds a comma, so one text can list several, unless it is a file's path."""
    is_list = isinstance(name, str) and "," in name and not os.path.isfile(name)  # noqa: PTH113
    return str(name).split(",") if is_list else [name]


def _check_same(candidate: ParameterSet, origin: str, known: ParameterSet, known_as: str) -> None:
    if candidate.sha256 != known.sha256:
        raise ParameterError(
            f"{origin} is named {candidate.version} but differs from {known_as} of that version "
            f"(hash {candidate.sha256[:12]}, not {known.sha256[:12]}). A version is never edited: "
            "give the changed set a new version name."
        )


def _unknown_version(name: str, known: list[CatalogEntry]) -> str:
    versions = dict.fromkeys(entry.version for entry in known)
    team = team_folder()
    lost = f" The team folder {team} cannot be reached." if team and not team.is_dir() else ""
    return (
        f"There is no coefficient set {quoted(name)}. The known versions are {listed(versions)}. "
        f"Name one of them or a .toml file, or add a file with `anchored params add`.{lost}"
    )


@cache
def _shipped_entries() -> list[CatalogEntry]:
    """A shipped file is named after its version, and never changes."""
    return [
        CatalogEntry("shipped", path, path.stem) for path in sorted(SHIPPED_FOLDER.glob("*.toml"))
    ]


@cache
def _shipped_set(path: Path) -> ParameterSet:
    # Tests validate these and pin their hashes, which spares each run pydantic's import.
    return ParameterSet.from_document(_read_document(path))


def _read_set(path: Path) -> ParameterSet:
    from anchored.rule.sets.schema import validated_set

    return validated_set(_read_document(path), str(path))


def _read_document(path: Path) -> dict[str, Any]:
    content = b""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise ParameterError(f"{path} is past the limit of 1 MB for a coefficient file.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise ParameterError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        has_percent = re.search(rb"(?m)^ *\w+ *= *[-+0-9.,]+ *%", content)
        hint = " Write a percentage as a fraction, such as 0.03 for 3%." if has_percent else ""
        raise ParameterError(f"{path} is not a TOML file in UTF-8: {error}.{hint}") from error
