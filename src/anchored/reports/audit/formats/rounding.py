"""The gate and the rule on rounded ratios: as formulas, and in Python.

Inputs states each row's rounded ratios and terms. They must be what some exact ratios would give.
"""

import numpy as np

from anchored.base.columns import Floats, Integers
from anchored.reports.audit.content import Evidence, NamedColumns
from anchored.reports.audit.reworking import rework_rule
from anchored.reports.audit.shape import ROUNDED_TERMS, SIGNALS, TOO_WIDE
from anchored.rule.formulas import ELIGIBLE
from anchored.rule.rounding import CONTRIBUTIONS, rounding_steps
from anchored.rule.sets.parameters import NO_SET, Coefficients, of_each_row

# How far rounding moves a ratio, in steps: a half, and a margin for the last digit.
HALF_STEP = 0.501
# A ratio that rounds to its limit can lie on either side. The gate takes the side that is stated.
FOR_GATE = dict(zip(SIGNALS, ("gap_for_gate", "revision_for_gate"), strict=True))


def _is_near(found: str, expected: str, halves: str) -> str:
    return f"ABS({found}-{expected})<={HALF_STEP}*{{step}}*{halves}"


def rounded_steps(exact: dict[str, str]) -> dict[str, str]:
    """In place of those steps of a file with exact ratios."""
    ages = {name: step for name, step in exact.items() if name.endswith("_age")}
    steps = {**ages, "step": 'IF({set}=0,"",{rounding_step})'}
    gate = exact["eligibility_reason"]
    for signal, name in FOR_GATE.items():
        moved = f"ABS(N({{{signal}}}))+IF({{{TOO_WIDE[signal]}}},1,-1)*{HALF_STEP}*{{step}}"
        steps[name] = f'IF({{set}}=0,"",MAX(0,{moved}))'
        gate = gate.replace(f"{{{signal}}}", f"{{{name}}}")
    if_eligible = f"IF({{eligibility_reason}}={ELIGIBLE},"
    gap_term, revision_term = "{gap_weight}*{consensus_gap}", "{revision_weight}*N({revision})"
    tests = (
        _is_near("{contribution_customary_beat}", "{customary_beat}", "1"),
        _is_near("{contribution_gap}", gap_term, "(2+ABS({gap_weight}))"),
        _is_near("{contribution_revision}", revision_term, "(2+ABS({revision_weight}))"),
        _is_near(
            "{expected_surprise}",
            "{surprise_by_rule}",
            "(1+ABS({gap_weight})+ABS({revision_weight}))",
        ),
    )
    return {
        **steps,
        "eligibility_reason": gate,
        **{name: f'{if_eligible}N({{{term}}}),"")' for name, term in ROUNDED_TERMS.items()},
        "expected_surprise": exact["expected_surprise"],
        "surprise_by_rule": f'{if_eligible}{{customary_beat}}+{gap_term}+{revision_term},"")',
        "within_rounding": f"{if_eligible}AND({','.join(tests)}),TRUE)",
    }


def rework_rounded(evidence: Evidence, chosen: Integers) -> NamedColumns:
    inputs = evidence.inputs
    step = np.where(chosen == NO_SET, np.nan, rounding_steps(evidence.sets, chosen))
    gap, revision = stated = [np.nan_to_num(inputs[name]) for name in SIGNALS]
    for_gate = {
        name: np.maximum(
            0, np.abs(ratio) + np.where(inputs[TOO_WIDE[name]], HALF_STEP, -HALF_STEP) * step
        )
        for name, ratio in zip(SIGNALS, stated, strict=True)
    }
    gated = rework_rule(evidence._replace(inputs=inputs | for_gate), chosen)
    eligible = gated["eligible"]

    def if_eligible(values: Floats) -> Floats:
        return np.where(eligible, values, np.nan)

    def is_near(found: Floats, expected: Floats | float, halves: Floats | float) -> Floats:
        return np.asarray(np.abs(found - expected) <= HALF_STEP * step * halves)

    terms = [if_eligible(np.nan_to_num(inputs[ROUNDED_TERMS[name]])) for name in CONTRIBUTIONS]
    beat_term, gap_term, revision_term = terms
    surprise = beat_term + gap_term + revision_term
    rule = of_each_row(Coefficients, [each.coefficients for each in evidence.sets], chosen)
    by_rule = rule.customary_beat + rule.gap_weight * gap + rule.revision_weight * revision
    gap_weight, revision_weight = np.abs(rule.gap_weight), np.abs(rule.revision_weight)
    tests = (
        is_near(beat_term, rule.customary_beat, 1),
        is_near(gap_term, rule.gap_weight * gap, 2 + gap_weight),
        is_near(revision_term, rule.revision_weight * revision, 2 + revision_weight),
        is_near(surprise, by_rule, 1 + gap_weight + revision_weight),
    )
    return {
        **gated,
        **inputs,
        **{FOR_GATE[name]: values for name, values in for_gate.items()},
        **dict(zip(CONTRIBUTIONS, terms, strict=True)),
        "step": step,
        "expected_surprise": surprise,
        "surprise_by_rule": if_eligible(by_rule),
        "within_rounding": ~eligible | np.logical_and.reduce(tests),
    }
