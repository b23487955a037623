"""The one chart, against the one that the audit drew. Nothing else may be drawn on any sheet."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from openpyxl.chart import BarChart
from openpyxl.xml.functions import tostring

from anchored.reports.audit.appearance.elements import child, is_set, number, tag
from anchored.reports.audit.checking.differences import Difference
from anchored.reports.audit.checking.stored_formulas import parse_formula
from anchored.reports.audit.pages.largest import CHART_AREA
from anchored.reports.audit.reworking import TOLERANCE
from anchored.xlsx.package import Package
from anchored.xlsx.read.book import Sheet
from anchored.xlsx.text import unescape_controls

USUAL_TYPEFACES = r"Calibri|Carlito|Arial|DejaVu Sans|Liberation Sans|\+m[nj]-\w+|"
# What Excel, LibreOffice and openpyxl add, drop or change when they save, and misleads nobody.
# Each is the end of a path and its value. All else must be as it was written.
_HARMLESS = re.compile(
    rf"""(?:.*/)?(?:
    (?:date1904|lang|roundedCorners|style|autoTitleDeleted|plotVisOnly|dispBlanksAs)@val=.*
    | (?:showDLblsOverMax|dispNaAsBlank|uniqueId|showLeaderLines|axId|crossAx|axPos)@val=.*
    | (?:m..orTickMark|tickMarkSkip|auto|lblAlgn|noMultiLvlLbl)@val=.*
    | Choice@Requires=c14 | ext@uri=.* | printSettings.* | (?:layout|extLst|spPr)=
    | tickLblSkip@val=1 | lblOffset@val=100 | crosses@val=autoZero | crossBetween@val=between
    | valAx/tickLblPos@val=nextTo | catAx/numFmt@sourceLinked=. | dLbls/numFmt@sourceLinked=.
    | (?:catAx|dLbls)/numFmt@formatCode=General | numCache/formatCode=(?:General|0\.00%)
    | spPr/ln(?:=|/.*|@w=1?\d{{1,4}}|@(?:cap|cmpd|algn)=\w+)
    | (?:^|plotArea/|legend/)spPr/(?:noFill=|solidFill/srgbClr@val=(?i:FFFFFF))
    | dLbls/(?:show\w+@val=0|delete@val=1|separator=.*)
    | txPr/(?:lstStyle=|bodyPr(?:=|@wrap=\w+|@vert=horz|@rot=(?:0|-60000000))|p/endParaRPr.*)
    | defRPr(?:=|@b=.|@(?:i|baseline)=0|@spc=(?:-1|0)|@strike=noStrike|@u=none|@sz=1[01]00)
    | defRPr/solidFill/srgbClr@val=000000
    | defRPr/(?:latin|ea|cs)@typeface=(?:{USUAL_TYPEFACES.replace(" ", "[ ]")})
    )""",
    re.VERBOSE | re.DOTALL,
)
# By a word in the path of what differs. The first that fits names it.
_PROBLEMS = {
    "Ref/f=": "the chart is drawn from other cells",
    "Cache/": "the chart's saved values are not those of its cells",
    "Ax/": "an axis of the chart was changed",
    "legend/": "the chart's legend was changed",
    "title/": "a title was added to the chart",
    "Chart/": "the chart's bars or their labels were changed",
    "": "the chart was changed",
}
_NUMBER = re.compile(r"-?[0-9]+\.?[0-9]*([Ee][+-]?[0-9]+)?")
# In DrawingML's unit, a little more than a row's height.
_ROW_HEIGHT = 300_000


def changed_drawings(
    package: Package, sheet: Sheet, chart: BarChart | None, with_saved_values: bool
) -> Iterator[Difference]:
    drawings = package.related(sheet.part, "drawing")
    anchors = [anchor for part in drawings for anchor in package.xml(part)]
    charts = [each for part in drawings for each in package.related(part, "chart")]
    contents = ["from", "to", "graphicFrame", "clientData"]
    frames = [anchor for anchor in anchors if [tag(each) for each in anchor] == contents]
    if len(anchors) > len(frames) or max(len(frames), len(charts)) > (chart is not None):
        yield Difference(sheet.name, "a picture, a shape or a chart was added")
    elif chart is not None and not (frames and charts):
        yield Difference(sheet.name, "the chart is gone")
    elif chart is not None:
        if not _is_in_place(frames[0]):
            yield Difference(sheet.name, "the chart was moved, resized or hidden")
        found = _facts(package.xml(charts[0]))
        expected = _facts(ElementTree.fromstring(tostring(chart._write())))  # type: ignore[attr-defined]
        problems = {
            next(problem for word, problem in _PROBLEMS.items() if word in f"{path}=")
            for path in found.keys() | expected.keys()
            if (with_saved_values or "Cache/" not in path)
            and not _are_alike(path, found[path], expected[path])
        }
        for problem in sorted(problems):
            yield Difference(sheet.name, problem)


def _is_in_place(anchor: Element) -> bool:
    def place(corner: str, part: str) -> float:
        return number(child(anchor, corner).findtext(f"{{*}}{part}"))

    # A corner on a border can be saved as either of the cells that meet there.
    return (
        place("from", "col") == 0
        and place("to", "col") >= CHART_AREA.right - 2
        and CHART_AREA.top - 2 <= place("from", "row") < CHART_AREA.top
        and CHART_AREA.bottom - 2 <= place("to", "row") <= CHART_AREA.bottom
        and all(0 <= place(corner, "rowOff") <= _ROW_HEIGHT for corner in ("from", "to"))
        and not any(is_set(each.get("hidden")) for each in anchor.iter())
        and is_set(child(anchor, "clientData").get("fPrintsWithSheet", "1"))
    )


def _facts(chart: Element) -> dict[str, list[str]]:
    """By path, each value that the chart states, in order."""
    facts = defaultdict(list)
    pending = [(tag(each), each) for each in reversed(chart)]
    while pending:
        path, element = pending.pop()
        stated = {f"{path}@{name}": value for name, value in element.items()}
        if not len(element) and (element.text or not stated):
            stated[path] = element.text or ""
        for where, value in stated.items():
            if not _HARMLESS.fullmatch(f"{where}={value}"):
                facts[where].append(value)
        # A series' place among the others is part of its path.
        pending += [
            (f"{path}/{tag(each)}{at if tag(each) == 'ser' else ''}", each)
            for at, each in reversed(list(enumerate(element)))
        ]
    return facts


def _are_alike(path: str, found: list[str], expected: list[str]) -> bool:
    return len(found) == len(expected) and all(
        _is_alike(path, one, other) for one, other in zip(found, expected, strict=True)
    )


def _is_alike(path: str, found: str, expected: str) -> bool:
    if path.endswith("/f"):
        return parse_formula(found).meaning == parse_formula(expected).meaning
    if path.endswith("numCache/pt/v"):
        are_numbers = all(map(_NUMBER.fullmatch, (found, expected)))
        return are_numbers and math.isclose(float(found), float(expected), abs_tol=TOLERANCE)
    if path.endswith("strCache/pt/v"):
        return _as_shown(found) == _as_shown(expected)
    return found.upper() == expected.upper()


def _as_shown(label: str) -> str:
    # Programs differ in how often they escape a label.
    return "".join(filter(str.isprintable, unescape_controls(unescape_controls(label))))
