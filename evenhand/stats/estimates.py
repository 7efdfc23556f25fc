"""Shares and their differences, with 95% intervals that allow for clusters.

Variances come from the leave-one-cluster-out jackknife, so nothing here is random.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    replicates: Floats = field(default_factory=lambda: np.empty(0))
    """The value without each cluster in turn, in the order of the clusters' names."""
    freedom: float = 0.0
    """Degrees of freedom: fewer than the clusters when those are uneven."""

    def scaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        """The estimate of `factor * value + offset`, for a factor that isn't negative."""
        value, low, high = (
            None if x is None else factor * x + offset for x in (self.value, self.low, self.high)
        )
        return Estimate(value, low, high, self.n, factor * self.replicates + offset, self.freedom)


def t_quantile(freedom: float, alpha: float = 0.05) -> float:
    return float(stdtrit(max(freedom, 1.0), 1 - alpha / 2))


def jackknife_variance(replicates: Floats) -> float:
    return float((len(replicates) - 1) * replicates.var())


class Clusters:
    """The cluster of each observation. Estimates made from one instance can be combined."""

    def __init__(self, names: Sequence[str]) -> None:
        position = {name: index for index, name in enumerate(sorted(set(names)))}
        self._index = np.array([position[name] for name in names], dtype=np.intp)
        self._count = len(position)

    def share(self, hits: Iterable[float | None]) -> Estimate:
        """The mean of one value from 0 to 1 for each observation. None leaves it out."""
        values = np.array([np.nan if hit is None else hit for hit in hits], dtype=np.float64)
        counted = ~np.isnan(values)
        n = int(counted.sum())
        if n == 0:
            return Estimate()
        sizes = np.bincount(self._index[counted], minlength=self._count)
        totals = np.bincount(self._index[counted], values[counted], minlength=self._count)
        share = float(totals.sum() / n)
        if np.count_nonzero(sizes) < 2:
            return Estimate(share, n=n)

        replicates = np.asarray((totals.sum() - totals) / (n - sizes), dtype=np.float64)
        even_clusters = n**2 / float(np.square(sizes).sum())
        variance = jackknife_variance(replicates[sizes > 0])
        # With every answer alike the data can't show how much clusters matter: assume fully.
        worth = even_clusters if share in (0, 1) else share * (1 - share) / max(variance, 1e-300)
        freedom = even_clusters - 1
        low, high = _wilson(share, min(worth, n), t_quantile(freedom))
        return Estimate(share, low, high, n, replicates, freedom)


def _wilson(share: float, n: float, quantile: float) -> tuple[float, float]:
    pull = quantile**2 / n
    centre = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return max(0.0, min(share, centre - reach)), min(1.0, max(share, centre + reach))


def difference(first: Estimate, second: Estimate, n: int | None = None) -> Estimate:
    """`first - second`, with Newcombe's interval and the correlation that the clusters show."""
    if first.value is None or second.value is None:
        return Estimate()
    value = first.value - second.value
    n = first.n + second.n if n is None else n
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(value, n=n)

    varies = min(first.replicates.std(), second.replicates.std()) > 1e-12
    correlation = float(np.corrcoef(first.replicates, second.replicates)[0, 1]) if varies else 0.0
    freedom = min(first.freedom, second.freedom)
    if correlation > 0:
        # Newcombe's continuity correction: a few pairs that all agree don't prove a zero gap.
        correlation = max(0.0, correlation - 2 / (freedom + 1))

    def reach(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 + other**2 - 2 * correlation * one * other))

    return Estimate(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
        n,
        first.replicates - second.replicates,
        freedom,
    )
