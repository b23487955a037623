"""What a sheet stores beside its values: its settings, and those of its rows and empty cells."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from anchored.reports.audit.appearance.elements import has_foreign_elements, number
from anchored.xlsx.addresses import Area, parse_area
from anchored.xlsx.edit.sheet.sheet_data import SheetData
from anchored.xlsx.markup import IN_TAG, PREFIX, attributes_of, decode
from anchored.xlsx.read.book import Book, Sheet

_TAG = re.compile(rf"<{PREFIX}(\w+){IN_TAG}>")
_RUN = re.compile(rf"<{PREFIX}(?:r|rPh)[\s>]")


class StoredSheet(NamedTuple):
    # The sheet without its rows.
    root: ElementTree.Element
    # By number, the attributes of each row that is stored.
    rows: dict[int, dict[str, str]]
    # The XML of the rows, and the namespace prefix of its elements.
    data: str
    prefix: str
    # The tags among the rows that no plain row, cell, formula or text has, without their ends.
    unusual_tags: set[str]

    def cells_not_styled(self, styles: Collection[int]) -> Iterator[tuple[Area, int]]:
        """The cells, empty ones too, whose style is none of these, each with its style."""
        usual = "|".join(map(str, styles))
        for found in re.finditer(rf"""s(?<=\ss)\s*=\s*["'](?!(?:{usual})["'])""", self.data):
            opening = _TAG.match(self.data, self.data.rfind("<", 0, found.start()))
            if opening and opening[1] == "c" and opening.end() > found.end():
                stated = attributes_of(opening[0])
                yield (
                    parse_area(stated.get("r", "")) or Area(1, 1, 1, 1),
                    int(number(stated.get("s"))),
                )

    @property
    def has_text_in_runs(self) -> bool:
        return any(map(_RUN.match, self.unusual_tags))

    @property
    def has_odd_markup(self) -> bool:
        """Such as a comment among the cells. Programs differ over what it leaves to be shown."""
        other_tag = rf"<(?!/?{re.escape(self.prefix)}(?!sheetData)\w+[\s/>])"
        return (
            any(re.match(other_tag, each) for each in self.unusual_tags)
            or "xmlns" in self.data
            or min(self.rows, default=1) < 1
            or has_foreign_elements(self.root)
        )


def read_stored_sheet(book: Book, sheet: Sheet) -> StoredSheet:
    try:
        stored = SheetData(decode(book.package.read(sheet.part)))
        root = ElementTree.fromstring(stored.frame)
    except (ValueError, ElementTree.ParseError) as error:
        raise book.package.damaged(sheet.part, "cannot be read as a sheet") from error
    data, prefix = stored.xml[stored.start : stored.end], re.escape(stored.prefix)
    rows: dict[int, dict[str, str]] = {}
    row = 0
    for stated in map(attributes_of, re.findall(rf"<{prefix}row(?=[\s/>]){IN_TAG}>", data)):
        row = int(number(stated["r"])) if "r" in stated else row + 1
        rows[row] = stated | rows.get(row, {})
    usual = "|".join(f"{prefix}{tag}[ />]|/{prefix}{tag}>" for tag in ("[cvft]", "is", "row"))
    unusual = re.findall(rf"<(?!{usual})/?[^<\s/>]*+[\s/>]?", data)
    return StoredSheet(root, rows, data, stored.prefix, set(unusual))
