"""The long layout, with a row for each value: reading it, and a panel in that form."""

import numpy as np

from anchored.base.columns import (
    NOT_A_TIME,
    Column,
    Flags,
    Floats,
    Integers,
    Labels,
    Moments,
    any_in_group,
)
from anchored.panel.choices.options import SCALES
from anchored.panel.layouts.body import Body
from anchored.panel.layouts.declared import LONG
from anchored.panel.layouts.observations import Observations
from anchored.panel.layouts.tables.keys import check_analysts_are_named, row_facts, with_signs
from anchored.panel.layouts.tables.plan import Plan
from anchored.panel.model import LIVE, Panel, Reading, Source
from anchored.panel.parse.names import SOURCE_NAMES, SOURCES, TOTALS
from anchored.panel.parse.period_places import (
    LENGTH_PREFIXES,
    QUARTER,
    fiscal_ends,
    is_bare_date,
)

_NEVER_DATED = (Source.ACTUAL, Source.UNDATED, Source.REPORTED)
_WRITTEN = (
    "analyst",
    "analyst_count",
    "analyst_stdev",
    "model_kind",
    "currency",
    "report_date",
    "known_after",
)


def read_long(body: Body, plan: Plan) -> Observations:
    rows = body.named(body.columns)
    value, without_value = _values(rows)
    dates, zoned = rows.dates(["timestamp", "known_after"])
    timestamp = dates.pop("timestamp")
    facts, source = row_facts(rows, plan.sets[0], None), rows.sources()
    further = with_signs(facts.further, rows.cells_of("value")) | rows.expected_reports() | dates
    return Observations(
        subject=facts.subject,
        metric=facts.metric,
        period=facts.period,
        source=_with_analysts(rows, source, further),
        timestamp=_live_where_blank(rows, timestamp, source),
        value=value,
        row=rows.numbers_in_file,
        origin=rows.grid.origin,
        zoned=zoned,
        reading=Reading(LONG, cells_without_value=without_value),
        further=further,
    )


def long_table(panel: Panel) -> dict[str, Column]:
    """Read again, it gives the same publication."""
    is_live = panel.timestamp == LIVE
    table: dict[str, Column] = {
        **panel.keys.take(panel.key)._asdict(),
        "source": Labels(panel.source, SOURCE_NAMES),
        "timestamp": np.where(is_live, NOT_A_TIME, panel.timestamp),
        "value": np.where(panel.is_from(Source.REPORTED), np.nan, panel.value),
        **{name: panel.further[name] for name in _WRITTEN if name in panel.further},
    }
    if (scale := panel.array("scale")) is not None:
        scales, codes = np.unique(scale, return_inverse=True)
        words = {size: word for word, size in SCALES.items()}
        table["units"] = Labels(codes, [words.get(each, "") for each in scales.tolist()])
    if (written := panel.as_written) is not None:
        is_quarter = written.keys.period.where(lambda e: e.startswith(LENGTH_PREFIXES[QUARTER]))
        if is_quarter.any():
            # The rows that joined such a quarter now bear its date, and need its length too.
            is_quarter = any_in_group(panel.key, is_quarter[written.key], panel.key_count)
            is_bare = written.keys.period.where(is_bare_date)[written.key]
            codes = (is_quarter[panel.key] & ~is_bare).astype(np.int8)
            table["period_length"] = Labels(codes, ["", "quarter"])
    if panel.year_offset is not None:
        ends = fiscal_ends(panel.keys.period, panel.year_offset[panel.keys.subject.codes])
        table["period_end"] = ends[panel.key]
    if _is_blank_among_dated(is_live, panel.source).any():
        table["live"] = is_live
    return table


def _values(rows: Body) -> tuple[Floats, int]:
    """With the count of those that are missing. Rows that are no observations leave `rows`."""
    (value,) = rows.numbers(["value"])
    blank = np.isnan(value)
    # Empty rows, footnotes and totals name no source.
    no_source = rows.reads("source", [""])
    if (missing := blank & ~no_source).any():
        is_marker = missing & rows.reads("source", [SOURCE_NAMES[Source.REPORTED]])
        value = np.where(is_marker, 0.0, value)
        blank, missing = blank & ~is_marker, missing & ~is_marker
        # A row that lacks a cell has its timestamp under source, and so seems to have no value.
        is_shifted = missing & ~rows.reads("source", SOURCES)
        is_shifted[is_shifted] = ~rows.reads("timestamp", [""], is_shifted)
        rows.refuse("source", is_shifted, "this is no source. Is a cell missing from the row?")
    if no_source.any():
        blank[no_source] |= rows.reads("subject", TOTALS, no_source)
    rows.keep(~blank)
    return value[~blank] if blank.any() else value, int(np.count_nonzero(missing))


def _live_where_blank(rows: Body, timestamp: Moments, source: Integers) -> Moments:
    blank = np.isnat(timestamp)
    if not blank.any():
        return timestamp
    is_slip = _is_blank_among_dated(blank, source)
    if "live" in rows:
        is_slip &= ~rows.reads("live", ["true", "yes", "1"])
    rows.refuse(
        "timestamp",
        is_slip,
        "the row has a value but no date. Give it one or, if it holds at any date, write TRUE in a "
        "column named live.",
    )
    return np.where(blank, LIVE, timestamp)


def _is_blank_among_dated(blank: Flags, source: Integers) -> Flags:
    """One blank date among a source's dated rows is more likely a slip than a live value."""
    has_dates = any_in_group(source, ~blank, len(Source))
    has_dates[list(_NEVER_DATED)] = False
    return np.asarray(blank & has_dates[source])


def _with_analysts(rows: Body, source: Integers, further: dict[str, Column]) -> Integers:
    """A column named as the analyst's makes single estimates of the consensus rows beside it."""
    if "analyst" in rows.options.columns or rows.options.source == "analyst":
        is_single = (source == Source.CONSENSUS) & rows.texts("analyst").where(bool)
        source = np.where(is_single, np.int8(Source.ANALYST), source)
    if (is_analysts := source == Source.ANALYST.value).any():
        check_analysts_are_named(rows, "source", is_analysts)
    elif further.pop("analyst", None) is not None:
        rows.give_back("analyst")
    return source
