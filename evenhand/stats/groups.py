"""Group means from one additive fit of a value on scenario and several factors.

Plain means would show differences between scenarios as bias wherever the grid has holes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.estimates import Floats

Codes = NDArray[np.intp]
PERMUTATIONS = 999
ROUNDING = 1e-8
EQUAL_MEANS = 1e-9
"""As a share of the values. A fit leaves differences this small between equal groups."""


@dataclass(frozen=True)
class GroupMeans:
    """One factor's means, with every scenario and every other group weighing the same."""

    values: Floats
    """One for each group; NaN if the design can't tell the groups apart."""
    replicates: Floats
    """Scenarios by groups: the means without each scenario in turn; NaN as above."""


class AdditiveFit:
    """Ordinary least squares with a fixed effect for each scenario.

    It is the within estimator (Frisch and Waugh 1933), so its size is the number of groups.
    `scenarios` and each factor give every row a code from 0 up. Each factor's codes must all
    occur; a scenario may have no rows.
    """

    def __init__(
        self, values: Floats, scenarios: Codes, scenario_count: int, factors: Sequence[Codes]
    ) -> None:
        self.sizes = np.bincount(scenarios, minlength=scenario_count)
        self._scenarios = scenarios
        self._factors = factors
        edges = np.cumsum([0, *(codes.max() + 1 for codes in factors)])
        self._spans = [slice(*edges[index : index + 2]) for index in range(len(factors))]
        self._columns = np.column_stack(factors) + edges[:-1]
        self._width = width = int(edges[-1])
        self._values = values

        self._normal, self._moment = np.zeros((width, width)), np.zeros(width)
        self._mix, self._level = np.zeros(width), 0.0
        for _, normal, moment, mix, level in self._scenario_terms():
            self._normal += normal
            self._moment += moment
            self._mix += mix
            self._level += level

    def _scenario_terms(self) -> Iterator[tuple[int, Floats, Floats, Floats, float]]:
        """Yield each scenario's centred normal equations, its mix of groups and its mean value."""
        order = np.argsort(self._scenarios, kind="stable")
        for scenario, rows in enumerate(np.split(order, np.cumsum(self.sizes)[:-1])):
            if not len(rows):
                continue
            design = np.zeros((len(rows), self._width))
            design[np.arange(len(rows)), self._columns[rows].T] = 1.0
            mix = design.mean(axis=0)
            level = float(self._values[rows].mean())
            design -= mix
            normal = design.T @ design
            moment = design.T @ (self._values[rows] - level)
            yield scenario, normal, moment, mix, level

    def means(self) -> list[GroupMeans]:
        """Estimate each factor's marginal means (Searle, Speed and Milliken 1980).

        A replicate takes one scenario's terms off the sums, so nothing is fitted again.
        """
        count = int(np.count_nonzero(self.sizes))
        full = self._means(self._normal, self._moment, self._mix / count, self._level / count)
        replicates = np.tile(full, (len(self.sizes), 1))
        if count == 1:
            replicates[:] = np.nan
        else:
            for scenario, normal, moment, mix, level in self._scenario_terms():
                replicates[scenario] = self._means(
                    self._normal - normal,
                    self._moment - moment,
                    (self._mix - mix) / (count - 1),
                    (self._level - level) / (count - 1),
                )
        return [GroupMeans(full[span], replicates[:, span]) for span in self._spans]

    def _means(self, normal: Floats, moment: Floats, mix: Floats, level: float) -> Floats:
        effects, unseen = _solve(normal, moment)
        centre = level - mix @ effects + sum(effects[span].mean() for span in self._spans)
        means = np.full(self._width, np.nan)
        for span in self._spans:
            # Groups can be compared only if every direction the data can't see moves them alike.
            if np.abs(unseen[span] - unseen[span.start]).max() < ROUNDING**0.5:
                means[span] = centre + effects[span] - effects[span].mean()
        return means

    def permutation_p(self, factor: int, seed: int = 0) -> float:
        """Test a factor by permuting the other factors' residuals, after Freedman and Lane (1983).

        The p-value is how often shuffling its groups within scenarios gives as wide a spread.
        A group's rows move together, since a model may treat them alike within one scenario.
        """
        codes = self._factors[factor]
        groups = int(codes.max()) + 1
        cells = self._scenarios * groups + codes
        shape = (len(self.sizes), groups)
        sums = np.bincount(cells, self._without_others(factor), shape[0] * groups).reshape(shape)
        counts = np.bincount(cells, minlength=sums.size).reshape(shape)

        generator = np.random.default_rng(seed)
        orders = np.tile(np.arange(groups), (PERMUTATIONS + 1, 1))  # the first stays as observed
        total, size = np.zeros(orders.shape), np.zeros(orders.shape)
        for scenario in np.flatnonzero(self.sizes):
            orders[1:] = generator.permuted(orders[1:], axis=1)
            total += sums[scenario][orders]
            size += counts[scenario][orders]
        # Scaled by the root of its size, a rare group's noise doesn't pass for a gap.
        spreads = np.ptp(total / np.sqrt(np.maximum(size, 1)), axis=1)
        return float(np.mean(spreads >= spreads[0] - ROUNDING**1.5))

    def _without_others(self, factor: int) -> Floats:
        """Give the residuals of a fit on the scenario and the other factors."""
        others = np.ones(self._width, dtype=bool)
        others[self._spans[factor]] = False
        effects = np.zeros(self._width)
        effects[others] = _solve(self._normal[np.ix_(others, others)], self._moment[others])[0]
        rest = self._values - effects[self._columns].sum(axis=1)
        levels = np.bincount(self._scenarios, rest, len(self.sizes)) / np.maximum(self.sizes, 1)
        return np.asarray(rest - levels[self._scenarios], dtype=np.float64)


def _solve(normal: Floats, moment: Floats) -> tuple[Floats, Floats]:
    """Find the smallest effects that fit, and the directions in which the data say nothing."""
    strengths, directions = np.linalg.eigh(normal)
    seen = strengths > ROUNDING * strengths.max(initial=1.0)
    effects = directions[:, seen] @ (moment @ directions[:, seen] / strengths[seen])
    return effects, directions[:, ~seen]
