"""The models that predict the baseline's error."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Floats
from anchored.base.errors import AnchoredError
from anchored.research.forecast.learned.examples import Examples
from anchored.research.stats.clustered import with_constant
from anchored.research.stats.median import median_regression

SETTINGS = {
    "loss": "absolute_error",
    "learning_rate": 0.06,
    "max_features": 0.2,
    "max_bins": 63,
    "early_stopping": False,
}
KEYS_IN_A_LEAF = 80
TREE_COUNTS = (25, 50, 100, 150)
MIN_TRAINING_KEYS = 300

# The error is learnt in each of these units. Which suits a vendor's figures is left to validation.
ERROR_SCALES: dict[str, Callable[[Examples], Floats]] = {
    "spreads": lambda examples: examples.spread,
    "own units": lambda examples: np.ones(len(examples)),
    "prices": lambda examples: examples.price,
}
# The first scale earns most of the weight on real histories, and so most of the time.
LEAVES = {"spreads": 31, "own units": 15, "prices": 15}
# In standard errors. While histories are short the inputs are nearly equal, and unpenalised slopes
# grow large and opposite. They then misfire as the histories lengthen.
_PENALTY = 1.0


def single_threaded_library() -> AbstractContextManager[object]:
    """Load scikit-learn. Its threads gain little on trees this small, and stall a busy machine."""
    try:
        import sklearn.ensemble  # noqa: F401
        from threadpoolctl import threadpool_limits
    except ImportError as error:
        raise AnchoredError(
            'Training needs scikit-learn. Install it with: pip install "anchored-estimates[learn]"'
        ) from error
    limits: AbstractContextManager[object] = threadpool_limits(1)
    return limits


class MedianLine:
    """A median regression of the error in spreads, with a lasso penalty."""

    def __init__(self, training: Examples) -> None:
        design = self._design(training)
        lengths = np.linalg.norm(design, axis=0)
        # The penalty enters as one made-up row for each slope.
        penalties = np.diag(_PENALTY * np.where(lengths > 0, lengths, 1))
        target = np.append(training.error / training.spread, np.zeros(len(penalties)))
        self._slopes = median_regression(target, np.vstack([design, penalties]))

    def correction(self, examples: Examples) -> Floats:
        # Not a matrix product, whose last digits can depend on how many rows there are.
        return np.asarray((self._design(examples) * self._slopes).sum(axis=1) * examples.spread)

    @staticmethod
    def _design(examples: Examples) -> Floats:
        column = {name.feature: position for position, name in enumerate(examples.names)}
        inputs = [
            examples.features[:, column[name]].clip(-most, most)
            for name, most in examples.baseline.line_inputs.items()
            if name in column
        ]
        # Rounded, so that an input which is zero but for rounding error is not taken for a signal.
        return np.nan_to_num(with_constant(*inputs).round(9))


class Trees:
    """Boosted trees for what the line leaves of the error, in one scale."""

    def __init__(self, training: Examples, line: MedianLine, scale: str, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingRegressor

        self._line, self._scale = line, ERROR_SCALES[scale]
        training = training[np.isfinite(self._scale(training))]
        # A fact that turns up only later must leave this model as it is, down to its random draws.
        varies = np.fmin.reduce(training.features) < np.fmax.reduce(training.features)
        self._used: Flags = varies & (np.isfinite(training.features).sum(axis=0) >= KEYS_IN_A_LEAF)
        self._regressor = HistGradientBoostingRegressor(
            **SETTINGS,
            max_leaf_nodes=LEAVES[scale],
            max_iter=TREE_COUNTS[-1],
            min_samples_leaf=KEYS_IN_A_LEAF * len(training) // int(training.final.sum()),
            random_state=seed,
        )
        inputs = self._inputs(training)
        self._regressor.fit(inputs, training.error / self._scale(training) - inputs[:, 0])

    def corrections(self, examples: Examples) -> Floats:
        """With the line's, in a column for each of TREE_COUNTS. NaN where the scale is."""
        inputs = self._inputs(examples)
        stages = enumerate(self._regressor.staged_predict(inputs), 1)
        columns = [inputs[:, 0] + rest for count, rest in stages if count in TREE_COUNTS]
        return np.asarray(np.column_stack(columns) * self._scale(examples)[:, None])

    def _inputs(self, examples: Examples) -> Floats:
        start = self._line.correction(examples) / self._scale(examples)
        return np.column_stack([start, examples.features[:, self._used]])


class Model(NamedTuple):
    """All that is fitted on one training window."""

    customary_beat: float
    line: MedianLine
    trees: dict[str, Trees]

    @classmethod
    def fit(cls, training: Examples, seed: int) -> "Model":
        with np.errstate(all="ignore"):
            surprises = training.error / np.abs(training.base)
        surprises, line = surprises[np.isfinite(surprises)], MedianLine(training)
        trees = {
            name: Trees(training, line, name, seed)
            for name, scale in ERROR_SCALES.items()
            if np.isfinite(scale(training)[training.final]).sum() >= MIN_TRAINING_KEYS
        }
        return cls(float(np.median(surprises)) if len(surprises) else 0, line, trees)
