"""Checking an audit: its values against the seal, and all else against the rule."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike

from anchored.base import progress
from anchored.base.errors import WorkbookError
from anchored.base.files import user_path
from anchored.ledger.verify import checked_digest
from anchored.panel.choices.desk import is_ledger
from anchored.reports.audit.appearance.inspection import inspect_appearance
from anchored.reports.audit.checking import compare, recompute
from anchored.reports.audit.checking.differences import Difference, Verification, by_area
from anchored.reports.audit.checking.read_back import FoundAudit
from anchored.reports.audit.pages.about import DIGEST_ROW
from anchored.reports.audit.seal import read_seal
from anchored.reports.audit.shape import ABOUT, INPUTS, SEAL, WORKINGS
from anchored.xlsx.read.book import Book


def verify_audit(audit: str | PathLike[str], digest: str | None = None) -> Verification:
    """Check an audit, and name each edit to it. The result is true where there is none.

    `digest` is the one that the export gave, had from the sender by another route.
    """
    path, digest = user_path(audit), checked_digest(digest)
    if path.is_file() and is_ledger(path):
        raise WorkbookError(f"{path} is a ledger, not an audit. Check it with verify_ledger.")
    progress.report(f"Reading {path}")
    book = Book.open(path)
    sheets = {each.name: each for each in book.sheets if each.kind == "worksheet"}
    if SEAL not in sheets and not {ABOUT, INPUTS, WORKINGS} <= sheets.keys():
        raise WorkbookError(f"{path} is not an audit that `anchored export` wrote.")
    if SEAL not in sheets:
        return Verification(path, [Difference(SEAL, "the sheet is gone, so nothing is checked")])
    seal = read_seal(book, sheets[SEAL])
    if seal is None:
        return Verification(path, [Difference(SEAL, "the sheet was edited, so nothing is checked")])

    ours = {name: sheets.get(name) for name in (*seal.shape.sheets, SEAL)}
    added = [
        Difference(s.name, "the sheet was added") for s in book.sheets if s != ours.get(s.name)
    ]
    if lost := [Difference(name, "the sheet is gone") for name in ours if name not in sheets]:
        return Verification(path, lost + added)

    checked = FoundAudit(book, sheets, seal)
    differences, remarks = _differences(checked)
    if digest not in (None, checked.digest):
        problem = f"the content has {checked.digest}, not the one given"
        differences.append(Difference("Digest", problem))
    known = tuple(known.version for _, known in checked.sets if known)
    return Verification(
        path,
        added + differences,
        rows=seal.shape.rows,
        digest=checked.digest,
        digest_was_given=digest is not None,
        known_sets=known,
        unknown_sets=tuple(each.version for each, _ in checked.sets if each.version not in known),
        remarks=remarks,
    )


def _differences(audit: FoundAudit) -> tuple[list[Difference], list[str]]:
    """And what is no difference, but worth a remark."""
    edits = list(_edits(audit))
    # After an edit the saved results follow it, and the digest is bound to differ.
    found = edits or list(_wrong_results(audit))
    if not found and audit.digest != audit.stated_digest:
        problem = "this is not the digest of the content, so one of them was edited"
        found = [Difference(f"{ABOUT}!B{DIGEST_ROW}", problem)]

    progress.report("Checking what a reader sees")
    changes, remarks = inspect_appearance(audit, values_are_intact=not edits)
    named = {each.place for each in found}
    return found + [each for each in changes if each.place not in named], remarks


def _edits(audit: FoundAudit) -> Iterator[Difference]:
    recomputed = recompute.wrong_cells(audit)
    for name, found in audit.found.items():
        yield from found.whole_rows()
        formulas = compare.edited_formulas(found, audit.pages[name])
        yield from by_area(name, chain(formulas, recomputed.get(name, []), found.edited_values()))
    yield from recompute.wrong_sets(audit)
    yield from compare.edited_names(audit.book, audit.content.shape)


def _wrong_results(audit: FoundAudit) -> Iterator[Difference]:
    for name, found in audit.found.items():
        yield from by_area(name, compare.wrong_results(found, audit.pages[name], audit.content))
