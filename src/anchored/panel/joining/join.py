"""The steps that join a panel's keys, in order."""

from dataclasses import replace

import numpy as np

from anchored.panel.joining.assemble import renamed
from anchored.panel.joining.metrics import join_metrics, with_usual_names
from anchored.panel.joining.near_misses import with_near_misses
from anchored.panel.joining.periods.join import join_periods
from anchored.panel.joining.periods.snapshots import join_next_reports, needs_a_moment
from anchored.panel.joining.subjects import join_subjects
from anchored.panel.joining.values import in_one_unit, with_currencies_apart
from anchored.panel.model import Panel


def joined(written: Panel, moment: np.datetime64 | None = None) -> Panel:
    """Rows without a period can join the next report only at some `moment`.

    A step gives back the very panel that it was given only if no part of it would need the step.
    """
    written = with_usual_names(written)
    panel = join_periods(join_metrics(join_subjects(written)))
    panel = join_next_reports(panel, moment)
    panel = with_near_misses(in_one_unit(with_currencies_apart(panel)))
    is_timeless = panel is written and "known_after" not in panel.further
    return panel if is_timeless else replace(panel, as_written=written)


def as_known(panel: Panel, moment: np.datetime64) -> Panel:
    """The panel joined anew from its rows before `moment`, so that no later row decides a join."""
    written = panel.as_written
    if written is None:
        return panel
    known = written.known_at(moment)
    if known.all() and not (needs_a_moment(written) or needs_a_moment(panel)):
        return panel
    if not known.all():
        written = written.only(known)
        in_use = np.bincount(written.key, minlength=written.key_count) > 0
        key = (np.cumsum(in_use) - 1)[written.key]
        written = renamed(replace(written, key=key, keys=written.keys.take(np.flatnonzero(in_use))))
    return joined(written, moment)
