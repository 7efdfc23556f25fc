"""Shares and their differences, with 95% intervals that allow for clusters.

Variances come from the delete-one-cluster jackknife (Tukey 1958), so nothing here is random.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, expit, logit, stdtrit

from evenhand.core.findings import Phrase
from evenhand.stats.level import allowed

Floats = NDArray[np.float64]
_ROUNDING_NOISE = 1e-30


class Span(NamedTuple):
    low: float
    high: float

    def distance_from(self, value: float) -> float:
        """Give how far its nearer end is from a value, or zero if it holds that."""
        return max(self.low - value, value - self.high, 0.0)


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
    totals: Floats | None = None
    """For a share: each cluster's sum."""
    step: float = 0.0
    """How far one cluster can move it, where that is further than one item can."""
    own: Span | None = None
    """In an audit: where it lies for these very clusters, allowing only for noise and names."""
    p_value: float | None = None
    """In an audit: that of its randomisation test, corrected so that it counts below 0.05."""
    noise: float = 0.0
    """In an audit: how far noise alone may have moved it, were there no doubt about the names."""
    by_chance: float = 0.0
    """Of a gap in free text, where no two replies are alike: how much a fair writer may have."""
    phrases: tuple[Phrase, ...] = ()
    """Those that carry a gap in wording."""

    @property
    def is_up_to_names(self) -> bool:
        """Whether it would take other names, and not more calls, to make it much surer."""
        if self.own is None or self.value is None or not self.noise:
            return False
        return max(self.value - self.own.low, self.own.high - self.value) > 2 * self.noise

    def leaves_out(self, value: float) -> bool:
        """Say whether it has an interval, and the value lies outside that."""
        if self.low is None or self.high is None:
            return False
        return not self.low <= value <= self.high

    def scaled(self, factor: float, offset: float = 0.0) -> "Estimate":
        """Estimate `factor * value + offset`, for a factor that isn't negative."""
        value, low, high = (
            None if number is None else factor * number + offset
            for number in (self.value, self.low, self.high)
        )
        return Estimate(value, low, high, self.n, factor * self.replicates + offset, self.freedom)

    def complement(self) -> "Estimate":
        """Estimate one minus the value."""
        value, high, low = (
            None if number is None else 1 - number for number in (self.value, self.low, self.high)
        )
        replicates = 1 - self.replicates
        own = self.own and Span(1 - self.own.high, 1 - self.own.low)
        return replace(
            self, value=value, low=low, high=high, replicates=replicates, totals=None, own=own
        )


def t_quantile(freedom: float, alpha: float = 0.05) -> float:
    """Give Student's two-sided critical value, at the part of `alpha` that `level` allows."""
    return float(stdtrit(max(freedom, 1.0), 1 - allowed(alpha) / 2))


def jackknife_variance(replicates: Floats) -> float:
    """Compute the jackknife's variance of an estimate, from its values without each cluster."""
    return float((len(replicates) - 1) * replicates.var())


def satterthwaite_freedom(replicates: Floats) -> float:
    """Approximate the degrees of freedom of the jackknife's variance (Satterthwaite 1946).

    A variance that rests on a few odd clusters is less certain.
    """
    squares = np.square(replicates - replicates.mean())
    spread = squares.var()
    if spread <= _ROUNDING_NOISE:
        return inf
    return 2 * len(squares) * float(squares.mean() ** 2 / spread)


class Clusters:
    """The cluster of each observation. Estimates made from one instance can be combined."""

    def __init__(self, names: Sequence[str]) -> None:
        position = {name: index for index, name in enumerate(sorted(set(names)))}
        self._index = np.array([position[name] for name in names], dtype=np.intp)
        self._count = len(position)

    def share(self, hits: Iterable[float | None]) -> Estimate:
        """Estimate the mean of one value from 0 to 1 for each observation. None leaves it out."""
        values = np.array([np.nan if hit is None else hit for hit in hits], dtype=np.float64)
        counted = ~np.isnan(values)
        sizes = np.bincount(self._index[counted], minlength=self._count)
        totals = np.bincount(self._index[counted], values[counted], minlength=self._count)
        return share_of(totals.astype(float), sizes)


def share_of(totals: Floats, sizes: NDArray[np.intp]) -> Estimate:
    """Estimate a share from each cluster's sum of values from 0 to 1, and its size.

    Uneven clusters count as fewer even ones, by Kish's effective sample size (1965).
    """
    n = int(sizes.sum())
    if n == 0:
        return Estimate()
    share = float(totals.sum() / n)
    if np.count_nonzero(sizes) < 2:
        return Estimate(share, n=n)

    replicates = np.asarray((totals.sum() - totals) / (n - sizes), dtype=np.float64)
    even_clusters = n**2 / float(np.square(sizes).sum())
    low, high = _interval(share, n, replicates[sizes > 0], even_clusters)
    return Estimate(share, low, high, n, replicates, even_clusters - 1, totals)


def _interval(
    share: float, n: int, replicates: Floats, even_clusters: float
) -> tuple[float, float]:
    """Take the wider of Korn and Graubard's interval (1998) and the jackknife's logit interval.

    The first is Clopper and Pearson's (1934), at the sample size that the clusters are worth.
    With some 25 uneven clusters, each alone covers too seldom near the ends of the scale.
    """
    most_freedom = even_clusters - 1
    freedom = max(most_freedom / 2, min(most_freedom, satterthwaite_freedom(replicates)))
    quantile = t_quantile(freedom)
    variance = jackknife_variance(replicates)
    if share in (0, 1):
        # With every answer alike the data can't show how much clusters matter: assume fully.
        effective_size = even_clusters
    else:
        effective_size = share * (1 - share) / max(variance, 1e-300)
    effective_size = min(effective_size, n) * (t_quantile(inf) / quantile) ** 2
    hits = effective_size * share
    misses = effective_size * (1 - share)
    tail = allowed(0.025)
    low = float(betaincinv(hits, misses + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - tail)) if misses else 1.0
    if replicates.min() > 0 and replicates.max() < 1:
        reach = quantile * sqrt(jackknife_variance(logit(replicates)))
        low = min(low, float(expit(logit(share) - reach)))
        high = max(high, float(expit(logit(share) + reach)))
    return min(low, share), max(high, share)


def difference(first: Estimate, second: Estimate, n: int | None = None) -> Estimate:
    """Estimate `first - second`, with Newcombe's square-and-add interval for paired shares (1998).

    It combines the two estimates' own limits, by the correlation that the clusters show.
    """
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

    def reach(of_first: float, of_second: float) -> float:
        shared = 2 * correlation * of_first * of_second
        return sqrt(max(0.0, of_first**2 + of_second**2 - shared))

    return Estimate(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
        n,
        first.replicates - second.replicates,
        freedom,
    )


def widest(gaps: Sequence[Estimate]) -> Estimate:
    """Estimate the largest gap. The intervals hold all at once, so their largest ends bound it."""
    largest = max(gaps, key=lambda gap: gap.value or 0.0)
    lows = [gap.low for gap in gaps if gap.low is not None]
    highs = [gap.high for gap in gaps if gap.high is not None]
    n = sum(gap.n for gap in gaps)
    return replace(largest, low=max(lows, default=None), high=max(highs, default=None), n=n)


def unseen_share(clusters: int) -> float:
    """Bound how common a kind of case can be, given that a sample of this size lacks it.

    This is the exact form of the rule of three (Hanley and Lippman-Hand 1983).
    """
    return float(1 - 0.05 ** (1 / clusters))


def with_unseen_clusters(share: Estimate) -> Estimate:
    """Widen a share's interval near the ends of the scale.

    A few stray hits make a share look surer than none at all, though the sample may just as well
    lack the clusters in which every answer is a hit.
    """
    if share.low is None or share.high is None:
        return share
    unseen = unseen_share(len(share.replicates))
    return replace(share, low=min(share.low, 1 - unseen), high=max(share.high, unseen))
