"""The portable workbook: the functions as LAMBDA names, for Excel without the add-in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from anchored import __version__
from anchored.base.columns import Labels
from anchored.base.errors import ParameterError
from anchored.reports.lambdas.defined_names import lambda_names
from anchored.reports.lambdas.text import arguments_of
from anchored.rule.estimate import estimate
from anchored.rule.explain import explain
from anchored.rule.gate import REASON_NAMES
from anchored.rule.sets.catalog import DEFAULT_VERSIONS, SetName, load_parameters
from anchored.rule.sets.parameters import ParameterSet
from anchored.rule.signals import Inputs
from anchored.sheets import theme
from anchored.sheets.pages import (
    CODE,
    INPUT,
    LABEL,
    Look,
    Page,
    PageCells,
    WorkbookName,
    cell,
    one_paragraph,
    save_pages,
)

FORMAT = 1

_TITLE = "Anchored functions"
# Formulas that were written for the first sets keep working in a new copy.
_USUAL_SETS = (*DEFAULT_VERSIONS, "eps-v1", "revenue-v1")
_NOTES = {
    "Needs": "Microsoft 365, Excel 2024 or Excel for the web, with no add-in or macro.",
    "In your workbook": (
        "Right-click the tab of the Example sheet, choose Move or Copy, tick Create a copy and "
        "choose your workbook. The functions come with it. Or save this file under a new name and "
        "build on it. Do not use them where the Anchored add-in is loaded: the names are the same."
    ),
    "Ranges": (
        "An argument is a cell or a range, and the result has the same shape. If Excel shows @ "
        "before a function, delete the @ to let the result spill."
    ),
    "Scope": (
        "A formula cannot see a row's period. Name a set only for the periods and the kind of "
        "model in its scope, which the Coefficients sheet gives."
    ),
    "Dates": (
        "Leave the dates out for live values. A date needs as_of, and a value dated at or after "
        "as_of is missing."
    ),
    "#N/A": "The gate refused the row, and ANCHORED_EXPLAIN says why. A blank is missing, never 0.",
    "#VALUE!": (
        "An argument is text where a number or a date belongs, the ranges differ in shape, the "
        "set is not in this workbook, or as_of is inside the set's training window."
    ),
}
# Subject, model, consensus and prior consensus. They are made up.
_EXAMPLES = (
    ("Model above consensus", 2.31, 2.20, 2.15),
    ("Model below consensus", 5.70, 6.00, 6.05),
    ("A smaller loss", -0.76, -0.80, -0.85),
    ("No prior consensus", 1.04, 1.00, np.nan),
    ("No model", np.nan, 1.35, 1.35),
    ("Model in cents", 110.0, 1.08, 1.08),
    ("After a share split", 0.62, 0.60, 6.00),
)


def write_portable(
    out: Path, params: Iterable[SetName] | None = None, *, overwrite: bool = False
) -> list[ParameterSet]:
    """Write the workbook, and give the sets in it. A formula names its set, so they may overlap."""
    sets = _distinct_sets(params or _USUAL_SETS)
    names = lambda_names(sets)
    pages = [_guide_page(names, sets), _example_page(sets[0]), *_set_pages(sets)]
    save_pages(out, _TITLE, pages, overwrite=overwrite, names=names)
    return sets


def _distinct_sets(names: Iterable[SetName]) -> list[ParameterSet]:
    sets: dict[str, ParameterSet] = {}
    for loaded in map(load_parameters, names):
        if sets.setdefault(loaded.version.lower(), loaded).sha256 != loaded.sha256:
            raise ParameterError(
                f"Two different sets are named {loaded.version}. Give one a new version name."
            )
    return list(sets.values())


def _guide_page(names: Mapping[str, WorkbookName], sets: Sequence[ParameterSet]) -> Page:
    page = Page("About", [24, 100])
    page.add_title(_TITLE, "Analyst consensus, moved by a fixed and versioned rule.")
    page.add_heading("Function", "Arguments and result")
    for function, name in names.items():
        if function.isupper():
            page.add(cell(function, LABEL), cell(f"({arguments_of(name.formula)})", CODE))
            page.add(cell(""), cell(name.comment or ""))
    page.add()
    page.add_heading("Using them")
    versions = ", ".join(f'"{each.version}"' for each in sets)
    made_by = f"Anchored {__version__}, portable format {FORMAT}"
    for topic, note in {"params": f"One of {versions}.", **_NOTES, "Made by": made_by}.items():
        page.add(cell(topic, LABEL), cell(note))
    return page


def _example_page(chosen: ParameterSet) -> Page:
    cases, *values = zip(*_EXAMPLES, strict=True)
    levels = list(map(np.array, values))
    found = estimate(Inputs(*levels), [chosen])
    page = Page("Example", [24, 9, 13, 13, max(10, len(chosen.version) + 3), 19, 12, 11, 12, 68])
    page.add_title("Example", "Made-up figures. Change the yellow cells.")
    row = page.next_row + 1
    arguments = f"B{row},C{row},D{row},E{row}"

    def result(numbers: np.ndarray, number_format: str, call: str) -> PageCells:
        return PageCells(numbers, Look(number_format), f'_xlfn.IFNA({call},"")')

    causes = explain(Inputs(*levels), found, [chosen])
    columns = {
        "Case": PageCells(Labels.of(cases), Look()),
        **{
            header: PageCells(each, INPUT._replace(number_format="0.00"))
            for header, each in zip(("Model", "Consensus", "Prior consensus"), levels, strict=True)
        },
        "Set": PageCells(
            Labels.repeat(chosen.version, len(cases)), INPUT._replace(number_format=theme.TEXT)
        ),
        "Eligibility": PageCells(
            Labels(found.reason, REASON_NAMES), Look(), f"ELIGIBILITY({arguments})"
        ),
        "Gap": result(found.consensus_gap, theme.PERCENT, f"CONSENSUS_GAP(B{row},C{row})"),
        "Surprise": result(
            found.expected_surprise, theme.PERCENT, f"ANCHORED_SURPRISE({arguments})"
        ),
        "Anchored": result(found.anchored_level, theme.LEVEL, f"ANCHORED_LEVEL({arguments})"),
        "Why refused": PageCells(causes, Look(), f"INDEX(ANCHORED_EXPLAIN({arguments}),1,5)"),
    }
    page.add_columns(columns)
    refusals = page.area._replace(top=row, left=list(columns).index("Eligibility") + 1)
    page.highlights.append((refusals, theme.refusal_test(refusals.left, row), theme.REFUSED))
    return page


def _set_pages(sets: Sequence[ParameterSet]) -> Iterator[Page]:
    page = Page("Coefficients", [28, *[22] * len(sets)])
    page.add_title("Coefficient sets", "A copy to read. No cell here changes a result.")
    listings = [each.listing() for each in sets]
    rows = [
        [cell(name, LABEL), *(cell(each[name]) for each in listings)]
        for name in listings[0]
        if name != "version"
    ]
    page.add_table(["version", *(each.version for each in sets)], rows)
    yield page

    page = Page("Provenance", [34, 90])
    page.add_title("Provenance", "Where each set's numbers come from.")
    for each in sets:
        told = _flattened(each.provenance or {"method": "Not stated."})
        page.add_table(
            [each.version, ""],
            ([cell(item, LABEL._replace(wrap=True)), cell(text)] for item, text in told),
        )
        page.add()
    yield page


def _flattened(table: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        label = one_paragraph(within + name.replace("_", " "))
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{label}: ")
        elif isinstance(value, list) and all(isinstance(each, Mapping) for each in value):
            for each in value:
                yield label, one_paragraph("; ".join(map(" ".join, _flattened(each))))
        else:
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            yield label, one_paragraph(text)
