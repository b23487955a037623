"""A layout as data: a TOML file that names a vendor's headers and what each means."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from anchored.base.errors import PanelError, quoted
from anchored.panel.model import LEDGER_LAYOUT
from anchored.panel.parse.periods import LENGTHS

SHIPPED_FOLDER = Path(__file__).with_name("vendors")
ANNOUNCEMENTS, SNAPSHOTS, ANALYSTS, ACROSS = "announcements", "snapshots", "analysts", "across"
# The layouts that need no declaration. The last is that of an analyst's own model.
LONG, WIDE, MODEL = "long", "wide", "model"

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
    recognised_by: Sequence[str] = ()
    columns: Mapping[str, tuple[str, ...]] = {}
    series: Sequence[DeclaredSeries] = ()
    metric: str | None = None
    # The vendor's own words for lengths of period and for metrics.
    lengths: Mapping[str, int] = {}
    metrics: Mapping[str, str] = {}
    # Numbers that stand for no value.
    no_value: Sequence[float] = ()
    ignore: Sequence[str] = ()
    assumes: Sequence[str] = ()
    # For periods across: the sheet, and a pattern that finds the subject in its title.
    sheet: str | None = None
    subject_pattern: str | None = None


@cache
def shipped_layouts() -> dict[str, DeclaredLayout]:
    """The tests validate these, which spares every run the import of pydantic."""
    return {
        path.stem: _layout(path.stem, tomllib.loads(path.read_text("utf-8")))
        for path in sorted(SHIPPED_FOLDER.rglob("*.toml"))
    }


def chosen_layout(name: str | None) -> DeclaredLayout | None:
    """The declaration that the user asks for, if any."""
    return None if name is None or name in (LONG, WIDE) else load_layout(name)


def load_layout(name: str) -> DeclaredLayout:
    """A shipped layout by its name, or the user's own by its path."""
    if name.lower().endswith(".toml"):
        from anchored.panel.choices.schema import LayoutFile, validated

        path = Path(name)
        # A file such as long.toml must not pass for the layout of that name.
        is_taken = path.stem in (LONG, WIDE, MODEL, LEDGER_LAYOUT)
        return _layout(path.name if is_taken else path.stem, validated(path, LayoutFile, "layout"))
    shipped = shipped_layouts()
    if (found := shipped.get(name.lower().replace("-", "_"))) is None:
        raise PanelError(
            f"There is no layout {quoted(name)}. Choose from {', '.join(shipped)}, or give the "
            "path of a .toml file."
        )
    return found


def _layout(name: str, document: Mapping[str, Any]) -> DeclaredLayout:
    """From a TOML document that is known to be valid."""
    lengths = document.get("lengths", {})
    return DeclaredLayout(name, **document)._replace(
        columns=_headers(document.get("columns", {})),
        series=list(map(_series, document.get("series", ()))),
        lengths={code.upper(): LENGTHS[length] for length in lengths for code in lengths[length]},
        metrics={word.lower(): each for word, each in document.get("metrics", {}).items()},
    )


def _series(table: Mapping[str, Any]) -> DeclaredSeries:
    length = LENGTHS.get(table.get("period_length", ""))
    return DeclaredSeries(_headers(table["columns"]), table.get("metric"), length)


def _headers(columns: Mapping[str, str | list[str]]) -> Headers:
    return {
        name: (each,) if isinstance(each, str) else tuple(each) for name, each in columns.items()
    }
