"""Where a workbook's rows are sought: on its likeliest sheets, or at a cell that the user gave."""

import re

from anchored.base.errors import PanelError, quoted
from anchored.panel.layouts.across.header.columns import find_headers
from anchored.panel.layouts.across.lines import Line, find_lines, header_over, label_of
from anchored.panel.layouts.across.model_book import ModelBook, ModelSheet
from anchored.panel.layouts.across.row_labels import NOT_THE_METRIC, RowLabel, basis_in_label
from anchored.xlsx.addresses import parse_area, unquoted

_MODEL_SHEET = re.compile(
    r"(?i)\W*(?:(?:financial|earnings|operating|quarterly|annual)\W*)?"
    r"(?:models?|income statements?|is|p ?& ?l|pnl"
    r"|profit (?:&|and) loss|quarters|quarterly|annual)\W*"
)
_SIDE_SHEET = re.compile(
    r"(?i)main|summary|cover|overview|dashboard|output|dcf|valuation|segment|driver|geogra|scenario"
    r"|sensitiv|chart|build|sotp"
)


def candidate_lines(
    book: ModelBook, subject: str, sheet: str | None, picked: list[Line]
) -> list[Line]:
    """From the likeliest sheets that have an EPS, or else the likeliest that have a revenue."""
    tiers = _likeliest_first(book, picked) if sheet is None else [[book.name_of(sheet)]]
    fallback: list[Line] = []
    for names in tiers:
        lines = [line for name in names for line in find_lines(book.sheet(name), subject)]
        if with_eps := {each.sheet for each in lines if each.metric == "eps" and each.is_filled}:
            return [each for each in lines if each.sheet in with_eps] + fallback
        for line in lines:
            if names is not tiers[0] and _may_be_one_product(line.sheet, subject):
                line.doubt()
        fallback = fallback or lines
        if fallback and names is tiers[0] and picked:
            break
    return fallback


def _likeliest_first(book: ModelBook, picked: list[Line]) -> list[list[str]]:
    """The sheets of the model itself, then any others, then summaries and valuations."""
    own = [name for name in book.visible if not NOT_THE_METRIC.search(name.replace("_", " "))]
    own = own or book.visible
    models = list(dict.fromkeys(each.sheet.name for each in picked))
    models = models or list(filter(_MODEL_SHEET.fullmatch, own))
    sides = [name for name in own if name not in models and _SIDE_SHEET.search(name)]
    return [models, [name for name in own if name not in models + sides], sides]


def _may_be_one_product(sheet: ModelSheet, subject: str) -> bool:
    """Of a sheet that has a revenue with no EPS beside it."""
    is_first = sheet.name == sheet.book.visible[0] and not _SIDE_SHEET.search(sheet.name)
    return not is_first and not re.search(rf"(?i)financ|{re.escape(subject)}", sheet.name)


def picked_line(book: ModelBook, metric: str, address: str, sheet: str | None) -> Line:
    """`sheet` is for an address that names none."""
    name, _, reference = address.strip().removeprefix("=").rpartition("!")
    names = [given] if (given := unquoted(name) or sheet) else book.visible
    area = parse_area(reference)
    if area is None or area.top != area.bottom or len(names) != 1:
        raise PanelError(
            f"{book.path}: {quoted(address)} does not name one cell. Give the sheet and the cell "
            f'of the row\'s label, as in cells = {{ {metric} = "Model!B32" }}.'
        )
    header = header_over(find_headers(book.sheet(book.name_of(names[0]))), area.top)
    if header is None:
        raise PanelError(f"{book.path}: no row of periods was found above {address}.")
    label = label_of(header, area.top)[1]
    meaning = RowLabel(metric, basis_in_label(label), rank=0)
    return Line(header, area.top, area.left, label, "", meaning)
