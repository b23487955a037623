"""Edits to a workbook as a whole: its list of sheets, and how it calculates."""

from anchored.base.errors import WorkbookError
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.markup import MAIN, RELATIONSHIPS, element, is_on, link, next_number
from anchored.xlsx.read.book import Book

_ORDER = (
    *("fileVersion", "fileSharing", "workbookPr", "AlternateContent", "revisionPtr"),
    *("workbookProtection", "bookViews", "sheets", "functionGroups", "externalReferences"),
    *("definedNames", "calcPr"),
)
_SHEET_PARTS = "xl/worksheets/sheet{}.xml"
_EMPTY_SHEET = (
    f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}">'
    '<sheetFormatPr defaultRowHeight="15"/><sheetData/></worksheet>'
)


class BookEditor(Editor):
    def __init__(self, book: Book) -> None:
        super().__init__(book.package)
        self.book = book

    def check_editable(self) -> None:
        """Refuse the kinds of workbook that any edit would harm."""
        root = self.xml(self.book.part)
        if root.get(f"xmlns:{root.prefix}".rstrip(":")) != MAIN:
            cause = "is in the Strict Open XML format. Save it as an Excel Workbook"
        elif self.package.related("", "origin"):
            cause = "is digitally signed, and a change would void that. Use an unsigned copy"
        elif self.package.related(self.book.part, "revisionHeaders"):
            cause = "is a legacy shared workbook, which cannot hold a table. Unshare it"
        else:
            return
        raise WorkbookError(f"{self.book.name} {cause}.")

    def add_sheet(self, name: str) -> str:
        """Gives the new part. It goes last, as names and views know the others by position."""
        root = self.xml(self.book.part)
        if any(is_on(each.get("lockStructure")) for each in root.children("workbookProtection")):
            raise WorkbookError(
                f"{self.book.name} is protected against new sheets, and has no sheet {name}. "
                "Add an empty one, or turn off Review > Protect Workbook."
            )
        part, link_id = self.add(self.book.part, "worksheet", _SHEET_PARTS, _EMPTY_SHEET)
        if root.child("bookViews") is None:  # A sheet's frozen panes belong to a window.
            root.add("<bookViews><workbookView/></bookViews>", _ORDER)
        sheets = root.ensure("sheets", _ORDER)
        number = next_number(sheets.children(), "sheetId")
        sheets.add(element("sheet", name=name, sheetId=number, **link(root, link_id)))
        return part

    def drop_calculation_chain(self) -> None:
        """Excel calls a file damaged if this lists a formula that is gone. It makes a new one."""
        for part in self.package.related(self.book.part, "calcChain"):
            self.drop(self.book.part, part)

    def recalculate_on_load(self) -> None:
        """Excel obeys this even where calculation is manual."""
        settings = self.xml(self.book.part).ensure("calcPr", _ORDER)
        if not is_on(settings.get("fullCalcOnLoad")):
            settings.set("fullCalcOnLoad", 1)
