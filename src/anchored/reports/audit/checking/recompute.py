"""What an audit's own inputs and sets show to be wrong, even in a file that was sealed anew."""

from collections.abc import Iterator, Mapping

import numpy as np

from anchored.base.columns import Flags
from anchored.reports.audit.checking.differences import CellDifference, Difference
from anchored.reports.audit.checking.marked_sheet import DELETED, FoundSheet
from anchored.reports.audit.checking.read_back import FoundAudit
from anchored.reports.audit.content import Content
from anchored.reports.audit.pages.about import AS_OF_ROW
from anchored.reports.audit.pages.coefficients import last_day_fitted
from anchored.reports.audit.reworking import disagreements, failed_flags
from anchored.reports.audit.shape import (
    ABOUT,
    COEFFICIENTS,
    FIRST_SET_COLUMN,
    FIRST_SET_ROW,
    HISTORY,
    INPUTS,
    PUBLICATION,
    READS,
    ROW_CHECKS,
    Shape,
)
from anchored.reports.audit.sheet_values import SheetValues


def wrong_cells(audit: FoundAudit) -> dict[str, Iterator[CellDifference]]:
    """By sheet."""
    content, found = audit.content, audit.found
    trusted = _trusted_lines(content.shape, found)
    return {
        PUBLICATION: _wrong_values(content, found[PUBLICATION], trusted),
        INPUTS: _late_reads(content, found[INPUTS], trusted),
        ROW_CHECKS: _failed_checks(content, trusted),
        COEFFICIENTS: _unlike_known(audit),
    }


def wrong_sets(audit: FoundAudit) -> Iterator[Difference]:
    content = audit.content
    stated_hashes = audit.values[COEFFICIENTS].text[content.shape.format.row_of["sha256"] - 1]
    for column, (found, known) in enumerate(audit.sets, FIRST_SET_COLUMN):
        place = f"Set {found.version}"
        if known and found.sha256 != known.sha256:
            hashes = f"{found.sha256[:12]}, not {known.sha256[:12]}"
            yield Difference(place, f"it is not the known set of that version (hash {hashes})")
        elif found.sha256 != stated_hashes[column - 1]:
            yield Difference(place, "it does not have the hash that is stated for it")
        if content.evidence.as_of < last_day_fitted(found) + 1:
            yield Difference(place, "as_of is inside its training window")


def _trusted_lines(shape: Shape, found: Mapping[str, FoundSheet]) -> Flags:
    """Those for which no input, past report, coefficient or setting was edited.

    On any other, a result that differs is not at fault.
    """
    sets = np.s_[FIRST_SET_ROW - 1 : shape.last_metric_row, FIRST_SET_COLUMN - 1 :]
    settings_edited = found[ABOUT].edited[AS_OF_ROW - 1, 1]
    settings_edited |= found[COEFFICIENTS].edited[sets].any()
    if HISTORY in found:
        settings_edited |= found[HISTORY].edited.any()
    return np.asarray(~found[INPUTS].edited[1:].any(axis=1) & ~settings_edited)


def _wrong_values(
    content: Content, publication: FoundSheet, trusted: Flags
) -> Iterator[CellDifference]:
    columns, rows = content.shape.columns(PUBLICATION), publication.rows[1:]
    published = {name: publication.values.at(slice(1, None), at) for at, name in enumerate(columns)}
    for name, differs in disagreements(content, published):
        expected = SheetValues.of_column(content.reworked[name])
        for at in np.flatnonzero(differs & trusted & (rows != DELETED)).tolist():
            detail = f"it is {published[name].shown(at)}, not {expected.shown(at)}"
            problem = "the value is not what the inputs give"
            yield CellDifference(int(rows[at]), columns.index(name) + 1, problem, detail)


def _late_reads(content: Content, inputs: FoundSheet, trusted: Flags) -> Iterator[CellDifference]:
    for name in READS:
        column = content.shape.columns(INPUTS).index(f"{name}_date") + 1
        for row in inputs.rows[1:][trusted & (content.reworked[f"{name}_age"] <= 0)].tolist():
            yield CellDifference(row, column, "the value was not yet known when it was read")


def _failed_checks(content: Content, trusted: Flags) -> Iterator[CellDifference]:
    for name, rows in failed_flags(content):
        column = content.shape.columns(ROW_CHECKS).index(name) + 1
        for at in np.flatnonzero(rows & trusted).tolist():
            yield CellDifference(at + 2, column, f"the stated figures fail the check {name!r}")


def _unlike_known(audit: FoundAudit) -> Iterator[CellDifference]:
    audit_format = audit.content.shape.format
    for column, (found, known) in enumerate(audit.sets, FIRST_SET_COLUMN):
        if known is None:
            continue
        expected = audit_format.numbers_of(known)
        for name, number in audit_format.numbers_of(found).items():
            if number != expected[name]:
                problem = f"{name} is not that of {known.version}"
                detail = f"it is {_shown(number)}, not {_shown(expected[name])}"
                yield CellDifference(audit_format.row_of[name], column, problem, detail)


def _shown(number: float | None) -> str:
    return "no number" if number is None or np.isnan(number) else f"{number:.15g}"
