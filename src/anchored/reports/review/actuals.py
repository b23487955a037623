"""The one actual by which each period is judged, and when it came out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anchored.base.columns import NOT_A_TIME, Floats, Integers, Moments
from anchored.panel.known.track_record import first_actuals
from anchored.panel.model import Panel, Source
from anchored.panel.recorded.as_observations import UNDATED_FROM
from anchored.research.history.events import Events, read_events

DATED = 0


class Reported(NamedTuple):
    """One entry for each reported key. The events have no inputs yet."""

    events: Events
    # DATED, or else FROM_TABLE or FROM_MODEL.
    origin: Integers
    scale: Floats


def reported_in(panel: Panel) -> Reported:
    """A dated actual outranks one without a date, and a table's outranks a model's."""
    undated = panel.array(UNDATED_FROM)
    origin = np.zeros(len(panel), np.int8) if undated is None else np.nan_to_num(undated)
    is_actual = panel.is_from(Source.ACTUAL) | (origin != DATED)
    best = np.full(panel.key_count, np.iinfo(np.int8).max, np.int8)
    np.minimum.at(best, panel.key[is_actual], origin[is_actual].astype(np.int8))
    actuals = panel.only(is_actual & (origin == best[panel.key]))
    scale = actuals.array("scale")
    actuals = replace(actuals, source=np.full(len(actuals), Source.ACTUAL, np.int8), further={})

    events = read_events(actuals)
    # An actual without a date was out by its recording, and may have been on the day expected.
    announced = np.where(
        best[events.key] == DATED,
        events.announced,
        np.fmin(events.announced, _expected_reports(panel)[events.key]),
    )
    observation = first_actuals(actuals).observation[events.key]
    return Reported(
        events=replace(events, announced=announced),
        origin=best[events.key],
        scale=np.full(len(events), np.nan) if scale is None else scale[observation],
    )


def _expected_reports(panel: Panel) -> Moments:
    """Of each key, the report date that was seen last."""
    expected = np.full(panel.key_count, NOT_A_TIME)
    if (days := panel.array("report_date")) is not None:
        rows = np.flatnonzero(~np.isnat(days))
        rows = rows[np.argsort(panel.timestamp[rows], kind="stable")]
        expected[panel.key[rows]] = days[rows]
    return expected
