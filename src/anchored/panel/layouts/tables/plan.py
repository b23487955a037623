"""What each column of a table is taken to mean."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from anchored.panel.layouts.declared import WIDE, DeclaredLayout


class ColumnSet(NamedTuple):
    """Columns that are read together, with what their headers say of all their rows."""

    # From our names to positions.
    columns: dict[str, int]
    subject: str | None = None
    metric: str | None = None
    period: str | None = None
    period_length: int | None = None


class Plan(NamedTuple):
    name: str
    sets: Sequence[ColumnSet]
    layout: DeclaredLayout | None = None
    assumed: Sequence[str] = ()
    # The positions of columns that are known not to matter.
    ignored: Collection[int] = ()
    # The header's position among the table's first rows, and its cells.
    row: int = 0
    texts: Sequence[str] = ()
    # The lines above the header, which may state the unit and the currency.
    titles: Sequence[str] = ()
    has_two_rows: bool = False

    @property
    def positions(self) -> set[int]:
        return {at for each in self.sets for at in each.columns.values()}

    @property
    def names(self) -> set[str]:
        return {name for each in self.sets for name in each.columns}

    @property
    def is_sure(self) -> bool:
        """A table with a single source, or two rows of headings, could be a model's side sheet."""
        return self.name != WIDE or ({"model", "consensus"} <= self.names and not self.has_two_rows)
