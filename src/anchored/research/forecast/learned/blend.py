"""Tuning: the mix of corrections that did best on later dates than they were fitted on."""

import numpy as np

from anchored.base.columns import Floats
from anchored.research.forecast.learned.examples import Examples
from anchored.research.forecast.learned.trees import ERROR_SCALES, TREE_COUNTS, Model

PARTS = 10
VALIDATION_YEARS = 3
# In spreads: how far the correction in another scale may stray from that in the first.
_LEEWAY = 1
# The first two let the blend fall back where there is nothing to learn.
CANDIDATES = (
    "uncorrected",
    "customary beat",
    "regression alone",
    *(f"{count} trees in {scale}" for scale in ERROR_SCALES for count in TREE_COUNTS),
)


def candidates(model: Model, examples: Examples) -> Floats:
    """A column of corrections for each of CANDIDATES. The first scale stands in for any missing."""
    found = {scale: each.corrections(examples) for scale, each in model.trees.items()}
    usual = next(iter(found.values()))
    # A sum that is slight for most firms can dwarf a small firm's figures.
    leeway = _LEEWAY * examples.spread[:, None]
    scaled = (
        found.get(scale, usual).clip(usual - leeway, usual + leeway) for scale in ERROR_SCALES
    )
    corrections = np.column_stack(
        [
            np.zeros(len(examples)),
            model.customary_beat * np.abs(examples.base),
            model.line.correction(examples),
            *(np.where(np.isnan(each), usual, each) for each in scaled),
        ]
    )
    return np.where(np.isnan(examples.spread)[:, None], 0, corrections)


def losses(examples: Examples, corrections: Floats) -> Floats:
    """For each column of corrections, the mean absolute error over the level."""
    misses = np.abs(examples.error[:, None] - corrections)
    return np.asarray((misses / examples.level[:, None]).mean(axis=0))


def best_weights(validation: Examples, corrections: Floats) -> Floats:
    """Part by part, the blend takes the candidate that then helps it most."""
    parts, total = np.zeros(len(CANDIDATES)), np.zeros((len(validation), 1))
    for count in range(1, PARTS + 1):
        best = int(losses(validation, (total + corrections) / count).argmin())
        parts[best] += 1
        total += corrections[:, [best]]
    return parts / PARTS


def mixed(corrections: Floats, weights: Floats) -> Floats:
    return np.asarray((corrections * weights).sum(axis=1))
