"""What a refresh puts on its two sheets, as plain data for the command and the ribbon alike."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from anchored.base.columns import Table, row_count
from anchored.base.errors import WorkbookError, listed
from anchored.publish import Publication
from anchored.refresh.carrying.following import Reshaping
from anchored.refresh.carrying.moves import KEPT
from anchored.refresh.carrying.plan import Carrying, plan_carrying
from anchored.refresh.carrying.surroundings import Surroundings
from anchored.refresh.changes import changes_since, count_changes, keys_of, with_notices
from anchored.refresh.ownership import (
    CHANGES,
    PUBLICATION,
    RECORD,
    FoundTable,
    Slot,
    added_columns,
    check_sheets,
)
from anchored.refresh.receipt import Receipt, record_table
from anchored.rule.fields import ALWAYS
from anchored.sheets.table_page import in_reading_order
from anchored.sheets.theme import TEXT, ColumnLayout, lay_out
from anchored.xlsx.addresses import Area
from anchored.xlsx.edit.sheet.cell_xml import check_fits


class TableContent(NamedTuple):
    """One table to write. Check that its `new_ground` is empty first."""

    slot: Slot
    columns: Table
    layout: list[ColumnLayout]
    # The header, the data and the user's columns. A table without data has one blank row.
    area: Area
    # What to clear. None where the table is yet to be made.
    old_area: Area | None = None
    # The headers of the user's own columns, by their position in the table.
    added: Mapping[int, str] = {}
    # The last refresh wrote these same headers, so the user's widths and formats stand.
    keeps_look: bool = False

    @property
    def headers(self) -> list[str]:
        ours = iter(self.columns)
        return [
            self.added.get(at) or next(ours) for at in range(len(self.columns) + len(self.added))
        ]

    @property
    def old_bottom(self) -> int:
        return (self.old_area or self.area).bottom

    @property
    def new_ground(self) -> list[Area]:
        """The areas that the table grows into."""
        old, new = self.old_area, self.area
        if old is None:
            return [new]
        below = new._replace(top=old.bottom + 1)
        beside = new._replace(left=old.right + 1, bottom=min(old.bottom, new.bottom))
        return [area for area in (beside, below) if area.rows and area.columns]

    def layouts(self, headers: Sequence[str]) -> dict[int, ColumnLayout]:
        """By the number of each of our columns, on a sheet that has the headers in this order."""
        return {self.area.left + headers.index(each.header): each for each in self.layout}

    def our_areas(self, area: Area | None) -> list[Area]:
        """The old or the new area without the user's columns."""
        if area is None:
            return []
        return area.in_columns(at for at in area.columns if at - area.left not in self.added)


class RefreshContents(NamedTuple):
    # The publication comes first.
    tables: list[TableContent]
    # Such as "2 newly refused, 5 reported".
    changes: str
    carrying: Carrying

    @property
    def sheets(self) -> list[str]:
        """Those that are written."""
        return [PUBLICATION.sheet, CHANGES.sheet, *([KEPT] if self.carrying.moves.headers else [])]


def refreshed_contents(
    publication: Publication,
    found: Mapping[Slot, FoundTable],
    sheets_in_use: Collection[str],
    around: Surroundings,
) -> RefreshContents:
    """`found` holds those of `ownership.SLOTS` that the workbook has.

    `sheets_in_use` need only say which of Publication and Changes exist and hold anything.
    """
    check_sheets(found, sheets_in_use)
    record = Receipt.read(found[RECORD].columns if RECORD in found else {})
    record.check_sets(publication.sets)
    previous = found[PUBLICATION].columns if PUBLICATION in found else {}
    record.check_columns(previous)
    keys = keys_of(publication)
    changes = changes_since(previous, publication, keys)
    had_rows = any(previous.get(PUBLICATION.marked_by, []))
    is_first = not (had_rows or (previous and record.as_of))
    is_same_form = had_rows and record.has_the_form_of(publication)

    published = publication.columns
    has_these_columns = published.keys() == previous.keys() & set(PUBLICATION.headers)
    if has_these_columns and (record.has_the_form_of(publication) or not record.as_of):
        # The user may have dragged the columns into another order.
        published = {name: published[name] for name in previous if name in published}
    elif previous and tuple(previous)[: len(ALWAYS)] != ALWAYS:
        published = dict(in_reading_order(published, publication.fields)[0])

    def placed(slot: Slot, columns: Table) -> TableContent:
        return _place(slot, columns, found.get(slot), publication.zoned, is_same_form)

    # A notice makes the list of changes longer, which may call for one more edit and its notice.
    table, room = placed(PUBLICATION, published), 0
    while True:
        listing = placed(CHANGES, with_notices(changes, [], room))
        changing = [each for each in (table, listing) if each.slot in found]
        reshapings = [_reshaping(found[each.slot], each, around) for each in changing]
        carrying = plan_carrying(found, reshapings, keys, around)
        if len(carrying.notices) <= room:
            break
        room = len(carrying.notices)
    listing = placed(CHANGES, with_notices(changes, carrying.notices, room)) if room else listing
    counts = "; ".join([count_changes(listing.columns), *record.changed_settings(publication)])
    receipt = placed(RECORD, record_table(publication, record, is_first, counts))
    return RefreshContents([table, receipt, listing], counts, carrying)


def new_widths(
    tables: Iterable[tuple[TableContent, Sequence[str]]], width_of: Callable[[int], float | None]
) -> dict[int, float]:
    """What a refresh sets on one sheet. Each table comes with its headers in the sheet's order.

    Tables share a sheet's columns, and the widest need wins. Where the look is kept, the user's
    width stands unless a number would show as ####. A hidden column, of width 0, stays hidden.
    """
    widths: dict[int, float] = {}
    for table, headers in tables:
        for number, column in table.layouts(headers).items():
            needed = column.value_width if table.keeps_look else column.width
            is_text = column.style.number_format == TEXT
            stands = table.keeps_look and (is_text or not 0 < (width_of(number) or 0) < needed)
            if not stands and needed > widths.get(number, 0):
                widths[number] = needed
    return widths


def _reshaping(old: FoundTable, new: TableContent, around: Surroundings) -> Reshaping:
    area = new.area._replace(right=old.area.right) if around.shifts_columns else new.area
    return Reshaping(old.slot, old.sheet.lower(), old.area, area, [*old.columns], new.headers)


def _place(
    slot: Slot, columns: Table, old: FoundTable | None, zoned: bool, is_same_form: bool
) -> TableContent:
    top, left = (old.area.top, old.area.left) if old else (slot.top, 1)
    added = added_columns(old) if old else {}
    area = Area(top, left, top + max(row_count(columns), 1), left + len(columns) + len(added) - 1)
    check_fits(area)
    layout = lay_out(columns, zoned)
    if slot is RECORD:  # Its long texts run on over the empty cells beside them.
        layout[-1] = layout[-1]._replace(width=0, value_width=0)
    content = TableContent(slot, columns, layout, area)
    if old is None:
        return content
    if added and area.right != old.area.right:
        raise WorkbookError(
            f"{slot.sheet}: the new fields would move your columns {listed(added.values())}. "
            "Keep the number of fields, or move those columns out of the table. If one of them is "
            "a column of ours that you renamed, give it its name back."
        )
    content = content._replace(old_area=old.area, added=added)
    return content._replace(keeps_look=is_same_form and list(old.columns) == content.headers)
