"""A ledger as observations, none of which is live."""

from pathlib import Path

import numpy as np

from anchored.base.columns import (
    NOT_A_TIME,
    Column,
    Flags,
    Integers,
    Moments,
    any_in_group,
    row_count,
)
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import LEDGER_LAYOUT, LIVE, Desk, Origin, Reading, Source
from anchored.panel.parse.period_places import is_snapshot_label
from anchored.panel.recorded.contents import FACTS, IN_MODEL, Contents, is_zoned, recorded_desk
from anchored.panel.recorded.database import reading
from anchored.panel.recorded.stamping import stamps_of

# Columns of `Panel.further`. The first is the number of each observation's key in the ledger.
LEDGER_KEY = "ledger_key"
# The second says where an actual that came without a date is from. It is NaN for any other value.
UNDATED_FROM = "undated_from"
FROM_TABLE, FROM_MODEL = 1, 2


def read_ledger(path: Path) -> tuple[Observations, Desk]:
    with reading(path) as database:
        contents = Contents.read(database)
    return history(contents), recorded_desk(contents.records)


def history(contents: Contents) -> Observations:
    keys, slots, values = contents.keys, contents.slots, contents.values
    value, stamp, last_seen = stamps_of(contents)
    slot = values["slot"].take(value)
    key, source = slots["key"].take(slot), slots["source"].take(slot)
    further: dict[str, Column] = {name: values[name][value] for name in FACTS if name in values}
    further[LEDGER_KEY] = key.astype(np.float32 if row_count(keys) < 1 << 24 else np.float64)
    if "analyst" in slots:
        further["analyst"] = slots["analyst"][slot]
    found = Observations(
        **{name: labels[key] for name, labels in keys.items()},
        source=source,
        timestamp=stamp,
        value=values["value"].take(value),
        row=value + 1,
        origin=Origin(str(contents.path), path=contents.path),
        zoned=is_zoned(contents.records),
        reading=Reading(LEDGER_LAYOUT),
        further=further,
    )
    actuals = np.flatnonzero(source == Source.ACTUAL.value)
    undated = actuals[slots["timestamp"][slot[actuals]] == LIVE]
    if not len(undated):
        return found

    in_model = values[IN_MODEL][value[undated]] == 1 if IN_MODEL in values else np.False_
    is_unnamed = found.period[undated].where(lambda each: not each or is_snapshot_label(each))
    is_news = _is_news(contents, slot, stamp, undated) & ~in_model & ~is_unnamed
    source[undated[~is_news]] = Source.REPORTED
    further[UNDATED_FROM] = origin = np.full(len(found), np.nan, np.float32)
    origin[undated] = np.where(in_model, FROM_MODEL, FROM_TABLE)
    # A model's mark can be a slip, and a row without a period moves on to the next report.
    lapsed = (in_model | is_unnamed) & _is_forecast_again(contents, last_seen, slot[undated])
    return found[np.delete(np.arange(len(found)), undated[lapsed])] if lapsed.any() else found


def _is_news(contents: Contents, slot: Integers, stamp: Moments, undated: Integers) -> Flags:
    """Whether each actual came after pastes that lacked it, and no file gives the day."""
    slots, count = contents.slots, row_count(contents.keys)
    key, source, is_live = slots["key"], slots["source"], slots["timestamp"] == LIVE
    first = np.full(len(key), LIVE)
    np.minimum.at(first.view(np.int64), slot, stamp.view(np.int64))
    is_paste = is_live & (source == Source.CONSENSUS.value)
    first_paste = np.full(count, LIVE)
    first_paste[key[is_paste]] = first[is_paste]
    is_dated_actual = ~is_live & (source == Source.ACTUAL.value) & (first != LIVE)
    has_date, own = any_in_group(key, is_dated_actual, count), slot[undated]
    return np.asarray((first_paste[key[own]] < first[own]) & ~has_date[key[own]])


def _is_forecast_again(contents: Contents, last_seen: Moments, slot: Integers) -> Flags:
    """Whether a later record saw a live model value for each slot's key, and not the slot."""
    slots = contents.slots
    is_model = (slots["timestamp"] == LIVE) & (slots["source"] == Source.MODEL.value)
    forecast = np.full(row_count(contents.keys), NOT_A_TIME)
    forecast[slots["key"][is_model]] = last_seen[is_model]
    return np.asarray(forecast[slots["key"][slot]] > last_seen[slot])
