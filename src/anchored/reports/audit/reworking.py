"""All that follows from an audit's inputs alone, and how a result is held against it."""

from collections.abc import Iterator, Mapping

import numpy as np

from anchored.base.columns import Flags, Floats, Integers, Labels
from anchored.reports.audit.content import Content, Evidence, NamedColumns
from anchored.reports.audit.shape import READS, SIGNALS, Shape
from anchored.reports.audit.sheet_values import SheetValues
from anchored.rule.estimate import estimate
from anchored.rule.formulas import LEVEL_TESTS
from anchored.rule.gate import REASON_NAMES
from anchored.rule.sets.parameters import NO_SET
from anchored.rule.signals import LOOKBACK_DAYS, Inputs
from anchored.xlsx.serials import MILLISECONDS_A_DAY

# Of a number's size. Inputs cut to 15 digits move a result by far less.
TOLERANCE = 1e-10


def steps_for(shape: Shape, steps: Mapping[str, str]) -> dict[str, str]:
    """The steps that a file can redo. One without levels states the answers to LEVEL_TESTS."""
    if not shape.has_levels:
        needs_levels = (*SIGNALS, "anchored_level")
        return {name: step for name, step in steps.items() if name not in needs_levels}
    whole = dict(steps)
    for name, test in LEVEL_TESTS.items():
        whole = {each: step.replace(f"{{{name}}}", test) for each, step in whole.items()}
    return whole


def rework_rule(evidence: Evidence, chosen: Integers) -> NamedColumns:
    """The inputs, each step of the workings, and so every field of the rule but the explanation."""
    stated = evidence.inputs
    ages = {
        f"{name}_age": _age(evidence.as_of - days_before, stated[f"{name}_date"])
        for name, days_before in zip(READS, (0, 0, LOOKBACK_DAYS), strict=True)
    }
    levels = stated if evidence.has_levels else _stand_ins(stated)
    inputs = Inputs(
        model=levels["model"],
        consensus=levels["consensus"],
        prior_consensus=levels["prior_consensus"],
        model_age=ages["model_age"],
        consensus_age=ages["consensus_age"],
        prior_age=ages["prior_consensus_age"],
        model_conflict=stated["model_conflict"],
        consensus_conflict=stated["consensus_conflict"],
        prior_conflict=stated["prior_consensus_conflict"],
    )
    found = estimate(inputs, evidence.sets, chosen)
    results = found._asdict()
    if not evidence.has_levels:
        del results["anchored_level"]
    return {
        **results,
        **ages,
        **stated,
        "as_of": np.full(len(chosen), evidence.as_of),
        "set": chosen - float(NO_SET),
        "parameters_version": Labels(chosen - NO_SET, ["", *(s.version for s in evidence.sets)]),
        "eligible": found.eligible,
        "eligibility_reason": Labels(found.reason, REASON_NAMES),
    }


def nearest_lines(stated: Floats, lines: int) -> Integers:
    """An edited cell may name no line that the file has."""
    return np.asarray(np.clip(np.nan_to_num(stated), 1, lines), np.intp)


def _age(read_at: float, date: Floats) -> Floats:
    return np.round((read_at - date) * MILLISECONDS_A_DAY) / MILLISECONDS_A_DAY


def _stand_ins(stated: NamedColumns) -> dict[str, Floats]:
    """Made-up levels with the stated gap and revision, so that the one rule can run on them."""
    gap, revision = stated["consensus_gap"], stated["revision"]
    consensus = 1 + np.nan_to_num(revision)
    # A revision of -100% can be the rounding of a consensus that is not quite zero.
    consensus[consensus == 0] = 1e-20
    consensus[stated["consensus_is_zero"]] = 0
    model = consensus + np.abs(consensus) * np.nan_to_num(gap)
    return {
        "model": np.where(stated["has_model"], model, np.nan),
        "consensus": np.where(stated["has_consensus"], consensus, np.nan),
        "prior_consensus": np.where(np.isnan(revision), np.nan, 1.0),
    }


def disagreements(
    content: Content, published: Mapping[str, SheetValues]
) -> Iterator[tuple[str, Flags]]:
    """For each published column that can be reworked, the rows in which the two differ."""
    reworked = content.reworked
    for name, values in published.items():
        if name in reworked:
            floor = reworked["consensus"] if content.shape.is_level(name) else 1.0
            yield name, differs(values, SheetValues.of_column(reworked[name]), floor)


def failed_flags(content: Content) -> Iterator[tuple[str, Flags]]:
    """For each check that the workings answer themselves, the rows that fail it."""
    for name, check in content.shape.format.row_checks.items():
        if check.flag in content.reworked:
            yield name, ~content.reworked[check.flag]


def differs(found: SheetValues, expected: SheetValues, floor: Floats | float = 1.0) -> Flags:
    """As the sheet's checks compare. A number smaller than `floor` gets the tolerance of that."""
    with np.errstate(all="ignore"):
        allowed = TOLERANCE * np.fmax(np.abs(floor), np.abs(expected.number))
        close = np.abs(found.number - expected.number) <= allowed
    neither = np.isnan(found.number) & np.isnan(expected.number)
    return np.asarray(~(close | neither) | (found.text != expected.text))
