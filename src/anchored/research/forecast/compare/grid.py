"""The specifications, and the forecasts that each makes as time advances."""

from collections.abc import Callable, Collection, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from anchored.base import progress
from anchored.base.columns import Flags, Floats, Integers
from anchored.research.forecast.calendar import ONE_YEAR, day_text, last_anniversary
from anchored.research.forecast.compare.sample import Sample
from anchored.research.forecast.method import EXPANDING, ROLLING, TRAINING_YEARS
from anchored.research.stats.clustered import with_constant
from anchored.research.stats.median import median_regression

WITHOUT, WITH, INDIRECT = APPROACHES = ("direct, no consensus", "direct, consensus", "indirect")
SQUARED, ABSOLUTE = "squared", "absolute"
LEARNERS = (
    ("linear", SQUARED),
    ("linear", ABSOLUTE),
    ("lasso", SQUARED),
    ("trees", SQUARED),
    ("trees", ABSOLUTE),
)
_REFIT_YEARS = {"every 3 years": 3, "yearly": 1}
# The first option of each is used unless the choice is varied.
FURTHER_CHOICES = {
    "window": (EXPANDING, ROLLING),
    "refit": tuple(_REFIT_YEARS),
    "validation": ("none", "later dates", "shuffled"),
}
# Without validation, the first of each is used. A penalty is a share of the target's scatter.
PENALTIES = (0.03, 0.003, 0.1)
TREES = {"max_iter": 200, "learning_rate": 0.05}
TREE_SHAPES = (
    {"max_leaf_nodes": 15, "min_samples_leaf": 50},
    {"max_leaf_nodes": 7, "min_samples_leaf": 300},
    {"max_leaf_nodes": 63, "min_samples_leaf": 3},
)
VALIDATION_SHARE = 0.3

_Predictor: TypeAlias = Callable[[Floats], Floats]


class Specification(NamedTuple):
    approach: str
    learner: str
    loss: str
    window: str
    refit: str
    validation: str


def specifications(vary: Collection[str]) -> list[Specification]:
    window, refit, validation = (
        options if name in vary else options[:1] for name, options in FURTHER_CHOICES.items()
    )
    return [
        Specification(approach, learner, loss, *further)
        for further in product(window, refit, validation)
        for approach in APPROACHES
        for learner, loss in LEARNERS
        # A plain line has nothing to tune.
        if learner != "linear" or further[-1] == "none"
    ]


def grid_forecasts(
    sample: Sample, start: np.datetime64, grid: Sequence[Specification], seed: int
) -> Floats:
    """A column for each specification. A row stamped before the start has NaN."""
    forecasts = np.full((len(sample.key), len(grid)), np.nan)
    for column, choice in enumerate(grid):
        base = sample.consensus * (choice.approach == INDIRECT)
        refit = last_anniversary(sample.stamp, start, _REFIT_YEARS[choice.refit])
        for moment in np.unique(refit[sample.stamp >= start]):
            progress.report(
                f"Training specification {column + 1} of {len(grid)} before {day_text(moment)}"
            )
            rows = np.flatnonzero(_training_rows(sample, moment, choice.window))
            rows = rows[np.argsort(sample.announced[rows], kind="stable")]
            # Facts such as prices drift, and a line must not run on beyond what it has seen.
            seen = sample.own[rows]
            features = sample.own.clip(np.fmin.reduce(seen), np.fmax.reduce(seen))
            if choice.approach != WITHOUT:
                features = np.column_stack([features, sample.of_analysts])
            design = _standardised(features, rows)
            predict = _tuned(design[rows], (sample.actual - base)[rows], choice, seed)
            due = refit == moment
            forecasts[due, column] = base[due] + predict(design[due])
    return forecasts


def _training_rows(sample: Sample, moment: np.datetime64, window: str) -> Flags:
    known: Flags = sample.announced < moment
    if window == ROLLING:
        known &= sample.announced >= sample.announced[known].max() - TRAINING_YEARS * ONE_YEAR
    return known


def _standardised(features: Floats, training: Integers) -> Floats:
    """As the training rows have it: gaps get the median, and a column that adds nothing goes."""
    kept: list[Floats] = []
    for column in features.T:
        seen = column[training][~np.isnan(column[training])]
        if not len(seen) or seen.min() == seen.max():
            continue
        filled = np.where(np.isnan(column), np.median(seen), column)
        scores = (filled - filled[training].mean()) / filled[training].std()
        if np.linalg.matrix_rank(np.column_stack([*kept, scores])[training]) > len(kept):
            kept.append(scores)
    return np.column_stack(kept or [np.zeros(len(features))])


def _tuned(design: Floats, target: Floats, choice: Specification, seed: int) -> _Predictor:
    """The rows are in the order of their announcements."""
    if choice.validation == "none":
        return _fitted(design, target, choice, 0, seed)
    order = np.arange(len(target))
    if choice.validation == "shuffled":
        order = np.random.default_rng(seed).permutation(order)
    fit, held_out = np.split(order, [round((1 - VALIDATION_SHARE) * len(order))])

    def loss(setting: int) -> float:
        predict = _fitted(design[fit], target[fit], choice, setting, seed)
        misses = np.abs(target[held_out] - predict(design[held_out]))
        return float(np.mean(misses if choice.loss == ABSOLUTE else misses**2))

    return _fitted(design, target, choice, min(range(len(TREE_SHAPES)), key=loss), seed)


def _fitted(
    design: Floats, target: Floats, choice: Specification, setting: int, seed: int
) -> _Predictor:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import Lasso, LinearRegression

    if choice.learner == "trees":
        trees = HistGradientBoostingRegressor(
            loss=f"{choice.loss}_error", random_state=seed, **TREES, **TREE_SHAPES[setting]
        )
        predict: _Predictor = trees.fit(design, target).predict
        return predict
    if choice.loss == ABSOLUTE:
        intercept, *slopes = median_regression(target, with_constant(design))
    else:
        penalty = PENALTIES[setting] * target.std() * (choice.learner == "lasso")
        line = (Lasso(penalty) if penalty else LinearRegression()).fit(design, target)
        intercept, slopes = line.intercept_, line.coef_
    return lambda rows: intercept + (rows * slopes).sum(axis=1)
