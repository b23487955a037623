"""Why a key was refused, in words. No explanation holds a level, so any file may carry one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from anchored.base.columns import Integers, Labels
from anchored.rule.estimate import Estimates
from anchored.rule.gate import RATIO_DECIMALS, Reason
from anchored.rule.sets.coverage import NO_METRIC, why_uncovered
from anchored.rule.sets.parameters import Limits, ParameterSet, of_each_row
from anchored.rule.sets.scope import ScopeFacts
from anchored.rule.signals import Inputs

# The LAMBDA names use the same words.
NO_SET_NAMED = "params names no set"
ZERO = "the gap to a consensus of zero has no meaning"
UNIT_SLIP = "model and consensus differ by a factor of about {}; check their units"
MISSING = ("", "no model", "no consensus", "no model and no consensus")
_CONFLICTS = ("model", "consensus", "prior consensus")
OLD = "is {} days old; the limit is {}"
WIDE = "is {}%; the limit is {}%"
_WIDE_WITHOUT_RATIO = "is wider than the limit of {1}%"
# By power of ten. Within 0.301 of it, a model is half to twice the consensus in its own unit.
SLIPS = {2: "100", 3: "1,000", 6: "a million", 9: "a billion"}
NEAR_A_FACTOR = 0.301


def explain(
    inputs: Inputs,
    estimates: Estimates,
    sets: Sequence[ParameterSet],
    chosen: Integers | int = 0,
    facts: ScopeFacts | None = None,
    *,
    exact: bool = True,
) -> Labels:
    """One text a key, in flattened order. It is empty for an eligible key.

    Unless `exact`, a text names the limit on a ratio and not the ratio.
    """
    codes = np.zeros(estimates.reason.size, np.int32)
    texts = [""]

    def flat(values: Any) -> Any:
        return np.broadcast_to(values, estimates.reason.shape).ravel()

    def say(rows: Integers, words: Labels) -> None:
        codes[rows] = words.codes.astype(np.int32) + len(texts)
        texts.extend(words.texts)

    def refused(reason: Reason) -> Integers:
        return np.flatnonzero(estimates.reason == reason.value)

    rows = refused(Reason.NO_PARAMETERS)
    if facts is None:
        say(rows, Labels.repeat(NO_METRIC, len(rows)))
    elif len(rows):
        say(rows, why_uncovered(facts.take(rows), sets))

    rows = refused(Reason.MISSING_INPUT)
    absent = np.isnan(flat(inputs.model)[rows]) + 2 * np.isnan(flat(inputs.consensus)[rows])
    say(rows, Labels(absent, MISSING))

    rows = refused(Reason.CONFLICTING_INPUT)
    conflicts = (inputs.model_conflict, inputs.consensus_conflict, inputs.prior_conflict)
    first = np.argmax([flat(conflict)[rows] for conflict in conflicts], axis=0)
    say(rows, Labels(first, [f"{name} has two values at one timestamp" for name in _CONFLICTS]))

    rows = refused(Reason.ZERO_CONSENSUS)
    say(rows, Labels.repeat(ZERO, len(rows)))

    def past_limit(reason: Reason, sentence: str, values: Any, limit: Any) -> None:
        if len(rows := refused(reason)):
            found = zip(flat(values)[rows].tolist(), flat(limit)[rows].tolist(), strict=True)
            say(rows, Labels.of(sentence.format(*_told_apart(*pair)) for pair in found))

    limits = of_each_row(Limits, [each.limits for each in sets], chosen)
    past_limit(Reason.STALE_MODEL, f"model {OLD}", inputs.model_age, limits.max_model_age_days)
    past_limit(
        Reason.STALE_CONSENSUS,
        f"consensus {OLD}",
        inputs.consensus_age,
        limits.max_consensus_age_days,
    )
    with np.errstate(over="ignore"):
        gap, revision = 100 * estimates.consensus_gap, 100 * estimates.revision
    wide = WIDE if exact else _WIDE_WITHOUT_RATIO
    past_limit(Reason.GAP_TOO_WIDE, f"gap {wide}", gap, 100 * limits.max_gap)
    past_limit(Reason.REVISION_TOO_WIDE, f"revision {wide}", revision, 100 * limits.max_revision)

    rows = refused(Reason.GAP_TOO_WIDE)
    with np.errstate(all="ignore"):
        powers = np.abs(np.log10(flat(inputs.model)[rows] / flat(inputs.consensus)[rows]))
    for power, factor in SLIPS.items():
        slipped = rows[np.abs(powers - power) < NEAR_A_FACTOR]
        say(slipped, Labels.repeat(UNIT_SLIP.format(factor), len(slipped)))
    return Labels(codes, texts).compact()


def _told_apart(value: float, limit: float) -> tuple[str, str]:
    """Both as text, the value with just enough decimals to show that it is past the limit."""
    limit = round(limit, RATIO_DECIMALS)
    value *= 1 + 1e-15  # A half then rounds away from zero, as it does in Excel.
    decimals = 1
    while decimals < RATIO_DECIMALS and abs(round(value, decimals)) <= limit:
        decimals += 1
    return f"{round(value, decimals):.15g}", f"{limit:.15g}"
