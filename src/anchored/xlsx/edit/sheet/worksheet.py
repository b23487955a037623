"""Editing one sheet. Whatever is not asked for stays as it was: drawings, notes, print set-up."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from anchored.xlsx.addresses import MAX_COLUMNS, Area, cell_name, parse_area
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.edit.sheet.cell_xml import Block
from anchored.xlsx.edit.sheet.loose_cells import NOTHING_PLACED, Placements
from anchored.xlsx.edit.sheet.sheet_data import SheetData
from anchored.xlsx.markup import Node, element, next_number
from anchored.xlsx.text import escape

_ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr"),
    *("sheetProtection", "protectedRanges", "scenarios", "autoFilter", "sortState"),
    *("dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr", "conditionalFormatting"),
    *("dataValidations", "hyperlinks", "printOptions", "pageMargins", "pageSetup", "headerFooter"),
    *("rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors", "smartTags"),
    *("drawing", "legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects"),
    *("controls", "AlternateContent", "webPublishItems", "tableParts", "extLst"),
)
_ROWS_IN_A_CHUNK = 1024
# No XML holds this character, so it can mark the place of the rows.
_ROWS_GO_HERE = "\0"
# The first and last of some columns, and the element that sets them.
_Run: TypeAlias = tuple[int, int, Node]


class Worksheet:
    """Change the settings first. `write` then hands the whole sheet to the editor."""

    def __init__(self, editor: Editor, part: str, xml: str | None = None) -> None:
        self.editor, self.part = editor, part
        with editor.package.reading_sheet(part):
            self.data = SheetData(editor.text(part) if xml is None else xml)
        self._document = editor.parsed(part, self.data.frame)
        self.root = self._document.children()[0]

    def add(self, xml: str) -> Node:
        return self.root.add(xml, _ORDER)

    def ensure(self, tag: str) -> Node:
        return self.root.ensure(tag, _ORDER)

    def areas_of(self, tag: str) -> list[Area]:
        """Those of the elements such as mergeCell."""
        found = (parse_area(each.get("ref")) for each in self.root.descendants(tag))
        return [area for area in found if area]

    def freeze(self, rows: int, columns: int) -> None:
        """Keep the first rows and columns in view, unless the sheet has panes already."""
        views = self.ensure("sheetViews")
        view = views.child("sheetView") or views.add('<sheetView workbookViewId="0"/>')
        if view.child("pane") is None:
            corner = "bottomRight" if columns else "bottomLeft"
            pane = element(
                "pane",
                xSplit=columns or None,
                ySplit=rows,
                topLeftCell=cell_name(rows + 1, columns + 1),
                activePane=corner,
                state="frozen",
            )
            view.add(pane, ["pane"])

    def fit_page_width(self) -> None:
        """Print in landscape, one page wide, unless the sheet has a page set-up already."""
        if self.root.child("pageSetup") is None:
            order = ("tabColor", "outlinePr", "pageSetUpPr")
            self.ensure("sheetPr").ensure("pageSetUpPr", order).set("fitToPage", 1)
            self.add('<pageSetup orientation="landscape" fitToHeight="0"/>')

    def allow_numbers_as_text(self, area: Area) -> None:
        """Excel then offers nobody to turn a ticker such as 0700 into a number."""
        if self.root.child("ignoredErrors") is None:
            flag = element("ignoredError", sqref=area, numberStoredAsText=1)
            self.add(element("ignoredErrors", flag))

    def take_highlights(self, is_wanted: Callable[[str], bool]) -> list[Node]:
        """Remove the conditional formats that have certain formulas, and give their rules."""
        taken = []
        for group in self.root.children("conditionalFormatting"):
            rules = [
                rule
                for rule in group.children("cfRule")
                if any(is_wanted(formula.text) for formula in rule.children("formula"))
            ]
            group.remove(*rules)
            taken += rules
            if rules and not group.children("cfRule"):
                self.root.remove(group)
        return taken

    def highlight(self, area: Area, formula: str, style: object, priority: object = None) -> None:
        priority = priority or next_number(self.root.descendants("cfRule"), "priority")
        test = element("formula", escape(formula))
        rule = element("cfRule", test, type="expression", dxfId=style, priority=priority)
        self.add(element("conditionalFormatting", rule, sqref=area))

    def width(self, column: int) -> float | None:
        """None where the column has the usual width."""
        for first, last, setting in self._column_runs():
            if first <= column <= last and setting.get("width").replace(".", "", 1).isdecimal():
                return float(setting.get("width"))
        return None

    def set_widths(self, widths: Mapping[int, float], hide_unless_wide: bool = False) -> None:
        if not widths:
            return
        runs, listing = self._column_runs(), self.ensure("cols")
        for column, width in widths.items():
            setting = _own_run(runs, column, f"<{listing.prefix}col/>")
            setting.set("width", f"{width:g}")
            setting.set("customWidth", 1)
            if hide_unless_wide:
                setting.set("hidden", None if width else 1)
        self.root.remove(*self.root.children("cols")[1:])
        listing.content = [each for _, _, each in sorted(runs, key=lambda run: run[0])]

    def write(
        self,
        blocks: Sequence[Block],
        cleared: Sequence[Area] = (),
        date1904: bool = False,
        placed: Placements = NOTHING_PLACED,
    ) -> None:
        """The `cleared` areas are old tables. They are emptied, and their hidden rows shown."""
        try:
            used, rows = self.data.rewritten(cleared, blocks, date1904, placed)
        except ValueError as error:
            raise self.editor.package.damaged(self.part, "has a row that never ends") from error
        self.ensure("dimension").set("ref", used)
        self.ensure("sheetData").content = [_ROWS_GO_HERE]
        before, after = str(self._document).split(_ROWS_GO_HERE)
        self.editor.replace(self.part, _chunks(before, rows, after))

    def _column_runs(self) -> list[_Run]:
        settings = [each for listing in self.root.children("cols") for each in listing.children()]
        return [
            (int(each.get("min")), min(int(each.get("max")), MAX_COLUMNS), each)
            for each in settings
            if each.get("min").isdecimal() and each.get("max").isdecimal()
        ]


def _own_run(runs: list[_Run], column: int, blank: str) -> Node:
    """The settings of one column, split from any run of columns that it shares them with."""
    shared = next((run for run in runs if run[0] <= column <= run[1]), None)
    if shared:
        runs.remove(shared)
    first, last, source = shared or (column, column, Node(blank))
    for low, high in ((first, column - 1), (column + 1, last), (column, column)):
        if low <= high:
            runs.append((low, high, setting := Node(source.opening)))
            setting.set("min", low)
            setting.set("max", high)
    return setting


def _chunks(before: str, rows: Iterator[str], after: str) -> Iterator[bytes]:
    yield before.encode()
    while chunk := "".join(islice(rows, _ROWS_IN_A_CHUNK)):
        yield chunk.encode()
    yield after.encode()
