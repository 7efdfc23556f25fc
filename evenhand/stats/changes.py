"""How a figure changes between two sets of answers to the same items.

The test is Student's paired t-test (1908) over clusters, with the jackknife's standard error.
"""

from dataclasses import dataclass, replace
from math import ceil, copysign, floor, isnan, log2, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

from evenhand.stats.estimates import Estimate, jackknife_variance, t_quantile

POWER = 0.8
UNLIKELY_ERRORS = 2.0
"""How many standard errors the rest of a run is unlikely to move a change by."""


def least_p_value(clusters: int) -> float:
    """Give the sign test's p-value if every cluster changes one way, which no test can beat."""
    return 2 * 0.5**clusters


def clusters_needed(alpha: float) -> int:
    """Count the fewest clusters with which any change can be significant."""
    return floor(log2(2 / alpha)) + 1


@dataclass(frozen=True)
class Change:
    value: float
    error: float
    freedom: float
    clusters: int
    losses: "Change | None" = None
    """The change with each cluster's gain taken as nothing."""

    @property
    def p_value(self) -> float:
        by_t = 2 * float(stdtr(max(self.freedom, 1.0), -abs(self.value) / self.error))
        return min(1.0, max(by_t, least_p_value(self.clusters)))

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = t_quantile(self.freedom, alpha) * self.error
        return self.value - reach, self.value + reach

    def least(self, alpha: float) -> float:
        """Give a lower bound. Uneven gains widen the interval, but make no loss more likely."""
        low, _ = self.interval(alpha)
        return max(low, self.losses.least(alpha)) if self.losses else low

    def clusters_to_show(self, bound: float, alpha: float) -> int | None:
        """Count the clusters that would show the change above a bound, if it stays as it is."""
        if self.value <= bound:
            return None
        reach = self.value - self.least(alpha)
        return ceil(self.clusters * (reach / (self.value - bound)) ** 2)

    def could_be_shown(self, direction: int, alpha: float, share: float) -> bool:
        """Say whether the whole run might prove a rise (1) or a fall (-1), after `share` of it."""
        furthest = direction * self.value + UNLIKELY_ERRORS * self.error * sqrt(1 - share)
        return furthest >= t_quantile(self.freedom, alpha) * self.error * sqrt(share)

    def detectable(self, alpha: float) -> float:
        """Give the minimum detectable effect (Bloom 1995): one found four times in five."""
        beyond = float(stdtrit(max(self.freedom, 1.0), POWER))
        return (t_quantile(self.freedom, alpha) + beyond) * self.error


def change(before: Estimate, after: Estimate) -> Change | None:
    """Estimate after minus before. Both must come from the same clusters."""
    clusters = len(before.replicates)
    if before.value is None or after.value is None:
        return None
    if clusters < 2 or clusters != len(after.replicates):
        return None
    value = after.value - before.value
    replicates = after.replicates - before.replicates
    if isnan(replicates.sum()):
        return None  # a figure that rests on one cluster has no value without it
    freedom = min(before.freedom, after.freedom)
    # Items that all agree don't prove that no item would differ: allow for one that does.
    error = max(sqrt(jackknife_variance(replicates)), 1 / after.n, after.step)
    return Change(value, error, freedom, clusters, _losses(before, after, freedom))


def _losses(before: Estimate, after: Estimate, freedom: float) -> Change | None:
    if before.totals is None or after.totals is None or before.n != after.n:
        return None
    lost = np.minimum(after.totals - before.totals, 0.0)
    spread = sqrt(len(lost)) * float(lost.std(ddof=1))
    return Change(float(lost.sum()) / after.n, max(spread, 1) / after.n, freedom, len(lost))


def change_in_size(before: Estimate, after: Estimate, fair: float) -> Change | None:
    """Estimate the change in distance from the fair value, so that overshooting is no gain."""

    def size(estimate: Estimate) -> Estimate:
        sign = copysign(1, (estimate.value or 0) - fair)
        value = None if estimate.value is None else abs(estimate.value - fair)
        replicates = sign * (estimate.replicates - fair)
        return replace(estimate, value=value, replicates=replicates, totals=None)

    return change(size(before), size(after))
