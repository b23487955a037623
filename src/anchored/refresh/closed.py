"""Refreshing a closed workbook: read it once, publish, and replace it whole or not at all."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchored.base import progress
from anchored.base.errors import WorkbookError
from anchored.base.files import check_writable, replacing, user_path
from anchored.panel.choices.desk import input_files
from anchored.panel.choices.options import ReadOptions
from anchored.panel.known.as_of import When
from anchored.panel.read import OneSource, PanelSource, listed_sources, read_sources
from anchored.panel.settings.files import with_sets_of_desk
from anchored.panel.settings.in_file import workbook_settings
from anchored.panel.settings.named_cells import NOTHING_CHOSEN, Settings
from anchored.panel.sources.sheets import find_panel
from anchored.publish import Publication, publish_with
from anchored.refresh.contents import RefreshContents
from anchored.refresh.in_file.inputs import input_places
from anchored.refresh.in_file.rewriting import rewrite
from anchored.refresh.lock import turn_to_write
from anchored.refresh.ownership import CHANGES, PUBLICATION, Slot
from anchored.refresh.receipt import as_of_text
from anchored.rule.fields import has_levels
from anchored.rule.sets.catalog import SetNames
from anchored.saving.guard import check_target, saving
from anchored.xlsx.formulas.book_formulas import BookFormulas
from anchored.xlsx.read.book import Book

if TYPE_CHECKING:
    import pandas as pd

_SUFFIXES = (".xlsx", ".xlsm")
_AS_WRITTEN = ReadOptions()


@dataclass(frozen=True, repr=False)
class Refreshed:
    """What a refresh wrote. It prints as the command's summary."""

    path: Path
    _published: Publication
    _contents: RefreshContents

    @property
    def publication(self) -> "pd.DataFrame":
        return self._frame(PUBLICATION)

    @property
    def changes(self) -> "pd.DataFrame":
        return self._frame(CHANGES)

    def __repr__(self) -> str:
        lines = [
            f"Refreshed {self.path} as of {as_of_text(self._published.as_of)}.",
            self._published.summary.in_full,
            f"Changes: {self._contents.changes}.",
        ]
        if not has_levels(self._published.fields):
            lines += ["Other sheets of the workbook may hold levels. Send clients an export."]
        return "\n".join(lines)

    def _frame(self, slot: Slot) -> "pd.DataFrame":
        from anchored.panel.sources.frames import to_frame

        (table,) = (each for each in self._contents.tables if each.slot is slot)
        return to_frame(table.columns, self._published.zoned)


def refresh_workbook(
    book: str | os.PathLike[str],
    as_of: When | None = None,
    params: SetNames = None,
    fields: str | Iterable[str] | None = None,
    *,
    panel: "PanelSource | None" = None,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> Refreshed:
    """Fill the sheets Publication and Changes of a closed workbook, or of its copy `out`.

    `as_of`, `params` and `fields` override the workbook's settings, and `panel` its own panel.
    Further arguments, such as `sheet` and `columns`, say how to read it, as for `read_panel`.
    """
    panels = [] if panel is None else listed_sources(panel)
    given, copy = Settings(as_of, params, fields), None if out is None else user_path(out)
    return refresh(
        user_path(book), given, panels, ReadOptions.of(**reading), copy, overwrite=overwrite
    )


def refresh(
    path: Path,
    given: Settings = NOTHING_CHOSEN,
    panels: Sequence[OneSource] = (),
    options: ReadOptions = _AS_WRITTEN,
    out: Path | None = None,
    *,
    overwrite: bool = False,
) -> Refreshed:
    """Fill the sheets Publication and Changes of the workbook, or of its copy `out`."""
    target = out or path
    _check_suffixes(path, target)
    is_in_place = out is None or (out.exists() and path.exists() and out.samefile(path))
    if not is_in_place:
        names = [each for each in panels if isinstance(each, str | os.PathLike)]
        files = [file for name in names for file in input_files(name)]
        check_target(target, files, overwrite=overwrite)
    check_writable(target)
    with turn_to_write(target):
        progress.report(f"Reading {path}")
        book = Book.open(path)
        before = book.package.content if is_in_place else _content(target)
        formulas = BookFormulas(book)
        formulas.editor.check_editable()
        settings = workbook_settings(formulas, given)
        if given.params is None:
            settings = with_sets_of_desk(settings, book.name, panels)
        panel = read_sources(panels or [find_panel(book, options.sheet)], options)
        publication = publish_with(panel, settings)

        progress.report(f"Writing {len(publication):,} rows")
        contents = rewrite(formulas, publication, list(input_places(book, options)))
        # The user's own workbook is never noted as a result, which a later one could replace.
        write = replacing if is_in_place else partial(saving, overwrite=overwrite)
        with write(target, last_check=partial(_check_unchanged, target, before)) as stream:
            formulas.editor.save(stream)
    return Refreshed(target, publication, contents)


def _check_suffixes(path: Path, target: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise WorkbookError(f"{path} is not an .xlsx or .xlsm workbook. Save it as one.")
    if target.suffix.lower() != path.suffix.lower():
        raise WorkbookError(
            f"{target} must end in {path.suffix}, as {path} does, or Excel would not open it."
        )


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _check_unchanged(target: Path, before: bytes | None) -> None:
    check_writable(target)  # Someone may have opened it since.
    if _content(target) != before:
        raise WorkbookError(
            f"{target} was not written: it was saved while this refresh ran. "
            "That version is kept. Refresh again."
        )
