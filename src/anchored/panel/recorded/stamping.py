"""When each of a ledger's values became known, found by going through its records in order.

No stamp is stored. So a withdrawn record leaves the history that there would have been without
it, and a back-dated one takes its place among the others.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Integers, Moments, any_in_group, row_count
from anchored.panel.known.as_of import on_clock
from anchored.panel.known.timeline import INSTANT, Timeline
from anchored.panel.model import LIVE, Source
from anchored.panel.recorded.contents import Contents, in_runs, standing
from anchored.panel.recorded.database import Record
from anchored.panel.recorded.fingerprints import Bits, fingerprints

# A publication reads only what is strictly earlier, so its live values are stamped just before it.
STAMP_LEAD = np.timedelta64(1, "s")

# A change in one of these is a new figure. The other facts only describe it.
_FIGURE = ("value", "scale", "currency", "model_kind")
_NEVER = np.datetime64(np.iinfo(np.int64).min + 1, "us")


class Stamps(NamedTuple):
    # For each observation: its number among the ledger's values, and when it became known.
    value: Integers
    stamp: Moments
    # By slot, for live values: the stamp of the last record that saw one.
    last_seen: Moments


class _Stamped(NamedTuple):
    value: Integers
    stamp: Moments


def stamps_of(contents: Contents) -> Stamps:
    slot, timestamp = contents.values["slot"], contents.slots["timestamp"]
    # A dated value without a rival, as most are, needs no going through.
    is_settled = ((timestamp != LIVE) & (np.bincount(slot, minlength=len(timestamp)) == 1))[slot]
    walk = _Walk(contents)
    for stamp, values in _sightings(contents, ~is_settled):
        walk.see(stamp, values)
    settled = np.flatnonzero(is_settled & _is_seen(contents))
    found = _joined([_Stamped(settled, timestamp[slot[settled]]), *walk.plain])
    if any(len(each.value) for each in walk.restated):
        found = _joined([found, _not_superseded(contents, _joined(walk.restated), found)])
    return Stamps(walk.amended[found.value], found.stamp, walk.last_seen)


def _joined(parts: Sequence[_Stamped]) -> _Stamped:
    return _Stamped._make(map(np.concatenate, zip(*parts, strict=True)))


def _not_superseded(contents: Contents, restated: _Stamped, plain: _Stamped) -> _Stamped:
    """Stamped at its recording, a corrected old estimate would pass for the newest."""
    slots, slot_of = contents.slots, contents.values["slot"]
    slot, others = slot_of[restated.value], slot_of[plain.value]
    near = np.flatnonzero(np.isin(slots["key"][others], slots["key"][slot]))
    both = np.concatenate([slot, others[near]])
    hashes = fingerprints(slots[e][both] for e in ("key", "source", "analyst") if e in slots)
    series = np.unique(hashes, return_inverse=True)[1]
    stamps = np.concatenate([slots["timestamp"][slot], plain.stamp[near]])
    order = np.lexsort((stamps, series))
    timeline, own = Timeline(series[order], stamps[order]), series[: len(slot)]
    at_its_date = timeline.latest(own, slots["timestamp"][slot] + INSTANT)
    at_its_recording = timeline.latest(own, restated.stamp + INSTANT)
    kept = (at_its_date == at_its_recording) | (slots["source"][slot] == Source.ACTUAL.value)
    return _Stamped(restated.value[kept], restated.stamp[kept])


def _is_seen(contents: Contents) -> Flags:
    """Whether a record that stands saw each value."""
    count = row_count(contents.values)
    if len(contents.seen) == len(contents.records):
        return np.ones(count, np.bool_)
    edges = np.zeros(count + 1, np.int32)
    for runs in contents.seen.values():
        edges[runs["first"]] += 1
        edges[runs["first"] + runs["count"]] -= 1
    return np.cumsum(edges[:-1]) > 0


def _sightings(contents: Contents, wanted: Flags) -> Iterator[tuple[np.datetime64, Integers]]:
    """Each stamp, with the wanted values seen then. Of records with one as-of, the later wins."""
    slot, numbers = contents.values["slot"], np.flatnonzero(wanted)
    rank = np.concatenate([[0], np.cumsum(wanted)])

    def seen_by(record: Record) -> Integers:
        runs = contents.seen[record.number]
        first = rank[runs["first"]]
        return numbers[in_runs(first, rank[runs["first"] + runs["count"]] - first)]

    for as_of, records in groupby(standing(contents.records), lambda each: each.as_of):
        values, *corrections = map(seen_by, records)
        for later in corrections:
            values = np.concatenate([values[~np.isin(slot[values], slot[later])], later])
        yield on_clock(as_of) - STAMP_LEAD, values


class _Walk:
    def __init__(self, contents: Contents) -> None:
        self.values, self.slots = contents.values, contents.slots
        self.key_count, count = row_count(contents.keys), row_count(self.slots)
        # Values that keep the timestamp that their file gave them, and live ones.
        self.plain: list[_Stamped] = []
        # Dated values that took the place of another, each stamped at its recording.
        self.restated: list[_Stamped] = []
        # By value: itself, or the same figure with newer facts, such as a report date that moved.
        self.amended = np.arange(row_count(self.values), dtype=np.int32)
        # By slot: the range of its figures' hashes, and the value last stamped, and when.
        self.lowest, self.highest = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
        self.last_value = np.zeros(count, np.intp)
        self.last_stamped, self.last_seen = np.full(count, _NEVER), np.full(count, _NEVER)

    def see(self, stamp: np.datetime64, values: Integers) -> None:
        slot = self.values["slot"][values].astype(np.intp)
        own, source = self.slots["timestamp"][slot], self.slots["source"][slot]
        is_live, is_first = own == LIVE, self.last_seen[slot] == _NEVER
        figure = self._figures_of(values)
        is_new = self._note_figures(slot, figure) | is_first

        # Consensus that is seen again is fresh, once a day. No other source gets younger.
        is_consensus = is_live & (source == Source.CONSENSUS.value)
        is_new |= is_consensus & (self.last_stamped[slot] < stamp.astype("datetime64[D]"))
        if (is_prior := is_live & (source == Source.STATED_PRIOR.value)).any():
            key = self.slots["key"][slot]
            is_new |= is_prior & any_in_group(key, is_consensus & is_new, self.key_count)[key]

        # A value dated after its correction was never read, so the correction takes its place.
        replaces = is_new & ~is_first & ~is_live & (own >= stamp)
        same = np.flatnonzero(~is_new)
        replaces[same] = figure[same] == self._figures_of(self.last_value[slot[same]])
        self.amended[self.last_value[slot[replaces]]] = values[replaces]
        is_new &= ~replaces

        stamps = np.where(is_first & ~is_live, own, stamp)
        is_plain = is_live | is_first
        for found, rows in ((self.plain, is_new & is_plain), (self.restated, is_new & ~is_plain)):
            found.append(_Stamped(values[rows], stamps[rows]))
        stamped = slot[is_new]
        self.last_value[stamped], self.last_stamped[stamped] = values[is_new], stamp
        self.last_seen[slot] = stamp

    def _figures_of(self, values: Integers) -> Bits:
        return fingerprints(self.values[name][values] for name in _FIGURE if name in self.values)

    def _note_figures(self, slot: Integers, figure: Bits) -> Flags:
        """Whether each one's slot has changed. It may hold several figures, in conflict."""
        lowest, highest = self.lowest[slot], self.highest[slot]
        self.lowest[slot] = self.highest[slot] = figure
        np.minimum.at(self.lowest, slot, figure)
        np.maximum.at(self.highest, slot, figure)
        return np.asarray((self.lowest[slot] != lowest) | (self.highest[slot] != highest))
