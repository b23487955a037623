"""Carrying out the plan on the sheets of a closed file."""

from collections.abc import Iterator, Mapping
from functools import partial

from anchored.refresh.carrying.moves import KEPT_HEADER_ROW, KEPT_TITLE, ON_KEPT, ON_PUBLICATION
from anchored.refresh.carrying.plan import Carrying
from anchored.refresh.carrying.users_columns import Filling
from anchored.refresh.changes import KEY_HEADERS
from anchored.refresh.contents import TableContent
from anchored.refresh.in_file.stored_table import StoredTable
from anchored.refresh.in_file.surroundings import users_attachments
from anchored.sheets.theme import HEADER, TEXT
from anchored.xlsx.addresses import MAX_COLUMNS, WHOLE_SHEET, Area, Spot
from anchored.xlsx.edit.sheet.attachments import move_attachment, tidy_lists
from anchored.xlsx.edit.sheet.comments import commented_cells, move_comments
from anchored.xlsx.edit.sheet.loose_cells import LooseCell, Placements
from anchored.xlsx.edit.sheet.worksheet import Worksheet
from anchored.xlsx.edit.styles import Style, Styles

_USUAL_WIDTH = 14


class FileCarrier:
    """Lifts the user's cells. `table` and `old` are the publication's.

    `sheets` is by lower-case name.
    """

    def __init__(
        self,
        carrying: Carrying,
        table: TableContent,
        old: StoredTable | None,
        sheets: Mapping[str, Worksheet],
    ) -> None:
        self._carrying, self._moves = carrying, carrying.moves
        self._table, self._sheets = table, sheets
        self._column_styles = old.column_styles if old else {}
        self._odd_styles = old.odd_styles if old else {}
        self._ours = set(table.layouts(table.headers))
        self._placed = {name: Placements({}, {}, {}) for name in sheets}

    def carry(self, styles: Styles) -> dict[str, Placements]:
        """Gives what each sheet is to get besides our tables."""
        self._blank_the_columns()
        self._move_cells()
        for filling in self._carrying.fillings:
            self._fill(filling)
        self._move_attachments()
        if ON_KEPT in self._sheets:
            self._write_kept(styles)
        return self._placed

    def _blank(self, column: int) -> LooseCell | None:
        style = self._column_styles.get(column)
        return LooseCell().with_style(style) if style else None

    def _blank_the_columns(self) -> None:
        cells, area = self._placed[ON_PUBLICATION].cells, self._table.area
        for row, column in self._carrying.cells:
            if column not in self._ours:
                cells[row, column] = self._blank(column) if row <= area.bottom else None
        for column in (area.left + at for at in self._table.added):
            blank, last = self._blank(column), self._table.old_bottom
            cells |= {(row, column): None for row in range(area.bottom + 1, last + 1)}
            cells |= {(row, column): blank for row in area.body.rows}

    def _move_cells(self) -> None:
        for at in self._carrying.cells & self._odd_styles.keys():
            self._put(Spot(ON_PUBLICATION, *at), LooseCell().with_style(self._odd_styles[at]))
        settings = {}
        for name in (ON_PUBLICATION, ON_KEPT):
            rows = set(self._moves.from_sheet(name))
            ours = self._table.our_areas(self._table.old_area) if name == ON_PUBLICATION else []
            for row, own, cells in self._sheets[name].data.lifted(rows, ours) if rows else ():
                if own:
                    self._placed[name].row_settings[row] = {}
                    settings[self._moves.rows[name, row]] = own
                for column, cell in cells.items():
                    if (spot := Spot(name, row, column)) in self._carrying.typed:
                        self._put(spot, cell)
                    elif name == ON_KEPT:
                        self._put(spot, cell.emptied())
        for new, own in settings.items():
            if new:
                self._placed[new[0]].row_settings[new[1]] = own

    def _put(self, old: Spot, cell: LooseCell) -> None:
        new = self._moves.destination(old)
        if new is None:
            return
        placed = self._placed[new.sheet]
        if new.sheet == ON_KEPT or new.column not in self._ours:
            placed.cells[new.row, new.column] = cell
        elif self._table.keeps_look and cell.style:
            placed.styles[new.row, new.column] = cell.style

    def _fill(self, filling: Filling) -> None:
        cells, column = self._placed[filling.sheet].cells, filling.old.left
        lifted = self._sheets[filling.sheet].data.lifted([min(filling.rows)], [])
        example = next(lifted)[2][column]
        if filling.sheet == ON_PUBLICATION:
            example = example.with_style(self._column_styles.get(column, 0))
        cells |= {
            (row, column): None for row in range(filling.new.bottom + 1, filling.old.bottom + 1)
        }
        for row in self._carrying.rows_to_fill(filling):
            blank = cells.get((row, column))
            cell = example.with_style(blank.style) if blank else example
            cells[row, column] = cell.with_formula(self._carrying.filled_text(filling, row))

    def _move_attachments(self) -> None:
        found = [(name, users_attachments(sheet)) for name, sheet in self._sheets.items()]
        for name, attachments in found:
            for each in attachments:
                move_attachment(each, partial(self._pieces, name, each.is_rule))
        if not self._moves.is_still or ON_KEPT in self._sheets:
            move_comments(self._sheets, lambda old: self._moves.destination(old) or old)
            for sheet in self._sheets.values():
                tidy_lists(sheet)

    def _pieces(self, name: str, is_rule: bool, area: Area) -> Iterator[tuple[Worksheet, Area]]:
        sheet, moves = self._sheets[name], self._moves
        table = next((t for t in self._carrying.tables if t.sheet == name), None)
        if table and is_rule and table.lines_up_with(area) and table.is_spanned_by(area):
            yield sheet, table.stretched(area)
            return
        rows = moves.rows_in(name, area)
        ends = (Spot(name, row, column) for row in rows for column in (area.left, area.right))
        if all(moves.destination(each) == each for each in ends):
            yield sheet, area
            return
        above, below = area._replace(bottom=min(rows) - 1), area._replace(top=max(rows) + 1)
        yield from ((sheet, rest) for rest in (above, below) if rest.rows)
        for row in rows:
            first, last = (
                moves.with_its_row(Spot(name, row, at)) for at in (area.left, area.right)
            )
            if first and last:
                left, right = sorted((first.column, min(last.column, MAX_COLUMNS)))
                yield self._sheets[first.sheet], Area(first.row, left, first.row, right)

    def _write_kept(self, styles: Styles) -> None:
        sheet, placed, headers = self._sheets[ON_KEPT], self._placed[ON_KEPT], self._moves.headers
        placed.cells[1, 1] = LooseCell.of_text(KEPT_TITLE, styles.cell(Style(bold=True)))
        for column, header in headers.items():
            placed.cells[KEPT_HEADER_ROW, column] = LooseCell.of_text(header, styles.cell(HEADER))
        for row, column, text in self._moves.kept_key_cells():
            own = placed.cells.get((row, column))
            style = own.style if own else self._column_styles.get(column, styles.cell(Style(TEXT)))
            placed.cells[row, column] = LooseCell.of_text(text, style)
        shown = {1, *(column for _, column in commented_cells(sheet))}
        shown |= {
            c for c, header in headers.items() if header in KEY_HEADERS or c not in self._ours
        }
        width = self._sheets[ON_PUBLICATION].width
        widths = {c: (width(c) or _USUAL_WIDTH) * (c in shown) for c in {*headers, *shown}}
        widths |= {c: width(c) or _USUAL_WIDTH for _, c in placed.cells if c not in self._ours}
        sheet.set_widths(widths, hide_unless_wide=True)
        sheet.freeze(KEPT_HEADER_ROW, 0)
        sheet.write([], [WHOLE_SHEET], placed=placed)
