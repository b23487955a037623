"""Events: each reported key, with what a publication knew just before its first actual."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any

import numpy as np

from anchored.base.columns import DAY, MOMENT, Flags, Floats, Integers, Labels, Moments
from anchored.base.errors import PanelError
from anchored.base.wording import option
from anchored.panel.known.as_of import When, resolve_as_of
from anchored.panel.known.point_in_time import read_at
from anchored.panel.known.track_record import first_actuals, track_record, without_live_values
from anchored.panel.model import Keys, Panel
from anchored.publish import match_sets
from anchored.rule.estimate import Estimates, estimate
from anchored.rule.posterior.past import PastReports
from anchored.rule.sets.catalog import choose_sets
from anchored.rule.sets.coverage import set_of_each
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.sets.scope import ScopeFacts
from anchored.rule.signals import Inputs, relative_change

MAX_LEAD_DAYS = 3650


@dataclass(frozen=True, eq=False)
class Events:
    """One entry for each reported key and lead. Within a lead, in the order of the panel's keys."""

    # The position of each among the panel's keys.
    key: Integers
    keys: Keys
    actual: Floats
    announced: Moments
    # The inputs are those known strictly before this moment.
    as_of: Moments
    inputs: Inputs
    # What decides which set covers each, and the company's reports from before `as_of`.
    scope: ScopeFacts
    past: PastReports

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, rows: Integers | Flags) -> "Events":
        if rows.dtype == np.bool_ and rows.all():
            return self
        picked = np.flatnonzero(rows) if rows.dtype == np.bool_ else np.asarray(rows, np.intp)
        return Events(
            key=self.key[picked],
            keys=self.keys.take(picked),
            actual=self.actual[picked],
            announced=self.announced[picked],
            as_of=self.as_of[picked],
            inputs=self.inputs.take(picked),
            scope=self.scope.take(picked),
            past=self.past.take(picked),
        )

    @property
    def reports(self) -> int:
        """A report that is read at several leads counts once."""
        return int(np.count_nonzero(np.bincount(self.key)))

    @property
    def has_model(self) -> bool:
        return not np.isnan(self.inputs.model).all()

    @property
    def has_consensus(self) -> Flags:
        return ~np.isnan(self.inputs.consensus)

    @property
    def sha256(self) -> str:
        """Neither the files' layout nor any row that these events do not use changes it."""
        digest = hashlib.sha256()
        for labels in self.keys:
            used = labels.compact()
            digest.update("\n".join(used.texts).casefold().encode(errors="replace") + b"\0")
            digest.update(used.codes.astype("<i8").tobytes())
        digest.update(self.announced.astype("<i8").tobytes())
        read = self.inputs
        for values in (self.actual, read.model, read.consensus, read.prior_consensus):
            digest.update(np.nan_to_num(values + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()

    @property
    def firm(self) -> Integers:
        return self.keys.subject.codes

    @property
    def surprise(self) -> Floats:
        return surprise_of(self.actual, self.inputs.consensus)

    def estimate(self, sets: Sequence[ParameterSet], chosen: Integers | int = 0) -> Estimates:
        """The publication's gate and rule. A first actual in conflict is a conflicting input."""
        conflict = self.inputs.model_conflict | np.isnan(self.actual)
        return estimate(self.inputs._replace(model_conflict=conflict), sets, chosen)

    def covered_by(self, one: ParameterSet) -> "Events":
        return self[set_of_each(self.scope, [one]) != NO_SET]


def leads_of(lead_days: float | Iterable[float]) -> list[float]:
    leads = sorted(set(lead_days) or {0}) if isinstance(lead_days, Iterable) else [lead_days]
    for lead in leads:
        if not 0 <= lead <= MAX_LEAD_DAYS:
            raise PanelError(f"The lead is from 0 to {MAX_LEAD_DAYS:,} days, not {lead:g}.")
    # A set's file cannot hold numpy's own numbers.
    return [np.asarray(lead).item() for lead in leads]


def read_events(
    panel: Panel, lead_days: float | Iterable[float] = 0, sets: Sequence[ParameterSet] = ()
) -> Events:
    """Read each reported key before its first actual, as a publication with `sets` would."""
    actuals, dated = first_actuals(panel), without_live_values(panel)
    chosen = sets or choose_sets()
    key = np.flatnonzero(~np.isnat(actuals.announced))

    def at(lead: float) -> Events:
        moments = actuals.announced - np.timedelta64(round(lead * 86_400), "s")
        reads, as_of = read_at(dated, moments), moments[key]
        return Events(
            key=key,
            keys=panel.keys.take(key),
            actual=actuals.value[key],
            announced=actuals.announced[key],
            as_of=as_of,
            inputs=reads.inputs.take(key),
            scope=match_sets(panel, chosen, key, as_of, reads.model.observation[key])[0],
            past=track_record(panel, key, as_of).past,
        )

    events: Events = join_parts([at(lead) for lead in leads_of(lead_days)])
    return events


def join_parts(parts: Sequence[Any]) -> Any:
    """Events or outcomes of one panel, joined field by field, down to their columns."""
    first = parts[0]
    if len(parts) == 1:
        return first
    if isinstance(first, Labels):
        return Labels.join(parts)
    if isinstance(first, Events | tuple):
        fields = (vars(each).values() if isinstance(each, Events) else each for each in parts)
        return type(first)(*map(join_parts, zip(*fields, strict=True)))
    if first.ndim == 2:  # Past reports, of which an earlier read may have fewer.
        width = max(each.shape[1] for each in parts)
        parts = [
            np.pad(each, [(0, 0), (0, width - each.shape[1])], constant_values=np.nan)
            for each in parts
        ]
    return np.concatenate(parts)


def count_firms(firm: Integers) -> int:
    return int(np.count_nonzero(np.bincount(firm)))


def surprise_of(actual: Floats, consensus: Floats) -> Floats:
    # A ratio to a vanishing consensus can overflow. To a median it is just one more large value.
    return np.clip(relative_change(actual, consensus), -1e15, 1e15)


def day_of(when: When, argument: str) -> date:
    """A day that a user gave, in any form that a panel may hold."""
    name = option(argument)
    moment = resolve_as_of(when, name=name)
    if moment.time() != time():
        raise PanelError(f"{name} is a whole day, such as {moment.date()}, with no time.")
    return moment.date()


def end_of(day: date) -> np.datetime64:
    """The first moment after a day."""
    return np.datetime64(day, "us") + DAY


def year_of(moments: Moments) -> Integers:
    return moments.astype("datetime64[Y]").astype(np.int64) + 1970


def quarter_of(moments: Moments) -> Integers:
    """Calendar quarters, counted from 1970."""
    return moments.astype("datetime64[M]").astype(np.int64) // 3


def span_of(moments: Moments) -> tuple[date, date]:
    """The first day and the last."""
    return moments.min().item().date(), moments.max().item().date()


def start_of_period(moments: Moments, months: int) -> Moments:
    """The first moment of each calendar month, quarter or year, for `months` of 1, 3 or 12."""
    month = moments.astype("datetime64[M]").astype(np.int64)
    return (month - month % months).astype("datetime64[M]").astype(MOMENT)
