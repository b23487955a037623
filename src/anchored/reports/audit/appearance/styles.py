"""A workbook's styles, in a form that does not depend on the program that saved them."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from anchored.base.errors import quoted
from anchored.reports.audit.appearance.elements import (
    child,
    has_foreign_elements,
    is_set,
    number,
    tag,
)
from anchored.reports.audit.pages.looks import DAY_FORMAT, moment
from anchored.sheets.pages import Look
from anchored.sheets.theme import NAVY
from anchored.xlsx.edit.styles import Style
from anchored.xlsx.read.book import Book

_BLACK = "000000"
# Excel saves an ISO date as format 14 or 22 where that is the computer's own form.
_BUILT_IN = {
    0: "General",
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    14: DAY_FORMAT,
    22: moment(zoned=False),
    49: "@",
}
_FORMAT_PIECE = re.compile(r'"([^"]*)"|\\(.)|([- :])|\[\$-[0-9A-F]{3,4}\]|(.)', re.DOTALL)
_DEEPEST_INDENT = 2
_LAST_LATIN_LETTER = "\u024f"


class CellStyle(NamedTuple):
    number_format: str = "General"
    typeface: str = ""
    size: float = 0
    bold: bool = False
    colour: str = _BLACK
    fill: str | None = None
    side: str = ""
    wrap: bool = False
    # What no cell of an audit has, such as a strike-through or turned text.
    effects: tuple[str, ...] = ()

    @property
    def is_painted(self) -> bool:
        """Whether it shows even in an empty cell."""
        return self.fill is not None or bool(self.effects)

    def unlike(self, look: Look, in_any_typeface: bool = False) -> tuple[str, str] | None:
        """The first way in which it differs from a look, and the detail."""
        if self.fill != look.fill:
            return "the fill was changed", ""
        if self.effects:
            return "a style was added", ", ".join(self.effects)
        if _meaning(self.number_format) != _meaning(look.number_format):
            formats = f"it is {quoted(self.number_format)}, not {quoted(look.number_format)}"
            return "the number format was changed", formats
        if self.colour != (look.colour or _BLACK):
            return "the colour of the text was changed", ""
        is_other_typeface = self.typeface != look.typeface and not in_any_typeface
        if is_other_typeface or (self.size, self.bold) != (look.size, look.bold):
            return "the font was changed", f"it is {quoted(self.typeface)}, size {self.size:g}"
        if (self.side, self.wrap) != (look.side, look.wrap):
            return "the alignment was changed", ""
        return None


class BookStyles(NamedTuple):
    # By their numbers. A conditional style that no audit has is None.
    cells: list[CellStyle]
    conditional: list[Style | None]
    # Every width is counted in digits of this font.
    base_size: float
    has_foreign_elements: bool


def read_styles(book: Book) -> BookStyles:
    parts = book.package.related(book.part, "styles")
    root = book.package.xml(parts[0]) if parts else Element("")
    codes = dict(_BUILT_IN)
    for each in root.iterfind("{*}numFmts/*"):
        codes[int(number(each.get("numFmtId")))] = each.get("formatCode", "")

    def entry(listing: str, position: str | None) -> Element:
        entries, at = root.findall(f"{{*}}{listing}/*"), number(position or "0")
        return entries[int(at)] if 0 <= at < len(entries) else Element("")

    def cell_style(xf: Element) -> CellStyle:
        font, alignment = entry("fonts", xf.get("fontId")), child(xf, "alignment")
        format_id = int(number(xf.get("numFmtId", "0")))
        border = entry("borders", xf.get("borderId"))
        return CellStyle(
            number_format=codes.get(format_id, f"built-in {format_id}"),
            typeface=child(font, "name").get("val", ""),
            size=number(child(font, "sz").get("val")),
            bold=_has(font, "b"),
            colour=_colour(font.find("{*}color")),
            fill=_fill(entry("fills", xf.get("fillId"))),
            side=alignment.get("horizontal", ""),
            wrap=is_set(alignment.get("wrapText")),
            effects=(*_font_effects(font), *_cell_effects(xf, border)),
        )

    return BookStyles(
        cells=[cell_style(xf) for xf in root.iterfind("{*}cellXfs/*")],
        conditional=[_conditional(dxf) for dxf in root.iterfind("{*}dxfs/*")],
        base_size=number(child(entry("fonts", "0"), "sz").get("val")),
        has_foreign_elements=has_foreign_elements(root),
    )


def has_other_script(text: str) -> bool:
    """LibreOffice gives such a text, or each part of it, whichever typeface has its letters."""
    return max(text, default="") > _LAST_LATIN_LETTER


def is_plain_run(font: Element) -> bool:
    """Whether a part of a text looks as a ticker or a label does, in whatever typeface."""
    is_usual_size = 10 <= number(child(font, "sz").get("val", "11")) <= 11
    is_dark = _colour(font.find("{*}color")) in (_BLACK, NAVY)
    return is_usual_size and is_dark and not any(_font_effects(font))


def _meaning(number_format: str) -> list[str]:
    """Programs differ in how they quote a format's plain characters, and in its letter case."""
    meaning: list[str] = []
    for text, escaped, plain, code in _FORMAT_PIECE.findall(number_format):
        meaning += [f"\\{each}" for each in text + escaped + plain] + list(code.lower())
    return meaning


def _has(font: Element, name: str) -> bool:
    return any(is_set(each.get("val", "1")) for each in font.iterfind(f"{{*}}{name}"))


def _colour(colour: Element | None) -> str:
    """An audit gives each colour in full, and a save keeps it so."""
    if colour is None:
        return _BLACK
    return colour.get("rgb", "")[-6:].upper() if list(colour.attrib) == ["rgb"] else "another"


def _fill(fill: Element) -> str | None:
    pattern = child(fill, "patternFill")
    kind = pattern.get("patternType", "none")
    if kind == "solid":
        return _colour(pattern.find("{*}fgColor"))
    return None if kind == "none" and all(each is pattern for each in fill) else "a pattern"


def _font_effects(font: Element) -> Iterator[str]:
    named = {
        "i": "italics",
        "u": "underline",
        "strike": "strike-through",
        "vertAlign": "superscript",
    }
    yield from (effect for name, effect in named.items() if _has(font, name))
    if child(font, "charset").get("val") == "2":
        yield "symbols"
    if len({tag(each) for each in font}) < len(font):
        yield "a font that is stated twice"


def _cell_effects(xf: Element, border: Element) -> Iterator[str]:
    alignment = child(xf, "alignment")
    named = {
        "textRotation": "turned text",
        "shrinkToFit": "shrink to fit",
        "readingOrder": "direction",
    }
    yield from (effect for name, effect in named.items() if is_set(alignment.get(name)))
    if not 0 <= number(alignment.get("indent", "0")) <= _DEEPEST_INDENT:
        yield "an indent"
    if is_set(child(xf, "protection").get("hidden")):
        yield "a hidden formula"
    lines = {(tag(each), each.get("style")) for each in border if is_set(each.get("style"))}
    if lines - {("bottom", "thin"), ("top", "thin")}:
        yield "a border"
    if len(xf) > len({tag(each) for each in xf} & {"alignment", "protection"}):
        yield "a control"


def _conditional(dxf: Element) -> Style | None:
    font, pattern = child(dxf, "font"), child(child(dxf, "fill"), "patternFill")
    is_plain = (
        [tag(each) for each in dxf] == ["font", "fill"]
        and not {tag(each) for each in font} & {"sz", "name"}
        and not any(_font_effects(font))
        and pattern.get("patternType", "solid") == "solid"
    )
    colour, fill = _colour(font.find("{*}color")), _colour(pattern.find("{*}bgColor"))
    return Style(bold=_has(font, "b"), colour=colour, fill=fill) if is_plain else None
