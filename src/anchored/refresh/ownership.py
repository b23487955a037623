"""Which cells are Anchored's to overwrite: those of three tables, known by their names.

A table's name survives a save by Excel or LibreOffice, and shows alike in a closed file and in
running Excel. A sheet is ours if it holds one of these tables, or nothing at all.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from anchored.base.errors import WorkbookError, quoted
from anchored.panel.settings.named_cells import Cell
from anchored.refresh import changes, receipt
from anchored.rule.fields import FIELDS
from anchored.rule.gate import REASON_NAMES
from anchored.xlsx.addresses import Area, cell_name


class Slot(NamedTuple):
    """One of our tables."""

    name: str
    sheet: str
    # The row of its header when it is first made, in column A. The user may move it later.
    top: int
    # Every header that it can have.
    headers: tuple[str, ...]
    # The column in which every row that we write has one of `marks`.
    marked_by: str
    marks: tuple[str, ...]
    has_filter: bool = True

    def in_the_way(self, new: Area, obstacle: str) -> WorkbookError:
        """`obstacle` is such as "the cell B40"."""
        return WorkbookError(
            f"{self.sheet}: {obstacle} is in the way of the table {self.name}, which now needs "
            f"{new}. Move it, and refresh again."
        )


PUBLICATION = Slot(
    "Anchored_Publication",
    "Publication",
    1,
    tuple(FIELDS),
    "eligibility_reason",
    REASON_NAMES,
)
RECORD = Slot(
    "Anchored_Run",
    "Changes",
    1,
    receipt.RECEIPT_HEADERS,
    receipt.RECEIPT_HEADERS[0],
    receipt.ITEMS,
    False,
)
CHANGES = Slot(
    "Anchored_Changes",
    "Changes",
    len(receipt.ITEMS) + 3,
    changes.CHANGE_HEADERS,
    "change",
    changes.CHANGE_NAMES,
)
SLOTS = (PUBLICATION, RECORD, CHANGES)


@dataclass(frozen=True)
class FoundTable:
    """One of our tables as the workbook has it now."""

    slot: Slot
    sheet: str
    # Its header and data.
    area: Area
    # The values in that area. An empty cell is None or "".
    rows: Sequence[Sequence[Cell]]
    has_totals: bool

    @cached_property
    def columns(self) -> dict[str, Sequence[Cell]]:
        return {str(header or ""): cells for header, *cells in zip(*self.rows, strict=True)}

    @property
    def our_body(self) -> list[Area]:
        """Its rows, without the header and the user's columns."""
        headers = enumerate(self.rows[0], self.area.left)
        return self.area.body.in_columns(at for at, name in headers if name in self.slot.headers)

    @cached_property
    def keys(self) -> list[changes.Key]:
        blank = [None] * (len(self.rows) - 1)
        parts = (self.columns.get(name, blank) for name in changes.KEY_HEADERS)
        return list(zip(*([str(cell or "") for cell in part] for part in parts), strict=True))


def our_cells(found: Mapping[Slot, FoundTable], sheet: str) -> list[Area]:
    """The bodies of our tables on a sheet, which is named in lower case."""
    return [
        area for each in found.values() if each.sheet.lower() == sheet for area in each.our_body
    ]


def check_sheets(found: Mapping[Slot, FoundTable], sheets_in_use: Collection[str]) -> None:
    """`sheets_in_use` names the sheets that hold anything."""
    for slot, table in found.items():
        if table.sheet.lower() != slot.sheet.lower():
            raise WorkbookError(
                f"The table {slot.name} is on the sheet {quoted(table.sheet)}. To refresh it, name "
                f"that sheet {slot.sheet}. To keep it as it is, give the table another name."
            )
    ours = {table.sheet.lower() for table in found.values()}
    for slot in SLOTS:
        if slot.sheet.lower() in {name.lower() for name in sheets_in_use} - ours:
            raise WorkbookError(
                f"The sheet {slot.sheet} is your own: it is not empty, and has no table named "
                f"{slot.name}. Rename or delete it, and refresh again."
            )


def added_columns(table: FoundTable) -> dict[int, str]:
    """The headers of the columns that the user has added to one of our tables, by position."""
    slot = table.slot
    if table.has_totals:
        raise WorkbookError(
            f"{table.sheet}: the table {slot.name} has a total row, which is in the way of new "
            "rows. Turn off Table Design > Total Row, and put totals above or beside the table."
        )
    if slot.marked_by not in table.columns:
        raise WorkbookError(
            f"{table.sheet}: the table {slot.name} has lost its column {slot.marked_by}. "
            "Restore it, or delete the table, and refresh again."
        )
    headers = [str(header or "") for header in table.rows[0]]
    ours = [at for at, header in enumerate(headers) if header in slot.headers]
    # Typing just under a table makes Excel take that row into it.
    for row, mark in enumerate(table.columns[slot.marked_by], 1):
        for at in ours if mark not in slot.marks else ():
            if table.rows[row][at] not in (None, ""):
                address = cell_name(table.area.top + row, table.area.left + at)
                raise WorkbookError(
                    f"{table.sheet}!{address}: Anchored did not write this row of the table "
                    f"{slot.name}. Move it out of the table or delete it, and refresh again."
                )
    return {at: header for at, header in enumerate(headers) if at not in ours}
