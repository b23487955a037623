"""The record of a refresh. It stands above the changes, and the next refresh reads it back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from anchored import __version__
from anchored.base.columns import Column, Labels
from anchored.base.errors import ParameterError, WorkbookError
from anchored.panel.model import Panel
from anchored.panel.settings.named_cells import Cell
from anchored.publish import Publication
from anchored.rule.fields import DEFAULT_FIELDS, POSTERIOR_FIELDS
from anchored.rule.sets.parameters import ParameterSet

# Raised whenever an earlier release could not safely refresh what a later one writes.
FORMAT = 2

RECEIPT_HEADERS = ("Last refresh", "Record")
ITEMS = (
    *("As of", "Compared with", "Keys", "Changes", "Panel", "Fields", "Coefficient sets"),
    *("Set hashes", "Written by", "Layout"),
)

_HASH = re.compile(r"([A-Za-z0-9._-]+) ([0-9a-f]{64})")
# As many as one cell holds with the longest versions.
_MOST_SETS = 240
_MOST_ORIGINS = 5
_WITH_POSTERIOR = DEFAULT_FIELDS + POSTERIOR_FIELDS
_WORDS = {(): "none", DEFAULT_FIELDS: "all", _WITH_POSTERIOR: "default, posterior"}


class Receipt(NamedTuple):
    """Empty before a first refresh."""

    as_of: str
    fields: str
    sets: str
    # By version: every set that has covered a row of this workbook, the latest first.
    hashes: dict[str, str]

    @classmethod
    def read(cls, cells: Mapping[str, Sequence[Cell]]) -> Self:
        """From the cells of its table, by header."""
        rows = zip(*(cells.get(header, []) for header in RECEIPT_HEADERS), strict=False)
        values = {str(item): str(value or "") for item, value in rows}
        layout = re.search("[0-9]{1,9}", values.get("Layout", ""))
        if layout and int(layout[0]) > FORMAT:
            raise WorkbookError(
                f"This workbook was last refreshed by {values.get('Written by')}, in a layout that "
                f"Anchored {__version__} does not know. Upgrade Anchored."
            )
        hashes = dict(_HASH.findall(values.get("Set hashes", "")))
        return cls(
            values.get("As of", ""),
            values.get("Fields", ""),
            values.get("Coefficient sets", ""),
            hashes,
        )

    def check_sets(self, sets: Iterable[ParameterSet]) -> None:
        recorded = {version.lower(): sha256 for version, sha256 in self.hashes.items()}
        for each in sets:
            if (known := recorded.get(each.version.lower(), each.sha256)) != each.sha256:
                raise ParameterError(
                    f"The set {each.version} has changed since it refreshed this workbook (hash "
                    f"{each.sha256[:12]}, not {known[:12]}). A version is never edited: restore "
                    "the set, or give the changed one a new version name."
                )

    def check_columns(self, headers: Iterable[str]) -> None:
        """A column that the user added may have a name that has since become a field's."""
        written = (
            _WITH_POSTERIOR if self.fields == _WORDS[_WITH_POSTERIOR] else self.fields.split(", ")
        )
        for header in headers if self.fields else ():
            if header in POSTERIOR_FIELDS and header not in written:
                raise WorkbookError(
                    f"Publication: your column {header} has the name of one of Anchored's fields, "
                    "and a refresh would replace it. Rename it, and refresh again."
                )

    def changed_settings(self, publication: Publication) -> list[str]:
        """An option holds for one run, so a run without it may differ more than its user thinks."""
        pairs = {
            "sets": (self.sets, _sets(publication)),
            "fields": (self.fields, _fields(publication)),
        }
        return [
            f"the {name} were {old}, and are now {new}"
            for name, (old, new) in pairs.items()
            if old and set(old.split(", ")) != set(new.split(", "))
        ]

    def has_the_form_of(self, publication: Publication) -> bool:
        """Whether that run had the same fields, and moments of the same kind."""
        was_zoned = re.search(r"[+-]\d\d:\d\d$", self.as_of) is not None
        return (self.fields, was_zoned) == (_fields(publication), publication.zoned)


def record_table(
    publication: Publication, earlier: Receipt, is_first: bool, changes: str
) -> dict[str, Column]:
    """Every value is text, and none is a level."""
    used = [each for each in publication.sets if each.version in publication.versions_used]
    hashes = {each.version: each.sha256 for each in used} | earlier.hashes
    values = (
        as_of_text(publication.as_of),
        "no earlier publication" if is_first else earlier.as_of or "an unrecorded publication",
        str(publication.summary),
        changes,
        _origins(publication.panel),
        _fields(publication),
        _sets(publication),
        "; ".join(map(" ".join, list(hashes.items())[:_MOST_SETS])),
        f"Anchored {__version__}",
        f"format {FORMAT}",
    )
    return dict(zip(RECEIPT_HEADERS, (Labels.of(ITEMS), Labels.of(values)), strict=True))


def as_of_text(as_of: datetime) -> str:
    return as_of.isoformat(" ", "auto" if as_of.second or as_of.microsecond else "minutes")


def _sets(publication: Publication) -> str:
    return ", ".join(each.version for each in publication.sets)


def _fields(publication: Publication) -> str:
    return _WORDS.get(publication.fields) or ", ".join(publication.fields)


def _origins(panel: Panel) -> str:
    names = [origin.without_folder for origin in panel.origins]
    more = len(names) - _MOST_ORIGINS
    return "; ".join(names[:_MOST_ORIGINS]) + (f" and {more:,} more" if more > 0 else "")
