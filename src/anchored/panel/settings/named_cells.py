"""The settings, and the named cells in which a workbook keeps them, open or closed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeAlias

from anchored.base.errors import AnchoredError, PanelError, ParameterError, quoted
from anchored.panel.known.as_of import When, resolve_as_of
from anchored.panel.model import Panel
from anchored.panel.settings.paths import is_on_forbidden_network, located
from anchored.rule.fields import choose_fields
from anchored.rule.sets.catalog import SetNames, choose_sets, is_path

AS_OF, PARAMS, FIELDS = "Anchored_AsOf", "Anchored_Params", "Anchored_Fields"
# The ledger or desk file that the buttons Record, Preview and Review use.
LEDGER = "Anchored_Ledger"

# A cell's value as `.Value2` gives it, with an error as its text.
Cell: TypeAlias = float | str | bool | None

# A path runs on to its ".toml", as a folder's name may hold a comma.
_SET_NAME = re.compile(r"[^,;\n\\/]*[\\/][^\n]*?\.toml(?=\s*(?:[,;\n]|$))|[^,;\n]+", re.IGNORECASE)


class Settings(NamedTuple):
    """None stands for a choice that has not been made."""

    as_of: When | None = None
    params: SetNames = None
    fields: str | Iterable[str] | None = None
    # The cell that `as_of` was read from, if it was.
    as_of_name: str = "as_of"

    def moment(self, panel: Panel) -> datetime:
        when = "now" if self.as_of is None else self.as_of
        return resolve_as_of(when, panel.zoned, self.as_of_name)


NOTHING_CHOSEN = Settings()


def read_settings(
    cells_of: Callable[[str], Iterable[Cell]],
    folder: Path | None,
    date1904: bool = False,
    given: Settings = NOTHING_CHOSEN,
) -> Settings:
    """What is `given`, with each choice that it leaves open taken from the workbook.

    `cells_of` gives the values under a name: none if the workbook lacks that name. `folder` is the
    workbook's, if it has one.
    """

    def filled(name: str) -> list[float | str]:
        return [cell for cell in cells_of(name) if cell is not None and str(cell).strip()]

    if given.as_of is None and (cells := filled(AS_OF)):
        if len(cells) > 1:
            raise PanelError(f"{AS_OF} holds {len(cells):,} values. Point the name at one cell.")
        # Text is left as it is: "now" and "today" depend on whether the panel has a zone.
        when = cells[0]
        moment = when if isinstance(when, str) else resolve_as_of(when, None, AS_OF, date1904)
        given = given._replace(as_of=moment, as_of_name=AS_OF)
    if given.params is None and (cells := filled(PARAMS)):
        with _naming(PARAMS):
            given = given._replace(params=choose_sets(sets_named_in(cells, folder) or None))
    if given.fields is None and (cells := filled(FIELDS)):
        with _naming(FIELDS):
            written = ",".join(map(_text, cells)).replace("\n", ",")
            given = given._replace(fields=choose_fields(written))
    return given


def sets_named_in(cells: Iterable[Cell], folder: Path | None) -> list[str | Path]:
    """The versions and files in some cells, one to a cell or separated by commas."""
    names = [name.strip() for cell in cells for name in _SET_NAME.findall(_text(cell))]
    return [_set_file(name, folder) if is_path(name) else name for name in names if name]


def _set_file(written: str, folder: Path | None) -> Path:
    if is_on_forbidden_network(written, folder):
        raise ParameterError(
            f"{quoted(written, 200)} is on a network, and a workbook may name a file there only "
            "inside the team folder ANCHORED_PARAMS. Add the file with `anchored params add`, "
            "and name its version."
        )
    if not written.lower().endswith(".toml"):
        raise ParameterError(f"{quoted(written, 200)} is neither a version nor a .toml file.")
    return located(written, folder, ParameterError)


def _text(cell: Cell) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else "" if cell is None else str(cell)


@contextmanager
def _naming(cell: str) -> Iterator[None]:
    try:
        yield
    except AnchoredError as error:
        raise type(error)(f"{cell}: {error}") from error
