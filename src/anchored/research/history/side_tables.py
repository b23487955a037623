"""Tables beside the panel, such as prices and returns, read by the panel's own parsers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Floats, Integers, Labels, Moments
from anchored.base.errors import PanelError, listed
from anchored.panel.choices.options import ReadOptions
from anchored.panel.joining.subjects import matching_subjects
from anchored.panel.known.timeline import NONE
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.headers import KINDS, Header, Layout, find_header
from anchored.panel.model import Origin, Panel
from anchored.panel.parse.names import subject_identity
from anchored.panel.sources.grid import Grid
from anchored.panel.sources.opening import TableSource, open_source


class SideTable(NamedTuple):
    """The rows that hold at least one number."""

    origin: Origin
    row: Integers
    # As `subject_identity` spells it, to be matched with a panel's subjects in that spelling.
    subject: Labels
    # Empty texts where the table has no such column.
    period: Labels
    timestamp: Moments | None
    zoned: bool | None
    numbers: dict[str, Floats]

    def firms_in(self, panel: Panel) -> Integers:
        """Each row's firm as the panel numbers it, or NONE."""
        subjects = panel.keys.subject.texts
        found = matching_subjects(self.subject.texts, subjects)
        firm = np.array([NONE if each is None else each for each in found], np.int64)
        if (firm == NONE).all():
            raise PanelError(
                f"{self.origin} shares no ticker with your estimates. It has "
                f"{listed(self.subject.texts, 3)}, and they have {listed(subjects, 3)}."
            )
        return firm[self.subject.codes]


def read_table(
    source: TableSource,
    layout: Layout,
    options: ReadOptions | None,
    *,
    other_numbers: bool = False,
    wall_clock: bool = False,
) -> SideTable:
    """Read `subject`, and any of `period` and `timestamp`. The layout's other names are numbers.

    With `other_numbers`, so is every other column that holds numbers, under its own header.
    With `wall_clock`, a time that has a zone stays as it is written.
    """
    # The panel's sheet is not this table's, which is found by its headers.
    options = replace(options or ReadOptions(), sheet=None)
    grid, header = _open_table(source, layout, options)
    named = [name for name in header.columns if name not in KINDS]
    others = {
        "_".join(text.lower().split()): at
        for at, text in enumerate(header.texts)
        if other_numbers and text.strip() and at not in header.columns.values()
    }
    others = {name: at for name, at in others.items() if name not in (*KINDS, *header.columns)}
    header = header._replace(columns=header.columns | others)
    rows = Body(grid, header, options)
    names = named + [name for name in others if rows.holds_numbers(name)]
    values = np.array(rows.numbers(names)).reshape(len(names), len(rows))
    has_value = np.asarray(~np.isnan(values).all(axis=0))
    rows.keep(has_value)
    dates, zoned = rows.dates(["timestamp"], wall_clock=wall_clock)
    if (timestamp := dates.get("timestamp")) is not None:
        rows.refuse("timestamp", np.isnat(timestamp), "the row has a value but no date.")
    subject = rows.subjects()
    return SideTable(
        grid.origin,
        rows.numbers_in_file,
        Labels.of(map(subject_identity, subject.texts))[subject.codes],
        rows.periods().labels,
        timestamp,
        zoned,
        dict(zip(names, values[:, has_value], strict=True)),
    )


def _open_table(source: TableSource, layout: Layout, options: ReadOptions) -> tuple[Grid, Header]:
    """In a workbook that marks no sheet, the table is the one sheet that has the headers."""
    found, failures = [], []
    for grid in open_source(source, options).grids:
        try:
            found.append((grid, find_header(grid.head(), layout, options.columns, grid.origin)))
        except PanelError as error:
            failures.append(error)
    if len(found) > 1:
        raise PanelError(
            f"{found[0][0].origin.name} has a table on each of the sheets "
            f"{listed(grid.origin.sheet for grid, _ in found)}. Save one in a file of its own."
        )
    if not found:
        raise failures[0]
    return found[0]
