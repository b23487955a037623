"""Adding cell styles to a workbook. Existing ones keep their numbers, and none is added twice."""

from functools import cached_property
from typing import NamedTuple

from anchored.xlsx.edit.book_editor import BookEditor
from anchored.xlsx.markup import MAIN, Node, element, next_number, parse

_ORDER = (
    *("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs"),
    *("tableStyles", "colors", "extLst"),
)
_BUILT_IN_FORMATS = {"General": 0, "0": 1, "0.00": 2, "#,##0": 3, "0.00%": 10, "@": 49}
_FIRST_OWN_FORMAT = 164
_PLAIN_CELL = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'
# Excel takes the first entries of these lists to be its defaults, whatever they say.
_DEFAULTS = {
    "fonts": ['<font><sz val="11"/><name val="Calibri"/><family val="2"/></font>'],
    "fills": [f'<fill><patternFill patternType="{kind}"/></fill>' for kind in ("none", "gray125")],
    "borders": ["<border><left/><right/><top/><bottom/><diagonal/></border>"],
    "cellStyleXfs": [_PLAIN_CELL],
    "cellXfs": [_PLAIN_CELL],
    "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
}


class Style(NamedTuple):
    """Colours are RRGGBB. The typeface and its size are the workbook's own."""

    number_format: str = "General"
    bold: bool = False
    colour: str | None = None
    fill: str | None = None
    # left, center or right
    align: str | None = None
    indent: int = 0


class Styles:
    def __init__(self, editor: BookEditor) -> None:
        self._editor = editor
        self._known: dict[Style, int] = {}

    def cell(self, style: Style) -> int:
        """The number that a cell's `s` takes."""
        if style not in self._known:
            self._known[style] = self._position("cellXfs", self._cell_format(style))
        return self._known[style]

    def highlight(self, style: Style) -> int:
        """The number that a conditional format's `dxfId` takes."""
        emphasis = "<b/>" * style.bold + _colour("color", style.colour)
        font = element("font", emphasis) if emphasis else ""
        fill = f"<fill><patternFill>{_colour('bgColor', style.fill)}</patternFill></fill>"
        return self._position("dxfs", element("dxf", font + (fill if style.fill else "")))

    @cached_property
    def _root(self) -> Node:
        editor, owner = self._editor, self._editor.book.part
        parts = editor.package.related(owner, "styles")
        # Some readers look for this part by its usual name alone.
        name = "xl/styles{}.xml" if "xl/styles.xml" in editor else "xl/styles.xml"
        part = parts or editor.add(owner, "styles", name, element("styleSheet", xmlns=MAIN))
        return editor.xml(part[0])

    def _cell_format(self, style: Style) -> str:
        for tag in _DEFAULTS:
            self._list(tag)
        font = fill = 0
        if style.bold or style.colour:
            font = self._position("fonts", self._font(style))
        if style.fill:
            colours = _colour("fgColor", style.fill) + '<bgColor indexed="64"/>'
            pattern = element("patternFill", colours, patternType="solid")
            fill = self._position("fills", element("fill", pattern))
        number_format = self._number_format(style.number_format)
        alignment = element("alignment", horizontal=style.align, indent=style.indent or None)
        return element(
            "xf",
            alignment if style.align else "",
            numFmtId=number_format,
            fontId=font,
            fillId=fill,
            borderId=0,
            xfId=0,
            applyNumberFormat=1 if number_format else None,
            applyFont=1 if font else None,
            applyFill=1 if fill else None,
            applyAlignment=1 if style.align else None,
        )

    def _font(self, style: Style) -> str:
        usual = self._list("fonts").children()[0]

        def copied(*tags: str) -> str:
            return "".join(
                element(tag, val=n.get("val")) for tag in tags if (n := usual.child(tag))
            )

        bold = "<b/>" * style.bold
        typeface = copied("name", "family", "charset", "scheme")
        return element("font", bold + copied("sz") + _colour("color", style.colour) + typeface)

    def _number_format(self, code: str) -> int:
        if code in _BUILT_IN_FORMATS:
            return _BUILT_IN_FORMATS[code]
        formats = self._list("numFmts")
        for each in formats.children():
            # Excel saves a hyphen or a space with a backslash before it.
            if (
                each.get("formatCode").replace("\\", "") == code
                and each.get("numFmtId").isdecimal()
            ):
                return int(each.get("numFmtId"))
        # Conditional formats draw their numbers from the same series.
        number = next_number(self._root.descendants("numFmt"), "numFmtId", _FIRST_OWN_FORMAT)
        formats.add(element("numFmt", numFmtId=number, formatCode=code))
        formats.recount()
        return number

    def _list(self, tag: str) -> Node:
        entries = self._root.ensure(tag, _ORDER)
        for default in _DEFAULTS.get(tag, [])[len(entries.children()) :]:
            entries.add(default)
            entries.recount()
        return entries

    def _position(self, tag: str, xml: str) -> int:
        entries, wanted = self._list(tag), parse(xml).children()[0]
        existing = entries.children()
        # From the end, where ours are: an old workbook can have tens of thousands.
        for position in reversed(range(len(existing))):
            if _same(existing[position], wanted):
                return position
        entries.add(xml)
        entries.recount()
        return len(existing)


def _same(one: Node, other: Node) -> bool:
    ones, others = one.children(), other.children()
    return (
        (one.tag, len(ones)) == (other.tag, len(others))
        and one.attributes == other.attributes
        and all(map(_same, ones, others))
    )


def _colour(tag: str, colour: str | None) -> str:
    return element(tag, rgb=f"FF{colour}") if colour else ""
