"""The sheets that compare the workings with the publication: row by row, and in sum."""

from collections import Counter

import numpy as np

from anchored.base.columns import Column, Floats, Labels
from anchored.reports.audit.content import Content
from anchored.reports.audit.pages.key_sheets import columns_page, publication_columns
from anchored.reports.audit.pages.looks import FAILED, PASSED
from anchored.reports.audit.reworking import TOLERANCE
from anchored.reports.audit.shape import (
    CHECKS,
    INPUTS,
    INPUTS_ROW,
    LINE,
    POSTERIOR,
    PUBLICATION,
    PUBLICATION_ROW,
    READS,
    ROW_CHECKS,
    WORKINGS,
    RowCheck,
    Shape,
    range_name,
    row_of_line,
)
from anchored.rule.fields import FieldKind
from anchored.sheets import theme
from anchored.sheets.pages import LABEL, PROSE, Look, Page, PageCells, cell

_FIRST_CHECK_ROW = 5
_COUNT = Look(theme.COUNT)


def _row_checks(shape: Shape) -> dict[str, RowCheck]:
    worked = {
        name for sheet in shape.sheets if sheet != ROW_CHECKS for name in shape.columns(sheet)
    }
    chosen = {}
    for name, check in shape.format.row_checks.items():
        present = tuple(field for field in check.fields if field in publication_columns(shape))
        if present or check.flag in worked or not (check.fields or check.flag):
            chosen[name] = check._replace(fields=present)
    return chosen


def row_check_columns(shape: Shape) -> tuple[str, ...]:
    return (LINE, "subject", PUBLICATION_ROW, INPUTS_ROW, *_row_checks(shape))


def row_checks_page(content: Content) -> Page:
    shape, reworked = content.shape, content.reworked
    own = shape.own_cells(ROW_CHECKS)
    published = shape.cells_on(PUBLICATION, own[PUBLICATION_ROW])
    worked = shape.cells_on(INPUTS, own[INPUTS_ROW]) | shape.cells_on(WORKINGS, own[LINE])
    if shape.has_posterior:
        worked = shape.cells_on(POSTERIOR, own[LINE]) | worked
    formulas = {
        LINE: "ROW()-1",
        "subject": worked["subject"],
        PUBLICATION_ROW: row_of_line(PUBLICATION, own[LINE]),
        INPUTS_ROW: worked[INPUTS_ROW],
    }
    table: dict[str, Column] = {name: reworked[name] for name in (LINE, "subject")}
    table |= {PUBLICATION_ROW: content.rows[PUBLICATION], INPUTS_ROW: content.rows[INPUTS]}
    ages = [worked[f"{name}_age"] for name in READS]
    in_time = [f"IF(ISNUMBER({age}),{age}>0,TRUE)" for age in ages]
    for name, check in _row_checks(shape).items():
        tests = [_agrees(shape, field, published[field], worked) for field in check.fields]
        tests += [worked[check.flag]] if check.flag else []
        formulas[name] = f'IF(AND({",".join(tests or in_time)}),"ok","differs")'
        table[name] = Labels(np.zeros(shape.rows, np.int8), ["ok", "differs"])
    page = columns_page(ROW_CHECKS, shape, table, formulas)
    if shape.rows:
        page.highlights.append((page.area._replace(top=2, left=5), 'IFERROR(E2,"")<>"ok"', FAILED))
    return page


def _agrees(shape: Shape, field: str, published: str, worked: dict[str, str]) -> str:
    if field == "eligible":
        return f'N({published})=IF({worked["eligibility_reason"]}="eligible",1,0)'
    if field == "as_of":
        return f"ABS(N({published})-as_of)<=tolerance*as_of"
    expected = worked[field]
    if shape.format.kind(field) is FieldKind.TEXT:
        return f"EXACT({published},{expected})"
    floor = f"ABS(N({worked['consensus']}))" if shape.is_level(field) else "1"
    close = f"ABS({published}-{expected})<=tolerance*MAX({floor},ABS({expected}))"
    return f'IF(ISNUMBER({expected}),IF(ISNUMBER({published}),{close},FALSE),{published}="")'


def checks_page(content: Content) -> Page:
    shape = content.shape
    page = Page(CHECKS, [21, 78, 12, 10])
    page.add_title("Checks", f"Each is a formula. {ROW_CHECKS} shows which rows differ.")
    page.add_heading("Check", "What must hold", "Failures", "Result", numeric=["Failures"])
    for name, (meaning, failures) in _checks(shape).items():
        result = f'IF(C{page.next_row}=0,"pass","FAIL")'
        page.add(
            cell(name.replace("_", " "), LABEL),
            cell(meaning),
            cell(0.0, _COUNT, failures),
            cell("pass", Look(), result),
        )
    results = page.area._replace(top=_FIRST_CHECK_ROW, left=4)
    page.highlights.append((results, f'D{results.top}="pass"', PASSED))
    page.highlights.append((results, f'IFERROR(D{results.top},"")<>"pass"', FAILED))

    page.add()
    page.add_heading("Name", "What the checks take it for", "Value", numeric=["Value"])
    # As formulas, which `verify` holds to the format's own figures.
    rows = cell(float(shape.rows), _COUNT, str(shape.rows))
    meaning = "The rows of the publication, refused ones included."
    page.add(cell("row_count", LABEL), cell(meaning), rows)
    tolerance = cell(TOLERANCE, Look("0E+00"), f"{TOLERANCE:.10f}")
    meaning = "The share by which two numbers may differ. Excel keeps only 15 digits."
    page.add(cell("tolerance", LABEL), cell(meaning), tolerance)

    page.add()
    page.add_heading(
        "The gate", "The first that applies gives the reason", "Rows", numeric=["Rows"]
    )
    reasons = range_name(WORKINGS, "eligibility_reason")
    page.add(
        PageCells(Labels.of(shape.format.reasons), LABEL),
        PageCells(Labels.of(shape.format.reasons.values()), PROSE),
        PageCells(_reason_counts(content), _COUNT, f"COUNTIF({reasons},A{page.next_row})"),
    )
    return page


def check_names(shape: Shape) -> dict[str, str]:
    first = _FIRST_CHECK_ROW + len(_checks(shape)) + 2
    return {"row_count": f"{CHECKS}!$C${first}", "tolerance": f"{CHECKS}!$C${first + 1}"}


def _reason_counts(content: Content) -> Floats:
    counts = Counter(content.reworked["eligibility_reason"].tolist())
    return np.array([counts[name] for name in content.shape.format.reasons], np.float64)


def _checks(shape: Shape) -> dict[str, tuple[str, str]]:
    """What each check means, and the formula that counts its failures."""
    miscounts = (f"ABS(COUNTA({sheet}!$A:$A)-1-row_count)" for sheet in (PUBLICATION, INPUTS))
    return {
        "rows": ("No row has been added to or taken from the file.", "+".join(miscounts)),
        "out_of_sample": (
            "as_of is after the training window of every set.",
            "SUMPRODUCT(1*(fitted_through>=INT(as_of)))",
        ),
        # Passes are counted, so that an error or a cleared cell is a failure too.
        **{
            name: (check.meaning, f'row_count-COUNTIF({range_name(ROW_CHECKS, name)},"ok")')
            for name, check in _row_checks(shape).items()
        },
    }


def verdict(shape: Shape, look: Look) -> PageCells:
    count = len(_checks(shape))
    results = f"{CHECKS}!$D${_FIRST_CHECK_ROW}:$D${_FIRST_CHECK_ROW + count - 1}"
    passed = f"PASS: all {count} checks hold"
    failed = f"FAIL: see the {CHECKS} sheet"
    return cell(passed, look, f'IF(COUNTIF({results},"pass")={count},"{passed}","{failed}")')
