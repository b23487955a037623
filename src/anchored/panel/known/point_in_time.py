"""Point-in-time reads: what was known about each key strictly before a moment."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from anchored.base.blocks import BLOCK_ROWS, each_block
from anchored.base.columns import DAY, MOMENT, NOT_A_TIME, Flags, Floats, Integers, Moments
from anchored.panel.known.analysts import analyst_mean
from anchored.panel.known.timeline import NONE, pick
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.parse.period_places import is_snapshot_label
from anchored.rule.signals import LOOKBACK_DAYS, Inputs

NO_OBSERVATION = NONE

_NEVER = np.iinfo(np.int64).min  # NaT, as an integer
_LOOKBACK = LOOKBACK_DAYS * DAY
# Each key has a slot for each source, and one for consensus from before the lookback.
_EARLIER_CONSENSUS = Source.UNDATED + 1
_SLOTS = _EARLIER_CONSENSUS + 1
# An analyst's estimate only gives its key a row here, and a report without a figure is an actual.
_SLOT_OF = np.array([*range(Source.UNDATED + 1), Source.UNDATED, Source.ACTUAL], np.int8)


class Read(NamedTuple):
    """One value a key. Of values in conflict it is the lowest, so that row order cannot matter."""

    value: Floats
    # NaT where the value is missing or live.
    stamp: Moments
    observation: Integers
    conflict: Flags


class Reads(NamedTuple):
    """The three reads of every key of a panel, and what the rule makes its inputs."""

    model: Read
    consensus: Read
    prior_consensus: Read
    inputs: Inputs
    # The key has a model or a consensus.
    present: Flags
    # The key's actual is out.
    reported: Flags


def read_at(panel: Panel, as_of: np.datetime64 | Moments) -> Reads:
    """Read every key at one moment, or each at its own. At NaT a key has only its live values."""
    moment = np.asarray(as_of, MOMENT)
    newest, observation, conflict = _newest_in_each_slot(panel, moment)
    found = observation != NO_OBSERVATION
    every_key = np.arange(panel.key_count)

    def read(slot: Integers | int) -> Read:
        rows = observation[every_key, slot]
        stamp = newest[every_key, slot].view(MOMENT)
        stamp[(stamp == LIVE) | (slot == Source.STATED_PRIOR)] = NOT_A_TIME
        return Read(pick(panel.value, rows), stamp, rows, conflict[every_key, slot])

    current = np.where(found[:, Source.CONSENSUS], Source.CONSENSUS, _EARLIER_CONSENSUS)
    stated = found[:, Source.STATED_PRIOR] & (
        newest[:, Source.STATED_PRIOR] >= newest[every_key, current]
    )
    model, consensus = read(Source.MODEL), read(current)
    prior = read(np.where(stated, Source.STATED_PRIOR, _EARLIER_CONSENSUS))
    if "analyst" in panel.further and len(panel):
        is_stated = found[every_key, current]
        consensus = _or_analysts(panel, consensus, is_stated, moment)
        prior = _or_analysts(panel, prior, is_stated, moment - _LOOKBACK)
        prior = _without(prior, ~is_stated & (panel.timestamp[prior.observation] == LIVE))
    if (rolls := _rolls(panel, consensus)).any():
        prior = _without(prior, rolls & ~stated)
    inputs = Inputs(
        model=model.value,
        consensus=consensus.value,
        prior_consensus=prior.value,
        model_age=_age(model, moment),
        consensus_age=_age(consensus, moment),
        prior_age=_age(prior, moment - _LOOKBACK),
        model_conflict=model.conflict,
        consensus_conflict=consensus.conflict,
        prior_conflict=prior.conflict,
    )
    present = found[:, Source.MODEL] | found[every_key, current] | found[:, Source.UNDATED]
    return Reads(model, consensus, prior, inputs, present, found[:, Source.ACTUAL])


def _or_analysts(panel: Panel, read: Read, is_stated: Flags, moment: Moments) -> Read:
    """The analysts' mean, for each key whose consensus no file states."""
    mean, newest = analyst_mean(panel, moment)
    stamp = panel.timestamp[newest]
    stamp[(stamp == LIVE) | (newest == NO_OBSERVATION)] = NOT_A_TIME
    return Read(
        value=np.where(is_stated, read.value, mean),
        stamp=np.where(is_stated, read.stamp, stamp),
        observation=np.where(is_stated, read.observation, newest),
        conflict=read.conflict,
    )


def _without(read: Read, keys: Flags) -> Read:
    return Read(
        value=np.where(keys, np.nan, read.value),
        stamp=np.where(keys, NOT_A_TIME, read.stamp),
        observation=np.where(keys, NO_OBSERVATION, read.observation),
        conflict=read.conflict & ~keys,
    )


def _rolls(panel: Panel, consensus: Read) -> Flags:
    """Whether each key's consensus is for whichever report was next, and so has no past."""
    rolls = panel.keys.period.where(is_snapshot_label)
    if (joined := panel.array("rolls")) is not None and len(joined):
        rolls |= joined[consensus.observation] & (consensus.observation != NO_OBSERVATION)
    return rolls


def _age(read: Read, moment: Moments) -> Floats:
    return np.where(np.isnat(read.stamp), 0.0, (moment - read.stamp) / DAY)


def _newest_in_each_slot(panel: Panel, moment: Moments) -> tuple[Integers, Integers, Flags]:
    """The newest stamp, its observation and whether it is in conflict, by key and slot."""
    cutoffs = moment.view(np.int64), np.asarray(moment - _LOOKBACK).view(np.int64)
    stamps = panel.timestamp.view(np.int64)
    newest = np.full(panel.key_count * _SLOTS, _NEVER)

    updating = Lock()

    # One pass, with no sort: an observation stays in the running if it led when it was seen.
    def leaders(block: slice) -> tuple[Integers, Integers]:
        key, source, stamp = panel.key[block], panel.source[block], stamps[block]
        if source.max(initial=0) > Source.UNDATED:
            source = _SLOT_OF[source]
        now, earlier = (cutoff[key] if cutoff.ndim else cutoff for cutoff in cutoffs)
        is_earlier = (stamp < earlier) & (source == Source.CONSENSUS.value)
        slot = key.astype(np.intp) * _SLOTS
        slot += source + is_earlier * np.int8(_EARLIER_CONSENSUS - Source.CONSENSUS)
        known = (stamp < now) | (stamp == LIVE.view(np.int64))
        rows = np.flatnonzero(known & (stamp >= newest.take(slot)))
        slot = slot.take(rows)
        with updating:
            np.maximum.at(newest, slot, stamp.take(rows))
        return rows + block.start, slot

    def winners(block: slice) -> tuple[Integers, Integers]:
        rows, slot = running[block.start // BLOCK_ROWS]
        won = np.flatnonzero(stamps.take(rows) == newest.take(slot))
        return rows.take(won), slot.take(won)

    running = each_block(len(panel), leaders)
    rows, slot = map(np.concatenate, zip(*each_block(len(panel), winners), strict=True))

    values = panel.value.take(rows)
    lowest = np.full(newest.size, np.inf)
    np.minimum.at(lowest, slot, values)
    is_lowest = values == lowest.take(slot)
    conflict = np.zeros(newest.size, np.bool_)
    conflict[slot[~is_lowest]] = True
    observation = np.full(newest.size, len(panel))
    np.minimum.at(observation, slot[is_lowest], rows[is_lowest])
    observation[observation == len(panel)] = NO_OBSERVATION
    shape = (panel.key_count, _SLOTS)
    return newest.reshape(shape), observation.reshape(shape), conflict.reshape(shape)
