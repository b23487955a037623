"""A layout as data: a TOML file that names a vendor's headers and what each means."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from anchored.base.errors import PanelError, quoted
from anchored.panel.parse.periods import LENGTHS

SHIPPED_FOLDER = Path(__file__).with_name("vendors")
ANNOUNCEMENTS, SNAPSHOTS, ANALYSTS, ACROSS = "announcements", "snapshots", "analysts", "across"
# The layout of an analyst's own model, which needs no declaration.
MODEL = "model"

# From our name for a column to the headers that it may have.
Headers = Mapping[str, tuple[str, ...]]


class DeclaredSeries(NamedTuple):
    """One metric's columns, in a table that has several side by side."""

    columns: Headers
    metric: str | None = None
    period_length: int | None = None


class DeclaredLayout(NamedTuple):
    name: str
    shape: str
    # A table that has all these headers is of this layout.
    recognised_by: tuple[str, ...]
    columns: Headers
    series: tuple[DeclaredSeries, ...]
    metric: str | None
    # The vendor's own words for lengths of period and for metrics.
    lengths: Mapping[str, int]
    metrics: Mapping[str, str]
    # Numbers that stand for no value.
    no_value: tuple[float, ...]
    ignore: tuple[str, ...]
    assumes: tuple[str, ...]
    # For periods across: the sheet, and a pattern that finds the subject in its title.
    sheet: str | None
    subject_pattern: str | None

    @classmethod
    def from_document(cls, name: str, document: Mapping[str, Any]) -> Self:
        """From a TOML document that is known to be valid."""
        return cls(
            name=name,
            shape=document["shape"],
            recognised_by=tuple(document.get("recognised_by", ())),
            columns=_headers(document.get("columns", {})),
            series=tuple(
                DeclaredSeries(
                    _headers(each["columns"]),
                    each.get("metric"),
                    LENGTHS.get(each.get("period_length")),
                )
                for each in document.get("series", ())
            ),
            metric=document.get("metric"),
            lengths={
                code.upper(): LENGTHS[length]
                for length, codes in document.get("lengths", {}).items()
                for code in codes
            },
            metrics={word.lower(): each for word, each in document.get("metrics", {}).items()},
            no_value=tuple(document.get("no_value", ())),
            ignore=tuple(document.get("ignore", ())),
            assumes=tuple(document.get("assumes", ())),
            sheet=document.get("sheet"),
            subject_pattern=document.get("subject_pattern"),
        )


@cache
def shipped_layouts() -> dict[str, DeclaredLayout]:
    """The tests validate these, which spares every run the import of pydantic."""
    return {
        path.stem: DeclaredLayout.from_document(path.stem, tomllib.loads(path.read_text("utf-8")))
        for path in sorted(SHIPPED_FOLDER.rglob("*.toml"))
    }


def load_layout(name: str) -> DeclaredLayout:
    """A shipped layout by its name, or the user's own by its path."""
    if name.lower().endswith(".toml"):
        from anchored.panel.choices.schema import LayoutFile, validated

        document = validated(Path(name), LayoutFile, "layout")
        return DeclaredLayout.from_document(Path(name).stem, document)
    shipped = shipped_layouts()
    if (found := shipped.get(name.lower().replace("-", "_"))) is None:
        raise PanelError(
            f"There is no layout {quoted(name)}. Choose from {', '.join(shipped)}, or give the "
            "path of a .toml file."
        )
    return found


def _headers(columns: Mapping[str, str | list[str]]) -> Headers:
    return {
        name: (each,) if isinstance(each, str) else tuple(each) for name, each in columns.items()
    }
