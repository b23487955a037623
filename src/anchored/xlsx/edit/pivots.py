"""Pivot tables that draw on a range, a name or a table of this workbook."""

from collections.abc import Iterator
from typing import NamedTuple

from anchored.xlsx.addresses import Area, parse_area
from anchored.xlsx.edit.editor import Editor
from anchored.xlsx.formulas.references import on_sheet
from anchored.xlsx.markup import Node
from anchored.xlsx.read.book import Book


class Pivot(NamedTuple):
    sheet: str
    area: Area
    cache_part: str
    # The formula of what it reads. Empty where that is outside the workbook.
    source: str

    def refresh_on_load(self, editor: Editor) -> None:
        editor.xml(self.cache_part).set("refreshOnLoad", 1)

    def ranges(self, editor: Editor) -> list[Node]:
        """The elements that give its source by `sheet` and `ref`."""
        found = editor.xml(self.cache_part).descendants("worksheetSource", "rangeSet")
        return [each for each in found if each.get("ref") and self.source]


def pivots_of(book: Book) -> Iterator[Pivot]:
    package = book.package
    for sheet, part in book.parts_on_sheets("pivotTable"):
        location = package.xml(part).find("{*}location")
        if location is None or not (area := parse_area(location.get("ref", ""))):
            continue
        for cache_part in package.related(part, "pivotCacheDefinition"):
            sources = package.xml(cache_part).iterfind("{*}cacheSource//*")
            formulas = filter(None, (_formula(each.attrib) for each in sources))
            yield Pivot(sheet.name, area, cache_part, ",".join(formulas))


def _formula(source: dict[str, str]) -> str:
    if any(key.endswith("}id") for key in source):
        return ""
    reference = source.get("name") or source.get("ref", "")
    return on_sheet(source["sheet"], reference) if reference and "sheet" in source else reference
