"""What an audit was made from, read from its cells. An edited cell reads as something harmless."""

from collections.abc import Mapping
from datetime import date, timedelta

import numpy as np

from anchored.base import progress
from anchored.base.columns import Column, Labels
from anchored.base.wording import counted
from anchored.reports.audit.checking.marked_sheet import FoundSheet, find_sheet
from anchored.reports.audit.content import Account, Content, Evidence
from anchored.reports.audit.pages.about import AS_OF_ROW, DIGEST_ROW, FILE
from anchored.reports.audit.pages.largest import HEADER_ROW
from anchored.reports.audit.reworking import nearest_lines
from anchored.reports.audit.seal import Seal, digest_of, seal_page
from anchored.reports.audit.shape import (
    ABOUT,
    COEFFICIENTS,
    FIRST_SET_COLUMN,
    HISTORY,
    INPUTS,
    LARGEST,
    PUBLICATION,
    SEAL,
    Shape,
)
from anchored.reports.audit.sheet_values import SheetValues
from anchored.rule.fields import FieldKind
from anchored.rule.posterior.constants import PosteriorConstants
from anchored.rule.sets.catalog import find_version
from anchored.rule.sets.parameters import Coefficients, Limits, ParameterSet
from anchored.rule.sets.scope import Scope
from anchored.sheets.pages import typed
from anchored.xlsx.read.book import Book, Sheet

_EPOCH = date(1899, 12, 30)
_DAYS = ((date.min - _EPOCH).days, (date.max - _EPOCH).days)


class FoundAudit:
    """The sheets as they are, beside what their inputs make of them."""

    def __init__(self, book: Book, sheets: Mapping[str, Sheet], seal: Seal) -> None:
        self.book, self.sheets, shape = book, sheets, seal.shape
        self.found: dict[str, FoundSheet] = {}
        for name in shape.sheets:
            progress.report(f"Checking {name}")
            self.found[name] = find_sheet(book, sheets[name], seal.marks[name], shape)
        self.stated_digest = self.found[ABOUT].take_text(DIGEST_ROW, 2)
        self.values = {name: each.values for name, each in self.found.items()} | {SEAL: seal.values}
        self.digest = digest_of(self.values)

        progress.report(f"Recomputing {counted(shape.rows, 'row')}")
        self.content = _read_content(shape, self.found)
        # Each of the file's sets, with the one that is known here by its version.
        self.sets = [(each, _known(shape, each.version)) for each in self.content.evidence.sets]
        self.pages = self.content.pages() | {SEAL: seal_page(shape, seal.marks)}


def _known(shape: Shape, version: str) -> ParameterSet | None:
    """A set that the file's format could not hold came later, and only shares the name."""
    known = find_version(version)
    is_scoped = known is not None and (known.scope.stated() or known.posterior)
    return None if is_scoped and "scope_period" not in shape.format.row_of else known


def _read_content(shape: Shape, found: Mapping[str, FoundSheet]) -> Content:
    about, coefficients = found[ABOUT].values, found[COEFFICIENTS].values
    evidence = Evidence(
        as_of=float(about.number[AS_OF_ROW - 1, 1]),
        sets=tuple(_read_set(shape, coefficients, at) for at in range(len(shape.set_numbers))),
        inputs=_read_table(shape, found[INPUTS]),
        history=_read_table(shape, found[HISTORY]) if shape.has_posterior else {},
    )
    charted = found[LARGEST].values.number[HEADER_ROW : HEADER_ROW + shape.charted, 0]
    files = sum(label.startswith(f"{FILE} ") for label in about.text[:, 0])
    return Content(
        shape=shape,
        evidence=evidence,
        reworked=shape.format.rework(evidence),
        published=_read_table(shape, found[PUBLICATION]),
        charted_lines=nearest_lines(charted, shape.rows),
        rows={name: sheet.rows[1:].astype(np.float64) for name, sheet in found.items()},
        account=Account(files=[("", "")] * files),
    )


def _read_table(shape: Shape, sheet: FoundSheet) -> dict[str, Column]:
    table: dict[str, Column] = {}
    for at, name in enumerate(shape.columns(sheet.name)):
        number, text = sheet.values.at(slice(1, None), at)
        kind = shape.format.kind(name)
        if kind is FieldKind.TEXT:
            table[name] = Labels.of(text.tolist())
        else:
            table[name] = text == "TRUE" if kind is FieldKind.FLAG else number
    return table


def _read_set(shape: Shape, coefficients: SheetValues, position: int) -> ParameterSet:
    number, text = coefficients.at(slice(None), FIRST_SET_COLUMN - 1 + position)
    at = {name: row - 1 for name, row in shape.format.row_of.items()}
    numbers = {name: float(number[at[name]]) for name in shape.format.number_rows}
    for name, exact in zip(shape.format.number_rows, shape.set_numbers[position], strict=True):
        if exact is not None and typed(exact) == numbers[name]:
            numbers[name] = exact
    # A format or a set can lack these.
    days_ahead = numbers.get("scope_days_ahead", np.nan)
    scope = {name: text[row] or None for name, row in at.items() if name.startswith("scope_")}
    constants = [numbers.get(name, np.nan) for name in PosteriorConstants._fields]
    day = np.clip(np.nan_to_num(number[at["fitted_through"]]), *_DAYS)
    metrics = text[at["covered_metrics"] : shape.last_metric_row].tolist()
    # The provenance follows a blank row and a heading. Its wording is sealed.
    provenance = text[shape.last_metric_row + 2 :].tolist()
    return ParameterSet(
        version=text[at["set_version"]],
        metrics=tuple(filter(None, metrics)) or None,
        fitted_through=_EPOCH + timedelta(int(day)),
        coefficients=Coefficients._make(numbers[name] for name in Coefficients._fields),
        limits=Limits._make(numbers[name] for name in Limits._fields),
        provenance={str(row): told for row, told in enumerate(provenance)},
        scope=Scope(
            period=scope.get("scope_period"),
            horizon=scope.get("scope_horizon"),
            max_days_ahead=None if np.isnan(days_ahead) else days_ahead,
            model=scope.get("scope_model"),
        ),
        posterior=None if np.isnan(constants).all() else PosteriorConstants._make(constants),
    )
