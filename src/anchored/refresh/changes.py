"""What moved between the publication on the sheet and the one that replaces it."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from anchored.base.columns import Column, Floats, Labels, Table, stacked
from anchored.base.wording import counted
from anchored.panel.model import Keys
from anchored.panel.parse.names import subject_identity
from anchored.panel.settings.named_cells import Cell
from anchored.publish import Publication
from anchored.rule.gate import REASON_NAMES, Reason

KEY_HEADERS = Keys._fields
Key: TypeAlias = tuple[str, ...]


class Change(IntEnum):
    """In the order of the sheet: what needs a look comes first."""

    NEWLY_REFUSED = 0
    NEWLY_ELIGIBLE = 1
    SURPRISE_MOVED = 2
    REASON_CHANGED = 3
    NEW = 4
    REPORTED = 5
    REMOVED = 6
    FORMULA_TO_CHECK = 7
    FORMULA_EDITED = 8
    NOTES_KEPT = 9
    NOTES_RETURNED = 10


class Notice(NamedTuple):
    """A row about the user's own cells. A formula has its place where a key has its subject."""

    change: Change
    key: Key
    explanation: str


CHANGE_NAMES = tuple(change.name.lower().replace("_", " ") for change in Change)
CHANGE_HEADERS = (
    *("change", "subject", "metric", "period", "previous_surprise", "expected_surprise"),
    *("surprise_move", "previous_reason", "eligibility_reason", "explanation"),
)

_UNCHANGED = len(Change)
_ABSENT = len(Reason)
_REASONS = (*REASON_NAMES, "")
# A spreadsheet may save a number to 15 digits, which is no move.
_LEAST_MOVE = 1e-12


def changes_since(
    previous: Mapping[str, Sequence[Cell]], publication: Publication, new_keys: list[Key]
) -> dict[str, Column]:
    """`previous` holds the old table's cells by header, and is empty at a first refresh.

    The result holds no level, and no field that was not chosen.
    """
    old_keys, old_reasons, old_surprises = _previous_rows(previous)
    as_spelt = dict(zip(old_keys, range(len(old_keys)), strict=True))
    matched = [as_spelt.pop(key, -1) for key in new_keys]
    old_row_of = {identity(key): row for key, row in as_spelt.items()}
    for row in [row for row, old_row in enumerate(matched) if old_row < 0] if old_row_of else ():
        matched[row] = old_row_of.pop(identity(new_keys[row]), -1)
    keys = new_keys + [old_keys[row] for row in old_row_of.values()]
    # Row -1 of each array below is a blank, for a key that one side lacks.
    old = np.array([*matched, *old_row_of.values()], np.intp)
    new = np.append(np.arange(len(new_keys)), np.full(len(old_row_of), -1))

    was = np.array([*old_reasons, _ABSENT])[old]
    now = np.append(_labels(publication, "eligibility_reason").codes, [_ABSENT])[new]
    before = after = np.full(len(keys), np.nan)
    if "expected_surprise" in publication.fields:
        before = np.append(old_surprises, np.nan)[old]
        after = np.append(np.asarray(publication.columns["expected_surprise"]), np.nan)[new]
    move = after - before
    is_reported = np.zeros(len(keys), np.bool_)
    if old_row_of:
        reported = publication.panel.keys.take(np.flatnonzero(publication.reads.reported))
        identities = set(map(identity, _texts(reported)))
        is_reported[len(new_keys) :] = [key in identities for key in old_row_of]

    tests = {
        Change.REPORTED: is_reported,
        Change.REMOVED: now == _ABSENT,
        Change.NEW: was == _ABSENT,
        Change.NEWLY_REFUSED: (was == Reason.ELIGIBLE) & (now != was),
        Change.NEWLY_ELIGIBLE: (now == Reason.ELIGIBLE) & (now != was),
        Change.REASON_CHANGED: now != was,
        Change.SURPRISE_MOVED: np.abs(move) > _LEAST_MOVE,
    }
    change = np.select(list(tests.values()), list(tests), _UNCHANGED)
    rows = np.lexsort((-np.abs(np.nan_to_num(move)), change))[: (change != _UNCHANGED).sum()]
    explanation = Labels.repeat("", len(publication))
    if "explanation" in publication.fields:
        explanation = _labels(publication, "explanation")
    listed = [keys[row] for row in rows.tolist()]
    return {
        "change": Labels(change[rows], CHANGE_NAMES),
        **{name: Labels.of([key[at] for key in listed]) for at, name in enumerate(KEY_HEADERS)},
        "previous_surprise": before[rows],
        "expected_surprise": after[rows],
        "surprise_move": move[rows],
        "previous_reason": Labels(was[rows], _REASONS),
        "eligibility_reason": Labels(now[rows], _REASONS),
        "explanation": Labels.join([explanation, Labels.of([""])])[new[rows]],
    }


def keys_of(publication: Publication) -> list[Key]:
    return _texts(Keys(*(_labels(publication, name) for name in KEY_HEADERS)))


def with_notices(changes: Table, notices: Sequence[Notice], room: int) -> Table:
    """The table with `room` more rows, which hold the notices or are blank."""
    headers = ("change", *KEY_HEADERS, "explanation")
    rows = [(CHANGE_NAMES[each.change], *each.key, each.explanation) for each in notices]
    rows += [("",) * len(headers)] * (room - len(rows))
    added = {name: Labels.of(row[at] for row in rows) for at, name in enumerate(headers)}
    return stacked([changes, added])


def count_changes(changes: Table) -> str:
    """Such as "2 newly refused, 5 reported"."""
    kinds = changes["change"]
    assert isinstance(kinds, Labels)
    counts = dict(zip(kinds.texts, np.bincount(kinds.codes).tolist(), strict=False))
    return ", ".join(_counted(counts[n], n) for n in CHANGE_NAMES if counts.get(n)) or "none"


def _counted(count: int, name: str) -> str:
    if name.startswith("formula"):
        return counted(count, "formula") + name.removeprefix("formula")
    if name.startswith("notes"):
        return f"{name} for {counted(count, 'row')}"
    return f"{count:,} {name}"


def _previous_rows(
    previous: Mapping[str, Sequence[Cell]],
) -> tuple[list[Key], list[int], Floats]:
    reasons = previous.get("eligibility_reason", [])
    rows = [row for row, reason in enumerate(reasons) if reason in REASON_NAMES]

    def cells(header: str) -> list[Cell]:
        return [previous[header][row] for row in rows] if header in previous else [None] * len(rows)

    labels = ([str(cell or "") for cell in cells(name)] for name in KEY_HEADERS)
    surprises = [np.nan if isinstance(c, str | None) else c for c in cells("expected_surprise")]
    codes = [REASON_NAMES.index(str(reasons[row])) for row in rows]
    return list(zip(*labels, strict=True)), codes, np.array(surprises, np.float64)


def _labels(publication: Publication, name: str) -> Labels:
    column = publication.all_columns[name]
    assert isinstance(column, Labels)
    return column


def _texts(keys: Keys) -> list[Key]:
    return list(zip(*(labels.tolist() for labels in keys), strict=True))


def identity(key: Key) -> Key:
    # A subject's spelling can change from one day to the next.
    return subject_identity(key[0]), *key[1:]
