"""Recording: add what is new to a ledger, publish from all that it knows, and store that too."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from anchored.base import progress
from anchored.base.columns import Table, row_count
from anchored.base.errors import PanelError
from anchored.base.files import check_writable, user_path
from anchored.base.wording import counted, option
from anchored.ledger.additions import additions, as_one_table
from anchored.ledger.periods import with_periods_named
from anchored.ledger.publications import (
    PUBLISHED_ROWS,
    check_sets_unchanged,
    is_same,
    shown,
    stored_form,
)
from anchored.panel.choices.desk import READABLE_SUFFIXES, is_desk_file
from anchored.panel.choices.options import ReadOptions
from anchored.panel.joining.assemble import assemble, one_clock, tables_of
from anchored.panel.joining.join import joined
from anchored.panel.known.as_of import When, earliest_day, on_clock, resolve_as_of
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import Desk, Origin, Panel
from anchored.panel.parse.period_places import is_snapshot_label
from anchored.panel.read import OneSource, PanelSource, listed_sources, read_tables
from anchored.panel.recorded.as_observations import history
from anchored.panel.recorded.contents import (
    SEEN,
    VALUES,
    Contents,
    is_zoned,
    recorded_desk,
    standing,
)
from anchored.panel.recorded.database import Database, Record, reading, writing
from anchored.panel.settings.files import sets_for
from anchored.publish import Publication, publish
from anchored.rule.sets.catalog import SetNames, choose_sets
from anchored.rule.sets.parameters import ParameterSet

if TYPE_CHECKING:
    import pandas as pd

# The evening's run may publish for tomorrow. A slip in the year would outrank every later record.
MAX_AHEAD = timedelta(days=1)


@dataclass(frozen=True, eq=False, repr=False)
class Recorded:
    """What one recording did."""

    ledger: Path
    number: int
    # It vouches for this record and all before it.
    digest: str
    back_dated: bool
    new_values: int
    # The ledger had just this record already, so nothing was added.
    is_repeat: bool
    _published: Publication

    def to_frame(self) -> "pd.DataFrame":
        """The publication, with every field."""
        from anchored.panel.sources.frames import to_frame

        return to_frame(self._published.columns, self._published.zoned)

    def __repr__(self) -> str:
        which = f"{self.number:,} of {self.ledger}, as of {shown(self._published.as_of)}"
        did = (
            f"Nothing has changed since record {which}."
            if self.is_repeat
            else f"Record {which}, adds {counted(self.new_values, 'new value')}."
        )
        did += " It is marked as back-dated." * self.back_dated
        told = [self._published.summary.in_full, *_notes_on_periods(self._published)]
        return "\n".join([did, *told, f"Digest: {self.digest}"])


def record(
    panel: PanelSource,
    ledger: str | os.PathLike[str] | None = None,
    as_of: When | None = None,
    params: SetNames = None,
    *,
    model: "OneSource | None" = None,
    **read_as: Any,
) -> Recorded:
    """Add what is new in `panel` to a ledger, publish from all that it knows, and store that.

    The ledger is made if it does not exist. A desk file may name it. `as_of` is now unless it is
    given, and a record for an earlier one is marked as back-dated. Further arguments are those of
    `read_panel`.
    """
    sources, options = listed_sources(panel), ReadOptions.of(**read_as)
    # A workbook may choose the sets. Its as-of cell is ignored, as it would back-date a paste.
    chosen = sets_for(sources, None if params is None else choose_sets(params))
    tables, desk = read_tables(sources, options, model)
    path, sets = _ledger_to_write(ledger, desk), choose_sets(chosen or desk.params or None)
    if as_of is not None:  # A slip is reported before a file is made.
        _check_as_of(resolve_as_of(as_of, one_clock(tables), option("as_of")), sets)
    progress.report(f"Recording in {path}")
    with writing(path) as database:
        contents = Contents.read(database)
        check_sets_unchanged(sets, contents.records)
        made, parts, panel = _draft(contents, tables, desk, as_of)
        fields = "default, posterior" if any(each.posterior for each in sets) else None
        publication = publish(panel, made.as_of, sets, fields)
        made.details["sets"] = [{"sha256": each.sha256, **each.to_document()} for each in sets]
        made.details["summary"] = str(publication.summary)
        parts[PUBLISHED_ROWS] = stored_form(publication)
        earlier = _repeated(database, contents.records, made, parts)
        stored = earlier or database.append(made, parts)
    return Recorded(
        ledger=path,
        number=stored.number,
        digest=stored.digest,
        back_dated=stored.back_dated,
        new_values=made.details["new_values"],
        is_repeat=earlier is not None,
        _published=publication,
    )


def with_history(panel: Panel, as_of: When | None = None) -> Panel:
    """With the history in its desk file's ledger, as if it were recorded. Nothing is written."""
    path = panel.desk.ledger
    if path is None or not path.is_file() or not path.stat().st_size:
        return panel
    with reading(path) as database:
        contents = Contents.read(database)
    return as_if_recorded(contents, tables_of(panel), panel.desk, as_of)


def as_if_recorded(
    contents: Contents, tables: Sequence[Observations], desk: Desk, as_of: When | None = None
) -> Panel:
    _, _, panel = _draft(contents, tables, desk, as_of)
    return panel


def _ledger_to_write(ledger: str | os.PathLike[str] | None, desk: Desk) -> Path:
    path = desk.ledger if ledger is None else user_path(ledger)
    if path is None:
        raise PanelError(
            f"Name the ledger with {option('ledger', 'desk.ledger')}, or write "
            'ledger = "desk.ledger" at the top of a desk file.'
        )
    if path.suffix.lower() in READABLE_SUFFIXES or is_desk_file(path):
        raise PanelError(
            f"A ledger is no {path.suffix} file. Give it a name such as {path.stem}.ledger."
        )
    check_writable(path)
    return path


def _check_as_of(when: datetime, sets: Sequence[ParameterSet]) -> None:
    if when - datetime.now(when.tzinfo) > MAX_AHEAD:
        raise PanelError(f"A record cannot be as of {shown(when)}, which is over a day ahead.")
    for each in sets:
        each.check_out_of_sample(earliest_day(when))


def _draft(
    contents: Contents, tables: Sequence[Observations], desk: Desk, as_of: When | None
) -> tuple[Record, dict[str, Table], Panel]:
    """The next record, its parts, and the ledger's panel were that record added."""
    # A desk file may list its ledger among its inputs.
    own = contents.path.resolve()
    tables = [
        each[:0] if each.origin.path and each.origin.path.resolve() == own else each
        for each in tables
    ]
    zoned = is_zoned(contents.records)
    clock = replace(tables[0], zoned=zoned, origin=Origin(str(contents.path)))
    zoned = one_clock([*tables, clock])
    when = resolve_as_of("now" if as_of is None else as_of, zoned, option("as_of"))

    desk_was_given = any(desk._replace(ledger=None))
    desk = desk if desk_was_given else recorded_desk(contents.records)
    known = [each.without_premature(on_clock(when)) for each in tables]
    offered = with_periods_named(as_one_table(known), contents, desk, on_clock(when))
    parts = additions(contents, offered)
    inputs = [each.origin.without_folder for each in tables]
    made = Record.after(contents.records, when, inputs=inputs, new_values=row_count(parts[VALUES]))
    if desk_was_given:
        names = ("subjects", "metrics", "periods", "year_offsets")
        made.details["desk"] = {name: dict(getattr(desk, name)) for name in names}
    whole = assemble([history(contents.followed_by(made, parts))], desk)
    panel = joined(_with_readings(whole, tables))
    parts = {part: table for part, table in parts.items() if row_count(table) or part == SEEN}
    return made, parts, panel


def _repeated(
    database: Database, records: Sequence[Record], made: Record, parts: dict[str, Table]
) -> Record | None:
    """The record in force at that as-of, if it saw the same and published the same."""
    last = next((each for each in standing(records)[::-1] if each.as_of == made.as_of), None)
    if last is None or last.details.get("desk") != made.details.get("desk"):
        return None
    is_repeat = all(
        is_same(database.table(e, last.number), parts[e]) for e in (SEEN, PUBLISHED_ROWS)
    )
    return last if is_repeat else None


def _with_readings(panel: Panel, tables: Sequence[Observations]) -> Panel:
    """With an empty table for each of today's, so that a summary says what they left unread."""
    return replace(
        panel,
        origins=(*panel.origins, *(each.origin for each in tables)),
        readings=(*panel.readings, *(each.reading for each in tables)),
        origin_starts=(*panel.origin_starts, *[len(panel)] * len(tables)),
    )


def _notes_on_periods(publication: Publication) -> list[str]:
    periods = publication.panel.keys.period[publication.row_keys]
    if not (count := int(periods.where(lambda each: not each or is_snapshot_label(each)).sum())):
        return []
    return [
        f"{counted(count, 'row has', 'rows have')} no period, so the ledger cannot tell one "
        "quarter from the next. Add a period or a report date to your file."
    ]
