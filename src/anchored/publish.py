"""Panel, sets and as_of in; publication out. The one door that every interface uses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from anchored.base.columns import Column, Floats, Integers, Labels, Moments
from anchored.base.errors import ParameterError
from anchored.panel.describe import unread_notes, what_did_not_join
from anchored.panel.joining.join import as_known
from anchored.panel.known.as_of import When, earliest_day, on_clock
from anchored.panel.known.next_report import CURRENT_DAYS, facts_of
from anchored.panel.known.point_in_time import NO_OBSERVATION, Reads, read_at
from anchored.panel.known.track_record import TrackRecord, track_record
from anchored.panel.model import LIVE, Panel, Source
from anchored.panel.read import PanelSource, read_panel
from anchored.panel.settings.files import settings_for
from anchored.panel.settings.named_cells import Settings
from anchored.rule.estimate import estimate
from anchored.rule.explain import explain
from anchored.rule.fields import ALWAYS, choose_fields, has_levels, has_posterior
from anchored.rule.gate import REASON_NAMES
from anchored.rule.posterior.update import posterior
from anchored.rule.rounding import (
    FIELDS_OF_THE_RANGE,
    rounded_ratios,
    rounding_steps,
    telling_ranges,
)
from anchored.rule.sets.catalog import SetNames, choose_sets
from anchored.rule.sets.coverage import set_of_each
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.sets.scope import OWN_MODEL, ScopeFacts
from anchored.rule.summary import Summary, refusals_by_reason

if TYPE_CHECKING:
    import pandas as pd

_ESTIMATES = (Source.MODEL, Source.CONSENSUS, Source.ANALYST)
_NEAR_MISSES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Publication:
    # Where it has a zone, the moments in the columns are UTC instants.
    as_of: datetime
    sets: tuple[ParameterSet, ...]
    fields: tuple[str, ...]
    # Every field of the rule, chosen or not, and the posterior's if any of them is chosen.
    # What is written out comes from `columns`.
    all_columns: dict[str, Column]
    summary: Summary
    panel: Panel
    # The reads of all the panel's keys, and the key behind each published row.
    reads: Reads
    row_keys: Integers
    # What each row's set was chosen on, and that set's position in `sets`, or NO_SET.
    facts: ScopeFacts
    chosen: Integers
    # The past reports behind each row's posterior. None where none of its fields is chosen.
    record: TrackRecord | None = None
    # The step that each row's ratios are rounded to. None where they are exact.
    rounding: Floats | None = None

    def __len__(self) -> int:
        return len(self.row_keys)

    @property
    def columns(self) -> dict[str, Column]:
        return {name: self.all_columns[name] for name in ALWAYS + self.fields}

    @property
    def zoned(self) -> bool:
        return self.as_of.tzinfo is not None

    @property
    def versions_used(self) -> list[str]:
        """Of the chosen sets, those that cover some row."""
        return [each.version for at, each in enumerate(self.sets) if (self.chosen == at).any()]

    def for_sharing(self, exact: bool = False) -> "Publication":
        """As a file holds it. Without levels its ratios are rounded, unless `exact`."""
        if exact or has_levels(self.fields) or self.rounding is not None:
            return self
        inputs = self.reads.inputs.take(self.row_keys)
        steps = rounding_steps(self.sets, self.chosen)
        estimates = estimate(inputs, self.sets, self.chosen)
        words = explain(inputs, estimates, self.sets, self.chosen, self.facts, exact=False)
        columns = (
            self.all_columns | rounded_ratios(self.all_columns, steps) | {"explanation": words}
        )
        withheld = np.zeros(len(self), np.bool_)
        if self.record is not None:
            withheld = telling_ranges(np.asarray(columns["history_count"]), self.sets, self.chosen)
            for name in FIELDS_OF_THE_RANGE:
                columns[name] = np.where(withheld, np.nan, np.asarray(columns[name]))
        asked_for = any(name in FIELDS_OF_THE_RANGE for name in self.fields)
        summary = self.summary._replace(ranges_withheld=int(withheld.sum()) * asked_for)
        return replace(self, all_columns=columns, summary=summary, rounding=steps)


def publish_anchored(
    panel: PanelSource,
    as_of: When | None = None,
    params: SetNames = None,
    fields: str | Iterable[str] | None = None,
    *,
    exact: bool = False,
    **reading: Any,
) -> "pd.DataFrame":
    """Publish one row for each unreported key, from what was known strictly before `as_of`.

    `panel` is a DataFrame, a path, a list of those, or the result of `read_panel`. `params` names
    one set or several, by version or path. The counts are in the result's `attrs["summary"]`.
    Given a workbook, what is left out here is taken from its settings. Failing those, `as_of` is
    now. Where `fields` holds no level, ratios are rounded unless `exact`. Further arguments, such
    as `sheet` and `columns`, are those of `read_panel`.
    """
    from anchored.panel.sources.frames import to_frame

    settings = settings_for(panel, Settings(as_of, params, fields))
    publication = publish_with(read_panel(panel, **reading), settings).for_sharing(exact)
    frame = to_frame(publication.columns, publication.zoned)
    frame.attrs["summary"] = publication.summary.counts()
    return frame


def publish(
    panel: Panel, as_of: When, params: SetNames = None, fields: str | Iterable[str] | None = None
) -> Publication:
    return publish_with(panel, Settings(as_of, params, fields))


def publish_with(panel: Panel, settings: Settings) -> Publication:
    when, chosen_fields = settings.moment(panel), choose_fields(settings.fields)
    sets = choose_sets(settings.params or panel.desk.params or settings.params)
    if has_posterior(chosen_fields) and not any(each.posterior for each in sets):
        raise ParameterError(
            f"The posterior's fields need a set with a [posterior] table, and there is none in "
            f"{' or '.join(each.version for each in sets)}. Use the default sets, or fit a new one."
        )
    for each in sets:
        each.check_out_of_sample(earliest_day(when))
    moment = on_clock(when)

    is_known = panel.known_at(moment)
    values_not_read = len(panel) - int(np.count_nonzero(is_known))
    is_live = (panel.timestamp == LIVE) & is_known
    live_values = int(np.isin(panel.source[is_live], _ESTIMATES).sum())
    panel = as_known(panel, moment)
    reads = read_at(panel, moment)
    is_open = reads.present & ~reads.reported
    row_keys = np.flatnonzero(is_open if panel.held_back is None else is_open & ~panel.held_back)
    keys = panel.keys.take(row_keys)
    inputs = reads.inputs.take(row_keys)
    facts, chosen = match_sets(panel, sets, row_keys, moment, reads.model.observation[row_keys])
    estimates = estimate(inputs, sets, chosen)

    columns: dict[str, Column] = {
        **keys._asdict(),
        "as_of": np.full(len(row_keys), moment),
        "eligible": estimates.eligible,
        "eligibility_reason": Labels(estimates.reason, REASON_NAMES),
        "parameters_version": Labels(chosen - NO_SET, ["", *(each.version for each in sets)]),
        **estimates.numbers(),
        "explanation": explain(inputs, estimates, sets, chosen, facts),
    }
    for name in ("model", "consensus", "prior_consensus"):
        columns[name] = getattr(inputs, name)
        columns[f"{name}_date"] = getattr(reads, name).stamp[row_keys]

    record, without_posterior = None, {}
    if has_posterior(chosen_fields):
        record = track_record(panel, row_keys, moment)
        columns |= posterior(inputs, estimates, record.past, sets, chosen)._asdict()
        without_posterior = {
            each.version: count
            for position, each in enumerate(sets)
            if not each.posterior and (count := int((chosen == position).sum()))
        }

    summary = Summary(
        published=int(estimates.eligible.sum()),
        refused=refusals_by_reason(estimates.reason),
        already_reported=int(reads.reported.sum()),
        cells_without_value=panel.cells_without_value,
        without_posterior=without_posterior,
        held_back=int(is_open.sum()) - len(row_keys),
        live_values=live_values,
        values_not_read=values_not_read,
        notes=(*unread_notes(panel), *what_did_not_join(panel, _NEAR_MISSES_SHOWN)),
    )
    return Publication(
        when, sets, chosen_fields, columns, summary, panel, reads, row_keys, facts, chosen, record
    )


def match_sets(
    panel: Panel,
    sets: Sequence[ParameterSet],
    keys: Integers,
    moments: np.datetime64 | Moments,
    model_observations: Integers,
) -> tuple[ScopeFacts, Integers]:
    """The facts of each of `keys`, at one moment or each at its own, and the set that covers it."""
    ages = [each.limits.max_consensus_age_days for each in sets if each.scope.horizon]
    kinds = _model_kinds(panel, model_observations)
    facts = facts_of(panel, keys, moments, max(ages, default=CURRENT_DAYS), kinds)
    return facts, set_of_each(facts, sets)


def _model_kinds(panel: Panel, observations: Integers) -> Labels:
    has_model, kinds = observations != NO_OBSERVATION, panel.texts("model_kind")
    if kinds is None:
        return Labels(has_model.astype(np.int8), ["", OWN_MODEL])
    names = Labels.of(["", *(each.lower() or OWN_MODEL for each in kinds.texts)])
    return names[np.where(has_model, kinds.codes[observations].astype(np.intp) + 1, 0)]
