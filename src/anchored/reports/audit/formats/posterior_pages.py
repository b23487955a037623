"""The sheets of an audit that has the posterior: the past reports, and the sums over them."""

from anchored.reports.audit.content import Content
from anchored.reports.audit.formats.posterior import posterior_steps, report_steps
from anchored.reports.audit.pages.key_sheets import columns_page, of_set
from anchored.reports.audit.reworking import nearest_lines
from anchored.reports.audit.shape import (
    HISTORY,
    INPUTS,
    INPUTS_ROW,
    KEY,
    LINE,
    POSTERIOR,
    WORKINGS,
    Shape,
    range_name,
)
from anchored.sheets.pages import Page

_COMPANY = ("subject", "metric")
_FIRST, _LAST = "first_history_row", "last_history_row"


def history_columns(shape: Shape) -> tuple[str, ...]:
    values = ("past_actual", "past_consensus") if shape.has_levels else ("outcome",)
    parts = ["_file", "_row", *["_cell"] * shape.has_cells]
    sources = (name + part for name in ("past_actual", "past_consensus") for part in parts)
    report = ("past_period", "announced", *values, "past_consensus_date")
    return (LINE, *_COMPANY, *report, "past_age", *report_steps(shape), *sources)


def posterior_columns(shape: Shape) -> tuple[str, ...]:
    return (LINE, *KEY, _FIRST, _LAST, *posterior_steps(shape))


def history_page(content: Content) -> Page:
    shape, history = content.shape, content.evidence.history
    own = shape.own_cells(HISTORY)
    terms = _terms_of_line(shape, own[LINE]) | own
    formulas = {
        **{name: shape.cells_on(WORKINGS, own[LINE])[name] for name in _COMPANY},
        "past_age": f"ROW()-{shape.cells_on(POSTERIOR, own[LINE])[_FIRST]}",
        **{name: step.format_map(terms) for name, step in report_steps(shape).items()},
    }
    lines = nearest_lines(history[LINE], shape.rows)
    worked = {name: content.reworked[name][lines - 1] for name in _COMPANY}
    worked |= {name: content.reworked[name] for name in ("past_age", *report_steps(shape))}
    return columns_page(HISTORY, shape, {**history, **worked}, formulas)


def posterior_page(content: Content) -> Page:
    shape = content.shape
    own = shape.own_cells(POSTERIOR)
    line, lines, empty_row = own[LINE], range_name(HISTORY, LINE), shape.reports + 2
    # MIN passes over an empty result, so a line without reports gets the empty row below the last.
    first, last = (
        shape.cells_on(HISTORY, f"MIN({own[name]},{empty_row})-1") for name in (_FIRST, _LAST)
    )
    reports = {name: f"({first[name]}:{last[name]})" for name in first}
    of_line = _terms_of_line(shape, line)
    terms = reports | of_line | own
    # History is in the order of its lines, so MATCH can search it by halves.
    found = f"MATCH({line},{lines},1)"
    formulas = {
        LINE: "ROW()-1",
        **{name: of_line[name] for name in KEY},
        _FIRST: f'IF({own[_LAST]}="","",IFERROR(MATCH({line}-1,{lines},1),0)+2)',
        _LAST: f'IFERROR(IF(INDEX({lines},{found})={line},{found}+1,""),"")',
        **{name: step.format_map(terms) for name, step in posterior_steps(shape).items()},
    }
    return columns_page(POSTERIOR, shape, content.reworked, formulas)


def _terms_of_line(shape: Shape, line: str) -> dict[str, str]:
    """Its inputs, its workings and its set's numbers."""
    worked = shape.cells_on(WORKINGS, line)
    inputs = shape.cells_on(INPUTS, worked[INPUTS_ROW])
    return inputs | worked | of_set(shape, worked["set"]) | {"as_of": "as_of"}
