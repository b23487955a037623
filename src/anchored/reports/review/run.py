"""Scoring a ledger's publications. Nothing is computed anew, so a later set changes no figure."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from anchored.base.columns import Column, Flags, Floats, Labels, row_count
from anchored.base.errors import PanelError
from anchored.base.files import user_path
from anchored.base.wording import counted
from anchored.ledger.publications import ledger_named
from anchored.ledger.record import as_if_recorded
from anchored.ledger.verify import verify_ledger
from anchored.panel.choices.desk import is_desk_file
from anchored.panel.choices.options import ReadOptions
from anchored.panel.describe import what_did_not_join
from anchored.panel.joining.assemble import assemble
from anchored.panel.joining.join import as_known, joined
from anchored.panel.known.as_of import on_clock, resolve_as_of
from anchored.panel.layouts.observations import Observations
from anchored.panel.model import Desk, Panel, paths_of
from anchored.panel.read import PanelSource, listed_sources, read_tables
from anchored.panel.recorded.as_observations import FROM_MODEL, FROM_TABLE, history
from anchored.panel.recorded.contents import Contents, recorded_desk
from anchored.panel.recorded.database import reading
from anchored.reports.review.actuals import DATED, reported_in
from anchored.reports.review.last_published import last_published
from anchored.reports.review.result import Review, closest
from anchored.research.history import units
from anchored.research.history.events import Events
from anchored.research.scoring.outcomes import Outcomes
from anchored.research.scoring.scores import Score, score_twice, summarise
from anchored.rule.explain import NEAR_A_FACTOR
from anchored.rule.fields import is_level
from anchored.rule.gate import REASON_NAMES, Reason
from anchored.rule.posterior.update import Posterior
from anchored.rule.summary import describe_refusals, refusals_by_reason

_ACTUAL_FROM = {DATED: "dated", FROM_TABLE: "undated", FROM_MODEL: "model"}
_NEAR_MISSES_SHOWN = 3
# Thousands, millions and billions, as powers of ten.
_UNIT_SLIPS = (3, 6, 9)


def review(ledger: str | os.PathLike[str], *panels: PanelSource, **read_as: Any) -> Review:
    """Score the last publication that a ledger holds from before each actual.

    `ledger` may be a desk file that names one. `panels` may bring actuals that it lacks, and
    nothing is added to it. Further arguments are those of `read_panel`.
    """
    named, options = user_path(ledger), ReadOptions.of(**read_as)
    path = ledger_named(named)
    sources = [named] * is_desk_file(named) + [e for each in panels for e in listed_sources(each)]
    tables, desk = read_tables(sources, options) if sources else ([], Desk())
    if not (checked := verify_ledger(path)).passed:
        raise PanelError(f"A ledger that was edited is not reviewed. {checked.lines[0]}")
    with reading(path) as database:
        contents = Contents.read(database)
        panel = _known_now(contents, tables, desk)
        reported = reported_in(panel)
        key_count = row_count(contents.keys)
        stored = last_published(database, contents.records, panel, reported.events, key_count)

    rows = stored["event"]
    events, origin = reported.events[rows], reported.origin[rows]
    outcomes = _outcomes(events, stored, reported.scale[rows])
    events = replace(events, inputs=events.inputs._replace(consensus=outcomes.consensus))
    is_slip = _is_in_another_unit(outcomes)
    units.check_units(events[~is_slip])
    kept = outcomes.take(~is_slip)
    is_scored = ~is_slip
    is_scored[~is_slip] = kept.scored

    counts = {
        "back_dated": int((stored["back_dated"] & is_scored).sum()),
        "withdrawn_after_the_actual": int((stored["withdrawn"] & is_scored).sum()),
        "undated_actuals": int(((origin == FROM_TABLE) & is_scored).sum()),
        "actuals_from_models": int(((origin == FROM_MODEL) & is_scored).sum()),
        "refused": refusals_by_reason(kept.reason[~kept.scored]),
        "in_another_unit": int(is_slip.sum()),
        "never_published": len(reported.events) - len(events),
    }
    notes = [*_notes(counts, int(is_scored.sum())), *units.describe_other_units(events[is_slip])]
    score, summary = None, [_why_nothing(len(reported.events), len(events))]
    if is_scored.any():
        score, all_events = score_twice(kept)
        summary = _summary(score, all_events, len(kept.key))
        notes += units.describe_dominant_event(events[~is_slip])
    held_back = replace(panel, near_misses=tuple(e for e in panel.near_misses if e.holds_back))
    columns: dict[str, Column] = {
        **events.keys._asdict(),
        "announced": events.announced,
        "as_of": outcomes.as_of,
        **{name: outcomes.forecast(name) for name in ("consensus", "model", "anchored", "actual")},
        "closest": closest(outcomes._replace(actual=np.where(is_slip, np.nan, outcomes.actual))),
        "level_low": outcomes.level_low,
        "level_high": outcomes.level_high,
        "beat_probability": outcomes.beat_probability,
        "scored": is_scored,
        "eligibility_reason": Labels(outcomes.reason, REASON_NAMES),
        "parameters_version": stored["parameters_version"],
        "record": stored["record"],
        "back_dated": stored["back_dated"],
        "actual_from": Labels(origin, list(_ACTUAL_FROM.values())),
    }
    return Review(
        ledger=path,
        digest=contents.records[-1].digest,
        zoned=bool(panel.zoned),
        summary=summary,
        notes=notes + what_did_not_join(held_back, _NEAR_MISSES_SHOWN),
        counts=counts,
        _columns=columns,
        scored=outcomes.take(is_scored),
        score=score,
        _keys=panel.keys,
        files=[path, named, *paths_of(each.origin for each in tables)],
    )


def _known_now(contents: Contents, tables: Sequence[Observations], desk: Desk) -> Panel:
    if tables:
        panel = as_if_recorded(contents, tables, desk)
    else:
        panel = joined(assemble([history(contents)], recorded_desk(contents.records)))
    now = on_clock(resolve_as_of("now", panel.zoned))
    panel = as_known(panel, now)
    return panel if (is_known := panel.timestamp < now).all() else panel.only(is_known)


def _outcomes(events: Events, stored: Mapping[str, Any], actuals_scale: Floats) -> Outcomes:
    # The Street's stated unit may have changed since.
    to_actuals_unit = np.nan_to_num(stored["scale"] / actuals_scale, nan=1.0)

    def number(name: str) -> Floats:
        return np.asarray(stored[name] * (to_actuals_unit if is_level(name) else 1))

    reasons = stored["eligibility_reason"]
    reason = np.array(list(map(REASON_NAMES.index, reasons.texts)), np.int8)[reasons.codes]
    reason[np.isnan(events.actual)] = Reason.CONFLICTING_INPUT
    consensus, is_eligible = number("consensus"), reason == Reason.ELIGIBLE
    is_sound = is_eligible | np.isfinite(number("posterior_level"))
    beat = consensus + np.abs(consensus) * number("customary_beat")
    return Outcomes.of(
        events,
        as_of=stored["as_of"],
        reason=reason,
        expected_surprise=number("expected_surprise"),
        anchored=number("anchored_level"),
        consensus=consensus,
        customary_beat=np.where(is_sound, beat, np.nan),
        model=number("model"),
        **{name: number(name) for name in Posterior._fields},
    )


def _is_in_another_unit(outcomes: Outcomes) -> Flags:
    """A desk has too few events for `check_units` to see a slip, and one would swamp the mean."""
    with np.errstate(all="ignore"):
        power = np.abs(np.log10(outcomes.actual / outcomes.consensus))
    return np.asarray((np.abs(power[:, np.newaxis] - _UNIT_SLIPS) < NEAR_A_FACTOR).any(axis=1))


def _summary(score: Score, all_events: Score, published: int) -> list[str]:
    if not score.verdict.gain_over:  # On so few events, a rate would claim too much.
        if not (ranges := score.uncertainty):
            return [score.verdict.text]
        held = round(ranges.coverage * ranges.events)
        of = counted(ranges.events, "actual")
        return [f"{score.verdict.text} The 80% range held {held:,} of {of}."]
    paragraphs = summarise(score, all_events)
    if unmeasured := published - all_events.events:
        paragraphs[0] += (
            f" That leaves out {unmeasured:,} with no usable consensus, or in a metric that was "
            "never scored."
        )
    return paragraphs


def _why_nothing(reported: int, published: int) -> str:
    if published:
        return "There is nothing to score, as every period that has reported was left out."
    if reported:
        return "There is nothing to score yet, as no actual came out after a record of its period."
    return "There is nothing to score yet. Record the actuals when they are out."


def _notes(counts: Mapping[str, Any], scored: int) -> Iterator[str]:
    def some(name: str, one: str, many: str) -> str:
        if counts[name] == scored:
            return f"The one event {one}" if scored == 1 else f"All {scored:,} events {many}"
        return f"Of the {counted(scored, 'event')} scored, {counted(counts[name], one, many)}"

    if counts["back_dated"]:
        yield (
            f"{some('back_dated', 'comes', 'come')} from back-dated records, which do not show "
            "that a forecast was made before its actual."
        )
    elif scored:
        yield "No event scored comes from a back-dated record."
    if counts["withdrawn_after_the_actual"]:
        yield (
            f"{some('withdrawn_after_the_actual', 'comes', 'come')} from records that were "
            "withdrawn only after the actual."
        )
    if counts["undated_actuals"]:
        yield (
            f"{some('undated_actuals', 'has an actual', 'have actuals')} without a date, so the "
            "forecast may be from after the announcement."
        )
    if counts["actuals_from_models"]:
        yield (
            f"{some('actuals_from_models', 'has its actual', 'have their actuals')} from the model "
            "itself, with no date and perhaps on another basis than the Street's."
        )
    if refused := counts["refused"]:
        were = counted(sum(refused.values()), "event was", "events were")
        yield f"{were} refused and not scored: {describe_refusals(refused).replace('_', ' ')}."
