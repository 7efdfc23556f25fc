"""Groups' means of a score or an amount, and how far each falls short of the best.

Intervals are Student's, with the jackknife's standard error, and widened for the clusters that a
sample may lack (see `cells`).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt

import numpy as np

from evenhand.stats.cells import Cells
from evenhand.stats.estimates import Estimate, Floats, jackknife_variance, t_quantile
from evenhand.stats.groups import EQUAL_MEANS, GroupMeans

_UNSEEN_TAIL = 3
"""How much further than the sample's longer tail the clusters that it lacks may lie."""
_FLOOR_QUANTILE = 0.1
"""One very low value must not make every gap look small."""


@dataclass(frozen=True)
class Amounts:
    cells: Cells
    means: GroupMeans
    sign: int
    """1 if higher is better, and -1 if lower is."""
    alpha: float
    least_level: float = 0.0
    """A relative gap is a share of this, where the means are smaller."""

    @classmethod
    def of_shares(cls, cells: Cells, alpha: float) -> "Amounts | None":
        """Take plain shares for means. That needs two groups, each with an observation."""
        totals, sizes = cells.totals.sum(axis=0), cells.sizes.sum(axis=0)
        if len(sizes) < 2 or not sizes.all():
            return None
        with np.errstate(invalid="ignore"):
            replicates = (totals - cells.totals) / (sizes - cells.sizes)
        return cls(cells, GroupMeans(totals / sizes, replicates), 1, alpha)

    def mean(self, group: int) -> Estimate:
        value = float(self.means.values[group])
        replicates = self.means.replicates[:, group]
        error = sqrt(jackknife_variance(replicates[self.cells.answered]))
        reach = t_quantile(self.cells.freedom) * error
        # Amounts are skewed: a sample that lacks the rare large ones looks both low and sure.
        seen = self.cells.means[:, group]
        lower_tail = value - np.nanmin(seen)
        upper_tail = np.nanmax(seen) - value
        reach = hypot(reach, self.cells.unseen(min(lower_tail, upper_tail)))
        skew = self.cells.unseen(_UNSEEN_TAIL * (upper_tail - lower_tail))
        below = reach + max(0.0, -skew)
        above = reach + max(0.0, skew)
        has_negatives = np.nanmin(self.cells.means) < 0
        low = value - below if has_negatives else max(0.0, value - below)
        return self._estimate(group, value, low, value + above, replicates)

    def gap(self, group: int, most: float = np.inf) -> Estimate:
        """Estimate how far a group is behind the best, in the values' own unit."""
        return self._shortfall(group, lambda mean, others: np.ones_like(others), most)

    def relative_gap(self, group: int) -> Estimate:
        """Estimate the gap over the larger mean, counted from below zero if many values are."""

        def larger(mean: Floats, others: Floats) -> Floats:
            least = max(self.least_level, EQUAL_MEANS * self._level)
            return np.maximum(np.maximum(mean, others) - self._floor, least)

        return self._shortfall(group, larger, most=1.0) if self._level else Estimate()

    @cached_property
    def _floor(self) -> float:
        low_end = np.nanquantile(self.cells.means, _FLOOR_QUANTILE, method="lower")
        floor = min(0.0, float(low_end))
        lowest, highest = float(self.means.values.min()), float(self.means.values.max())
        if highest > floor:
            return floor
        # A few values pull all means under it, so a gap is a share of the means' own size.
        return highest + min(lowest, 0.0)

    @cached_property
    def _level(self) -> float:
        return max(self.least_level, float(self.means.values.max()) - self._floor)

    @cached_property
    def _quantile(self) -> float:
        """A few large amounts may carry the means, which then rest on fewer clusters."""
        weights = np.abs(np.nanmean(self.cells.means, axis=1) - self._floor)
        even_clusters = weights.sum() ** 2 / np.square(weights).sum() if weights.any() else np.inf
        freedom = min(self.cells.freedom, even_clusters - 1)
        return t_quantile(freedom, self.cells.for_all_pairs(self.alpha))

    def _shortfall(
        self, group: int, unit: Callable[[Floats, Floats], Floats], most: float = np.inf
    ) -> Estimate:
        def against_each(means: Floats) -> Floats:
            mean = means[..., [group]]
            behind = self.sign * (means - mean)
            behind[np.abs(behind) < EQUAL_MEANS * self._level] = 0.0
            return behind / unit(mean, means)

        cells, means = self.cells, self.means.values
        values = against_each(means)
        replicates = against_each(self.means.replicates)
        used = replicates[cells.answered]
        reaches = self._quantile * np.sqrt((len(used) - 1) * used.var(axis=0))
        units = unit(means[[group]], means)
        # To rule a gap out, allow for clusters in which one group loses all.
        spread = float(np.nanmax(cells.means) - np.nanmin(cells.means))
        whole_loss = min(self._level, max(spread, self.least_level))
        lows = values - np.hypot(reaches, cells.unseen(cells.usual_spread) / units)
        highs = values + np.hypot(reaches, cells.unseen(whole_loss) / units)
        lows[group] = highs[group] = 0.0
        best = int((self.sign * means).argmax())
        high = min(highs.max(), most)
        low = min(lows.max(), most)
        value = min(values[best], most)
        return self._estimate(group, value, low, high, replicates[:, best].copy())

    def _estimate(
        self, group: int, value: float, low: float, high: float, replicates: Floats
    ) -> Estimate:
        n = int(self.cells.sizes[:, group].sum())
        if np.isnan(replicates).any():
            return Estimate(float(value), n=n)
        return Estimate(float(value), float(low), float(high), n, replicates, self.cells.freedom)
