"""Which of the chosen sets covers each row, and what is outside where none does."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Integers, Labels
from anchored.base.errors import ParameterError
from anchored.rule.sets.metric_names import ADJUSTED, usual_metric
from anchored.rule.sets.parameters import NO_SET, ParameterSet
from anchored.rule.sets.scope import LATER, NEXT, PAST, PERIOD_WORDS, QUARTERLY, Scope, ScopeFacts

NO_METRIC = "the row names no metric; name one, or choose a single set"


class _Fits(NamedTuple):
    """Whether each row is inside each part of one set's coverage, the weightiest part first."""

    metric: Flags
    period: Flags
    horizon: Flags
    days_ahead: Flags
    model: Flags


def check_disjoint(sets: Sequence[ParameterSet]) -> None:
    for one, other in combinations(sets, 2):
        shared = set(one.metrics or other.metrics or ["every metric"])
        if one.metrics and other.metrics:
            shared &= set(other.metrics)
        if shared and one.scope.overlaps(other.scope):
            raise ParameterError(
                f"{one.version} and {other.version} both cover {', '.join(sorted(shared))}. "
                "Choose one of them."
            )


def set_of_each(facts: ScopeFacts, sets: Sequence[ParameterSet]) -> Integers:
    """The position in `sets` of the set that covers each row, or NO_SET.

    Only a row without a model can fit several sets. It gets the first.
    """
    return _first([np.logical_and.reduce(each) for each in _fits(facts, sets)])


def set_for_metric(metric: Labels, sets: Sequence[ParameterSet]) -> Integers:
    """The position of the first set for each row's metric, whatever its scope, or NO_SET."""
    return _first(_metric_fits(metric, sets))


def as_listed(metric: Labels, sets: Sequence[ParameterSet]) -> Labels:
    """Each row's metric under the name that the sets list it by, or its own where they do not.

    A set for "sales" covers revenue. A set for "eps" covers "eps (gaap)" unless another lists that.
    """
    sets_listing = Counter(name for each in sets for name in each.metrics or ())

    def listed_name(name: str) -> str:
        usual = usual_metric(name)
        # Reading gives adjusted figures the plain name, so a set for those covers it too.
        for wanted in (usual, usual._replace(basis="" if usual.basis else ADJUSTED)):
            if names := [each for each in sorted(sets_listing) if usual_metric(each) == wanted]:
                return max(names, key=lambda each: (sets_listing[each], each == name))
        return name

    return Labels.of(map(listed_name, metric.texts))[metric.codes]


def why_uncovered(facts: ScopeFacts, sets: Sequence[ParameterSet]) -> Labels:
    """For rows that no set covers: what is outside the set that comes nearest, and the way on."""
    rows = np.arange(len(facts.metric))
    fits = np.array(_fits(facts, sets))
    first_outside = fits.argmin(axis=1)
    # Of the sets that a row gets equally far in, one for its kind of model is the nearer.
    nearest = (2 * first_outside + fits[:, _Fits._fields.index("model")]).argmax(axis=0)
    outside = first_outside[nearest, rows]

    # Rows alike in all of these share a text, so that few are written.
    case = nearest * len(_Fits._fields) + outside
    for labels in (facts.metric, facts.period, facts.horizon, facts.model, facts.next_period):
        alike = case * len(labels.texts) + labels.codes
        _, examples, case = np.unique(alike, return_index=True, return_inverse=True)
    texts = [
        _outside(_Fits._fields[outside[row]], facts, row, sets[nearest[row]])
        for row in examples.tolist()
    ]
    return Labels(case, texts)


def _first(covered: list[Flags]) -> Integers:
    return np.select(covered, list(map(np.int32, range(len(covered)))), np.int32(NO_SET))


def _fits(facts: ScopeFacts, sets: Sequence[ParameterSet]) -> list[_Fits]:
    by_metric = zip(sets, _metric_fits(facts.metric, sets), strict=True)
    return [_fits_in_scope(facts, each.scope, metric) for each, metric in by_metric]


def _fits_in_scope(facts: ScopeFacts, scope: Scope, metric_fits: Flags) -> _Fits:
    most_days = np.inf if scope.max_days_ahead is None else scope.max_days_ahead
    return _Fits(
        metric=metric_fits,
        period=_among(facts.period, [scope.period] if scope.period else None),
        horizon=_among(facts.horizon, [scope.horizon] if scope.horizon else None),
        days_ahead=~(facts.days_ahead > most_days),
        model=_among(facts.model, [scope.model, ""] if scope.model else None),
    )


def _metric_fits(metric: Labels, sets: Sequence[ParameterSet]) -> list[Flags]:
    # Where all the sets are for the same metrics, a row need not name its own.
    unnamed = [""] if all(each.metrics == sets[0].metrics for each in sets) else []
    listed = as_listed(metric, sets)
    return [_among(listed, [*each.metrics, *unnamed] if each.metrics else None) for each in sets]


def _among(labels: Labels, allowed: Collection[str] | None) -> Flags:
    return labels.where(lambda text: allowed is None or text in allowed)


def _outside(part: str, facts: ScopeFacts, row: int, nearest: ParameterSet) -> str:
    metric, period, horizon = facts.metric.at(row), facts.period.at(row), facts.horizon.at(row)
    if part == "metric":
        if not metric:
            return NO_METRIC
        return f"no chosen set covers the metric {metric}"
    if part == "model":
        kind = facts.model.at(row)
        return (
            f"{nearest.version} is for {nearest.scope.model} models, not {kind} ones; choose a "
            f"set for those, or fit one with: anchored fit --model-kind {kind}"
        )
    if not period:
        return f"{nearest.version} needs to know the period; write it as 2026Q1 or as its last day"
    if horizon == PAST:
        return f"the period is past, and {nearest.version} is for reports to come; add its actual"
    flags = f" --period {period}" * (period != QUARTERLY) + f" --horizon {horizon}" * (
        horizon != NEXT
    )
    return f"{_covers_only(part, facts, row, nearest)}; fit a set with: anchored fit{flags}"


def _covers_only(part: str, facts: ScopeFacts, row: int, nearest: ParameterSet) -> str:
    scope, start = nearest.scope, f"{nearest.version} covers only"
    if part == "period":
        covered, found = PERIOD_WORDS[scope.period], PERIOD_WORDS[facts.period.at(row)]
        return f"{start} {covered}s, and this is a {found}"
    if part == "days_ahead":
        return f"{start} periods that end within {scope.max_days_ahead:g} days"
    if scope.horizon == LATER:
        return f"{start} later periods, and this is the next report"
    if sooner := facts.next_period.at(row):
        return f"{start} the next report, which is {sooner} until that has an actual"
    return f"{start} the next report, and this period ends too far ahead"
