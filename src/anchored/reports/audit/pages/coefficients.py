"""The coefficient sets side by side, with their limits and provenance."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

import numpy as np

from anchored.reports.audit.content import Content
from anchored.reports.audit.pages import looks
from anchored.reports.audit.shape import COEFFICIENTS, FIRST_SET_COLUMN
from anchored.rule.rounding import COARSEST_STEP, FINEST_STEP, rounding_steps
from anchored.rule.sets.parameters import ParameterSet
from anchored.sheets.pages import (
    CODE,
    LABEL,
    PROSE,
    SUBTITLE,
    Page,
    PageCells,
    cell,
    one_paragraph,
    typed,
)
from anchored.xlsx.addresses import column_letters
from anchored.xlsx.serials import to_serials


def coefficients_page(content: Content) -> Page:
    shape, sets = content.shape, content.evidence.sets
    versions = [each.version for each in sets]
    page = Page(COEFFICIENTS, [28, 34, *[shape.format.set_width] * len(sets)])
    page.add_title("Coefficient sets", "The workings refer to each row by its name.")
    page.add_heading("Name", "Meaning", *versions)
    columns = [
        [cell(name, LABEL) for name in shape.format.set_rows],
        [cell(meaning, SUBTITLE) for meaning in shape.format.set_rows.values()],
        *(_column(content, position) for position in range(len(sets))),
    ]
    for row in zip_longest(*columns, fillvalue=cell("")):
        page.add(*row)

    told = [dict(_flattened(each.provenance)) for each in sets]
    if any(told):
        page.next_row = shape.last_metric_row + 2
        page.add_heading("Provenance", "", *versions)
    for item in dict.fromkeys(item for each in told for item in each):
        texts = ["", *(each.get(item, "") for each in told)]
        page.add(cell(one_paragraph(item), LABEL), *(cell(text) for text in texts))
    return page


def last_day_fitted(chosen: ParameterSet) -> float:
    """As a serial."""
    return float(to_serials(np.array(chosen.fitted_through, "datetime64[D]")))


def _column(content: Content, position: int) -> list[PageCells]:
    shape, sets = content.shape, content.evidence.sets
    chosen, letters = sets[position], column_letters(FIRST_SET_COLUMN + position)
    row = shape.format.row_of
    metrics = f"{letters}{row['covered_metrics']}:{letters}{shape.last_metric_row}"
    step = f"MIN(MAX({letters}{row['max_gap']}/100,{FINEST_STEP}),{COARSEST_STEP})"
    cells = {
        "set_number": cell(position + 1.0),
        "sha256": cell(chosen.sha256, CODE._replace(size=8)),
        "fitted_through": cell(
            last_day_fitted(chosen), PROSE._replace(number_format=looks.DAY_FORMAT)
        ),
        **{
            name: cell("" if value is None else typed(value))
            for name, value in shape.format.numbers_of(chosen).items()
        },
        "rounding_step": cell(float(rounding_steps(sets, np.array(position))), PROSE, step),
        "scope_period": cell(chosen.scope.period or ""),
        "scope_horizon": cell(chosen.scope.horizon or ""),
        "scope_model": cell(chosen.scope.model or ""),
        "takes_unnamed": cell(
            float(all(each.metrics == chosen.metrics for each in sets)),
            PROSE,
            f"IF(SUMPRODUCT(1*(covered_metrics<>{metrics}))=0,1,0)",
        ),
        "metric_count": cell(float(len(chosen.metrics or ())), PROSE, f"COUNTA({metrics})"),
    }
    rows = [cells[name] for name in shape.format.set_rows if name != "covered_metrics"]
    return [*rows, *(cell(metric) for metric in chosen.metrics or ())]


def _flattened(table: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{within}{name}: ")
        elif isinstance(value, list) and any(isinstance(each, Mapping) for each in value):
            numbered = {f"{name} {number}": each for number, each in enumerate(value, 1)}
            yield from ((within + item, _in_a_line(each)) for item, each in numbered.items())
        else:
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield within + name, one_paragraph(text)


def _in_a_line(value: object) -> str:
    if not isinstance(value, Mapping):
        return one_paragraph(str(value))
    return one_paragraph("; ".join(f"{name}: {text}" for name, text in _flattened(value)))
