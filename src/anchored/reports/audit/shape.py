"""What decides where each cell of an audit lies, what its formula says and how it looks.

`verify` makes every sheet again from this. So a change to a formula, a name, a look or the place of
a value needs a new Format, and the old one kept. Wording is sealed instead, and may change freely.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from anchored.rule.fields import FieldKind
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.rounding import CONTRIBUTIONS
from anchored.rule.sets.parameters import Coefficients, Limits, ParameterSet
from anchored.sheets.pages import Page
from anchored.xlsx.addresses import column_letters

if TYPE_CHECKING:
    from anchored.reports.audit.content import Content, Evidence, NamedColumns

ABOUT, LARGEST, PUBLICATION, INPUTS = "About", "Largest", "Publication", "Inputs"
COEFFICIENTS, WORKINGS, CHECKS, ROW_CHECKS = "Coefficients", "Workings", "Checks", "RowChecks"
HISTORY, POSTERIOR, SEAL = "History", "Posterior", "Seal"

KEY = ("subject", "metric", "period")
STANDING = (*KEY, "as_of", "eligible", "eligibility_reason", "parameters_version")
READS = ("model", "consensus", "prior_consensus")
SIGNALS = ("consensus_gap", "revision")
# What a file with rounded ratios states about each signal and each contribution.
TOO_WIDE = {"consensus_gap": "gap_too_wide", "revision": "revision_too_wide"}
ROUNDED_TERMS = dict(zip(CONTRIBUTIONS, ("beat_term", "gap_term", "revision_term"), strict=True))
# What a file without levels states about the posterior.
STATED_POSTERIOR = {
    "posterior_surprise": "stated_median",
    "surprise_low": "stated_low",
    "surprise_high": "stated_high",
    "beat_probability": "stated_chance",
}
# Ties a row to its rows on the other sheets, so that sorting a sheet does no harm.
LINE = "line"
INPUTS_ROW, PUBLICATION_ROW = "inputs_row", "publication_row"
# On Coefficients, where the first set's version stands.
FIRST_SET_ROW, FIRST_SET_COLUMN = 4, 3


class AuditSheet(NamedTuple):
    page: Callable[["Content"], Page]
    # Its line on About, if it has one.
    description: str = ""
    # Of a sheet that is one table. Formulas know each column by a name.
    columns: Callable[["Shape"], tuple[str, ...]] | None = None
    # Whether a reader may put its rows in any order.
    sortable: bool = False
    only_with_posterior: bool = False


class RowCheck(NamedTuple):
    meaning: str
    # The published fields that it compares, of which at least one must be in the file.
    fields: tuple[str, ...] = ()
    # Or else the column of the workings that must be true, where the file has it.
    flag: str = ""


@dataclass(frozen=True, eq=False)
class Format:
    number: int
    # In the order of their tabs. The seal comes after them.
    sheets: Mapping[str, AuditSheet]
    # What each published field and each other column holds.
    fields: Mapping[str, FieldKind]
    other_columns: Mapping[str, FieldKind]
    # The rows of Coefficients with their meanings. The metrics come last, and take a row each.
    set_rows: Mapping[str, str]
    set_width: int
    # The formulas of Workings, with each term in braces.
    steps: Callable[["Shape"], Mapping[str, str]]
    # The same steps in Python.
    rework: Callable[["Evidence"], "NamedColumns"]
    # What About adds to the rule, by label.
    notes: Callable[["Shape"], Mapping[str, str]]
    # When each reason of the gate applies.
    reasons: Mapping[str, str]
    row_checks: Mapping[str, RowCheck]

    def kind(self, column: str) -> FieldKind | None:
        return self.fields.get(column) or self.other_columns.get(column)

    @cached_property
    def row_of(self) -> dict[str, int]:
        """By name, the number of each row of Coefficients."""
        names = ("set_version", *self.set_rows)
        return {name: row for row, name in enumerate(names, FIRST_SET_ROW)}

    @cached_property
    def number_rows(self) -> list[str]:
        """The rows of Coefficients whose numbers the seal states in full."""
        numbers = (*Coefficients._fields, *Limits._fields, "scope_days_ahead")
        return [name for name in self.row_of if name in (*numbers, *PosteriorConstants._fields)]

    def numbers_of(self, chosen: ParameterSet) -> dict[str, float | None]:
        """For each of `number_rows`. None is an empty cell."""
        numbers = {
            **chosen.coefficients._asdict(),
            **chosen.limits._asdict(),
            "scope_days_ahead": chosen.scope.max_days_ahead,
            **(chosen.posterior._asdict() if chosen.posterior else {}),
        }
        return {name: numbers.get(name) for name in self.number_rows}


@dataclass(frozen=True)
class Particulars:
    """What the seal states about one file."""

    rows: int
    fields: tuple[str, ...]
    # Each set's numbers. Its hash needs every digit, and a cell keeps only 15.
    set_numbers: tuple[tuple[float | None, ...], ...]
    # The most metrics that one set lists, and at least 1.
    metrics: int
    charted: int
    # Whether dates are UTC instants.
    zoned: bool
    # Whether the ratios are rounded, and whether some input has the address of its cell.
    rounded: bool = False
    has_cells: bool = False
    has_posterior: bool = False
    # The rows of History.
    reports: int = 0


@dataclass(frozen=True, kw_only=True)
class Shape(Particulars):
    format: Format

    @cached_property
    def sheets(self) -> Mapping[str, AuditSheet]:
        every = self.format.sheets.items()
        return {name: s for name, s in every if self.has_posterior or not s.only_with_posterior}

    @property
    def has_levels(self) -> bool:
        return any(map(self.is_level, self.fields))

    @property
    def last_metric_row(self) -> int:
        return self.format.row_of["covered_metrics"] + self.metrics - 1

    def rows_on(self, sheet: str) -> int:
        return self.reports if sheet == HISTORY else self.rows

    def is_level(self, column: str) -> bool:
        return self.format.kind(column) is FieldKind.LEVEL

    def columns(self, sheet: str) -> tuple[str, ...]:
        columns = self.sheets[sheet].columns
        return columns(self) if columns else ()

    def own_cells(self, sheet: str) -> dict[str, str]:
        """By name, each column's cell in the first row of data."""
        return {name: f"${column_letters(at)}2" for at, name in enumerate(self.columns(sheet), 1)}

    def cells_on(self, sheet: str, row: str) -> dict[str, str]:
        """By name, each column's cell on one row, as another sheet reaches it."""
        return {name: f"INDEX({range_name(sheet, name)},{row})" for name in self.columns(sheet)}


def range_name(sheet: str, column: str) -> str:
    """A formula that is filled down reaches other sheets by such names only.

    It is stored once for its column, and Excel cannot read one so stored that names a sheet.
    """
    return f"{sheet.lower()}_{column}"


def row_of_line(sheet: str, line: str) -> str:
    # The search is slow on a long sheet, and is needed only once that has been sorted.
    lines = range_name(sheet, LINE)
    return f"IF(INDEX({lines},{line}+1)={line},{line}+1,MATCH({line},{lines},0))"
