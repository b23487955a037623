"""Two ratios that revert to their means, with correlated shocks."""

from typing import NamedTuple

import numpy as np

from anchored.base.columns import Flags, Floats, Integers

MAX_PERSISTENCE = 0.99


class Ratios(NamedTuple):
    # Earnings over the opening book value, and the logarithm of the closing over the opening.
    roe: Floats
    growth: Floats

    def take(self, rows: Flags) -> "Ratios":
        return Ratios(self.roe[rows], self.growth[rows])


class Process(NamedTuple):
    """Next year's ratio is `constant + persistence * ratio`, plus a shock."""

    constant: float
    persistence: float

    @classmethod
    def fit(cls, earlier: Floats, later: Floats) -> "Process":
        slope = np.linalg.lstsq((earlier - earlier.mean())[:, None], later - later.mean())[0]
        persistence = float(slope.clip(0, MAX_PERSISTENCE)[0])
        return cls(float(np.mean(later - persistence * earlier)), persistence)

    def step(self, ratio: Floats) -> Floats:
        return self.constant + self.persistence * ratio


class Reversion(NamedTuple):
    roe: Process
    growth: Process
    # Of the two shocks.
    roe_deviation: float
    growth_deviation: float
    covariance: float

    @classmethod
    def fit(cls, earlier: Ratios, later: Ratios) -> "Reversion":
        roe, growth = Process.fit(earlier.roe, later.roe), Process.fit(earlier.growth, later.growth)
        shocks = later.roe - roe.step(earlier.roe), later.growth - growth.step(earlier.growth)
        (of_roe, between), (_, of_growth) = np.cov(shocks, ddof=2).tolist()
        return cls(roe, growth, of_roe**0.5, of_growth**0.5, between)

    @property
    def by_symbol(self) -> dict[str, float]:
        return {
            "gamma": self.roe.constant,
            "rho": self.roe.persistence,
            "alpha": self.growth.constant,
            "beta": self.growth.persistence,
            "theta": self.roe_deviation,
            "sigma": self.growth_deviation,
            "psi": self.covariance,
        }

    def earnings_over_book(self, now: Ratios, years: Integers) -> Floats:
        """Expected earnings some years ahead, over today's book value.

        They are that year's return `R` times `exp(S)`, where `S` is the growth until its start.
        For normal shocks the mean is `(mean R + cov(R, S)) * exp(mean S + var S / 2)`.
        """
        expected, (roe, growth) = np.full(len(years), np.nan), now
        grown, variance, covariance, reach = np.zeros(len(years)), 0.0, 0.0, 0.0
        for year in range(1, years.max(initial=0) + 1):
            roe, growth = self.roe.step(roe), self.growth.step(growth)
            mean = (roe + covariance) * np.exp(grown + variance / 2)
            expected = np.where(years == year, mean, expected)
            # What one shock to growth adds to `S` over this many years.
            reach = 1 + self.growth.persistence * reach
            grown = grown + growth
            variance += (self.growth_deviation * reach) ** 2
            covariance += self.covariance * reach * self.roe.persistence**year
        return expected
