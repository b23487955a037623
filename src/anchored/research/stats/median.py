"""Exact median regression for a few columns and any number of rows.

The best plane rests on as many rows as it has coefficients, so a simplex method walks from one
such plane to a better one until none is better. It walks on the rows near a first guess only: the
others pull with a constant force for as long as the plane cannot have crossed them.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from anchored.base.columns import Floats, Integers
from anchored.base.errors import PanelError

_FEW_ROWS = 2000
_ROUNDING = 1e-13
# Earnings in cents tie often, and a walk can circle among ties. So it runs on targets nudged
# apart by this share of their size, and its last rows then give the plane of the true targets.
_NUDGES = (1e-10, 1e-9, 1e-8, 1e-7)


def median_regression(target: Floats, design: Floats) -> Floats:
    """Coefficients that minimise the sum of absolute residuals. `design` holds its own constant."""
    if not (np.isfinite(target).all() and np.isfinite(design).all()):
        raise ValueError("A median regression needs finite numbers.")
    count, width = design.shape
    guess = np.zeros(width)
    if count > _FEW_ROWS:
        sample = np.random.default_rng(0).integers(0, count, count // 8)
        # A sample can lack the few rows that tell two columns apart. Any guess will do then.
        with suppress(PanelError):
            guess = median_regression(target[sample], design[sample])
    return _Neighbourhood(target, design, np.zeros(count, np.intp), guess).solve(np.ones(1))


def resampled(
    target: Floats, design: Floats, groups: Integers, solution: Floats, draws: int, seed: int
) -> Floats:
    """The coefficients of each of `draws` samples of whole groups, drawn with replacement."""
    labels, group = np.unique(groups, return_inverse=True)
    neighbourhood = _Neighbourhood(target, design, group, solution)
    random, count = np.random.default_rng(seed), len(labels)
    times_drawn = (np.bincount(random.integers(0, count, count), None, count) for _ in range(draws))
    return np.array([neighbourhood.solve(times.astype(np.float64)) for times in times_drawn])


class _Band(NamedTuple):
    """The rows near a guess, and what the others add up to."""

    # The design, transposed. The first rows are made up: each holds a coefficient at the guess.
    columns: Floats
    target: Floats
    jitter: Floats
    # Of each row that is not made up.
    group: Integers
    # Each group's pull on each coefficient, from its rows outside the band.
    pulls: Floats
    # How far the coefficients can move before the plane may cross a row outside the band.
    reach: float


class _CirclingError(ArithmeticError):
    """Rounding has led a walk back to a plane that it had left."""


class _Neighbourhood:
    """Solves for any weights on the groups, in ever wider bands around one guess."""

    def __init__(self, target: Floats, design: Floats, group: Integers, guess: Floats) -> None:
        self._columns = np.ascontiguousarray(design.T, np.float64)
        self._target, self._group, self._guess = target, group, guess
        squares = self._columns**2
        self._units = np.sqrt(np.where(squares.any(axis=1), squares.mean(axis=1), 1))
        residuals = target - guess @ self._columns
        self._side = np.sign(residuals)
        self._distance = np.abs(residuals) / np.sqrt(self._units**-2 @ squares + _ROUNDING)
        self._bands: dict[int, _Band] = {}

    def solve(self, group_weights: Floats) -> Floats:
        size = 100 + 12 * int(len(self._group) ** 0.5)
        while True:
            if size not in self._bands:
                self._bands[size] = self._band(size)
            band = self._bands[size]
            found = _solve_band(band, group_weights)
            if np.linalg.norm((found - self._guess) * self._units) <= band.reach:
                return found
            size *= 3

    def _band(self, size: int) -> _Band:
        reach = np.partition(self._distance, size)[size] if size < len(self._group) else np.inf
        near = np.flatnonzero(self._distance <= reach)
        far_side = self._side.copy()
        far_side[near] = 0
        pulls = np.array(
            [np.bincount(self._group, each * far_side) for each in self._columns], float
        )
        target = self._target[near]
        sizes = np.abs(target)
        sizes += np.median(sizes[sizes > 0]) if sizes.any() else 1
        jitter = sizes * np.random.default_rng(0).uniform(-1, 1, len(near))
        return _Band(
            columns=np.hstack([np.eye(len(self._guess)), self._columns[:, near]]),
            target=np.append(self._guess, target),
            jitter=np.append(np.zeros_like(self._guess), jitter),
            group=self._group[near],
            pulls=pulls,
            reach=float(reach),
        )


def _solve_band(band: _Band, group_weights: Floats) -> Floats:
    """The best coefficients, or infinities where the rows outside overpower the band."""
    width, pull = len(band.columns), band.pulls @ group_weights
    weights = np.concatenate([np.zeros(width), group_weights[band.group]])
    is_drawn = weights > 0
    is_drawn[:width] = True  # The walk starts on the made-up rows, which weigh nothing.
    drawn = is_drawn.nonzero()[0]
    columns, weights = band.columns.take(drawn, axis=1), weights[drawn]
    target, jitter = band.target[drawn], band.jitter[drawn]

    def loss(plane: Floats) -> float:
        return float(weights @ np.abs(target - plane @ columns) - pull @ plane)

    for nudge in _NUDGES:
        nudged = target + nudge * jitter
        with suppress(_CirclingError, np.linalg.LinAlgError):
            basis = _walk(columns, nudged, weights, pull)
            if basis is None:
                return np.full(width, np.inf)
            # The nudged plane wins only where two of its rows lie too close to fix a slope.
            targets = np.array([target[basis], nudged[basis]]).T
            return np.asarray(min(np.linalg.solve(columns[:, basis].T, targets).T, key=loss))
    raise PanelError(
        "The regression cannot be solved: its values differ by too many orders of magnitude. "
        "Look for a consensus or a price near zero, and for slips of units."
    )


def _walk(columns: Floats, target: Floats, weights: Floats, pull: Floats) -> Integers | None:
    """The rows on which the best plane rests, starting from the first. None if the pull wins.

    A backtest takes many thousands of steps, so this calls methods and not numpy's slower wrappers.
    """
    basis, seen = np.arange(len(columns)), set()
    noise = _ROUNDING * (np.abs(columns) @ weights + np.abs(pull))
    while (rows := frozenset(basis.tolist())) not in seen:
        seen.add(rows)
        resting = columns.take(basis, axis=1).T
        residuals = target - np.linalg.solve(resting, target[basis]) @ columns
        forces = np.copysign(weights, residuals)
        forces[basis] = 0

        # Each edge lets go of one row. Along it the loss falls by the force less that row's weight.
        edges = np.linalg.inv(resting)
        force = (pull + columns @ forces) @ edges
        gains = np.abs(force) - weights[basis] - noise @ np.abs(edges)
        edge = int(gains.argmax())
        if gains[edge] <= 0:
            return basis

        # Each row that the plane crosses turns against it. The one that uses up the gain stops it.
        speeds = (edges[:, edge] * np.sign(force[edge])) @ columns
        brakes = 2 * forces * speeds
        ahead = (brakes > 0).nonzero()[0]
        ahead = ahead[(residuals[ahead] / speeds[ahead]).argsort()]
        stop = brakes[ahead].cumsum().searchsorted(gains[edge])
        if stop == len(ahead):
            return None
        basis[edge] = ahead[stop]
    raise _CirclingError
