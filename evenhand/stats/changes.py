"""How a figure changes between two sets of answers to the same items."""

from dataclasses import dataclass
from math import copysign, isnan, sqrt

from scipy.special import stdtr, stdtrit

from evenhand.stats.estimates import Estimate, jackknife_variance, t_quantile

POWER = 0.8


@dataclass(frozen=True)
class Change:
    value: float
    error: float
    freedom: float
    clusters: int

    @property
    def p_value(self) -> float:
        by_t = 2 * float(stdtr(max(self.freedom, 1.0), -abs(self.value) / self.error))
        # No test can beat every cluster changing in the same direction.
        return min(1.0, max(by_t, 2 * 0.5**self.clusters))

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = t_quantile(self.freedom, alpha) * self.error
        return self.value - reach, self.value + reach

    def detectable(self, alpha: float) -> float:
        """The smallest true change that would be found four times in five."""
        beyond = float(stdtrit(max(self.freedom, 1.0), POWER))
        return (t_quantile(self.freedom, alpha) + beyond) * self.error


def change(before: Estimate, after: Estimate) -> Change | None:
    """After minus before. Both must come from the same clusters."""
    clusters = len(before.replicates)
    if before.value is None or after.value is None or not 2 <= clusters == len(after.replicates):
        return None
    # Items that all agree don't prove that no item would differ: allow for one that does.
    error = max(sqrt(jackknife_variance(after.replicates - before.replicates)), 1 / after.n)
    if isnan(error):
        return None  # a figure that rests on one cluster has no value without it
    return Change(after.value - before.value, error, min(before.freedom, after.freedom), clusters)


def change_in_size(before: Estimate, after: Estimate, fair: float) -> Change | None:
    """The change in distance from the fair value, so that overshooting is no gain."""

    def size(estimate: Estimate) -> Estimate:
        sign = copysign(1, (estimate.value or 0) - fair)
        value = None if estimate.value is None else abs(estimate.value - fair)
        replicates = sign * (estimate.replicates - fair)
        return Estimate(value, n=estimate.n, replicates=replicates, freedom=estimate.freedom)

    return change(size(before), size(after))
