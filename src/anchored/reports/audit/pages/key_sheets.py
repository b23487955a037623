"""The sheets with a row for each estimate: the publication, its inputs and the workings."""

from collections.abc import Mapping

from anchored.base.columns import Column, Labels, Table
from anchored.reports.audit.content import Content
from anchored.reports.audit.pages import looks
from anchored.reports.audit.shape import (
    INPUTS,
    INPUTS_ROW,
    KEY,
    LINE,
    PUBLICATION,
    STANDING,
    WORKINGS,
    Shape,
    row_of_line,
)
from anchored.rule.fields import FieldKind
from anchored.sheets import theme
from anchored.sheets.pages import HEADING, Look, Page, PageCells, cell

_POINTERS = (LINE, "set", "_file", "_row")
# In digits. A header needs room for its filter button.
_HEADER_MARGIN, _VALUE_MARGIN, _WIDEST = 4, 3, 60


def publication_columns(shape: Shape) -> tuple[str, ...]:
    return (*STANDING, *shape.fields, LINE)


def working_columns(shape: Shape) -> tuple[str, ...]:
    return (LINE, *KEY, INPUTS_ROW, *shape.format.steps(shape))


def publication_page(content: Content) -> Page:
    page = columns_page(PUBLICATION, content.shape, content.published, {})
    _mark_refusals(page, content.shape)
    return page


def inputs_page(content: Content) -> Page:
    return columns_page(INPUTS, content.shape, content.reworked, {})


def workings_page(content: Content) -> Page:
    shape = content.shape
    own = shape.own_cells(WORKINGS)
    inputs = shape.cells_on(INPUTS, own[INPUTS_ROW])
    terms = inputs | own | {"as_of": "as_of"} | of_set(shape, own["set"])
    formulas = {
        LINE: "ROW()-1",
        INPUTS_ROW: row_of_line(INPUTS, own[LINE]),
        **{name: f'{inputs[name]}&""' for name in KEY},
        **{name: step.format_map(terms) for name, step in shape.format.steps(shape).items()},
    }
    values = {**content.reworked, INPUTS_ROW: content.rows[INPUTS]}
    page = columns_page(WORKINGS, shape, values, formulas)
    _mark_refusals(page, shape)
    return page


def of_set(shape: Shape, number: str) -> dict[str, str]:
    """By name, each of one set's cells on Coefficients."""
    return {name: f"INDEX({name},{number})" for name in shape.format.row_of}


def columns_page(sheet: str, shape: Shape, table: Table, formulas: Mapping[str, str]) -> Page:
    headers, columns, widths = [], [], []
    for name in shape.columns(sheet):
        look = _look(name, table[name], shape)
        if name in formulas and look.number_format == theme.TEXT:
            # In a text cell, Excel turns a formula into text when someone looks at it with F2.
            look = look._replace(number_format="General")
        # Publication has the fields' own names. Other headers wrap, so that columns can be narrow.
        header = name if sheet == PUBLICATION else name.replace("_", " ")
        headers.append(cell(header, HEADING._replace(align=look.side)))
        columns.append(PageCells(table[name], look, formulas.get(name)))
        needed = min(looks.longest(table[name], look) + _VALUE_MARGIN, _WIDEST)
        widths.append(max(needed, max(map(len, header.split())) + _HEADER_MARGIN))
    in_view = [at for at, name in enumerate(shape.columns(sheet), 1) if name in KEY]
    page = Page(sheet, widths, key_columns=max(in_view), filtered=shape.sheets[sheet].sortable)
    page.add(*headers)
    page.add(*columns)
    return page


def _look(name: str, values: Column, shape: Shape) -> Look:
    if isinstance(values, Labels):
        return Look(theme.TEXT)
    if name.endswith(_POINTERS):
        return Look("0", align="center", colour=theme.GREY)
    kind = shape.format.kind(name)
    if kind is FieldKind.MOMENT:
        return Look(looks.moment(shape.zoned), align="center")
    if kind is FieldKind.FLAG:
        return Look(theme.FLAG, align="center")
    return Look(theme.NUMBER_FORMATS[kind] if kind else "#,##0.00")


def _mark_refusals(page: Page, shape: Shape) -> None:
    if shape.rows:
        test = theme.refusal_test(shape.columns(page.name).index("eligibility_reason") + 1, 2)
        page.highlights.append((page.area._replace(top=2), test, theme.REFUSED))
