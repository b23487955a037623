"""The files that a user names: folders, patterns, and desk files, which list their own inputs."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from anchored.base.errors import PanelError, quoted
from anchored.base.files import user_path
from anchored.panel.choices.options import ReadOptions
from anchored.panel.model import Desk
from anchored.panel.parse.cells import tidy
from anchored.panel.parse.date_texts import month_number
from anchored.panel.parse.period_places import period_position
from anchored.panel.parse.periods import as_month, canonical_period
from anchored.panel.sources.opening import BINARY_WORKBOOKS, JSON_FILES, WORKBOOKS
from anchored.panel.write import TABLE_SUFFIXES
from anchored.rule.sets.parameters import metric_name

MAX_FILES = 10_000
READABLE_SUFFIXES = (*WORKBOOKS, *BINARY_WORKBOOKS, *JSON_FILES, *TABLE_SUFFIXES)


def is_desk_file(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def is_ledger(path: Path) -> bool:
    """Whether it is an SQLite file, whatever its name."""
    try:
        with path.open("rb") as stream:
            return stream.read(16) == b"SQLite format 3\0"
    except OSError:
        return False  # Whichever reader is tried next names the cause.


def files_named(name: str | os.PathLike[str], folder: Path | None = None) -> list[Path]:
    """The file itself, or the tables in a folder, or those that fit a pattern such as *.xlsx."""
    path = (folder or Path()) / user_path(name)
    if path.is_dir():
        found = [each for each in path.iterdir() if each.suffix.lower() in READABLE_SUFFIXES]
    elif not os.path.lexists(path) and re.search(r"[*?]", os.fspath(name)):
        # Windows' shells leave a pattern to the program. Brackets are common in names.
        pattern = os.fspath(user_path(name)).replace("[", "[[]")
        matches = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
        found = [(folder or Path()) / each for each in matches]
    else:
        return [] if path.name.startswith("~$") else [path]
    # Excel keeps a file named ~$... beside each open workbook.
    found = sorted(e for e in found if e.is_file() and not e.name.startswith(("~$", ".")))
    if not found:
        has_folders = path.is_dir() and any(each.is_dir() for each in path.iterdir())
        advice = (
            f' To read the folders in it, give "{path / "**" / "*.xlsx"}".' if has_folders else ""
        )
        raise PanelError(f"There is no table or workbook at {path}.{advice}")
    if len(found) > MAX_FILES:
        raise PanelError(f"{path} names {len(found):,} files, past the limit of {MAX_FILES:,}.")
    return found


def load_desk(path: Path) -> Desk:
    return _desk(path, _document(path))


def desk_inputs(path: Path) -> tuple[Desk, dict[Path, ReadOptions]]:
    """A file that two entries name is read once, with the options of both. The later wins."""
    document = _document(path)
    inputs: dict[Path, ReadOptions] = {}
    for entry in document["inputs"]:
        given = {name: value for name, value in entry.items() if name != "path"}
        if given.get("layout", "").lower().endswith(".toml"):
            given["layout"] = str(path.parent / given["layout"])
        try:
            options = ReadOptions(**given)
        except PanelError as error:
            raise PanelError(f"{path}: {str(error).removeprefix('--')}") from None
        for each in files_named(entry["path"].replace("\\", "/"), path.parent):
            if is_desk_file(each):
                raise PanelError(
                    f"{path} names {each} as an input. A desk file cannot list another."
                )
            inputs[each] = options.over(inputs.get(each, ReadOptions()))
    return _desk(path, document), inputs


def input_files(name: str | os.PathLike[str]) -> Iterator[Path]:
    """Every file that is read for this name."""
    for path in files_named(name):
        yield path
        if is_desk_file(path):
            yield from desk_inputs(path)[1]


def _document(path: Path) -> dict[str, Any]:
    from anchored.panel.choices.schema import DeskFile, validated

    return validated(path, DeskFile, "desk file")


def _desk(path: Path, document: Mapping[str, Any]) -> Desk:
    return Desk(
        path=path,
        subjects={tidy(k).upper(): tidy(v) for k, v in document.get("subjects", {}).items()},
        metrics={metric_name(k): metric_name(v) for k, v in document.get("metrics", {}).items()},
        periods={
            tidy(name).upper(): canonical_period(tidy(period))
            for name, period in document.get("periods", {}).items()
        },
        year_offsets={
            tidy(subject).upper(): _year_offset(path, subject, end)
            for subject, end in document.get("year_ends", {}).items()
        },
        params=tuple(
            str(path.parent / each) if each.lower().endswith(".toml") else each
            for each in document.get("params", ())
        ),
        ledger=path.parent / document["ledger"] if "ledger" in document else None,
    )


def _year_offset(path: Path, subject: str, end: int | str) -> int:
    """From a month, in which each year ends that bears its name, or from "FY2025 ends 2026-01"."""
    if month := month_number(str(end)):
        return month - 12
    label, _, when = str(end).partition(" ends ")
    fiscal = period_position(canonical_period(label.strip()))
    dated = period_position(as_month(when.strip()))
    if fiscal and dated and fiscal.is_fiscal and abs(dated.end_month - fiscal.end_month) < 12:
        return dated.end_month - fiscal.end_month
    raise PanelError(
        f"{path}: the year-end of {subject} is {quoted(end)}. Give a month, such as 9 or "
        '"September", or write it as "FY2025 ends 2026-01".'
    )
