"""The settings that come with the files that are to be published."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from anchored.base.errors import PanelError
from anchored.base.files import user_path
from anchored.base.wording import option
from anchored.panel.choices.desk import files_named, is_desk_file, load_desk
from anchored.panel.model import Panel
from anchored.panel.settings.named_cells import Settings
from anchored.panel.sources.opening import WORKBOOKS
from anchored.rule.sets.catalog import SetNames, choose_sets

if TYPE_CHECKING:
    from anchored.xlsx.read.book import Book

_CHOICES = {"as_of": "as-of dates", "params": "coefficient sets", "fields": "fields"}


def settings_for(sources: object, given: Settings) -> Settings:
    """What is `given`, with each choice that it leaves open taken from the files that make it.

    `sources` is one panel or a list of them.
    """
    settings = given
    chosen_by: dict[str, str] = {}
    for file in files_with_settings(sources if isinstance(sources, list | tuple) else [sources]):
        path = str(file) if isinstance(file, Path) else file.name
        own = _with_choices_of(file, given)
        for name, what in _CHOICES.items():
            if getattr(given, name) is not None or (choice := getattr(own, name)) is None:
                continue
            if chosen_by.setdefault(name, path) != path and choice != getattr(settings, name):
                raise PanelError(
                    f"{chosen_by[name]} and {path} choose different {what}. "
                    f"Make them agree, or give {option(name)}."
                )
            settings = settings._replace(**{name: choice})
        if own.as_of is not None:
            settings = settings._replace(as_of_name=own.as_of_name)
    return settings


def sets_for(sources: object, given: SetNames) -> SetNames:
    """For work that has no use for a file's as-of or fields."""
    return settings_for(sources, Settings(as_of="now", params=given, fields=())).params


def files_with_settings(sources: Iterable[object]) -> Iterator["Path | Book"]:
    """The desk files, and the workbooks that have our named cells."""
    for source in sources:
        if isinstance(source, Panel):
            yield from source.settings_books
        for path in files_named(source) if isinstance(source, str | os.PathLike) else ():
            if is_desk_file(path):
                yield path
            elif path.suffix.lower() in WORKBOOKS:
                from anchored.xlsx.read.book import Book

                book = Book.open(path)
                if any(each.name.lower().startswith("anchored_") for each in book.defined_names):
                    yield book


def with_sets_of_desk(own: Settings, workbook: str, sources: Sequence[object]) -> Settings:
    """The settings of a workbook that is filled from other files, such as a desk file."""
    paths = (user_path(each) for each in sources if isinstance(each, str | os.PathLike))
    desks = [*map(load_desk, filter(is_desk_file, paths))]
    desks += [each.desk for each in sources if isinstance(each, Panel) and each.desk.path]
    if not (desks and desks[0].params):
        return own
    sets = choose_sets(desks[0].params)
    # The template comes with the default sets in its cell, which is no choice of the user's.
    if _versions(own.params) not in (_versions(sets), _versions(None)):
        raise PanelError(
            f"{workbook} and {desks[0].path} choose different coefficient sets. "
            f"Make them agree, or give {option('params')}."
        )
    return own._replace(params=sets)


def _versions(names: SetNames) -> set[str]:
    return {each.version for each in choose_sets(names)}


def _with_choices_of(file: "Path | Book", given: Settings) -> Settings:
    if isinstance(file, Path):
        named = load_desk(file).params if given.params is None else ()
        return given._replace(params=choose_sets(named)) if named else given
    from anchored.panel.settings.in_file import workbook_settings
    from anchored.xlsx.formulas.book_formulas import BookFormulas

    return workbook_settings(BookFormulas(file), given)
