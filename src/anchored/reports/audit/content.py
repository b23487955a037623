"""All that an audit's sheets are made from, whether to write them or to check them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from anchored.base.columns import Floats, Integers, Table
from anchored.reports.audit.shape import Shape
from anchored.rule.sets.parameters import ParameterSet
from anchored.sheets.pages import Page

# Columns by name. The name decides whether one holds Labels, numbers or flags.
NamedColumns: TypeAlias = dict[str, Any]


class Evidence(NamedTuple):
    """The inputs as their cells hold them.

    Dates are serials. Every number has at most 15 digits, so that no save can change it.
    """

    as_of: float
    sets: tuple[ParameterSet, ...]
    # The values of the Inputs sheet, and of the History sheet where there is one.
    inputs: NamedColumns
    history: NamedColumns

    @property
    def has_levels(self) -> bool:
        return "consensus" in self.inputs


class Account(NamedTuple):
    """What About tells that no formula uses."""

    outcome: str = ""
    # Where a value is not just what stands at its source.
    reading: str = ""
    # Each input's name and hash.
    files: Sequence[tuple[str, str]] = ()
    digest: str = ""


class Content(NamedTuple):
    shape: Shape
    evidence: Evidence
    # By column, the inputs and all that follows from them.
    reworked: NamedColumns
    published: Table
    charted_lines: Integers
    # For each sheet that may be sorted, the row on which each line lies.
    rows: Mapping[str, Floats]
    account: Account

    def pages(self) -> dict[str, Page]:
        """Every sheet but the seal."""
        return {name: sheet.page(self) for name, sheet in self.shape.sheets.items()}
