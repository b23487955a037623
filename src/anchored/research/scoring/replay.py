"""History as a publication would have met it: each key read, gated and estimated at each lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from anchored.base import progress
from anchored.base.errors import PanelError
from anchored.base.wording import counted, option
from anchored.panel.model import Panel
from anchored.research.fitting.coefficients import MIN_EVENTS, MIN_FIRMS
from anchored.research.history import unusable
from anchored.research.history.events import Events, end_of, join_parts, read_events
from anchored.research.history.series import periods_per_year, random_walk
from anchored.research.history.units import check_units, describe_other_units, in_another_unit
from anchored.research.scoring.model_alone import ModelScore, has_no_set, score_model_alone
from anchored.research.scoring.outcomes import Outcomes, outcomes_of
from anchored.research.scoring.walk_forward import Refit, frozen, refitted
from anchored.rule.sets.coverage import set_of_each, why_uncovered
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.summary import describe_refused_events, refusals_by_reason


@dataclass(frozen=True)
class Coverage:
    """Every reported key in the dates asked for, once for each lead."""

    reported: int
    in_training_window: int
    in_another_unit: int
    refused: dict[str, int]
    scored: int
    # In the whole panel: the actuals that follow their key's first, and are never read.
    restatements: int
    # In the whole panel: the reported keys that are unusable, as no actual of theirs has a date.
    undated_actuals: int


class Replay(NamedTuple):
    # The same events in each, refused ones too.
    events: Events
    outcomes: Outcomes
    coverage: Coverage
    # The sets that gave a forecast, or whose refits did.
    sets: tuple[ParameterSet, ...]
    refits: list[Refit]
    model_alone: list[ModelScore]
    # Sentences on what the history lacks.
    notes: list[str]


def replay(
    panel: Panel,
    sets: Sequence[ParameterSet],
    leads: Sequence[float],
    refit_months: int,
    first_day: date,
    last_day: date,
) -> Replay:
    """The events announced within the days and read after training. 0 months is never to refit."""
    kept, left_out, parts, refits, alone = [], [], [], [], []
    in_training, used = 0, set()
    new_kinds, could_be_anchored = set[str](), False
    for lead in leads:
        progress.report(f"Reading each event {lead:g} days before its actual")
        events = read_events(panel, lead, sets)
        so_far = events.announced < end_of(last_day)
        wanted = so_far & (events.announced >= np.datetime64(first_day))
        plan = frozen(events, sets)
        check_units(events[so_far & (plan.chosen != NO_SET)])
        if refit_months:
            plan = refitted(events, sets, refit_months, wanted, lead)
        outcomes = outcomes_of(events, plan.sets, plan.chosen)._replace(
            random_walk=random_walk(events), periods_per_year=periods_per_year(events)
        )
        slipped = np.zeros(len(events), np.bool_)
        slipped[so_far] = in_another_unit(events[so_far])
        rows = wanted & ~plan.training & ~slipped
        left_out.append(events[wanted & ~plan.training & slipped])
        kept.append(events[rows])
        parts.append(outcomes.take(rows))
        used |= {plan.sets[each].version for each in np.unique(plan.chosen[rows][parts[-1].scored])}
        in_training += int((wanted & plan.training).sum())
        refits += plan.refits
        alone += score_model_alone(panel, events[wanted & ~slipped], sets, lead)
        new_kinds |= set(events.scope.model[wanted & has_no_set(events, sets)].compact().texts)
        has_both = np.isfinite(events.inputs.model + events.inputs.consensus)
        could_be_anchored |= bool((wanted & has_both).any())

    outcomes, other_unit = join_parts(parts), join_parts(left_out)
    coverage = Coverage(
        reported=len(outcomes.key) + in_training + len(other_unit),
        in_training_window=in_training,
        in_another_unit=len(other_unit),
        refused=refusals_by_reason(outcomes.reason[~outcomes.scored]),
        scored=int(outcomes.scored.sum()),
        restatements=unusable.count_restatements(panel),
        undated_actuals=unusable.count_undated_actuals(panel, events.key),
    )
    if not coverage.scored and not (alone and (new_kinds or not could_be_anchored)):
        causes = _causes(coverage, events, kept[-1], sets, bool(refit_months))
        gaps = [] if in_training and not coverage.refused else unusable.describe_gaps(panel, events)
        history = [*unusable.describe_span(events), *gaps]
        raise PanelError(" ".join(["There are no events to score.", *history, *causes]))
    notes = []
    if new_kinds and could_be_anchored:
        kinds = " or ".join(sorted(new_kinds))
        notes.append(
            f"No chosen set is for {kinds} models, so they have no anchored "
            "estimate to score or to publish. `anchored fit` makes such a set from your history."
        )
    elif alone and not could_be_anchored:
        notes.append("No event has both a model and a consensus, so none has an anchored estimate.")
    elif not outcomes.eligible.any():
        notes.append("With no model, there is no anchored estimate to score.")
    if coverage.scored:
        notes += unusable.describe_gaps(panel, events)
    notes += describe_other_units(other_unit)
    in_use = tuple(each for each in sets if each.version in used)
    return Replay(join_parts(kept), outcomes, coverage, in_use, refits, alone, notes)


def _causes(
    coverage: Coverage,
    events: Events,
    refused: Events,
    sets: Sequence[ParameterSet],
    refitting: bool,
) -> list[str]:
    causes = []
    if coverage.in_training_window and refitting:
        causes.append(
            f"A refit needs {MIN_EVENTS} eligible events from {MIN_FIRMS} firms before its period "
            "opens, or a few events and a set to start from that was fitted before it."
        )
    elif coverage.in_training_window:
        covering = [sets[at] for at in np.unique(frozen(events, sets).chosen) if at != NO_SET]
        windows = ", ".join(
            f"{each.version} through {each.fitted_through}" for each in covering or sets
        )
        causes.append(
            f"{counted(coverage.in_training_window, 'event lies', 'events lie')} in a training "
            f"window ({windows}): use {option('walk_forward', True)}, or a set fitted earlier."
        )
    known = refused[refused.has_consensus]
    if len(known):
        causes.append(describe_refused_events(coverage.refused))
    if len(uncovered := known[set_of_each(known.scope, sets) == NO_SET]):
        why = why_uncovered(uncovered.scope, sets)
        causes.append(f"Most often, {why.texts[int(np.bincount(why.codes).argmax())]}.")
        if "" in uncovered.keys.metric.compact().texts:
            causes.append(f"Name it with {option('metric', 'eps')}.")
    return causes
