"""Least squares, with standard errors clustered two ways, such as by firm and by year."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from anchored.base.columns import Floats, Integers


class Regression(NamedTuple):
    """The covariance is NaN where the data cannot give one."""

    coefficients: Floats
    covariance: Floats
    # For t tests: one less than the smaller number of clusters.
    degrees_of_freedom: int

    @property
    def standard_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))


class Mean(NamedTuple):
    value: float
    standard_error: float
    degrees_of_freedom: int


def with_constant(*columns: Floats) -> Floats:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def least_squares(target: Floats, design: Floats, first: Integers, second: Integers) -> Regression:
    """Regress `target` on the columns of `design`, which holds its own constant.

    `first` and `second` number each row's clusters. One that is the same on every row is ignored.
    Where the columns are collinear, all is NaN.
    """
    count, width = design.shape
    unknown = np.full((width, width), np.nan)
    lengths = np.sqrt(np.einsum("ij,ij->j", design, design))
    if count < width or not lengths.all():
        return Regression(unknown[0], unknown, 0)
    scaled = design / lengths  # So that the rank does not depend on units.
    solution, _, rank, _ = np.linalg.lstsq(scaled, target)
    if rank < width:
        return Regression(unknown[0], unknown, 0)
    ways = [codes for codes in map(_dense, (first, second)) if codes.max() > 0]
    if not ways or count == width:
        return Regression(solution / lengths, unknown, 0)

    residuals = target - scaled @ solution
    influence = (scaled * residuals[:, None]) @ np.linalg.inv(scaled.T @ scaled) / lengths
    covariance = np.sum([_one_way(influence, codes) for codes in ways], axis=0)
    if len(ways) == 2:
        both = _dense(ways[0] * (ways[1].max() + 1) + ways[1])
        without_overlap = covariance - _one_way(influence, both)
        # With few clusters the subtraction can give a negative variance. The sum errs safely.
        if (np.diag(without_overlap) > 0).all():
            covariance = without_overlap
    return Regression(solution / lengths, covariance, min(int(codes.max()) for codes in ways))


def clustered_mean(values: Floats, first: Integers, second: Integers) -> Mean:
    fitted = least_squares(values, np.ones((len(values), 1)), first, second)
    return Mean(
        float(fitted.coefficients[0]), float(fitted.standard_errors[0]), fitted.degrees_of_freedom
    )


def cluster_codes(labels: ArrayLike) -> Integers:
    """Any labels, such as tickers, as the whole numbers that name clusters."""
    values = np.asarray(labels)
    return values if values.dtype.kind == "i" else np.unique(values, return_inverse=True)[1]


def _one_way(influence: Floats, codes: Integers) -> Floats:
    count, width = influence.shape
    totals = np.column_stack([np.bincount(codes, column) for column in influence.T])
    clusters = len(totals)
    correction = clusters / (clusters - 1) * (count - 1) / (count - width)
    return np.asarray(totals.T @ totals * correction)


def _dense(codes: Integers) -> Integers:
    """The same clusters, numbered from 0 with no gaps."""
    shifted = codes.astype(np.int64) - codes.min()
    if shifted.max() > 8 * len(codes):
        return np.unique(shifted, return_inverse=True)[1]
    return np.asarray((np.cumsum(np.bincount(shifted) > 0) - 1)[shifted])
