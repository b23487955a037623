"""Which set covers a row, by its metric and its scope: as formulas, and in Python."""

from dataclasses import replace

import numpy as np

from anchored.base.columns import Flags, Integers, Labels
from anchored.reports.audit.content import Evidence
from anchored.reports.audit.shape import LINE, Shape
from anchored.rule.sets.coverage import set_of_each
from anchored.rule.sets.parameters import NO_SET
from anchored.rule.sets.scope import ScopeFacts

_COVERAGE = ("covered", "out of scope", "no set for metric")
# Each gives an entry for each set. MATCH would read * and ? in a metric as wildcards, and = takes
# some other letters as equal.
_METRIC_FITS = (
    '(EXACT(covered_metrics,{listed_metric}&"")*({metric}<>"")+(metric_count=0)'
    '+({metric}="")*takes_unnamed>0)'
)
_SCOPE_FITS = (
    '((scope_period="")+EXACT(scope_period,{period_length}&"")>0)'
    '*((scope_horizon="")+EXACT(scope_horizon,{horizon}&"")>0)'
    '*((scope_model="")+({model_kind}="")+EXACT(scope_model,{model_kind}&"")>0)'
)
_DAYS_FIT = '*((scope_days_ahead="")+(N({least_days_ahead})<=scope_days_ahead)>0)'


def scope_facts(shape: Shape) -> tuple[str, ...]:
    """What Inputs states about each row. Its days ahead matter only if a set limits them."""
    at = shape.format.number_rows.index("scope_days_ahead")
    is_limited = any(numbers[at] is not None for numbers in shape.set_numbers)
    days = ["least_days_ahead"] * is_limited
    return ("listed_metric", "period_length", "horizon", *days, "model_kind")


def coverage_steps(shape: Shape) -> dict[str, str]:
    sets = len(shape.set_numbers)
    fits = f"{_METRIC_FITS}*{_SCOPE_FITS}" + _DAYS_FIT * ("least_days_ahead" in scope_facts(shape))
    # The sets are counted from the last, so that MAX finds the first that fits. With none it is 0.
    from_last = f"SUMPRODUCT(MAX({fits}*({sets + 1}-set_number)))"
    covered, outside, no_set = _COVERAGE
    return {
        "set": f"MOD({sets + 1}-{from_last},{sets + 1})",
        "coverage": (
            f'IF({{set}}>0,"{covered}",IF(SUMPRODUCT(1*{_METRIC_FITS})>0,"{outside}","{no_set}"))'
        ),
        "parameters_version": 'IF({set}=0,"",{set_version})',
    }


def rework_coverage(evidence: Evidence) -> tuple[Integers, Labels]:
    """The position of each row's set, and the step "coverage"."""
    stated, rows = evidence.inputs, len(evidence.inputs[LINE])
    facts = ScopeFacts(
        metric=stated["listed_metric"],
        period=stated["period_length"],
        horizon=stated["horizon"],
        days_ahead=stated.get("least_days_ahead", np.zeros(rows)),
        model=stated["model_kind"],
        next_period=Labels.repeat("", rows),
    )
    # By the listed name alone, as the formulas go, since the usual names of metrics may grow.
    sets = evidence.sets
    unnamed = [""] if all(each.metrics == sets[0].metrics for each in sets) else []
    metric_fits = np.array([_is_among(facts.metric, each.metrics, unnamed) for each in sets])
    in_scope = [set_of_each(facts, [replace(each, metrics=None)]) != NO_SET for each in sets]
    fits = metric_fits & in_scope
    chosen = np.where(fits.any(axis=0), fits.argmax(axis=0), NO_SET)
    has_no_set = ~metric_fits.any(axis=0)
    return chosen, Labels((chosen == NO_SET).astype(np.int8) + has_no_set, _COVERAGE)


def _is_among(metric: Labels, listed: tuple[str, ...] | None, unnamed: list[str]) -> Flags:
    return metric.where(lambda name: listed is None or name in (*listed, *unnamed))
